-- Runs a generated program, in a coroutine or outside one.

local generate, describe, CALLS = ...

local ffi = require "ffi"

ffi.cdef [[
typedef struct { int8_t small; uint16_t word; int32_t count; uint32_t mask; int64_t wide; float share; double mass;
                 bool is_on; } record;
typedef struct { double x, y; } pair;
typedef struct link { struct link* next; pair at; int values[4]; unsigned flag : 3; } link;
typedef struct { int quot, rem; } quotient;
int abs(int);
long long llabs(long long);
double ldexp(double, int);
float fabsf(float);
size_t strlen(const char*);
const char* strchr(const char*, int);
quotient div(int, int);
]]

local pair, methods, called_back = nil, {}, nil

function methods:dot(other) return self.x * other.x + self.y * other.y end

pair = ffi.metatype("pair", {
    __add = function(a, b) return pair(a.x + b.x, a.y + b.y) end,
    __mul = function(a, factor)
        if factor > 6 then error("too far", 2) end
        return pair(a.x * factor, a.y * factor)
    end,
    __unm = function(a) return a * -1 end,
    __eq = function(a, b) return ffi.istype(pair, a) and ffi.istype(pair, b) and a.x == b.x end,
    __len = function() return 2 end,
    __call = function(a, pause, ...) pause() return a.y, ... end,
    __index = methods,
    __tostring = function(a) return ("(%s, %s)"):format(a.x, a.y) end,
})

local callback = ffi.cast("int (*)(int)", function(number) return called_back(number) end)

-- Returns a line for each thing that has happened, and the explanation of the program's main function.
return function(seed, policy, forces_exits)
    local source, random = generate(seed)
    local lines, notes, explanation = {}, {}, nil
    local function note(value)
        notes[#notes + 1] = value == nil and "nil" or value
        return value
    end
    local function pause()
        return coroutine.isyieldable() and coroutine.yield() or 1
    end
    local function finish(...)
        collectgarbage("stop")
        host.fail_guard(0)
        lines[#lines + 1] = describe({ notes, ... }, {}, 5)
        notes = {}
    end
    local function drive(main, changes, state, receiver)
        called_back = receiver
        for call = 1, CALLS do
            if random(5) == 1 then
                pcall(changes[random(#changes)])
            end
            local argument = random(9) - 3
            host.fail_guard(forces_exits and forces_exits + call or 0)
            collectgarbage("restart")
            finish(table.pack(pcall(main, argument, table.unpack({ call, 0.5 }, 1, call // 16))), state())
        end
        explanation = ue.explain(main)
        host.fail_guard(forces_exits and 3 * forces_exits + 7 or 0)
        collectgarbage("restart")
    end
    local function run()
        local environment = setmetatable({}, { __index = _G })
        local chunk = assert(load(source, "=generated", "t", environment))
        -- The program's variables are open upvalues while it runs the driver itself.
        local results = table.pack(pcall(chunk, note, pause, random(2) == 1 and drive, ffi, pair, callback))
        if not explanation then
            drive(table.unpack(results, 2, 5))
        end
        finish(results[1] or results[2])
    end
    math.randomseed(seed)
    host.compile(policy)
    if random(2) == 1 then
        run()
    else
        local thread = coroutine.create(run)
        while coroutine.status(thread) ~= "dead" do
            assert(coroutine.resume(thread, 2))
        end
    end
    return lines, explanation, source
end
