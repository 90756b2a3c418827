-- Each frame a drone takes a hit of 0.25, so all 1,000 are dead within seven seconds. This mod keeps
-- them flying: armour halves every hit, and a medic patches up any drone that falls below half health.
--
--   uthunk run --actors 1000 --ticks 600 examples/mods/field_medic

local drones = ue.find_all("BP_Drone_C")
local hits_softened, repairs = 0, 0

-- A pre-hook can change the arguments. Here Blueprint calls Blueprint, with no native code in between.
ue.hook("BP_Drone_C.TakeHit", function(_, args)
    args.Amount = args.Amount / 2
    hits_softened = hits_softened + 1
end)

---Runs before every tick of every drone.
---@param drone userdata
local function tend(drone)
    if drone.Health < mod.settings.repair_below then
        drone.Health = 100
        repairs = repairs + 1
    end
end
ue.watch("BP_Drone_C.ReceiveTick", tend)

---@return number
local function lowest_health()
    local lowest = math.huge
    for _, drone in ipairs(drones) do
        lowest = math.min(lowest, drone.Health)
    end
    return lowest
end

-- The filters are compiled into the thunk, so the other drones and frames never reach this function.
ue.hook_post("BP_Drone_C.ReceiveTick", function(last_drone)
    local frame = last_drone.Ticks
    print(("frame %3d: %d hits softened, %d repairs, lowest health %.1f (unmodded: %.1f)"):format(
        frame, hits_softened, repairs, lowest_health(), 100 - 0.25 * frame))
end, { object = drones[#drones], every = 60 })

print(("Tending %d drones. The tick hook's path is '%s'."):format(
    #drones, ue.explain("BP_Drone_C.ReceiveTick").hook.path))
