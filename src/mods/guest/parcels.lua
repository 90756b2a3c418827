-- Values as text, on their way from one mod's state to another's.

local contents = require("mods.guest.contents")
local native = require("native")

local MAX_DEPTH = 200

local pack, unpack = string.pack, string.unpack
local make_struct, to_table = ue.struct, ue.to_table

local parcels = {}

---@class Packing
---@field parts string[]
---@field numbers table<any, integer> of the tables so far, which keep their sharing
---@field count integer
---@field lend fun(value: any): string? describes what is to stay where it is

---@param packing Packing
---@param value any
---@param depth integer
local function put(packing, value, depth)
    local parts, kind = packing.parts, math.type(value) or type(value)
    local simple = kind == "integer" and pack("c1j", "i", value) or kind == "float" and pack("c1n", "n", value)
        or kind == "string" and pack("c1s4", "s", value) or kind == "nil" and "0"
        or kind == "boolean" and (value and "t" or "f")
        or packing.numbers[value] and pack("c1j", "=", packing.numbers[value])
        or getmetatable(value) == "engine object" and pack("c1s4", "o", native.handle_of(value))
        or rawequal(value, contents.null) and "j"
    local loan = not simple and packing.lend(value) or nil
    if simple or loan then
        parts[#parts + 1] = simple or pack("c1s4", "l", loan)
        return
    end
    local entries, what = contents.of(value)
    if not entries then
        error(("%s cannot pass between mods"):format(what), 0)
    elseif depth == MAX_DEPTH then
        error(("tables that are nested more than %d levels deep cannot pass between mods"):format(MAX_DEPTH), 0)
    end
    local struct = native.struct_of(value)
    packing.count = packing.count + 1
    packing.numbers[value] = packing.count
    parts[#parts + 1] = pack("c1s4", "{", struct and native.handle_of(struct) or "")
    for key, entry in next, entries do
        put(packing, key, depth + 1)
        put(packing, entry, depth + 1)
    end
    parts[#parts + 1] = "}"
end

---@param lend fun(value: any): string?
---@param ... any
---@return string
function parcels.pack(lend, ...)
    local packing, values = { parts = {}, numbers = {}, count = 0, lend = lend }, { ... }
    for index = 1, select("#", ...) do
        put(packing, values[index], 0)
    end
    return table.concat(packing.parts)
end

local FORMATS = { i = "j", n = "n", s = "s4", ["="] = "j", o = "s4", l = "s4", ["{"] = "s4" }
local CONSTANTS = { t = true, f = false, j = contents.null }

---@param text string
---@param at integer
---@param tables any[]
---@param borrow fun(loan: string): any
---@return any value
---@return integer next
local function take(text, at, tables, borrow)
    local tag = text:sub(at, at)
    if not FORMATS[tag] then
        return CONSTANTS[tag], at + 1
    end
    local value
    value, at = unpack(FORMATS[tag], text, at + 1)
    if tag == "=" then
        return tables[value], at
    elseif tag == "o" then
        return native.object_of(value), at
    elseif tag == "l" then
        return borrow(value), at
    elseif tag ~= "{" then
        return value, at
    end
    local entries, number = {}, #tables + 1
    tables[number] = entries
    while text:sub(at, at) ~= "}" do
        local key, entry
        key, at = take(text, at, tables, borrow)
        entry, at = take(text, at, tables, borrow)
        if key ~= nil then -- an object that has been freed
            entries[key] = entry
        end
    end
    tables[number] = value ~= "" and to_table(make_struct(native.object_of(value), entries)) or entries
    return tables[number], at + 1
end

---@param borrow fun(loan: string): any
---@param text string
---@return any ...
function parcels.unpack(borrow, text)
    local values, count, tables, at = {}, 0, {}, 1
    while at <= #text do
        count = count + 1
        values[count], at = take(text, at, tables, borrow)
    end
    return table.unpack(values, 1, count)
end

return parcels
