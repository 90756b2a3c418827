-- A mod that does seeded random things, tidies up, prints what memory is in use, and has itself reloaded.

local ffi = require("ffi")
local soak = mod.require("soak")
local shortages = mod.require("shortages")
local library, steps = soak.library, soak.steps

local frames_per_round, steps_per_frame = 10, 300
mod.save({ round = soak.round })
math.randomseed(tonumber(os.getenv("SOAK_SEED")), soak.round)

mod.require("calls")
local has_scripts = io.open(mod.dir .. "/Script/meter.as") ~= nil
if has_scripts then
    mod.require("scripts")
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

local function code_kilobytes()
    local total, counts = 0, false
    for line in io.lines("/proc/self/smaps") do
        if line:find("^%x+%-") then
            counts = line:find("uthunk-code", 1, true)
        elseif counts then
            total = total + (tonumber(line:match("^Rss:%s*(%d+)")) or 0)
        end
    end
    return total
end

ffi.cdef("size_t heap_in_use(void);")

local function end_round()
    for id in pairs(ue.stats().hooks) do
        ue.unhook(id)
    end
    library:Release(soak.probe)
    if has_scripts then
        ue.first("Meter"):K2_DestroyActor()
    end
    library:CollectGarbageNow()
    collectgarbage()
    print("used", library:LiveAllocations(), collectgarbage("count") // 1 | 0, code_kilobytes(),
        tonumber(ffi.C.heap_in_use()) // 1024, shortages.relieve())
    if os.time() >= (tonumber(os.getenv("SOAK_DEADLINE")) or math.huge) then
        os.exit(1) -- as the last frame would, since hooks fail on purpose
    elseif soak.round % 4 == 1 then
        shortages.limit_code()
    end
    ue.reload()
end

local frame = 0
ue.on("tick", function()
    frame = frame + 1
    shortages.relieve()
    if frame <= frames_per_round and soak.round <= soak.rounds then
        for _ = 1, steps_per_frame do
            (math.random(60) == 1 and shortages.endure or soak.step)()
        end
    elseif frame == frames_per_round + 1 and soak.round <= soak.rounds then
        end_round()
    end
end)
