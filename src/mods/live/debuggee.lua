-- The debugger inside a mod's state: where to stop, and the frames and variables of the thread that has stopped.

local frame_scope = require("mods.live.frame_scope")
local inspect = require("mods.live.inspect")
local native = require("native")
local prompt = require("mods.live.prompt")
local stacks = require("mods.live.stacks")
local values = require("mods.live.values")

-- The hook's own frames above the script's: a C function, and on_hook.
local HOOK_FRAMES = 2
local MOST_FRAMES, MOST_VARIABLES = 1000, 1000

---@class Breakpoint
---@field id integer
---@field condition? string
---@field first_hit? integer
---@field last_hit? integer
---@field log? string
---@field hits? integer

---@class Stop
---@field thread thread
---@field depth integer of the script's innermost frame, from the bottom
---@field opened table[] what each variablesReference stands for

local debuggee = {}

---@type table<string, table<integer, Breakpoint[]>> by file and line
local breakpoints = {}
---@type table<string, string> the real path of each chunk
local paths = {}
---@type Stop?
local stop
local is_on = false

---@param source string
---@return string?
local function path_of(source)
    paths[source] = paths[source] or source:find("^@") and native.real_path(source:sub(2)) or nil
    return paths[source]
end

---@param breakpoint Breakpoint
---@param frame FrameScope
---@return boolean stops
---@return string? remark
local function judge(breakpoint, frame)
    if breakpoint.condition then
        local passed, holds = frame:evaluate(breakpoint.condition)
        if not passed or not holds then
            return not passed, not passed and "The condition has failed: " .. holds or nil
        end
    end
    breakpoint.hits = (breakpoint.hits or 0) + 1
    if breakpoint.hits < (breakpoint.first_hit or 0) or breakpoint.hits > (breakpoint.last_hit or math.huge) then
        return false
    elseif breakpoint.log then
        ue.log((breakpoint.log:gsub("%b{}", function(braced)
            return prompt.show((select(2, frame:evaluate(braced:sub(2, -2)))))
        end)))
    end
    return not breakpoint.log
end

---@param event "step"|"line"|"poll"
local function on_hook(event)
    if event == "poll" then
        native.ask("poll_debugger")
        return
    end
    local thread, info = coroutine.running(), debug.getinfo(HOOK_FRAMES + 1, "Sl")
    local depth = native.stack_depth(thread) - HOOK_FRAMES - 1
    local path = path_of(info.source) or ""
    local in_file = breakpoints[native.is_windows and path:lower() or path]
    local hit, remark = nil, nil
    for _, breakpoint in ipairs(in_file and in_file[info.currentline] or {}) do
        local stops, own_remark = judge(breakpoint, frame_scope.new(thread, depth))
        hit, remark = hit or stops and breakpoint.id or nil, remark or own_remark
    end
    if hit or event == "step" then
        stop = { thread = thread, depth = depth, opened = {} }
        local _ <close> = setmetatable({}, { __close = function() stop = nil end })
        native.set_step(native.ask("stop_for_debugger", debuggee.state, hit or false, remark), thread, depth)
    end
end

---@param action fun(breakpoint: Breakpoint)
local function for_each_breakpoint(action)
    for _, in_file in pairs(breakpoints) do
        for _, on_line in pairs(in_file) do
            for _, breakpoint in ipairs(on_line) do
                action(breakpoint)
            end
        end
    end
end

---@param _ nil
---@param state userdata this one, as the manager knows it
---@param wanted? table<string, table<integer, Breakpoint[]>> without them, debugging ends
function debuggee.configure(_, state, wanted)
    local hits = {}
    for_each_breakpoint(function(breakpoint) hits[breakpoint.id] = breakpoint.hits end)
    debuggee.state, breakpoints = state, wanted or {}
    for_each_breakpoint(function(breakpoint) breakpoint.hits = hits[breakpoint.id] end)
    if is_on ~= (wanted ~= nil) then
        is_on = not is_on
        native.debug_state(is_on and on_hook or nil)
    end
end

---@param id? integer the depth of a frame, which is its id. The innermost by default
---@return FrameScope
local function frame_with(id)
    assert(stop)
    id = id or stop.depth
    if math.type(id) ~= "integer" or id < 1 or id > stop.depth then
        error("that frame has no variables", 0)
    end
    return frame_scope.new(stop.thread, id)
end

