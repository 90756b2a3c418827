-- Weak, lazy, soft and interface references, delegates, and optionals.

test.from_ue4("a reference that does not keep its object reads as nil once that is destroyed", function()
    local object, drone = new_probe(), library:SpawnDrone()
    object.WeakValue, object.LazyValue, object.SoftValue = drone, drone, drone
    same({ object.WeakValue, object.LazyValue, object.SoftValue }, { drone, drone, drone })
    destroy(drone)
    same({ object.WeakValue, object.LazyValue, object.SoftValue }, {})
    library:CollectGarbageNow()
    library:SpawnDrone()
    same({ object.WeakValue, object.LazyValue, object.SoftValue }, {})
end)

test.from_ue4("a soft reference takes a path, which need not be loaded yet", function()
    local object, drone = new_probe(), ue.first(own "BP_Drone_C")
    same(library:EchoSoft(drone:get_path_name()), drone)
    object.SoftClassValue = own "/Game/Sandbox/BP_Temp.BP_Temp_C"
    same(object.SoftClassValue, nil)
    local class = library:LoadTempClass(0)
    same(object.SoftClassValue, class)
    object.SoftClassValue = nil
    same(object.SoftClassValue, nil)
    library:UnloadTempClass()
    library:CollectGarbageNow()
    raises("'Actor' is not an object's path", library.EchoSoft, library, "Actor")
end)

test("classes and interfaces are checked", function()
    local object = new_probe()
    object.ActorClassValue = ue.find_class("Pawn")
    raises("is not a subclass of Actor", function() object.ActorClassValue = object:get_class() end)
    raises("is not a SandboxInterface", function() object.InterfaceValue = library end)
    same({ object.ActorClassValue, object.InterfaceValue }, { ue.find_class("Pawn") })
end)

test("a delegate names an object and one of its functions", function()
    local object, target = new_probe(), new_probe()
    same(object.DelegateValue, { func = "None" })
    object.DelegateValue = { object = target, func = "addtototal" }
    object:FireDelegate(5)
    same({ object.DelegateValue, target.PingTotal }, { { object = target, func = "AddToTotal" }, 5 })
    local function refused(part, value)
        raises(part, function() object.DelegateValue = value end)
    end
    refused("delegate target has no function 'Nope'", { object = target, func = "Nope" })
    refused("delegate target has no function 'Tag'", { object = target, func = "Tag" })
    refused("delegate target has no function 'None'", { func = "None" })
    refused("table expected, got function", print)
    object.DelegateValue = nil
    object:FireDelegate(5)
    same(target.PingTotal, 5)
end)

-- Sparse delegates came with 4.23, and field paths with 4.25.
local has_sparse = new_probe().OnSparsePing ~= nil

for _, name in ipairs(is_ue3 and {} or { "OnPing", has_sparse and "OnSparsePing" or nil }) do
    test(name .. ": add, remove, clear and broadcast", function()
        local object, a, b = new_probe(), new_probe(), new_probe()
        local event = object[name]
        event:add(a, "AddToTotal")
        event:add({ object = a, func = "AddToTotal" })
        event:add({ object = b, func = "AddToTotal" })
        object:FirePing(1)
        event:broadcast(10)
        same({ #event, a.PingTotal, b.PingTotal }, { 2, 11, 11 })
        raises("number expected, got table", event.broadcast, event, {})
        raises("has no function 'Nope'", event.add, event, a, "Nope")

        event:remove(a, "AddToTotal")
        same(ue.to_table(event), { { object = b, func = "AddToTotal" } })
        event:add(a, "AddToTotal")
        ue.watch("SandboxObject.AddToTotal", function() event:clear() end)
        event:broadcast(100)
        object:FirePing(1000)
        same({ #event, a.PingTotal, b.PingTotal }, { 0, 111, 111 })
        test.leaks_nothing(function()
            event:add(a, "AddToTotal")
            event:clear()
        end)
    end)
end

test.from_ue4("only an inline multicast delegate can be assigned", function()
    local object, other = new_probe(), new_probe()
    other.OnPing = { { object = other, func = "AddToTotal" } }
    object.OnPing = other.OnPing
    object:FirePing(3)
    same(other.PingTotal, 3)
    raises(has_sparse and "use its :add()" or "has no property", function() object.OnSparsePing = {} end)
end)

local test_field_paths = library.EchoFieldPath and test or type
test_field_paths("a field path names the class that declares the field", function()
    same(library:EchoFieldPath(own "BP_Drone_C.tags"), own "/Script/Engine.Actor:Tags")
    raises("Actor has no property 'Nope'", library.EchoFieldPath, library, "Actor:Nope")
    raises("is not a field's path", library.EchoFieldPath, library, "Tags")
end)

test("nil unsets an optional", function()
    local object = new_probe()
    for _ = 1, kinds.OptionalString and 1 or 0 do
        test.leaks_nothing(function()
            object.OptionalStringValue = "set"
            raises("string expected", function() object.OptionalStringValue = {} end)
            same(object.OptionalStringValue, "set")
            object.OptionalStringValue = nil
        end)
    end
    same(object.OptionalStringValue, nil)
end)
