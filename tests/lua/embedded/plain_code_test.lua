-- Functions and loops that are no hooks: that they are compiled, and mean what they did.

if test.mode ~= "jit" then
    test("only the mode 'jit' compiles a loop", function()
        local function count() for _ = 1, 30000 do end end
        count()
        same(ue.explain(count).reason, ("the mode is '%s'"):format(test.mode))
    end)
    return
end

local function is_settled(body)
    local explanation = ue.explain(body)
    local exits = 0
    for _, exit in ipairs(explanation.exits) do
        exits = exits + exit.count
    end
    return explanation.reason == "it is compiled" and exits
end

-- Calls it until its code runs it without an exit.
local function heat(body, ...)
    local policy = host.compile("eager")
    for _ = 1, 100 do
        local before = is_settled(body)
        for _ = 1, 5 do
            pcall(body, ...)
        end
        if before and is_settled(body) == before then
            return host.compile(policy)
        end
    end
    host.compile(policy)
    error("it does not settle: " .. ue.explain(body).reason, 2)
end

local function blocks_of(body, ...)
    collectgarbage("stop") -- a collection shrinks the stack, which then grows again
    heat(body, ...)
    local before = host.allocations()
    body(...)
    local blocks = host.allocations() - before
    collectgarbage("restart")
    return blocks
end

