-- ue.inspect, ue.trace, ue.watch_property, ue.callstack and ue.disassemble. It needs a mod's state.

local ffi = require("ffi")

local drone, other = table.unpack(ue.find_all(own "BP_Drone_C"))
local take_hit = own "/Game/Sandbox/BP_Drone.BP_Drone_C:TakeHit"

local function holds(text, ...)
    for _, part in ipairs({ ... }) do
        if not text:find(part, 1, true) then
            error(("no %q in:\n%s"):format(part, text), 2)
        end
    end
end

local function counts_of(trace)
    local counts = {}
    for _, entry in ipairs(trace:counts()) do
        counts[entry.func:match("[^.:]*$")] = entry.count
    end
    return counts
end

test("inspect shows tables, references and objects", function()
    same(ue.inspect({ 1, "a\27\n", x = { y = true }, ["not a name"] = 2.0, [7] = false, ["end"] = 1 }),
        [[{1, "a\x1B\n", [7] = false, ["end"] = 1, ["not a name"] = 2.0, x = {y = true}}]])
    same(ue.inspect(ue.struct("Vector", { X = 1 })), "{X = 1.0, Y = 0.0, Z = 0.0}")
    same(ue.inspect({ drone }), "{" .. tostring(drone) .. "}")
    holds(ue.inspect(drone), tostring(drone) .. " {\n", "\n    Health = 100.0,\n")
    same(ue.inspect({ { { 1 } } }, 2), "{{{...}}}")
    raises("the depth must be", ue.inspect, {}, -1)
end)

test("inspect copes with cycles, size, hostile metatables and what is gone", function()
    local ring = setmetatable({}, { __index = error, __pairs = error, __len = error })
    rawset(ring, "next", ring)
    same(ue.inspect(ring), "{next = (a table that holds this one)}")
    same(ue.inspect(setmetatable({}, { __tostring = error })), "(its __tostring fails)")
    local wide = {}
    for index = 1, 100000 do
        wide[index] = index
    end
    holds(ue.inspect(wide), "    100,\n    and 99900 more")
    holds(ue.inspect(("é"):rep(6000)), 'é"... (12000 bytes)')
    local kept
    local id = ue.hook(take_hit, function(_, args)
        kept = args
        holds(ue.inspect(args), "Amount = 3.0")
    end)
    drone:TakeHit(3)
    same(ue.stats().hooks[id].errors, 0)
    ue.unhook(id)
    assert(ue.inspect(kept):find("^%(.*%)$"), ue.inspect(kept))
end)

test("a trace counts calls by every route, and leaves results and functions as they were", function()
    local probe, flags = new_probe(), ue.signature(take_hit)
    local trace <close> = ue.trace()
    same(probe:AddCounted(), 3)
    same(probe:Factorial(5), 120)
    same(probe:Greet("you"), "Hello, you!")
    local counts = counts_of(trace)
    same({ counts.AddCounted, counts.NextValue, counts.Add, counts.Factorial }, { 1, 2, 1, 5 })
    trace:stop()
    probe:AddCounted()
    same(counts_of(trace), counts)
    same({ ue.explain(take_hit).hook, ue.signature(take_hit) }, { nil, flags })
end)

test("a trace filters by class, object and name", function()
    local probe = new_probe()
    local by_class <close> = ue.trace({ class = own "BP_Drone_C" })
    local by_object <close> = ue.trace({ object = other })
    local by_name <close> = ue.trace({ name = is_ue3 and "bp_probe:next" or "bp_probe_c:next" })
    drone:TakeHit(0)
    other:TakeHit(0)
    probe:AddCounted()
    same({ counts_of(by_class).TakeHit, counts_of(by_class).NextValue }, { 2 })
    same(counts_of(by_object).TakeHit, 1)
    same(counts_of(by_name), { NextValue = 2 })
    raises("there is no option 'func'", ue.trace, { func = "x" })
    raises("unknown class 'Nope'", ue.trace, { class = "Nope" })
    raises("the history must be", ue.trace, { history = -1 })
end)

