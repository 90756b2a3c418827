-- Serves `uthunk attach`, `inspect` and `debug` at the start of a frame, within a share of its time.

local debugger = require("mods.manager.debugger")
local native = require("native")
local requests = require("mods.manager.requests")

-- Of the last frame's length. What is under way when the time is up still has to fit into a twentieth.
local SHARE_OF_FRAME, LEAST_SECONDS, MOST_SECONDS = 0.045, 0.00075, 0.004

---What the manager lends.
---@class ClientHost
---@field manager table
---@field prompt_of fun(name?: string): Mod a loaded mod, or the console

local clients = {}

---@type ClientHost
local host
---@type userdata? the inspector's own state, while it has users
local inspector
---@type table<integer, true>
local inspecting, profiling = {}, {}
local has_jobs = false

---@type table<string, fun(with: table, request: Request): any, boolean?>
local handlers = { log = requests.read_log, debug = debugger.handle }

function handlers.hello(with)
    local mod = host.prompt_of(with.mod)
    return { version = ue.version, name = mod.name, tag = mod.dialect == "ue4ss" and "Lua" or mod.name }
end

function handlers.evaluate(with, request)
    local mod = host.prompt_of(with.mod)
    requests.call_in(mod.state, "prompt", "evaluate", mod.name, tostring(with.code or ""), request.client, request.id)
    return nil, true
end

function handlers.complete(with)
    local mod = host.prompt_of(with.mod)
    return requests.call_in(mod.state, "prompt", "complete", mod.name, tostring(with.word or ""))
end

function handlers.mods()
    local mods = host.manager.mods()
    for _, mod in ipairs(mods) do
        mod.settings = host.manager.mod_settings(mod.name)
    end
    return mods
end

function handlers.enable_mod(with)
    host.manager.set_mod_enabled(with.mod, with.enabled)
end

function handlers.reload(with)
    if with.mod then
        host.manager.restart(with.mod, true)
    else
        host.manager.reload()
    end
end

function handlers.set_setting(with)
    return { value = host.manager.set_mod_setting(with.mod, with.key, with.value) }
end

function handlers.set_profiling(with, request)
    profiling[request.client] = with.is_on and true or nil
    native.set_profiling(next(profiling) ~= nil)
end

function handlers.read_profile(with, request)
    return profiling[request.client] and native.profiled_frames(with.after) or { is_off = true }
end

---@param with table
---@param request Request
---@return nil, true
local function pass_to_inspector(with, request)
    inspector = inspector or native.spawn("inspector", true, "ue")
    inspecting[request.client], has_jobs = true, true
    requests.call_in(inspector, "jobs", "start", false, request.name, with, request.client, request.id)
    return nil, true
end

---@param state userdata one that has to go, which may be the inspector's
function clients.close_if_inspector(state)
    if state == inspector then
        inspector, inspecting, has_jobs = nil, {}, false
        native.close(state)
    end
end

---@param client integer
local function forget(client)
    debugger.forget(client)
    if profiling[client] then
        handlers.set_profiling({}, { client = client, name = "", with = {} })
    end
    if inspector and inspecting[client] then
        inspecting[client] = nil
        requests.call_in(inspector, "jobs", "forget", false, client)
        if not next(inspecting) then
            clients.close_if_inspector(inspector)
        end
    end
end

---@param given ClientHost
function clients.start(given)
    host = given
end

---@param seconds number the last frame's length
function clients.serve(seconds)
    if not native.has_clients() and not requests.postponed[1] then
        return
    end
    native.start_slice(math.min(math.max(seconds * SHARE_OF_FRAME, LEAST_SECONDS), MOST_SECONDS))
    repeat
        local request = table.remove(requests.postponed, 1) or requests.take()
        if request and request.has_gone then
            forget(request.client)
        elseif request then
            debugger.hear(request.client)
            requests.settle(request, handlers[request.name] or pass_to_inspector)
        end
    until not request or native.is_slice_over()
    has_jobs = has_jobs and inspector ~= nil and requests.call_in(inspector, "jobs", "resume", false)
    debugger.check_silence()
end

return clients
