-- What LuaJIT cannot be the oracle for: the differences, bad input, limits, callbacks' errors and the modes.
local early_type = type
local ffi, bit, check = require "ffi", require "bit", require "check"
local C, same, raises = ffi.C, check.same, check.raises
local has_patched_lua = arg[1] ~= "stock"

ffi.cdef [[
char* getenv(const char*); size_t strlen(const char*); unsigned long strtoul(const char*, char**, int);
enum kind { SMALL, LARGE }; struct node { struct node* next; enum kind kind; uint64_t size; };
int loop(int (*)(int), int); int elsewhere(int (*)(int)); extern int finished; extern long counted;
static const int64_t WIDE = 9007199254740993;
]]
local native = check.compile("behaviour", [[
#include <pthread.h>
int finished; long counted;
int loop(int (*f)(int), int n) { int sum = finished = 0; while (n) sum += f(n--); finished = 1; return sum; }
static void* run(void* f) { return (void*)(long)((int (*)(int))f)(1); }
int elsewhere(void* f) { pthread_t t; void* r; pthread_create(&t, 0, run, f); pthread_join(t, &r); return (int)(long)r; }
]])

check.in_each_mode(function()
    local node = ffi.new("struct node", nil, "LARGE", 3)
    same(early_type(node), "cdata")
    assert(C.getenv("UTHUNK_UNSET") == nil and node.next == nil and ffi.cast("int*", 0) == nil)
    assert(ffi.new("int*") == nil and ffi.gc(nil, print) == nil)
    assert(C.strlen("abc") == 3 and node.kind == C.LARGE and ffi.cast("intptr_t", ffi.cast("void*", 8)) == 8)
    local function pass(ctype, value)
        local received
        local callback = ffi.cast("void (*)(" .. ctype .. ")", function(argument) received = argument end)
        callback(value)
        callback:free()
        return received
    end
    for _, wide in ipairs { C.strlen("abc"), node.size, node.kind, ffi.new("int64_t[1]")[0], C.WIDE, native.counted,
        ffi.new("struct { uint64_t part:40; }").part, ffi.cast("intptr_t", ffi.cast("void*", 8)), pass("int64_t", 1), pass("enum kind", 1) } do
        same(type(wide), has_patched_lua and "cdata" or "number")
    end
    same(C.LARGE, 1)
    same(tostring(C.WIDE), has_patched_lua and "9007199254740993LL" or "9007199254740993")
    same(tostring(C.strtoul("-1", nil, 10)), "18446744073709551615ULL")
    node.size = -1
    same(tostring(node.size), "18446744073709551615ULL")
    same(ffi.new("int[1]", 0xffffffff + 0.0)[0], -1)
    same(tostring(ffi.new("uint64_t", -1.0)), "18446744073709551615ULL")
    same(tonumber(ffi.new("int64_t", math.maxinteger)), math.maxinteger)
    assert(ffi.eq(ffi.new("int", 3), 3) and ffi.eq(ffi.new("enum kind", 1), "LARGE") and not ffi.eq(node, 3))
    same(tostring((ffi.new("int64_t", -7) // 2 & 0xff) << 1), "504LL")
    same(bit.band(1 << 40 | 3, -1), 3)
    local five = ffi.new("uint64_t", 5)
    same(("%d %% %x %.1f %s"):format(five, five * 51, five, bit.band(-1, five)), "5 % ff 5.0 5ULL")
    raises("the number of elements of 'int [?]' expected", ffi.sizeof, "int[?]")
    same(ffi.sizeof("int[?]", -1), nil)
    same(ffi.sizeof("char[" .. 2 ^ 4 .. "]"), 16)
    raises("an integer constant expected", ffi.sizeof, "char[1.5]")
    raises("NULL pointer", ffi.string, nil)
    raises("negative", ffi.fill, node, -1)
    raises("too large", ffi.new, "int[?]", 1 << 40)

    local calls = 0
    local callback = ffi.cast("int (*)(int)", function()
        calls = calls + 1
        error("from the callback")
    end)
    raises("from the callback", native.loop, callback, 5)
    same(calls, 1)
    same(native.finished, 1, "C ran to its end")
    callback:set(function() return {} end)
    raises(("behaviour.lua:%d: bad result of a callback (cannot convert 'table' to 'int')"):format(debug.getinfo(1).currentline - 1),
        native.loop, callback, 1)
    callback:set(coroutine.yield)
    raises("attempt to yield", coroutine.wrap(function() native.loop(callback, 1) end))
    callback:set(function(n) return n == 0 and 0 or n + callback(n - 1) end)
    same(callback(50), 1275)
    raises("overflow", callback, 100000)
    same(native.elsewhere(callback), 0)
    local alias = ffi.cast("int (*)(int)", callback)
    callback:set(function(n)
        callback:free()
        collectgarbage()
        return n
    end)
    same(alias(4), 4)
    raises("freed", alias, 1)
    raises("freed", callback, 1)
end)

-- Each of Lua's three instructions for == reaches __eq, which may yield. A stock Lua asks only for two userdata.
local asking = ffi.metatype("struct { int unused; }", { __eq = function(_, other) return coroutine.yield(other) end })()
local compare = coroutine.wrap(function(other)
    return { asking == 7, asking ~= 2.0, asking == "text", asking ~= nil, asking == other, rawequal(asking, 7) }
end)
local compared = compare(print)
if has_patched_lua then
    same(compared, 7)
    same(compare(true), 2.0)
    same(compare(true), "text")
    same(compare(1), nil)
    same(compare(false), print)
    compared = compare(true)
end
for index, expected in ipairs(has_patched_lua and { true, false, true, true, true, false } or { false, true, false, true, false, false }) do
    same(compared[index], expected, "comparison " .. index)
end
local other_userdata = io.tmpfile()
debug.setmetatable(other_userdata, { __eq = function() return true end })
assert(other_userdata ~= nil and other_userdata ~= 1 and other_userdata ~= {}, "only cdata is asked about other types")

-- An initialiser has no room in a member of no elements.
local after_empty = ffi.new("struct { char empty[2][0]; char last[0]; int guard; }", { "ab", "cd" }, "ef")
same(after_empty.guard, 0)

local late = ffi.typeof("struct { int a; }")
same(late(1).a + late(2).a + late().a, 3)
ffi.metatype(late, { __new = function() return "from __new" end })
same(late(1), "from __new")

raises("near 'oops' at line 3", ffi.cdef, "typedef int kept;\nstruct undone { enum { UNDONE } a;\n oops b; };")
ffi.cdef "struct undone { enum { UNDONE } a; kept b; };"
same(ffi.sizeof("struct undone"), 8)
raises("nested too deeply", ffi.typeof, "int" .. ("("):rep(1e5))
raises("nested too deeply", ffi.typeof, "int[" .. ("-"):rep(1e5))
raises("nested too deeply", ffi.typeof, ("struct{"):rep(1e5))
raises("levels deep", ffi.typeof, "int" .. ("[1]"):rep(101))
raises("too large", ffi.typeof, "struct { char a[0x7fffffff], b; }")
raises("division", ffi.typeof, "int[1 / 0]")
raises("near 'oops' at line 3", ffi.cdef, "typedef in\\\nt joined;\noops;")
raises("nested too deeply", ffi.typeof, "int[" .. ("("):rep(1e5))
raises("an integer constant expected, and not a 'int'", ffi.typeof, "char[finished]")
raises("'struct node' has no member named 'absent'", ffi.typeof, "char[((struct node*)0)->absent]")
raises("unfinished comment", ffi.cdef, "/*")
raises("255 parameters", ffi.typeof, "void(" .. ("int,"):rep(255) .. "int)")
raises("type parameters", ffi.typeof, "$ *")
same(ffi.sizeof("char[1" .. ("+1"):rep(1e5) .. "]"), 100001)

-- Seeded: stubs and the generic path agree on every value, good or bad.
math.randomseed(1)
local types = { "bool", "_Bool int", "int8_t", "uint8_t", "short", "uint16_t", "int", "unsigned", "int64_t", "uint64_t", "float",
    "double", "enum kind", "void*", "const char*", "int*", "struct node*" }
local referred = ffi.new("int64_t[1]", 9)
local values = { true, false, "LARGE", 0, -0.0, 0 / 0, 1 / 0, 2 ^ 63, -2 ^ 63, 2 ^ 64, math.mininteger, {},
    ffi.new("int", 5), ffi.new("int[1]"), ffi.new("const int[1]"), ffi.new("struct node"), ffi.typeof("int"),
    ffi.gc(ffi.new("char[1]"), type), io.stdout, ffi.new("int", -5), ffi.new("uint8_t", 200), ffi.new("int64_t", -0x123456789),
    ffi.new("uint64_t", 1 << 63 | 0x100), ffi.new("enum kind", 1), ffi.new("double", 2.5), ffi.new("int64_t&", referred) }
for _ = 1, 40 do
    local integer = math.random(0) >> math.random(0, 63)
    table.move({ integer, -integer, integer * (math.random() - 0.5) }, 1, 3, #values + 1, values)
end
for _, name in ipairs(types) do
    local holder, array, given = ffi.new("struct { char pad; " .. name .. " field; }"), ffi.new(name .. "[2]"), nil
    local identity = ffi.cast(name .. "(*)(" .. name .. ")", function(value) return value end)
    local source = ffi.cast(name .. "(*)()", function() return given end)
    local holder_type = ffi.typeof(holder)
    for _, operation in ipairs {
        function() return holder_type(1, given).field end,
        function() return holder_type(1).field, holder_type(1, given, 2) end,
        function() holder.field = given return holder.field end,
        function() array[1] = given return array[1] end,
        function() return (identity(given)) end,
        function() return (source()) end,
        function() array[1] = given return ("%s %s %s"):format(array[1] == given, array[1] == nil, array[1] == 5) end,
    } do
        for index = 0, #values do
            local reference
            given = values[index]
            check.in_each_mode(function()
                local outcome = tostring(select(2, pcall(operation)))
                reference = reference or outcome
                same(outcome, reference, name .. " from " .. tostring(given))
            end)
        end
    end
end
