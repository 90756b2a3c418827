-- What a mod's everyday operations cost in a small game and in a large one. scripts/bench.sh runs it.

local sandbox = ue.find_class("SandboxLibrary"):get_default()
local drone = ue.first("BP_Drone_C")

local operations = {
    { "`ue.first`", function() return ue.first("BP_Drone_C") end },
    { "`ue.find_all`, 10 results", function() return ue.find_all("BP_Drone_C") end },
    { "A call of an unhooked script function", function() return drone:TakeHit(0) end },
}

local find_first = _G.FindFirstOf
if find_first then
    table.insert(operations, { "`FindFirstOf`", function() return find_first("BP_Drone_C") end })
    table.insert(operations, { "`FindFirstOf`, class not loaded", function() return find_first("BP_Absent_C") end })
    table.insert(operations, { "`GetPlayerController`", require("UEHelpers").GetPlayerController })
end

---@param operation function
---@return number nanoseconds, the median of the fastest quarter of 201 rounds
local function measure(operation)
    local times = {}
    for round = 1, 201 do
        local start = os.clock()
        for _ = 1, 2000 do
            operation()
        end
        times[round] = (os.clock() - start) / 2000 * 1e9
    end
    table.sort(times)
    return times[26]
end

for _, row in ipairs(operations) do
    row.small = measure(row[2])
end

sandbox:MakeObjects(ue.find_class("Object"), 500000)
for index, entry in ipairs(ue.functions("BP_Probe_C")) do
    if index <= 200 then
        pcall(ue.watch, entry.owner .. "." .. entry.name, type)
    end
end
local hooks = 0
for _ in pairs(ue.stats().hooks) do
    hooks = hooks + 1
end

print(("| Operation, ns | Small game | With 500,000 more objects and %d hooks elsewhere | Ratio |"):format(hooks))
print("| --- | --- | --- | --- |")
for _, row in ipairs(operations) do
    local large = measure(row[2])
    print(("| %s | %.0f | %.0f | %.2f |"):format(row[1], row.small, large, large / row.small))
end
