-- Random structs and signatures against what gcc and MinGW compile. Arguments: gcc or mingw, and a seed.
local ffi, check = require "ffi", require "check"
local compiler, seed = arg[1], tonumber(arg[2] or 1)
local random = math.random
math.randomseed(seed)

-- MinGW's GCC 12 crashes on some System V functions.
local abis = ffi.os == "Windows" and { "ms_abi" } or { "ms_abi", "sysv_abi" }

local function pick(list)
    return list[random(#list)]
end

local integers = { "char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long long" }
local scalars = { "float", "double", "float", "double", table.unpack(integers) }
local records, declarations = {}, {}

-- A record's leaves are the paths of the scalars that can hold a value at once.
local function new_record(name, rules)
    local is_union, leaves, fields, members = random(6) == 1, {}, {}, {}
    for index = 1, random(random(6)) do
        local field, kind, own = "f" .. index, random(10), {}
        if kind <= 3 then
            local base = pick(integers)
            local bits = random(8 * ffi.sizeof(base))
            local gap = not is_union and random(5) == 1 and ("%s :%d; "):format(pick(integers), random(0, 1) * 3)
            members[index] = ("%s%s %s:%d;"):format(gap or "", base, field, bits)
            own[1] = { path = "." .. field, most = bits < 8 and (1 << bits - 1) - 1 or 127 }
        elseif kind == 4 and #records > 0 then
            local inner = pick(records)
            members[index] = ("%s %s;"):format(inner.name, field)
            for at, leaf in ipairs(inner.leaves) do
                own[at] = { path = "." .. field .. leaf.path, most = leaf.most }
            end
        else
            local count = kind == 5 and random(3)
            local attribute = random(15) == 1 and pick { "packed", "aligned(8)", "aligned(16)" } or ""
            members[index] = ("%s %s%s __attribute__((%s));"):format(pick(scalars), field,
                count and "[" .. count .. "]" or "", attribute)
            own[1] = { path = "." .. field .. (count and "[" .. count - 1 .. "]" or ""), most = 127 }
        end
        fields[#fields + 1] = kind > 3 and field or nil
        table.move(own, 1, is_union and index > 1 and 0 or #own, #leaves + 1, leaves)
    end
    local text = ("typedef %s { %s } __attribute__((%s, %s)) %s;\n"):format(is_union and "union" or "struct",
        table.concat(members, " "), rules, random(8) == 1 and "packed" or "unused", name)
    if random(8) == 1 then
        text = ("#pragma pack(push, %d)\n%s#pragma pack(pop)\n"):format(1 << random(0, 3), text)
    end
    ffi.cdef(text)
    declarations[#declarations + 1] = text
    return { name = name, leaves = leaves, fields = fields }
end

local c = {}
local function emit(format, ...)
    c[#c + 1] = format:format(...) .. "\n"
end

for index = 1, 200 do
    local record = new_record("r" .. index, (compiler == "mingw" or random(4) == 1) and "ms_struct" or "gcc_struct")
    local name = record.name
    records[index] = record
    emit('%s_Static_assert(sizeof(%s) == %d && _Alignof(%s) == %d, "%s");', declarations[index], name,
        ffi.sizeof(name), name, ffi.alignof(name), name)
    for _, field in ipairs(record.fields) do
        emit('_Static_assert(__builtin_offsetof(%s, %s) == %d, "");', name, field, ffi.offsetof(name, field))
    end
end
if compiler == "mingw" then
    -- Without the attribute, so that MinGW shows its own rules.
    local file = check.source("layouts", (table.concat(c):gsub("ms_struct, ", "")))
    check.run("x86_64-w64-mingw32-gcc-posix -w -Wno-packed-bitfield-compat -fsyntax-only " .. file)
    return
end

-- A value of a random type: how Lua makes it, how C does, and how each recognises it.
local function new_value(name, may_be_record)
    local record = may_be_record and random(3) == 1 and pick(records)
    local value = { type = record and record.name or pick(scalars) }
    local sets, tests = {}, {}
    for index, leaf in ipairs(record and record.leaves or { { path = "", most = 127 } }) do
        local number = random(0, leaf.most)
        sets[index], tests[index] = ("@%s = %d;"):format(leaf.path, number), ("@%s == %d"):format(leaf.path, number)
    end
    local set, test = table.concat(sets, " "), table.concat(tests, " and ")
    value.lua = load("local v = ...;" .. set:gsub("@", "v") .. "return v")(record and ffi.new(record.name))
    value.matches = load("local v = ...; return " .. test:gsub("@", "v"))
    value.declare = ("%s %s; %s"):format(value.type, name, set:gsub("@", name))
    value.test = test:gsub("@", name):gsub(" and ", " && ")
    return value
end

ffi.cdef "extern int verdict;"
emit("int verdict;")
local functions = {}
for index = 1, 150 do
    local has_records = index % 3 ~= 0
    local each = { result = new_value("r", has_records), arguments = {}, has_records = has_records }
    local parameters, tests, setup, names = {}, { "1" }, {}, {}
    for at = 1, random(0, index % 2 == 0 and 6 or 16) do
        local value = new_value("a" .. at, has_records)
        each[at], each.arguments[at], names[at] = value, value.lua, "a" .. at
        parameters[at], tests[at + 1], setup[at] = value.type .. " a" .. at, value.test, value.declare
    end
    local head = ("__attribute__((%s)) %s @(%s)"):format(pick(abis), each.result.type,
        #parameters > 0 and table.concat(parameters, ", ") or "void")
    local callee, caller = head:gsub("@", "f" .. index), ("int g%d(%s)"):format(index, head:gsub("@", "(*f)"))
    emit("%s { %s verdict = %s; return r; }", callee, each.result.declare, table.concat(tests, " && "))
    emit("%s { %s %s r = f(%s); return %s; }", caller, table.concat(setup, " "), each.result.type,
        table.concat(names, ", "), each.result.test)
    ffi.cdef(callee .. ";" .. caller .. ";")
    each.text, functions[index] = callee, each
end
ffi.cdef "__attribute__((ms_abi)) double sum(int, ...);"
emit [[__attribute__((ms_abi)) double sum(int n, ...) { __builtin_ms_va_list list; double total = 0;
    __builtin_ms_va_start(list, n); while (n--) total += __builtin_va_arg(list, double); return total; }]]
local native = check.compile("signatures", table.concat(c))

-- Each in a loop of its own, which the compiler takes over.
for index, each in ipairs(functions) do
    local names = {}
    for at = 1, #each do
        names[at] = "a" .. at
    end
    local list = table.concat(names, ", ")
    local repeat_call = load(("local native, matches, f%s = ... for _ = 1, 12 do native.verdict = 0 "
        .. "assert(matches(f(%s)) and native.verdict == 1) end"):format(#each > 0 and ", " .. list or "", list))
    assert(pcall(repeat_call, native, each.result.matches, native["f" .. index], table.unpack(each.arguments)), each.text)
end

check.in_each_mode(function(mode)
    check.same(native.sum(6, 1, 2, 3, 4, 5, 6.5), 21.5)
    for index, each in ipairs(functions) do
        local callee, what = native["f" .. index], mode .. ": " .. each.text
        native.verdict = 0
        assert(each.result.matches(callee(table.unpack(each.arguments))) and native.verdict == 1, what)

        local received = false
        local function stand_in(...)
            received = select("#", ...) == #each
            for at, value in ipairs(each) do
                received = received and value.matches((select(at, ...)))
            end
            return each.result.lua
        end
        local detour = each.has_records and ffi.detour(callee, callee, function(original, ...)
            stand_in(...)
            return original(...)
        end)
        assert(native["g" .. index](detour and callee or stand_in) == 1 and received, what)
        assert(not detour or detour:remove())
    end
end)
