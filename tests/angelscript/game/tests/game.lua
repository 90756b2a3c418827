local statics = ue.find_class("GameStatics"):get_default()

test("omitted arguments have the engine's defaults", function()
    local seen = {}
    test.stub("Pawn.AddMovementInput", function(_, args) seen.scale = args.ScaleValue end)
    test.stub("PrimitiveComponent.SetCollisionProfileName", function(_, args) seen.updates = args.bUpdateOverlaps end)
    test.stub("KismetSystemLibrary.LineTraceSingle", function(_, args)
        seen.channel, seen.time, seen.red = args.TraceChannel, args.DrawTime, args.TraceColor.R
    end)
    ue.spawn("Hero"):UseDefaults()
    test.equal(seen, { scale = 1, updates = true, channel = 1, time = 5, red = 1 })
end)

test("a pushed input component hears keys and axes", function()
    local hero, axis = ue.spawn("Hero"), 0
    test.stub("PlayerController.GetInputAnalogKeyState", function() return axis end)
    hero:Listen(ue.first("PlayerController"))
    test.key("SpaceBar")
    test.key("Enter")
    axis = 0.5
    test.frames(1)
    test.equal(hero.Heard, "SpaceBar0.5")
end)

test("an enhanced action starts once", function()
    local hero, action = ue.spawn("Hero"), ue.new_object("InputAction", { name = "Leap" })
    local state = hero:ListenFor(ue.first("PlayerController"), action)
    test.frames(2)
    test.equal(hero.Heard, "")
    state.ActionInstanceData[action].TriggerEvent = ue.enum("ETriggerEvent").Triggered
    test.frames(3)
    test.equal(hero.Heard, "Leap 2")
end)

test("a world's subsystem ticks, and the next world has another", function()
    local score = statics:Score()
    local before = score.Ticks
    score.Points = score.Points + 1
    test.frames(3)
    test.equal({ statics:Score().Points, score.Ticks - before }, { 11, 3 })
    test.open_level()
    test.equal(statics:Score().Points, 10)
end)

test("a bound widget is made if there is no design", function()
    statics:ShowBadge()
    test.equal(test.screen(), { "shown" })
end)

test("assets and the rows of a table are loaded", function()
    test.data_table("/Game/DT_Prices", "Price", { Axe = { Gold = 5 } })
    test.asset("/Game/Cone", "StaticMesh")
    test.equal({ statics:PriceOf("Axe"), statics:PriceOf("Bow"), statics:Cone():get_name() }, { 5, -1, "Cone" })
end)

test("a trace by channel reaches the engine with its parameters", function()
    local hero, seen = ue.spawn("Hero"), nil
    local hook = ue.watch("KismetSystemLibrary.LineTraceSingle", function(_, _, _, goal, channel, is_complex, ignored)
        seen = { goal.Z, channel, is_complex, #ignored, ignored[1] == hero }
    end)
    statics:Look(hero, "ECC_Camera")
    ue.unhook(hook)
    test.equal(seen, { 9, 1, true, 1, true })
end)
