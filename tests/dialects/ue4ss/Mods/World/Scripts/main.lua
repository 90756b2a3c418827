local UEHelpers = require("UEHelpers")
local check = require("check")
local input = require("uthunk.input")
local that, same, raises, library = check.that, check.same, check.raises, check.library

that("UEHelpers", function()
    assert(require("UEHelpers.UEHelpers") == UEHelpers)
    local player, world = UEHelpers:GetPlayerController(), UEHelpers.GetWorld()
    assert(player:IsLocalPlayerController() and UEHelpers.GetPlayer():IsPlayerControlled())
    assert(UEHelpers.GetGameplayStatics(true):GetPlayerController(UEHelpers.GetWorldContextObject(), 0) == player)
    assert(UEHelpers.GetGameInstance():GetWorld() == world and UEHelpers.GetGameViewportClient().World == world)
    assert(UEHelpers.GetGameModeBase().GameState == UEHelpers.GetGameStateBase() and not library:GetWorld():IsValid())
    assert(UEHelpers.GetAllPlayers()[1] == player.Pawn and UEHelpers.GetWorldSettings().TimeDilation == 1)
    assert(UEHelpers:FindFName("no such name") == NAME_None and UEHelpers.FindOrAddFName("new name") ~= NAME_None)
    assert(not UEHelpers.GetActorFromHitResult({}):IsValid() and UEHelpers.GetGameMapsSettings():IsValid())
    local holder = check.new_probe()
    holder.WeakValue = player
    assert(UEHelpers.GetActorFromHitResult({ HitObjectHandle = { ReferenceObject = holder.WeakValue } }) == player)
    same(UnrealVersion:IsAtLeast(5, 0), not UnrealVersion.IsBelow(5, 0))
    assert(UnrealVersion.IsEqual(UnrealVersion.GetMajor(), UnrealVersion:GetMinor()) and UnrealVersion.IsAbove(4, 9))
end)

that("making objects", function()
    local class, noticed = StaticFindObject("/Script/Sandbox.SandboxObject"), nil
    NotifyOnNewObject("/Script/Sandbox.SandboxObject", function(object)
        noticed = object
        return true
    end)
    local first = StaticConstructObject(class, UEHelpers.GetEngine(), FName("Made"), EObjectFlags.RF_Transient)
    first.Tag = 9
    local second = StaticConstructObject(class, first, 0, 0, 0, false, false, first)
    assert(noticed == first and second.Tag == 9 and second:GetOuter() == first and first:GetFName() == FName("Made"))
    same({ StaticConstructObject(class, first, 0, first).Tag, StaticConstructObject(class, first, nil, 0, first).Tag },
        "9 7")
    local flags, internal = EObjectFlags, EInternalObjectFlags
    local kept = {
        StaticConstructObject(class, first, 0, flags.RF_Transactional, internal.GarbageCollectionKeepFlags),
        StaticConstructObject(class, first, 0, 0, internal.Native),
        StaticConstructObject(class, first, 0, flags.RF_MarkAsNative),
    }
    library:CollectGarbageNow()
    assert(not second:IsValid() and kept[1]:HasAnyFlags(flags.RF_Transactional) and kept[2]:IsValid())
    assert(kept[3]:HasAnyInternalFlags(internal.Native) and not kept[3]:HasAnyInternalFlags(internal.Async))
    local drone = UEHelpers.GetWorld():SpawnActor(FindFirstOf("BP_Drone_C"):GetClass(), { Z = 5 }, { Yaw = 90 })
    same(drone:K2_GetActorLocation().Z, 5)
    assert(drone:K2_GetActorLocation().length == nil)
    assert(not UEHelpers.GetWorld():SpawnActor(CreateInvalidObject(), {}, {}):IsValid())
end)

