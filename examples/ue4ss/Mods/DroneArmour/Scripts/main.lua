-- What most UE4SS mods use: finding objects, hooks, timers, a key bind and a console command.

local UEHelpers = require("UEHelpers")

local Armour = 0.5

-- On a Blueprint function the callback runs after the body, so it gives health back.
local Path = "/Game/Sandbox/BP_Drone.BP_Drone_C:TakeHit"
local PreId, PostId = RegisterHook(Path, function(Context, Amount)
    local Drone = Context:get()
    Drone.Health = Drone.Health + Amount:get() * Armour
    return Drone.Health
end)

NotifyOnNewObject("/Game/Sandbox/BP_Drone.BP_Drone_C", function(Drone)
    Drone.Tags[#Drone.Tags + 1] = FName("Reinforcement")
end)

RegisterKeyBind(Key.H, { ModifierKey.CONTROL }, function()
    ExecuteInGameThread(function()
        for _, Drone in ipairs(FindAllOf("BP_Drone_C") or {}) do
            Drone.Health = 100
        end
    end)
end)

RegisterConsoleCommandHandler("armour", function(_, Parameters, Output)
    Armour = tonumber(Parameters[1]) or Armour
    Output:Log(("Armour stops %d%% of each hit"):format(Armour * 100))
    return true
end)

LoopAsync(100, function()
    local Player = UEHelpers.GetPlayerController()
    if not Player:IsValid() then
        return false
    end
    UEHelpers.GetKismetSystemLibrary():ExecuteConsoleCommand(Player, "armour 0.75", Player)
    local Drone = FindFirstOf("BP_Drone_C")
    local Before = Drone.Health
    assert(Drone:TakeHit(8) == Before - 2)
    ExecuteWithDelay(100, function()
        UnregisterHook(Path, PreId, PostId)
        print("[DroneArmour] " .. FText("done"):ToString() .. "\n")
    end)
    return true
end)
