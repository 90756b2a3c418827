-- What only UE3 has.

if not is_ue3 then
    test.is_for_another_engine = true
    return
end

local core = ue.find_class("Object"):get_default()

test("a bool is one bit of 32, and a native may give any bit for true", function()
    local object = new_probe()
    for bits = 0, 15 do
        local wanted = { bits & 1 ~= 0, bits & 2 ~= 0, bits & 4 ~= 0 }
        object.bFlagA, object.bMiddleBit, object.bHighBit = table.unpack(wanted)
        same({ object.bFlagA, object.bMiddleBit, object.bHighBit }, wanted)
    end
    local seen
    same(library:EchoLoudBool(true), true)
    ue.hook_post("SandboxLibrary.EchoLoudBool", function(_, _, result)
        seen = result
        return false
    end)
    test.each_route(library, "EchoLoudBool", function(call) same({ call(library, true), seen }, { false, true }) end)
end)

test("an unaligned pointer, an interface's second pointer, and a map", function()
    local object = new_probe()
    object.UnalignedValue, object.Tag = library, 12
    same({ object.UnalignedValue, object.UnalignedValue, object:TagOf(object), object.MapValue }, { library,
        library, 12 })
    object.ScriptInterfaceValue = object
    same({ object.ScriptInterfaceValue, object:GetTag() }, { object, 12 })
    raises("assigning MapProperty properties is not supported", function() object.MapValue = {} end)
end)

test("fixed arrays as parameters", function()
    local probe = new_probe()
    same({ library:SumFixed({ 1, 2, 3, 4 }), probe:ScriptSumFixed({ 1, 2 }) }, { 10, 3 })
    ue.hook("SandboxLibrary.SumFixed", function(_, args) args.Values = { [4] = 40 } end)
    ue.hook_post("SandboxLibrary.FillFixed", function(_, args) args.Values = { args.Values[4] } end)
    test.each_route(library, "SumFixed", function(call) same(call(library, { 1, 2, 3, 4 }), 46) end)
    test.each_route(library, "FillFixed", function(call) same(call(library, nil, 5), { 8, 6, 7, 8 }) end)
end)

test("optional parameters: Lua passes zeros, and script's defaults survive a hook", function()
    local probe, seen = new_probe(), {}
    same({ probe:ScriptOptional(1), probe:NativeOptional(1), probe:IndexedOptional(1) }, { "1|0||", "1|0|", "1|0|" })
    assert(ue.signature(probe.ScriptOptional):find("(int A, optional int B, optional string C", 1, true))
    local value
    for index, name in ipairs({ "ScriptOptional", "NativeOptional", "IndexedOptional" }) do
        ue.hook(probe[name], function(_, args)
            seen[index], args.B = args.B, value or args.B
        end)
    end
    test.leaks_nothing(function() same({ probe:CallWithOmitted(), seen }, { "1|5||d 1|7| 1|7|c", { 5, 0, 0 } }) end)
    value = 9
    same(probe:CallWithOmitted(), "1|9||d 1|9| 1|9|c")
end)

test("a native that script calls by index: its arguments once, its out parameter, and blocking", function()
    local probe, blocks = new_probe(), false
    local id = ue.hook("SandboxObject.Divide", function(_, args)
        args.A = args.A + 1
        return blocks, -1
    end)
    probe.Counter = 6
    same({ probe:DivideCounted() }, { 14, 3 })
    blocks = true
    same({ probe.Counter, probe:DivideCounted(55) }, { 7, -1, 55 })
    ue.unhook(id)
    same({ probe.Counter, probe:DivideCounted() }, { 8, 11, 1 })
end)

test("an out parameter of script that script calls", function()
    ue.hook_post("BP_Probe.CalculateDamage", function(_, args) args.Damage = args.Damage * 10 end)
    same(new_probe():Attack(3), 60)
end)

test("a function is hooked and unhooked while it runs", function()
    local probe, id, entries = new_probe(), nil, 0
    ue.watch("BP_Probe.NextValue", function(self)
        if self.Counter % 2 == 1 then
            id = ue.watch("BP_Probe.LoopCounted", function() entries = entries + 1 end)
        else
            ue.unhook(id)
        end
    end)
    test.leaks_nothing(function()
        probe.Counter, entries = 0, 0
        same({ probe:LoopCounted(4), entries }, { 10, 0 })
        same({ probe:LoopCounted(3), entries }, { 18, 1 })
    end)
end)

