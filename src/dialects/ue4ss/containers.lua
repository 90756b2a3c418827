-- TArray, TMap and TSet, fixed arrays and optionals.

local native = require("native")
local objects = require("dialects.ue4ss.objects")
local structs = require("dialects.ue4ss.structs")
local wrappers = require("dialects.ue4ss.wrappers")

local wrap, inner, codec_of, unwrap = native.wrap, debug.getuservalue, wrappers.codec, wrappers.unwrap

local MAX_GROWTH = 1 << 20

---@param wrapper userdata
---@return userdata reference
---@return Type
local function open(wrapper)
    return inner(wrapper, 1), (inner(wrapper, 2))
end

---@param wrapper userdata
---@return integer
local function length(wrapper)
    return #inner(wrapper, 1)
end

---@param wrapper userdata
---@return boolean
local function is_valid(wrapper)
    return structs.address(wrapper) ~= nil
end

---@param index any
---@return integer
local function check_index(index)
    local number = math.tointeger(index)
    return number and number >= 1 and number or error(("array index %s is out of range"):format(index), 3)
end

---Adds zeroed elements up to the index. A failure changes nothing.
---@param array userdata
---@param index integer
---@param value? any
local function grow(array, index, value)
    local before = #array
    if index - before > MAX_GROWTH then
        error(("array index %d is more than %d past the end"):format(index, MAX_GROWTH), 3)
    end
    array:add()
    local is_stored, problem = pcall(function()
        for _ = before + 2, index do
            array:add()
        end
        if value ~= nil then
            array[index] = value
        end
    end)
    while not is_stored and #array > before do
        array:remove(#array)
    end
    assert(is_stored, problem)
end

-- A struct past an array's end. Mods append by writing to its fields, so that grows the array, and reading does not.
local FutureElement = wrappers.class("UScriptStruct", {}, {
    __index = function(self, key)
        local array, index = open(self)
        local reference, type = open(array)
        local field = structs.fields_of[type.element.struct][key]
        if index > #reference and field and (field.struct or field.element) then
            grow(reference, index)
        end
        local found = (index > #reference and structs.wrap(type.element.struct, ue.struct(type.element.struct))
            or array[index])[key]
        return key == "IsValid" and function() return index <= #reference end or found
    end,
    __newindex = function(self, key, value)
        local array, index = open(self)
        if index > #array then
            grow(inner(array, 1), index)
        end
        array[index][key] = value
    end,
}, function() return {} end)

---@param wrapper userdata
---@param index integer
---@return integer?, any
local function next_element(wrapper, index)
    if index < length(wrapper) then
        return index + 1, wrapper[index + 1]
    end
end

local array_methods = {
    IsValid = is_valid,
    IsValidField = objects.UObject.IsValidField,
    GetAddress = structs.address,
    GetArrayNum = length,
    GetArrayAddress = structs.address,
    GetArrayDataAddress = function(self) return (select(2, native.address_of(inner(self, 1)))) end,
    GetArrayMax = function(self) return (select(3, native.address_of(inner(self, 1)))) end,
    Empty = function(self)
        for index = length(self), 1, -1 do
            inner(self, 1):remove(index)
        end
    end,
    ForEach = function(self, visit)
        local array, type = open(self)
        for index = 1, #array do
            if index > #array or visit(index, wrappers.param(array, index, type.element)) == true then
                break
            end
        end
    end,
}

local Array = wrappers.class("TArray", array_methods, {
    __len = length,
    __pairs = function(self) return next_element, self, 0 end,
    __index = function(self, key)
        if type(key) ~= "number" then
            return array_methods[key]
        end
        local index, array, type = check_index(key), open(self)
        if index <= #array then
            return codec_of(type.element).read(array[index])
        end
        return type.element.struct and wrap(FutureElement, self, index)
            or type.element.kind == "object" and objects.INVALID or nil
    end,
    __newindex = function(self, key, value)
        local index, array, type = check_index(key), open(self)
        value = codec_of(type.element).write(value)
        if index <= #array then
            array[index] = value
        else
            grow(array, index, value)
        end
    end,
})

-- Past its end an array of objects or structs has no nil.
function _G.ipairs(...)
    if getmetatable((...)) == Array then
        return next_element, ..., 0
    end
    return ipairs(...)
end

---@param list table perhaps with holes
---@return integer
local function last_index(list)
    local last = 0
    for index in next, list do
        last = math.type(index) == "integer" and index > last and index or last
    end
    return last
end

---@param convert fun(value: table): table
---@return fun(value: any): any
local function table_writer(convert)
    return function(value)
        value = wrappers.without_param(value)
        return value == nil and {} or type(value) == "table" and convert(value) or unwrap(value)
    end
end

---@param type Type
---@return fun(value: any): any
local function sequence_writer(type)
    return table_writer(function(list)
        local converted = {}
        for index = 1, rawlen(list) do
            local entry = rawget(list, index)
            converted[index] = wrappers.write_nested(type.element, entry)
        end
        return converted
    end)
end

---@param type Type
function wrappers.kinds.array(type)
    return {
        read = function(reference) return wrap(Array, reference, type) end,
        write = sequence_writer(type),
        copy = function(list)
            for index = 1, last_index(list) do
                list[index] = wrappers.constant_param(codec_of(type.element).copy(list[index]), type.element)
            end
            return list
        end,
    }
end

---UE4SS sees only the first element of a fixed array. A list, which it has no use for, writes the others too.
---@param fixed Type
function wrappers.kinds.fixed(fixed)
    local codec, write_list = codec_of(fixed.element), sequence_writer(fixed)
    local read = fixed.element.struct and codec.read or codec.copy
    return {
        read = function(list) return read(list[1]) end,
        copy = function(list) return codec.copy(list[1]) end,
        write = function(value)
            value = wrappers.without_param(value)
            if type(value) == "table" and rawlen(value) > 0 then
                return write_list(value)
            end
            return { wrappers.write_nested(fixed.element, value) }
        end,
    }
end

---@param type Type
function wrappers.kinds.optional(type)
    local function unless_nil(step)
        return function(value)
            if value ~= nil then
                return codec_of(type.element)[step](value)
            end
            return nil
        end
    end
    return { read = unless_nil("copy"), write = unless_nil("write") }
end

---@param value any
---@return boolean
local function is_text(value)
    return type(value) == "string"
end

---@param wrapper userdata a map or a set
---@param key any
---@return any key as `ue` takes it
---@return boolean is_present
local function find_key(wrapper, key)
    local map, type = open(wrapper)
    key = codec_of(type.element).write(key)
    local is_present = map[key] ~= nil
    -- A null value reads as nil too.
    if not is_present and type.mapped and (type.mapped.object_class or type.mapped.kind == "optional") then
        for other in pairs(map) do
            is_present = is_present or other == key or is_text(other) and other:lower() == tostring(key):lower()
        end
    end
    return key, is_present
end

---@param methods table
---@return table
local function with_shared_methods(methods)
    methods.IsValid, methods.IsValidField, methods.GetAddress = is_valid, objects.UObject.IsValidField, structs.address
    function methods:Contains(key)
        return (select(2, find_key(self, key)))
    end
    function methods:Remove(key)
        local map, type = open(self)
        map[codec_of(type.element).write(key)] = nil
    end
    function methods:Empty()
        local map = inner(self, 1)
        for key in pairs(map) do
            map[key] = nil
        end
    end
    function methods:ForEach(visit)
        local map, type = open(self)
        for key in pairs(map) do
            local key_param = wrappers.constant_param(codec_of(type.element).copy(ue.to_table(key)), type.element)
            if visit(key_param, type.mapped and wrappers.entry_param(map, key, type.mapped)) == true then
                break
            end
        end
    end
    return methods
end

local Map = wrappers.class("TMap", with_shared_methods({
    Find = function(self, key)
        local found, is_present = find_key(self, key)
        local map, type = open(self)
        return is_present and wrappers.entry_param(map, found, type.mapped) or error("Map key not found", 2)
    end,
    Add = function(self, key, value)
        local map, type = open(self)
        -- The value replaces all of an earlier one, also the fields that it leaves out.
        local converted = codec_of(type.mapped).write(value)
        wrappers.put(map, codec_of(type.element).write(key),
            type.mapped.struct and ue.struct(type.mapped.struct, converted) or converted)
    end,
}), { __len = length })

local Set = wrappers.class("TSet", with_shared_methods({
    Add = function(self, element)
        local set, type = open(self)
        set[codec_of(type.element).write(element)] = true
    end,
}), { __len = length })

---@param type Type
function wrappers.kinds.map(type)
    return {
        read = function(reference) return wrap(Map, reference, type) end,
        write = table_writer(function(map)
            local converted = {}
            for key, value in next, map do
                converted[wrappers.write_nested(type.element, key)] = wrappers.write_nested(type.mapped, value)
            end
            return converted
        end),
        copy = function(map)
            local copy = {}
            for key, value in next, map do
                copy[wrappers.constant_param(codec_of(type.element).copy(key), type.element)] =
                    wrappers.constant_param(codec_of(type.mapped).copy(value), type.mapped)
            end
            return copy
        end,
    }
end

---@param type Type
function wrappers.kinds.set(type)
    return {
        read = function(reference) return wrap(Set, reference, type) end,
        write = sequence_writer(type),
        copy = function(set)
            local list = {}
            for element in next, set do
                list[#list + 1] = wrappers.constant_param(codec_of(type.element).copy(element), type.element)
            end
            return list
        end,
    }
end

return { sequence_writer = sequence_writer }
