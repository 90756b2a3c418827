-- Whole hooks, as a modder writes them. uthunk, the tuned binding and LuaJIT all run this text, and bodies.hpp has
-- the same in C++. It takes the drones and a body's name, and returns that body and a function that sums up what the
-- mod remembers.

local drones, name = ...

local settings = { period = 0.5, healing = 2.0, speed = 300.0 }
local beacon = { X = 500.0, Y = 900.0, Z = 10.0 }
local timers, count = {}, 0
-- Staggered, so that some run out in every frame.
for number, drone in ipairs(drones) do
    timers[drone] = { elapsed = settings.period * (number - 1) / #drones }
end

local bodies = {}

function bodies.empty() end

function bodies.guard(drone)
    if drone.Health < 50 then drone.Health = 100 end
end

function bodies.args(_, args)
    args.Amount = args.Amount / 2
    count = count + 1
end

function bodies.regen(drone, seconds)
    local timer = timers[drone]
    timer.elapsed = timer.elapsed + seconds
    if timer.elapsed > settings.period then timer.elapsed = 0.0 end
    drone.Health = math.min(100, drone.Health + settings.healing * seconds)
end

function bodies.struct(drone)
    drone.PrimaryActorTick.TickInterval = drone.PrimaryActorTick.TickInterval * 0.5
end

function bodies.distance(drone)
    local here = drone:K2_GetActorLocation()
    local x, y, z = beacon.X - here.X, beacon.Y - here.Y, beacon.Z - here.Z
    drone.CustomTimeDilation = math.sqrt(x * x + y * y + z * z) > 1000 and 0.5 or 1.0
end

function bodies.move(drone, seconds)
    local here = drone:K2_GetActorLocation()
    drone:K2_SetActorLocation({ X = here.X + seconds, Y = here.Y, Z = here.Z }, false, nil, false)
end

function bodies.tags(drone)
    if drone:ActorHasTag("Enemy") or #drone.Tags > 3 or drone:is_a("Pawn") then count = count + 1 end
end

local Vector = {}
Vector.__index = Vector

local function own_vector(x, y, z) return setmetatable({ X = x, Y = y, Z = z }, Vector) end
function Vector.__add(a, b) return own_vector(a.X + b.X, a.Y + b.Y, a.Z + b.Z) end
function Vector.__sub(a, b) return own_vector(a.X - b.X, a.Y - b.Y, a.Z - b.Z) end
function Vector.__mul(a, scale) return own_vector(a.X * scale, a.Y * scale, a.Z * scale) end

function Vector:normalized()
    local length = math.sqrt(self.X ^ 2 + self.Y ^ 2 + self.Z ^ 2)
    return length > 1e-4 and self * (1 / length) or own_vector(0.0, 0.0, 0.0)
end

---A body that steers each drone to a goal, with the vectors that `vector` makes.
---@param vector fun(x: number, y: number, z: number): any
local function steering(vector)
    local velocities, goal = {}, vector(5000.0, 2000.0, 300.0)
    return function(drone, seconds)
        local here = drone:K2_GetActorLocation()
        local velocity = velocities[drone] or vector(0.0, 0.0, 0.0)
        velocity = velocity + ((goal - here):normalized() * settings.speed - velocity) * math.min(4 * seconds, 1)
        velocities[drone] = velocity
        drone:K2_SetActorLocation(velocity * seconds + here, false, nil, true)
    end
end

bodies.own_class = steering(own_vector)

-- A Lua without `ue` steers with the class above, and rounds as uthunk's vectors do.
if name == "steer" then
    function Vector:normalized()
        local length = math.sqrt(self.X * self.X + self.Y * self.Y + self.Z * self.Z)
        if length < 1e-4 then return own_vector(0.0, 0.0, 0.0) end
        return own_vector(self.X / length, self.Y / length, self.Z / length)
    end
    bodies.steer = steering(rawget(_G, "ue") and ue.vector or own_vector)
end

-- Only the interpreter makes a closure, so compiled code would have to exit in every call.
function bodies.exits(drone)
    local health = drone.Health
    local function is_low() return health < 50 end
    if is_low() then drone.Health = 100 end
end

return bodies[name], function()
    local sum = count
    for _, drone in ipairs(drones) do sum = sum + timers[drone].elapsed end
    return sum
end
