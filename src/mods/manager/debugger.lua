-- The debugger's session: its breakpoints, which mods they put under it, and the loop in which a stopped game waits.
-- The commands and their arguments are those of the Debug Adapter Protocol.

local native = require("native")
local requests = require("mods.manager.requests")
local roster = require("mods.manager.roster")

-- `uthunk debug` asks for the log several times a second.
local SECONDS_OF_SILENCE = 10
local STEPS = { continue = "none", next = "over", stepIn = "in", stepOut = "out" }
local NEEDS_STOP = { stackTrace = true, scopes = true, variables = true, setVariable = true, evaluate = true }

---@class DebugSession
---@field client integer
---@field heard number when its last request came
---@field mod? string one that is debugged even without a breakpoint, in lower case
---@field files table<string, table<integer, Breakpoint[]>>
---@field states table<userdata, true> those that are being debugged
---@field is_pausing? boolean then every mod is
---@field stopped? userdata the state that waits
---@field step? string how that goes on, once it is told to

local debugger = {
    ---@type fun()? runs when the debugger has set its first breakpoints, or has gone
    on_configured = nil,
}

---@type DebugSession?
local session
local last_breakpoint = 0

---@param path string
---@return string
local function key_of(path)
    path = native.real_path(path)
    return native.is_windows and path:lower() or path
end

