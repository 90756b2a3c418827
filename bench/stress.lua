-- What a tight loop hides, at a size and at ten times that. scripts/bench.sh runs it with 1,000 drones.

local sandbox = ue.find_class("SandboxLibrary"):get_default()
local oracle = ue.find_class("SandboxOracle"):get_default()
local clock = os.clock

---@return number kilobytes that the process has in memory
local function resident()
    for line in io.lines("/proc/self/status") do
        if line:find("^VmRSS") then
            return tonumber(line:match("%d+"))
        end
    end
    return 0
end

---@param action function
---@param rounds? integer
---@return number seconds, the least of the rounds
local function time(action, rounds)
    local least = math.huge
    for _ = 1, rounds or 1 do
        local start = clock()
        action()
        least = math.min(least, clock() - start)
    end
    return least
end

local rows, by_title = {}, {}

---@param title string
---@param value number
local function note(title, value)
    if not by_title[title] then
        by_title[title] = { title = title }
        rows[#rows + 1] = by_title[title]
    end
    table.insert(by_title[title], value)
end

local function nothing() end

-- Of random signatures, called with zero values.
local functions, seed = {}, 0
local function make_functions(count)
    while #functions < count do
        seed = seed + 1
        local made = oracle:MakeRandomFunction(seed)
        local path = made:get_path_name()
        local owner = made:get_outer():get_default()
        functions[#functions + 1] = { path = path, self = owner, call = owner[made:get_name()] }
    end
end

local function measure_calls(count)
    local function in_turn()
        for index = 1, count do
            local it = functions[index]
            it.call(it.self)
        end
    end
    local function repeated()
        for index = 1, count do
            local it = functions[index]
            for _ = 1, 50 do
                it.call(it.self)
            end
        end
    end
    in_turn()
    note("A call of one of 1,000 functions in turn, ns", time(in_turn, 100) / count * 1e9)
    note("The same, each 50 times in a row, ns", time(repeated, 5) / count / 50 * 1e9)
end

local function measure_hooks(count)
    local ids, before = {}, resident()
    note("Adding one of 10,000 hooks, ten to a function, by path, µs", time(function()
        for index = 1, 10 * count do
            ids[index] = ue.watch(functions[index % count + 1].path, nothing)
        end
    end) / #ids * 1e6)
    note("Its memory, KB", (resident() - before) / #ids)
    note("A frame meanwhile, with no hook on its way, µs", time(function() sandbox:RunFrames(1) end, 50) * 1e6)
    note("Removing it, µs", time(function()
        for _, id in ipairs(ids) do
            ue.unhook(id)
        end
    end) / #ids * 1e6)
end

---@param title string
---@param actors integer
local function measure_frames(title, actors)
    local times = {}
    for frame = 1, 3000 do
        times[frame] = time(function() sandbox:RunFrames(1) end) / actors * 1e9
    end
    table.sort(times)
    note(title .. ": the median frame, ns for each", times[1500])
    note(title .. ": the 99.9th percentile", times[2997])
end

local function measure_ticks()
    local drones = ue.find_all("BP_Drone_C")
    local function heal(drone)
        drone.Health = 100
    end
    measure_frames("1,000 actors, unhooked", #drones)
    local ids = { ue.watch("BP_Drone_C.ReceiveTick", heal) }
    measure_frames("One hook on all of them", #drones)
    ue.unhook(ids[1])
    note("Adding a hook for one of them, µs", time(function()
        for index, drone in ipairs(drones) do
            ids[index] = ue.watch("BP_Drone_C.ReceiveTick", heal, { object = drone })
        end
    end) / #drones * 1e6)
    note("A hook for each of them: a frame, ns for each", time(function() sandbox:RunFrames(1) end, 10) / #drones * 1e9)
    for _, id in ipairs(ids) do
        ue.unhook(id)
    end
end

local function measure_references(count)
    local class = ue.find_class("Object")
    local time_before, heap_before = time(collectgarbage, 5), collectgarbage("count")
    sandbox:MakeObjects(class, count)
    ue.find_all(class) -- a reference lasts as long as its object
    note("A full Lua collection, ns more for each of 100,000 references",
        (time(collectgarbage, 5) - time_before) / count * 1e9)
    note("Lua's heap, bytes for each", (collectgarbage("count") - heap_before) * 1024 / count)
end

for _, scale in ipairs({ 1, 10 }) do
    make_functions(1000 * scale)
    measure_calls(1000 * scale)
    measure_hooks(1000 * scale)
end
measure_ticks()
sandbox:SpawnDrones(9000)
measure_ticks()
ue.find_all("Object")
measure_references(100000)
measure_references(1000000)

print("| Case | At that size | At ten times that | Ratio |")
print("| --- | --- | --- | --- |")
for _, row in ipairs(rows) do
    print(("| %s | %.1f | %.1f | %.2f |"):format(row.title, row[1], row[2], row[2] / row[1]))
end
