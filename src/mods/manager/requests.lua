-- The requests of `uthunk attach`, `inspect` and `debug`: taking them, and answering them.

local native = require("native")
local without_place = require("mods.common.without_place")

local LOG_BYTES_AT_ONCE, LONGEST_LOG_LINE, MOST_POSTPONED = 64 << 10, 4 << 20, 256

---@class Request
---@field client integer
---@field has_gone? boolean then it has no more than the client
---@field id? integer|string
---@field name string
---@field with table

local requests = {
    ---@type Request[] taken while a mod was running, for the next frame
    postponed = {},
    -- The same for each client of this run of the game, and another after a restart.
    session = ("%x-%x"):format(os.time(), math.random(0)),
}

---@param request Request
---@param result any
function requests.answer(request, result)
    native.send_to_client(request.client, { id = request.id, result = result == nil or result })
end

---@param request Request
---@param problem any
function requests.refuse(request, problem)
    local text = without_place(problem)
    native.send_to_client(request.client, { id = request.id, error = text })
end

---Answers with what the action returns, or with its error.
---@param request Request
---@param action fun(with: table, request: Request): any, boolean? the second says that another will answer
function requests.settle(request, action)
    local passed, result, is_passed_on = pcall(action, request.with, request)
    if not passed then
        requests.refuse(request, result)
    elseif not is_passed_on then
        requests.answer(request, result)
    end
end

---@param waits? boolean a moment, if there is none
---@return Request?
function requests.take(waits)
    local client, message = native.take_request(waits)
    if not message then
        return client and { client = client, has_gone = true, name = "", with = {} }
    end
    return {
        client = client, id = type(message.id) ~= "table" and message.id or nil,
        name = type(message["do"]) == "string" and message["do"] or "",
        with = type(message.with) == "table" and message.with or {},
    }
end

---@param request Request
function requests.postpone(request)
    if #requests.postponed < MOST_POSTPONED or request.has_gone then
        requests.postponed[#requests.postponed + 1] = request
    else
        requests.refuse(request, "the game is busy")
    end
end

---Calls a function of a script in mods/live in that state, and raises its error.
---@param state userdata
---@param ... any the script, the function, a mod's name or false, and the arguments
---@return any
function requests.call_in(state, ...)
    local passed, result = native.send(state, "live", ...)
    if not passed then
        error(result or "the mod's state has failed, and the log says why", 0)
    end
    return result
end

---It touches no mod, so it can be answered at any time.
---@param with { after?: integer } without it, no lines but the newest one's number
---@return table
function requests.read_log(with)
    local all, newest = native.log_lines(with.after or math.maxinteger)
    local lines, bytes = {}, 0
    while #lines < #all and bytes < LOG_BYTES_AT_ONCE do
        local line = all[#lines + 1]
        lines[#lines + 1] = #line > LONGEST_LOG_LINE and line:sub(1, LONGEST_LOG_LINE) .. "..." or line
        bytes = bytes + #line
    end
    return { lines = lines, last = newest - #all + #lines, newest = newest, session = requests.session }
end

return requests
