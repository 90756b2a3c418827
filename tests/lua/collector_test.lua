-- What the engine's collector may free, and what it may not.

local function collect()
    library:CollectGarbageNow()
end

local function new_garbage()
    local object = new_probe()
    library:Release(object)
    return object
end

test.from_ue4("an object is dead once the collector has condemned it, wherever its flag lies just then", function()
    for _ = 1, 3 do
        local kept, dropped = new_probe(), new_garbage()
        same(dropped:Add(1, 2), 3)
        library:FindGarbageNow()
        same({ kept:is_valid(), dropped:is_valid(), kept:Add(1, 2) }, { true, false, 3 })
        assert(not pcall(kept.Add, dropped, 1, 2))
    end
    collect()
end)

test("a destroyed self outlasts a collection in its hook, and no new actor takes its call", function()
    test.each_route(library:SpawnDrone(), "TakeHit", function(call, what)
        local victim, fresh = library:SpawnDrone(), nil
        local id = ue.hook(own "BP_Drone_C.TakeHit", function(self)
            destroy(self)
            collect()
            fresh = library:SpawnDrone()
        end, { object = victim })
        local address = victim:get_address()
        same({ call(victim, 30), fresh.Health }, { 70.0, 100.0 }, what)
        assert(fresh:get_address() ~= address, what)
        ue.unhook(id)
    end)
end)

test("arguments and results outlast a collection in a hook, and the next one frees them", function()
    for _, add_hook in ipairs({ ue.watch, ue.hook, ue.hook_post }) do
        for _, kind in ipairs({ "Object", "Plain" }) do
            local id = add_hook("SandboxLibrary.Echo" .. kind, collect)
            test.each_route(library, "Echo" .. kind, function(call, what)
                local object = new_garbage()
                local result = call(library, kind == "Plain" and { Target = object } or object)
                assert(object:is_valid() and (kind == "Plain" and result.Target or result) == object, what)
                collect()
                assert(not object:is_valid(), what)
            end)
            ue.unhook(id)
        end
    end
end)

test("the script that called a hooked function keeps its own object", function()
    local probe = new_garbage()
    ue.watch(own "KismetMathLibrary.Add_IntInt", collect)
    same({ probe:AddLoop(3), probe:is_valid() }, { 3, true })
end)

test("a function outlasts a collection in its own hook", function()
    local class = library:LoadTempClass(0)
    ue.hook(own "BP_Temp_C.Compute", function()
        library:UnloadTempClass()
        collect()
    end)
    same({ class:get_default():Compute(1, 2), class:is_valid() }, { 3, true })
    collect()
    assert(not class:is_valid())
end)

test("a mod's function keeps its self and its arguments", function()
    local name = "Collect" .. new_probe():get_name()
    ue.define("SandboxObject", name, { params = { { "Given", "object" } }, returns = "object" }, function(_, given)
        collect()
        return given
    end)
    test.each_route(new_probe(), name, function(call, what)
        local self, given = new_garbage(), new_garbage()
        same({ call(self, given), self:is_valid() }, { given, true }, what)
    end)
end)

test.from_ue4("a call keeps its objects while it collects, though no mod runs", function()
    local bystander = new_garbage()
    assert(library:CallOnWorkerThread(library, "CollectGarbageNow") and bystander:is_valid())
end)

test("a hook on a function that collects does not keep it from collecting", function()
    for _, add_hook in ipairs({ ue.watch, ue.hook_post }) do
        add_hook("SandboxLibrary.CollectGarbageNow", function() end)
        local object = new_garbage()
        collect()
        assert(not object:is_valid())
    end
end)

test.from_ue4("a new class's properties keep what the engine copies into them, and let go at once", function()
    local class = ue.class("Satchel", {
        parent = "Actor",
        properties = {
            { "List", "array<object>" }, { "ByNumber", "map<int, object>" }, { "Members", "set<object>" },
            { "Structs", "array<SandboxPlain>" },
        },
    })
    local items, defaults = { new_garbage(), new_garbage(), new_garbage(), new_garbage() }, class:get_default()
    defaults.List, defaults.ByNumber, defaults.Members = { items[1] }, { [7] = items[2] }, { items[3] }
    defaults.Structs = { { Target = items[4] } }
    local satchel = library:NewObject(class)
    defaults.List, defaults.ByNumber, defaults.Members, defaults.Structs = {}, {}, {}, {}
    collect()
    same({ satchel.List[1], satchel.ByNumber[7], satchel.Members[items[3]], satchel.Structs[1].Target },
        { items[1], items[2], true, items[4] })
    destroy(satchel)
    collect()
    for _, item in ipairs(items) do
        assert(not item:is_valid())
    end
end)

