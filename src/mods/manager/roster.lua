-- The mods in load order, the Lua states that they run in, and messages to all of those.

local native = require("native")

---@class Roster
---@field mods Mod[]
---@field console? Mod owns what the exec folder's scripts register
local roster = { mods = {} }

---@type { state?: userdata, libraries: table<string, true> } what the h7 mods have in common
local shared = { libraries = {} }
---@type userdata[] in the order of their first mods
local states = {}

local function list_states()
    local is_listed = {}
    states = {}
    for index = 1, #roster.mods + 2 do
        local state = (roster.mods[index] or index == #roster.mods + 1 and roster.console or shared).state
        if state and not is_listed[state] then
            states[#states + 1], is_listed[state] = state, true
        end
    end
end

---@type Mod[]?, table<string, Mod>
local indexed, by_name

---@param name string in any letter case
---@return Mod?
function roster.named(name)
    if indexed ~= roster.mods then
        indexed, by_name = roster.mods, {}
        for _, mod in ipairs(roster.mods) do
            by_name[mod.name:lower()] = mod
        end
    end
    return by_name[name:lower()]
end

---Sends a message about one mod, or about the prompt, whose name comes first in it.
---@param name string
---@param message string
---@param ... any
---@return any ... nothing unless it is loaded
function roster.send(name, message, ...)
    local mod = roster.named(name) or roster.console and roster.console.name == name and roster.console
    if mod and mod.state then
        return native.send(mod.state, message, mod.name, ...)
    end
end

---@param message string
---@param ... any
function roster.broadcast(message, ...)
    for _, state in ipairs(states) do
        native.send(state, message, ...)
    end
end

---Sends the message until a state returns true.
---@param message string
---@param ... any
---@return boolean? verdict false if one has returned that
function roster.ask(message, ...)
    local verdict
    for _, state in ipairs(states) do
        local answer = native.send(state, message, ...)
        if answer then
            return true
        elseif answer == false then
            verdict = false
        end
    end
    return verdict
end

---@param root Root
---@return userdata
function roster.shared_state(root)
    shared.state = shared.state or native.spawn("lua", true, "h7")
    if root.dir and not shared.libraries[root.dir] then
        shared.libraries[root.dir] = true
        native.send(shared.state, "add_library", native.child(root.dir, "lib"))
        list_states()
    end
    return shared.state
end

---@param mod Mod
---@param is_bare? boolean
function roster.open_state(mod, is_bare)
    mod.state = mod.dialect == "h7" and roster.shared_state(mod.root)
        or native.spawn(mod.name, not is_bare, mod.dialect)
    list_states()
end

---@param mod Mod
function roster.close_state(mod)
    local state = mod.state
    mod.state = nil
    list_states()
    if state ~= shared.state then
        native.close(state)
    end
end

---Closes the h7 mods' state, if it is that one. None of them may be loaded.
---@param state userdata
function roster.close_if_shared(state)
    if state == shared.state then
        shared = { libraries = {} }
        list_states()
        native.close(state)
    end
end

return roster
