-- The world that is being played, and its players.

local world = {}

---@return any world the current World, or in UE3 its package
function world.current()
    local engine = ue.first("Engine.GameEngine")
    if engine and engine.GamePlayers then
        local player = engine.GamePlayers[1]
        local found = player and player.Actor and player.Actor:is_valid() and player.Actor.WorldInfo
            or ue.first("Engine.WorldInfo")
        while found and found:is_valid() and found:get_outer() do
            found = found:get_outer()
        end
        return found and found:is_valid() and found or nil
    end
    local found = engine and engine.GameViewport and engine.GameViewport.World
    -- A dedicated server has no viewport.
    for _, candidate in ipairs(found and {} or ue.find_all("Engine.World")) do
        found = candidate.OwningGameInstance and candidate or found
    end
    return found
end

---@param name string of one of the engine's classes
---@return any its default object
function world.library(name)
    return (ue.find_class("/Script/Engine." .. name) or error("this game has no " .. name, 0)):get_default()
end

---@type boolean?
local is_ue3

---@return boolean
function world.is_ue3()
    if is_ue3 == nil then
        is_ue3 = ue.find_class("Object"):get_outer():get_name() == "Core"
    end
    return is_ue3
end

---@param number integer from 1
---@return any controller that of a player on this machine, or on a server of any player
function world.player(number)
    if world.is_ue3() then
        local engine = ue.first("Engine.GameEngine")
        local players = engine and engine.GamePlayers
        if players and #players > 0 then
            local found = players[number] and players[number].Actor
            return found and found:is_valid() and found or nil
        end
        return ue.find_all("Engine.PlayerController")[number]
    end
    local current = world.current()
    return current and world.library("GameplayStatics"):GetPlayerController(current, number - 1) or nil
end

---Runs a console command as the first player, or on a server without one as the server.
---@param line string
---@return string? output nil if nothing can run it yet. Only UE3 gives any text
function world.run_command(line)
    local player = world.player(1)
    if world.is_ue3() then
        local runner = player or ue.first("Engine.WorldInfo")
        return runner and runner.ConsoleCommand and runner:ConsoleCommand(line) or nil
    end
    local context = player or world.current()
    if context then
        world.library("KismetSystemLibrary"):ExecuteConsoleCommand(context, line, player)
    end
    return context and ""
end

return world
