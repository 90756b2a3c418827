-- Structs: live ones are wrappers, and those that a call returns are tables.

local native = require("native")
local objects = require("dialects.ue4ss.objects")
local wrappers = require("dialects.ue4ss.wrappers")

local wrap, inner, codec_of = native.wrap, debug.getuservalue, wrappers.codec

local structs = {}

---@type table<userdata, table<string|integer, Type>> a struct's fields, as a list and by name in any case
local fields_of = objects.cache(function(struct)
    local fields, by_lower_case = {}, {}
    while struct do
        for _, field in ipairs(native.own_fields(struct)) do
            fields[#fields + 1], fields[field.name], by_lower_case[field.name:lower()] = field, field, field
        end
        struct = struct:get_super()
    end
    return setmetatable(fields, {
        __index = function(_, key) return by_lower_case[type(key) == "string" and key:lower()] end,
    })
end)
structs.fields_of = fields_of

---@param wrapper userdata
---@return integer? nil once the reference has expired
function structs.address(wrapper)
    local is_valid, address = pcall(native.address_of, (inner(wrapper, 1)))
    return is_valid and address or nil
end

---A live struct holds its reference, and the property that it is the value of, which a data table's row lacks.
local methods = {
    IsValid = function(self) return structs.address(self) ~= nil end,
    GetStructAddress = function(self) return structs.address(self) or 0 end,
    IsMappedToObject = function() return true end,
    IsMappedToProperty = function(self) return inner(self, 2) ~= nil end,
    GetPropertyAddress = function(self) return inner(self, 2) and inner(self, 2).address or 0 end,
    GetPropertyValue = function(self, name) return self[name] end,
    SetPropertyValue = function(self, name, value) self[name] = value end,
    GetBaseAddress = function() error("UE4SS has removed GetBaseAddress: use GetStructAddress", 2) end,
}
structs.methods = methods

-- A search of the engine's names reads them all.
---@type table<string, boolean>
local is_a_name = objects.cache(function(key) return native.find_name(key) ~= nil end)

---UE4SS passes over a key that is no name anywhere in the game, and raises an error for one that is only no field.
---@param struct userdata
---@param key any
---@return Member?
local function custom_field(struct, key)
    local custom = type(key) == "string" and objects.find_custom_member(struct, key) or nil
    if not custom and type(key) == "string" and is_a_name[key] then
        error(("%s has no property '%s'"):format(struct:get_full_name(), key), 3)
    end
    return custom
end

---@type table<userdata, table>
local metatables = objects.cache(function(struct)
    local fields, type_wrapper = fields_of[struct], objects.wrap(struct)
    return wrappers.class("UScriptStruct", methods, {
        __index = function(wrapper, key)
            local field = not methods[key] and type(key) == "string" and fields[key]
            if field then
                return codec_of(field).read(inner(wrapper, 1)[field.name])
            end
            -- The other methods are about the struct's type.
            local method = objects.UStruct[key] or objects.UObject[key]
            if methods[key] or method then
                return methods[key] or function(_, ...) return method(type_wrapper, ...) end
            end
            local custom = custom_field(struct, key)
            return custom and custom.get(inner(wrapper, 1), wrapper)
        end,
        __newindex = function(wrapper, key, value)
            local field = type(key) == "string" and fields[key]
            if field then
                inner(wrapper, 1)[field.name] = codec_of(field).write(value)
                return
            end
            local custom = custom_field(struct, key)
            if custom then
                custom.set(inner(wrapper, 1), value)
            end
        end,
    })
end)

---@param struct userdata
---@param reference userdata
---@return userdata
function structs.wrap(struct, reference)
    return wrap(metatables[struct], reference)
end

local MAX_DEPTH = 150
local depth = 0
local leave = setmetatable({}, { __close = function() depth = depth - 1 end })

---Keys that are no fields are left out, as UE4SS leaves them.
---@param struct userdata
---@param value any
---@return any
function structs.write(struct, value)
    value = wrappers.without_param(value)
    if type(value) ~= "table" then
        return value == nil and {} or wrappers.unwrap(value)
    end
    depth = depth + 1
    local _ <close> = leave
    if depth > MAX_DEPTH then
        error(("the table is nested more than %d levels deep, or holds itself"):format(MAX_DEPTH), 0)
    end
    local fields, converted, metatable = fields_of[struct], {}, debug.getmetatable(value)
    for key, entry in next, value do
        local field = type(key) == "string" and fields[key]
        if field then
            converted[field.name] = wrappers.write_nested(field, entry)
        end
    end
    -- That of a call's result carries what reflection does not describe.
    return setmetatable(converted, metatable and not rawget(metatable, "__gc") and metatable or nil)
end

---@param type Type
function wrappers.kinds.struct(type)
    local struct = type.struct
    return {
        read = function(reference) return wrap(metatables[struct], reference, type) end,
        write = function(value) return structs.write(struct, value) end,
        copy = function(copy)
            for _, field in ipairs(fields_of[struct]) do
                if not codec_of(field).is_plain then
                    rawset(copy, field.name, field.codec.copy(rawget(copy, field.name)))
                end
            end
            return copy
        end,
    }
end

return structs
