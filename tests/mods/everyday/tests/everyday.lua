local library = ue.find_class("SandboxLibrary"):get_default()
local ITEMS = "/Game/Sandbox/DT_Items.DT_Items"

local function static(name)
    return ue.find_class(name):get_default()
end

local function warnings_with(part)
    local count = 0
    for _, line in ipairs(test.log()) do
        count = count + (line:find("^WARN") and line:find(part, 1, true) and 1 or 0)
    end
    return count
end

test("client: an asset loads by any spelling of its path, and stays", function()
    local path = test.asset("/Game/Test/Thing", "SandboxObject", { Tag = 3 })
    local asset = ue.load(path)
    for _, spelling in ipairs({ "/Game/Test/Thing", " /Script/Sandbox.SandboxObject'/Game/Test/Thing.Thing'",
        "SandboxObject /Game/Test/Thing.Thing", [[MyGame\Content\Test\Thing.uasset]], "Content/Test/Thing.uasset",
        [[D:\Exports\MyGame\Content\Test\Thing.uasset]], [[SandboxObject'"/Game/Test/Thing.Thing"']] }) do
        assert(ue.load(spelling) == asset, spelling)
    end
    for mount, file in pairs({ Engine = "Engine/Content/Part", Fishing = "MyGame/Plugins/A/Fishing/Content/Part" }) do
        local declared = test.asset("/" .. mount .. "/Part", "SandboxObject")
        test.equal(ue.load(file):get_path_name(), declared)
    end
    test.collect()
    test.equal(asset.Tag, 3)
    test.equal(ue.load("/Game/Sandbox/BP_Drone"), ue.find_class("BP_Drone_C"))
    test.raises("the game has no asset '/Game/Test/Nothing'", ue.load, "/Game/Test/Nothing")
    test.raises("a path looks like", ue.load, "Thing")
end)

test("client: an actor spawns where it is told to", function()
    local drone = ue.spawn("BP_Drone_C", { 1, 2, 3 }, ue.rotator(0, 90, 0))
    test.equal(drone:K2_GetActorLocation(), { X = 1, Y = 2, Z = 3 })
    test.frames(2)
    assert(drone.Ticks > 0 and ue.spawn("/Game/Sandbox/BP_Chest"):is_a("BP_Chest_C"))
    test.raises("unknown class 'BP_Dron_C'; did you mean", ue.spawn, "BP_Dron_C")
    test.raises("is no class of actors", ue.spawn, "SandboxObject")
    test.raises("bad location: struct Vector has no field 'Q'", ue.spawn, "BP_Drone_C", { Q = 1 })
    assert(ue.player() == ue.first("PlayerController") and ue.player(2) == nil)
    test.raises("players count from 1", ue.player, 0)
end)

