-- Prints what each case gives. run.sh compares the output with LuaJIT's.
local ffi, bit = require "ffi", require "bit"

ffi.cdef [[
typedef struct point { int x, y; } point;
typedef struct { point a, b; char name[4]; const int fixed; } line;
typedef union { int i; float f; uint8_t b[4]; } word;
struct bits { int a:3; unsigned b:5; bool c:1; int :0; short d:9; };
struct vls { int n; double v[?]; };
struct nested { int a; union { int b; char c; }; struct { int d, e; }; enum { IN = 4 }; static const int K = 7; };
enum color { RED, GREEN = 5, BLUE, MIX = (GREEN << 2 | 1) > 3 ? sizeof(point) : -1, ESC = '\e' };
#pragma pack(push, 2)
struct packed { char c; int i; };
#pragma pack(pop)
struct over { char c; } __attribute__((aligned(64)));
typedef float v4 __attribute__((vector_size(16)));
typedef int small __attribute__((mode(HI)));
typedef struct { double x; } meta;
static const uint8_t WRAPPED = 300;
static inline int skipped(int a) { return a + '}'; }
int abs(int); int renamed(int) __asm__("abs"); int absent(void); int close(int); extern int opterr;
size_t strlen(const char*); char* strcpy(char*, const char*); double frexp(double, int&);
int snprintf(char*, size_t, const char*, ...); struct quotient { int q, r; } div(int, int);
void qsort(void*, size_t, size_t, int (*)(const int*, const int*)); complex conj(complex);
struct wide { int64_t s; uint64_t u; enum color e; char* p; complex z; v4 v; _Bool int b; }; long labs(long); char* getenv(const char*);
enum color colour_of(enum color) __asm__("abs"); _Bool int is_set(int) __asm__("abs"); int from_flag(_Bool int) __asm__("abs");
struct note { int size; char text[0]; }; extern struct nested the_nested; extern short the_shorts[5];
]]

local meta
meta = ffi.metatype("meta", {
    __new = function(ct, x) return ffi.new(ct, (x or 0) + 1) end,
    __add = function(a, b) return ffi.new(meta, (tonumber(a) or a.x) + (tonumber(b) or b.x)) end,
    __unm = function(a) return -a.x end,
    __len = function() return 42 end,
    __eq = function(a, b) return a.x == b.x end,
    __lt = function(a, b) return a.x < b.x end,
    __call = function(a, b) return a.x, b end,
    __concat = function() return "joined" end,
    __tostring = function(a) return ("meta %g"):format(a.x) end,
    __index = { twice = function(a) return a.x * 2 end },
    __ipairs = function() return ipairs { "element" } end,
})

