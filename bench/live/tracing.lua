-- How long a trace of all functions takes to start and to stop, and what it adds to a call.

local oracle = ue.find_class("SandboxOracle"):get_default()
for seed = 1, 20000 - #ue.find_all("Function") do
    oracle:MakeRandomFunction(seed)
end
local drone = ue.first("BP_Drone_C")

---@param action function
---@return number seconds
local function time(action)
    local start = os.clock()
    action()
    return os.clock() - start
end

---@return number nanoseconds for each call of a script function, with those that it makes
local function time_call()
    return time(function()
        for _ = 1, 200000 do
            drone:TakeHit(0)
        end
    end) / 200000 * 1e9
end

local trace
local untraced = time_call()
local starting = time(function() trace = ue.trace() end)
local traced = time_call()
local stopping = time(function() trace:stop() end)
print("| Functions traced | Starting, ms | Stopping, ms | `TakeHit`, ns | Traced, ns | Calls kept of 200,000 |")
print("| --- | --- | --- | --- | --- | --- |")
print(("| %d | %.0f | %.0f | %.0f | %.0f | %d |")
    :format(trace.functions, starting * 1e3, stopping * 1e3, untraced, traced, #trace:calls()))
