-- ue.trace and ue.watch_property.

local inspect = require("mods.live.inspect")
local native = require("native")
local scheduler = require("mods.guest.scheduler")
local scope = require("mods.guest.scope")
local values = require("mods.live.values")

local OPTIONS = { class = true, object = true, name = true, arguments = true, history = true }
local DEFAULT_HISTORY, SHOWN_COUNTS, SHOWN_CALLS = 1000, 30, 10

local tracing = {}

local to_table, log = ue.to_table, ue.log

---@class Trace
---@field handle userdata
---@field task integer
---@field functions integer how many it has started on
---@field has_arguments boolean
local Trace = { __name = "trace" }
Trace.__index = Trace

---@return { func: string, count: integer, definition: userdata? }[]
function Trace:counts()
    return (native.trace_counts(self.handle, math.maxinteger))
end

---@param after? integer
---@return table[]
function Trace:calls(after)
    return native.trace_calls(self.handle, after or 0, math.maxinteger)
end

---@param name? string
function Trace:hide(name)
    native.hide_in_trace(self.handle, name or "")
end

---@param shows_hidden? boolean
function Trace:clear(shows_hidden)
    native.clear_trace(self.handle, shows_hidden)
end

function Trace:stop()
    scheduler.cancel(self.task)
end
Trace.__close = Trace.stop

---@param text string
---@return string
local function on_one_line(text)
    return (text:gsub("%c", "?"))
end

---@return string
function Trace:__tostring()
    local counts, fired, hidden = native.trace_counts(self.handle, SHOWN_COUNTS)
    local lines = { ("%d of %d functions fired%s"):format(
        fired, self.functions, hidden > 0 and (", and %d are hidden"):format(hidden) or "") }
    for _, entry in ipairs(counts) do
        lines[#lines + 1] = ("%10d  %s"):format(entry.count, on_one_line(entry.func))
    end
    lines[#lines + 1] = fired > #counts and ("%10s  and %d more"):format("", fired - #counts) or nil
    for position, call in ipairs(self.has_arguments and native.trace_calls(self.handle, 0, SHOWN_CALLS) or {}) do
        lines[#lines + 1] = position == 1 and "The latest calls:" or nil
        lines[#lines + 1] = on_one_line(
            ("  frame %d  %s:%s(%s)"):format(call.frame, call.object_name, call.func:match("[^.:]*$"), call.arguments))
    end
    return table.concat(lines, "\n")
end

---@param value any
---@return any
local function unwrapped(value)
    return (select(2, values.kind(value)))
end

---@param options? table
---@return Trace
function tracing.trace(options)
    options = options or {}
    if type(options) ~= "table" then
        error("ue.trace: table of options expected, got " .. type(options), 0)
    end
    for key in pairs(options) do
        if not OPTIONS[key] then
            error(("ue.trace: there is no option '%s' (use class, object, name, arguments or history)"):format(key), 0)
        end
    end
    local passed, handle, functions = pcall(native.start_trace, unwrapped(options.class), unwrapped(options.object),
        options.name or "", options.arguments, options.history or DEFAULT_HISTORY)
    if not passed then
        error("ue.trace: " .. handle, 0)
    end
    return setmetatable({
        handle = handle, functions = functions, has_arguments = options.arguments and true or false,
        task = scheduler.on_drop(function() native.stop_trace(handle) end),
    }, Trace)
end

---@param object userdata
---@param name string
---@return any a copy
local function snapshot(object, name)
    local value = object[name]
    return getmetatable(value) == "engine object" and value or to_table(value)
end

---@param given any
---@param name string
---@param action? fun(new: any, old: any, where: string)
---@return integer id
function tracing.watch_property(given, name, action)
    if action ~= nil and type(action) ~= "function" then
        error("ue.watch_property: function expected, got " .. type(action), 0)
    end
    local object, task = unwrapped(given), { owner = scope.current }
    local label, last = "a property watch (" .. task.owner.name .. ")", nil
    action = action or function(new, old, where)
        log(("%s.%s: %s -> %s, in %s"):format(object:get_name(), name, inspect.brief(old), inspect.brief(new), where))
    end
    local passed, handle, spelling = pcall(native.start_property_watch, object, name, function(where)
        local old = last
        last = snapshot(object, name)
        scheduler.protected(label, task, action, snapshot(object, name), old, where)
        last = object:is_valid() and snapshot(object, name)
    end)
    if not passed then
        error("ue.watch_property: " .. handle, 0)
    end
    name = spelling
    last = snapshot(object, name)
    task.id = scheduler.on_drop(function() native.stop_property_watch(handle) end)
    return task.id
end

return tracing
