-- Measures what a hook on every drone's tick adds to a frame, on thunks and on the interpreter.
--
--   uthunk run --actors 1000 --ticks 0 examples/hook_cost.lua

local sandbox = ue.find_class("SandboxLibrary"):get_default()
local drones = #ue.find_all("BP_Drone_C")
local FRAMES, ROUNDS = 100, 15
local flown = 0

---@param seconds number
local function on_tick(_, seconds)
    flown = flown + seconds
end

---@param mode string "jit", "generic" or "unhooked"
---@return number seconds per frame
local function time_frames(mode)
    local id
    if mode ~= "unhooked" then
        ue.mode(mode)
        id = ue.watch("BP_Drone_C.ReceiveTick", on_tick)
    end
    local start = os.clock()
    sandbox:RunFrames(FRAMES)
    local elapsed = os.clock() - start
    ue.unhook(id)
    return elapsed / FRAMES
end

-- The rounds are interleaved, so that a busy moment on the machine hits every mode alike.
local times = { unhooked = {}, jit = {}, generic = {} }
local starting_mode = ue.mode()
for round = 1, ROUNDS do
    for mode, list in pairs(times) do
        list[round] = time_frames(mode)
    end
end
ue.mode(starting_mode)

---@param list number[]
---@return number
local function median(list)
    table.sort(list)
    return list[(#list + 1) // 2]
end

local unhooked = median(times.unhooked)
print(("%d drones tick in %.1f us a frame without a hook (median of %d rounds). A Lua hook on each adds:"):format(
    drones, unhooked * 1e6, ROUNDS))
for _, mode in ipairs({ "jit", "generic" }) do
    local added = median(times[mode]) - unhooked
    print(("  %-8s %5.1f ns a hook, %5.1f us a frame, %.2f%% of a frame at 60 fps"):format(
        mode, added / drones * 1e9, added * 1e6, added * 60 * 100))
end
