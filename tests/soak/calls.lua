-- Steps that call and hook. Each result is checked against what the hooks of the moment must make of it.

local soak = mod.require("soak")
local steps, targets, meddle, pick, expect = soak.steps, soak.targets, soak.meddle, soak.pick, soak.expect
local library, probe, is_ue3, round = soak.library, soak.probe, soak.is_ue3, soak.round

-- By route: each name calls SandboxObject.Add, directly or from bytecode.
local add = ue.find(is_ue3 and "Sandbox.SandboxObject.Add" or "/Script/Sandbox.SandboxObject:Add")
local adders = { "Add" }
for _, opcode in ipairs({ 0x1B, 0x1C }) do
    local name = ("Add_Via%X"):format(opcode)
    adders[#adders + 1] = probe[name] and name or library:MakeCaller(add, opcode)
end

local meddlers = {}
for index = 2, #adders do
    targets[#targets + 1] = probe[adders[index]]
end
local drone_class, is_resident = is_ue3 and "Drone" or "BP_Drone_C", {}
for _, drone in ipairs(ue.find_all(drone_class)) do
    is_resident[drone] = true
end
targets[#targets + 1] = ue.first(drone_class).TakeHit

function steps.add_hook()
    if #meddlers < 60 then
        local options = pick({ {}, { every = 3 }, { object = probe }, { overrides = true } })
        meddlers[#meddlers + 1] = pick({ ue.watch, ue.hook, ue.hook_post })(pick(targets), meddle, options)
    end
end

function steps.remove_hook()
    if #meddlers > 0 and math.random(4) > 1 then
        ue.unhook(table.remove(meddlers, math.random(#meddlers)))
    end
end

function steps.switch_mode()
    local mode = pick({ "jit", "jit", "generic", "verify" })
    if math.random(2) == 1 then
        ue.mode(mode)
    else
        ue.mode(pick(targets), mode)
    end
end

function steps.add()
    local a, b, route = math.random(-999, 999), math.random(999), pick(adders)
    expect(probe:call(route, a, b), a + b, route)
end

function steps.echo()
    local text = pick({ "a", "é", "世界😀" }):rep(math.random(0, 300))
    expect(library:EchoString(text), text, "EchoString")
    expect(library:EchoStringArray({ "first", text })[2], text, "EchoStringArray")
end

function steps.change_and_block()
    local change = ue.hook("SandboxLibrary.EchoInt", function(_, args) args.Value = args.Value + 1 end)
    soak.expect_of_lua(library:EchoInt(1), 2, "a changed EchoInt")
    local block = ue.hook("SandboxLibrary.EchoInt", function() return true, 9 end)
    soak.expect_of_lua(library:EchoInt(1), 9, "a blocked EchoInt")
    ue.unhook(change)
    ue.unhook(block)
    soak.expect_of_lua(library:EchoInt(1), 1, "an unhooked EchoInt")
end

function steps.use_a_struct()
    local title = ("t"):rep(math.random(0, 80))
    local owned = ue.struct("SandboxOwning", { Title = title, Ids = { 1, 2, 3 } })
    probe.OwningValue = library:EchoOwning(owned)
    expect(probe.OwningValue.Title .. probe.OwningValue.Ids[3], title .. 3, "OwningValue")
    expect(library:EchoVector({ X = 1, Y = 2, Z = 3 }).Z, 3, "EchoVector")
end

function steps.use_containers()
    probe.StringArrayValue = { "one", ("two"):rep(20) }
    expect(table.concat(probe.StringArrayValue), "one" .. ("two"):rep(20), "StringArrayValue")
    if not is_ue3 then
        probe.StringMapValue = { Key = { Title = "title", Ids = { 7 } } }
        for key, value in pairs(probe.StringMapValue) do
            expect(key .. value.Title .. value.Ids[1], "Keytitle7", "StringMapValue")
        end
    end
end

function steps.ask_about_things()
    if math.random(10) == 1 then
        expect(type(ue.explain(pick(targets)).plan), "string", "explain")
        expect(#ue.properties(probe:get_class()) > 0, true, "properties")
        expect(#ue.find_all(probe:get_class()) > 0, true, "find_all")
        expect(#ue.mods(), 1, "mods")
    end
end

function steps.fail_halfway()
    expect(pcall(library.EchoStringArray, library, { "kept", "so far", {} }), false, "a wrong element")
end

function steps.fail_in_a_hook()
    if math.random(100) == 1 then
        local id = ue.hook("SandboxLibrary.EchoName", function() error("on purpose") end)
        expect(library:EchoName("Crate"), "Crate", "EchoName after an error")
        ue.unhook(id)
    end
end

function steps.call_on_a_worker()
    if math.random(20) == 1 then
        expect(library:CallOnWorkerThread(probe, pick(adders)), true, "a worker's call")
    end
end

function steps.collect_lua()
    collectgarbage("step")
end

-- The engine may collect only where no hook is running.
function steps.destroy_a_drone()
    if soak.depth == 1 and math.random(10) == 1 then
        local drone = library:SpawnDrone()
        ue.watch(drone.TakeHit, meddle, { object = drone })
        drone:TakeHit(1)
        library:Release(drone)
        library:CollectGarbageNow()
        expect(drone:is_valid(), false, "a collected drone's is_valid")
    end
end

function steps.unload_a_class()
    if soak.depth == 1 and math.random(10) == 1 then
        local variant = math.random(0, 1)
        local temp = library:LoadTempClass(variant):get_default()
        ue.hook_post(temp.Compute, meddle)
        expect(temp:Compute(1, 2), variant == 0 and 3 or "12", "Compute")
        library:UnloadTempClass()
        library:CollectGarbageNow()
    end
end

local signature = { params = { { "Text", "string" } }, returns = "string" }
local defined = ue.define(probe:get_class(), "SoakJoin", signature, function(_, text)
    meddle()
    return text .. round
end)
targets[#targets + 1] = defined

function steps.call_a_new_function()
    soak.expect_of_lua(probe:SoakJoin("round "), "round " .. round, "SoakJoin")
end

-- The hooks, the drone and the class of a step that was cut short.
table.insert(soak.repairs, function()
    local hooks = ue.stats().hooks
    for _, id in ipairs(meddlers) do
        hooks[id] = nil
    end
    for id in pairs(hooks) do
        ue.unhook(id)
    end
    for _, drone in ipairs(ue.find_all(drone_class)) do
        if not is_resident[drone] then
            library:Release(drone)
        end
    end
    library:UnloadTempClass()
    library:CollectGarbageNow()
end)
