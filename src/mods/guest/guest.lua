-- A mod as its own state sees it: its `mod` table, the parts of `ue` that concern mods, and the manager's messages.

local actors = require("mods.guest.actors")
local coroutines = require("mods.guest.coroutines")
local display = require("mods.guest.display")
local exports = require("mods.guest.exports")
local input = require("mods.guest.input")
local json = require("mods.guest.json")
local modules = require("mods.guest.modules")
local native = require("native")
local newcomers = require("mods.guest.newcomers")
local on_demand = require("mods.guest.on_demand")
local patches = require("mods.guest.patches")
local saves = require("mods.guest.saves")
local scheduler = require("mods.guest.scheduler")
local scope = require("mods.guest.scope")
local without_place = require("mods.common.without_place")
local write_stubs = require("tools.stubs.annotations")

---@class ModInfo
---@field name string
---@field version string
---@field author string
---@field dir string
---@field settings table<string, SettingValue>
---@field lib? string
---@field save_file? string

---@class Guest: Exporter, Patcher
---@field dir string
---@field environment table
---@field values table<string, SettingValue>
---@field is_stopping? boolean

---@type table<string, Guest>
local guests = {}

-- The messages that the manager sends. Each kind of state adds `start`.
local receiver = {
    event = scheduler.fire, has_handlers = scheduler.has_handlers,
    command = input.command, command_done = input.command_done,
}

---@param seconds number
function receiver.advance(seconds)
    exports.give_back_loans()
    scheduler.fire(newcomers.EVENT)
    scheduler.advance(seconds)
end

---For a tail call, so that an error names the script's line.
---@param passed boolean
---@param ... any
---@return any ...
local function at_caller(passed, ...)
    if not passed then
        error((...), 2)
    end
    return ...
end

---The same, for an error that does not say which function has raised it.
---@param name string in `ue`, or a whole name
---@param passed boolean
---@param ... any
---@return any ...
local function at_caller_of(name, passed, ...)
    if not passed then
        error(("%s%s: %s"):format(ue[name] and "ue." or "", name, without_place(...)), 2)
    end
    return ...
end

for _, name in ipairs({ "mods", "mod_settings", "set_mod_setting", "set_mod_enabled", "reload", "clipboard" }) do
    ue[name] = function(...) return at_caller(pcall(native.ask, name, ...)) end
end
for _, functions in ipairs({ { player = actors.player, spawn = actors.spawn }, display }) do
    for name, action in pairs(functions) do
        ue[name] = function(...) return at_caller_of(name, pcall(action, ...)) end
    end
end
for name, action in pairs(coroutines) do
    ue[name] = action
end
ue.log_lines, ue.json, ue.script_info = native.log_lines, json, native.script_info

for name, module in pairs({
    inspect = "inspect", callstack = "stacks", disassemble = "stacks", trace = "tracing", watch_property = "tracing",
}) do
    ue[name] = function(...) return at_caller(pcall(on_demand.load("mods.live." .. module)[name], ...)) end
end

local exit = os.exit

---@param code? boolean|integer
---@param closes? boolean
function _G.os.exit(code, closes)
    if code ~= nil and type(code) ~= "boolean" and not math.tointeger(code) then
        error("bad argument #1 to 'exit' (integer or boolean expected)", 2)
    end
    pcall(native.ask, "end_game", true)
    exit(code, closes)
end

---Unlike os.exit, it leaves the status 1 if an error has been logged.
---@param code integer
local function exit_tool(code)
    pcall(native.ask, "end_game", false)
    exit(code)
end

---@param most? "soft"|"full"
---@return CompileResult
---@return string message
function ue.reload_scripts(most)
    if most ~= nil and most ~= "soft" and most ~= "full" then
        error(("unknown kind of reload '%s' (use soft or full)"):format(most), 2)
    end
    return native.ask("reload_scripts", scope.current.name, most ~= "soft")
end

---@param section string
---@param key string
---@param default? any
---@return any
function ue.config(section, key, default)
    return native.ask("config", scope.current.name, tostring(section), tostring(key)) or default
end

---@param path string gzipped if it ends in .gz
function ue.dump(path)
    if type(path) ~= "string" then
        error("path expected, got " .. type(path), 2)
    end
    native.write(path, native.reflection(path:lower()))
end

