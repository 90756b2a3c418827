-- The inspector's requests, each as a coroutine that gives way when the frame's time for clients is used up.

local explorer = require("mods.live.explorer")
local native = require("native")
local trace_view = require("mods.live.trace_view")
local values = require("mods.live.values")

local MOST_JOBS = 64

---@class Job
---@field thread thread
---@field client integer
---@field id any

local jobs = {}

---@type Job[] the next to run comes first
local waiting = {}

---@param job Job
---@param ... any
local function run(job, ...)
    local passed, result = coroutine.resume(job.thread, ...)
    if coroutine.status(job.thread) ~= "dead" then
        waiting[#waiting + 1] = job
    elseif passed then
        native.send_to_client(job.client, { id = job.id, result = result or true })
    else
        native.send_to_client(job.client, { id = job.id, error = values.without_place(result) })
    end
end

---@param _ nil
---@param name string
---@param with table
---@param client integer
---@param id any
function jobs.start(_, name, with, client, id)
    local action = explorer.requests[name] or trace_view.requests[name]
        or error(("unknown request '%s'"):format(name), 0)
    if #waiting >= MOST_JOBS then
        error("the game has too many requests to work on", 0)
    end
    run({ thread = coroutine.create(action), client = client, id = id }, with, client)
end

---@return boolean whether any is left
function jobs.resume()
    while waiting[1] and not native.is_slice_over() do
        run(table.remove(waiting, 1))
    end
    return waiting[1] ~= nil
end

---@param _ nil
---@param client integer one that has gone
function jobs.forget(_, client)
    for position = #waiting, 1, -1 do
        if waiting[position].client == client then
            table.remove(waiting, position)
        end
    end
    trace_view.forget(client)
end

return jobs
