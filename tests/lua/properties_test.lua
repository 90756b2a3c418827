local function snapshot(object)
    return ue.to_table(object)
end

for kind, values in pairs(kinds) do
    test(kind .. " property: a write changes it and nothing else", function()
        local object, key = new_probe(), kind .. "Value"
        local expected = snapshot(object)
        same(test.copy(object[key]), values[1])
        for _ = 1, 2 do -- the second time round runs on the accessors
            for index = 2, 3 do
                object[key] = values[index]
                expected[key] = values[index]
                same(test.copy(object[key]), values[index])
                same(snapshot(object), expected)
            end
        end
    end)
end

test("a bit-field leaves its neighbours alone", function()
    local object = new_probe()
    for bits = 0, 15 do
        object.bFlagA, object.bFlagB, object.bFlagC = bits & 1 ~= 0, bits & 2 ~= 0 and 0, bits & 4 ~= 0 or nil
        same({ object.bFlagA, object.bFlagB, object.bFlagC }, { bits & 1 ~= 0, bits & 2 ~= 0, bits & 4 ~= 0 })
    end
end)

test("keys ignore case, and an unknown one reads as nil", function()
    local object = new_probe()
    object.intvalue = 4
    same({ object.INTVALUE, object.IntValue }, { 4, 4 })
    same({ object.Nope, object[1], object[true], object[("x"):rep(100)] }, {})
    raises({ own "BP_Probe_C has no property 'IntValeu'", "did you mean 'IntValue'" },
        function() object.IntValeu = 1 end)
    raises("has no property 'Add'", function() object.Add = 1 end)
    raises("has no property 'get_name'", function() object.get_name = 1 end)
    raises("has no property '1'", function() object[1] = 1 end)
end)

test("a class with many members", function()
    local wide = library:NewObject(ue.find_class("SandboxWide"))
    for round = 1, 2 do
        for number = 0, 299 do
            wide["Member" .. number] = number * round
        end
        for number = 0, 299 do
            same(wide["Member" .. number], number * round)
        end
    end
end)

test("a failed write names the property and changes nothing", function()
    local object = new_probe()
    object.IntValue, object.StringValue, object.VectorValue = 1, "kept", { X = 1, Y = 2, Z = 3 }
    local before = snapshot(object)
    local function refused(part, key, value)
        raises({ own "BP_Probe_C." .. key, part }, function() object[key] = value end)
    end
    refused("number expected, got nil", "IntValue", nil)
    refused("no integer representation", "IntValue", 0.5)
    refused("string expected, got nil", "StringValue", nil)
    refused("is not a Actor", "ActorValue", library)
    refused("number expected, got string", "VectorValue", { X = 9, Y = "y", Z = 9 })
    refused("has no field 'W'", "VectorValue", { X = 9, Y = 9, Z = 9, W = 9 })
    same(snapshot(object), before)
end)

test("replacing a string frees the old one", function()
    local object = new_probe()
    test.leaks_nothing(function() object.StringValue = ("x"):rep(math.random(1, 99)) end)
end)

test("a struct reads as a live reference", function()
    local object = new_probe()
    local position = object.PlainValue.Position
    object.PlainValue.Position.Z = 5
    position.x = 1
    same(ue.to_table(object.PlainValue.Position), { X = 1.0, Y = 0.0, Z = 5.0 })
    same(position.Nope, nil)
    raises("Vector has no field 'Nope'", function() position.Nope = 1 end)
    assert(tostring(position):find("^Vector: 0x"))
end)

test("a table writes only the fields that it names, and a reference is copied", function()
    local a, b = new_probe(), new_probe()
    a.VectorValue = { X = 1, Y = 2, Z = 3 }
    a.VectorValue = { y = 7, [1] = "skipped" }
    b.VectorValue = a.VectorValue
    a.VectorValue = a.VectorValue
    a.VectorValue.X = 0
    same(ue.to_table(b.VectorValue), { X = 1.0, Y = 7.0, Z = 3.0 })
    same(library:EchoVector(a.VectorValue), { X = 0.0, Y = 7.0, Z = 3.0 })
end)

test("a returned table ignores case and keeps the bytes that reflection hides", function()
    local hidden = is_ue3 and 0x11223344 or 0x1122334455667788
    local plain = library:MakePlain(hidden)
    plain.count = 5
    same({ plain.Count, plain.COUNT, rawget(plain, "count") }, { 5, 5 })
    same(library:HiddenOf(plain), hidden)
    same(library:HiddenOf(library:EchoPlain(plain)), hidden)

    local object = new_probe()
    object.PlainValue = plain
    object.PlainValue = { Count = 6 }
    same(library:HiddenOf(object.PlainValue), hidden)
    object.PlainValue = library:MakePlain(0)
    same(library:HiddenOf(object.PlainValue), 0)
end)

test.from_ue4("a struct with no reflected field survives being passed back", function()
    local math_library = ue.find_class(own "KismetMathLibrary"):get_default()
    local before = os.date("*t").hour
    local hour = math_library:GetHour(math_library:Now())
    assert(hour == before or hour == os.date("*t").hour)
end)

test("a struct that Lua owns is filled in place", function()
    local math_library = ue.find_class(own "KismetMathLibrary"):get_default()
    local a, sum = ue.struct("Vector", { X = 1, Y = 2 }), ue.struct(ue.find(own "/Script/CoreUObject.Vector"))
    assert(rawequal(math_library:Add_VectorVector(a, a, sum), sum))
    math_library:Add_VectorVector(sum, a, sum)
    same(ue.to_table(sum), { X = 3.0, Y = 6.0, Z = 0.0 })
    assert(rawequal(library:CopyVector(a, sum), sum))
    same(sum.Y, 2.0)
    same(ue.struct("Vector", sum).Y, 2.0)

    local object = new_probe()
    same(type(library:CopyVector(a, object.VectorValue)), "table")
    same(object.VectorValue.Y, 0.0)
    raises("unknown struct 'Vectr'", ue.struct, "Vectr")
    raises("is not a ScriptStruct", ue.struct, object)
end)

test("a reference into a struct that Lua owns keeps it alive", function()
    local position = ue.struct("SandboxPlain", { Position = { Y = 4 } }).Position
    for _ = 1, 3 do
        collectgarbage()
        ue.struct("SandboxPlain", { Position = { Y = -1 } })
    end
    same(position.Y, 4.0)
end)