---@param info ModInfo
---@param guest Guest
---@return table
local function new_mod_table(info, guest)
    local required, save_file = {}, saves.open(info.save_file)
    return {
        name = info.name, version = info.version, author = info.author, dir = info.dir,
        save = function(data) save_file:save(data) end,
        load = function() return save_file:load() end,
        patch = function(target, fields)
            return at_caller_of("mod.patch", pcall(patches.apply, guest, target, fields))
        end,
        export = function(exported)
            local is_first = not guest.exported
            guest.exported = type(exported) == "table" and exported
                or error("mod.export: table expected, got " .. type(exported), 2)
            if is_first then
                native.ask("announce", info.name)
            end
            return exported
        end,
        settings = setmetatable({}, {
            __index = info.settings,
            __newindex = function(_, key, value) ue.set_mod_setting(info.name, key, value) end,
            __pairs = function() return next, info.settings end,
        }),
        require = function(name)
            if required[name] == nil then
                local path = modules.below(info.dir, name:gsub("%.lua$", "") .. ".lua")
                local result = modules.compile(path, nil, guest.environment)(name)
                required[name] = result == nil or result
            end
            return required[name]
        end,
    }
end

---@param info ModInfo
---@param owner Owner
---@param environment table its globals
---@return table mod
local function admit(info, owner, environment)
    guests[info.name], owner.environment, owner.values = owner, environment, info.settings
    owner.dir = info.dir
    return new_mod_table(info, owner)
end

---@param name string
---@param label string
---@param path string
---@param text? string
---@return boolean whether it ran to its end
function receiver.run(name, label, path, text)
    local guest = guests[name]
    return (scheduler.protected(label, { owner = guest }, function()
        modules.compile(path, text, guest.environment)()
    end))
end

---@param path string
---@param text? string
---@param problem? string why there is no text
function receiver.execute(path, text, problem)
    local results = table.pack(pcall(function() return modules.compile(path, text or error(problem, 0))() end))
    for index = 2, results.n do
        local shown = on_demand.load("mods.live.inspect").as_result(results[index])
        native.note((results[1] and "exec: => " or "exec: ERROR ") .. shown)
    end
end

---Calls a function of a script in mods/live, for a client.
---@param module string
---@param action string
---@param name string|false a mod's, which the function gets first as a Guest
---@param ... any
---@return boolean passed
---@return any ...
function receiver.live(module, action, name, ...)
    return pcall(on_demand.load("mods.live." .. module)[action], guests[name], ...)
end

-- Other mods' messages, each with the name of the mod that it is for.
for message, action in pairs({ serve = exports.serve, take_back = exports.take_back, rebase_patch = patches.rebase }) do
    receiver[message] = function(name, ...) return action(guests[name], ...) end
end

---@param name string
---@return string name
---@return boolean has_export
function receiver.describe_export(name)
    return name, guests[name] ~= nil and guests[name].exported ~= nil
end

---@param name string a mod that has been unloaded
function receiver.forget_loans(name)
    exports.note_unload(name)
    for _, guest in pairs(guests) do
        (guest.loans or {})[name] = nil
    end
end

---For `uthunk check`, before the mod's scripts run.
---@param name string
function receiver.note_questions(name)
    on_demand.load("tools.fit.at_load").start(guests[name])
end

---What the script of `uthunk test`, `repl`, `check` or `stubs` is given.
---@class Tool
---@field arguments string[]
---@field mod string its name
---@field environment table the mod's globals
---@field native table
---@field compile fun(path: string, text?: string, environment?: table): function
---@field exit fun(code: integer)
---@field load fun(name: string): any one of mods/live
---@field write_stubs fun(folder: string): integer

---@param name string the mod's
---@param given { script: string, [integer]: string }
function receiver.tool(name, given)
    local guest = guests[name]
    local tool = {
        arguments = given, environment = guest.environment, native = native, compile = modules.compile,
        write_stubs = write_stubs, mod = name, exit = exit_tool, load = on_demand.load,
    }
    scheduler.protected("uthunk", { owner = guest }, assert(load(given.script, "=mods.tool", "t", _ENV)), tool)
end

---@param name string
---@param key string
---@param value SettingValue
function receiver.setting(name, key, value)
    if guests[name] then
        guests[name].values[key] = value
    end
end

---@param name string
function receiver.stop(name)
    local guest = guests[name]
    if not guest or guest.is_stopping then -- its on_unload may end the game
        return
    end
    guest.is_stopping = true
    local on_unload = rawget(guest.environment, "on_unload")
    if on_unload then
        scheduler.protected(("on_unload (%s)"):format(name), { owner = guest }, on_unload)
    end
    guests[name] = nil
    scheduler.drop(guest)
end

return { receiver = receiver, admit = admit }
