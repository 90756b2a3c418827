-- Under UE4SS a mod starts before the first map, and here it starts in it. So the hooks of a map's loading are run for
-- that map too, unless the mod has found the map by itself while it started, as mods do to survive a reload.

local native = require("native")
local world = require("mods.common.world")

local live = native.live

-- How many callbacks, each queued by the one before, still belong to the start. Some mods queue one in every frame.
local LONGEST_CHAIN = 3

local first_map = {}

---@type integer? while the start's code is running: how many callbacks lie between it and main.lua
local links
local queued = 0
---@type any
local found

---@param object any one of `ue`'s, which the mod has asked for
---@return any object
local function note(object)
    local outer = links and not found and object
    while outer and outer:is_valid() do
        found = outer:is_a("/Script/Engine.World") and outer == world.current() and outer or found
        outer = outer:get_outer()
    end
    return object
end
first_map.note = note

---Holding an actor is not yet looking for the map, but holding the world is.
---@param object any
---@return any object
function first_map.note_world(object)
    return links and object and object:is_a("/Script/Engine.World") and note(object) or object
end

---UObject:IsValid, which is how a mod asks whether the map is there.
---@param wrapper any
---@return boolean
function first_map.is_valid(wrapper)
    if links then
        return note(live(wrapper)) ~= nil
    end
    return live(wrapper) ~= nil
end

local leave = setmetatable({}, { __close = function() links = nil end })

---@param action function
---@param ... any
---@return any
function first_map.run_as_start(action, ...)
    local _ <close> = leave
    links = 0
    return action(...)
end

---@param action function for the next frame
---@return function
function first_map.as_part_of_start(action)
    if not links or links >= LONGEST_CHAIN then
        return action
    end
    local own_links = links + 1
    queued = queued + 1
    return function()
        local _ <close> = leave
        queued, links = queued - 1, own_links
        action()
    end
end

---@return boolean
function first_map.is_starting()
    return links ~= nil or queued > 0
end

---@param map any a World
---@return boolean
function first_map.was_found(map)
    return map == found
end

return first_map
