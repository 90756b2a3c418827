local math_library = ue.find_class("KismetMathLibrary"):get_default()
local strings = ue.find_class("KismetStringLibrary"):get_default()
local probe, drone = new_probe(), library:SpawnDrone()

for kind, values in pairs(kinds) do
    local zero, a, b = values[1], values[2], values[3]
    for prefix, object in pairs({ [""] = library, Script = probe }) do
        local echo, copy, swap = prefix .. "Echo" .. kind, prefix .. "Copy" .. kind, prefix .. "Swap" .. kind

        test(echo .. ": input, const reference, output, in-out and result", function()
            test.leaks_nothing(function()
                same(object[echo](object, a), a)
                same(object[echo](object, b), b)
                same(table.pack(object[copy](object, a)), { a, n = 1 })
                same(table.pack(object[swap](object, a, b)), { b, a, n = 2 })
            end)
        end)

        test(echo .. ": a missing or nil argument is zero", function()
            same(object[echo](object), zero)
            same(table.pack(object[swap](object, nil, a)), { a, zero, n = 2 })
        end)

        test(echo .. ": ordinary values stay on the mode's path", function()
            local path = ue.signature(object:get_class():get_name() .. "." .. echo):match("(%S+)%(")
            local before = ue.stats().functions[path]
            object[echo](object, a)
            local after = ue.stats().functions[path]
            same(after, { path = test.mode, calls = before.calls + 1, guard_exits = before.guard_exits })
        end)
    end
end

test("engine functions", function()
    same(math_library:Add_IntInt(40, 2), 42)
    same(math_library:Add_VectorVector({ X = 1, Y = 2 }, { Y = 3, Z = 4 }), { X = 1.0, Y = 5.0, Z = 4.0 })
    same({ math_library:BreakVector({ X = 1, Y = 2, Z = 3 }) }, { 1.0, 2.0, 3.0 })
    same(strings:Concat_StrStr("日本", "語😀"), "日本語😀")
    same(strings:Len("a😀"), 3)
    same({ strings:Split("left=right", "=") }, { true, "left", "right" })
    same(drone:TakeHit(10), 90.0)
    same(probe:Greet("you"), "Hello, you!")
    same(library:Mix(-1, 2.5, true, "d", "Fifth", drone, { X = 1, Y = 2, Z = 3 }, 4, 0.5, "j"),
        "-1|2.5|true|d|Fifth|" .. drone:get_name() .. "|1,2,3|4|0.5|j")
    same(library:EchoQuat({ W = 1 }), { X = 0.0, Y = 0.0, Z = 0.0, W = 1.0 })
end)

test("numbers are coerced as Lua's own functions coerce them", function()
    same(library:EchoInt(3.0), 3)
    same(library:EchoInt("12"), 12)
    same(library:EchoFloat(2), 2.0)
    same(library:EchoFloat("0.5"), 0.5)
    same(library:EchoFloat(0.1), string.unpack("f", string.pack("f", 0.1)))
    same(library:EchoDouble(0 / 0), 0 / 0)
    same(library:EchoString(5), "5")
    same(library:EchoString(5.0), "5.0")
    same(library:EchoName(7), "7")
end)

test("integers keep their low bits", function()
    same({ library:EchoByte(256), library:EchoByte(300), library:EchoByte(-1) }, { 0, 44, 255 })
    same(library:EchoInt((1 << 32) + 5), 5)
    same(library:EchoInt8(200), -56)
end)

test("only nil and false are false", function()
    for _, value in ipairs({ 0, "", {}, print, 0.0, drone }) do
        same(library:EchoBool(value), true)
    end
end)

test("strings and names", function()
    same(library:EchoString("a\0b"), "a")
    same(library:EchoString("a\xFFb"), "a\u{FFFD}b")
    same(library:EchoName("FirstSpelling"), "FirstSpelling")
    same(library:EchoName("FIRSTSPELLING"), "FirstSpelling")
    same(library:EchoName(("n"):rep(300)), ("n"):rep(300))
    raises("1023", library.EchoName, library, ("n"):rep(1024))
end)

