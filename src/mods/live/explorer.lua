-- The inspector's requests about objects: searching, showing, editing and calling.

local inspect = require("mods.live.inspect")
local links = require("mods.live.links")
local native = require("native")
local prompt = require("mods.live.prompt")
local values = require("mods.live.values")

local ENTRIES_AT_FIRST, MOST_ENTRIES, LONGEST_EDITED_TEXT, DEEPEST = 100, 2000, 10000, 32
local TEXT_TYPES = { string = true, name = true, Text = true, Utf8Str = true, AnsiStr = true }

local requests = {}

---@param with { text: string, kind?: string, class?: Link }
---@return table
function requests.search(with)
    local objects, total = links.search(with.text or "", with.kind or "any", with.class and links.follow(with.class))
    local hits = {}
    for _, object in ipairs(objects) do
        hits[#hits + 1] = links.to(object)
        links.pace()
    end
    return { hits = hits, total = total }
end

---The shortest text that a 32-bit float reads back from.
---@param number number
---@return string
local function float_text(number)
    for digits = 6, 9 do
        local shorter = tonumber(("%." .. digits .. "g"):format(number))
        if shorter and string.pack("f", shorter) == string.pack("f", number) then
            return tostring(shorter + 0.0)
        end
    end
    return tostring(number)
end

---@type table<string, table<string, integer>>
local enumerators_by_type = {}

---An optional counts as what it holds.
---@param child Child
---@return string empty if it is not known
local function type_of(child)
    local name = child.property and child.property.type_name or child.element_type or ""
    return name:match("^optional<(.*)>$") or name
end

---@param holder Child
---@param most integer
---@return Child[] its parts, which know their types
---@return integer count of them all
local function parts_of(holder, most)
    local parts, count = values.children(holder.value, 1, most)
    local name = type_of(holder)
    for _, part in ipairs(parts) do
        part.element_type = name:match("^array<(.*)>$") or name:match("^map<.*, (.*)>$") or name:match("^(.*)%[%d+%]$")
    end
    return parts, count
end

---@param child Child
---@return table<string, integer> empty unless it is of an enum
local function enumerators_of(child)
    local name, kind = type_of(child), child.property and child.property.type
    local may_be_enum = math.type(child.value) == "integer" or kind == "EnumProperty" or kind == "ByteProperty"
    if not may_be_enum or name == "" or name == "byte" or name:find("^u?int%d*$") then
        return {}
    elseif not enumerators_by_type[name] then
        local passed, enumerators = pcall(ue.enum, name)
        enumerators_by_type[name] = passed and enumerators or {}
    end
    return enumerators_by_type[name]
end

---@param child Child
---@return boolean
local function is_text(child)
    return type(child.value) == "string" or TEXT_TYPES[type_of(child)] == true
end

---@param child Child
---@param depth integer
---@return table
local function row_for(child, depth)
    local kind, property, value = values.kind(child.value), child.property, child.value
    local row = {
        label = child.label, depth = depth, type = property and property.type_name, owner = property and property.owner,
        link = kind == "object" and links.to(value) or nil, problem = child.problem,
        text = property and property.type == "FloatProperty" and math.type(value) and float_text(value)
            or kind ~= "object" and inspect.brief(value) or nil,
        is_bool = type(value) == "boolean" or nil,
    }
    if kind == "object" then
        row.edit = row.link.path
    elseif kind then
        row.count = select(2, values.children(value, 1, 0))
        -- What is left out of the text would be lost.
        row.edit = (row.text:find("...", 1, true) or row.text:find("and %d+ more")) and "" or row.text
    elseif type(value) ~= "string" or #value <= LONGEST_EDITED_TEXT and utf8.len(value) and not value:find("%c") then
        row.edit = not child.problem and (type(value) == "string" and value or row.text) or nil
    end
    for name, number in pairs(enumerators_of(child)) do
        if number == value then
            row.text, row.edit = ("%s (%d)"):format(name, number), name
        end
    end
    return row
end

---@param rows table[]
---@param child Child
---@param route string the labels that lead to it, each after a line end
---@param depth integer
---@param opened table<string, integer> how many entries to show below each route
local function add_rows(rows, child, route, depth, opened)
    local row = row_for(child, depth)
    rows[#rows + 1], row.route = row, route
    links.pace()
    if row.count and opened[route] and depth < DEEPEST then
        local inner, count = parts_of(child, math.min(math.max(opened[route], ENTRIES_AT_FIRST), MOST_ENTRIES))
        row.shown, row.has_more = #inner, #inner < math.min(count, MOST_ENTRIES)
        for _, entry in ipairs(inner) do
            add_rows(rows, entry, route .. "\n" .. entry.label, depth + 1, opened)
        end
    end
end

---@param with { object: Link, opened?: table<string, integer> }
---@return table
function requests.values(with)
    local object, rows = links.follow(with.object), {}
    for _, property in ipairs(values.properties_of(object)) do
        local child = values.member(object, property)
        add_rows(rows, child, child.label, 0, with.opened or {})
    end
    return { rows = rows }
end

---@param type_object ue.Object
---@return ue.Object[] it and its ancestors
local function lineage_of(type_object)
    local lineage = { type_object }
    while lineage[#lineage]:get_super() do
        lineage[#lineage + 1] = lineage[#lineage]:get_super()
    end
    return lineage
end

---@param class ue.Object
---@return Link[]
local function functions_of(class)
    local functions = {}
    for _, owner in ipairs(lineage_of(class)) do
        for _, func in ipairs(native.own_functions(owner)) do
            local link = links.to(func)
            functions[#functions + 1] = link and { link = link, owner = owner:get_name() }
            links.pace()
        end
    end
    return functions
end

---What does not change about an object.
---@param with { object: Link }
---@return table
function requests.describe(with)
    local object = links.follow(with.object)
    local link = assert(links.to(object))
    local about = { link = link, class = links.to(object:get_class()), outer = links.to(object:get_outer()) }
    if link.kind == "enum" then
        about.enumerators = {}
        for name, number in pairs(ue.enum(link.path)) do
            about.enumerators[#about.enumerators + 1] = { name = name, value = tostring(number), order = number }
        end
        table.sort(about.enumerators, function(a, b) return a.order < b.order end)
    elseif link.kind ~= "object" then
        about.super, about.properties = links.to(object:get_super()), ue.properties(object)
        about.default = link.kind == "class" and links.to(object:get_default()) or nil
        about.listing = link.kind == "function" and native.disassemble(object) or nil
    end
    if link.kind == "function" then
        local outer = assert(object:get_outer())
        about.default = select(2, native.identify(outer)) == "class" and links.to(outer:get_default()) or nil
    elseif link.kind == "object" or link.kind == "class" then
        about.functions = functions_of(link.kind == "class" and object or object:get_class())
    end
    return about
end

-- A misspelt word must not pass for nil, which is any type's zero.
local expressions = setmetatable({ ue = ue, math = math }, {
    __index = function(_, name) error(("'%s' is not a value: a text inside a table needs quotes"):format(name), 0) end,
})

---@param text string as it was typed
---@param child Child what it is for
---@return any
local function parse(text, child)
    if is_text(child) then
        return text
    end
    local trimmed = text:match("%S.*%S") or text:match("%S") or "nil"
    local enumerator = enumerators_of(child)[trimmed]
    if enumerator then
        return enumerator
    elseif trimmed:find("^/") or trimmed:find("^[%a_][%w_-]*%.[%w_.:-]+$") and not trimmed:find("^math%.") then
        return (type_of(child):find("^Soft") or type_of(child) == "FieldPath") and trimmed
            or links.follow({ path = trimmed })
    end
    -- Without the brackets, "1,5" would be 1.
    local chunk = load("return (" .. trimmed .. ")", "=value", "t", expressions)
        or error(("'%s' is not a value"):format(trimmed), 0)
    local value = chunk()
    if (type(child.value) == "boolean" or type_of(child) == "bool") and value ~= nil and type(value) ~= "boolean" then
        error("true or false expected", 0)
    elseif (type_of(child) == "byte" or child.property and child.property.type == "ByteProperty")
        and type(value) == "number" and (value < 0 or value > 255) then
        error("a byte is from 0 to 255", 0)
    end
    return value
end

---@param holder Child
---@param label string
---@return Child
local function child_labelled(holder, label)
    for _, child in ipairs((parts_of(holder, MOST_ENTRIES))) do
        if child.label == label then
            return child
        end
    end
    error(("%s is no longer there"):format(label), 0)
end

---@param with { object: Link, route: string, text: string }
function requests.edit(with)
    local object = links.follow(with.object)
    ---@return table[] holders from the object on
    ---@return Child[] children the one in each holder
    local function walk()
        local holders, children = { object }, {}
        for label in with.route:gmatch("[^\n]+") do
            children[#children + 1] = child_labelled(children[#children] or { label = "", value = object }, label)
            holders[#children + 1] = children[#children].value
        end
        return holders, children
    end
    local _, found = walk()
    if not is_text(found[#found]) and not with.text:find("%S") then
        error("a value expected", 0)
    end
    -- Finding an object may take frames, so the way is walked again.
    local value = parse(with.text, found[#found])
    local holders, children = walk()
    for position = #children, 1, -1 do
        holders[position][children[position].key] = value
        if type(holders[position]) ~= "table" then
            break
        end
        value = holders[position] -- a copy, which has to go back into its own holder
    end
end

---@param with { object: Link, func: Link, arguments: string[] }
---@return table
function requests.call(with)
    local object, func, arguments, count = links.follow(with.object), links.follow(with.func), {}, 0
    for _, property in ipairs(ue.properties(func)) do
        if property.direction and property.direction ~= "result" then
            count = count + 1
            local passed, value = pcall(parse, with.arguments[count] or "", { label = "", property = property })
            if not passed then
                error(("%s: %s"):format(property.name, values.without_place(value)), 0)
            end
            arguments[count] = value
        end
    end
    return { text = prompt.show(object:call(func, table.unpack(arguments, 1, count))) or "" }
end

---@param with { func: Link }
---@return table
function requests.hook_text(with)
    local func, shown = links.follow(with.func), { "self" }
    for _, property in ipairs(ue.properties(func)) do
        if property.direction and property.direction ~= "result" and property.direction ~= "out" then
            shown[#shown + 1] = values.is_identifier(property.name) and "args." .. property.name
                or ("args[%s]"):format(native.quote(property.name))
        end
    end
    return { text = ("ue.hook(%s, function(self, args)\n    print(%s)\nend)\n")
        :format(native.quote(func:get_path_name()), table.concat(shown, ", ")) }
end

return { requests = requests }
