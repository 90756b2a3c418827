-- UE4SS hands out userdata where `ue` has plain values. This makes them, and converts by a property's type.

local native = require("native")

local wrap, inner, getmetatable = native.wrap, debug.getuservalue, getmetatable

-- Inside a table, `ue` takes a dead object for null.
local NO_OBJECT = native.dead_object()

---@class Type a property, or what one holds
---@field kind string
---@field name string
---@field class string such as "IntProperty"
---@field offset integer
---@field size integer
---@field flags integer
---@field address integer
---@field owner userdata the type or function that declares it
---@field masks? string of a bool
---@field enum? userdata
---@field object_class? userdata
---@field struct? userdata
---@field element? Type
---@field mapped? Type
---@field codec? Codec

---@class Codec
---@field read fun(value: any): any from what `ue` reads in place
---@field copy fun(value: any): any from what a call of `ue` returns
---@field write fun(value: any): any to what `ue` takes
---@field is_plain? boolean read and copy change nothing

local wrappers = {
    ---@type table<string, fun(type: Type): table?> for each kind, what its codec has besides the defaults
    kinds = {},
    NO_OBJECT = NO_OBJECT,
}

---@type table<table, fun(wrapper: userdata): any> by metatable
local openers = setmetatable({}, { __mode = "k" })

---@param wrapper userdata
---@return any
local function first_value(wrapper)
    return (inner(wrapper, 1))
end

---Mods tell one kind of wrapper from another by the methods that it has, so each has UE4SS's and no others.
---@param name string what its `type` method returns
---@param methods table
---@param metatable? table
---@param open? fun(wrapper: userdata): any gives what `ue` takes for it, which by default is its first value
---@return table metatable
function wrappers.class(name, methods, metatable, open)
    metatable = metatable or {}
    methods.type = methods.type or function() return name end
    metatable.__name, metatable.__index, openers[metatable] = name, metatable.__index or methods, open or first_value
    return metatable
end

---@param value any
---@return any
local function unwrap(value)
    local open = openers[getmetatable(value)]
    if open then
        return open(value)
    end
    return value
end
wrappers.unwrap = unwrap

---@param value any
---@return any
local function same(value)
    return value
end

---@param type Type
---@return Codec
function wrappers.codec(type)
    if not type.codec then
        local codec = wrappers.kinds[type.kind] and wrappers.kinds[type.kind](type) or { read = same, is_plain = true }
        codec.copy, codec.write, type.codec = codec.copy or codec.read, codec.write or unwrap, codec
    end
    return type.codec
end

---For an entry of a table, where nil would leave a field as it is or cut a list short.
---@param type Type
---@param value any
---@return any
function wrappers.write_nested(type, value)
    local converted = wrappers.codec(type).write(value)
    if converted == nil and type.kind ~= "optional" then
        return type.object_class and NO_OBJECT or type.kind == "delegate" and { func = "None" } or nil
    end
    return converted
end

---@param name string
---@param reason? string
---@return function
function wrappers.lacking(name, reason)
    return function()
        error(("%s is a part of UE4SS that uthunk does not have%s"):format(name, reason and ": " .. reason or ""), 2)
    end
end

---@param value any
---@param position integer
---@return function
function wrappers.check_function(value, position)
    local metatable = getmetatable(value)
    if type(value) ~= "function" and type(metatable) == "table" and metatable.__call then
        return function(...) return value(...) end
    end
    return type(value) == "function" and value
        or error(("bad argument #%d: function expected, got %s"):format(position, type(value)), 3)
end

---@param value any
---@param position integer
---@return string
function wrappers.check_text(value, position)
    local text = unwrap(value)
    return type(text) == "string" and text
        or error(("bad argument #%d: string expected, got %s"):format(position, type(value)), 3)
end

-- A parameter wrapper stands for holder[key].
local Param = {}

---@return any
function Param:get()
    local place = inner(self, 1)
    return place.read(place.holder[place.key])
end

---@param value any
function Param:set(value)
    local place = inner(self, 1)
    place.holder[place.key] = place.write(value)
end

Param.Get, Param.Set = Param.get, Param.set

---@param param userdata
---@return any
local function open_param(param)
    return unwrap(Param.get(param))
end

local Remote = wrappers.class("RemoteUnrealParam", setmetatable({}, { __index = Param }), nil, open_param)
local Local = wrappers.class("LocalUnrealParam", setmetatable({}, { __index = Param }), nil, open_param)

---@param map userdata a container reference
---@param key any
---@param value any where nil is a null, and removes nothing
function wrappers.put(map, key, value)
    if value == nil then
        native.put_null(map, key)
    else
        map[key] = value
    end
end

---@param holder any
---@param key any
---@param type Type
---@return userdata
function wrappers.param(holder, key, type)
    local codec = wrappers.codec(type)
    return wrap(type.struct and Local or Remote, { holder = holder, key = key, read = codec.read, write = codec.write })
end

---@param map userdata a container reference
---@param key any
---@param type Type that of the map's values
---@return userdata
function wrappers.entry_param(map, key, type)
    local can_be_null = type.object_class or type.kind == "optional"
    return wrappers.param(can_be_null and setmetatable({}, {
        __index = map, __newindex = function(_, _, value) wrappers.put(map, key, value) end,
    }) or map, key, type)
end

---@param value any already as a mod sees it
---@param type? Type
---@return userdata
function wrappers.constant_param(value, type)
    return wrap(type and type.struct and Local or Remote, { holder = { value }, key = 1, read = same, write = same })
end

---@param value any
---@return any what it holds if it is a parameter wrapper, and else the value
function wrappers.without_param(value)
    local metatable = getmetatable(value)
    if metatable == Remote or metatable == Local then
        return Param.get(value)
    end
    return value
end

return wrappers
