-- Keys and the game's console, as a mod's state sees them.

local keys = require("mods.common.keys")
local native = require("native")
local scheduler = require("mods.guest.scheduler")
local scope = require("mods.guest.scope")
local world = require("mods.common.world")

local input = {}

---@param command string
---@return string output which only UE3 gives
function ue.exec(command)
    if type(command) ~= "string" then
        error("string expected, got " .. type(command), 2)
    end
    return world.run_command(command) or error("the game has no world yet to run a command in", 2)
end

---@param line string
---@return string[] its words, of which one in double quotes may hold spaces
function input.split(line)
    local words = {}
    local at = line:find("%S")
    while at do
        local word, after = line:match(line:sub(at, at) == '"' and '^"([^"]*)"?()' or "^(%S+)()", at)
        words[#words + 1], at = word, line:find("%S", after)
    end
    return words
end

---@param chord integer
---@param action function
---@return integer id
function input.on_chord(chord, action)
    native.ask("watch_key", chord)
    return (scheduler.listen(chord, "key bind", action))
end

---@param event "command"|"command_done"|string the last is "command NAME", in lower case
---@param action fun(line: string): boolean?
---@return integer id
function input.on_line(event, action)
    native.ask("watch_commands")
    return (scheduler.listen("\0" .. event, "console command", action))
end

---@param key string such as "Ctrl+F5"
---@param action function
---@return integer id
function ue.on_key(key, action)
    return (input.on_chord(keys.parse(key), action))
end

---@param name string
---@param action fun(arguments: string[], line: string): any
---@return integer id
function ue.on_command(name, action)
    if type(name) ~= "string" or not name:find("^%S+$") then
        error(("a command's name is one word of text, and '%s' is not"):format(name), 2)
    elseif type(action) ~= "function" then
        error("function expected, got " .. type(action), 2)
    end
    local task, label = { owner = scope.current }, ("console command (%s)"):format(scope.current.name)
    -- A command that fails is taken too, or the next object to be offered it would run it again.
    return (input.on_line("command " .. name:lower(), function(line)
        local arguments = input.split(line)
        table.remove(arguments, 1)
        local passed, answer = scheduler.protected(label, task, action, arguments, line)
        if passed and answer ~= nil then
            native.ask("write_to_console", tostring(answer))
        end
        return true
    end))
end

---@param line string
---@return boolean? whether it is handled, if a mod says
function input.command(line)
    local verdict = scheduler.ask("\0command", line)
    return verdict or scheduler.ask("\0command " .. (line:match("%S+") or ""):lower(), line) or verdict
end

---@param line string
---@return boolean?
function input.command_done(line)
    return scheduler.ask("\0command_done", line)
end

-- For tests, which have no player. Both reach every mod at once, and not the engine.
package.preload["uthunk.input"] = function()
    return {
        ---@param key string
        press = function(key) native.ask("press", keys.parse(key)) end,
        ---@param line string
        ---@return boolean handled
        ---@return string output
        enter = function(line) return native.ask("enter", tostring(line)) end,
    }
end

return input
