-- The module UEHelpers, for a folder that has no copy of it. Mods call its functions with '.' and with ':'.

local first_map = require("dialects.ue4ss.first_map")
local objects = require("dialects.ue4ss.objects")
local search = require("dialects.ue4ss.search")
local texts = require("dialects.ue4ss.texts")
local world = require("mods.common.world")

local helpers = {}

---@return integer
function helpers.GetUEHelpersVersion()
    return 3
end

for _, class in ipairs({ "Engine", "GameInstance", "PlayerController" }) do
    helpers["Get" .. class] = function()
        local found = search.FindFirstOf(class)
        return found:IsValid() and found or objects.INVALID
    end
end

for name, package in pairs({
    GameplayStatics = "Engine", KismetSystemLibrary = "Engine", KismetMathLibrary = "Engine",
    KismetStringLibrary = "Engine", KismetTextLibrary = "Engine", GameMapsSettings = "EngineSettings",
}) do
    local path = ("/Script/%s.Default__%s"):format(package, name)
    helpers["Get" .. name] = function() return search.StaticFindObject(path) end
end

---@return userdata
function helpers.GetWorld()
    local found = helpers.GetPlayerController():GetWorld()
    return found:IsValid() and found or objects.wrap(first_map.note(world.current()))
end
helpers.GetWorldContextObject = helpers.GetWorld

for name, route in pairs({
    Player = { "PlayerController", "Pawn" }, GameViewportClient = { "Engine", "GameViewport" },
    GameStateBase = { "World", "GameState" }, GameModeBase = { "World", "AuthorityGameMode" },
    PersistentLevel = { "World", "PersistentLevel" }, WorldSettings = { "PersistentLevel", "WorldSettings" },
}) do
    helpers["Get" .. name] = function() return helpers["Get" .. route[1]]()[route[2]] end
end

---@return userdata[]
function helpers.GetAllPlayerStates()
    local states, array = {}, helpers.GetGameStateBase().PlayerArray
    for index = 1, array:IsValid() and #array or 0 do
        states[index] = array[index]
    end
    return states
end

---@return userdata[]
function helpers.GetAllPlayers()
    local pawns = {}
    for _, state in ipairs(helpers.GetAllPlayerStates()) do
        pawns[#pawns + 1] = state.PawnPrivate:IsValid() and state.PawnPrivate or nil
    end
    return pawns
end

---@param first any
---@param second any
---@return any
local function argument(first, second)
    return rawequal(first, helpers) and second or first
end

for name, mode in pairs({ FindFName = 0, AddFName = 1, FindOrAddFName = 1 }) do
    helpers[name] = function(...) return texts.FName(argument(...), mode) end
end

---@param ... table|userdata a HitResult
---@return userdata
function helpers.GetActorFromHitResult(...)
    local hit = argument(...)
    local function member(struct, name)
        local has_it, value = pcall(function() return struct[name] end)
        return has_it and value or nil
    end
    local handle = member(hit, "HitObjectHandle")
    local pointer = member(handle, "ReferenceObject") or member(handle, "Actor") or member(hit, "Actor")
    return pointer and pointer:Get() or objects.INVALID
end

return helpers
