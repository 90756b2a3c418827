-- A mod that does seeded random things, tidies up, prints what memory is in use, and has itself reloaded.
-- Each call's result is checked against what the hooks of the moment must make of it.

local rounds, frames_per_round, steps_per_frame = tonumber(os.getenv("SOAK_ROUNDS")), 10, 300
local round = (mod.load().round or 0) + 1
mod.save({ round = round })
math.randomseed(tonumber(os.getenv("SOAK_SEED")), round)

local is_ue3 = ue.find_class("KismetMathLibrary") == nil
local library = ue.find_class("SandboxLibrary"):get_default()
local probe_class = ue.find_class(is_ue3 and "BP_Probe" or "BP_Probe_C")
local probe = library:NewObject(probe_class)

local function pick(list)
    return list[math.random(#list)]
end

local function expect(actual, expected, what)
    if actual ~= expected then
        error(("round %d: %s gave %s, not %s"):format(round, what, actual, expected), 2)
    end
end

-- By route: each name calls SandboxObject.Add, directly or from bytecode.
local add = ue.find(is_ue3 and "Sandbox.SandboxObject.Add" or "/Script/Sandbox.SandboxObject:Add")
local adders = { "Add" }
for _, opcode in ipairs({ 0x1B, 0x1C }) do
    local name = ("Add_Via%X"):format(opcode)
    adders[#adders + 1] = probe[name] and name or library:MakeCaller(add, opcode)
end

local steps, depth = {}, 0

local function step()
    depth = depth + 1
    pick(steps)()
    depth = depth - 1
end

-- Hooks that change nothing, but take a step of their own in the middle of the call.
local meddlers = {}
local function meddle()
    if depth > 0 and depth < 4 and math.random(6) == 1 then
        step()
    end
end

local targets = { "SandboxObject.Add", "SandboxLibrary.EchoString", "SandboxLibrary.EchoStringArray" }
for index = 2, #adders do
    targets[#targets + 1] = probe[adders[index]]
end
targets[#targets + 1] = ue.first(is_ue3 and "Drone" or "BP_Drone_C").TakeHit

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
    expect(library:EchoInt(1), 2, "a changed EchoInt")
    local block = ue.hook("SandboxLibrary.EchoInt", function() return true, 9 end)
    expect(library:EchoInt(1), 9, "a blocked EchoInt")
    ue.unhook(change)
    ue.unhook(block)
    expect(library:EchoInt(1), 1, "an unhooked EchoInt")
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
    if depth == 1 and math.random(10) == 1 then
        local drone = library:SpawnDrone()
        ue.watch(drone.TakeHit, meddle, { object = drone })
        drone:TakeHit(1)
        library:Release(drone)
        library:CollectGarbageNow()
        expect(drone:is_valid(), false, "a collected drone's is_valid")
    end
end

function steps.unload_a_class()
    if depth == 1 and math.random(10) == 1 then
        local variant = math.random(0, 1)
        local temp = library:LoadTempClass(variant):get_default()
        ue.hook_post(temp.Compute, meddle)
        expect(temp:Compute(1, 2), variant == 0 and 3 or "12", "Compute")
        library:UnloadTempClass()
        library:CollectGarbageNow()
    end
end

local signature = { params = { { "Text", "string" } }, returns = "string" }
local defined = ue.define(probe_class, "SoakJoin", signature, function(_, text)
    meddle()
    return text .. round
end)
targets[#targets + 1] = defined

function steps.call_a_new_function()
    expect(probe:SoakJoin("round "), "round " .. round, "SoakJoin")
end

-- In the order of their names, since that of pairs is not the same in every run.
local names = {}
for name in pairs(steps) do
    names[#names + 1] = name
end
table.sort(names)
for index, name in ipairs(names) do
    steps[index] = steps[name]
end

local function resident_kilobytes(mapping)
    local total, counts = 0, false
    for line in io.lines("/proc/self/smaps") do
        if line:find("^%x+%-") then
            counts = line:find(mapping, 1, true)
        elseif counts then
            total = total + (tonumber(line:match("^Rss:%s*(%d+)")) or 0)
        end
    end
    return total
end

local frame = 0
ue.on("tick", function()
    frame = frame + 1
    if frame <= frames_per_round and round <= rounds then
        for _ = 1, steps_per_frame do
            step()
        end
    elseif frame == frames_per_round + 1 and round <= rounds then
        for id in pairs(ue.stats().hooks) do
            ue.unhook(id)
        end
        library:Release(probe)
        library:CollectGarbageNow()
        collectgarbage()
        print("used", library:LiveAllocations(), collectgarbage("count") // 1 | 0, resident_kilobytes("uthunk-code"),
            resident_kilobytes("[heap]"))
        ue.reload()
    end
end)
