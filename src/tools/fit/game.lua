-- The game's types, as answers to what a mod asks. Each question that has a place is noted.

local findings = require("tools.fit.findings")
local native = require("native")

---What is known of a value without running the code. Two that are alike are the same table.
---@class Shape
---@field kind string text, instance, struct, class, function, enum, entry, list, wrapped, table, closure, api or mixed
---@field of any the text, the engine's type, the shape of the elements, or the name in the API
---@field fields? table<string, Cell> these three are a table's
---@field places? table<string, Place>
---@field elements? Cell

local game = {}

local find, find_all, find_class, properties = ue.find, ue.find_all, ue.find_class, ue.properties
local signature, enum, first = ue.signature, ue.enum, ue.first
local core = find_class("Object"):get_outer():get_name()

---@type table<string, table<any, Shape>>
local shapes = {}

---@param kind string
---@param of any
---@return Shape? nil if `of` is
function game.shape(kind, of)
    if not of then
        return nil
    end
    shapes[kind] = shapes[kind] or {}
    shapes[kind][of] = shapes[kind][of] or { kind = kind, of = of }
    return shapes[kind][of]
end

---@generic T
---@param compute fun(key: any): T
---@return table<any, T>
local function remembered(compute)
    return setmetatable({}, { __index = function(known, key)
        known[key] = compute(key) or false
        return known[key]
    end })
end

---By kind, and then by each tail of a path in lower case. A tail that several have gives the first.
local by_tail = remembered(function(kind)
    local objects = {}
    for _, object in ipairs(find_all(core .. "." .. kind)) do
        local path = object:get_path_name():lower():gsub(":", ".")
        objects[path] = object
        for at in path:gmatch("[./]()") do
            objects[path:sub(at)] = objects[path:sub(at)] or object
        end
    end
    return objects
end)

---@type table<string, any[]> the class of each, and a function that suggests the nearest names
local KINDS = {
    class = { "Class", first }, ["function"] = { "Function", signature }, enum = { "Enum", enum },
    struct = { "ScriptStruct", ue.struct },
}

---@param what "class"|"function"|"enum"|"struct"
---@param name string
---@param place? Place
---@return any
function game.named(what, name, place)
    local kind, ask = table.unpack(KINDS[what])
    local tail = name:gsub("^%w+ /", "/"):gsub("^Function ", ""):lower():gsub(":", ".")
    local is_known, problem = true, nil
    if place and not by_tail[kind][tail] then
        is_known, problem = pcall(ask, name)
        by_tail[kind] = not is_known and by_tail[kind] or nil -- the mod has made it since
    end
    local found = by_tail[kind][tail]
    findings.note(place, name, not is_known
        and ("the game has no %s '%s'%s"):format(what, name, tostring(problem):match("; did you mean .*") or "") or nil)
    return found
end

---@param object any
---@return Shape?
function game.shape_of_object(object)
    return object:is_a(core .. ".Class") and game.shape("class", object)
        or object:is_a(core .. ".Function") and game.shape("function", object)
        or not object:is_a(core .. ".Field") and game.shape("instance", object:get_class()) or nil
end

---A dump has types and default objects, so only their paths can be judged.
---@param path string
---@param place? Place
---@return Shape?
function game.object(path, place)
    local object = find(path)
    local package, class = path:match("([^ ]*)%.Default__([^.:]*)$")
    if object then
        findings.note(place, path)
        return game.shape_of_object(object)
    elseif class then
        return game.shape("instance", game.named("class", package .. "." .. class, place))
    elseif path:find("_C:[^:]*$") or path:find("/Script/[^:]*:[^:]*$") and not path:find("Default__") then
        return game.shape("function", game.named("function", path, place))
    elseif path:find("_C$") or path:find("/Script/[^:]*$") then
        return game.shape("class", game.named("class", path, place))
    end
end

---@param type_name string as ue.properties gives it
---@return Shape?
local function shape_of_type(type_name)
    local element = type_name:match("^array<(.*)>$") or type_name:match("^map<.-, (.*)>$")
        or type_name:match("^(.*)%[%d+%]$")
    if element then
        return game.shape("list", shape_of_type(element))
    end
    local name = type_name:lower()
    if name == "object" or not type_name:find("^%u") or name == "text" or name == "interface" then
        return nil
    end
    return game.shape("struct", by_tail.ScriptStruct[name]) or game.shape("instance", by_tail.Class[name])
        or game.shape("entry", by_tail.Enum[name])
end

