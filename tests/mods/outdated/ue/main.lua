-- A mod for a game that has changed since. Most of it never runs.
local helpers = require("helpers")
local class = ue.find_class("BP_Gone_C") -- gone: BP_Gone_C
for _, name in ipairs({ "TakeHit", "TakeBlow" }) do
    ue.hook("BP_Drone_C." .. name, function(_, args) -- gone: BP_Drone_C.TakeBlow
        return args.Amount, args.Damage -- gone: Damage
    end)
end
ue.hook_post("/Game/Sandbox/BP_Drone.BP_Drone_C:TakeHit", function(self)
    self.Shield = self.Health -- gone: Shield
    helpers.heal(self)
    self:K2_GetActorPlace() -- gone: K2_GetActorPlace
    local place = self:K2_GetActorLocation()
    print(place.X, place:length(), place.Height, self:get_name()) -- gone: Height
    print(self.Owner.Health, self.Owner.Leader) -- gone: Leader
    self.Role = self.Ticks > 1 and "ROLE_Boss" -- gone: ROLE_Boss
end)
local drone
ue.on("map_loaded", function() drone = ue.first("BP_Drone_C") end)
ue.on_key("F5", function()
    for _, each in ipairs(ue.find_all("BP_Drone_C")) do
        print(each.Ticks, each.Armour) -- gone: Armour
    end
    mod.patch(drone, {
        Health = 1,
        PrimaryActorTick = { bCanEverTick = true, Rate = 1 }, -- gone: Rate
    })
    ue.watch("Actor.ReceiveNothing", print, { deferred = true }) -- gone: Actor.ReceiveNothing
    print(ue.enum("ENetRole").ROLE_Authority, ue.enum("ENetRole").ROLE_Guest) -- gone: ROLE_Guest
    print(ue.first("BP_Chest_C").Extras[1].Count, ue.first("BP_Chest_C").Loot.Price) -- gone: Price
    print(ue.first("Lamp").Level, ue.load("/Game/Not/InAnyDump"), mod.require("later"))
    local either = ue.first("World")
    if drone then
        either = ue.first("GameInstance")
    end
    print(either.PersistentLevel, either.LocalPlayers)
end)
ue.class("Lamp", { properties = { { "Level", "int" } } })
for _, name in ipairs({ "Health", "Stamina" }) do
    ue.first("BP_Drone_C")[name] = 1 -- gone: Stamina
end
class:get_default()
ue.struct("AfterTheError") -- gone: AfterTheError
ue.on_key("F2", function()
    ue.spawn("/Game/People/BP_NPC")
    ue.spawn("/Script/Engine.Pawnbroker") -- gone: /Script/Engine.Pawnbroker
    ue.player().Pawn.CharacterMovement.MaxWalkSped = 900 -- gone: MaxWalkSped
end)