local cases = [==[
ffi.os, ffi.arch, ffi.abi"64bit", ffi.abi"le", ffi.abi"win", ffi.abi"be", type(C), ffi.NULL
T"int(*)[3]", T"const char*const*", T"size_t", T"uint8_t*", T"int(*(*)(int))(void)", T"point&", T"int[2][3]"
T"long", T"unsigned short", T"int[?]", T"volatile enum color", T"complex float", T"v4", T"small", T"long double"
T"point" == T"struct point", T"int" == T"int32_t", T"struct{int a;}" == T"struct{int a;}", T(N"point")
T("$*", T"point"), T("$[$]", N"int", 3), ffi.offsetof(T("struct{int a, $;}", "point"), "point")
S"void", S"int()", S("int[?]", 3), S("struct vls", 2), S"wchar_t"
S"struct packed", S"struct bits", S"struct over", S"struct{}", S"struct{int a; char b[];}", S(N("short[?]", 5))
ffi.alignof"struct over", ffi.alignof"v4", ffi.alignof"complex", S"int * __ptr32", S(N"line".a)
ffi.offsetof("struct bits", "b")
ffi.offsetof("struct bits", "d")
ffi.offsetof("struct nested", "e"), ffi.offsetof("point", "z")
tonumber(ffi.cast("intptr_t", ffi.cast("void*", N"struct over")) % 64)
ffi.istype("point", N"point"), ffi.istype("point", N"point[1]" + 0), ffi.istype("const int", N"int")
ffi.istype("int", 1), ffi.istype("void*", N"int[1]" + 0), ffi.istype("point", N"line".a), ffi.istype("int", 1LL)
C.RED, C.BLUE, C.MIX, C.ESC, C.WRAPPED, C.opterr, T"struct nested".K, N"struct nested".IN, C.renamed(-3)
C.undeclared
C.absent
C.RED = 1
ffi.cdef"struct point { int z; };"
ffi.cdef"enum { RED };"
ffi.cdef"typedef char point; int abs(int);" return S"point"
ffi.cdef"#define A 1"
ffi.cdef"unknown_t f(void);"
all(N("int[3]", 7), 3), all(N("int[3]", 1, 2), 3), all(N("int[3]", {4}), 3), all(N("int[3]", {[0] = 1, 2}), 3)
N("int[2]", 1, 2, 3)
N("int[2]", {1, 2, 3})
N("point", 1, 2, 3)
N("int", 1, 2)
all(N("int[?]", 3, 5), 3), all(N("char[4]", "ab"), 3), all(N("char[2]", "abc"), 2), N("int[2][2]", {{1, 2}})[1][1]
N("point", {y = 2, z = 1}).y, N("point", {1, 2, 3}).y, N("point", {[0] = 5, 6}).x, N("point", N("point", 8)).x
N("line", {b = {1, 2}, name = "hi"}).b.y, ffi.string(N("line", {}, {}, "hi").name), N("word", {f = 1}).i
N("struct nested", 1, 2, 3, 4).e, N("struct nested", {d = 9}).d, N("struct vls", 2, {1, {2.5, 3.5}}).v[1]
N("word", 1, 2)
local b = N("struct bits", -1, 33, true, 256) return b.a, b.b, b.c, b.d
local l = N"line" l.a = {3, 4} l.b = l.a local r = l.b r.x = 9 return l.a.x, l.b.x, l.b.y, r
N"line".fixed = 1
N"const point".x = 1
N"line[1]"[0] = N"line"
T"int x"
(pcall(T, "struct { bool a:2; }"))
-2i, T"int &&", S[[char[sizeof "a\n\x41\101z"] ]], type(ffi.cast("int", 2i))
N"const int[1]"[0] = 1
N"point".z
N"int"[0]
N("int", "1")
N("char*", "text")
N("int*", 1)
N("int*", N"float[1]")
N("int*", N"const int[1]")
N("int", N"int[1]")
ffi.cast("point", 1)
N("unsigned*", N"int[1]"), N("const void*", "a"), N("void*", io.stdout), N("point*", N"point"), N("void*", C.abs)
N("int[1]", -2.9)[0], N("uint8_t[1]", 257)[0], N("bool[1]", 0.5)[0], N("int[1]", true)[0], N("float[1]", 0.1)[0]
N("enum color", "BLUE"), N("enum color", 5) < "BLUE", tonumber(N("enum color", 5)), N("enum color", 5) + 1
N("complex", 1, -2), N("complex", 3), 2.5i, (1i).im, N("complex float", {1, 2})[1], N("v4", 2)[3], C.conj(2i)
N"complex".re = 1
N"v4"[0] = 1
local a = N("int[4]", 1, 2, 3, 4) return (a + 2)[0], (1 + a)[1LL], (a + 3) - a, (a + 3 - 1)[0], a < a + 1, a == a + 0
ffi.cast("void*", 8) + 1
N"int[1]" - N"char[1]"
N"point" < N"point"
#N"int[1]"
N"int" .. "a"
5LL / 2, -5LL / 2, -5LL % 3, 2LL ^ 62, 2LL ^ -1, -1LL + 0ULL, 1LL / 0, 7ULL % 0, -(1ULL), N("double", 2.5) * 2
-1LL < 0, -1LL < 0ULL, 1LL <= 1, 1LL == 1ULL, 0xffffffffffffffffULL, 0x10ll, 18446744073709551615ULL, "1LL"
type(1LL), type(T"int"), tonumber(3LL), tonumber(N"int[1]"), tonumber("ff", 16), getmetatable(1LL)
bit.tobit(2^32 + 5), bit.bnot(0), bit.band(0xff, 0x1f, 7), bit.bor(2^31, 1), bit.bxor(5, "3"), bit.tobit(2.5)
bit.lshift(1, 33), bit.rshift(-1, 28), bit.arshift(-256, 4), bit.rol(0x80000001, 1), bit.ror(1, 1), bit.bswap(1)
bit.tohex(255), bit.tohex(-1, -4), bit.tohex(1LL), bit.tobit(0x100000005LL), bit.band(7, 5ULL), bit.bnot(0LL)
bit.lshift(1LL, 40), bit.lshift(1, 4LL), bit.arshift(-8LL, 1), bit.ror(1ULL, 1), bit.bswap(1ULL)
meta(1), ffi.new(meta, 1), meta(1) + 2, 2 + meta(1), -meta(1), #meta(), meta(1) == meta(1), meta(1) < meta(2)
meta(1):twice(), meta.twice(meta(2)), ffi.cast("meta*", N("meta[1]", {{4}})):twice(), "a" .. meta(), meta(1)"b"
for i, v in ipairs(meta()) do return i, v end
ipairs(N"int[1]")
meta().missing
ffi.metatype("meta", {})
local n = 0; (function() ffi.gc(N"point", function() n = n + 1 end) ffi.gc(ffi.gc(N"point", error), nil) end)() gc() return n
local n = 0; (function() ffi.metatype("struct{int a;}", {__gc = function(s) n = s.a end})(6) end)() gc() return n
local b = N"char[8]" ffi.fill(b, 7, 65) ffi.copy(b + 1, "xy", 1) local s = ffi.string(b) ffi.copy(b, "q") return s, ffi.string(b, 3):byte(1, 3)
local b = N"char[64]" C.snprintf(b, 64, "%g %d %s %lld %g %p", 1, N("int", 2), "s", 3LL, N("float", 4), nil) return ffi.string(b)
local e = N"int[1]" return C.frexp(8, e), e[0], C.div(7, 2).r, tonumber(C.strlen"four"), C.abs(-2.7), C.abs
C.abs()
C.abs(1, 2)
C.abs"1"
C.strcpy("a", "b")
C.close(-1), ffi.errno(), ffi.errno(3), ffi.errno()
local a = N("int[3]", 3, 1, 2) C.qsort(a, 3, 4, function(x, y) return x[0] - y[0] end) return all(a, 3)
local f = ffi.cast("double(*)(int, float)", function(a, b) return a + b end) local r = f(1, 2) f:set(math.min) return r, f(1, 2)
local f = ffi.cast("void(*)()", print) f:free() f:free()
ffi.cast("void(*)(int, ...)", print)
ffi.cast("void(*)(point)", print)
ffi.load"m".frexp, ffi.load"c".abs(-1)
ffi.load"no_such_library"
local w = N("struct wide", 9007199254740993LL, 5, "BLUE") return w.s, w.u, w.e, w.p, type(w.s), T(w.u), ffi.istype("enum color", w.e)
local w = N("struct wide", 0x20000000000001LL) return bit.rshift(w.s, 32), w.s / 2, -w.s % 7, tonumber(w.s) == 2^53, tonumber(w.s) * 4096 > 0
local w = N"struct wide" w.s = 0x100000002LL w.u = w.s w.e = N("enum color", 5) return w.u, w.e, N("int[1]", w.s)[0], N("point", w.s, w.e).y
C.strlen"four", C.labs(-5LL), C.abs(C.labs(-0x100000003LL)), C.labs(N("int", -4)), C.colour_of"BLUE", C.colour_of(C.colour_of(5)), C.GREEN
ffi.cast("intptr_t", ffi.cast("void*", 8)), type(ffi.cast("int", N"int[1]")), ffi.cast("enum color", 6)
local seen local f = ffi.cast("int64_t(*)(uint64_t, enum color)", function(a, b) seen = {a, b} return a end) return f(3, 5), seen[1], seen[2]
local f = ffi.cast("int64_t(*)(int)", function(a) return 0x100000000LL + a end) return f(1), f(2)
3LL == 3, 3 == 3LL, 3LL ~= 3, 3LL == 3.0, 3LL == 3.5, 3LL == 4, 300000LL == 300000, -1LL == -1, 2^40 == 0x10000000000LL, rawequal(1LL, 1)
local three, text, none = 3, "3" return 3LL == three, three == 3LL, 3LL == text, 0LL == none, 0LL == nil, 0LL == false, 1LL == true, 0LL == {}
local e = N("enum color", 5) return e == "GREEN", "GREEN" == e, e == "RED", e == "ABSENT", e == C.GREEN, e ~= 5
local s = "word" local p = ffi.cast("const char*", s) return p == s, p == "word", p == "other", p + 1 == s, p == nil, N"point" == nil
local p = N"void*" return p, p == nil, nil ~= p, p == 0, p == false, p == "", p == N"int*", not p, p == print
C.getenv"UTHUNK_UNSET", N"char*[1]"[0], ffi.cast("int*", 0), ffi.cast("int*", 4) - 1, N"int*" + 1, N"int*" - N"int*", N"point*"[0]
local got ffi.cast("void(*)(int*)", function(p) got = p end)(nil) return got, #{N"int*", 1}, N("void*[2]", {N"void*", ffi.cast("void*", 1)})[1]
ffi.gc(nil, print)
local u = newproxy() return ffi.cast("void*", u) == u, T"int" == nil, T"int" == "int"
local seen = "" local m = ffi.metatype("struct{int a;}", {__eq = function(a, b) seen = seen .. type(a) .. type(b) end})() return m == m, m == 1, {} == m, seen
N"struct wide".z = true
N"struct wide".v = N("bool", true)
ffi.cast("void*", true)
ffi.cast("void*", N("double", 8))
local w = N"struct wide" w.b = 256 return w.b, S"_Bool int", ffi.cast("int*", N("_Bool int[1]", 0.5))[0], C.is_set(256), C.is_set(0), C.from_flag(256)
(pcall(T, "union { int a; char b[?]; }")), (pcall(T, "union { int a; char b[]; }")), (pcall(S, "int[?]"))
(pcall(ffi.cdef, "long")), (pcall(ffi.cdef, "typedef int;")), (pcall(ffi.cdef, "static short kept;")), (pcall(ffi.cdef, "static const bool B = 1;"))
(pcall(ffi.cdef, "int lone")), (pcall(ffi.cdef, "int one; int two")), (pcall(ffi.cdef, "int three; struct four")), (pcall(ffi.cdef, "struct five"))
S"char[the_nested.K]", S"char[((struct nested*)0)->IN + 1]", S"char[(1, 2)]", S"char[(2 + 1) * 2]", S"char[sizeof(the_shorts) / sizeof the_shorts[0]]"
S"char[sizeof(((line*)0)->b)]", S"char[sizeof(*(line*)0)]", S"sho\\\nrt", S"int __attribute__((mode(OI)))"
ffi.alignof"char __attribute__((aligned(8), aligned(2)))", ffi.alignof"char __attribute__((aligned(2), aligned(8)))"
local room = N"char[16]" local note = ffi.cast("struct note*", room) note.text = "hello" return ffi.string(room + 4)
N"const line".a, N"const line".name, N("point*", N"const line".a)
N"const line".a = {1, 2}
N"line".name = N"const char[4]"
ffi.metatype("struct{int a;}", {__newindex = {}})().b = 1
N(T("const $", ffi.metatype("struct{int a;}", {__newindex = {}}))).b = 1
-1e400i, - 2i, -0i, -0x10i, 1.i, select(2, 1, -3i), (pcall(function() local z = function() end return z -1i end))
]==]