test("client: rows are a live map, which the engine agrees with", function()
    local rows, tables = ue.rows(ITEMS), static("DataTableFunctionLibrary")
    local items, sword = ue.load(ITEMS), rows.Sword
    assert(rows == ue.rows(items) and sword == rows.sword and #rows == 2 and rows.Axe == nil)
    rows.Sword, rows.Shield = rows.Shield, rows.Sword
    test.equal({ rows.Sword.Title, rows.Shield.Title, sword.Title }, { "Oak shield", "Iron sword", "Iron sword" })
    local shield = rows.Shield
    rows.Shield = nil
    rows.Axe = shield
    rows.Axe.Ids:add(4)
    rows.Axe = { Title = "Axe" }
    test.equal(rows, { Sword = { Title = "Oak shield", Ids = {} }, Axe = { Title = "Axe", Ids = { 4 } } })
    assert(tables:DoesDataTableRowExist(items, "Axe") and not tables:DoesDataTableRowExist(items, "Shield"))
    test.raises("cannot set the row 'Bow' of DT_Items: struct SandboxOwning has no field 'Titel'", function()
        rows.Bow = { Titel = "Bow" }
    end)
    test.raises("is not a DataTable", ue.rows, ue.player())
    test.raises("the game has no asset '/Game/DT_None'", ue.rows, "/Game/DT_None")

    math.randomseed(7)
    local model, allocations = ue.to_table(rows), nil
    for round = 1, 2 do
        for step = 1, 300 do
            local name = step <= 40 and "Row_" .. step or "Row_" .. math.random(40)
            model[name] = (step <= 40 or math.random(3) > 1) and { Title = "t" .. step, Ids = { step } } or nil
            rows[name] = model[name]
        end
        test.equal(rows, model)
        test.equal(#tables:GetDataTableRowNames(items), #rows)
        for name in pairs(rows) do
            assert(tables:DoesDataTableRowExist(items, name))
            rows[name], model[name] = nil, nil
        end
        collectgarbage()
        test.equal({ #rows, round == 2 and library:LiveAllocations() or nil }, { 0, allocations })
        allocations = library:LiveAllocations()
    end
end)

test("client: undoing a patch brings back all that a place held", function()
    local object, old = test.spawn("SandboxObject"), test.asset("/Game/Test/Old", "SandboxObject", { Tag = 1 })
    object.ObjectValue = static("KismetSystemLibrary"):LoadAsset_Blocking(old)
    object.SoftValue, object.ArrayValue, object.bFlagB = test.asset("/Game/Test/Soft", "SandboxObject"), { 1, 2 }, true
    local id = mod.patch(object, {
        ObjectValue = false, SoftValue = object, ArrayValue = { 9 }, bFlagB = false,
        PlainValue = { Position = { X = 4 } },
    })
    object.bFlagA, object.PlainValue.Count = true, 6
    test.equal({ object.ObjectValue, object.ArrayValue, object.bFlagB, object.PlainValue.Position.X },
        { nil, { 9 }, false, 4 })
    test.collect()
    ue.off(id)
    local soft = ue.load("/Game/Test/Soft")
    test.equal({ object.ObjectValue.Tag, object.ArrayValue, object.bFlagA, object.bFlagB }, { 1, { 1, 2 }, true, true })
    test.equal({ object.PlainValue.Count, object.PlainValue.Position.X }, { 6, 0 })
    object.ObjectValue = nil
    test.collect()
    assert(not ue.find(old), "the old value is still kept")
    test.equal(object.SoftValue, soft)

    test.raises("mod.patch: SandboxObject has no property 'Tga'", mod.patch, object, { IntValue = 1, Tga = 1, Tag = 1 })
    test.equal({ object.IntValue, object.Tag }, { 0, 7 })

    local rows = ue.rows(test.data_table("/Game/Test/DT", "S_Loot", { A = { Count = 1 }, B = { Count = 2 } }))
    local before = ue.to_table(rows)
    id = mod.patch(rows, { A = { Count = 5 }, B = false, C = { Rarity = "Legendary" } })
    test.equal({ rows.A.Count, rows.B, rows.C.Rarity }, { 5, nil, 2 })
    ue.off(id)
    test.equal(rows, before)
end)

test("client: a patch keeps its asset loaded, but nothing of a map's package", function()
    local system, path = static("KismetSystemLibrary"), test.asset("/Game/Test/BP_Foe.BP_Foe_C", "Actor")
    local id = mod.patch(system:LoadAsset_Blocking(path):get_default(), { CustomTimeDilation = 3 })
    local of_map = ue.new_object("SandboxObject", { outer = ue.first("Engine.World"):get_outer(), flags = 0 })
    local map_path = of_map:get_path_name()
    mod.patch(of_map, { Tag = 1 })
    test.collect()
    test.equal({ ue.find(path):get_default().CustomTimeDilation, ue.find(map_path) }, { 3 })
    ue.off(id)
    test.collect()
    test.equal(ue.find(path), nil)
end)

test("client: a Blueprint's fields and entries answer to their authors' names", function()
    local chest, rarity = test.spawn("BP_Chest_C"), ue.enum("E_Rarity")
    for count = 1, 300 do -- until it is compiled
        chest:Fill({ Count = count, ["display name"] = "Gem", Rarity = "very rare" }, "E_Rarity::NewEnumerator3")
        chest.Loot.Count = chest.Loot.count + 1
    end
    local copy = ue.to_table(chest.Loot)
    copy.Count = copy.Count + 1
    chest.Extras = { copy }
    test.equal(chest.Extras[1].Count_2_6B1F0C9A4D2E47A1B3C5D7E9F0A1B2C3, 302)
    test.equal(chest.Loot, { Count = 301, ["Display Name"] = "Gem", Rarity = 1 })
    test.equal({ rarity.Legendary, rarity.NewEnumerator3, rarity[chest.Rarity], rarity[9] }, { 2, 2, "Legendary" })
    test.equal({ library:EchoEnum64("Large"), library:EchoColorArray({ "Blue", "1" }) }, { 1 << 40, { 2, 1 } })
    test.raises("E_Rarity has no entry 'Legendery'; did you mean 'Legendary'?", function()
        chest.Rarity = "Legendery"
    end)
    test.raises("did you mean 'Count'?", function() chest.Loot.Cont = 1 end)
end)

test("client: a write by the author's name outranks the stored name that a save has", function()
    local chest = test.spawn("BP_Chest_C")
    for spelling = 0, 31 do -- each lies elsewhere among the table's keys
        local saved, key = ue.json.decode(ue.json.encode(chest.Loot)), ("count"):gsub("()(.)", function(at, letter)
            return spelling >> at - 1 & 1 == 1 and letter:upper() or letter
        end)
        saved[key] = 100 + spelling
        chest:Fill(saved, 0)
        test.equal(chest.Loot.Count, 100 + spelling)
        saved[key] = spelling
        chest.Loot = saved
        test.equal(chest.Loot.Count, spelling)
    end
end)

test("client: a function with dots in its name can be hooked", function()
    local chest, calls = test.spawn("BP_Chest_C"), 0
    local path = "/Game/Sandbox/BP_Chest.BP_Chest_C:GameplayCue.Chest.Open"
    for _, spelling in ipairs({ path, "BP_Chest_C.GameplayCue.Chest.Open", "GameplayCue.Chest.Open" }) do
        ue.watch(spelling, function() calls = calls + 1 end, { object = chest })
    end
    chest:call(ue.find(path))
    test.equal({ calls, chest.Opened }, { 3, 1 })
    test.raises("not found", ue.signature, "BP_Chest_C.Chest.Open")
end)

test("server: a hooked multicast is sent once", function()
    local chest = test.spawn("BP_Chest_C")
    chest:MulticastOpen(1)
    local id = ue.hook("BP_Chest_C.MulticastOpen", function(_, args) args.Amount = args.Amount * 10 end)
    chest:MulticastOpen(1)
    chest:call(library:MakeCaller(ue.find("/Game/Sandbox/BP_Chest.BP_Chest_C:MulticastOpen"), 0x1B), 10)
    ue.unhook(id)
    test.equal({ chest.Opened, library:MulticastsSent() }, { 111, 3 })
end)

test("client: a misspelt method suggests the right one", function()
    local drone = ue.first("BP_Drone_C")
    test.raises("(method 'TakeHti'); did you mean 'TakeHit'?", function() drone:TakeHti(1) end)
    test.raises("did you mean 'get_name'", function() drone:GetName() end)
    test.raises("did you mean 'length'?", function() drone:K2_GetActorLocation():lenght() end)
    test.raises("did you mean 'dot'?", function() ue.struct("/Script/CoreUObject.Vector"):Dot() end)
    test.raises("did you mean 'add'?", function() drone.Tags:Add("x") end)
    test.equal(drone.TakeHti, nil)
end)

test("client: a deferred hook warns if its class lacks the function", function()
    ue.watch("BP_Drone_C.TakeHti", print, { deferred = true })
    ue.watch("BP_Temp_C.Compute", print, { deferred = true })
    ue.watch("BP_Temp_C.Computer", print, { deferred = true })
    test.equal({ warnings_with("did you mean 'BP_Drone_C.TakeHit'"), warnings_with("BP_Temp_C") }, { 1, 0 })
    library:LoadTempClass(0)
    test.frames(2)
    test.equal({ warnings_with("'BP_Temp_C.Computer' is waiting"), warnings_with("is waiting") }, { 1, 2 })
end)

test("client: text stays on the screen through a change of level", function()
    local label = ue.label({ text = "10 drones", anchor = "top_right", x = -8, size = 20, color = { 1, 0, 0 } })
    ue.notify("Saved", 0.5)
    test.equal(test.screen(), { "Saved", "10 drones" })
    label.text = 9
    test.open_level("Other")
    test.collect()
    test.frames()
    test.equal(test.screen(), { "Saved", "9" })
    test.seconds(0.6)
    test.equal(test.screen(), { "9" })
    test.collect()
    local block = ue.first("/Script/UMG.TextBlock")
    test.equal({ block.Font.Size, block.ColorAndOpacity.SpecifiedColor, block.Slot.LayoutData.Anchors.Minimum.X,
        block.Slot.LayoutData.Offsets.Left }, { 20, { R = 1, G = 0, B = 0, A = 1 }, 1, -8 })
    label.visible = false
    test.equal(test.screen(), {})
    test.raises("bad option 'anchor'", function() label.anchor = "middle" end)
    test.raises("a label has no option 'colour'", ue.label, { colour = {} })
    label:remove()
    for number = 1, 20 do
        ue.notify(number, 0.1)
    end
    test.equal({ #test.screen(), test.screen()[8] }, { 8, "20" })
    test.seconds(0.2)
    test.collect()
    test.equal(ue.first("/Script/UMG.UserWidget"), nil)
end)

test("client: the wheel and a gamepad press keys", function()
    local presses = {}
    for _, key in ipairs({ "MouseScrollUp", "Gamepad_DPad_Up", "Gamepad_LeftShoulder+Gamepad_DPad_Up" }) do
        ue.on_key(key, function() presses[#presses + 1] = key end)
    end
    test.key("MouseScrollUp")
    test.key("MouseScrollDown")
    test.key("Gamepad_DPad_Up")
    test.key("Gamepad_LeftShoulder", true)
    test.key("Gamepad_DPad_Up")
    test.frames(2)
    test.equal(presses, { "MouseScrollUp", "Gamepad_DPad_Up", "Gamepad_LeftShoulder+Gamepad_DPad_Up" })
    test.raises("did you mean 'Gamepad_DPad_Up'", ue.on_key, "Gamepad_DPadUp", print)
end)

test("client: the console opens", function()
    assert(not test.opens_console("F10"))
    ue.enable_console()
    test.collect()
    assert(test.opens_console("F10") and not test.opens_console("F9"))
end)

for _, side in ipairs({ "client", "server" }) do
    test(side .. ": a command runs once, even if it fails", function()
        local runs = {}
        ue.on_command(side, function(arguments)
            runs[#runs + 1] = arguments[1]
            assert(arguments[1] == "well", "as it should")
        end)
        test.expect_error("as it should")
        ue.exec(side .. " well")
        ue.exec(side .. " badly")
        test.equal(runs, { "well", "badly" })
    end)
end

test("server: text goes to the log, and players are those who have joined", function()
    ue.label("unseen").text = "still"
    ue.notify("Round over")
    ue.enable_console()
    test.frames(2)
    assert(test.log()[1]:find("Round over", 1, true) and #test.log() == 1 and ue.player() == nil)
    test.equal(test.join(), ue.player())
end)

test("ue3: actors, patches and names", function()
    local drone = ue.spawn("Sandbox.Drone", { 1, 2, 3 })
    local id = mod.patch(drone, { Health = 5 })
    test.equal({ drone.Location, drone.Health, library:EchoByteEnum("Blue") }, { { X = 1, Y = 2, Z = 3 }, 5, 2 })
    ue.off(id)
    test.equal({ drone.Health, ue.load("Sandbox.Drone") }, { 100, drone:get_class() })
    test.raises("UE3 has no UMG", ue.label)
    test.raises("UE3 does not tell mods of the wheel", ue.on_key, "MouseScrollUp", print)
end)