that("assets and data tables", function()
    local path = "/Game/Sandbox/DT_Items"
    local tables = StaticFindObject("/Script/Engine.Default__DataTableFunctionLibrary")
    assert(not StaticFindObject(path .. ".DT_Items"):IsValid() and select(2, LoadAsset("/Game/None.None")) == false)
    assert(LoadAsset("/Game/Sandbox/BP_Drone.BP_Drone") == FindFirstOf("BP_Drone_C"):GetClass())
    local items, names = LoadAsset(path), {}
    local sword = items:FindRow("sword")
    same({ items:type(), #items, sword.Title:ToString() }, "UDataTable 2 Iron sword")
    for number = 1, 40 do
        items:AddRow("Copy" .. number, sword)
    end
    items:AddRow("Sword", { Ids = { 1, 2 } })
    items:RemoveRow("Shield")
    raises("string expected", items.AddRow, items, "Bad", { Title = {} })
    tables:GetDataTableRowNames(items, names)
    assert(tables:DoesDataTableRowExist(items, "Copy40") and not tables:DoesDataTableRowExist(items, "Shield"))
    same({ #names, #sword.Ids, items:GetRowMap().Copy7.Title:ToString() }, "41 2 Iron sword")
    items:EmptyTable()
    raises("has left its data table", function() return sword.Ids end)
    assert(items:FindRow("Sword") == nil and #items:GetAllRows() == 0)
end)

that("console commands", function()
    local seen, locals = {}, {}
    RegisterConsoleCommandHandler("give", function(line, arguments, device)
        device:Log(line .. ": " .. table.concat(arguments, "|"))
        return true
    end)
    RegisterConsoleCommandHandler("give", function(_, arguments) return #arguments > 0 end)
    RegisterConsoleCommandHandler("Give", function(_, _, device) return device:Log("capital") == nil end)
    ue.on_command("Sum", function(arguments) return arguments[1] + arguments[2] end)
    RegisterProcessConsoleExecPreHook(function(context, _, words, _, executor)
        local is_last = context:get():IsA("/Script/Engine.GameModeBase")
        local is_first = context:get():IsA("/Script/Engine.GameViewportClient")
        seen[#seen + 1] = executor:get():IsValid() and (is_first or is_last)
            and words[1] .. (is_last and "!" or "") or nil
        return words[1] == "hidden" and is_last or nil
    end)
    RegisterULocalPlayerExecPreHook(function(_, _, line) return true, line ~= "blocked" end)
    RegisterULocalPlayerExecPostHook(function(_, world) locals[#locals + 1] = world:get():GetFName():ToString() end)
    for _, line in ipairs({ [[give  "é b" "" a"b \"c]], "give", "Give", "GIVE", "sum 1 2", "hidden", "blocked" }) do
        ue.exec(line)
    end
    same(library:TakeConsoleOutput():ToString(), [[give  "é b" "" a"b \"c: é b|a"b|"c]]
        .. "\ngive: \nCommand not recognized: give\ncapital\nCommand not recognized: GIVE\n3\n")
    same(seen, "give give give! Give GIVE GIVE! sum hidden hidden! blocked")
    same(locals, "Map Map Map Map Map Map Map")
    same({ select(2, input.enter("sum 4 5")), tostring(input.enter("other")) }, "9 false")

    local player, turns = UEHelpers.GetPlayerController(), {}
    RegisterConsoleCommandHandler("anywhere", function() return table.insert(turns, "viewport") ~= nil end)
    RegisterConsoleCommandGlobalHandler("anywhere", function() return table.insert(turns, "global") == nil end)
    RegisterCallFunctionByNameWithArgumentsPostHook(function(context, line)
        turns[#turns + 1] = line == "anywhere" and context:get():GetClass():GetFName():ToString() or nil
    end)
    assert(player:ProcessConsoleExec("anywhere", nil, player))
    assert(check.new_probe():ProcessConsoleExec("anywhere", nil, player))
    same(turns, "global PlayerController global BP_Probe_C")
end)

local presses = {}

that("keys", function()
    RegisterKeyBind(Key.F5, function() presses[#presses + 1] = "plain" end)
    RegisterKeyBind(Key.F5, { ModifierKey.CONTROL }, function() presses[#presses + 1] = "control" end)
    local id = ue.on_key("ctrl + f5", function() presses[#presses + 1] = "ue" end)
    raises("one of Key expected", RegisterKeyBind, Key.NOPE, print)
    raises("unknown key in 'Ctrl+Nope'", ue.on_key, "Ctrl+Nope", print)
    same({ Key.A, Key.NINE, Key.NUM_ZERO, Key.DIVIDE, Key.F24, Key.OEM_THREE, Key.DEL }, "65 57 96 111 135 192 46")
    input.press("F5")
    input.press("Ctrl+F5")
    ue.off(id)
    same(presses, "plain control ue")
    -- Windows is asked itself, and has no keyboard here.
    for frame, key in ipairs(package.config:sub(1, 1) == "/" and { "F5", "RightControl", "F5", "F5" } or {}) do
        ExecuteInGameThreadAfterFrames(3 * frame, function()
            library:SetKeyDown(key, frame ~= 3)
            same(#presses, frame == 1 and 3 or 4)
        end)
    end
end)

local events = {}

that("engine events", function()
    local function noting(word)
        return function(context, second)
            local subject = (word:find("Map") and second or context):get()
            if subject:IsA("/Script/Engine.Pawn") or not word:find("Play") then
                events[#events + 1] = word .. ":" .. tostring(subject:GetFName():ToString():match("%a+"))
            end
        end
    end
    for _, name in ipairs({ "BeginPlayPre", "BeginPlayPost", "EndPlayPost", "LoadMapPre", "LoadMapPost" }) do
        _G["Register" .. name .. "Hook"](noting(name))
    end
    RegisterInitGameStatePostHook(noting("InitGameState"))
    RegisterHook("/Script/Engine.PlayerController:ClientRestart", noting("Restart"))
    ExecuteWithDelay(100, function()
        same(events, "") -- this mod has found the first map by itself
        local player = UEHelpers.GetPlayerController()
        assert(player:ProcessConsoleExec("SwitchLevel Arena", nil, player))
    end)
end)

ExecuteWithDelay(500, function()
    same(events, "LoadMapPre:Map EndPlayPost:DefaultPawn Restart:PlayerController InitGameState:GameModeBase "
        .. "BeginPlayPre:DefaultPawn BeginPlayPost:DefaultPawn LoadMapPost:Arena")
    same(presses, package.config:sub(1, 1) == "/" and "plain control ue plain control" or "plain control ue")
    print("World: done\n")
end)
