local function static(class)
    return ue.find_class(class):get_default()
end
local function new(class, outer)
    return ue.new_object(class, { outer = outer })
end
local library, system, statics = static("SandboxLibrary"), static("KismetSystemLibrary"), static("GameplayStatics")
local tables, game = static("DataTableFunctionLibrary"), ue.first("GameInstance")
local is_ue4 = system:GetEngineVersion():find("^4%.")
local has_sparse_delegates = ue.find_class("SparseDelegateFunction")

local function player(index)
    return statics:GetPlayerController(game, index or 0)
end

local function get_asset(path)
    local package, name = path:match("(.*)%.(.*)")
    local data = is_ue4 and { ObjectPath = path } or { PackageName = package, AssetName = name }
    return static("AssetRegistryHelpers"):GetAsset(data)
end

local function show_text(text, z_order)
    local class = get_asset(test.asset("/Game/UI/WBP_" .. text .. ".WBP_" .. text .. "_C", "UserWidget"))
    local widget = static("WidgetBlueprintLibrary"):Create(game, class, nil)
    if widget then
        local block = new("TextBlock", widget)
        widget.WidgetTree.RootWidget, block.Text = block, text
        widget:AddToViewport(z_order)
    end
    return widget
end

if system:IsDedicatedServer(game) then
    test("a server has no viewport and no player, and shows nothing", function()
        test.equal({ ue.first("GameEngine").GameViewport, ue.first("LocalPlayer"), ue.first("PlayerController") }, {})
        test.equal({ show_text("Hello", 0), test.screen() }, { nil, {} })
    end)

    test("a server's console reaches the game mode, and players join it", function()
        local heard = {}
        ue.hook("GameModeBase.K2_PostLogin", function(_, args) heard[#heard + 1] = args.NewPlayer end)
        system:ExecuteConsoleCommand(game, "nothing", nil)
        test.equal(library:TakeConsoleOutput(), "Command not recognized: nothing\n")
        local guest = test.join()
        test.equal({ heard, player(), guest:IsLocalController() }, { { guest }, guest, false })
    end)
    return
end

test("a declared asset is loaded on request, afresh after it is collected", function()
    local path = test.asset("/Game/Data/Tuning", "SandboxObject", { IntValue = 5, StringValue = "five" })
    test.equal({ ue.find(path), get_asset("/Game/Data/Other.Other") }, {})
    local asset = get_asset(path)
    test.equal({ asset:get_path_name(), asset.IntValue, asset.StringValue }, { "/Game/Data/Tuning.Tuning", 5, "five" })
    asset.IntValue = 6
    test.collect()
    test.equal({ asset:is_valid(), get_asset(path).IntValue }, { false, 5 })
    test.raises("cannot declare", test.asset, "Tuning", "SandboxObject")
    test.raises("cannot declare", test.asset, "/Game/Data/Drone", "Actor")
end)

test("soft paths lead to assets and to Blueprint classes", function()
    local path = test.asset("/Game/Bots/BP_Bot.BP_Bot_C", "Actor", { InitialLifeSpan = 3 })
    test.equal(ue.find("/Game/Data/Tuning.Tuning"), nil)
    if system.LoadAsset_Blocking then
        local class = system:LoadClassAsset_Blocking(path)
        test.equal({ class:get_super():get_name(), test.spawn(class).InitialLifeSpan }, { "Actor", 3 })
        test.equal(system:Conv_SoftClassPathToSoftClassRef(system:MakeSoftClassPath(path)), class)
        local items = system:LoadAsset_Blocking("/Game/Sandbox/DT_Items.DT_Items")
        local items_path = system:MakeSoftObjectPath("DataTable'/Game/Sandbox/DT_Items.DT_Items'")
        test.equal({ items:get_name(), system:Conv_SoftObjPathToSoftObjRef(items_path) }, { "DT_Items", items })
    end
    assert(static("AssetRegistryHelpers"):GetAssetRegistry():is_a("AssetRegistryImpl"))
end)

test("a table owns its rows, and keeps what they refer to", function()
    local path = test.data_table("/Game/Data/DT_Plain", "SandboxPlain", { Bow = { Count = 2 }, Axe = { Count = 7 } })
    local table = get_asset(path)
    test.equal(tables:GetDataTableRowNames(table), { "Axe", "Bow" })
    test.equal(tables:GetDataTableColumnAsString(table, "Count"), { "7", "2" })
    assert(tables:DoesDataTableRowExist(table, "bow") and not tables:DoesDataTableRowExist(table, "Cow"))

    local target = statics:SpawnObject(ue.find_class("SandboxObject"), game)
    ue.rows(table).Axe.Target = target
    test.collect()
    assert(target:is_valid())

    local counts = {}
    for index = 1, 3 do
        local items = get_asset("/Game/Sandbox/DT_Items.DT_Items")
        test.collect()
        assert(not items:is_valid())
        counts[index] = library:LiveAllocations()
    end
    test.equal(counts[3], counts[2])
end)

test("a pak's contents are loaded on request, and again after a collection", function()
    local path = "/Game/Mods/Lamps/ModActor.ModActor_C"
    assert(io.open(system:GetProjectContentDirectory() .. "Paks/LogicMods/Lamps.pak")):close()
    for _ = 1, 2 do
        test.equal(ue.find(path), nil)
        local actor, calls = library:NewObject(get_asset(path)), 0
        local hook = ue.hook(path .. ":PreBeginPlay", function() calls = calls + 1 end)
        test.collect()
        actor:PreBeginPlay()
        test.equal({ calls, actor.Best, actor.RootComponent }, { 1, { Watts = 60, Maker = "Lumen" }, actor.Bulb })
        test.equal(actor.Bulb:get_name(), "Bulb")
        test.equal(tables:GetDataTableColumnAsString(actor.Catalog, "Watts"), { "25", "400" })
        ue.unhook(hook)
        actor:K2_DestroyActor()
        test.collect()
    end
end)

test("the screen shows what was built, until the level changes", function()
    test.equal(static("WidgetBlueprintLibrary"):Create(game, ue.find_class("UserWidget"), nil), nil)
    local front, back = show_text("Front", 5), show_text("Back", 1)
    test.equal(test.screen(), { "Back", "Front" })
    local block = front.WidgetTree.RootWidget
    block.Text, back.Visibility = "Unseen", 1
    test.equal({ test.screen(), block:GetText() }, { { "Back", "Front" }, "Front" })
    block:SetText("Seen")
    back:SetVisibility(1)
    test.equal(test.screen(), { "Seen" })

    local canvas, border, box = new("CanvasPanel", back), new("Border", back), new("VerticalBox", back)
    back:RemoveFromParent()
    back.WidgetTree.RootWidget = canvas
    local slot = canvas:AddChildToCanvas(border)
    slot:SetPosition({ X = 3, Y = 4 })
    test.equal({ slot.LayoutData.Offsets.Top, slot:GetSize().X, border:AddChild(box).Content }, { 4, 100, box })
    test.equal({ border:AddChild(new("TextBlock", back)), box:AddChild(canvas) }, {})
    back:SetVisibility(0)
    back:AddToViewport(9)
    for _, text in ipairs({ "One", "Two" }) do
        box:AddChildToVerticalBox(new("TextBlock", back)).Content:SetText(text)
    end
    test.equal(test.screen(), { "Seen", "One", "Two" })
    test.equal({ box:RemoveChild(box:GetChildAt(0)), test.screen() }, { true, { "Seen", "Two" } })
    box:ClearChildren()
    test.collect()
    test.equal({ test.screen(), back:IsInViewport() }, { { "Seen" }, true })
    test.open_level("Next")
    test.equal({ test.screen(), front:IsInViewport() }, { {}, false })
end)

test("a key is just pressed for one frame, and the wheel is never down", function()
    local function states(key)
        local it, own = { KeyName = key }, player()
        return { own:IsInputKeyDown(it), own:WasInputKeyJustPressed(it), own:WasInputKeyJustReleased(it) }
    end
    local pad, wheel = "Gamepad_FaceButton_Bottom", "MouseScrollUp"
    library:InputKey(pad, true)
    library:InputKey(wheel, true)
    test.equal(states(pad), { false, false, false })
    library:RunFrames(1)
    test.equal({ states(pad), states(wheel) }, { { true, true, false }, { false, true, true } })
    test.frames(2)
    test.equal({ states(pad), states(wheel) }, { { true, false, false }, { false, false, false } })
    test.key(pad, false)
    test.equal(states(pad), { false, false, true })
end)

test("the console and the cheats are there to be switched on", function()
    local engine, controller = ue.first("GameEngine"), player()
    system:ExecuteConsoleCommand(game, "god", nil)
    test.equal({ test.opens_console("Tilde"), library:TakeConsoleOutput() }, { false, "Command not recognized: god\n" })
    engine.GameViewport.ViewportConsole = new(engine.ConsoleClass, engine.GameViewport)
    controller.CheatManager = new(controller.CheatClass, controller)
    test.equal({ test.opens_console("Tilde"), test.opens_console("F10") }, { true, false })
    for _, line in ipairs({ "god", "slomo 0.5", "summon BP_Chest_C" }) do
        system:ExecuteConsoleCommand(game, line, nil)
    end
    test.equal({ controller.Pawn.bCanBeDamaged, ue.first("WorldSettings").TimeDilation }, { false, 0.5 })
    ue.first("BP_Chest_C"):K2_DestroyActor()
end)

test("the camera looks along a line that hits the nearest actor", function()
    local maths, camera = static("KismetMathLibrary"), player().PlayerCameraManager
    local near, far = test.spawn("Actor"), test.spawn("Actor")
    player().Pawn:K2_SetActorLocation({ Z = 1000 }, false, {}, false)
    near:K2_SetActorLocation({ Y = 300, Z = 1000 }, false, {}, false)
    far:K2_SetActorLocation({ Y = 600, Z = 1000 }, false, {}, false)
    local function trace(yaw, ignored)
        player():SetControlRotation({ Yaw = yaw })
        local start = camera:GetCameraLocation()
        local finish = start + maths:Multiply_VectorInt(maths:GetForwardVector(camera:GetCameraRotation()), 5000)
        local _, hit = system:LineTraceSingle(game, start, finish, 0, false, ignored, 0, {}, true, {}, {}, 0)
        local handle = hit.HitObjectHandle or hit
        return { handle.Actor or handle.ReferenceObject, math.floor(hit.Distance + 0.5) }
    end
    test.equal({ trace(90, {}), trace(90, { near }), trace(0, {}) }, { { near, 250 }, { far, 550 }, { nil, 0 } })
end)

test("a level is opened with the game's own classes, each with subobjects of its own", function()
    local hero = get_asset(test.asset("/Game/BP_Hero.BP_Hero_C", "Character"))
    local classes = { pawn = hero }
    local parents = { controller = "PlayerController", game_mode = "GameModeBase", viewport = "GameViewportClient" }
    for role, parent in pairs(parents) do
        classes[role] = get_asset(test.asset(("/Game/BP_%s.BP_%s_C"):format(role, role), parent))
    end
    test.open_level("Arena", classes)
    local second = statics:CreatePlayer(game, -1, true)
    test.equal({
        pawn = player().Pawn:get_class(), controller = second:get_class(),
        game_mode = statics:GetGameMode(game):get_class(), viewport = ue.first("GameEngine").GameViewport:get_class(),
    }, classes)
    test.equal({ player(1), second.Player.ControllerId, statics:CreatePlayer(game, 1, true) }, { second, 1 })
    for _, pawn in ipairs({ player().Pawn, second.Pawn, hero:get_default() }) do
        local movement = pawn.CharacterMovement
        test.equal({ movement:get_outer(), movement:get_name() }, { pawn, "CharMoveComp" })
        test.equal({ movement.MaxWalkSpeed, pawn.RootComponent:get_outer() }, { 600, pawn })
        test.equal(pawn.Mesh.AttachParent, pawn.RootComponent)
    end
    local pawn = second.Pawn
    test.equal({ pawn.CharacterMovement.CharacterOwner, statics:GetGameMode(game).DefaultPawnClass }, { pawn, hero })
    statics:RemovePlayer(second, true)
    test.equal({ second:is_valid(), pawn:is_valid(), #game.LocalPlayers }, { false, false, 1 })
    test.open_level("Map", {})
    test.equal(player().Pawn:get_class():get_name(), "DefaultPawn")
end)

test("the chest has a Blueprint's oddities, and says that it is destroyed", function()
    local chest, destroyed = library:NewObject(ue.find_class("BP_Chest_C")), nil
    chest:call("GameplayCue.Chest.Open")
    chest:MulticastOpen(4)
    chest:Fill({ ["Display Name_5_0D4E8A2C6F1B43579A8B7C6D5E4F3A2B"] = "Gold" }, 2)
    test.equal({ chest.Opened, chest.Loot["Display Name_5_0D4E8A2C6F1B43579A8B7C6D5E4F3A2B"] }, { 5, "Gold" })
    test.equal(ue.find("/Game/Sandbox/E_Rarity.E_Rarity").DisplayNameMap.NewEnumerator3, "Legendary")
    if has_sparse_delegates then
        local watcher = test.spawn(get_asset("/Game/Mods/Lamps/ModActor.ModActor_C"))
        ue.hook("ModActor_C.Notice", function(_, args) destroyed = args.Who:get_name() end)
        chest.OnDestroyed:add(watcher, "Notice")
        local name = chest:get_name()
        chest:K2_DestroyActor()
        test.equal(destroyed, name)
    end
end)
