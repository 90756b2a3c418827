-- Making objects and actors, and working with classes, names, structs and arrays.

local UEHelpers = require("UEHelpers")

ExecuteInGameThread(function()
    local Class = StaticFindObject("/Game/Sandbox/BP_Drone.BP_Drone_C")
    local Drone = UEHelpers.GetWorld():SpawnActor(Class, { X = 0, Y = 0, Z = 300 }, { Pitch = 0, Yaw = 90, Roll = 0 })
    assert(Drone:IsValid() and Drone:IsA(Class) and Drone:GetPropertyValue("Health") == Class:GetCDO().Health)
    ModRef:SetSharedVariable("Spawner.Newest", Drone)

    local Hit = {}
    Drone:K2_SetActorLocation({ X = 10, Y = 0, Z = Drone:K2_GetActorLocation().Z }, false, Hit, true)
    assert(not Hit.bBlockingHit and Drone:K2_GetActorLocation().X == 10)

    -- DroneArmour tags it on the next frame.
    ExecuteWithDelay(50, function()
        local Notes = StaticConstructObject(StaticFindObject("/Script/Sandbox.SandboxObject"), Drone, FName("Notes"))
        Drone.Tags:ForEach(function(Index, Tag)
            Notes.StringArrayValue[Index] = Tag:get():ToString()
        end)
        assert(Notes:GetOuter() == Drone and Notes.StringArrayValue:GetArrayNum() == #Drone.Tags)
        assert(FName("Never used", EFindName.FNAME_Find) == NAME_None and not IsKeyBindRegistered(Key.F12))
        print(("[Spawner] done, on Unreal %d\n"):format(UnrealVersion:GetMajor()))
    end)
end)
