-- PropertyTypes, and the properties that a mod declares at an offset. As in UE4SS, every mod then has them.

local native = require("native")
local objects = require("dialects.ue4ss.objects")
local wrappers = require("dialects.ue4ss.wrappers")

-- For each class of property, how a custom one is laid out, where it can be. The kind of its codec comes first.
local LAYOUTS = {
    Int8 = "integer1", Int16 = "integer2", Int = "integer4", Int64 = "integer8", Byte = "unsigned1", Enum = "unsigned1",
    UInt16 = "unsigned2", UInt32 = "unsigned4", UInt = "unsigned4", UInt64 = "unsigned8", Float = "float4",
    Double = "double8", Bool = "boolean1", Name = "name8", Str = "string16", Text = "text", Object = "object8",
    ObjectPtr = "object8", Class = "object8", WeakObject = "weak8", Array = false, Map = false, Set = false,
    Struct = false, Utf8Str = false, SoftObject = false, SoftClass = false, LazyObject = false, Interface = false,
    Delegate = false, MulticastDelegate = false, MulticastInlineDelegate = false, MulticastSparseDelegate = false,
}
-- Where UE4SS states another size than the layout does. It has 0 for a class whose properties differ in size.
local SIZES = { Bool = 0, Enum = 0, Array = 16, Map = 80, Set = 80, Utf8Str = 16, Text = 24 }

---@class CustomProperty as it passes between states
---@field owner string a type's path, in lower case
---@field offset integer
---@field class string of the property, or of an array's elements
---@field is_array boolean

local globals = { PropertyTypes = {} }

for name, layout in pairs(LAYOUTS) do
    local size = SIZES[name] or tonumber((layout or ""):match("%d+")) or 0
    globals.PropertyTypes[name .. "Property"] = { Name = name .. "Property", Size = size, StaticPointer = 0 }
end

---@param name string
---@param ... CustomProperty[] the new list, if there is one
---@return CustomProperty[]
local function registered(name, ...)
    return native.ask("shared_variable", "\0custom property " .. name:lower(), ...) or {}
end

---@param class string
---@return string|false
local function layout_of(class)
    return LAYOUTS[class:gsub("Property$", "")] or false
end

---@param owner userdata a class or a struct
---@param key string
---@return Member?
function objects.find_custom_member(owner, key)
    if not native.has_custom_properties() then
        return nil
    end
    for _, custom in ipairs(registered(key)) do
        if objects.lineages[owner][custom.owner] then
            local layout = layout_of(custom.class) --[[@as string]]
            local type = { kind = layout:match("%a+"), class = custom.class }
            local codec = wrappers.codec(custom.is_array and { kind = "array", element = type } or type)
            local offset, is_array = custom.offset, custom.is_array
            layout = is_array and "[]" .. layout or layout
            return {
                get = function(holder) return codec.read(native.raw_member(holder, offset, layout)) end,
                set = function(holder, value)
                    value = codec.write(value)
                    native.raw_member(holder, offset, layout, is_array and ue.to_table(value) or value)
                end,
            }
        end
    end
end

---@param info table
---@param owner userdata
---@return integer
local function offset_in(info, owner)
    local offset = info.OffsetInternal
    if type(offset) == "table" then
        local base = native.member(owner, offset.Property)
        offset = type(base) == "table" and base.offset + (offset.RelativeOffset or 0)
            or error(("%s has no property '%s'"):format(info.BelongsToClass, offset.Property), 3)
    end
    return math.tointeger(offset) or error("its OffsetInternal is no integer", 3)
end

---@param info table
function globals.RegisterCustomProperty(info)
    local name, path = wrappers.check_text(info.Name, 1), wrappers.check_text(info.BelongsToClass, 1)
    local owner = objects.by_path(path)
    if not owner or not owner:is_a("/Script/CoreUObject.Struct") then
        error(("class '%s' is not loaded"):format(path), 2)
    end
    local is_array = type(info.Type) == "table" and info.Type.Name == "ArrayProperty"
    local given = is_array and (info.ArrayProperty or info.ArrayPropertyInfo or {}).Type or info.Type
    local class = type(given) == "table" and given.Name
    if type(class) ~= "string" then
        error("its Type is not one of PropertyTypes", 2)
    end
    local lacking = not layout_of(class) and class or is_array and class == "TextProperty" and "array of texts"
        or is_array and not owner:is_a("/Script/CoreUObject.Class") and "array in a struct"
    if lacking then
        error(("a custom %s is a part of UE4SS that uthunk does not have"):format(lacking), 2)
    end
    local list = {
        { owner = owner:get_path_name():lower(), offset = offset_in(info, owner), class = class, is_array = is_array },
    }
    -- A reloaded mod's new offset replaces its old one.
    for _, other in ipairs(registered(name)) do
        list[#list + 1] = other.owner ~= list[1].owner and other or nil
    end
    registered(name, list)
    native.has_custom_properties(true)
    objects.forget_members()
end

return globals
