-- What is compiled, what ue.explain says of it, and that compiled code follows the changes that it depends on.

if test.mode ~= "jit" then
    test("only the mode 'jit' compiles", function()
        local probe, function_of_mod = new_probe(), function() end
        ue.watch("SandboxObject.Touch", function_of_mod)
        for _ = 1, 100 do
            probe:Touch()
        end
        same(ue.explain(function_of_mod).reason, ("the mode is '%s'"):format(test.mode))
    end)
    return
end

local function exits_taken(body)
    local sum = 0
    for _, exit in ipairs(ue.explain(body).exits) do
        sum = sum + exit.count
    end
    return sum
end

-- Repeats the action until compiled code runs it without an exit.
local function heat(body, action)
    action()
    for _ = 1, 500 do
        host.hold_up_compiling(false) -- so that the clock has no say
        local before = exits_taken(body)
        local was_compiled = ue.explain(body).path == "compiled"
        assert(was_compiled or ue.explain(body).reason:find("often enough"), ue.explain(body).reason)
        for _ = 1, 30 do
            action()
        end
        if was_compiled and ue.explain(body).path == "compiled" and exits_taken(body) == before then
            return
        end
    end
    error("it does not settle: " .. ue.explain(body).reason, 2)
end

local function touch_until_decided(probe, body)
    for _ = 1, 500 do
        host.hold_up_compiling(false)
        probe:Touch()
        if not ue.explain(body).reason:find("often enough") then
            return
        end
    end
    error("it is never compiled", 2)
end

local function watch_touch(body)
    local probe = new_probe()
    local id = ue.watch(probe.Touch, body, { object = probe })
    heat(body, function() probe:Touch() end)
    return probe, id
end

test.from_ue4("whole hooks allocate nothing but what they store", function()
    local drone, config, count = library:SpawnDrone(), { period = 0.5, rate = 2.0, speed = 300.0 }, 0
    local timers, velocities, goal = { [drone] = { elapsed = 0.0 } }, {}, ue.vector(5000, 2000, 300)
    local bodies = {
        guard = function(self)
            if self.Health < 50 then self.Health = 100 end
        end,
        args = function(_, args)
            args.DeltaSeconds = args.DeltaSeconds / 2
            count = count + 1
        end,
        regen = function(self, seconds)
            local timer = timers[self]
            timer.elapsed = timer.elapsed + seconds
            if timer.elapsed > config.period then timer.elapsed = 0.0 end
            self.Health = math.min(100, self.Health + config.rate * seconds)
        end,
        struct = function(self)
            self.PrimaryActorTick.TickInterval = self.PrimaryActorTick.TickInterval * 0.5
        end,
        distance = function(self)
            self.CustomTimeDilation = self:K2_GetActorLocation():distance(goal) > 1000 and 0.5 or 1.0
        end,
        move = function(self, seconds)
            local here = self:K2_GetActorLocation()
            self:K2_SetActorLocation({ X = here.X + seconds, Y = here.Y, Z = here.Z }, false, nil, false)
        end,
        tags = function(self)
            if self:ActorHasTag("Enemy") or #self.Tags > 3 or self:is_a("Pawn") then count = count + 1 end
        end,
        steer = function(self, seconds)
            local here = self:K2_GetActorLocation()
            local velocity = velocities[self] or ue.vector(0, 0, 0)
            velocity = velocity + ((goal - here):normalized() * config.speed - velocity) * math.min(4 * seconds, 1)
            velocities[self] = velocity
            self:K2_SetActorLocation(velocity * seconds + here, false, nil, true)
        end,
    }
    -- The least of a few rounds, since compiling this very loop allocates too.
    local function blocks_for_100(action)
        local least = math.huge
        for _ = 1, 5 do
            local before = host.allocations()
            for _ = 1, 100 do
                action()
            end
            least = math.min(least, host.allocations() - before)
        end
        return least
    end
    local function tick() drone:ReceiveTick(0.125) end
    local blocks_of_vectors = blocks_for_100(function() velocities[drone] = ue.vector(1, 2, 3) end)
    collectgarbage("stop") -- a collection shrinks the stack, which then grows again
    for name, body in pairs(bodies) do
        local id = (name == "args" and ue.hook or ue.watch)(drone.ReceiveTick, body, { object = drone })
        heat(body, tick)
        local blocks = blocks_for_100(tick)
        assert(blocks <= (name == "steer" and blocks_of_vectors or 0), ("%s allocates %d blocks"):format(name, blocks))
        ue.unhook(id)
    end
    collectgarbage("restart")
    library:Release(drone)
end)

