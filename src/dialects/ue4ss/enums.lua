-- The methods of enums, and the globals that UE4SS makes when one is read.

local native = require("native")
local objects = require("dialects.ue4ss.objects")
local texts = require("dialects.ue4ss.texts")
local wrappers = require("dialects.ue4ss.wrappers")

local UEnum, check, globals, rawget, rawset = objects.UEnum, objects.check, _G, rawget, rawset

---@param entries table<string, integer>
---@param enum any
---@return table<string, integer> entries
local function fill(entries, enum)
    for name in pairs(entries) do
        entries[name] = nil
    end
    local names, values = native.enum_entries(enum)
    for index, name in ipairs(names) do
        entries[name] = values[index]
    end
    return entries
end

---@type table<userdata, table<string, integer>>
local values_by_name = objects.cache(function(enum) return fill({}, enum) end)

---Each read of an EnumProperty leaves its enum's entries in the global Enum_PROPERTY. A byte with an enum does not.
---@param type Type
---@return table?
function wrappers.kinds.integer(type)
    if type.class ~= "EnumProperty" or not type.enum then
        return nil
    end
    local global, entries = "Enum_" .. type.name, values_by_name[type.enum]
    return { read = function(value)
        if rawget(globals, global) ~= entries then
            rawset(globals, global, entries)
        end
        return value
    end }
end

---@param visit fun(name: userdata, value: integer): boolean?
function UEnum:ForEachName(visit)
    local names, values = native.enum_entries(check(self))
    for index, name in ipairs(names) do
        if visit(texts.name(name), values[index]) == true then
            break
        end
    end
end

---@param wanted integer
---@return userdata
function UEnum:GetNameByValue(wanted)
    local names, values = native.enum_entries(check(self))
    for index, value in ipairs(values) do
        if value == wanted then
            return texts.name(names[index])
        end
    end
    return texts.name("None")
end

---@param enum any
---@param index integer from zero
---@param spare integer how far it may lie past the last entry
---@return string[] names
---@return integer[] values
local function entries_around(enum, index, spare)
    local names, values = native.enum_entries(check(enum))
    if math.type(index) ~= "integer" or index < 0 or index >= #names + spare then
        error(("index %s is out of range: the enum has %d names"):format(index, #names), 3)
    end
    return names, values
end

---@param enum any
---@param names string[]
---@param values integer[]
local function store(enum, names, values)
    native.set_enum_entries(check(enum), names, values)
    fill(values_by_name[check(enum)], check(enum))
end

---@param index integer
---@return userdata name
---@return integer value
function UEnum:GetEnumNameByIndex(index)
    local names, values = entries_around(self, index, 0)
    return texts.name(names[index + 1]), values[index + 1]
end

---@param name string
---@param value integer
---@param index integer
---@param shifts? boolean adds one to the values that follow
function UEnum:InsertIntoNames(name, value, index, shifts)
    local names, values = entries_around(self, index, 1)
    for later = index + 1, shifts and #values or 0 do
        values[later] = values[later] + 1
    end
    table.insert(names, index + 1, wrappers.check_text(name, 1))
    table.insert(values, index + 1, value)
    store(self, names, values)
end

---@param index integer
---@param name string
function UEnum:EditNameAt(index, name)
    local names, values = entries_around(self, index, 0)
    names[index + 1] = wrappers.check_text(name, 2)
    store(self, names, values)
end

---@param index integer
---@param value integer
function UEnum:EditValueAt(index, value)
    local names, values = entries_around(self, index, 0)
    values[index + 1] = value
    store(self, names, values)
end

---@param index integer
---@param count? integer
function UEnum:RemoveFromNamesAt(index, count)
    local names, values = entries_around(self, index, 1 - (count or 1))
    for _ = 1, count or 1 do
        table.remove(names, index + 1)
        table.remove(values, index + 1)
    end
    store(self, names, values)
end
