-- Which mods have patched each place, in the order in which they did.

local places = {}

---@type table<string, string[]>
local patchers = {}

---@param place string
---@param name string a mod that is not among its patchers
function places.claim(place, name)
    patchers[place] = patchers[place] or {}
    table.insert(patchers[place], name)
end

---@param place string
---@param name string
---@return string? above the mod whose patch came next, and still stands
function places.leave(place, name)
    local names = patchers[place] or {}
    for index, other in ipairs(names) do
        if other == name then
            table.remove(names, index)
            patchers[place] = names[1] and names
            return names[index]
        end
    end
end

return places