test("names keep working after their cache has filled", function()
    for number = 1, 40000 do
        same(library:EchoName("Many_" .. number), "Many_" .. number)
    end
    collectgarbage()
    same(library:EchoName("Many_1"), "Many_1")
end)

test("surplus arguments are ignored, and results may be dropped", function()
    same(math_library:Add_IntInt(1, 2, 3, {}), 3)
    test.leaks_nothing(function()
        strings:Split("a=b", "=")
        local _, left = strings:Split("a=b", "=")
        same(left, "a")
    end)
end)

test("a wrong argument names the function, the parameter and both types, and the body does not run", function()
    local bodies = library:BodyCalls()
    local function refused(parts, name, ...)
        raises({ "SandboxLibrary:" .. name, table.unpack(parts) }, library[name], library, ...)
    end
    refused({ "#1 (int Value)", "number expected, got table" }, "EchoInt", {})
    refused({ "(int Value)", "number has no integer representation" }, "EchoInt", 3.5)
    refused({ "(float Value)", "number expected, got string" }, "EchoFloat", "x")
    refused({ "(string Value)", "string expected, got boolean" }, "EchoString", true)
    refused({ "(name Value)", "string expected, got engine object" }, "EchoName", drone)
    refused({ "(Actor Value)", "expected an engine object, got string" }, "EchoActor", "drone")
    refused({ "(Actor Value)", "expected an engine object, got FILE*" }, "EchoActor", io.stdout)
    refused({ "object " .. probe:get_full_name() .. " is not a Actor" }, "EchoActor", probe)
    refused({ "(class Value)", "is not a Class" }, "EchoClass", drone)
    refused({ "(Vector Value)", "table expected, got engine object" }, "EchoVector", drone)
    refused({ "struct Vector has no field 'Q'" }, "EchoVector", { Q = 1 })
    refused({ "field 'Position': field 'X': number expected, got table" }, "EchoPlain", { Position = { X = {} } })
    refused({ "struct type mismatch" }, "EchoVector", ue.struct("Rotator"))
    same(library:BodyCalls(), bodies)
end)

test("a failure on the last argument frees the earlier ones", function()
    test.leaks_nothing(function()
        raises("#10 (string J)", library.Mix, library, 1, 2, true, "text", "e", nil, nil, 4, 5, {})
    end)
end)

test("self is checked", function()
    raises({ "bad self", "got number", "':'" }, math_library.Add_IntInt, 1, 2)
    raises("got nil", math_library.Add_IntInt)
    raises("is not a KismetMathLibrary", math_library.Add_IntInt, drone, 1, 2)
end)

test("a function by name, in any case", function()
    same(math_library:call("add_intint", 1, 2), 3)
    same(math_library.ADD_INTINT, math_library.Add_IntInt)
    raises({ "KismetMathLibrary has no function 'Add_IntIn'", "Add_IntInt" }, math_library.call, math_library,
        "Add_IntIn")
end)

test("an RPC goes through ProcessEvent, hooked or not", function()
    for _, path in ipairs({ "SandboxObject.ServerPing", "BP_Probe_C.ScriptServerPing" }) do
        local client, name, seen = new_probe(), path:match("%.(.*)"), 0
        client.bIsClient = true
        client[name](client, 1)
        ue.watch(path, function() seen = seen + 1 end)
        client[name](client, 1)
        same({ client.RemoteCalls, client.PingTotal, seen }, { 2, 0, 0 })
        client.bIsClient = false
        client[name](client, 5)
        same({ client.RemoteCalls, client.PingTotal, seen }, { 2, 5, 1 })
    end
end)

test("calls work inside a coroutine", function()
    local next_value = coroutine.wrap(function()
        coroutine.yield(strings:Concat_StrStr("a", "b"))
        coroutine.yield(select(2, pcall(strings.Concat_StrStr, strings, "a", {})))
    end)
    same(next_value(), "ab")
    assert(next_value():find("string expected, got table"))
end)
