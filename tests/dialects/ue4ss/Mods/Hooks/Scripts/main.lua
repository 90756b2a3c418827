local check = require("check")
local that, same, raises, library, new_probe = check.that, check.same, check.raises, check.library, check.new_probe

local ADD, PROBE = "/Script/Sandbox.SandboxObject:Add", "/Game/Sandbox/BP_Probe.BP_Probe_C:"
local object = new_probe()

---@param path string
---@param ... function
---@return table that removes the hook when it is closed
local function hooked(path, ...)
    local pre, post = RegisterHook(path, ...)
    return setmetatable({ pre = pre, post = post }, { __close = function() UnregisterHook(path, pre, post) end })
end

that("a native's callbacks run before and after it", function()
    local seen = {}
    do
        local ids <close> = hooked("Function " .. ADD, function(context, a, b)
            assert(context:get() == object)
            a:set(a:get() * 10 + b:Get())
        end, function(_, result, a) seen[#seen + 1] = result:get() .. "/" .. a:get() end)
        same({ object:Add(1, 2), object:AddCounted(), table.unpack(seen) }, "14 14 14/12 14/12")
        assert(ids.pre ~= ids.post)
    end
    same(object:Add(1, 2), 3)
end)

that("which result wins", function()
    local function result(before, after)
        local _ <close> = hooked(ADD, function() return before end, function(_, value)
            value:set(3)
            return after
        end)
        return object:Add(0, 0)
    end
    same({ result(1, 2), result(1, nil), result(nil, nil) }, "2 1 3")
    local _ <close> = hooked("/Script/Sandbox.SandboxLibrary:EchoBool", function() return false end)
    same(library:EchoBool(true), false)
end)

that("a result belongs to its own call", function()
    local _ <close> = hooked(ADD, function(_, a)
        local inner = a:get() > 0 and object:Add(a:get() - 1, 100)
        return a:get() ~= 1 and a:get() + (inner or 0) or nil
    end)
    same(object:Add(2, 0), 103)
end)

that("a Blueprint's callback runs after it", function()
    local ids <close> = hooked(PROBE .. "NextValue", function(context) return context:get().Counter * 100 end, error)
    object.Counter = 4
    assert(object:NextValue() == 500 and ids.pre == ids.post)
    local _ <close> = hooked(PROBE .. "ScriptCopyVector", function(_, _, out) out:get().Z = 9 end)
    local out = {}
    object:ScriptCopyVector({ X = 1 }, out)
    same({ out.X, out.Z }, "1.0 9.0")
end)

that("hooks outlive a class's unload", function()
    local path, results = "/Game/Sandbox/BP_Temp.BP_Temp_C:Compute", {}
    raises("no UFunction with the specified name was found", RegisterHook, path, print)
    library:LoadTempClass(0)
    local _ <close> = hooked(path, function(_, a) results[#results + 1] = type(a:get()) end)
    RegisterCustomEvent("compute", function() results[#results + 1] = "event" end)
    RegisterCustomEvent("Compute", function() results[#results + 1] = "a second callback" end)
    library:LoadTempClass(0):GetCDO():Compute(1, 2)
    library:UnloadTempClass()
    library:CollectGarbageNow()
    local defaults = library:LoadTempClass(1):GetCDO()
    defaults:Compute("a", "b")
    UnregisterCustomEvent("Compute")
    defaults:Compute("a", "b")
    same(results, "number event userdata event userdata")
end)

that("removing a hook from its callback", function()
    local pre, post
    pre, post = RegisterHook(ADD, function()
        UnregisterHook(ADD, pre, post)
        return 7
    end)
    same({ object:Add(1, 1), object:Add(1, 1) }, "7 2")
    UnregisterHook(ADD, pre, post)
    raises("both of the ids", UnregisterHook, ADD, pre)
    same(next(ue.stats(ADD).hooks), nil)
end)

that("kept wrappers", function()
    local kept, other = {}, new_probe()
    local _ <close> = hooked(ADD, function(context, a) kept[#kept + 1] = { context, a } end)
    object:Add(1, 2)
    other:Add(3, 4)
    assert(kept[1][1]:get() == object and kept[2][1]:get() == other)
    raises("no longer valid", kept[1][2].get, kept[1][2])
end)

that("event graphs", function()
    local fresh, entry = new_probe(), nil
    local _ <close> = hooked(PROBE .. "ExecuteUbergraph_BP_Probe", function(_, point) entry = point:get() end)
    fresh:GraphEvent(5)
    fresh:ExecuteUbergraph_BP_Probe(entry)
    same(fresh.GraphTotal, 10)
    raises("has no entry point", fresh.ExecuteUbergraph_BP_Probe, fresh, 1 << 20)
    raises("has no entry point", fresh.ExecuteUbergraph_BP_Probe, fresh, entry + 1)
end)

that("a callback that reads a parameter allocates nothing", function()
    local raw, drone, reads = ue.find(object:GetFullName()), ue.first("BP_Drone_C"), 0
    local function read(context, value)
        reads = reads + (context:get() and value:get() and 1)
    end
    local _ <close> = hooked(ADD, read)
    local _ <close> = hooked(PROBE .. "ScriptEchoFloat", read)
    local _ <close> = hooked(PROBE .. "ScriptEchoName", read)
    local _ <close> = hooked(PROBE .. "ScriptEchoEnum8", read)
    local _ <close> = hooked(PROBE .. "ScriptEchoActor", read)
    local function bytes_for(count)
        local before = collectgarbage("count")
        for _ = 1, count do
            raw:Add(raw:AddCounted(), raw:ScriptEchoFloat(1))
            raw:ScriptEchoName("name")
            raw:ScriptEchoEnum8(200)
            raw:ScriptEchoActor(drone)
        end
        return (collectgarbage("count") - before) * 1024
    end
    collectgarbage("stop")
    assert(bytes_for(20) > 0, "the first calls make the wrappers, and compile")
    same({ bytes_for(1000), reads }, "0.0 6120")
    collectgarbage("restart")
end)

local log, frame = {}, 1
ue.on("tick", function() frame = frame + 1 end)

---@param text string
---@param result? any
---@return function
local function note(text, result)
    return function()
        log[#log + 1] = text .. "@" .. frame
        return result
    end
end

that("timers", function()
    ExecuteInGameThread(function()
        note("queued")()
        ExecuteAsync(note("nested"))
    end)
    ExecuteWithDelay(40, note("delay"))
    LoopAsync(60, note("loop", true))
    local loop, paused, once = LoopInGameThreadAfterFrames(5, note("frames")), MakeActionHandle(), MakeActionHandle()
    ExecuteInGameThreadWithDelay(once, 90, note("first"))
    ExecuteInGameThreadWithDelay(once, 10, note("second"))
    RetriggerableExecuteInGameThreadWithDelay(paused, 10, note("paused"))
    same(RetriggerableExecuteInGameThreadWithDelay(paused, 25, note("not the first callback")), paused)
    assert(PauseDelayedAction(paused) and IsDelayedActionPaused(paused) and GetDelayedActionTimeRemaining(paused) == 25)
    ExecuteInGameThreadAfterFrames(11, function()
        assert(CancelDelayedAction(loop) and not CancelDelayedAction(loop) and GetDelayedActionRate(once) == -1)
        UnpauseDelayedAction(paused)
    end)
    same(#log, 0)
end)

that("an action within its own callback", function()
    local once, loop, runs = MakeActionHandle(), nil, 0
    same(select("#", ExecuteInGameThreadWithDelay(once, 0, function()
        assert(IsValidDelayedActionHandle(once) and not IsDelayedActionActive(once) and not PauseDelayedAction(once))
        ExecuteInGameThreadWithDelay(once, 0, note("made again"))
        assert(ResetDelayedActionTimer(once))
        runs = runs + 100
    end)), 0)
    loop = LoopInGameThreadWithDelay(30, function()
        runs = runs + 1
        assert(runs < 102 or PauseDelayedAction(loop))
    end)
    ExecuteWithDelay(300, function()
        same({ runs, GetDelayedActionTimeRemaining(loop), tostring(IsValidDelayedActionHandle(once)) }, "102 30 false")
    end)
end)

that("new objects", function()
    raises("is not a class's path", NotifyOnNewObject, "Actor", print)
    raises("is not a class's path", NotifyOnNewObject, "Class /Script/Engine.Actor", print)
    NotifyOnNewObject("/Game/Sandbox/BP_Drone3.BP_Drone3_C", function(drone)
        return note("new" .. drone.Health, true)()
    end)
    local class, count = library:LoadDroneSubclass(3), 0
    library:NewObject(class):K2_DestroyActor()
    library:NewObject(class)
    library:NewObject(class)

    NotifyOnNewObject("/Script/Sandbox.SandboxObject", function(made) count = count + (made.Tag == 7 and 1 or 0) end)
    library:MakeObjectsOnWorkerThread(object:GetClass(), 2000)
    ExecuteInGameThreadAfterFrames(3, function() library:JoinWorker() end)
    ExecuteInGameThreadAfterFrames(5, function() same(count, 2000) end)
end)

ExecuteWithDelay(500, function()
    same(log, "new100.0@1 queued@1 nested@2 delay@3 loop@4 frames@5 first@6 frames@10 paused@13")
    print("Hooks: done\n")
end)
