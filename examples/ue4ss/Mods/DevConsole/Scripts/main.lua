-- Rarer things: a property at an offset, a look at every console command, a game-thread loop and a restart.

local UEHelpers = require("UEHelpers")

RegisterCustomProperty({
    Name = "HealthBits",
    Type = PropertyTypes.IntProperty,
    BelongsToClass = "/Game/Sandbox/BP_Drone.BP_Drone_C",
    OffsetInternal = { Property = "Health", RelativeOffset = 0 },
})

RegisterProcessConsoleExecPreHook(function(_, Line)
    ModRef:SetSharedVariable("DevConsole.Last", Line)
end)

RegisterConsoleCommandGlobalHandler("restart", function()
    RestartCurrentMod()
    return true
end)

local Loop
Loop = LoopInGameThreadWithDelay(150, function()
    CancelDelayedAction(Loop)
    local Drone, Player = FindFirstOf("BP_Drone_C"), UEHelpers.GetPlayerController()
    assert(Drone.HealthBits == string.unpack("i4", string.pack("f", Drone.Health)))
    if ModRef:GetSharedVariable("DevConsole.Last") == "restart" then
        print("[DevConsole] done\n")
    else
        UEHelpers.GetKismetSystemLibrary():ExecuteConsoleCommand(Player, "restart", Player)
    end
end)
