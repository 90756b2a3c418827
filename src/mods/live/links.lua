-- How the inspector's page names an object: by its slot, which is quick, and its path, which tells if it is the same.

local native = require("native")

---@class Link
---@field slot? integer
---@field path string
---@field name? string
---@field class? string
---@field kind? "object"|"class"|"struct"|"enum"|"function"

local links = {}

---Lets the game run a frame if this one's time for clients is used up. Objects may die meanwhile.
function links.pace()
    if native.is_slice_over() then
        coroutine.yield()
    end
end

---@param object? ue.Object
---@return Link?
function links.to(object)
    if not object or not object:is_valid() then
        return nil
    end
    local slot, kind = native.identify(object)
    return {
        slot = slot, kind = kind, path = object:get_path_name(), name = object:get_name(),
        class = object:get_class():get_name(),
    }
end

---@param text string
---@param kind string
---@param class? ue.Object
---@return ue.Object[] best
---@return integer total
function links.search(text, kind, class)
    local search = native.start_search(text, kind, class)
    while true do
        local objects, total = native.continue_search(search)
        if objects then
            return objects, total
        end
        coroutine.yield()
    end
end

---@param link Link
---@return ue.Object
function links.follow(link)
    if type(link) ~= "table" or type(link.path) ~= "string" then
        error("an object's path expected", 0)
    end
    local object = link.slot and native.object_in_slot(link.slot)
    if object and object:get_path_name() == link.path then
        return object
    end
    local wanted = link.path:lower():gsub(":", ".")
    for _, found in ipairs((links.search(link.path:match("%S*$"), "any"))) do
        if found:is_valid() and found:get_path_name():lower():gsub(":", ".") == wanted then
            return found
        end
    end
    error(("there is no object %s"):format(link.path), 0)
end

return links
