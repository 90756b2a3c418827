local UEHelpers = require("UEHelpers")
RegisterHook("/Script/Engine.PlayerController:ClientRestart", function(context, pawn)
    print(pawn:get():IsValid(), pawn:get():GetFullName(), pawn:get().Stance, context:get().Pawn) -- gone: Stance
    print(UEHelpers.GetPlayerController():GetWorld(), UEHelpers.GetPlayerController().Squad) -- gone: Squad
end)
RegisterHook("/Script/Engine.Actor:Explode", print) -- gone: /Script/Engine.Actor:Explode
NotifyOnNewObject("/Script/Engine.Nothing", print) -- gone: /Script/Engine.Nothing
RegisterKeyBind(Key.F1, function()
    StaticFindObject("/Script/Engine.Default__KismetMathLibrary"):Add_Many(1, 2) -- gone: Add_Many
end)
return function(name) RegisterHook(name or "", print) end
