test("finding", function()
    local actor = ue.find_class("Actor")
    for _, name in ipairs({ "actor", "Engine.Actor", own "/Script/Engine.Actor" }) do
        same(ue.find_class(name), actor)
    end
    same(ue.find((own "/Script/Engine.Actor"):upper()), actor)
    same(ue.find(own "Class /Script/Engine.Actor"), actor)
    same({ ue.find(own "Function /Script/Engine.Actor"), ue.find("Actor"), ue.find(""), ue.find_class("Nope") }, {})
    same(ue.find(own "/Script/Engine.Actor.ActorHasTag"), ue.find(own "/Script/Engine.Actor:ActorHasTag"))
    raises({ "unknown class 'Acter'", "did you mean 'Actor'" }, ue.first, "Acter")
    raises({ "ue.find", "string expected, got table" }, ue.find, {})
    raises({ "not found (use Package.Class.Function)", own "Actor.ActorHasTag" }, ue.signature, own "Actor.ActorHasTg")
    raises("ambiguous", ue.signature, own "ReceiveTick")
    raises("expected a Function object", ue.signature, actor)
end)

test("first and find_all go by index and skip default objects", function()
    local drones = ue.find_all(own "BP_Drone_C")
    assert(#drones >= 10)
    same(ue.first(own "BP_Drone_C"), drones[1])
    local classes = is_ue3 and 1 or 0 -- an archetype; other tests add subclasses
    for _, class in ipairs(ue.find_all(is_ue3 and "Core.Class" or "BlueprintGeneratedClass")) do
        classes = classes + (class:get_default() and class:get_default():is_a(own "BP_Drone_C") and 1 or 0)
    end
    same(#ue.find_all(ue.find_class(own "BP_Drone_C"), true), #drones + classes)
    same({ ue.first("SandboxOracle"), ue.find_all("SandboxOracle") }, { nil, {} })
    local spawned = library:SpawnDrone()
    same(#ue.find_all(own "BP_Drone_C"), #drones + 1)
    destroy(spawned)
    same(ue.find_all(own "BP_Drone_C"), drones)
end)

test("first and find_all follow objects as slots are freed and reused", function()
    local wide = ue.find_class("SandboxWide")
    local before = #ue.find_all(wide)
    for round = 1, 3 do
        library:MakeObjects(wide, 100 * round)
        same(#ue.find_all(wide), before + 100 * round)
        library:ReleaseObjects()
        library:CollectGarbageNow()
        library:MakeObjects(ue.find_class("SandboxObject"), 50) -- these take some of the slots
        same(#ue.find_all(wide), before)
    end
    library:ReleaseObjects()
end)

test("the methods of an object", function()
    local drone = ue.find(own "/Game/Sandbox/Map.Map:PersistentLevel.BP_Drone_C_0")
    same(drone:get_name(), own "BP_Drone_C_0")
    same(drone:get_path_name(), own "/Game/Sandbox/Map.Map:PersistentLevel.BP_Drone_C_0")
    same(drone:get_full_name(), own "BP_Drone_C " .. drone:get_path_name())
    same({ ue.find(drone:get_full_name()), tostring(drone) }, { drone, drone:get_full_name() })
    same(drone:get_outer():get_name(), "PersistentLevel")
    same(drone:get_class():get_super(), ue.find_class("Actor"))
    same(drone:get_class():get_default():get_name(), own "Default__BP_Drone_C")
    same({ drone:get_super(), ue.find_class("Object"):get_super() }, {})
    same({ drone:is_a("Actor"), drone:is_a(ue.find_class("Pawn")), drone:is_valid() }, { true, false, true })
    same(math.type(drone:get_address()), "integer")
    same(require("ue"), ue)
end)

test("enums", function()
    local colors = ue.enum("ESandboxColor")
    same({ colors.Red, colors.Blue, colors.green, colors.Nope }, { 0, 2, 1 })
    same(is_ue3 and ue.enum("Engine.Actor.EPhysics").PHYS_Walking or ue.enum("Sandbox.ESandboxEnum64").Large,
        is_ue3 and 1 or 1 << 40)
    raises("unknown enum 'ENope'", ue.enum, "ENope")
end)

test("inspecting types", function()
    local health = ue.properties(own "BP_Drone_C")[1]
    same({ health.name, health.type, health.type_name, health.owner },
        { "Health", "FloatProperty", "float", own "BP_Drone_C" })
    same(ue.properties(ue.struct("Color"))[3].offset, 2)
    same(#ue.properties(ue.find(own "/Script/Engine.KismetMathLibrary:Add_IntInt")), 3)
    local owners = {}
    for _, entry in ipairs(ue.functions(ue.first(own "BP_Drone_C"))) do
        owners[#owners + 1] = entry.name == own "ReceiveTick" and entry.owner or nil
    end
    same(owners, { own "BP_Drone_C", "Actor" })
    same(ue.signature("SandboxLibrary.CopyInt"),
        own "static native function void /Script/Sandbox.SandboxLibrary:CopyInt(int In, out int Out)")
    raises("unknown class/struct 'Nope'", ue.properties, "Nope")
    same(ue.to_table(5), 5)
end)

test("an object has one reference, however it is reached", function()
    local drone, holder, from_hook = library:SpawnDrone(), new_probe(), nil
    holder.ActorValue = drone
    ue.watch(own "BP_Drone_C.TakeHit", function(self) from_hook = self end)
    drone:TakeHit(1)
    collectgarbage()
    local keyed = { [drone] = true }
    assert(keyed[holder.ActorValue] and keyed[library:EchoActor(drone)] and keyed[from_hook])
end)

test("a destroyed object stays invalid, even when another takes its place", function()
    library:CollectGarbageNow()
    local drone, holder = library:SpawnDrone(), new_probe()
    local address, take_hit = drone:get_address(), drone.TakeHit
    same({ drone.Health, drone.Health }, { 100.0, 100.0 })
    local function expect_invalid()
        same({ drone:is_valid(), tostring(drone) }, { false, "<invalid object>" })
        raises("is no longer valid", function() return drone.Health end)
        raises("is no longer valid", function() drone.Health = 1 end)
        raises("is no longer valid", function() holder.ActorValue = drone end)
        raises("is no longer valid", take_hit, drone, 1)
        raises("is no longer valid", library.EchoActor, library, drone)
    end
    destroy(drone)
    expect_invalid()
    library:CollectGarbageNow()
    expect_invalid()
    local newcomer = library:SpawnDrone()
    same(newcomer:get_address(), address)
    assert(newcomer ~= drone)
    expect_invalid()
    same(newcomer.Health, 100.0)
end)

test("a struct reference dies with its object", function()
    local object = new_probe()
    local vector = object.VectorValue
    same({ vector.X, vector.X }, { 0.0, 0.0 })
    library:Release(object)
    library:CollectGarbageNow()
    new_probe()
    raises("is no longer valid", function() return vector.X end)
    raises("is no longer valid", function() vector.X = 1 end)
    raises("is no longer valid", library.EchoVector, library, vector)
end)

test("a struct that Lua holds never hands the engine a freed object", function()
    local object = new_probe()
    local owned, plain = ue.struct("SandboxPlain", { Target = object }), { Target = object }
    same(library:EchoPlain(owned).Target, object)
    library:Release(object)
    library:CollectGarbageNow()
    new_probe()
    same({ library:EchoPlain(owned).Target, library:EchoPlain(plain).Target, owned.Target }, {})
end)

test("nothing of an unloaded class is applied to the one that takes its address", function()
    local first = library:NewObject(library:LoadTempClass(0))
    local compute, hooked = first.Compute, 0
    local address = ue.find(own "/Game/Sandbox/BP_Temp.BP_Temp_C:Compute"):get_address()
    local id = ue.watch(own "BP_Temp_C.Compute", function() hooked = hooked + 1 end)
    same(compute(first, 1, 2), 3)
    library:Release(first)
    library:UnloadTempClass()
    library:CollectGarbageNow()

    local second = library:NewObject(library:LoadTempClass(1))
    same(ue.find(own "/Game/Sandbox/BP_Temp.BP_Temp_C:Compute"):get_address(), address)
    raises("is no longer loaded", compute, second, 1, 2)
    ue.unhook(id)
    same({ second:Compute("a", "b"), hooked }, { "ab", 1 })
    library:Release(second)
    library:UnloadTempClass()
    library:CollectGarbageNow()
end)

test.from_ue4("after many searches, types that come and go are still found, and twins are told apart", function()
    local functions = ue.functions("SandboxLibrary")
    for index = 1, 40 do
        same(ue.explain("sandbox.SandboxLibrary." .. functions[index].name) ~= nil, true)
    end
    for variant = 0, 1 do
        local class = library:LoadTempClass(variant)
        same(ue.find_class("bp_temp_c"), class)
        same(ue.explain("BP_Temp_C.Compute").plan:find("string") ~= nil, variant == 1)
        library:UnloadTempClass()
        library:CollectGarbageNow()
        same(ue.find_class("bp_temp_c"), nil)
    end
    raises("is ambiguous", ue.explain, "ReceiveTick")
end)
