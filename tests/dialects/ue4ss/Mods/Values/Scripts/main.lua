local check = require("check")
local that, same, raises, library, new_probe = check.that, check.same, check.raises, check.library, check.new_probe

local drone = FindFirstOf("BP_Drone_C")

that("invalid objects", function()
    local none = FindFirstOf("NoSuchClass")
    assert(type(none) == "userdata" and not none:IsValid() and none:GetFullName() == nil and none:GetAddress() == 0)
    assert(not none.A.B.C:IsValid() and not none:IsA("/Script/CoreUObject.Object") and FindAllOf("NoSuchClass") == nil)
    raises("invalid object", function() none:Jump() end)
    assert(not drone.Owner:IsValid() and drone.Owner:IsValidField() and not drone.Nope:IsValidField())
    drone.Nope = 1
    raises("no such function", function() drone:Nope() end)

    local doomed = library:SpawnDrone()
    local tags = doomed.Tags
    doomed:K2_DestroyActor()
    assert(not doomed:IsValid() and not doomed.Health:IsValid())
    library:CollectGarbageNow()
    assert(library:SpawnDrone() ~= doomed and not doomed:IsValid() and not tags:IsValid())
    raises("no longer valid", function() return #tags end)
end)

that("identity and kinds", function()
    assert(rawequal(library:EchoActor(drone), drone) and FindAllOf("actor")[1] == drone and drone.health == 100)
    same({ drone:type(), drone:GetClass():type(), drone.TakeHit:type(), drone:GetWorld():type(), drone.Tags:type() },
        "AActor UClass UFunction UWorld TArray")
    assert(drone:IsA("/Script/Engine.Actor") and drone:IsA(drone:GetClass()) and not drone:IsA("/Script/Engine.Nope"))
    assert(drone:GetClass():GetCDO():HasAllFlags(EObjectFlags.RF_ClassDefaultObject | EObjectFlags.RF_Public))
    assert(StaticFindObject(drone:GetFullName():match(" (.*)")) == drone and not StaticFindObject("/A.B"):IsValid())
    assert(StaticFindObject(drone:GetClass(), drone:GetOuter(), "BP_Drone_C_0", true) == drone)
    assert(FindObject("Actor", FName("BP_Drone_C_0")) == drone and #FindObjects(3, "BP_Drone_C") == 3)
    assert(not FindFirstOf("BP_Drone7_C"):IsValid())
    assert(library:NewObject(library:LoadDroneSubclass(7)) == FindFirstOf("BP_Drone7_C"))
end)

that("names, strings and texts", function()
    assert(FName("never seen 1", EFindName.FNAME_Find) == NAME_None and FName("NONE") == NAME_None)
    same(FName("takehit", EFindName.FNAME_Find):ToString():lower(), "takehit")
    assert(FName(FName("Zoë"):GetComparisonIndex()) == FName("Zoë") and FName(0) == NAME_None)
    local text = library:EchoString("é😀")
    text:Append("Z")
    same({ type(text), text:ToString(), text:Len(), text:Find("z") }, "userdata é😀Z 4 4")
    same({ library:EchoName("q1"):ToString(), library:EchoText(FText("b")):ToString() }, "q1 b")
    same(library:EchoText("c"):ToString(), "c")
    raises("(name Value) to /Script/Sandbox.SandboxLibrary:EchoName", library.EchoName, library, drone)
    raises("string expected, got number", library.EchoText, library, 5)
    raises("table expected", library.EchoVector, library, drone)
    raises("no integer representation", library.EchoInt, library, 1.5)
end)

that("calls", function()
    local object = new_probe()
    raises("expected 2 parameters, received 1", function() object:Add(1) end)
    raises("expected 1 parameters, received 0", function() library:EchoObject() end)
    local add = StaticFindObject("/Script/Sandbox.SandboxObject:Add")
    same({ add(object, 1, 2), object.Add(3, 4), object:CallFunction(add, 5, 6) }, "3 7 11")
    same(select("#", object:Touch()), 0)
    same(library:Place({ Translation = { X = 1, Y = 2, Z = 3, W = "ignored" } }, drone, 5):ToString(),
        "1,2,3|BP_Drone_C_0|5")
    same(library:HiddenOf(library:MakePlain(77)), 77)
    same(library:HiddenOfKey(library:MakeKey("K", 78)), 78)
    local plain = library:EchoPlain({ Label = FName("q2"), Target = CreateInvalidObject() })
    same({ type(plain), plain.Label:ToString(), tostring(plain.Target:IsValid()) }, "table q2 false")
    local cycle = { Children = {} }
    cycle.Children[1] = cycle
    raises("holds itself", library.EchoTree, library, cycle)
end)

that("outputs", function()
    local a, b, list, hit, object = {}, {}, { 1, 2, 3 }, {}, new_probe()
    same(select("#", library:Probe(a, b, 7)), 0)
    assert(a.A == 14 and a.B == true and b.B == true)
    library:Trim(list, 2)
    same({ #list, list[1]:get(), list[2]:get() }, "2 1 2")
    same(library:EchoArray(list)[2]:get(), 2)
    assert(drone:K2_SetActorLocation({ X = 1 }, false, hit, true) and hit.Location.X == 0 and hit.BoneName == NAME_None)
    library:CopyVector({ Y = 4 }, object.VectorValue)
    same(object.VectorValue.Y, 4)
    library:CopyString("s", a)
    same(a.Out:ToString(), "s")
end)

that("every kind survives a call and an assignment", function()
    local source, target = new_probe(), new_probe()
    source.ArrayValue, source.StringArrayValue = { 1, 2 }, { "a" }
    source.ActorArrayValue = { CreateInvalidObject(), drone }
    source.MapValue, source.StringMapValue = { [FName("k")] = 1 }, { k = { Title = "t", Ids = { 3 } } }
    source.SetValue, source.ObjectSetValue, source.OwningArrayValue = { 4, 5 }, { drone }, { { Title = "o" } }
    source.WeakValue, source.SoftValue, source.InterfaceValue = drone, "/Game/Not/Loaded.Loaded", source
    source.DelegateValue = { Object = source, FunctionName = FName("AddToTotal") }
    source.PlainValue, source.TextValue = { Target = drone, Label = "l" }, FText("x")
    local function raw(object, name)
        local function flat(value)
            local copy = {}
            for key, entry in pairs(type(value) == "table" and value or {}) do
                copy[tostring(key)] = flat(entry)
            end
            return type(value) == "table" and copy or tostring(value)
        end
        return ue.json.encode(flat(ue.to_table(ue.find(object:GetFullName())[name])))
    end
    local count = 0
    StaticFindObject("/Script/Sandbox.SandboxObject"):ForEachProperty(function(property)
        local name = property:GetFName():ToString()
        local echo = library["Echo" .. name:gsub("Value$", "")]
        if echo:IsValid() then
            target[name], count = echo(library, source[name]), count + 1
            same(raw(target, name), raw(source, name))
            source[name] = source[name]
            same(raw(target, name), raw(source, name))
        end
    end)
    assert(count > 35 and target.WeakValue:Get() == drone and target.DelegateValue.Object == source)
    same(target.SoftValue:GetObjectID():GetAssetPathName():ToString(), "/Game/Not/Loaded.Loaded")
    source.PlainValue = { Target = CreateInvalidObject() }
    source.PlainValue = nil
    assert(not source.PlainValue.Target:IsValid() and source.PlainValue.Label == FName("l"))
end)

that("arrays", function()
    local object, seen = new_probe(), {}
    local numbers, vectors = object.ArrayValue, object.VectorArrayValue
    numbers[3] = 9
    assert(numbers[10] == nil and #numbers == 3 and not object.ActorArrayValue[1]:IsValid())
    raises("number expected", function() numbers[6] = {} end)
    raises("out of range", function() return numbers[0] end)
    numbers:ForEach(function(index, element)
        element:set(element:get() + index)
        return index == 2
    end)
    for _, number in ipairs(numbers) do
        seen[#seen + 1] = number
    end
    same(seen, "1 2 9")
    assert(vectors[5].X == 0 and #vectors == 0)
    vectors[#vectors + 1].X = 2
    vectors[1].Y = 3
    for index, vector in ipairs(vectors) do
        same({ index, vector.X, vector.Y }, "1 2.0 3.0")
    end
    numbers:Empty()
    object.VectorArrayValue = nil
    same({ numbers:GetArrayNum(), #vectors }, "0 0")
end)

that("maps, sets and multicast delegates", function()
    local object = new_probe()
    local map, set = object.MapValue, object.SetValue
    map:Add(FName("a"), 1)
    map:Add("b", 2)
    map:Find("A"):set(5)
    map:Remove("b")
    raises("key not found", map.Find, map, "b")
    assert(object:FindInMap("a") == 5 and map:Contains("a") and not map:Contains("b") and #map == 1)
    map:ForEach(function(key, value) value:set(#key:get():ToString()) end)
    same(object:FindInMap("a"), 1)
    set:Add(3)
    assert(object:SetContains(3) and set:Contains(3))
    set:Empty()
    same(#set, 0)
    object.OnPing:Add(object, FName("AddToTotal"))
    object.OnPing:Broadcast(4)
    object:FirePing(1)
    assert(object.PingTotal == 5 and object.OnPing:GetBindings()[1].Object == object)
    object.OnPing:Remove(object, "AddToTotal")
    raises("the delegate's signature is void(int)", object.OnPing.Add, object.OnPing, object, "Greet")
    same(#object.OnPing:GetBindings(), 0)
    object.OnPing:Add(object, "Touch")
    object:FirePing(1)
    same(object.Touches, 1)
end)

that("reflection", function()
    local object, names = new_probe(), {}
    drone:GetClass():ForEachFunction(function(func) names[func:GetFName():ToString()] = func:GetFunctionFlags() end)
    assert(names.TakeHit & 0x400 == 0 and drone:GetClass():IsChildOf(drone:GetClass():GetSuperStruct()))
    local function import(name, text)
        local property = object:Reflection():GetProperty(name)
        property:ImportText(text, property:ContainerPtrToValuePtr(object), 0, object)
        return property
    end
    local property = import("PlainValue", '(Count=3, Label="a,b", Position=(X=1.5f), Color=Blue, bWhole=True)')
    local plain = object.PlainValue
    same({ plain.Count, plain.Label:ToString(), plain.Position.X, plain.Color, plain.bWhole and 1 }, "3 a,b 1.5 2 1")
    assert(property:IsA(PropertyTypes.StructProperty) and property:GetStruct():GetFullName() == plain:GetFullName())
    raises("'x' cannot be read as the IntProperty", import, "IntValue", "x")

    local enum = StaticFindObject("/Script/Sandbox.ESandboxColor")
    enum:InsertIntoNames("Pink", 1, 1, true)
    same({ enum:GetNameByValue(1):ToString(), enum:GetNameByValue(2):ToString() }, "Pink Green")
    enum:RemoveFromNamesAt(1)
    raises("out of range", enum.EditValueAt, enum, 99, 1)

    local seen = 0
    ForEachUObject(function(other) seen = seen + (other == object and 1 or 0) end)
    same(seen, 1)
end)

that("custom properties", function()
    local object = new_probe()
    local function register(name, class, offset, element)
        RegisterCustomProperty({
            Name = name, Type = PropertyTypes[class], BelongsToClass = "/Script/Sandbox.SandboxObject",
            OffsetInternal = offset, ArrayProperty = { Type = PropertyTypes[element] },
        })
    end
    assert(not object.Alias:IsValid())
    register("Alias", "FloatProperty", object:Reflection():GetProperty("FloatValue"):GetOffset_Internal())
    register("Crowd", "ArrayProperty", { Property = "ActorArrayValue", RelativeOffset = 0 }, "ObjectProperty")
    register("Far", "IntProperty", 1 << 20)
    register("Wild", "ObjectProperty", { Property = "Int64Value", RelativeOffset = 0 })
    object.Alias, object.Crowd, object.Int64Value = 2.5, { drone }, 64
    assert(object.FloatValue == 2.5 and object.ActorArrayValue[1] == drone and object.Crowd[1] == drone)
    raises("is outside", function() return object.Far end)
    raises("no such object at offset", function() return object.Wild end)
    register("Numbers", "ArrayProperty", { Property = "ArrayValue" }, "ObjectProperty")
    register("Askew", "ArrayProperty", { Property = "ActorArrayValue", RelativeOffset = -8 }, "ObjectProperty")
    object.ArrayValue = { 1, 2, 3, 4 }
    raises("no such array at offset", function() return object.Numbers end)
    raises("no such array at offset", function() object.Askew = {} end)
    register("Caption", "TextProperty", { Property = "TextValue" })
    register("Words", "ArrayProperty", { Property = "StringArrayValue" }, "StrProperty")
    object.Caption, object.Words = FText("é"), { "a" }
    object.Words[2] = object.Caption:ToString()
    same({ object.TextValue:ToString(), object.StringArrayValue[2]:ToString(), #object.Words }, "é é 2")
    raises("uthunk does not have", register, "Pairs", "MapProperty", 8)

    RegisterCustomProperty({
        Name = "Second", Type = PropertyTypes.IntProperty, BelongsToClass = "/Script/Sandbox.SandboxPlain",
        OffsetInternal = { Property = "Count" },
    })
    object.PlainValue.Second = 6
    same({ object.PlainValue.Count, object.PlainValue.Second, PropertyTypes.Int16Property.Size }, "6 6 2")
end)

print("Values: done\n")