---A type's properties, or a function's parameters, in order and by their names in lower case.
local members = remembered(function(type)
    local list = properties(type)
    for index = #list, 1, -1 do
        list[list[index].authored_name:lower()], list[list[index].name:lower()] = list[index], list[index]
    end
    return list
end)

local subclasses = remembered(function(base)
    local list = {}
    for _, class in ipairs(find_all(core .. ".Class")) do
        list[#list + 1] = class ~= base and game.derives(class, base) and class or nil
    end
    return list
end)

---@param class any
---@param base any
---@return boolean
function game.derives(class, base)
    while class and class ~= base do
        class = class:get_super()
    end
    return class ~= nil
end

local functions = remembered(function(class)
    local by_name = {}
    for _, entry in ipairs(ue.functions(class)) do
        by_name[#by_name + 1] = entry.name
    end
    return by_name
end)

---@param class any
---@param name string
---@return boolean has_it
---@return Shape?
local function member_of_class(class, name)
    local property = members[class][name:lower()]
    if property then
        return true, shape_of_type(property.type_name)
    end
    local defaults = class:get_default()
    if not defaults or type(defaults[name]) ~= "function" then
        return false
    end
    local func
    while class and not func do
        func, class = by_tail.Function[(class:get_path_name() .. "." .. name):lower():gsub(":", ".")], class:get_super()
    end
    return true, game.shape("function", func)
end

---By class and name: whether a subclass has that member, and its shape if all that do agree on it.
local members_below = remembered(function(base)
    return remembered(function(name)
        local answer = { false }
        for _, class in ipairs(subclasses[base]) do
            local has_it, shape = member_of_class(class, name)
            if has_it then
                answer = { true, (not answer[1] or answer[2] == shape) and shape or nil }
            end
        end
        return answer
    end)
end)

---@param type any
---@param name string
---@return string
local function advice_on_member(type, name)
    local names = type:is_a(core .. ".Class") and table.move(functions[type], 1, #functions[type], 1, {}) or {}
    for _, property in ipairs(members[type]) do
        names[#names + 1] = property.authored_name
    end
    return native.suggest(name, names)
end

---An instance may be of a subclass, so a member counts as there if any of those has it.
---@param shape Shape of an instance, a struct, a hook's args or an enum
---@param name string
---@param place? Place
---@param is_exact? boolean the instance is of that very class
---@return Shape?
---@return boolean is_there
function game.member(shape, name, place, is_exact)
    local type = shape.of
    local has_it, result
    if shape.kind == "instance" then
        has_it, result = member_of_class(type, name)
        if not has_it and not is_exact then
            has_it, result = table.unpack(members_below[type][name], 1, 2)
        end
    elseif shape.kind == "struct" then
        local property = members[type][name:lower()]
        has_it, result = property ~= nil, property and shape_of_type(property.type_name)
    else
        has_it = tonumber(name) ~= nil or enum(type:get_path_name())[name:match("[^:]*$")] ~= nil
    end
    local is_enum, is_function = shape.kind == "enum" or shape.kind == "entry", type:is_a(core .. ".Function")
    local owner = (is_function and type:get_outer():get_name() .. "." or "") .. type:get_name()
    findings.note(place, owner .. "." .. name, place and not has_it and ("%s has no %s '%s'%s"):format(owner,
        is_enum and "entry" or is_function and "parameter" or shape.kind == "struct" and "field" or "member", name,
        is_enum and "" or advice_on_member(type, name)) or nil)
    return result, has_it
end

---@param func any
---@param ... string the directions to take
---@return table<integer, Shape|false> in order
function game.parameters(func, ...)
    local list = {}
    for _, property in ipairs(members[func]) do
        for index = 1, select("#", ...) do
            if property.direction == select(index, ...) then
                list[#list + 1] = shape_of_type(property.type_name) or false
            end
        end
    end
    return list
end

---Checks what is written to a place: a table's keys, or the name of an enum's entry.
---@param target? Shape|false
---@param value? Shape
---@param place? Place
---@param depth? integer
function game.write(target, value, place, depth)
    depth = depth or 0
    if not target or not value or not place or depth > 8 then
        return
    elseif target.kind == "entry" and value.kind == "text" then
        game.member(target, value.of, place)
    elseif target.kind == "list" and value.kind == "table" then
        game.write(target.of, value.elements.shape, place, depth + 1)
    elseif (target.kind == "struct" or target.kind == "instance") and value.kind == "table" then
        for name, at in pairs(value.places) do
            game.write(game.member(target, name, at), value.fields[name].shape, at, depth + 1)
        end
    end
end

return game
