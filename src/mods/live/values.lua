-- What any value is made of, for the REPL, the inspector and the debugger. Nothing here raises an error for a value
-- that is gone, or runs a script's code other than __tostring.

local native = require("native")
local on_demand = require("mods.guest.on_demand")

local MOST_SORTED_KEYS = 10000
local KINDS = { ["engine object"] = "object", ["struct reference"] = "struct", ["container reference"] = "container" }
local KEYWORDS = " and break do else elseif end false for function goto if in local nil not or repeat return then true"
    .. " until while "

---@class Child
---@field key any
---@field label string as in a table's constructor, such as Health or [2]
---@field value any
---@field property? table from ue.properties
---@field element_type? string for an element, where the inspector knows it
---@field problem? string why it cannot be read

local values = {}

local list_properties, to_table = ue.properties, ue.to_table

---@param value any
---@return "object"|"struct"|"container"|"table"|nil kind nil if it has no parts
---@return any value without a dialect's wrapper
function values.kind(value)
    if on_demand.unwrap and type(value) == "userdata" then
        local passed, inner = pcall(on_demand.unwrap, value)
        if passed then
            value = inner
        end
    end
    if type(value) == "table" then
        return "table", value
    end
    local kind = type(value) == "userdata" and KINDS[getmetatable(value)] or nil
    return (kind ~= "object" or value:is_valid()) and kind or nil, value
end

---@param value any
---@return string
function values.text_of(value)
    local passed, text = pcall(tostring, value)
    return passed and text or "(its __tostring fails)"
end

---@param name any
---@return boolean
function values.is_identifier(name)
    return type(name) == "string" and name:find("^[%a_][%w_]*$") ~= nil
        and not KEYWORDS:find(" " .. name .. " ", 1, true)
end

---@param text string
---@param most integer
---@return string
function values.quote(text, most)
    if #text <= most then
        return native.quote(text)
    end
    return ("%s... (%d bytes)"):format(native.quote((text:sub(1, most):gsub("[\xC0-\xFF][\x80-\xBF]*$", ""))), #text)
end

---@param key any
---@return string
local function label_of(key)
    if values.is_identifier(key) then
        return key
    end
    return "[" .. (type(key) == "string" and values.quote(key, 200) or values.text_of(key)) .. "]"
end

---@param problem any
---@return string
local function without_place(problem)
    return require("mods.common.without_place")(values.text_of(problem))
end
values.without_place = without_place

---@type table<userdata, table[]> by class
local known_properties = setmetatable({}, { __mode = "k" })

---@param object ue.Object
---@return table[]
function values.properties_of(object)
    local class = object:get_class()
    known_properties[class] = known_properties[class] or list_properties(class)
    return known_properties[class]
end

---@param holder any
---@param key any
---@return any
local function index(holder, key)
    return holder[key]
end

---@param holder ue.Object|userdata
---@param property table
---@return Child
function values.member(holder, property)
    local child = { key = property.name, label = label_of(property.name), property = property }
    local passed, value = pcall(index, holder, property.name)
    if passed then
        child.value = value
    else
        child.problem = without_place(value)
    end
    return child
end

---Its list part, and then the other keys in the order of their labels.
---@param entries table
---@param first integer
---@param last integer
---@return Child[]
---@return integer count
local function entries_of_table(entries, first, last)
    local children, others, length = {}, {}, rawlen(entries)
    for key = first, math.min(last, length) do
        children[#children + 1] = { key = key, label = "[" .. key .. "]", value = rawget(entries, key) }
    end
    local count = length
    for key, value in next, entries do
        if math.type(key) ~= "integer" or key < 1 or key > length then
            count = count + 1
            if last > length and #others < MOST_SORTED_KEYS then
                others[#others + 1] = { key = key, label = label_of(key), value = value }
            end
        end
    end
    table.sort(others, function(a, b)
        if type(a.key) == "number" and type(b.key) == "number" then
            return a.key < b.key
        end
        return type(a.key) == "number" or type(b.key) ~= "number" and a.label < b.label
    end)
    table.move(others, math.max(first - length, 1), math.min(last - length, #others), #children + 1, children)
    return children, count
end

---@param container any
---@param first integer
---@param last integer
---@return Child[]
---@return integer count
local function entries_of_container(container, first, last)
    local children, position = {}, 0
    for key, value in pairs(container) do
        position = position + 1
        if position > last then
            break
        elseif position >= first then
            children[#children + 1] = { key = key, label = label_of(key), value = value }
        end
    end
    return children, #container
end

---@param value any
---@param first integer
---@param last integer
---@return Child[]
---@return integer count
local function children_of(value, first, last)
    local kind, inner = values.kind(value)
    if kind == "container" then
        local passed, children, count = pcall(entries_of_container, inner, first, last)
        if passed then
            return children, count
        end
        return entries_of_table(to_table(inner), first, last) -- a multicast delegate has no `pairs`
    elseif kind == "table" or not kind then
        return entries_of_table(kind and inner or {}, first, last)
    end
    local properties, children = kind == "object" and values.properties_of(inner) or list_properties(inner), {}
    for position = first, math.min(last, #properties) do
        children[#children + 1] = values.member(inner, properties[position])
    end
    return children, #properties
end

---@param value any
---@param first integer
---@param last integer
---@return Child[] those at these positions
---@return integer count of them all
---@return string? problem why it cannot be read
function values.children(value, first, last)
    local passed, children, count = pcall(children_of, value, first, last)
    if passed then
        return children, count
    end
    return {}, 0, without_place(children)
end

return values
