-- Notes what a mod asks for while it loads, names that it computes included. A name that is missing raises no
-- error here, so that the load goes on to the next.

local findings = require("tools.fit.findings")
local game = require("tools.fit.game")
local meanings = require("tools.fit.meanings")
local modules = require("mods.guest.modules")
local questions = require("tools.fit.questions")

local at_load = {
    ---@type function[] the files that have been compiled
    chunks = {},
    ---@type table<string, Guest>
    guests = {},
    ---@type table<string, table<integer, Shape?>> what each callback gets, by its file and first line
    parameters = {},
}

-- These give nil for a name that is missing. The others would raise an error.
local TOLERANT = { ["ue.find"] = true, ["ue.find_class"] = true, StaticFindObject = true, FindFirstOf = true }

---@return Place? where a script has called the function that calls this
local function callers_place()
    local info = debug.getinfo(3, "Sl")
    return info and info.source:find("^@") and { file = info.source:sub(2), line = info.currentline } or nil
end

---@param value any
---@param place Place
---@return Shape?
local function shape_of(value, place)
    if type(value) == "string" then
        return game.shape("text", value)
    elseif type(value) == "function" then
        local info = debug.getinfo(value, "S")
        return { kind = "closure", of = info.source .. ":" .. info.linedefined }
    elseif getmetatable(value) == "engine object" and value:is_valid() then
        return game.shape_of_object(value)
    elseif type(value) == "table" and not getmetatable(value) then
        local shape = { kind = "table", fields = {}, places = {}, elements = {} }
        for key, entry in pairs(value) do
            if type(key) == "string" then
                shape.places[key] = place
                shape.fields[key] = { shape = type(entry) ~= "table" and shape_of(entry, place) or nil }
            end
        end
        return shape
    end
end

---@param callback? Shape
---@param parameters table<integer, Shape|false|nil>
local function pass(callback, parameters)
    if callback and callback.kind == "closure" then
        local known = at_load.parameters[callback.of] or {}
        for index, shape in pairs(parameters) do
            known[index] = meanings.join(known[index], shape or nil)
        end
        at_load.parameters[callback.of] = known
    end
end

---@param name string
---@param original function
---@return function
local function noting(name, original)
    return function(...)
        local place, before = callers_place(), findings.misses
        if place then
            local a, b, c = ...
            questions.functions[name]({
                shape_of(a, place), shape_of(b, place), shape_of(c, place), place = place, pass = pass,
            })
        end
        if findings.misses == before or TOLERANT[name] then
            return original(...)
        end
        return name:lower():find("all") and {} or nil
    end
end

local function note_members()
    local metatable = debug.getmetatable(ue.find_class("Object"))
    local read, write = metatable.__index, metatable.__newindex
    local function is_missing(object, key, place)
        return place and type(key) == "string" and object:is_valid()
            and not select(2, game.member({ kind = "instance", of = object:get_class() }, key, place, true))
    end
    function metatable.__index(object, key)
        local value = read(object, key)
        local _ = value == nil and is_missing(object, key, callers_place())
        return value
    end
    function metatable.__newindex(object, key, value)
        if not is_missing(object, key, callers_place()) then
            return write(object, key, value)
        end
    end
end

---@param guest Guest
function at_load.start(guest)
    local is_first = not next(at_load.guests)
    at_load.guests[guest.name] = guest
    for name in pairs(questions.functions) do
        local library, key = name:match("^(%w+)%.(.*)$")
        local holder = library == "ue" and is_first and ue or library == "mod" and guest.environment.mod
            or not library and guest.environment
        if holder and rawget(holder, key or name) then
            holder[key or name] = noting(name, holder[key or name])
        end
    end
    if is_first then
        note_members()
        local compile = modules.compile
        local function compile_and_list(...)
            local chunk = compile(...)
            at_load.chunks[#at_load.chunks + 1] = chunk
            return chunk
        end
        modules.compile = compile_and_list
    end
end

return at_load
