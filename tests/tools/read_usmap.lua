-- Usage: uthunk lua read_usmap.lua FILE
-- Prints a line for each enum, struct and property of a .usmap of version 4.
-- It knows the format, and nothing of uthunk.
local file = assert(io.open(arg[1], "rb"))
local bytes, at = file:read("a"), 1
file:close()

local function take(format)
    local value
    value, at = string.unpack("<" .. format, bytes, at)
    return value
end

assert(take("I2") == 0x30C4 and take("B") == 4 and take("i4") == 0 and take("B") == 0, "the header is wrong")
local packed_size = take("I4")
assert(packed_size == take("I4") and packed_size == #bytes - at + 1, "the sizes are wrong")

local names = { [-1] = "none" }
for index = 0, take("I4") - 1 do
    names[index] = take("s2")
end

local function name()
    return (assert(names[take("i4")]))
end

local kinds = { [255] = "Unknown" }
local next_kind = 0
for kind in ([[Byte Bool Int Float Object Name Delegate Double Array Struct Str Text Interface MulticastDelegate
    WeakObject LazyObject AssetObject SoftObject UInt64 UInt32 UInt16 Int64 Int16 Int8 Map Set Enum FieldPath
    Optional Utf8Str AnsiStr]]):gmatch("%S+") do
    kinds[next_kind], next_kind = kind, next_kind + 1
end

local function type_text()
    local kind = assert(kinds[take("B")])
    if kind == "Array" or kind == "Set" or kind == "Optional" then
        return ("%s<%s>"):format(kind, type_text())
    elseif kind == "Map" or kind == "Enum" then
        return ("%s<%s,%s>"):format(kind, type_text(), kind == "Map" and type_text() or name())
    end
    return kind == "Struct" and ("Struct<%s>"):format(name()) or kind
end

for _ = 1, take("I4") do
    local enum = name()
    for _ = 1, take("I2") do
        print(("%s %d %s"):format(enum, take("i8"), name()))
    end
end

for _ = 1, take("I4") do
    local struct = name()
    print(("%s : %s %d"):format(struct, name(), take("I2")))
    for _ = 1, take("I2") do
        local first, count, property, text = take("I2"), take("B"), name(), type_text()
        for index = first, first + count - 1 do
            print(("%s #%d %s %s"):format(struct, index, property, text))
        end
    end
end
assert(at == #bytes + 1, "there are bytes left")
