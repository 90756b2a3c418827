-- FName, FString and FText.

local native = require("native")
local wrappers = require("dialects.ue4ss.wrappers")

local wrap, inner, unwrap = native.wrap, debug.getuservalue, wrappers.unwrap

local FIND = 0

local texts = {}

---@param wrapper userdata
---@return string
local function to_string(wrapper)
    return (inner(wrapper, 1))
end

---@param a any
---@param b any
---@return boolean
local function same_name(a, b)
    return getmetatable(a) == getmetatable(b) and to_string(a):lower() == to_string(b):lower()
end

local Name = wrappers.class("FName", {
    ToString = to_string,
    Equals = same_name,
    GetComparisonIndex = function(self) return (select(2, native.add_name(to_string(self)))) end,
}, { __eq = same_name })

---@type table<string, userdata> kept, so that reading a name again allocates nothing
local names = {}

---@param text string as the engine spells it
---@return userdata
function texts.name(text)
    local name = names[text]
    if not name then
        name = wrap(Name, text)
        names[text] = name
    end
    return name
end

---@param text string|integer|userdata or a comparison index
---@param mode? integer an EFindName
---@return userdata
function texts.FName(text, mode)
    text = math.type(text) and text or wrappers.check_text(text, 1)
    if math.type(text) then
        return texts.name(native.find_name(text) or "None")
    elseif mode == FIND and not names[text] and not native.find_name(text:match("^(.+)_%d+$") or text)
        and not native.find_name(text) then
        return texts.name("None")
    end
    return names[text] or texts.name((native.add_name(text)))
end

---@param a any
---@param b any
---@return boolean
local function same_text(a, b)
    return unwrap(a) == unwrap(b)
end

---@param name string
---@param length fun(text: string): integer
---@return fun(text: string): userdata
local function string_class(name, length)
    local class
    local function empty(self) debug.setuservalue(self, "", 1) end
    class = wrappers.class(name, {
        ToString = to_string,
        Empty = empty,
        Clear = empty,
        Len = function(self) return length(to_string(self)) end,
        IsEmpty = function(self) return to_string(self) == "" end,
        Append = function(self, more) debug.setuservalue(self, to_string(self) .. unwrap(more), 1) end,
        Find = function(self, part)
            local at = to_string(self):lower():find(unwrap(part):lower(), 1, true)
            return at and length(to_string(self):sub(1, at - 1)) + 1
        end,
        StartsWith = function(self, part) return self:Find(part) == 1 end,
        EndsWith = function(self, part)
            local text, tail = to_string(self):lower(), unwrap(part):lower()
            return text:sub(math.max(#text - #tail + 1, 1)) == tail
        end,
        ToUpper = function(self) return wrap(class, to_string(self):upper()) end,
        ToLower = function(self) return wrap(class, to_string(self):lower()) end,
    }, {
        __len = function(self) return length(to_string(self)) end,
        __eq = same_text,
    })
    return function(text) return wrap(class, text == nil and "" or wrappers.check_text(text, 1)) end
end

texts.FString = string_class("FString", function(text)
    return select(2, text:gsub("[^\x80-\xBF]", "")) + select(2, text:gsub("[\xF0-\xF7]", "")) -- UTF-16 units
end)
texts.FUtf8String, texts.FAnsiString = string_class("FUtf8String", string.len), string_class("FAnsiString", string.len)

local Text = wrappers.class("FText", { ToString = to_string, IsValid = function() return true end }, {
    __eq = same_text,
})

---@param text string|number
---@return userdata
function texts.FText(text)
    return wrap(Text, math.type(text) and tostring(text) or wrappers.check_text(text, 1))
end

-- `ue` would take a number for its digits. It refuses this instead, and names the place.
local A_NUMBER = wrap({ __name = "number" })

---@param value any
---@return any
local function write_text(value)
    value = unwrap(value)
    return math.type(value) and A_NUMBER or value
end

function wrappers.kinds.name()
    return { read = texts.name, write = write_text }
end

function wrappers.kinds.text()
    return { read = texts.FText, write = write_text }
end

---@param type Type
function wrappers.kinds.string(type)
    return { read = texts["F" .. type.class:gsub("Property$", "ing")] }
end

return texts
