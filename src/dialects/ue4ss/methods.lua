-- The methods of objects, actors and worlds. Those of UObject also serve an invalid object.

local actors = require("mods.guest.actors")
local first_map = require("dialects.ue4ss.first_map")
local native = require("native")
local newcomers = require("mods.guest.newcomers")
local objects = require("dialects.ue4ss.objects")
local scheduler = require("mods.guest.scheduler")
local structs = require("dialects.ue4ss.structs")
local texts = require("dialects.ue4ss.texts")
local world = require("mods.common.world")
local wrappers = require("dialects.ue4ss.wrappers")

local live, wrap, check = native.live, objects.wrap, objects.check
local UObject = objects.UObject

-- From 5.2 a spawn says what becomes of the scale of the actor's root. Earlier versions always keep it.
local MULTIPLY_WITH_ROOT = 1

---@param invalid any the result for an invalid object
---@param method fun(object: userdata, ...): any
---@return function
local function or_else(invalid, method)
    return function(self, ...)
        local object = live(self)
        if object then
            return method(object, ...)
        end
        return invalid
    end
end

---@param object userdata
---@param path string in lower case
---@return boolean
local function is_a(object, path)
    return objects.lineages[object:get_class()][path] or false
end

UObject.IsValid = first_map.is_valid
UObject.GetFullName = or_else(nil, function(object) return object:get_full_name() end)
UObject.GetFName = or_else(texts.name("None"), function(object) return texts.name(object:get_name()) end)
UObject.GetAddress = or_else(0, function(object) return object:get_address() end)
UObject.GetClass = or_else(objects.NO_CLASS, function(object) return wrap(object:get_class()) end)
UObject.GetOuter = or_else(objects.INVALID, function(object) return wrap(object:get_outer()) end)
UObject.IsAnyClass = or_else(false, function(object) return is_a(object, "/script/coreuobject.class") end)
UObject.IsClass = UObject.IsAnyClass
UObject.IsValidField = function() return true end
UObject.HasAnyFlags = or_else(false, function(object, flags) return native.object_facts(object) & flags ~= 0 end)
UObject.HasAllFlags = or_else(false, function(object, flags) return native.object_facts(object) & flags == flags end)
UObject.HasAnyInternalFlags = or_else(false, function(object, flags)
    return (select(2, native.object_facts(object)) | (objects.keep_flags[object] or 0)) & flags ~= 0
end)

---@param class string|userdata
---@return boolean
function UObject:IsA(class)
    if type(class) ~= "string" and type(class) ~= "userdata" then
        error("bad argument #1 to IsA: class or path expected, got " .. type(class), 2)
    end
    local object = live(self)
    if type(class) == "string" then
        return object and is_a(object, class:lower():gsub("^%w+ /", "/")) or false
    end
    class = live(class)
    return object and class and is_a(class, "/script/coreuobject.class") and object:is_a(class) or false
end

-- A class's own version of this passes over the built-in methods, which hide members of their names.
UObject.GetPropertyValue = function() return objects.INVALID end

---@param name string
---@param value any
function UObject:SetPropertyValue(name, value)
    self[wrappers.check_text(name, 1)] = value
end

---@param line string
---@param _ nil
---@param executor? userdata
---@return boolean
function UObject:ProcessConsoleExec(line, _, executor)
    native.ask("watch_commands")
    return native.console_exec(check(self), wrappers.check_text(line, 1), live(executor))
end

---UObject::GetWorld is not reflected. These are the outers by which its overrides find one.
---@param object userdata?
---@return userdata?
local function world_of(object)
    while object and object:is_valid() do
        if is_a(object, "/script/engine.world") then
            return object
        elseif is_a(object, "/script/engine.level") and object.OwningWorld then
            return object.OwningWorld
        elseif is_a(object, "/script/engine.gameinstance") or is_a(object, "/script/engine.player")
            or is_a(object, "/script/engine.gameviewportclient") then
            return world.current()
        end
        object = object:get_outer()
    end
end

UObject.GetWorld = or_else(objects.INVALID, function(object) return wrap(first_map.note(world_of(object))) end)

objects.AActor.GetLevel = or_else(objects.INVALID, function(object) return wrap(object:get_outer()) end)

---@param value any a table or a live struct
---@param struct string
---@return table
local function fields(value, struct)
    local type = objects.by_path("/Script/CoreUObject." .. struct)
    return ue.to_table(ue.struct(type, structs.write(type, value)))
end

---@param class userdata
---@param location? table|userdata
---@param rotation? table|userdata
---@return userdata
function objects.UWorld:SpawnActor(class, location, rotation)
    local statics, context = ue.find_class("Engine.GameplayStatics"):get_default(), check(self)
    local transform = actors.transform(fields(location, "Vector"), fields(rotation, "Rotator"))
    local actor = live(class)
        and statics:BeginDeferredActorSpawnFromClass(context, live(class), transform, 0, nil, MULTIPLY_WITH_ROOT)
    scheduler.fire(newcomers.EVENT)
    actor = actor and actor:is_valid() and statics:FinishSpawningActor(actor, transform, MULTIPLY_WITH_ROOT)
    return wrap(actor or nil)
end
