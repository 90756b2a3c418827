-- Hooks of twenty lines, for what it costs to compile one. Each is for a drone's tick.

local config = { heal = 2.0, range = 800.0, speed = 250.0, patience = 1.5, ceiling = 400.0 }
local home, states, totals = ue.vector(500, 900, 10), {}, { moved = 0.0, healed = 0, alarms = 0 }

local function clamp(value, least, most)
    return math.max(least, math.min(most, value))
end

local function state_of(drone)
    states[drone] = states[drone] or { timer = 0.0, mode = "idle", phase = 0.0 }
    return states[drone]
end

local hooks = {}

function hooks.medic(drone, seconds)
    local state = state_of(drone)
    state.timer = state.timer + seconds
    local health = drone.Health
    if health < 30 then
        state.mode = "fleeing"
        totals.alarms = totals.alarms + 1
    elseif health < 99 and state.timer > config.patience / 10 then
        state.mode = "healing"
        state.timer = 0.0
    else
        state.mode = "idle"
    end
    if state.mode ~= "idle" then
        drone.Health = clamp(health + config.heal * seconds, 0.0, 100.0)
        totals.healed = totals.healed + 1
    end
    drone.CustomTimeDilation = state.mode == "fleeing" and 1.5 or 1.0
    drone.PrimaryActorTick.TickInterval = drone:ActorHasTag("Enemy") and 0.0 or 0.001
end

function hooks.patrol(drone, seconds)
    local state = state_of(drone)
    local here = drone:K2_GetActorLocation()
    local way = home - here
    local distance = way:length()
    state.phase = (state.phase + seconds) % (2 * math.pi)
    local step
    if distance > config.range then
        step = way:normalized() * (config.speed * seconds)
    else
        step = ue.vector(math.cos(state.phase), math.sin(state.phase), 0) * seconds
    end
    local there = here + step
    there.Z = clamp(there.Z, 0.0, config.ceiling)
    if drone:is_a("Pawn") then
        there.Z = 0.0
    end
    drone:K2_SetActorLocation(there, false, nil, true)
    totals.moved = totals.moved + step:length()
end

local zones = { { x = 0.0, y = 0.0, radius = 300.0, harm = 1.0 }, { x = 700.0, y = 5.0, radius = 150.0, harm = 3.0 } }

function hooks.hazards(drone, seconds)
    local here, harm = drone:K2_GetActorLocation(), 0.0
    for _, zone in ipairs(zones) do
        local x, y = here.X - zone.x, here.Y - zone.y
        local distance = math.sqrt(x * x + y * y)
        if distance < zone.radius then
            harm = harm + zone.harm * (1 - distance / zone.radius)
        end
    end
    for index = 1, #drone.Tags do
        if drone.Tags[index] == "Shielded" then
            harm = harm / 2
        end
    end
    if harm > 0 then
        drone.Health = math.max(1.0, drone.Health - harm * seconds)
        state_of(drone).timer = 0.0
    end
end

return hooks
