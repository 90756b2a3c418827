-- The drone is the sandbox's. `deferred` waits for it, so the mod also loads in a game that has none.
local drone_class = ue.find_class("Sandbox.Drone") and "Sandbox.Drone" or "BP_Drone_C"

ue.hook(drone_class .. ".TakeHit", function(_, args)
    args.Amount = args.Amount * mod.settings.share
end, { deferred = true })

print(mod.name .. " has loaded")