local function lines_left_to_lua(body)
    local lines = {}
    for _, exit in ipairs(ue.explain(body).exits) do
        lines[#lines + 1] = exit.kind == "call" and exit.line or nil
    end
    return lines
end

test("a loop is compiled while it runs for the first time", function()
    local function sum()
        local total = 0
        for index = 1, 200000 do
            total = total + index % 7
        end
        return total
    end
    host.hold_up_compiling(false)
    same({ sum(), ue.explain(sum).reason }, { 599997, "it is compiled from a loop on" })
end)

test("by default a function that has run a few times is not compiled", function()
    local policy = host.compile("hot")
    local function double(number) return 2 * number end
    for number = 1, 100 do
        pcall(double, number)
    end
    host.compile(policy)
    same(ue.explain(double).reason, "it has not run often enough yet")
end)

test("a vector class of a mod's own allocates only what outlasts the loop", function()
    local Vector = {}
    local function vector(x, y) return setmetatable({ x = x, y = y }, Vector) end
    Vector.__index = Vector
    function Vector.__add(a, b) return vector(a.x + b.x, a.y + b.y) end
    function Vector:scaled(factor) return vector(self.x * factor, self.y * factor) end
    local function fly(rounds)
        local position, velocity = vector(0.0, 0.0), vector(1.0, 2.0)
        for _ = 1, rounds do
            position = position + velocity:scaled(0.5)
        end
        return position
    end
    same(blocks_of(fly, 1000), 2)
    same(fly(1000).y, 1000.0)
end)

test("a loop that waits for a finalizer ends, though what it makes is never made", function()
    local is_collected
    local function wait()
        is_collected = false
        setmetatable({}, { __gc = function() is_collected = true end })
        local rounds = 0
        repeat
            local _ = { rounds }
            rounds = rounds + 1
        until is_collected or rounds == 1 << 31
    end
    local policy = host.compile("eager")
    wait()
    host.compile(policy)
    same({ is_collected, ue.explain(wait).path }, { true, "compiled" })
end)

test("garbage is collected though the code always ends by a yield or an error", function()
    local function produce()
        for number = 1, math.huge do
            coroutine.yield({ number, "item" .. number })
        end
    end
    local function refuse(number) error({ number, "item" .. number }) end
    local policy = host.compile("eager")
    for _, action in ipairs({ coroutine.wrap(produce), refuse }) do
        collectgarbage()
        local before = collectgarbage("count")
        for number = 1, 100000 do
            pcall(action, number)
        end
        assert(collectgarbage("count") < 3 * before + 2000, collectgarbage("count"))
    end
    host.compile(policy)
end)

test("what an earlier call has left in the stack does not outlive a compiled loop", function()
    local kept = {}
    local is_collected
    local finalized = { __gc = function() is_collected = true end }
    local function drop() local _, _, _, _, _ = 1, 2, 3, 4, setmetatable({}, finalized) end
    local function work(number)
        local a, b, c, d, e, f = number + 1, number + 2, number + 3, number + 4, number + 5, number + 6
        kept[1] = { a + b + c + d + e + f }
    end
    local policy = host.compile("eager")
    for _ = 1, 30 do
        is_collected = false
        pcall(drop)
        local rounds = 0
        repeat
            rounds = rounds + 1
            pcall(work, rounds)
        until is_collected or rounds == 500000
        assert(is_collected and kept[1])
    end
    host.compile(policy)
end)

test("a weak table loses its entry in a loop, whatever gives its metatable", function()
    local metatable, stuck = { __mode = "v" }, 0
    local function new_cache() return setmetatable({}, metatable) end
    local policy = host.compile("eager")
    for _ = 1, 12 do
        local weak, rounds = new_cache(), 0
        weak[1] = {}
        while weak[1] and rounds < 2e6 do
            rounds = rounds + 1
            local _ = "round " .. rounds
        end
        stuck = stuck + (weak[1] and 1 or 0)
    end
    host.compile(policy)
    same(stuck, 0)
end)

test("a function settles though its number of arguments varies", function()
    local function last(...) return (select(-1, ...)) end
    local function vary()
        for count = 1, 3 do
            same(select(2, pcall(last, table.unpack({ 1, 2, 3 }, 1, count))), count)
        end
    end
    local policy = host.compile("eager")
    for _ = 1, 30 do
        vary()
    end
    local exits = is_settled(last)
    vary()
    host.compile(policy)
    assert(exits and is_settled(last) == exits)
end)

test("recursion goes as deep as in the interpreter, and ends in its error", function()
    local function depth(left) return left == 0 and 0 or 1 + depth(left - 1) end
    heat(depth, 20)
    same(depth(150000), 150000)
    raises("stack overflow", depth, -1)
    same(ue.explain(depth).path, "compiled")
end)

test("a coroutine yields from an inlined metamethod, and its loop goes on", function()
    local asker = setmetatable({}, { __index = function(_, key) return coroutine.yield(key) + 1 end })
    local function ask()
        local total = 0
        for index = 1, 300 do
            total = total + asker[index]
        end
        return -total
    end
    local policy, resume, given = host.compile("eager"), coroutine.wrap(ask), 0
    repeat
        given = resume(given)
    until given < 0
    host.compile(policy)
    same({ given, ue.explain(ask).path }, { -45450, "compiled" })
end)

test("a loop sees what a closure or the debug library has written to its local", function()
    local function poke() debug.setlocal(2, 2, 1000) end
    local function run(last)
        local plain, shared = 0, 0
        local function bump() shared = shared + 1 end
        for index = 1, 100 do
            plain, shared = plain + 1, shared + 1
            bump()
            last[index == 90 and last.is_due and 2 or 1](plain)
        end
        return plain, shared
    end
    local actions = { type, function() return poke() end }
    heat(run, actions)
    actions.is_due = true
    same({ run(actions) }, { 1010, 200 })
end)

test("a debug hook that a compiled loop sets sees its next round", function()
    local seen = 0
    local function count() seen = seen + 1 end
    local function run(at)
        for index = 1, 50 do
            debug.sethook(index >= at and count or nil, "", 1)
        end
        debug.sethook()
    end
    heat(run, 99)
    run(49)
    assert(seen > 5 and seen < 40, seen)
end)

test("a hook's traceback has the compiled and inlined functions that have called the engine", function()
    local probe, traceback = new_probe(), nil
    ue.watch(probe.Touch, function() traceback = debug.traceback() end, { object = probe })
    local line = debug.getinfo(1, "l").currentline + 1
    local function touch() probe:Touch() end
    local function run()
        touch()
    end
    heat(run)
    run()
    same(lines_left_to_lua(run), {})
    assert(traceback:find((":%d: in upvalue 'touch'\n[^\n]*:%d: in "):format(line, line + 2)), traceback)
end)

test("a function's code is freed with the function", function()
    local function compile_one() heat(load("local n = ... return n + 1"), 1) end
    compile_one()
    collectgarbage()
    collectgarbage("stop")
    local doomed = load("local n = ... return n + 2")
    heat(doomed, 1)
    local room, bytes = host.code_room(), ue.explain(doomed).bytes
    doomed = nil -- luacheck: ignore 311
    collectgarbage("restart")
    collectgarbage()
    assert(host.code_room() >= room + bytes)
end)

test("a function without debug information stays interpreted", function()
    local stripped = load(string.dump(function() for _ = 1, 30000 do end end, true), "stripped", "b")
    stripped()
    same(ue.explain(stripped).reason, "it was loaded without its debug information")
end)

test("memory that runs out in a compiled loop is an error, at whichever block", function()
    local kept = {}
    local function fill(count)
        for index = 1, count do
            local pair = { index, { index } }
            kept[index] = function() return pair, ("abcdef"):sub(index) .. index end
            kept[index]()
        end
    end
    heat(fill, 4)
    local failures = 0
    for allowed = 0, 80 do
        kept = {}
        host.limit_allocations(allowed)
        local succeeded, message = pcall(fill, 4)
        host.limit_allocations()
        failures = failures + (succeeded and 0 or 1)
        assert(succeeded and kept[4]()[2][1] == 4 or message == "not enough memory", message)
    end
    assert(failures > 10 and failures < 80, failures)
end)

test("`type` and `==` learn of cdata when the FFI opens", function()
    local function describe(value) return type(value), value == 5 end
    heat(describe, io.stdout)
    same({ describe(require("ffi").new("int64_t", 5)) }, { "cdata", true })
end)

test("fields, elements, boxes and metatypes need neither Lua nor memory", function()
    local ffi, bit = require "ffi", require "bit"
    local spot
    spot = ffi.metatype("struct { double x, y; }", {
        __add = function(a, b) return spot(a.x + b.x, a.y + b.y) end,
        __index = { sum = function(self) return self.x + self.y end },
    })
    local spots, hashes = ffi.new(ffi.typeof("$[100]", spot)), ffi.new("uint64_t[1]")
    local function run()
        local total = spot(0, 0)
        for index = 0, 99 do
            spots[index] = spot(index, 1)
            total = total + spots[index]
            hashes[0] = bit.bxor(hashes[0], index) * 1099511628211
        end
        return (total:sum())
    end
    same({ blocks_of(run), lines_left_to_lua(run), run() }, { 0, {}, 5050.0 })
end)

test("a C call keeps errno, and raises its callback's error at its own line", function()
    local ffi, failing = require "ffi", nil
    ffi.cdef "long strtol(const char*, char**, int);"
    local check = ffi.cast("int (*)(int)", function(number) return number == failing and error("no", 0) or number end)
    local reached
    local function run(text)
        for index = 1, 20 do
            reached = check(index)
        end
        ffi.errno(0)
        ffi.C.strtol(text, nil, 10)
        return ffi.errno()
    end
    heat(run, "12")
    same({ run("12"), run(("9"):rep(30)) }, { 0, 34 })
    failing = 15
    same({ select(2, pcall(run, "12")), reached }, { "no", 14 })
    check:free()
end)

test("a metatype that comes later applies to code that has been compiled", function()
    local ffi, finalized = require "ffi", 0
    local cell = ffi.typeof "struct { int number; }"
    local function make() return cell(3).number end
    heat(make)
    ffi.metatype(cell, { __gc = function() finalized = finalized + 1 end })
    make()
    collectgarbage()
    same(finalized, 1)
end)

test.from_ue4("a compiled call fills the struct that it is given", function()
    local sum = ue.struct("Vector")
    local function add(rounds)
        for _ = 1, rounds do
            sum.X = sum.X + 1
            library:EchoVector({ X = sum.X, Y = sum.X * 2, Z = 0 }, sum)
        end
    end
    heat(add, 10)
    sum.X = 0
    add(10)
    same({ lines_left_to_lua(add), sum.Y }, { {}, 20.0 })
end)