test("ue.explain shows the code, and the functions that are inlined into it", function()
    local function twice(number) return 2 * number end
    local function body(self) self.IntValue = twice(self.Tag) end
    assert(ue.explain(body).reason:find("often enough"))
    local policy = host.compile("hot") -- or `twice` would get code of its own
    local probe = watch_touch(body)
    host.compile(policy)
    local explanation = ue.explain(body)
    same(probe.IntValue, 14)
    assert(explanation.bytes > 0 and explanation.ir:find("store") and explanation.asm:find("ret"))
    same(ue.explain(twice).reason, "it is inlined into its caller")
end)

test("ue.explain counts exits by their lines", function()
    local settings = { step = 1 }
    local line = debug.getinfo(1, "l").currentline + 3
    local function body(self)
        self.IntValue = 1
        self.FloatValue = settings.step + 1
    end
    local probe = watch_touch(body)
    local policy = host.compile("off") -- or the exit would at once be compiled
    settings.step = "2"
    probe:Touch()
    host.compile(policy)
    local taken = {}
    for _, exit in ipairs(ue.explain(body).exits) do
        taken[#taken + 1] = exit.count > 0 and { exit.line, exit.count, exit.kind } or nil
    end
    same({ taken, probe.FloatValue }, { { { line, 1, "guard" } }, 3.0 })
end)

test("a function that is too large stays interpreted", function()
    local probe = new_probe()
    local body = assert(load("local self = ... " .. ("self.IntValue = self.IntValue + 1 "):rep(1500)))
    ue.watch(probe.Touch, body)
    for _ = 1, 60 do
        probe:Touch()
    end
    same({ ue.explain(body).reason, probe.IntValue }, { "it is too large", 90000 })
end)

test("loops that allocate are compiled, whatever their values start as", function()
    local trail = {}
    local probe = watch_touch(function(self)
        local time, last = 0, nil
        for index = 1, 4 do
            time = time + 0.5
            trail[index] = { time = time, before = last }
            last = index % 2 == 0 and { index } or { index, time }
        end
        for _, point in ipairs(self.VectorArrayValue) do
            self.FloatValue = library:EchoFloat(point.X)
        end
    end)
    probe.VectorArrayValue = { { X = 1 }, { X = 2 } }
    for _ = 1, 3000 do
        probe:Touch()
    end
    same({ trail[4], probe.FloatValue }, { { time = 2.0, before = { 3, 1.5 } }, 2.0 })
end)

test("a function whose code keeps being dropped is given up", function()
    local policy = host.compile("eager")
    local probe, child = new_probe(), setmetatable({}, {})
    local function body(self) self.IntValue = child.number end
    ue.watch(probe.Touch, body)
    for _ = 1, 200 do
        getmetatable(child).__index = { number = 1 }
        for _ = 1, 3 do
            probe:Touch()
        end
        getmetatable(child).__index = nil
        collectgarbage()
    end
    host.compile(policy)
    same(ue.explain(body).reason, "it is unstable: what its code rests on keeps changing")
end)

test("exits do not count against a function that waits for its turn to be compiled", function()
    local policy = host.compile("hot")
    local settings = { step = 1 }
    local function body(self) self.FloatValue = settings.step end
    local probe = watch_touch(body)
    host.hold_up_compiling(true)
    settings.step = 0.5
    for _ = 1, 10000 do
        probe:Touch()
    end
    heat(body, function() probe:Touch() end)
    host.compile(policy)
end)

test("a member that a class lacks reads as nil, until a mod adds it", function()
    local objects, found = { new_probe(), library:SpawnDrone() }, nil
    local name = "Added" .. tostring(objects):match("%x+$") .. host.allocations()
    local body = load(([[local objects, report = ...
        return function(self) report(self.%s, objects[1].Health, objects[2].Health) end]]):format(name))
    local probe = watch_touch(body(objects, function(added, absent, present) found = { added, absent, present } end))
    same(found, { nil, nil, objects[2].Health })
    ue.define("SandboxObject", name, {}, function() end)
    probe:Touch()
    assert(found[1])
    library:Release(objects[2])
end)

test("a new table with weak values loses them", function()
    local weak, is_kept = { __mode = "v" }, nil
    local function make()
        local metatable = weak
        return function()
            local cache = setmetatable({}, metatable)
            cache.entry = {}
            collectgarbage()
            is_kept = cache.entry ~= nil
        end
    end
    local policy = host.compile("eager")
    watch_touch(make())
    host.compile(policy)
    same(is_kept, false)
end)

test("recursion ends at the same depth as in the interpreter", function()
    local probe, depths = new_probe(), {}
    for _, wanted in ipairs({ "off", "eager" }) do
        local policy = host.compile(wanted)
        local name = "Dive_" .. wanted
        ue.define("SandboxObject", name, { params = { { "Left", "int" } }, returns = "int" }, function(self, left)
            return left == 0 and 0 or self[name](self, left - 1) + 1
        end)
        for _ = 1, 20 do
            probe:call(name, 3)
        end
        depths[wanted] = probe:call(name, 1000)
        host.compile(policy)
        assert(table.concat({ host.log() }):find("stack overflow"))
    end
    same(depths.eager, depths.off)
end)

test("a function that would gain nothing stays interpreted, and the reason has the line", function()
    local policy = host.compile("hot")
    local probe, line = new_probe(), debug.getinfo(1, "l").currentline + 2
    local function body(self)
        return (function() return self end)()
    end
    ue.watch(probe.Touch, body)
    touch_until_decided(probe, body)
    host.compile(policy)
    local reason = ue.explain(body).reason
    assert(reason:find("no quicker") and reason:find(("line %d: "):format(line)), reason)
end)

test("with no room for its code a function stays interpreted, and an unhooked one gives its room back", function()
    local function first(self) self.IntValue = self.IntValue + 1 end
    local function second(self) self.ByteValue = 5 end
    local probe, id = watch_touch(first)
    local bytes = ue.explain(first).bytes
    collectgarbage("stop") -- or the code of other tests' functions would give its room back
    local room = host.code_room(0)
    ue.watch(probe.Touch, second)
    touch_until_decided(probe, second)
    local left = host.code_room()
    ue.unhook(id)
    local given_back = host.code_room() - left
    host.code_room(room + host.code_room())
    collectgarbage("restart")
    same({ ue.explain(second).reason, probe.ByteValue }, { "compiled code has reached its cap of 256 MB", 5 })
    assert(given_back > bytes and given_back < 50 * bytes, given_back)
end)

test("an assignment to an upvalue is seen at once, however it is made", function()
    local function make()
        local measure, other = math.floor, math.abs
        local function body(self) self.FloatValue = measure(-2.5) end
        return body, function(value) measure = value end, function() return other end
    end
    for expected, change in pairs({
        [-2.0] = function(_, assign) assign(math.ceil) end,
        [7.0] = function(body) debug.setupvalue(body, 1, function() return 7 end) end,
        [2.5] = function(body, _, holder) debug.upvaluejoin(body, 1, holder, 1) end,
    }) do
        local body, assign, holder = make()
        local probe = watch_touch(body)
        same(probe.FloatValue, -3.0)
        change(body, assign, holder)
        probe:Touch()
        same(probe.FloatValue, expected + 0.0)
    end
end)

test("an upvalue that is assigned during an engine call is read again after it", function()
    local function make()
        local measure = math.floor
        return function(self)
            local before = measure(2.5)
            self:Add(1, 2)
            self.IntValue = 10 * before + measure(2.5)
        end, function() measure = math.ceil end
    end
    local body, assign = make()
    local is_armed = false
    ue.watch("SandboxObject.Add", function() return is_armed and assign() end)
    local probe = watch_touch(body)
    is_armed = true
    probe:Touch()
    same(probe.IntValue, 23)
end)

test("a library function that is replaced is no longer built in", function()
    local probe = watch_touch(function(self) self.FloatValue = math.sqrt(16) end)
    local sqrt = math.sqrt
    rawset(math, "sqrt", function() return 9 end)
    probe:Touch()
    rawset(math, "sqrt", sqrt)
    same(probe.FloatValue, 9.0)
end)

test("a debug hook sees the lines of a compiled function", function()
    local line = debug.getinfo(1, "l").currentline + 2
    local function body(self)
        self.IntValue = 4
    end
    local probe, seen = watch_touch(body), {}
    debug.sethook(function(_, number) seen[number] = true end, "l")
    probe:Touch()
    debug.sethook()
    assert(seen[line])
end)

test("a function that looks at a hook's locals finds them", function()
    local function local_of_caller(wanted)
        for number = 1, 9 do
            local name, value = debug.getlocal(3, number)
            if name == wanted then return value end
        end
    end
    local is_due, found = false, nil
    local function body(self)
        local point = { x = 4 }
        self.IntValue = point.x
        if is_due then found = select(2, pcall(local_of_caller, "point")) end
    end
    local probe = watch_touch(body)
    is_due = true
    for _ = 1, 200 do
        probe:Touch()
        same(found, { x = 4 })
    end
    assert(ue.explain(body).reason:find("the debug library reads or writes locals while it runs"))
end)

test("a change of mode drops the code, and the way back compiles again", function()
    local function body(self) self.IntValue = self.Touches end
    local probe = watch_touch(body)
    ue.mode("generic")
    probe:Touch()
    same({ ue.explain(body).reason, probe.IntValue }, { "the mode is 'generic'", probe.Touches - 1 })
    ue.mode("jit")
    heat(body, function() probe:Touch() end)
end)

test("a hook that is added to a called function runs from compiled code", function()
    local probe = watch_touch(function(self) self.IntValue = self:Add(1, 2) end)
    local id = ue.hook("SandboxObject.Add", function() return true, 40 end)
    probe:Touch()
    same(probe.IntValue, 40)
    ue.unhook(id)
    probe:Touch()
    same(probe.IntValue, 3)
end)

test("a class that is loaded at the address of another is not taken for it", function()
    local target, result
    local function body() result = target:Compute(1, 2) end
    target = library:NewObject(library:LoadTempClass(0))
    local probe = watch_touch(body)
    same(result, 3)
    library:Release(target)
    library:UnloadTempClass()
    library:CollectGarbageNow()
    target = library:NewObject(library:LoadTempClass(1))
    probe:Touch()
    same(result, "12")
    library:Release(target)
    library:UnloadTempClass()
    library:CollectGarbageNow()
end)

test("one hook serves the objects of several classes", function()
    local drones, total = { library:SpawnDrone() }, 0
    for number = 1, 12 do
        drones[#drones + 1] = library:NewObject(library:LoadDroneSubclass(70 + number))
    end
    for number, drone in ipairs(drones) do
        drone.Health = number
    end
    local function body(self) total = total + self.Health end
    ue.watch(own "BP_Drone_C.ReceiveTick", body)
    local function tick_all()
        total = 0
        for _, drone in ipairs(drones) do
            drone:call(own "ReceiveTick", 0)
        end
    end
    heat(body, tick_all)
    local expected = 0
    for _, drone in ipairs(drones) do
        expected = expected + drone.Health
    end
    tick_all()
    same(total, expected)
    for number, drone in ipairs(drones) do
        library:Release(drone)
        library:UnloadDroneSubclass(70 + number)
    end
end)

test("an engine call may destroy self, and the next use is an error at its line", function()
    local is_fatal = false
    local line = debug.getinfo(1, "l").currentline + 3
    local function body(self)
        library:EchoActor(self)
        self.Health = 50
    end
    ue.watch("SandboxLibrary.EchoActor", function(_, actor) return is_fatal and destroy(actor) end)
    local drone = library:SpawnDrone()
    ue.watch(drone.TakeHit, body, { object = drone })
    heat(body, function() drone:TakeHit(1) end)
    is_fatal = true
    drone:TakeHit(1)
    local logged = table.concat({ host.log() })
    assert(logged:find(("compiler_test.lua:%d: "):format(line)) and not drone:is_valid(), logged)
end)

test("the body of a new function is compiled", function()
    local function body(self, where) return self.Tag + where.X, where.Y > 0 end
    ue.define("SandboxObject", "Compiled", {
        params = { { "Where", "Vector" }, { "Above", "bool", out = true } }, returns = "float",
    }, body)
    local probe = new_probe()
    heat(body, function() probe:Compiled({ X = 1 }) end)
    same({ probe:Compiled({ X = 2, Y = 0 }) }, { 9.0, false })
    same({ probe:Compiled({ X = 3, Y = 1 }) }, { 10.0, true })
end)

test.from_ue4("the functions of a new class are compiled", function()
    local function body(self, step)
        self.Count = self.Count + step
        return self.Count
    end
    local counter = ue.new_object(ue.class("CompiledCounter", {
        properties = { { "Count", "int" } },
        functions = { Bump = { params = { { "Step", "int" } }, returns = "int", body = body } },
    }))
    heat(body, function() counter:Bump(0) end)
    same({ counter:Bump(2), counter:Bump(3) }, { 2, 5 })
end)

test("memory that runs out in compiled code is an error, at whichever block", function()
    local kept
    local function body(self) kept = { self.VectorValue, { self.Touches, "x" .. self.Touches } } end
    local probe = new_probe()
    ue.watch(probe.Touch, body)
    touch_until_decided(probe, body)
    same(ue.explain(body).path, "compiled")
    local failures = 0
    for allowed = 0, 9 do
        kept = nil
        host.limit_allocations(allowed)
        probe:Touch()
        host.limit_allocations()
        local logged = table.concat({ host.log() })
        failures = failures + (kept and 0 or 1)
        assert(kept and kept[2][2] == "x" .. probe.Touches - 1 or logged:find("not enough memory"), logged)
    end
    assert(failures > 2 and kept)
end)