test.from_ue4("objects of new classes that refer only to each other are collected", function()
    local link = ue.class("Link", { properties = { { "Next", "Link" } } })
    local hub = ue.class("Hub", { parent = link, properties = { { "All", "array<Link>" } } })
    local leaf = ue.class("Leaf", { parent = hub, properties = { { "Number", "int" } } })
    local first, second, third = ue.new_object(link), ue.new_object(hub), ue.new_object(leaf)
    first.Next, second.All, third.All = second, { third }, { first }
    local holder = new_probe()
    holder.ObjectValue = first
    collect()
    same({ first.Next.All[1].All[1] }, { first })
    holder.ObjectValue = nil
    collect()
    same({ first:is_valid(), second:is_valid(), third:is_valid() }, { false, false, false })
end)

test("what is stored in a native default object stays alive until it is taken out", function()
    local defaults = ue.find_class("SandboxObject"):get_default()
    local held = { new_garbage(), new_garbage(), library:SpawnDrone() }
    defaults.ObjectValue, defaults.PlainValue.Target = held[1], held[2]
    defaults.ActorArrayValue:add(held[3])
    destroy(held[3])
    collect()
    same({ defaults.ObjectValue, defaults.PlainValue.Target, defaults.ActorArrayValue[1] }, { held[1], held[2] })
    defaults.ObjectValue, defaults.PlainValue.Target, defaults.ActorArrayValue = nil, nil, {}
    collect()
    same({ held[1]:is_valid(), held[2]:is_valid() }, { false, false })
end)

test.from_ue4("each way of storing in a permanent object shows it to the collector", function()
    local function check(class, store, read)
        local defaults, actor = ue.find_class(class):get_default(), library:SpawnDrone()
        store(defaults, actor)
        destroy(actor)
        collect()
        library:SpawnDrone()
        same(read(defaults), nil, class)
    end
    local function set_owner(object, actor) object.Owner = actor end
    local function owner(object) return object.Owner end
    -- The first write compiles the setter, which the second one uses.
    set_owner(library:NewObject(ue.find_class("PlayerState")), nil)
    check("PlayerState", set_owner, owner)
    check("PlayerStart", function(defaults, actor)
        local model = library:NewObject(defaults:get_class())
        model.Owner = actor
        ue.new_object(defaults:get_class(),
            { name = defaults:get_name(), outer = defaults:get_outer(), replace = true, template = model })
    end, owner)
    check("BP_Probe_C", function(defaults, actor) defaults.ActorArrayValue:add(actor) end,
        function(defaults) return defaults.ActorArrayValue[1] end)
    ue.find_class("BP_Probe_C"):get_default().ActorArrayValue = {}

    local defaults = ue.find_class("GameStateBase"):get_default()
    if defaults.AddComponentByClass then
        local component = defaults:AddComponentByClass(ue.find_class("SceneComponent"))
        collect()
        same({ defaults.RootComponent, component:is_valid() }, { component, true })
        defaults.RootComponent = nil
    end
end)

local ffi = require "ffi"

-- Runs `body` while the object has each of the flags that the loader sets.
local function while_loading(object, body)
    local flags = ffi.cast("uint32_t*", object:get_address() + (is_ue3 and 0x14 or 8))
    for _, flag in ipairs(is_ue3 and { 0x200, 0x400, 0x10000 } or { 0x400, 0x1000, 0x2000 }) do
        flags[0] = flags[0] | flag
        local passed, message = pcall(body)
        flags[0] = flags[0] & ~flag
        assert(passed, message)
    end
end

test("an object that is still loading is not found", function()
    local object = library:NewObject(ue.find_class("SandboxWide"))
    local path = object:get_path_name()
    local count = #ue.find_all("SandboxWide")
    while_loading(object, function()
        assert(ue.first("SandboxWide") ~= object)
        same({ #ue.find_all("SandboxWide"), ue.find(path) }, { count - 1 })
    end)
    same({ #ue.find_all("SandboxWide"), ue.find(path) }, { count, object })
end)

test("a class that is still loading is neither found nor hooked, and a deferred hook waits for it", function()
    library:UnloadTempClass()
    collect()
    local class = library:LoadTempClass(0)
    local defaults, name, calls = class:get_default(), own "BP_Temp_C.Compute", 0
    local compute = defaults.Compute
    same(ue.find_class(own "BP_Temp_C"), class)
    while_loading(class, function()
        same(ue.find_class(own "BP_Temp_C"), nil)
        raises("not found", ue.watch, name, print)
        raises("still being loaded", ue.watch, compute, print)
        raises("still being loaded", ue.new_object, class)
        raises("still being loaded", ue.define, class, "Early", {}, print)
        same(ue.find(defaults:get_path_name()), nil)
        ue.watch(name, function() calls = calls + 1 end, { deferred = true })
        compute(defaults, 1, 2)
        same(calls, 0)
    end)
    new_probe()
    ue.unhook(ue.watch("SandboxObject.Add", print)) -- UE3 reports no new objects, and catches up on this
    compute(defaults, 1, 2)
    same(calls, 3)
    library:UnloadTempClass()
    collect()
end)
