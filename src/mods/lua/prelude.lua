-- Runs first in every mod's state: adds `mod`, and the parts of `ue` that concern mods.

local native = require("native")
local saves = require("mods.saves")
local scheduler = require("mods.scheduler")

-- The messages that the manager sends.
local receiver = { event = scheduler.fire, advance = scheduler.advance }

---@type string[] where `require` looks
local folders = {}
---@type table<string, SettingValue>
local values

for _, name in ipairs({ "mods", "mod_settings", "set_mod_setting", "set_mod_enabled", "reload" }) do
    ue[name] = function(...) return native.ask(name, ...) end
end
ue.log_lines = native.log_lines

---@param section string
---@param key string
---@param default? any
---@return any
function ue.config(section, key, default)
    return native.ask("config", tostring(section), tostring(key)) or default
end

---@param path string
---@param text? string
---@return function
local function compile(path, text)
    local problem, chunk
    if not text then
        text, problem = native.read_script(path)
    end
    if text then
        chunk, problem = load(text, "@" .. path, "t")
    end
    return chunk or error(problem, 0)
end

---@param folder string
---@param relative string its letter case need not be the files'
---@return string
local function below(folder, relative)
    for part in relative:gmatch("[^/\\]+") do
        folder = native.child(folder, part)
    end
    return folder
end

-- package.path cannot serve, because a folder's name may hold ';' or '?'. Binary modules could not reach this Lua.
package.searchers[4] = nil
package.searchers[3] = function(name)
    local tried, relative = {}, name:gsub("%.", "/")
    for _, folder in ipairs(folders) do
        for _, path in ipairs({ below(folder, relative .. ".lua"), below(folder, relative .. "/init.lua") }) do
            if native.exists(path) then
                return compile(path), path
            end
            tried[#tried + 1] = ("no file '%s'"):format(path)
        end
    end
    return table.concat(tried, "\n\t")
end

---@class ModInfo
---@field name string
---@field version string
---@field author string
---@field dir string
---@field settings table<string, SettingValue>
---@field lib? string
---@field save_file? string

---@param info ModInfo
function receiver.start(info)
    local required, save_file = {}, saves.open(info.save_file)
    folders, values = { info.dir, info.lib }, info.settings
    _G.mod = {
        name = info.name, version = info.version, author = info.author, dir = info.dir,
        save = function(data) save_file:save(data) end,
        load = function() return save_file:load() end,
        settings = setmetatable({}, {
            __index = values,
            __newindex = function(_, key, value) ue.set_mod_setting(info.name, key, value) end,
            __pairs = function() return next, values end,
        }),
        require = function(name)
            if required[name] == nil then
                local result = compile(below(info.dir, name:gsub("%.lua$", "") .. ".lua"))(name)
                required[name] = result == nil or result
            end
            return required[name]
        end,
    }
end

---@param path string
---@param text? string
---@return boolean whether it ran to its end
function receiver.run(path, text)
    return (scheduler.protected(path, {}, function() compile(path, text)() end))
end

---@param path string
---@param text? string
---@param problem? string why there is no text
function receiver.execute(path, text, problem)
    local results = table.pack(pcall(function() return compile(path, text or error(problem, 0))() end))
    for index = 2, results.n do
        native.note((results[1] and "exec: => " or "exec: ERROR ") .. tostring(results[index]))
    end
end

---@param name string
---@param key string
---@param value SettingValue
function receiver.setting(name, key, value)
    if name == native.name then
        values[key] = value
    end
end

function receiver.stop()
    local on_unload = rawget(_G, "on_unload")
    if on_unload then
        scheduler.protected(("on_unload (%s)"):format(native.name), {}, on_unload)
    end
end

return receiver
