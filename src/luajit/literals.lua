-- LuaJIT's number literals, as in 1LL, 1ULL and 1i. Returns the function that rewrites them in a source text.

local ffi = require("ffi")

local find, match, sub, lower = string.find, string.match, string.sub, string.lower
local concat, select, tonumber = table.concat, select, tonumber

---Nil unless the numeral has one of LuaJIT's suffixes.
---@param numeral string in lower case
---@return userdata?
local function box(numeral)
    local sign, magnitude = match(numeral, "^(%-?)(.*)i$")
    local imaginary = tonumber(magnitude or "")
    if imaginary then
        return ffi.new("complex", 0, sign == "-" and -1.0 * imaginary or imaginary)
    end
    local digits, suffix = match(numeral, "^(%w-)(u?llu?)$")
    if not digits or suffix == "ullu" then
        return nil
    end
    local hex = match(digits, "^0x(%x+)$")
    local value = tonumber(hex or digits, hex and 16 or 10)
    return value and ffi.new(suffix == "ll" and "int64_t" or "uint64_t", value)
end

local literals = {}

---A rewritten literal calls this. As a method of strings, it is found in any environment.
---@param numeral string
---@return userdata
local function literal(numeral)
    literals[numeral] = literals[numeral] or box(numeral)
    return literals[numeral]
end
rawset(string, "cdata_literal", literal)

---The last position of the long string or comment whose bracket starts at `at`, if one does.
---@param source string
---@param at integer
---@return integer?
local function long_bracket_end(source, at)
    local level = match(source, "^%[(=*)%[", at)
    return level and (select(2, find(source, "]" .. level .. "]", at, true)) or #source)
end

---@param source string
---@param at integer
---@return integer
local function quoted_end(source, at)
    local stops = "[\\" .. sub(source, at, at) .. "]"
    local stop = find(source, stops, at + 1)
    while stop and sub(source, stop, stop) == "\\" do
        stop = find(source, stops, stop + 2)
    end
    return stop or #source
end

---@param source string
---@param at integer
---@return integer
local function numeral_end(source, at)
    local exponent = find(source, "^0[xX]", at) and "^[pP][+-]" or "^[eE][+-]"
    local _, last = find(source, "^[%w_.]*", at)
    return find(source, exponent, last) and select(2, find(source, "^[%w_.]*", last + 2)) or last
end

---@type table<string, true> the keywords that an expression can follow
local opening_words = {}
for word in ("and elseif if in not or return until while"):gmatch("%a+") do
    opening_words[word] = true
end

---@param token string
---@return boolean whether a minus after it is a subtraction
local function ends_operand(token)
    return token == "..." or find(token, "[%w_\"'%])}]%.?$") ~= nil and not opening_words[token]
end

---@param source string
---@param at integer
---@return integer? last nil unless a comment starts there
local function comment_end(source, at)
    if find(source, "^%-%-", at) then
        return long_bracket_end(source, at + 2) or find(source, "[\r\n]", at) or #source
    end
end

---@param source string
---@param at integer
---@return integer last
local function token_end(source, at)
    if find(source, "^[\"']", at) then
        return quoted_end(source, at)
    elseif find(source, "^%.?%d", at) then
        return numeral_end(source, at)
    end
    return select(2, find(source, "^[%w_]+", at)) or long_bracket_end(source, at)
        or select(2, find(source, "^%.+", at)) or at
end

---Most files have none of these literals, and need not be read token by token.
---@param source string
---@return boolean
local function may_have_literals(source)
    return sub(source, 1, 1) ~= "\27"
        and (find(source, "%f[%w_]%d[%xxXpP]*[uU]?[lLiI]") or find(source, "%x%.[%xpP]*[iI]%f[^%w_]")) ~= nil
end

---Rewrites 1LL, 1ULL and 1i outside strings and comments. Lines keep their numbers.
---@param source string
---@return string
local function rewrite(source)
    if not may_have_literals(source) then
        return source
    end
    local pieces, copied, previous = {}, 0, ""
    ---@type integer?, integer?
    local at, negation_at = find(source, "%S"), nil
    while at do
        local last = comment_end(source, at)
        if not last then
            last = token_end(source, at)
            local token = sub(source, at, last)
            if find(token, "^%.?%d") and box(lower(token)) then
                local numeral = lower(token)
                -- Complex numbers have no arithmetic, so a minus sign is part of an imaginary literal.
                if negation_at and sub(numeral, -1) == "i" then
                    pieces[#pieces + 1] = sub(source, copied + 1, negation_at - 1)
                    copied, numeral = negation_at, "-" .. numeral
                end
                pieces[#pieces + 1] = sub(source, copied + 1, at - 1) .. "('" .. numeral .. "'):cdata_literal()"
                copied = last
            end
            negation_at = token == "-" and not ends_operand(previous) and at or nil
            previous = token
        end
        at = find(source, "%S", last + 1)
    end
    return concat(pieces) .. sub(source, copied + 1)
end

return rewrite