---@param mod Mod
---@param file string
---@return boolean
local function can_run(mod, file)
    for _, script in ipairs(mod.scripts or {}) do
        if key_of(script.path) == file then
            return true
        end
    end
    local folders = { mod.dir }
    if mod.root.dir then
        folders[2] = native.child(mod.dialect == "ue4ss" and mod.root.ue4ss.mods_dir or mod.root.dir,
            mod.dialect == "ue4ss" and "shared" or "lib")
    end
    for _, folder in ipairs(folders) do
        local start = key_of(folder) .. "/"
        if file:sub(1, #start) == start then
            return true
        end
    end
    return false
end

---@param mod Mod
---@return boolean
local function is_wanted(mod)
    assert(session)
    for file in pairs(session.files) do
        if can_run(mod, file) then
            return true
        end
    end
    return session.is_pausing or mod.name:lower() == session.mod
end

---Call it also when a mod has got a new state, before that runs anything.
function debugger.apply()
    if not session then
        return
    end
    local before, lines = session.states, {}
    session.states = {}
    for _, mod in ipairs(roster.mods) do
        if mod.state and (is_wanted(mod) or mod.state == session.stopped) then
            session.states[mod.state] = true
        end
    end
    for _, mod in ipairs(roster.mods) do
        local is_debugged = session.states[mod.state]
        if is_debugged or before[mod.state] then
            requests.call_in(mod.state, "debuggee", "configure", false, mod.state, is_debugged and session.files or nil)
        end
    end
    for _, in_file in pairs(session.files) do
        for line in pairs(in_file) do
            lines[#lines + 1] = line
        end
    end
    native.set_breakpoint_lines(lines)
end

local function release_mods()
    local action = debugger.on_configured
    debugger.on_configured = nil
    if action then
        action()
    end
end

---Ends that client's session, if it has one.
---@param client integer
function debugger.forget(client)
    if session and session.client == client then
        session.files, session.mod, session.is_pausing, session.stopped, session.step = {}, nil, nil, nil, "none"
        debugger.apply()
        native.set_step("none")
        session = nil
        release_mods()
    end
end

---@param client integer
function debugger.hear(client)
    if session and session.client == client then
        session.heard = native.steady_seconds()
    end
end

function debugger.check_silence()
    if session and native.steady_seconds() - session.heard > SECONDS_OF_SILENCE then
        native.warn(("the debugger has been silent for %d seconds, so the game goes on without it")
            :format(SECONDS_OF_SILENCE))
        native.drop_client(session.client)
        debugger.forget(session.client)
    end
end

---@param lines? table<integer, true> those with code, if that is known
---@param wanted integer
---@return integer? the first of them from there on
local function line_with_code(lines, wanted)
    local nearest = not lines and wanted or nil
    for line in pairs(lines or {}) do
        nearest = line >= wanted and line < (nearest or math.maxinteger) and line or nearest
    end
    return nearest
end

---@param file string
---@return string? problem
local function check_file(file)
    if not file:lower():find("%.lua$") then
        return "Only Lua can be debugged."
    end
    for _, mod in ipairs(roster.mods) do
        if can_run(mod, file) then
            return nil
        end
    end
    return "No mod of this game has this file."
end

---@param text any
---@return string?
local function filled(text)
    return type(text) == "string" and text:find("%S") and text or nil
end

---@param condition string such as "3" or ">= 3"
---@return integer? first nil if it is no such condition
---@return integer? last
local function hits_of(condition)
    local sign, digits = condition:match("^%s*([>=]*)%s*(%d+)%s*$")
    local count = digits and math.tointeger(tonumber(digits))
    if count and (sign == "=" or sign == "==") then
        return count, count
    end
    return count and ({ [""] = count, [">="] = count, [">"] = count + 1 })[sign]
end

local commands = {}

---@param arguments table
---@return table
function commands.setBreakpoints(arguments)
    assert(session)
    local file, in_file, results = key_of(arguments.source.path), {}, {}
    local problem = check_file(file)
    local chunk = not problem and load(native.read_script(file) or "", "=", "t")
    local lines = chunk and native.code_lines(chunk) or nil
    for position, wanted in ipairs(arguments.breakpoints or {}) do
        local line = not problem and line_with_code(lines, math.tointeger(wanted.line) or 1)
        local first_hit, last_hit = hits_of(filled(wanted.hitCondition) or "0")
        local message = problem or not line and "There is no code on this line or after it."
            or not first_hit and "A hit count is a whole number, which may follow >, >= or ==." or nil
        last_breakpoint = last_breakpoint + 1
        results[position] = {
            id = last_breakpoint, verified = not message, line = line or wanted.line, message = message,
        }
        if line and not message then
            in_file[line] = in_file[line] or {}
            table.insert(in_file[line], {
                id = last_breakpoint, condition = filled(wanted.condition), log = filled(wanted.logMessage),
                first_hit = first_hit, last_hit = last_hit,
            })
        end
    end
    session.files[file] = next(in_file) and in_file or nil
    debugger.apply()
    return { breakpoints = results }
end

function commands.configurationDone()
    release_mods()
end

function commands.pause()
    assert(session)
    if not session.stopped then
        session.is_pausing = not next(session.states) or session.is_pausing or false
        debugger.apply()
        native.set_step("in")
    end
end

function commands.disconnect()
    assert(session)
    debugger.forget(session.client)
end

---@param arguments table
---@param client integer
local function begin_session(arguments, client)
    if session then
        error("another debugger is attached to this game", 0)
    end
    local name, is_known = filled(arguments.mod) and arguments.mod:lower(), false
    for _, mod in ipairs(roster.mods) do
        is_known = is_known or mod.name:lower() == name
    end
    if name and not is_known then
        error(("unknown mod '%s'"):format(arguments.mod), 0)
    end
    session = { client = client, heard = native.steady_seconds(), mod = name, files = {}, states = {} }
    debugger.apply()
end

---@param with { command: string, arguments?: table }
---@param request Request
---@return table? body
function debugger.handle(with, request)
    local command, arguments = with.command, type(with.arguments) == "table" and with.arguments or {}
    if command == "attach" then
        return begin_session(arguments, request.client)
    elseif not session or session.client ~= request.client then
        error("the debugger is not attached", 0)
    elseif commands[command] then
        return commands[command](arguments)
    elseif not STEPS[command] and not NEEDS_STOP[command] then
        error(("uthunk debug does not have the request '%s'"):format(command), 0)
    elseif not session.stopped then
        error("the game is running", 0)
    elseif STEPS[command] then
        session.step = STEPS[command]
        return { allThreadsContinued = true }
    end
    local body = requests.call_in(session.stopped, "debuggee", "answer", false, command, arguments)
    debugger.hear(request.client)
    return body
end

---Serves a request that has come while a mod is running.
---@param request Request
local function serve_inside_mod(request)
    debugger.hear(request.client)
    if request.has_gone then
        debugger.forget(request.client)
        requests.postpone(request)
    elseif request.name == "debug" or request.name == "log" then
        requests.settle(request, request.name == "log" and requests.read_log or debugger.handle)
    elseif session and session.stopped then
        requests.refuse(request, "the game is stopped in the debugger")
    else
        requests.postpone(request)
    end
end

---For a mod that has been running for long.
function debugger.poll()
    for _ = 1, 16 do
        local request = requests.take()
        if not request then
            break
        end
        serve_inside_mod(request)
    end
    debugger.check_silence()
end

---Holds the game until the debugger lets it go on, or has gone.
---@param state userdata
---@param breakpoint integer|false
---@param remark? string
---@return string step
function debugger.stop(state, breakpoint, remark)
    local own = session
    if not own then
        return "none"
    end
    local reason = breakpoint and "breakpoint" or own.is_pausing ~= nil and "pause" or "step"
    own.stopped, own.step, own.is_pausing = state, nil, nil
    debugger.hear(own.client)
    native.send_to_client(own.client, { event = "stopped", body = {
        reason = reason, threadId = 1, allThreadsStopped = true, text = remark, description = remark,
        hitBreakpointIds = breakpoint and { breakpoint } or nil,
    } })
    while not own.step do
        local request = requests.take(true)
        if request then
            serve_inside_mod(request)
        end
        debugger.check_silence()
    end
    -- A step needs its mod to stay under the debugger, even without a breakpoint.
    own.stopped = own.step ~= "none" and state or nil
    debugger.apply()
    own.stopped = nil
    return own.step
end

return debugger
