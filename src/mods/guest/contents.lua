-- What a save and JSON keep of a value that is no boolean, number or string.

local native = require("native")

local contents = {}

local to_table = ue.to_table
local REFERENCES = { ["struct reference"] = true, ["container reference"] = true, ["data table rows"] = true }

contents.null = setmetatable({}, { __name = "ue.json.null", __tostring = function() return "null" end })

---@param value any
---@return table? entries the table itself, or a copy of what a reference or a proxy shows
---@return string? what it is, if it has none
function contents.of(value)
    local metatable = debug.getmetatable(value)
    local name = metatable and rawget(metatable, "__name")
    local unshown = metatable and type(value) == "table" and native.unshown_content(value)
    if unshown then
        return nil, ("a copy with %s, which its entries do not show"):format(unshown)
    elseif rawequal(value, contents.null) then
        return nil, name
    elseif type(value) == "table" and metatable and rawget(metatable, "__pairs") then
        local entries = {}
        for key, entry in pairs(value) do
            entries[key] = entry
        end
        return entries
    elseif type(value) == "table" then
        return value
    elseif type(value) == "userdata" and REFERENCES[name] then
        local is_copied, copy = pcall(to_table, value)
        if not is_copied then
            return nil, ("a %s that cannot be read (%s)"):format(name, copy)
        end
        return contents.of(copy)
    end
    return nil, name == "engine object" and "an engine object" or "a " .. type(value)
end

return contents
