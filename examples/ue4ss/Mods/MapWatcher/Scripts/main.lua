-- The engine's events, and reflection.

local UEHelpers = require("UEHelpers")

local Begun, Restarts = 0, 0

RegisterBeginPlayPostHook(function()
    Begun = Begun + 1
end)

RegisterHook("/Script/Engine.PlayerController:ClientRestart", function(_, NewPawn)
    Restarts = Restarts + (NewPawn:get():IsValid() and 1 or 0)
end)

RegisterLoadMapPostHook(function(_, World)
    if World:get():GetFName() ~= FName("Arena") then
        ExecuteInGameThreadAfterFrames(40, function() UEHelpers.GetPlayerController():SwitchLevel("Arena") end)
        return
    end
    local Names = {}
    UEHelpers.GetPlayer():GetClass():GetSuperStruct():ForEachProperty(function(Property)
        Names[Property:GetFName():ToString()] = Property:IsA(PropertyTypes.ObjectProperty)
    end)
    assert(Begun > 0 and Restarts == 1 and Names.Controller)
    print("[MapWatcher] done\n")
end)
