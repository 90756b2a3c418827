-- Measures what a hook on every drone's tick adds to a frame, compiled and on the generic path.
--
--   uthunk run --actors 1000 --ticks 0 examples/hook_cost.lua

local sandbox = assert(ue.find_class("SandboxLibrary")):get_default()
local drones = ue.find_all("BP_Drone_C")
local FRAMES, ROUNDS = 5, 15

local settings = { healing = 20.0, delay = 0.5 }
local waited = {}

-- Heals a drone that has waited long enough.
---@param drone any
---@param seconds number
local function heal(drone, seconds)
    waited[drone] = (waited[drone] or 0.0) + seconds
    if waited[drone] > settings.delay then
        drone.Health = math.min(100, drone.Health + settings.healing * seconds)
    end
end

local goal, velocities = ue.vector(5000, 2000, 300), {}

-- Turns a drone towards the goal, and moves it.
---@param drone any
---@param seconds number
local function steer(drone, seconds)
    local here = drone:K2_GetActorLocation()
    local velocity = velocities[drone] or ue.vector()
    velocity = velocity + ((goal - here):normalized() * 300 - velocity) * (4 * seconds)
    velocities[drone] = velocity
    drone:K2_SetActorLocation(here + velocity * seconds, false, nil, true)
end

---@param mode "jit"|"generic"
---@param hook? function
---@return number seconds per frame
local function time_frames(mode, hook)
    ue.mode(mode)
    local id = hook and ue.watch("BP_Drone_C.ReceiveTick", hook)
    sandbox:RunFrames(2) -- in which the hook gets hot
    local start = os.clock()
    sandbox:RunFrames(FRAMES)
    local elapsed = os.clock() - start
    if id then ue.unhook(id) end
    return elapsed / FRAMES
end

local unhooked = { mode = "jit", times = {} }
local hooked = {
    { title = "A hook that keeps a timer and heals", mode = "jit", hook = heal, times = {} },
    { mode = "generic", hook = heal, times = {} },
    { title = "A hook that steers with vectors", mode = "jit", hook = steer, times = {} },
    { mode = "generic", hook = steer, times = {} },
}

-- The rounds are interleaved, so that a busy moment on the machine hits every row alike.
local starting_mode = ue.mode()
for round = 1, ROUNDS do
    for _, row in ipairs({ unhooked, table.unpack(hooked) }) do
        row.times[round] = time_frames(row.mode, row.hook)
    end
end
ue.mode(starting_mode)

---@param list number[]
---@return number
local function median(list)
    table.sort(list)
    return list[(#list + 1) // 2]
end

local base = median(unhooked.times)
print(("%d drones tick in %.1f us a frame without a hook (median of %d rounds)."):format(#drones, base * 1e6, ROUNDS))
for _, row in ipairs(hooked) do
    if row.title then print(row.title .. ", on each of them, adds:") end
    local added = median(row.times) - base
    print(("  %-8s %7.1f ns a hook, %7.1f us a frame, %.2f%% of a frame at 60 fps"):format(
        row.mode, added / #drones * 1e9, added * 1e6, added * 60 * 100))
end
