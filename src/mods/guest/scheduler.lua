-- One state's events and timers.

local TimerQueue = require("mods.guest.timer_queue")
local events = require("mods.guest.events")
local native = require("native")
local scope = require("mods.guest.scope")

local MAX_FAMILY_SIZE, MAX_STOPS = 250000, 10

---@class Task
---@field id integer
---@field owner Owner
---@field label string for errors
---@field release? function runs when it is cancelled
---@field action? function none once it is cancelled
---@field family? Family
---@field handlers? Handlers those of its event
---@field queue? TimerQueue while it waits there
---@field due? number by the clock, or by the frame count
---@field interval? number

---A task, and all that it has made, directly or through others. Tasks that multiply are one family.
---@class Family
---@field size integer

---@class Handlers
---@field list Task[] with some that are cancelled
---@field count integer of the others

local scheduler = {}

---@type table<string|integer, Handlers>
local handlers = {}
local by_clock, by_frame = TimerQueue.new(), TimerQueue.new()
---@type Task[] the timers that this frame has yet to run, with the next one last
local due = {}
---@type table<integer, Task>
local tasks = {}
---@type Task?
local running
local clock, frame = 0.0, 0
local last_id = 1 << 48 -- above every hook's, so that a mix-up cancels nothing

---A list that is being run keeps its entries, so this makes a new one, once the greater part is cancelled.
---@param of_event Handlers
local function note_cancelled_handler(of_event)
    of_event.count = of_event.count - 1
    if 2 * of_event.count < #of_event.list then
        local kept = {}
        for _, task in ipairs(of_event.list) do
            kept[#kept + 1] = task.action and task
        end
        of_event.list = kept
    end
end

---@param id? integer of a handler or a timer
local function cancel(id)
    local task = tasks[id]
    if not task then
        return
    end
    task.action, tasks[id] = nil, nil
    if task.family then
        task.family.size = task.family.size - 1
    end
    if task.handlers then
        note_cancelled_handler(task.handlers)
    elseif task.queue then
        task.queue:note_cancelled()
    end
    if task.release then
        task.release()
    end
end
ue.cancel, ue.off, scheduler.cancel = cancel, cancel, cancel

---@param key "owner"|"family"
---@param value Owner|Family
local function cancel_all(key, value)
    local ids = {}
    for id, task in pairs(tasks) do
        ids[#ids + 1] = task[key] == value and id or nil
    end
    table.sort(ids)
    for index = #ids, 1, -1 do -- the newest first, since a patch may lie on top of another
        cancel(ids[index])
    end
end

---@param action function
---@return string
local function place_of(action)
    local info = debug.getinfo(action, "S")
    return info.short_src .. ":" .. info.linedefined
end

---A function that something else keeps setting would cost every frame some time, however soon it is stopped.
---@param owner Owner
---@param action function
local function count_stop(owner, action)
    local place, stops = place_of(action), owner.stops or {}
    if not place:find("^mods%.") and not place:find("^dialects%.") then -- those run all sorts of functions
        stops[place], owner.stops = (stops[place] or 0) + 1, stops
    end
end

---Runs the action, and logs an error in it.
---@param label string
---@param task Task|{ owner: Owner }
---@param action function
---@param ... any
---@return boolean passed
---@return any result its first
local function protected(label, task, action, ...)
    local _ <close> = scope.enter(task.owner)
    local outer, id_before = running, last_id
    running = task.id and task or outer
    local passed, result = native.attempt(label, action, ...)
    running = outer
    if not passed and result then
        -- The time limit has stopped it. A timer that has set itself again would freeze the next frame too.
        cancel(task.id)
        count_stop(task.owner, action)
        for id = id_before + 1, last_id do
            cancel(tasks[id] and place_of(tasks[id].action) == place_of(action) and id or nil)
        end
    end
    return passed, passed and result
end
scheduler.protected = protected

---@return Family? that of the running task, which has room for one more
local function growing_family()
    if not running then
        return nil
    end
    local family = running.family or { size = tasks[running.id] and 1 or 0 }
    running.family = family
    if family.size >= MAX_FAMILY_SIZE then
        cancel_all("family", family)
        family.size = MAX_FAMILY_SIZE -- so that the task, if it goes on, makes no more
        error(("timers, handlers or coroutines multiply: one has led to %d at a time, and all of those are stopped")
            :format(MAX_FAMILY_SIZE), 0)
    end
    return family
end

---@param task table what is not common to all tasks
---@param what string for errors
---@return Task
local function register(task, what)
    if type(task.action) ~= "function" then
        error("function expected, got " .. type(task.action), 4)
    end
    local owner = scope.current
    if owner.stops and (owner.stops[place_of(task.action)] or 0) >= MAX_STOPS then
        error(("the time limit has stopped the function at %s too often"):format(place_of(task.action)), 4)
    end
    local family = growing_family()
    last_id = last_id + 1
    task.id, task.owner, task.family, task.label = last_id, owner, family, what .. " (" .. owner.name .. ")"
    tasks[last_id] = task
    if family then
        family.size = family.size + 1
    end
    return task
end

---@param event string|integer
---@param what string
---@param task table
---@return integer id
local function add_handler(event, what, task)
    local of_event = handlers[event] or { list = {}, count = 0 }
    handlers[event] = of_event
    register(task, what)
    of_event.list[#of_event.list + 1] = task
    task.handlers, of_event.count = of_event, of_event.count + 1
    return task.id
end

---@param queue TimerQueue
---@param what string
---@param task table
---@return integer id
local function add_timer(queue, what, task)
    queue:add(register(task, what))
    return task.id
end

---@param seconds any
---@return number
local function check_seconds(seconds)
    if type(seconds) ~= "number" or seconds ~= seconds then
        error("number of seconds expected, got " .. (seconds ~= seconds and "nan" or type(seconds)), 3)
    end
    return seconds
end
scheduler.check_seconds = check_seconds

-- A dialect whose original takes any name sets this.
scheduler.takes_any_event = false

---@param event string
---@param action function
---@return integer id
function ue.on(event, action)
    if type(event) ~= "string" then
        error("event name expected, got " .. type(event), 2)
    end
    local problem = not handlers[event] and not scheduler.takes_any_event and events.check(event)
    if problem then
        error(problem, 2)
    elseif event == "map_loaded" then
        native.ask("watch_map")
    end
    return (add_handler(event, "event '" .. event .. "'", { action = action }))
end

---Adds a handler for one of the host's own events, whose keys no script's can equal.
---@param event string|integer
---@param what string for errors
---@param action function
---@param release? function runs when the handler is removed
---@return integer id
function scheduler.listen(event, what, action, release)
    return (add_handler(event, what, { action = action, release = release }))
end

---@param event string|integer
---@return boolean
function scheduler.has_handlers(event)
    return handlers[event] ~= nil and handlers[event].count > 0
end

---@param release function runs when the id is cancelled, or when the current mod is unloaded
---@return integer id
function scheduler.on_drop(release)
    return register({ action = release, release = release }, "clean-up").id
end

---Cancels all that a mod has registered.
---@param owner Owner
function scheduler.drop(owner)
    cancel_all("owner", owner)
end

---@param seconds number
---@param action function
---@return integer id
function ue.after(seconds, action)
    return (add_timer(by_clock, "timer", { action = action, due = clock + check_seconds(seconds) }))
end
scheduler.after = ue.after

---@param seconds number
---@param action function
---@return integer id
function ue.every(seconds, action)
    local first = clock + check_seconds(seconds)
    return (add_timer(by_clock, "timer", { action = action, due = first, interval = seconds > 0 and seconds or nil }))
end

---@param count integer
---@param action function
---@return integer id
function scheduler.after_frames(count, action)
    return (add_timer(by_frame, "timer", { action = action, due = frame + count }))
end

---@return number seconds
---@return integer frames
function scheduler.now()
    return clock, frame
end

---A handler added meanwhile starts with the next time.
---@param event string|integer
---@param ... any
function scheduler.fire(event, ...)
    local list = handlers[event] and handlers[event].list
    for index = 1, list and #list or 0 do
        local task = list[index]
        if task.action then
            protected(task.label, task, task.action, ...)
        end
    end
end

---Runs the handlers of one of the host's events, until one returns true.
---@param event string
---@param ... any
---@return boolean? verdict false if one has returned that
function scheduler.ask(event, ...)
    local list, verdict = handlers[event] and handlers[event].list, nil
    for index = 1, list and #list or 0 do
        local task = list[index]
        if task.action and not verdict then
            local has_run, answer = protected(task.label, task, task.action, ...)
            if has_run and type(answer) == "boolean" then
                verdict = answer
            end
        end
    end
    return verdict
end

---@param a Task
---@param b Task
---@return boolean
local function is_younger(a, b)
    return a.id > b.id
end

---Runs the timers that are due, in the order in which they were made. One made meanwhile starts with the next frame.
---If memory runs out here, the rest are still due then.
---@param seconds number
function scheduler.advance(seconds)
    clock, frame, running = clock + seconds, frame + 1, nil
    by_clock:take_due(clock, due)
    by_frame:take_due(frame, due)
    if #due > 1 then
        table.sort(due, is_younger)
    end
    for index = #due, 1, -1 do
        local task = due[index]
        local action = task.action
        if action and task.interval then
            task.due = clock + task.interval
            by_clock:add(task)
        end
        due[index] = nil
        if action then
            cancel(not task.interval and task.id or nil)
            protected(task.label, task, action)
        end
    end
end

return scheduler
