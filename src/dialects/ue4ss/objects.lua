-- Object wrappers. Each object has one, and each class a metatable that learns its members as they are used.

local native = require("native")
local texts = require("dialects.ue4ss.texts")
local wrappers = require("dialects.ue4ss.wrappers")

local wrap, live, inner = native.wrap, native.live, debug.getuservalue

local objects = {
    -- The built-in methods of each kind of wrapper, which other modules fill in.
    UObject = {}, AActor = {}, UWorld = {}, UDataTable = {}, UEnum = {}, UStruct = {}, UScriptStruct = {}, UClass = {},
    UFunction = {},
    ---@type table<string, table> the metamethods that some of those kinds add
    metamethods = {},
    ---@type table<userdata, integer> the internal flags that a mod has asked for, and that rooting stands in for
    keep_flags = setmetatable({}, { __mode = "k" }),
}

-- The engine's class for each kind, with every kind after its parent.
local KINDS = {
    { "/script/coreuobject.object", "UObject" }, { "/script/engine.actor", "AActor" },
    { "/script/engine.world", "UWorld" }, { "/script/engine.datatable", "UDataTable" },
    { "/script/coreuobject.enum", "UEnum" }, { "/script/coreuobject.struct", "UStruct" },
    { "/script/coreuobject.scriptstruct", "UScriptStruct" }, { "/script/coreuobject.class", "UClass" },
    { "/script/coreuobject.function", "UFunction" },
}

---@param make fun(key: any): any
---@return table that fills itself, and keeps no key alive
function objects.cache(make)
    return setmetatable({}, { __mode = "k", __index = function(cache, key)
        local value = make(key)
        cache[key] = value
        return value
    end })
end

---@type table<userdata, table<string, true>> the paths of a class and its ancestors, in lower case
objects.lineages = objects.cache(function(class)
    local paths = {}
    while class do
        paths[class:get_path_name():lower()], class = true, class:get_super()
    end
    return paths
end)

---@param kind "UObject"|"UClass"
---@return userdata
local function new_invalid(kind)
    local methods = setmetatable({ IsValid = function() return false end }, {
        __index = function(_, key) return kind == "UClass" and objects.UClass[key] or objects.UObject[key] end,
    })
    methods.type = function() return kind end
    return wrap(wrappers.class(kind, methods, {
        __index = function(_, key) return methods[key] or objects.INVALID end,
        __newindex = function(_, key) ue.warn(("'%s' of an invalid object is not set"):format(key)) end,
        __call = function() error("a function of an invalid object was called", 2) end,
    }, live))
end

-- A null or dead object, and a null class.
local INVALID, NO_CLASS = new_invalid("UObject"), new_invalid("UClass")
objects.INVALID, objects.NO_CLASS = INVALID, NO_CLASS

-- What a live object gives for a member that it does not have. It has an invalid object's methods, and no members.
local MISSING = wrap(wrappers.class("UObject", setmetatable({ IsValidField = function() return false end }, {
    __index = objects.UObject,
}), {
    __newindex = function() end,
    __call = function() error("the object has no such function", 2) end,
}, live))

---@type table<table, true> what the metatables have learnt
local learnt = setmetatable({}, { __mode = "k" })

---@type fun(type: userdata, key: string): Member? looks among the properties that mods have registered
objects.find_custom_member = nil

function objects.forget_members()
    for members in pairs(learnt) do
        for key in pairs(members) do
            members[key] = nil
        end
    end
end

---@type table<userdata, table> by class
local metatables

---@class Member
---@field get fun(object: userdata, wrapper: userdata): any
---@field set? fun(object: userdata, value: any)

---@param func userdata
---@return Member whose value remembers its object, so that it can be called without one
local function function_member(func)
    local metatable = metatables[func:get_class()]
    return { get = function(_, wrapper)
        local bound = inner(wrapper, 2) or inner(debug.setuservalue(wrapper, {}, 2), 2)
        bound[func] = bound[func] or wrap(metatable, func, false, wrapper)
        return bound[func]
    end }
end

---@param class userdata
---@param key string
---@return Member?
local function find_member(class, key)
    local custom = objects.find_custom_member(class, key)
    if custom then
        return custom
    end
    local found = native.member(class, key)
    if type(found) ~= "table" then
        return found and function_member(found)
    end
    local codec, name = wrappers.codec(found), found.name
    local read, write = codec.read, codec.write
    return {
        get = codec.is_plain and function(object) return object[name] end
            or function(object) return read(object[name]) end,
        set = function(object, value) object[name] = write(value) end,
    }
end

---@param a any
---@param b any
---@return boolean
local function same_object(a, b)
    return live(a) == live(b) and live(a) ~= nil
end

