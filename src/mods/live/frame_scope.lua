-- The variables of one frame of a thread that the debugger has stopped, and code that is evaluated among them.

local native = require("native")
local prompt = require("mods.live.prompt")
local values = require("mods.live.values")

-- A mod has no time limit while it is debugged, and what is evaluated cannot be paused.
local SECONDS_TO_EVALUATE, INSTRUCTIONS_BETWEEN_CHECKS = 5, 10000

---@class FrameScope
---@field thread thread
---@field depth integer counted from the bottom, since the debugger's own calls may lie on top
local FrameScope = {}
FrameScope.__index = FrameScope

---@param thread thread
---@param depth integer
---@return FrameScope
function FrameScope.new(thread, depth)
    return setmetatable({ thread = thread, depth = depth }, FrameScope)
end

---Calls a function of the debug library with the frame's thread and level.
---@param action function
---@param ... any
---@return any, any
function FrameScope:at_level(action, ...)
    local first, second = action(self.thread, native.stack_depth(self.thread) - self.depth, ...)
    return first, second
end

---@return debuginfo
function FrameScope:info()
    return (self:at_level(debug.getinfo, "Slnf"))
end

---@return (Child|{ slot: integer })[] of two with one name, the later hides the earlier
function FrameScope:locals()
    local found = {}
    for _, step in ipairs({ 1, -1 }) do
        for slot = step, step * 1000, step do
            local name, value = self:at_level(debug.getlocal, slot)
            if not name then
                break
            elseif step < 0 or not name:find("^%(") then
                name = step < 0 and ("...[%d]"):format(-slot) or name
                found[#found + 1] = { key = name, label = name, value = value, slot = slot }
            end
        end
    end
    return found
end

---@param with_environment? boolean
---@return (Child|{ slot: integer })[]
function FrameScope:upvalues(with_environment)
    local found, func = {}, self:info().func
    for slot = 1, debug.getinfo(func, "u").nups do
        local name, value = debug.getupvalue(func, slot)
        if name ~= "_ENV" or with_environment then
            found[#found + 1] = { key = name, label = name, value = value, slot = slot }
        end
    end
    return found
end

---@param name string
---@return (Child|{ slot: integer })? variable
---@return boolean? is_local
function FrameScope:find(name)
    local locals = self:locals()
    for position = #locals, 1, -1 do
        if locals[position].key == name then
            return locals[position], true
        end
    end
    for _, upvalue in ipairs(self:upvalues(true)) do
        if upvalue.key == name then
            return upvalue, false
        end
    end
end

---@return table
function FrameScope:globals()
    local own = self:find("_ENV")
    return own and own.value or debug.getregistry()[2]
end

---@return table environment in which the frame's variables come before its globals, also to be assigned
---@return function detach gives it copies, since a function that was made in it may outlive the frame
function FrameScope:environment()
    local globals, copies = self:globals(), nil
    ---@param name string
    ---@return (Child|{ slot: integer })?, boolean?
    local function find(name)
        if copies then
            return copies[name]
        end
        return self:find(name)
    end
    local environment = setmetatable({}, {
        __index = function(_, name)
            local variable = find(name)
            if variable then
                return variable.value
            end
            return globals[name]
        end,
        __newindex = function(_, name, value)
            local variable, is_local = find(name)
            if not variable then
                globals[name] = value
            elseif copies then
                variable.value = value
            elseif is_local then
                self:at_level(debug.setlocal, variable.slot, value)
            else
                debug.setupvalue(self:info().func, variable.slot, value)
            end
        end,
    })
    return environment, function()
        copies = {}
        for _, variables in ipairs({ self:upvalues(), self:locals() }) do
            for _, variable in ipairs(variables) do
                copies[variable.key] = variable
            end
        end
    end
end

---@param thread thread
---@param passed boolean
---@param ... any
---@return boolean passed
---@return any ...
local function outcome_of(thread, passed, ...)
    if not passed or coroutine.status(thread) ~= "dead" then
        return false, passed and "code cannot wait while the game is stopped" or values.text_of((...))
    end
    return true, ...
end

---@param code string
---@return boolean passed
---@return any ... the results, or the error as text
function FrameScope:evaluate(code)
    local environment, detach = self:environment()
    local _ <close> = setmetatable({}, { __close = detach })
    local chunk, problem = prompt.compile(code, environment)
    if not chunk then
        return false, problem
    end
    local thread, deadline = coroutine.create(chunk), native.steady_seconds() + SECONDS_TO_EVALUATE
    debug.sethook(thread, function()
        if native.steady_seconds() > deadline then
            error(("it has run for %d seconds, and is stopped"):format(SECONDS_TO_EVALUATE), 0)
        end
    end, "", INSTRUCTIONS_BETWEEN_CHECKS)
    local extra, count = {}, 0
    for _, variable in ipairs(self:locals()) do
        if variable.slot < 0 then
            count = count + 1
            extra[count] = variable.value
        end
    end
    return outcome_of(thread, coroutine.resume(thread, table.unpack(extra, 1, count)))
end

return FrameScope
