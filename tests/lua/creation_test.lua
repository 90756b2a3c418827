-- ue.new_object and its kin.

local function fresh(name)
    local number = 1
    while ue.find(own "/Engine/Transient." .. name .. number) or ue.find("/Test/" .. name .. number) do
        number = number + 1
    end
    return name .. number
end

test("an object has its class's defaults, and the engine finds it by its path", function()
    same({ ue.can_create() }, { true })
    local name = fresh("Made")
    local object = ue.new_object("SandboxObject", { name = name })
    same({ object.Tag, object:get_path_name() }, { 7, own "/Engine/Transient." .. name })
    same(is_ue3 and ue.find(object:get_path_name()) or library:FindByPath(object:get_path_name()), object)
    same(object:Add(2, 3), 5)
    assert(ue.new_object(own "BP_Probe_C"):get_name():find(own "^BP_Probe_C_%d+$"))
end)

test("only RootSet keeps it", function()
    local loose, rooted = ue.new_object("SandboxObject"), ue.new_object("SandboxObject", { flags = ue.flags.RootSet })
    library:CollectGarbageNow()
    same({ loose:is_valid(), rooted:is_valid() }, { false, true })
    library:Release(rooted)
end)

test("a template, a clone and a replacement copy the properties", function()
    local source = ue.new_object("SandboxObject", { archetype = true })
    source.StringValue, source.ArrayValue = "kept", { 1, 2 }
    local name = fresh("Twin")
    local twin, created = ue.clone(source, name)
    same({ twin.StringValue, test.copy(twin.ArrayValue), created }, { "kept", { 1, 2 }, true })
    same({ ue.clone(source, name) }, { twin, false })
    raises("already exists with another class", ue.clone, ue.new_object(own "BP_Probe_C"), name)
    raises("already exists (pass replace = true", ue.new_object, "SandboxObject", { name = name })
    same(ue.new_object("SandboxObject", { name = name, replace = true }), twin)
    same({ twin.StringValue, #twin.ArrayValue }, { "", 0 })
    same(ue.new_object(own "BP_Probe_C", { template = source }).StringValue, "kept")
end)

test("packages and names", function()
    local name = "/Test/" .. fresh("Box")
    local package = ue.package(name)
    library:CollectGarbageNow()
    same(ue.package(name:upper()), package)
    same(ue.new_object("SandboxObject", { name = "Inner", outer = package }):get_path_name(), name .. ".Inner")
    same(ue.name("Brand_New_7"), "Brand_New_7")
    raises("could not create name", ue.name, ("n"):rep(2000))
    raises("could not create package 'a.b'", ue.package, "a.b")
end)

test("a top-level package can be replaced, and a collection is safe", function()
    local name = "/Test/" .. fresh("Loose")
    local package = ue.new_object("Package", { name = name })
    raises("pass replace = true", ue.new_object, "Package", { name = name })
    same(ue.new_object("Package", { name = name, replace = true }), package)
    same({ ue.clone(package, name) }, { package, false })
    local unnamed = ue.new_object("Package", { flags = 0 })
    library:CollectGarbageNow()
    same({ package:is_valid(), unnamed:is_valid() }, { is_ue3, is_ue3 })
end)

test("a name that the engine would store as other text is refused", function()
    for name, reason in pairs({ ["W\xe9"] = "UTF-8", ["W\xed\xa0\x80"] = "UTF-8", ["W\0x"] = "control character" }) do
        raises(reason, ue.new_object, "SandboxObject", { name = name, replace = true })
        raises(reason, ue.clone, ue.new_object("SandboxObject"), name)
        raises(reason, ue.package, name)
        raises(reason, ue.define, "SandboxObject", name, {}, print)
        raises(reason, ue.define, "SandboxObject", "Misnamed", { params = { { name, "int" } } }, print)
        if not is_ue3 then
            raises(reason, ue.class, name, {})
            raises(reason, ue.class, "Misnamed", { properties = { { name, "int" } } })
            raises(reason, ue.class, "Misnamed", { functions = { [name] = print } })
        end
    end
    local name = fresh("Zoé")
    ue.new_object("SandboxObject", { name = name })
    raises("already exists", ue.new_object, "SandboxObject", { name = name })
end)

test.from_ue4("what would stop the game is an error", function()
    raises({ "could not create Vague", "abstract" }, ue.new_object, ue.class("Vague", { abstract = true }))
    raises("an empty Function", ue.new_object, "CoreUObject.Function")
    raises("does not derive from", ue.new_object, "SandboxObject", { template = new_probe() })
    raises("the flags 0x10", ue.new_object, "SandboxObject", { flags = 0x10 })
    raises("a package has no outer", ue.new_object, "Package", { outer = library })
    raises("unknown key 'nmae'", ue.new_object, "SandboxObject", { nmae = "x" })
end)

test.from_ue4("an actor keeps its components, and they are destroyed with it", function()
    local actor, scene = library:NewObject(ue.find_class("Actor")), ue.find_class("SceneComponent")
    local mesh = ue.new_object("StaticMeshComponent", { outer = actor })
    library:CollectGarbageNow()
    same({ mesh:GetOwner(), actor:GetComponentByClass(scene) }, { actor, mesh })
    if ue.find("Engine.Actor.AddComponentByClass") then
        local root = actor:AddComponentByClass(scene, false, {}, false)
        local child = actor:AddComponentByClass(scene, false, {}, true)
        same(child.AttachParent, nil)
        actor:FinishAddComponent(child, false, {})
        same({ actor.RootComponent, child.AttachParent }, { root, root })
        same(test.copy(actor:K2_GetComponentsByClass(scene)), { mesh, root, child })
    end
    same(#actor:K2_GetComponentsByClass(mesh:get_class()), 1)
    destroy(actor)
    same(mesh:is_valid(), false)
end)