local prelude = [[local ffi, bit, meta, all, gc = ...
local C, N, T, S = ffi.C, ffi.new, ffi.typeof, ffi.sizeof ]]
local fragments = {
    "cannot convert", "has no member named", "missing declaration for symbol", "too many initializers",
    "attempt to redefine", "attempt to write to constant location", "wrong number of arguments",
    "attempt to compare", "attempt to perform arithmetic", "cannot be indexed",
    "attempt to concatenate", "attempt to get length", "invalid C type", "bad callback", "protected metatable",
}

local function all(array, count)
    local values = {}
    for index = 0, count - 1 do
        values[index + 1] = array[index]
    end
    return table.concat(values, ",")
end

local function collect()
    collectgarbage()
    collectgarbage()
end

local function show(succeeded, ...)
    if not succeeded then
        for _, fragment in ipairs(fragments) do
            if (...):find(fragment, 1, true) then
                return "error: " .. fragment
            end
        end
        return "error"
    end
    local texts = {}
    for index = 1, select("#", ...) do
        local value = select(index, ...)
        texts[index] = type(value) == "number" and ("%.14g"):format(value) or tostring(value):gsub("0x%x+", "@")
    end
    return table.concat(texts, " | ")
end

for _ = 1, 2 do
    for case in cases:gmatch("[^\n]+") do
        local chunk = load(prelude .. "return " .. case) or assert(load(prelude .. case))
        print(case:sub(1, 40), show(pcall(chunk, ffi, bit, meta, all, collect)))
    end
end