metatables = objects.cache(function(class)
    local methods, members, metatable, kind = {}, {}, { __eq = same_object }, "UObject"
    for _, entry in ipairs(KINDS) do
        if entry[2] == "UObject" or objects.lineages[class][entry[1]] then
            kind = entry[2]
            for name, method in pairs(objects[kind]) do
                methods[name] = method
            end
            for name, method in pairs(objects.metamethods[kind] or {}) do
                metatable[name] = method
            end
        end
    end
    local function learn(key)
        members[key or ""] = type(key) == "string" and find_member(class, key) or nil
        return members[key]
    end
    function metatable.__index(wrapper, key)
        local method = methods[key]
        if method then
            return method
        end
        local object = live(wrapper)
        local member = object and (members[key] or learn(key))
        if member then
            return member.get(object, wrapper)
        end
        return object and MISSING or INVALID
    end
    function methods.GetPropertyValue(wrapper, name)
        local object, key = live(wrapper), wrappers.check_text(name, 1)
        local member = object and (members[key] or learn(key))
        if member then
            return member.get(object, wrapper)
        end
        return object and MISSING or INVALID
    end
    function metatable.__newindex(wrapper, key, value)
        local object = live(wrapper)
        local member = object and (members[key] or learn(key))
        if member and member.set then
            member.set(object, value)
        elseif not object then
            INVALID[key] = value
        end
    end
    learnt[members] = true
    return wrappers.class(kind, methods, metatable, live)
end)

local known = objects.cache(function(object)
    return object:is_valid() and wrap(metatables[object:get_class()], object, false) or INVALID
end)

---@param object userdata? one of `ue`'s
---@return any
local function wrap_object(object)
    return object and known[object] or INVALID
end
objects.wrap = wrap_object

---@type table<userdata, userdata> a parameter wrapper for each object, which is still right if a mod keeps it
objects.params = objects.cache(function(object) return wrappers.constant_param(wrap_object(object)) end)

---@param list userdata[] of `ue`'s objects
---@return userdata[] the same table
function objects.wrap_all(list)
    for index, object in ipairs(list) do
        list[index] = known[object]
    end
    return list
end

---@param wrapper any
---@return any one of `ue`'s objects
function objects.check(wrapper)
    return live(wrappers.without_param(wrapper)) or error("a valid object is needed, and this is none", 3)
end

---@param class userdata?
---@return userdata
function objects.wrap_class(class)
    return class and known[class] or NO_CLASS
end

---@param type Type
function wrappers.kinds.object(type)
    return { read = type.class == "ClassProperty" and objects.wrap_class or wrap_object }
end

---@param pointer userdata
---@return userdata
local function get_target(pointer)
    return wrap_object(live(pointer))
end

local Weak = wrappers.class("FWeakObjectPtr", { Get = get_target, get = get_target }, nil, live)

function wrappers.kinds.weak()
    return { read = function(object) return wrap(Weak, object) end }
end

local SoftPath = wrappers.class("FSoftObjectPathUserdata", {
    GetAssetPathName = function(self) return texts.FName(inner(self, 1):match("^[^:]*")) end,
    GetSubPathString = function(self) return texts.FString(inner(self, 1):match(":(.*)") or "") end,
})

---@param pointer userdata
---@return userdata?
local function soft_target(pointer)
    return inner(pointer, 1) ~= "" and objects.by_path(inner(pointer, 1)) or nil
end

local Soft = wrappers.class("TSoftObjectPtrUserdata", {
    GetWeakPtr = function(self) return wrap(Weak, soft_target(self)) end,
    GetObjectID = function(self) return wrap(SoftPath, (inner(self, 1))) end,
    GetTagAtLastTest = wrappers.lacking("GetTagAtLastTest", "a soft pointer is read as its path"),
})

function wrappers.kinds.soft()
    return { read = function(path) return wrap(Soft, path) end }
end

function wrappers.kinds.delegate()
    return {
        read = function(bound) return { Object = wrap_object(bound.object), FunctionName = texts.name(bound.func) } end,
        write = function(value)
            value = wrappers.without_param(value)
            if type(value) ~= "table" then
                return value
            end
            local object = wrappers.unwrap(value.Object)
            return object and { object = object, func = wrappers.unwrap(value.FunctionName) }
        end,
    }
end

---@param path string
---@return userdata? what the index of classes leads to: a class, its default object or one of its functions
local function by_way_of_class(path)
    local owner, member = path:match("^[^.]*%.([^.:]+)[.:]?(.*)$")
    local wanted = path:lower():gsub(":", ".")
    for _, class in ipairs({ native.classes_named(owner and owner:gsub("^Default__", "") or "") }) do
        local found = owner:find("^Default__") and class:get_default() or class
        found = member == "" and found or native.member(class, member)
        if type(found) == "userdata" and found:get_path_name():lower():gsub(":", ".") == wanted then
            return found
        end
    end
end

---@type table<string, { object: userdata, name: string, outer: userdata? }>
local found_by_path = {}

---@param path string
---@return any one of `ue`'s objects, or nil
function objects.by_path(path)
    local hit = found_by_path[path]
    local object = hit and hit.object
    if not (object and object:is_valid() and object:get_name() == hit.name and object:get_outer() == hit.outer) then
        object = by_way_of_class(path) or ue.find(path)
        found_by_path[path] = object and { object = object, name = object:get_name(), outer = object:get_outer() }
    end
    return object
end

return objects