test("an event with no body is hooked, and is left as it was", function()
    local probe, seen = new_probe(), {}
    local flags = ue.functions(probe)
    local id = ue.watch(probe.EmptyEvent, function(_, value) seen[#seen + 1] = value end)
    probe:EmptyEvent(4)
    ue.unhook(id)
    probe:EmptyEvent(5)
    same({ seen, ue.functions(probe) }, { { 4 }, flags })
end)

test("invoke, and outputs in their places", function()
    same(core.Add_IntInt:invoke(core, ue.ctype(core.Add_IntInt)(40, 2)).ReturnValue, 42)
    same({ library:Probe(nil, nil, 2) }, { 4, true })
    same(core:Add_VectorVector({ X = 1, Y = 2 }, { Y = 3, Z = 4 }), { X = 1.0, Y = 5.0, Z = 4.0 })
end)

test("a singular function stays singular", function()
    local probe, entries = new_probe(), 0
    ue.watch("BP_Probe.Reenter", function() entries = entries + 1 end)
    same({ probe:Reenter(), probe.Counter, entries }, { 1, 1, 1 })
end)

test("a call follows the object's state, and a hook can cover the states", function()
    local probe, exact, all = new_probe(), 0, 0
    ue.watch("Sandbox.BP_Probe.Mood", function() exact = exact + 1 end)
    ue.watch("Sandbox.BP_Probe.Mood", function() all = all + 1 end, { overrides = true })
    same(probe:Mood(), 1)
    probe:GotoState("Frantic")
    same({ probe:Mood(), probe:call("mood"), probe:AskMood(), new_probe():Mood() }, { 2, 2, 2, 1 })
    same({ probe:call(ue.find("Sandbox.BP_Probe.Mood")), exact, all }, { 1, 6, 9 }) -- the state's calls the class's
end)

test("a probe that is disabled stays silent", function()
    local sentry, touches = library:NewObject(ue.find_class("Sentry")), 0
    ue.watch("Sandbox.Sentry.Touch", function() touches = touches + 1 end)
    library:RaiseEvent(sentry, "Touch")
    sentry:Disable("Touch")
    library:RaiseEvent(sentry, "Touch")
    same({ touches, sentry.Touches }, { 1, 1 })
    library:Release(sentry)
end)

test("iterators, latent functions and short-circuit operators", function()
    local sentry = library:NewObject(ue.find_class("Sentry"))
    raises("it is an iterator", ue.watch, "Actor.AllActors", type)
    raises("it is an iterator", sentry.AllActors, sentry)
    raises("it is latent", ue.watch, "Actor.Sleep", type)
    raises("it is latent", sentry.Sleep, sentry, 1)
    raises("short-circuit", ue.watch, "Object.AndAnd_BoolBool", type)
    same({ core:AndAnd_BoolBool(false, true), core:AndAnd_BoolBool(true, true), core:OrOr_BoolBool(true) }, { false,
        true, true })
    ue.watch("Sentry.CountActors", type)
    same(sentry:CountActors(sentry:get_class()), #ue.find_all("Sentry"))
    library:Release(sentry)
end)

test("an object that takes the slot, the address, the class and the name of another is not that one", function()
    local probe, class = new_probe(), ue.find_class("SandboxWide")
    library:CollectGarbageNow()
    local first = probe:Construct(class, "Twin")
    local address = first:get_address()
    library:CollectGarbageNow()
    local second = probe:Construct(class, "Twin")
    same({ second:get_address(), second == first, first:is_valid(), second:is_valid() }, { address, false, false,
        true })
    raises("no longer valid", function() return first.Member0 end)
end)

test("the hooks of a function that the engine has freed leave nothing behind", function()
    test.leaks_nothing(function()
        local defaults = library:LoadTempClass(0):get_default()
        local id = ue.watch("BP_Temp.Compute", type)
        same(defaults:Compute(1, 2), 3)
        library:UnloadTempClass()
        library:CollectGarbageNow()
        ue.unhook(id)
    end)
end)
