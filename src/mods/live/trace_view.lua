-- The inspector's tracer. Each client has one trace, which lasts until it is replaced or the client goes.

local links = require("mods.live.links")
local native = require("native")
local tracing = require("mods.live.tracing")

local SHOWN_COUNTS, SHOWN_CALLS = 100, 50

local trace_view = { requests = {} }
local requests = trace_view.requests

---@type table<integer, Trace|{ is_stopped: boolean }>
local traces = {}

---@param client integer
function trace_view.forget(client)
    if traces[client] then
        traces[client]:stop()
        traces[client] = nil
    end
end

---@param with { name?: string, class?: string, object?: string, arguments?: boolean }
---@param client integer
function requests.start_trace(with, client)
    local options = {
        name = with.name, class = with.class, arguments = with.arguments,
        object = with.object and links.follow({ path = with.object }),
    }
    local passed, trace = pcall(tracing.trace, options)
    if not passed then
        error((tostring(trace):gsub("^ue%.trace: ", "")), 0)
    end
    trace_view.forget(client)
    traces[client] = trace
end

---@param with { action: "stop"|"hide"|"clear"|"reset", name?: string }
---@param client integer
function requests.change_trace(with, client)
    local trace = traces[client] or error("there is no trace", 0)
    if with.action == "stop" then
        trace:stop()
        trace.is_stopped = true
    elseif with.action == "hide" then
        trace:hide(with.name)
    else
        trace:clear(with.action == "reset")
    end
end

---@param _ table
---@param client integer
---@return table
function requests.read_trace(_, client)
    local trace = traces[client]
    if not trace then
        return { state = "none" }
    end
    local counts, fired, hidden = native.trace_counts(trace.handle, SHOWN_COUNTS)
    for _, entry in ipairs(counts) do
        entry.definition = links.to(entry.definition --[[@as ue.Object]])
        links.pace()
    end
    local calls = native.trace_calls(trace.handle, 0, SHOWN_CALLS)
    for _, call in ipairs(calls) do
        call.object = links.to(call.object --[[@as ue.Object]])
        links.pace()
    end
    return {
        state = trace.is_stopped and "stopped" or "running", functions = trace.functions, fired = fired,
        hidden = hidden, counts = counts, calls = calls,
    }
end

return trace_view
