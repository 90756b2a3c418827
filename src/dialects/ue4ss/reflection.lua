-- Types and their properties.

local import_text = require("dialects.ue4ss.import_text")
local native = require("native")
local objects = require("dialects.ue4ss.objects")
local structs = require("dialects.ue4ss.structs")
local texts = require("dialects.ue4ss.texts")
local wrappers = require("dialects.ue4ss.wrappers")

local wrap, live, inner, check = native.wrap, native.live, debug.getuservalue, objects.check

local PARENTS = {
    ClassProperty = "ObjectProperty", ObjectPtrProperty = "ObjectProperty", SoftClassProperty = "SoftObjectProperty",
    MulticastInlineDelegateProperty = "MulticastDelegateProperty", UInt32Property = "UIntProperty",
    MulticastSparseDelegateProperty = "MulticastDelegateProperty",
}

local FieldClass = wrappers.class("FieldClass", { GetFName = function(self) return texts.FName(inner(self, 1)) end })
local ValuePointer = wrappers.class("ValuePointer", {})

---@param property userdata
---@return Type that of one element, if it is a fixed array
local function type_of(property)
    local type = inner(property, 1)
    return type.kind == "fixed" and type.element or type
end

-- A property's wrapper holds its type, and that of the array whose element it is.
local common_methods = {
    IsValid = function(self) return type_of(self).owner:is_valid() end,
    IsValidField = objects.UObject.IsValidField,
    GetAddress = function(self) return type_of(self).address end,
    GetFName = function(self) return texts.name(type_of(self).name) end,
    GetFullName = function(self)
        local type, array = type_of(self), inner(self, 2)
        local name = array and array.name .. "." .. type.name or type.name
        return ("%s %s:%s"):format(type.class, type.owner:get_path_name(), name)
    end,
    GetClass = function(self) return wrap(FieldClass, type_of(self).class) end,
    GetOffset_Internal = function(self) return type_of(self).offset end,
    ContainerPtrToValuePtr = function(_, container, index)
        return wrap(ValuePointer, wrappers.unwrap(container), math.tointeger(index or 0))
    end,
}

---@param class { Name: string } one of PropertyTypes
---@return boolean
function common_methods:IsA(class)
    if type(class) ~= "table" or not class.Name then
        error("bad argument #1 to IsA: one of PropertyTypes expected, got " .. type(class), 2)
    end
    return class.Name == type_of(self).class or class.Name == PARENTS[type_of(self).class]
end

---@param text string
---@param pointer userdata
function common_methods:ImportText(text, pointer)
    if getmetatable(pointer) ~= ValuePointer then
        error("bad argument #2 to ImportText: it takes what ContainerPtrToValuePtr returns", 2)
    end
    local whole, container, index = inner(self, 1), inner(pointer, 1), inner(pointer, 2)
    local count = whole.size // type_of(self).size
    if not index or index < 0 or index >= count then
        error(("index %s is out of range: %s has %d"):format(index, whole.name, count), 2)
    end
    local value = import_text(type_of(self), wrappers.check_text(text, 1), count > 1)
    container[whole.name] = count > 1 and { [index + 1] = value } or value
end

---@type fun(type: Type, array: Type?): userdata
local wrap_property

---@param position integer
---@return fun(property: userdata): integer
local function mask_at(position)
    return function(self) return type_of(self).masks:byte(position) end
end

---@param property userdata
---@return userdata
local function get_object_class(property)
    return objects.wrap_class(type_of(property).object_class)
end

---@type table<string, table> metatables, by class of property
local classes = {}
for name, methods in pairs({
    Property = {},
    ArrayProperty = { GetInner = function(self) return wrap_property(type_of(self).element, type_of(self)) end },
    BoolProperty = {
        GetFieldSize = mask_at(1), GetByteOffset = mask_at(2), GetByteMask = mask_at(3), GetFieldMask = mask_at(4),
    },
    EnumProperty = { GetEnum = function(self) return objects.wrap(type_of(self).enum) end },
    InterfaceProperty = { GetInterfaceClass = get_object_class },
    ObjectProperty = { GetPropertyClass = get_object_class },
    StructProperty = {
        GetStruct = function(self)
            local struct = type_of(self).struct
            return wrap(getmetatable(objects.wrap(struct)), struct, false, false, type_of(self))
        end,
    },
}) do
    classes[name] = wrappers.class(name, setmetatable(methods, { __index = common_methods }))
end

function wrap_property(type, array)
    return wrap(classes[type.class] or classes[PARENTS[type.class]] or classes.Property, type, array)
end

---@param reflection { ReflectedObject: userdata }
---@param name string
---@return userdata
local function get_property(reflection, name)
    local object = live(reflection.ReflectedObject)
    local owner = object and (object:is_a("/Script/CoreUObject.Struct") and object or object:get_class())
    local found = owner and native.member(owner, wrappers.check_text(name, 1))
    return type(found) == "table" and wrap_property(found) or objects.INVALID
end

---@return table
function objects.UObject:Reflection()
    return { ReflectedObject = self, GetProperty = get_property }
end

---@return userdata
function objects.UStruct:GetSuperStruct()
    return objects.wrap_class(check(self):get_super())
end

---@param visit fun(property: userdata): boolean? gets those that the type itself declares
function objects.UStruct:ForEachProperty(visit)
    for _, field in ipairs(native.own_fields(check(self))) do
        if visit(wrap_property(field)) == true then
            break
        end
    end
end

---@param visit fun(func: userdata): boolean?
function objects.UStruct:ForEachFunction(visit)
    for _, func in ipairs(objects.wrap_all(native.own_functions(check(self)))) do
        if visit(func) == true then
            break
        end
    end
end

---@param base userdata
---@return boolean
function objects.UStruct:IsChildOf(base)
    return live(self) and live(base) and objects.lineages[live(self)][live(base):get_path_name():lower()] or false
end
objects.UClass.IsChildOf = objects.UStruct.IsChildOf

---@return userdata
function objects.UClass:GetCDO()
    return objects.wrap(live(self) and live(self):get_default())
end

---@param type Type?
---@return userdata
local function property_if_any(type)
    return type and wrap_property(type) or objects.INVALID
end

structs.methods.GetProperty = function(self) return property_if_any((inner(self, 2))) end

-- A struct type that came from a property's GetStruct has that property as its fourth value.
local UScriptStruct = objects.UScriptStruct
UScriptStruct.IsMappedToObject = function() return false end
UScriptStruct.GetStructAddress = function() return 0 end
UScriptStruct.IsMappedToProperty = function(self) return inner(self, 4) ~= nil end
UScriptStruct.GetProperty = function(self) return property_if_any((inner(self, 4))) end
UScriptStruct.GetPropertyAddress = function(self) return self:GetProperty():GetAddress() end
