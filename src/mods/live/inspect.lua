-- ue.inspect: any value as text, in the form of a table's constructor.

local values = require("mods.live.values")

local WIDTH, INDENT, DEEPEST = 100, "    ", 50

local inspect = {}

---@class Showing
---@field depth integer how many levels may open
---@field most_entries integer of one table
---@field most_bytes integer of one string
---@field entries_left integer
---@field is_one_line? boolean
---@field is_open table<any, true>

---@param value any
---@param showing Showing
---@param level integer
---@return string
local function show(value, showing, level)
    local kind, inner = values.kind(value)
    local metatable = kind == "table" and debug.getmetatable(inner)
    if type(inner) == "string" then
        return values.quote(inner, showing.most_bytes)
    elseif not kind or kind == "object" and level > 0 or metatable and rawget(metatable, "__tostring") then
        return values.text_of(inner)
    elseif showing.is_open[inner] then
        return "(a table that holds this one)"
    end
    local is_shut = level >= showing.depth or showing.entries_left <= 0
    local most = kind == "object" and math.maxinteger or showing.most_entries
    local children, count, problem = values.children(inner, 1, is_shut and 0 or most)
    if problem or is_shut and count > 0 then
        return problem and "(" .. problem .. ")" or "{...}"
    end
    local lines, length, is_list = {}, 0, true
    showing.is_open[inner], showing.entries_left = true, showing.entries_left - #children
    for position, child in ipairs(children) do
        is_list = is_list and child.key == position
        local text = child.problem and "(" .. child.problem .. ")" or show(child.value, showing, level + 1)
        lines[position] = is_list and text or child.label .. " = " .. text
        length = length + #lines[position] + 2
    end
    showing.is_open[inner] = nil
    lines[#lines + 1] = count > #children and ("and %d more"):format(count - #children) or nil
    local name = kind == "object" and values.text_of(inner) .. " " or ""
    if showing.is_one_line or #name + length + level * #INDENT <= WIDTH then
        return name .. "{" .. table.concat(lines, ", ") .. "}"
    end
    local margin = "\n" .. INDENT:rep(level)
    return name .. "{" .. margin .. INDENT .. table.concat(lines, "," .. margin .. INDENT) .. "," .. margin .. "}"
end

---@param value any
---@param depth? integer
---@return string
function inspect.inspect(value, depth)
    if depth ~= nil and (math.type(depth) ~= "integer" or depth < 0 or depth > DEEPEST) then
        error(("ue.inspect: the depth must be a whole number from 0 to %d"):format(DEEPEST), 0)
    end
    return show(value, {
        depth = depth or 4, most_entries = 100, most_bytes = 10000, entries_left = 10000, is_open = {},
    }, 0)
end

---As a prompt shows it: a string as it is, and an object by its name.
---@param value any
---@return string
function inspect.as_result(value)
    local kind, inner = values.kind(value)
    return (kind == "object" or type(inner) == "string") and values.text_of(inner) or inspect.inspect(inner)
end

---One short line.
---@param value any
---@return string
function inspect.brief(value)
    return show(value, {
        depth = 3, most_entries = 6, most_bytes = 200, entries_left = 8, is_one_line = true, is_open = {},
    }, 1)
end

return inspect
