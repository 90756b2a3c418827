-- A new actor class. Each sentry shoots a drone once a second, and tells whoever listens.
--
--   uthunk run --ticks 200 examples/sentry

local statics = ue.find_class("GameplayStatics"):get_default()
local drone = ue.first("BP_Drone_C")

local Sentry = ue.class("Sentry", {
    parent = "Actor",
    properties = {
        { "Target", "BP_Drone_C" },
        { "Damage", "float", default = 10 },
        { "Cooldown", "float" },
        { "OnShot", "multicast", params = { { "HealthLeft", "float" } } },
    },
    functions = {
        Shoot = function(self)
            self.OnShot:broadcast(self.Target:TakeHit(self.Damage))
        end,
    },
    events = {
        ReceiveTick = function(self, seconds)
            self.Cooldown = self.Cooldown - seconds
            if self.Target and self.Cooldown <= 0 then
                self.Cooldown = 1
                self:Shoot()
            end
        end,
    },
})

-- A function for a class of the game's own. Blueprints, timers and delegates find it by its name.
ue.define("BP_Drone_C", "IsHurt", { params = { { "Below", "float" } }, returns = "bool" }, function(self, below)
    return self.Health < below
end)

-- After a reload the sentry is still there, and runs the new code.
local sentry = ue.first(Sentry)
if not sentry then
    local place = { Rotation = { W = 1 }, Scale3D = { X = 1, Y = 1, Z = 1 } }
    sentry = statics:FinishSpawningActor(statics:BeginDeferredActorSpawnFromClass(drone, Sentry, place), place)
end
sentry.Target = drone
sentry.OnShot:add(ue.delegate(sentry.OnShot, function(_, health_left)
    print(("Hit, %.0f left%s"):format(health_left, drone:IsHurt(50) and ": it is hurt" or ""))
end))
