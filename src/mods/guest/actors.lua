-- ue.player and ue.spawn.

local assets = require("mods.guest.assets")
local world = require("mods.common.world")

local ALWAYS_SPAWN, MULTIPLY_WITH_ROOT = 1, 1

local actors = {}

---@param index? integer
---@return any
function actors.player(index)
    local number = math.tointeger(index or 1)
    if not number or number < 1 or number > 1 << 30 then
        error(("players count from 1, and the index is %s"):format(index), 0)
    end
    return world.player(number)
end

---@param class any
---@return any
local function actor_class(class)
    local found, problem = class, nil
    if type(class) == "string" then
        found = not class:find("^/") and ue.find_class(class) or nil
        if not found and (class:find("/") or world.is_ue3()) then
            found, problem = assets.load(class)
        end
    end
    if type(class) == "string" and not found then
        error(problem or select(2, pcall(ue.first, class)):gsub("^.-ue%.first: ", ""), 0)
    elseif getmetatable(found) ~= "engine object" or not found:is_a("Class") then
        error(("class or its path expected, got %s"):format(found), 0)
    elseif not found:get_default():is_a("Engine.Actor") then
        error(found:get_path_name() .. " is no class of actors; ue.new_object makes other objects", 0)
    end
    return found
end

---@param class any
---@param location table
---@param rotation table
---@return any
local function spawn_in_ue3(class, location, rotation)
    local spawner = world.player(1) or ue.first("Engine.WorldInfo") or error("the game has no world yet", 0)
    return spawner:Spawn(class, nil, nil, location, rotation, nil, true)
end

---A rotator has no `to_quat` in the state of a UE4SS mod.
---@param location table
---@param rotator { Pitch: number, Yaw: number, Roll: number } in degrees
---@return table
function actors.transform(location, rotator)
    local pitch, yaw, roll = math.rad(rotator.Pitch) / 2, math.rad(rotator.Yaw) / 2, math.rad(rotator.Roll) / 2
    local sp, cp, sy, cy = math.sin(pitch), math.cos(pitch), math.sin(yaw), math.cos(yaw)
    local sr, cr = math.sin(roll), math.cos(roll)
    return {
        Translation = location, Scale3D = { X = 1, Y = 1, Z = 1 },
        Rotation = {
            X = cr * sp * sy - sr * cp * cy, Y = -cr * sp * cy - sr * cp * sy,
            Z = cr * cp * sy - sr * sp * cy, W = cr * cp * cy + sr * sp * sy,
        },
    }
end

---@param class any
---@param location table
---@param rotation any
---@return any
local function spawn_in_ue4(class, location, rotation)
    local current, statics = world.current() or error("the game has no world yet", 0), world.library("GameplayStatics")
    local transform = actors.transform(location, rotation)
    local actor = statics:BeginDeferredActorSpawnFromClass(current, class, transform, ALWAYS_SPAWN, nil,
        MULTIPLY_WITH_ROOT)
    return actor and statics:FinishSpawningActor(actor, transform, MULTIPLY_WITH_ROOT)
end

---@param type_name string
---@param what string
---@param value any
---@return table
local function as_copy(type_name, what, value)
    local path = (world.is_ue3() and "Core.Object." or "/Script/CoreUObject.") .. type_name
    local fits, struct = pcall(ue.struct, path, value)
    return fits and ue.to_table(struct) or error(("bad %s: %s"):format(what, struct:gsub("^.-ue%.struct: ", "")), 0)
end

---@param class any
---@param location? any
---@param rotation? any
---@return any
function actors.spawn(class, location, rotation)
    class = actor_class(class)
    location, rotation = as_copy("Vector", "location", location), as_copy("Rotator", "rotation", rotation)
    return (world.is_ue3() and spawn_in_ue3 or spawn_in_ue4)(class, location, rotation)
        or error(("the game did not spawn %s, which may be abstract"):format(class:get_path_name()), 0)
end

return actors
