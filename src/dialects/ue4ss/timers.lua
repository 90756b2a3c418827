-- Delayed actions, and what UE4SS calls "async". All of them run on the game thread, at the start of a frame.

local first_map = require("dialects.ue4ss.first_map")
local native = require("native")
local scheduler = require("mods.guest.scheduler")
local wrappers = require("dialects.ue4ss.wrappers")

local check_function = wrappers.check_function

---@class DelayedAction
---@field handle integer
---@field fire function runs it, for the scheduler
---@field delay number in milliseconds or frames
---@field in_frames? boolean
---@field loops? boolean
---@field due number
---@field timer? integer none while it is paused
---@field left? number while it is paused
---@field is_running? boolean

local timers = { EGameThreadMethod = { ProcessEvent = 0, EngineTick = 1 } }
timers.EngineTickAvailable, timers.ProcessEventAvailable = true, true

---@type table<integer, DelayedAction>
local actions = {}
local last_handle = 0

---@param delay any
---@return number
local function check_delay(delay)
    return type(delay) == "number" and delay == delay and delay or error("a delay is a number, not " .. type(delay), 3)
end

---@param action function
function timers.ExecuteInGameThread(action)
    ue.after(0, first_map.as_part_of_start(check_function(action, 1)))
end
timers.ExecuteAsync = timers.ExecuteInGameThread

---@param delay number
---@param action function
function timers.ExecuteWithDelay(delay, action)
    delay, action = check_delay(delay), check_function(action, 2)
    ue.after(delay / 1000, delay <= 0 and first_map.as_part_of_start(action) or action)
end

---@param delay number
---@param action fun(): boolean? true ends the loop, as an error does
function timers.LoopAsync(delay, action)
    delay, action = check_delay(delay), check_function(action, 2)
    local function run()
        if action() ~= true then
            ue.after(delay / 1000, run)
        end
    end
    ue.after(delay / 1000, run)
end

---@param action DelayedAction
---@return number
local function now(action)
    local seconds, frames = scheduler.now()
    return action.in_frames and frames or seconds * 1000
end

---@param action DelayedAction
---@param wait? number else its whole delay
---@return true
local function start(action, wait)
    wait = wait or action.delay
    ue.cancel(action.timer)
    actions[action.handle], action.due, action.left = action, now(action) + wait, nil
    action.timer = action.in_frames and scheduler.after_frames(wait, action.fire) or ue.after(wait / 1000, action.fire)
    return true
end

---An action is closed when its callback ends. One that does not loop is over then, whatever the callback did to it.
local Action = {}

---@param action DelayedAction
---@param problem any
function Action.__close(action, problem)
    action.is_running = false
    if actions[action.handle] ~= action then
        return
    elseif not action.loops or problem and tostring(problem):find(native.time_limit_message, 1, true) then
        ue.cancel(action.timer)
        actions[action.handle] = nil
    elseif action.left then
        action.left = action.delay
    else
        start(action)
    end
end

---@param kind { in_frames: boolean?, loops: boolean? }
---@param handle integer
---@param delay number
---@param run function
local function add_action(kind, handle, delay, run)
    local action = setmetatable({
        handle = handle, delay = delay, in_frames = kind.in_frames, loops = kind.loops,
    }, Action)
    function action.fire()
        local _ <close> = action
        action.is_running = true
        run()
    end
    start(action)
end

---@return integer
function timers.MakeActionHandle()
    last_handle = last_handle + 1
    return last_handle
end

for name, kind in pairs({
    ExecuteInGameThreadWithDelay = {}, LoopInGameThreadWithDelay = { loops = true },
    ExecuteInGameThreadAfterFrames = { in_frames = true },
    LoopInGameThreadAfterFrames = { in_frames = true, loops = true },
    RetriggerableExecuteInGameThreadWithDelay = { restarts = true },
}) do
    timers[name] = function(handle, delay, run)
        if type(delay) ~= "number" then
            delay, run, handle = check_delay(handle), check_function(delay, 2), timers.MakeActionHandle()
            add_action(kind, handle, delay, run)
            return handle
        end
        delay, run = check_delay(delay), check_function(run, 3)
        if not actions[math.type(handle) and handle or error("bad argument #1: a handle is an integer", 2)] then
            add_action(kind, handle, delay, run)
        elseif kind.restarts then
            -- It keeps the callback that it was made with.
            return timers.SetDelayedActionTimer(handle, delay) and handle
        end
    end
end

---@param action DelayedAction
---@return integer
local function remaining(action)
    return math.max(math.floor((action.left or action.due - now(action)) + 0.5), 0)
end

-- What each function does to an action. An unknown handle gives false, or for a number -1.
for name, operate in pairs({
    CancelDelayedAction = function(action, handle)
        actions[handle] = ue.cancel(action.timer)
        return true
    end,
    PauseDelayedAction = function(action)
        if action.left or action.is_running and not action.loops then
            return false
        end
        action.left, action.timer = action.due - now(action), ue.cancel(action.timer)
        return true
    end,
    UnpauseDelayedAction = function(action) return action.left ~= nil and start(action, action.left) end,
    ResetDelayedActionTimer = function(action) return start(action) end,
    SetDelayedActionTimer = function(action, _, delay)
        action.delay = check_delay(delay)
        return start(action)
    end,
    IsValidDelayedActionHandle = function() return true end,
    IsDelayedActionActive = function(action) return not action.left and not action.is_running end,
    IsDelayedActionPaused = function(action) return action.left ~= nil end,
    GetDelayedActionRate = function(action) return action.delay end,
    GetDelayedActionTimeRemaining = remaining,
    GetDelayedActionTimeElapsed = function(action) return action.delay - remaining(action) end,
}) do
    local unknown = name:find("^Get") and -1 or false
    timers[name] = function(handle, delay)
        if actions[handle] then
            return operate(actions[handle], handle, delay)
        end
        return unknown
    end
end

---@return integer how many there were
function timers.ClearAllDelayedActions()
    local count = 0
    for handle in pairs(actions) do
        count = timers.CancelDelayedAction(handle) and count + 1
    end
    return count
end

local game_thread = native.wrap(wrappers.class("ThreadId", { ToString = function() return "game" end }))

for _, name in ipairs({ "Current", "MainMod", "Async", "Game" }) do
    timers["Get" .. name .. "ThreadId"] = function() return game_thread end
end
timers.IsInGameThread = function() return true end
timers.IsInMainModThread = timers.IsInGameThread
timers.IsInAsyncThread = function() return false end

return timers