test("a trace hides what has fired, and keeps a bounded history with arguments", function()
    local probe = new_probe()
    local trace <close> = ue.trace({ arguments = true, history = 3, name = "Sandbox" })
    probe:Add(1, 2)
    trace:hide()
    for count = 1, 5 do
        probe:Add(1, 2)
        probe:Greet(count == 5 and ("x\27"):rep(1000) or "n" .. count)
    end
    same(counts_of(trace), { Greet = 5 })
    local calls = trace:calls()
    same({ #calls, calls[1].arguments, calls[1].object, calls[1].object_name },
        { 3, 'Name = "n3"', probe, probe:get_name() })
    assert(#calls[3].arguments < 2000 and calls[3].arguments:find('^Name = "x\\x1Bx.*"%.%.%.$'))
    same(#trace:calls(calls[2].number), 1)
    holds(tostring(trace), "1 of ", "and 1 are hidden", 'Greet(Name = "n4")')
    trace:clear(true)
    probe:Add(1, 2)
    same(counts_of(trace), { Add = 1 })
end)

test("a trace covers a function that comes later, and leaves hooks on their thunks", function()
    local trace <close> = ue.trace({ name = "TracedLater" })
    local all <close> = ue.trace()
    ue.define("SandboxObject", "TracedLater", {}, function() end)
    new_probe():TracedLater()
    same(counts_of(trace), { TracedLater = 1 })
    local id = ue.hook(take_hit, function(_, args) args.Amount = 0 end)
    same({ drone:TakeHit(50), ue.stats().hooks[id].path, counts_of(all).TakeHit }, { drone.Health, ue.mode(), 1 })
    ue.unhook(id)
end)

test("the call stack has the engine's frames, in every mode", function()
    local probe, before = new_probe(), ue.mode()
    for _, mode in ipairs({ "jit", "generic" }) do
        local stacks = {}
        ue.mode(mode)
        local id = ue.hook(own "BP_Probe_C.NextValue", function() stacks[#stacks + 1] = ue.callstack() end)
        for _ = 1, 200 do
            probe:EchoCounted()
        end
        ue.unhook(id)
        assert(stacks[1]:find("^Lua frames:\n\t[^\n]*looking_test.lua:%d+: in .*frames:\n\t[^\n]*NextValue[^\n]*, on "
            .. probe:get_name() .. "\n\t[^\n]*EchoCounted at 0x%x+[^\n]*$"), stacks[1])
        same(stacks[200], stacks[1], "the compiled hook's")
    end
    ue.mode(before)
    assert(not ue.callstack():find("EchoCounted"), "a call that has returned is on the stack")
end)

test.from_ue4("the call stack goes on through ProcessEvent", function()
    local probe, stack = new_probe(), nil
    local ids = {
        ue.hook("SandboxObject.Add", function(self) self:Touch() end),
        ue.hook("SandboxObject.Touch", function() stack = ue.callstack() end),
    }
    probe:AddCounted()
    ue.unhook(ids[1])
    ue.unhook(ids[2])
    assert(stack:find("frames:\n\t[^\n]*:Touch, on [^\n]*\n\t[^\n]*:Add, on [^\n]*\n\t[^\n]*:AddCounted at [^\n]*$"),
        stack)
end)

test("every script disassembles to its end, hooked or not", function()
    local scripts = 0
    for _, func in ipairs(ue.find_all("Function")) do
        local text = ue.disassemble(func)
        assert(not text:find("The rest is not shown"), text)
        scripts = scripts + (text:find("\n0x0000  ") and 1 or 0)
    end
    assert(scripts > 30)
    local listing = ue.disassemble(own "BP_Probe_C.Factorial")
    holds(listing, "Factorial(int N)\n", "unless ", "Less_IntInt(1, N) goto 0x", " Factorial(")
    local id = ue.hook(own "BP_Probe_C.Factorial", type)
    same(ue.disassemble(own "BP_Probe_C.Factorial"), listing)
    ue.unhook(id)
    holds(ue.disassemble(own "BP_Probe_C.Greet"), '("Hello, ", Name)')
    holds(ue.disassemble(own "BP_Probe_C.NextValue"), "self.Counter")
    holds(ue.disassemble("SandboxObject.Add"), "It is native")
end)

-- The script's array is found by its contents, as the one that is a little longer than the listing.
local function script_of(func)
    local size = tonumber(ue.disassemble(func):match("0x(%x+)  return [^\n]*$"), 16)
    for offset = 0x40, 0xF0, 4 do
        local array = ffi.cast("struct { uint8_t *data; int32_t count, room; } *", func:get_address() + offset)
        if array.count > size and array.count < size + 32 and array.room >= array.count and array.room < 2 * size
            and array.data ~= nil and tonumber(ffi.cast("uintptr_t", array.data)) >> 40 ~= 0
            and tonumber(ffi.cast("uintptr_t", array.data)) >> 47 == 0 then
            return array.data, array.count
        end
    end
end

test("a script that makes no sense is shown as far as it does", function()
    local func = ue.find(own "/Game/Sandbox/BP_Probe.BP_Probe_C:Greet")
    local code, size = script_of(func)
    local original, whole = ffi.string(code, size), ue.disassemble(func)
    local second = tonumber(whole:match("0x0000  [^\n]*\n0x(%x+)"), 16)
    code[second] = 0x03
    holds(ue.disassemble(func), whole:match("\n0x0000  [^\n]*\n"),
        ("The rest is not shown: the opcode 0x03 at 0x%04X is not known."):format(second))
    math.randomseed(20)
    local stops = 0
    for _ = 1, 2000 do
        ffi.copy(code, original, size)
        for _ = 1, math.random(4) do
            code[math.random(size) - 1] = math.random(0, math.random(2) == 1 and 0x70 or 0xFF)
        end
        stops = stops + (ue.disassemble(func):find("The rest is not shown") and 1 or 0)
    end
    ffi.fill(code, size, 0x04)
    holds(ue.disassemble(func), "the script ends within this statement")
    ffi.copy(code, original, size)
    assert(stops > 1000)
end)

test.from_ue4("the opcodes that the sandbox does not run read as their operands say", function()
    local func = ue.find("/Game/Sandbox/BP_Probe.BP_Probe_C:Greet")
    local code, size = script_of(func)
    local original = ffi.string(code, size)
    local none, int = ("\0"):rep(8), function(number) return string.pack("<i4", number) end
    for bytes, shown in pairs({
        ["\x69\2\0" .. int(0) .. "\x25\x25" .. int(0) .. "\x27\x26" .. int(0) .. "\x28\x2A"] =
            "select(0, 0: true, 1: false, else: none)",
        ["\x3F" .. none .. none .. int(1) .. "\x26\x1Fa\0\x40"] = '{1: "a"}',
        ["\x29\1\x1Fa\0\x1Fk\0\x34\xE9\0\0\0"] = 'text("a", "k", "é")',
        ["\x19\x17" .. int(0) .. none .. "\x6B\x17\x2C\7"] = "self.self[7]",
        ["\x31\x17\x25\x26\x32"] = "self = {0, 1}",
        ["\x63" .. none .. "\x17\x35" .. string.pack("<i8", -5) .. "\x16"] = "self.broadcast(-5)",
    }) do
        ffi.copy(code, bytes .. "\x53")
        same(ue.disassemble(func):match("0x0000  (.*)"), shown)
    end
    ffi.copy(code, original, size)
end)

-- These come last, since a watch keeps the functions patched until the next frame.
test("a watch names the function that changes a value", function()
    local probe, changes = new_probe(), {}
    local function note(new, old, where)
        changes[#changes + 1] = { new, old, where:match("[^.:]*$"):match("^%a+") }
    end
    drone.Health = 50
    local ids = { ue.watch_property(probe, "counter", note), ue.watch_property(drone, "Health", note) }
    probe:AddCounted()
    other:TakeHit(1)
    drone:TakeHit(10)
    drone.Health = 7
    drone:TakeHit(0)
    same(changes, { { 1, 0, "NextValue" }, { 2, 1, "NextValue" }, { 40.0, 50.0, "TakeHit" }, { 7.0, 40.0, "frame" } })
    ue.off(ids[1])
    ue.off(ids[2])
    probe:AddCounted()
    same(#changes, 4)
    raises("did you mean 'Health'", ue.watch_property, drone, "Helth")
    raises("function expected", ue.watch_property, drone, "Health", 3)
end)

test("a watch sees into containers, and its function may write the value and end the watch", function()
    local probe, seen = new_probe(), {}
    local id
    id = ue.watch_property(probe, "VectorArrayValue", function(new, old, where)
        seen[#seen + 1] = { #new, #old, where:match("[^.:]*$") }
        probe.VectorArrayValue = {}
        probe:Touch()
        ue.off(#seen == 2 and id or nil)
    end)
    for count = 1, 3 do
        probe:GrowArray(count)
    end
    same(seen, { { 1, 0, "GrowArray" }, { 2, 0, "GrowArray" } })
end)
