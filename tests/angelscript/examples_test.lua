-- With tank.as, turnstile.as and ability.as.

test("a tank shares with its neighbours, and then calls its parent", function()
    local tank, other = spawn("OverflowTank"), spawn("OverflowTank")
    same({ ue.find_class("Tank"):get_default().Litres, tank.Litres }, { 5.0, 20.0 })
    tank.Linked = { other, nil, tank, ue.first("BP_Drone_C") }
    local log, litres = logged(tank.Fill, tank, 8)
    same({ litres, tank.Litres, other.Litres }, { 26.0, 26.0, 22.0 })
    has(log, "holds 26")
    same(spawn("Tank"), nil, "an abstract class's instance")
end)

test("a turnstile has its components, and announces each fare", function()
    local gate = spawn("Turnstile")
    same({ gate.RootComponent, gate.Arm.AttachParent }, { gate.Post, gate.Post })
    same({ gate.Arm.bHiddenInGame, gate.Post.bHiddenInGame }, { true, false })
    has(logged(gate.Pass, gate, 2), "12 coins in ", gate:get_name())
    has(logged(gate.Pass, gate, 3), "15 coins in ")
end)

test("an ability has its default, and runs when the engine activates it", function()
    local class = ue.find_class("DashAbility")
    same({ class:get_default().Distance, property_of(class, "Distance").type }, { 600.0, "FloatProperty" })
    raises("abstract", ue.new_object, class)
    local ability, ended = ue.new_object(ue.class("LongDash", { parent = class, defaults = { Distance = 900 } })), 0
    ue.watch("GameplayAbility.K2_EndAbility", function() ended = ended + 1 end)
    has(logged(ability.K2_ActivateAbility, ability), "dash 900.0")
    same(ended, 1)
end)
