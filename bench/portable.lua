-- Timings that need no benchmark library, so that the Windows build can be set beside the Linux one.

local function default(class)
    return ue.find_class(class):get_default()
end

local maths, strings, probe = default("KismetMathLibrary"), default("KismetStringLibrary"), default("BP_Probe_C")
local drone, add, concat = ue.first("BP_Drone_C"), maths.Add_IntInt, strings.Concat_StrStr
local rounds = 500000 -- Windows's clock counts milliseconds

local function from_bytecode()
    probe:AddLoop(rounds)
end

local drones = ue.find_all("BP_Drone_C")
local folder = debug.getinfo(1, "S").source:match("^@(.*)portable")
local regen = assert(loadfile(folder .. "bodies/bodies.lua"))(drones, "regen")

local function run_frames()
    default("SandboxLibrary"):RunFrames(rounds // #drones)
end

local cases = {
    { "`call_int`", function() for index = 1, rounds do add(maths, index, 2) end end },
    { "`call_string`", function() for _ = 1, rounds do local _ = concat(strings, "Hello, ", "world") end end },
    { "`get_property`", function() for _ = 1, rounds do local _ = drone.Health end end },
    { "A round of a bytecode loop", from_bytecode },
    { "The same with a Lua hook", function()
        local id = ue.watch("KismetMathLibrary.Add_IntInt", function(_, _, _) end)
        from_bytecode()
        ue.unhook(id)
    end },
    { "A drone's tick", run_frames },
    { "The same with `body_regen`", function()
        local id = ue.watch("BP_Drone_C.ReceiveTick", regen)
        run_frames()
        ue.unhook(id)
    end },
}

print("| Case, ns | jit | generic | jit / generic |")
print("| --- | --- | --- | --- |")
for _, case in ipairs(cases) do
    local least = {}
    for _ = 1, 7 do
        for _, mode in ipairs({ "jit", "generic" }) do
            ue.mode(mode)
            local start = os.clock()
            case[2]()
            least[mode] = math.min(least[mode] or math.huge, (os.clock() - start) / rounds * 1e9)
        end
    end
    print(("| %s | %.0f | %.0f | %.2f |"):format(case[1], least.jit, least.generic, least.jit / least.generic))
end
