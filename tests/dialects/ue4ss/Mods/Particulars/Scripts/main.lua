-- Where UE4SS's source says something else than its manual does, or more.

local check = require("check")
local that, same, raises, library, new_probe = check.that, check.same, check.raises, check.library, check.new_probe

local drone = FindFirstOf("BP_Drone_C")
local class = StaticFindObject("/Script/Sandbox.SandboxObject")

---@param name string
---@return userdata
local function property(name)
    return class:Reflection():GetProperty(name)
end

that("searches take the required flags first, and an exact class unless told otherwise", function()
    local default, defaults = EObjectFlags.RF_ClassDefaultObject, drone:GetClass():GetCDO()
    assert(FindObject("BP_Drone_C", nil, default) == defaults and FindObject("BP_Drone_C", nil, nil, default) == drone)
    same({ #FindObjects(0, "BP_Drone_C", nil, default), #FindObjects(nil, "BP_Drone_C", nil, 0, default) }, "1 10")
    local all = #FindAllOf("Actor")
    same({ #FindObjects(0, "Actor", nil, 0, default), #FindObjects(0, "Actor", nil, 0, default, 1) }, "0 0")
    same({ #FindObjects(0, "Actor", nil, 0, default, false), #FindObjects(0, "Actor", nil, 0, default, 0) },
        all .. " " .. all)
    assert(FindObject(drone:GetClass(), -1, "BP_Drone_C_0", true) == drone)
    assert(StaticFindObject("/Script/Sandbox.SandboxObject", nil, "ignored") == class)
    local visits = 0
    ForEachUObject(function()
        visits = visits + 1
        return true
    end)
    assert(visits > all)
end)

that("reading an enum property makes a global", function()
    local object = new_probe()
    assert(Enum_Enum8Value == nil and object.Enum8Value and Enum_Enum8Value["ESandboxEnum8::Large"] == 200)
    assert(object.ByteEnumValue and Enum_ByteEnumValue == nil)
    library:EchoEnum8(0)
    local first = Enum_ReturnValue
    library:EchoEnum32(0)
    assert(first["ESandboxEnum8::Large"] and not Enum_ReturnValue["ESandboxEnum8::Large"])
    property("Enum8Value"):GetEnum():InsertIntoNames("ESandboxEnum8::Added", 7, 0)
    same({ object.Enum8Value, Enum_Enum8Value["ESandboxEnum8::Added"] }, "0 7")
end)

that("a fixed array is its first element", function()
    local object = new_probe()
    local raw = ue.find(object:GetFullName())
    object.FixedValue = { 1, 2, 3 }
    object.FixedValue, object.FixedVectors = 9, { Y = 2 }
    object.FixedVectors.X = 1
    property("FixedValue"):ImportText("5", property("FixedValue"):ContainerPtrToValuePtr(object, 2), 0, object)
    same(raw.FixedValue, "9 2 5 0")
    same({ object.FixedValue, raw.FixedVectors[1].X, object.FixedVectors.Y, raw.FixedVectors[2].Y }, "9 1.0 2.0 0.0")
    same({ library:EchoBig({ Values = 4 }).Values, property("FixedVectors"):GetStruct():GetFName():ToString() },
        "4 Vector")
    raises("out of range", property("FixedValue").ImportText, property("FixedValue"), "1",
        property("FixedValue"):ContainerPtrToValuePtr(object, 4))
end)

that("an integer is cut to its width", function()
    local object = new_probe()
    object.Int8Value, object.IntValue, object.UInt32Value, object.Enum8Value = 200, 0xFFFFFFFF, -1, 257
    object.ArrayValue, object.PlainValue = { 1 << 32 | 5 }, { Count = 1 << 31 }
    same({ object.Int8Value, object.IntValue, object.UInt32Value, object.Enum8Value }, "-56 -1 4294967295 1")
    same({ object.ArrayValue[1], object.PlainValue.Count, library:EchoInt(0x80000001) }, "5 -2147483648 -2147483647")
end)

that("what is not there", function()
    local object = new_probe()
    assert(drone.Nope.Health == nil and drone.Nope.get == nil and drone.Nope:GetAddress() == 0)
    drone.Nope.Health = 1
    assert(object.VectorValue.NoNameOfTheGame == nil)
    object.VectorValue.NoNameOfTheGame = 1
    raises("has no property 'Pitch'", function() return object.VectorValue.Pitch end)
    raises("has no property 'Pitch'", function() object.VectorValue.Pitch = 1 end)
    assert(object.ActorClassValue:type() == "UClass" and not object.ActorClassValue:GetCDO():IsValid())
    assert(not StaticFindObject("/Script/CoreUObject.Object"):GetSuperStruct():IsChildOf(class))
end)

that("mods tell wrappers apart by their methods", function()
    local object = new_probe()
    local param = library:EchoArray({ 1 })[1]
    for _, value in ipairs({ FName("a"), FString("a"), object.WeakValue, object.SoftValue, param }) do
        assert(value.IsValid == nil, value:type())
    end
    assert(object.MapValue:IsValidField() and object.ArrayValue:GetAddress() == object.ArrayValue:GetArrayAddress())
    local kinds = {}
    for index, name in ipairs({ "Int", "Class", "Bool", "Vector", "Enum8", "Array", "Map", "Interface" }) do
        local found = property(name .. "Value")
        kinds[index] = found:type() .. (found.GetInner and "+" or "")
    end
    same(kinds, "Property ObjectProperty BoolProperty StructProperty EnumProperty ArrayProperty+ Property "
        .. "InterfaceProperty")
    same({ object.SoftValue:type(), object.OnPing:type(), object.OnSparsePing:type() },
        "TSoftObjectPtrUserdata MulticastDelegateProperty MulticastSparseDelegateProperty")
    assert(object.OnSparsePing:GetBindings() == nil and #object.OnPing:GetBindings() == 0)
end)

that("properties", function()
    local object, vector = new_probe(), property("VectorValue")
    same(property("InterfaceValue"):GetInterfaceClass():GetFullName(), "Class /Script/Sandbox.SandboxInterface")
    same(object:Reflection():GetProperty("arrayvalue"):GetInner():GetFullName(),
        "IntProperty /Script/Sandbox.SandboxObject:ArrayValue.ArrayValue")
    same(object.VectorValue:GetProperty():GetFullName(), "StructProperty /Script/Sandbox.SandboxObject:VectorValue")
    assert(object.VectorValue:GetPropertyAddress() == vector:GetAddress())
    assert(object:Reflection().ReflectedObject == object)
    assert(vector:GetStruct():IsMappedToProperty() and not vector:GetStruct():IsMappedToObject())
    assert(not StaticFindObject("/Script/CoreUObject.Vector"):IsMappedToProperty())
    for name, text in pairs({
        MapValue = "((a, 1), (b,2))", IntValue = "-2.9", TextValue = 'NSLOCTEXT("a", "b", "c")',
        StringArrayValue = [[("a\"),", "b\n")]], ActorArrayValue = "(None,BP_Drone_C_0)",
    }) do
        property(name):ImportText(text, property(name):ContainerPtrToValuePtr(object), 0, object)
    end
    same({ object:FindInMap("b"), object.IntValue, object.TextValue:ToString(), #object.ActorArrayValue }, "2 -2 c 2")
    same(object.StringArrayValue[1]:ToString() .. object.StringArrayValue[2]:ToString(), 'a"),b\n')
    assert(object.ActorArrayValue[2] == drone)
end)

that("a function runs on the object that it was read from", function()
    local first, second = new_probe(), new_probe()
    first.Touch(second)
    first:Touch("surplus", 2)
    second:CallFunction(first.Touch)
    same({ first.Touches, second.Touches }, "2 1")
    local system = StaticFindObject("/Script/Engine.Default__KismetSystemLibrary")
    assert(system:GetPropertyValue("IsValid")(system, CreateInvalidObject()) == false)
    first.OnPing:Add(second, "Touch")
    first.OnPing:Broadcast(1)
    same(second.Touches, 2)
end)

that("maps", function()
    local object, out = new_probe(), {}
    library:CopyMap({ [FName("a")] = 3 }, out)
    same(select(2, next(out.Out)):get(), 3)
    object.StringMapValue:Add("k", { Title = "t", Ids = { 1 } })
    object.StringMapValue:Add("k", { Title = "u" })
    same(#object.StringMapValue:Find("k"):get().Ids, 0)
    ue.class("NullHolder", { properties = { { "Actors", "map<name, Actor>" } } })
    local actors = StaticConstructObject(FindObject("Class", "NullHolder"), object).Actors
    actors:Add("added", nil)
    actors:Add("cleared", drone)
    actors:Find("cleared"):set(nil)
    assert(#actors == 2 and actors:Contains("added") and not actors:Find("cleared"):get():IsValid())
end)

that("a function's flags", function()
    local EXEC, NET, NATIVE, SERVER = 0x200, 0x40, 0x400, 0x200000
    local object = new_probe()
    local ping, hit = object.ServerPing, drone.TakeHit
    local flags = hit:GetFunctionFlags()
    RegisterHook(hit:GetFullName(), function() end)
    hit:SetFunctionFlags(flags | EXEC)
    assert(hit:GetFunctionFlags() == flags | EXEC and drone:ProcessConsoleExec("TakeHit 40", nil, drone))
    same(drone.Health, 60)
    raises("0x400 of", hit.SetFunctionFlags, hit, flags | NATIVE)
    raises("0x40 of", hit.SetFunctionFlags, hit, flags | NET)
    object.bIsClient = true
    object:ServerPing(1)
    ping:SetFunctionFlags(ping:GetFunctionFlags() & ~(NET | SERVER))
    object:ServerPing(2)
    same({ object.RemoteCalls, object.PingTotal }, "1 2")
end)

that("exports", function()
    local name = package.config:sub(1, 1) == "/" and "getpid" or "GetCurrentProcessId"
    assert(LoadExport(name) ~= 0 and LoadExport("NoSuchSymbol") == 0)
end)

print("Particulars: done\n")
