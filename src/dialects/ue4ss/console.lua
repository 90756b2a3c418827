-- Key binds and console commands.

local input = require("mods.guest.input")
local keys = require("mods.common.keys")
local native = require("native")
local objects = require("dialects.ue4ss.objects")
local world = require("mods.common.world")
local wrappers = require("dialects.ue4ss.wrappers")

local console = { Key = {}, ModifierKey = { SHIFT = 0x10, CONTROL = 0x11, ALT = 0x12 } }

for name, code in pairs(keys.codes) do
    console.Key[name] = code
end

---@param key any
---@param modifiers any
---@return integer
local function chord_of(key, modifiers)
    local chord = math.type(key) and math.tointeger(key)
    if not chord or chord < 0 or chord > 0xFF then
        error(("bad argument #1: one of Key expected, got %s"):format(key), 3)
    end
    for _, modifier in pairs(type(modifiers) == "table" and modifiers or {}) do
        chord = chord | (keys.modifier_bits[modifier]
            or error(("bad argument #2: a list of ModifierKey expected, and it has %s"):format(modifier), 3))
    end
    return chord
end

---@param key integer
---@param modifiers integer[]|function
---@param action? function
function console.RegisterKeyBind(key, modifiers, action)
    input.on_chord(chord_of(key, modifiers), wrappers.check_function(action or modifiers, action and 3 or 2))
end
console.RegisterKeyBindAsync = console.RegisterKeyBind

---@param key integer
---@param modifiers? integer[]
---@return boolean
function console.IsKeyBindRegistered(key, modifiers)
    return native.ask("is_bound", chord_of(key, modifiers))
end

local device = native.wrap(wrappers.class("FOutputDevice", {
    IsValid = function() return true end,
    Log = function(_, text) native.ask("write_to_console", wrappers.check_text(text, 1)) end,
}))

---Quotes group only where they start and end a word, \" is a quote that never does, and there are no empty words.
---@param line string
---@return string[]
local function words_of(line)
    local words, letters, is_quoted = {}, {}, false
    for at = 1, #line + 1 do
        local before, letter, after = line:sub(at - 1, at - 1), line:sub(at, at), line:sub(at + 1, at + 1)
        local neighbour = is_quoted and after or before
        if letter == '"' and before ~= "\\" and (neighbour == "" or neighbour == " ") then
            is_quoted = not is_quoted
        elseif letter == "" or letter == " " and not is_quoted then
            words[#words + 1], letters = #letters > 0 and table.concat(letters) or nil, {}
        elseif letter ~= "\\" or after ~= '"' then
            letters[#letters + 1] = letter
        end
    end
    return words
end

---@param class string
---@return userdata?
local function first(class)
    return native.classes_named(class) and ue.first(class)
end

---@return userdata? receiver the object that is being offered the command. That of a test goes to the viewport alone
---@return userdata? executor
local function offered_to()
    local receiver, executor = native.command_context()
    if receiver then
        return receiver, executor
    end
    return first("GameViewportClient"), first("PlayerController")
end

---@return boolean
local function is_viewports_turn()
    local receiver = native.command_context()
    return not receiver or receiver:is_a("/Script/Engine.GameViewportClient")
end

for kind, is_global in pairs({ Handler = false, GlobalHandler = true }) do
    ---@type table<string, function[]> by name, in its exact spelling
    local handlers = {}
    ---All the handlers of a name run, and the last says whether the command is taken.
    ---@param name string
    ---@param action fun(line: string, arguments: string[], device: userdata): boolean
    console["RegisterConsoleCommand" .. kind] = function(name, action)
        name, action = wrappers.check_text(name, 1), wrappers.check_function(action, 2)
        if handlers[name] then
            return table.insert(handlers[name], action)
        end
        handlers[name] = { action }
        input.on_line("command " .. name:lower(), function(line)
            local is_handled = false
            for index = 1, line:match("%S+") == name and (is_global or is_viewports_turn()) and #handlers[name] or 0 do
                is_handled = handlers[name][index](line, { table.unpack(words_of(line), 2) }, device)
                if type(is_handled) ~= "boolean" then
                    error(("the handler of '%s' must return true or false"):format(name), 0)
                end
            end
            return is_handled or nil
        end)
    end
end

---@param object userdata?
---@return userdata
local function as_param(object)
    return wrappers.constant_param(objects.wrap(object))
end

-- ProcessConsoleExec does little but call the second of these, so both run where uthunk sees the first.
local CALLERS = {
    ProcessConsoleExec = function(action, line)
        local receiver, executor = offered_to()
        return action(as_param(receiver), line, words_of(line), device, as_param(executor))
    end,
    CallFunctionByNameWithArguments = function(action, line)
        local receiver, executor = offered_to()
        return action(as_param(receiver), line, device, as_param(executor), false)
    end,
}

-- What a hook returns replaces the object's answer, and does not keep the command from that object.
---@type table<string, boolean>? by line, since a command may run others
local verdicts

---@return table<string, boolean>
local function collected_verdicts()
    if not verdicts then
        verdicts = {}
        input.on_line("command_done", function(line)
            local verdict = verdicts[line]
            verdicts[line] = nil
            return verdict
        end)
        input.on_line("command_offered", function(line) verdicts[line] = nil end)
    end
    return verdicts
end

for name, call in pairs(CALLERS) do
    for phase, event in pairs({ Pre = "command_offered", Post = "command_answered" }) do
        console["Register" .. name .. phase .. "Hook"] = function(action)
            action = wrappers.check_function(action, 1)
            local by_line = collected_verdicts()
            input.on_line(event, function(line)
                local verdict = call(action, line)
                if type(verdict) == "boolean" then
                    by_line[line] = verdict
                end
            end)
        end
    end
end

-- A local player offers each command to its viewport first, which is the nearest that uthunk comes to its Exec.
for phase, event in pairs({ Pre = "command", Post = "command_answered" }) do
    console["RegisterULocalPlayerExec" .. phase .. "Hook"] = function(action)
        action = wrappers.check_function(action, 1)
        input.on_line(event, function(line)
            if is_viewports_turn() then
                local _, goes_on = action(as_param(first("LocalPlayer")), as_param(world.current()), line, device)
                return goes_on == false or nil
            end
        end)
    end
end

return console