---@param entry { value: any }|{ frame: FrameScope, part: "locals"|"upvalues" }
---@return integer
local function reference_to(entry)
    assert(stop)
    stop.opened[#stop.opened + 1] = entry
    return #stop.opened
end

---@param value any
---@param frame FrameScope in which an assignment to a part of it is evaluated
---@param text? string
---@return table
local function describe(value, frame, text)
    local kind, inner = values.kind(value)
    local count = kind and select(2, values.children(inner, 1, 0)) or 0
    return {
        value = text or inspect.brief(inner), type = kind or type(inner),
        variablesReference = count > 0 and reference_to({ value = inner, frame = frame }) or 0,
        indexedVariables = count > MOST_VARIABLES and count or nil,
    }
end

-- The requests of the Debug Adapter Protocol that need a thread that has stopped.
local commands = {}

---@param arguments table
---@return table
function commands.stackTrace(arguments)
    assert(stop)
    local frames = {}
    for depth = stop.depth, math.max(stop.depth - MOST_FRAMES, 1), -1 do
        local info = frame_with(depth):info()
        if stacks.is_users(info) then
            local path = path_of(info.source)
            frames[#frames + 1] = {
                id = depth, name = stacks.name_of(info), line = info.currentline, column = 1,
                source = path and {
                    name = path:match("[^/]*$"), path = native.is_windows and path:gsub("/", "\\") or path,
                },
            }
        end
    end
    for position, line in ipairs((native.script_frames())) do
        frames[#frames + 1] = {
            id = stop.depth + position, name = line, line = 0, column = 0, presentationHint = "label",
        }
    end
    local first, levels = (arguments.startFrame or 0) + 1, arguments.levels or 0
    local last = levels > 0 and math.min(first + levels - 1, #frames) or #frames
    return { stackFrames = table.move(frames, first, last, 1, {}), totalFrames = #frames }
end

---@param arguments table
---@return table
function commands.scopes(arguments)
    assert(stop)
    if arguments.frameId > stop.depth then
        return { scopes = {} }
    end
    local frame = frame_with(arguments.frameId)
    return { scopes = {
        { name = "Locals", variablesReference = reference_to({ frame = frame, part = "locals" }), expensive = false },
        { name = "Upvalues", variablesReference = reference_to({ frame = frame, part = "upvalues" }),
            expensive = false },
        { name = "Globals", variablesReference = reference_to({ frame = frame, value = frame:globals() }),
            expensive = true },
    } }
end

---@param arguments table
---@param first integer
---@param last integer
---@return Child[]
---@return table entry
local function children_of(arguments, first, last)
    assert(stop)
    local entry = stop.opened[arguments.variablesReference] or error("that variable is from an earlier stop", 0)
    return entry.part and entry.frame[entry.part](entry.frame) or values.children(entry.value, first, last), entry
end

---@param arguments table
---@return table
function commands.variables(arguments)
    local first = (arguments.start or 0) + 1
    local count = (arguments.count or 0) > 0 and math.min(arguments.count, MOST_VARIABLES) or MOST_VARIABLES
    local children, entry = children_of(arguments, first, first + count - 1)
    local is_paged = entry.value ~= nil and select(2, values.children(entry.value, 1, 0)) > MOST_VARIABLES
    local variables = {}
    -- A long one has all its entries as indexed ones, which an editor shows in ranges.
    for position, child in ipairs(is_paged and arguments.filter == "named" and {} or children) do
        local variable = describe(child.value, entry.frame, child.problem and "(" .. child.problem .. ")")
        variable.name, variable.type = child.label, child.property and child.property.type_name or variable.type
        variables[position] = variable
    end
    return { variables = variables }
end

---@param arguments table
---@return table
function commands.setVariable(arguments)
    local children, entry = children_of(arguments, 1, math.maxinteger)
    local passed, value = entry.frame:evaluate(arguments.value)
    for position = passed and #children or error(value, 0), 1, -1 do
        local child = children[position]
        if child.label == arguments.name then
            local holder = entry.value or entry.frame:environment()
            holder[child.key] = value
            return describe(holder[child.key], entry.frame)
        end
    end
    error(("there is no variable %s"):format(arguments.name), 0)
end

---@param arguments table
---@return table
function commands.evaluate(arguments)
    assert(stop)
    local frame = frame_with(math.min(arguments.frameId or stop.depth, stop.depth))
    local results = table.pack(frame:evaluate(arguments.expression))
    if not results[1] then
        error(results[2], 0)
    end
    local is_plain = results.n ~= 2 or arguments.context == "repl" and type(results[2]) == "string"
    local described = describe(results[2], frame,
        is_plain and (prompt.show(table.unpack(results, 2, results.n)) or "") or nil)
    described.result, described.value = described.value, nil
    return described
end

---@param _ nil
---@param command string
---@param arguments table
---@return table body
function debuggee.answer(_, command, arguments)
    return commands[command](arguments)
end

return debuggee
