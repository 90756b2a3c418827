-- Runs first in the state that all h7 mods share.

local guest = require("mods.guest.guest")
local manifest = require("mods.guest.manifest")
local modules = require("mods.guest.modules")
local native = require("native")
local saves = require("mods.guest.saves")
local scheduler = require("mods.guest.scheduler")
local scope = require("mods.guest.scope")

local H7_VERSION = "0.2.0"

local receiver = guest.receiver
scheduler.takes_any_event, saves.drops_values = true, true

---@type string[]
local libraries = {}
modules.search_in(libraries)

for level, name in ipairs({ "log", "warn", "error" }) do
    ue[name] = function(...)
        local words = table.pack(...)
        for index = 1, words.n do
            words[index] = tostring(words[index])
        end
        native.print(level - 1, not scope.current.is_bare and scope.current.name, table.concat(words, "\t"))
    end
end
_G.print = ue.log

---@type table<integer, integer> the scheduler's id for each hook
local cleanups = {}
local unhook = ue.unhook

for _, name in ipairs({ "hook", "hook_post", "watch" }) do
    local add = ue[name]
    ue[name] = function(func, action, options)
        local owner = scope.current
        local is_added, id = pcall(add, func, type(action) ~= "function" and action or action and function(...)
            local _ <close> = scope.current
            scope.current = owner
            return action(...)
        end, options)
        if not is_added then
            error(id, 2)
        end
        native.name_hook(id, owner.name)
        cleanups[id] = scheduler.on_drop(function()
            cleanups[id] = nil
            unhook(id)
        end)
        return id
    end
end

---@param id? integer
function ue.unhook(id)
    ue.cancel(cleanups[id])
end

local define = ue.define

---@param class any
---@param name string
---@param spec table
---@param body function
function ue.define(class, name, spec, body)
    local owner = scope.current
    local is_made, made = pcall(define, class, name, spec, type(body) ~= "function" and body or body and function(...)
        local _ <close> = scope.enter(owner)
        return body(...)
    end)
    if not is_made then
        error(made, 2)
    end
    native.name_function(made, owner.name)
    scheduler.on_drop(function() native.release_function(made) end)
    return made
end

-- A short name that several types have stands for the first of them.
for _, name in ipairs({ "find_class", "first", "find_all", "enum", "properties", "functions" }) do
    local find = ue[name]
    ue[name] = function(wanted, option)
        local is_found, result = pcall(find, wanted, option)
        if not is_found then
            return find(result:match("is ambiguous: it could be (.-) or ") or error(result, 2), option)
        end
        return result
    end
end

_G.h7 = {}
for name, value in pairs(ue) do
    _G.h7[name] = value
end
_G.h7.version = H7_VERSION

---@param lib string
function receiver.add_library(lib)
    libraries[#libraries + 1] = lib
end

---@param info ModInfo|{ is_bare: boolean }
function receiver.start(info)
    local owner, environment = scope.new_owner(info.name), setmetatable({}, { __index = _G })
    owner.is_bare, environment.mod = info.is_bare, guest.admit(info, owner, environment)
end

local strings, string_metatable = string, getmetatable("")

---A manifest runs with the shared globals, as in H7ModEngine. It may add to the string library, but what it takes away
---or replaces there is put back, since loading the other mods needs it.
---@param path string
---@return table? manifest
---@return string? problem
function receiver.manifest(path)
    local before = { [strings] = {}, [string_metatable] = {} }
    for original, copy in next, before do
        for key, value in next, original do
            copy[key] = value
        end
    end
    local declared, problem = manifest.run(path)
    for original, copy in next, before do
        for key, value in next, copy do
            rawset(original, key, value)
        end
    end
    debug.setmetatable("", string_metatable)
    return not problem and (type(declared) == "table" and declared or {}) or nil, problem
end

return receiver
