-- Reads a value in the engine's text form, such as (X=1,Y=2). FProperty::ImportText itself is not reflected.

local native = require("native")
local objects = require("dialects.ue4ss.objects")
local settings = require("mods.common.settings")
local structs = require("dialects.ue4ss.structs")
local wrappers = require("dialects.ue4ss.wrappers")

local ESCAPES = { n = "\n", r = "\r", t = "\t" }

---@param text string "(a,b)"
---@return string[]?
local function entries_of(text)
    local whole, entries, from, at = text:match("^%((.*)%)$"), {}, 1, 1
    -- With what is quoted blanked out, so that its commas and brackets separate nothing.
    local body = whole and whole:gsub("\\.", "__"):gsub('"[^"]*"', function(quoted) return ("_"):rep(#quoted) end)
    while body and body:find("%S", from) do
        at = body:find("[,(]", at) or #body + 1
        if at > #body or body:sub(at, at) == "," then
            entries[#entries + 1], from, at = whole:sub(from, at - 1), at + 1, at + 1
        else
            at = body:match("^%b()()", at) or at + 1
        end
    end
    return body and entries
end

---@param type Type
---@param text string
---@return integer?
local function enum_value(type, text)
    local names, values = native.enum_entries(type.enum)
    for index, name in ipairs(names) do
        if name:lower() == text:lower() or name:lower():match("[^:]*$") == text:lower() then
            return values[index]
        end
    end
end

---@param type Type
---@param text string
---@param is_nested? boolean
---@return any what `ue` takes
local function import(type, text, is_nested)
    text = text:match("^%s*(.-)%s*$")
    local kind, value = type.kind, nil
    if kind == "fixed" then
        return { import(type.element, text, true) }
    elseif kind == "integer" or kind == "float" then
        value = tonumber(text) or tonumber(text:match("^(.*%d)f$") or "") or type.enum and enum_value(type, text)
        value = value and kind == "integer" and math.tointeger((math.modf(value))) or value
    elseif kind == "boolean" then
        value = settings.coerce({ type = "bool" }, text)
    elseif kind == "name" or kind == "string" or kind == "text" or kind == "soft" then
        -- Of a text in a localising macro, the last string is the one that is shown.
        local quoted = text:match('^"(.*)"$') or kind == "text"
            and (text:match('^INVTEXT%("(.*)"%)$') or text:match('^NSLOCTEXT%(".-", *".-", *"(.*)"%)$'))
        value = quoted and quoted:gsub("\\(.)", function(letter) return ESCAPES[letter] or letter end) or text
    elseif (kind == "object" or kind == "weak") and text:lower() == "none" then
        return is_nested and wrappers.NO_OBJECT or nil
    elseif kind == "object" or kind == "weak" then
        local path = text:match("'\"?(.-)\"?'") or text:match('^"(.*)"$') or text
        value = path:find("/") and objects.by_path(path) or native.objects_named(path)[1]
    elseif kind == "map" and entries_of(text) then
        value = {}
        for _, entry in ipairs(entries_of(text)) do
            local pair = entries_of(entry:match("^%s*(.-)%s*$")) or {}
            if #pair ~= 2 then
                error(("ImportText: '%s' is no (key,value) of %s"):format(entry, type.name), 0)
            end
            value[import(type.element, pair[1], true)] = import(type.mapped, pair[2], true)
        end
    elseif (kind == "struct" or kind == "array" or kind == "set") and entries_of(text) then
        value = {}
        for index, entry in ipairs(entries_of(text)) do
            local name, rest = entry:match("^%s*(.-)%s*=(.*)$")
            local field = type.element or structs.fields_of[type.struct][name]
                or error(("ImportText: '%s' names no field of %s"):format(entry, type.name), 0)
            value[type.element and index or field.name] = import(field, type.element and entry or rest, true)
        end
    end
    if value == nil then
        error(("ImportText: '%s' cannot be read as the %s %s"):format(text, type.class, type.name), 0)
    end
    return value
end

return import
