local ffi = require("ffi")
local maths = ue.find_class(own "KismetMathLibrary"):get_default()

local function address_of(pointer)
    return tonumber(ffi.cast("intptr_t", pointer))
end

test("a ctype has the real offsets of every property", function()
    for _, name in ipairs({ "Actor", own "BP_Probe_C", is_ue3 and "Matrix" or "HitResult", "Quat", "SandboxPlain",
        "SandboxTree" }) do
        local ctype = ue.ctype(name)
        assert(ctype == ue.ctype(name))
        for _, property in ipairs(ue.properties(name)) do
            if property.type ~= "BoolProperty" and not property.name:find("^_") then
                same(ffi.offsetof(ctype, property.name), property.offset, name .. "." .. property.name)
            end
        end
    end
    same({ ffi.sizeof(ue.ctype("SandboxBig")), ffi.alignof(ue.ctype("Quat")) }, { is_ue3 and 10248 or 10256, 16 })
    same(ffi.sizeof(ue.ctype(own "KismetMathLibrary.Add_IntInt")), 12)
    raises("unknown class/struct 'Nope'", ue.ctype, "Nope")
end)

test("a pointer to an object, a struct and an array's data", function()
    local object = new_probe()
    local raw = ue.pointer(object)
    raw.IntValue, raw.bFlagB, raw.PlainValue.bSecond, raw.FixedValue[3] = 5, true, true, 8
    same({ object.IntValue, object.bFlagA, object.bFlagB, object.bFlagC }, { 5, false, true, false })
    same({ object.PlainValue.bFirst, object.PlainValue.bSecond, object.FixedValue[4] }, { false, true, 8 })
    same(address_of(raw), object:get_address())

    ue.pointer(object.VectorValue).Y = 2.5
    same(ue.pointer(object.VectorArrayValue), nil)
    object.VectorArrayValue, object.StringValue = { {}, { Z = 3 } }, "é"
    ue.pointer(object.VectorArrayValue)[0] = raw.VectorValue
    same({ object.VectorArrayValue[1].Y, raw.VectorArrayValue.data[1].Z, raw.StringValue.data[0] }, { 2.5, 3.0, 0xE9 })
    raises(is_ue3 and "got nil" or "no elements in a row", ue.pointer, object.MapValue)
    raises("expected an engine object, got table", ue.pointer, {})
end)

test("a box goes into the engine by tonumber, and never in silence as something else", function()
    local object, box = new_probe(), ffi.new("int64_t[1]", 7)[0]
    raises("got cdata", function() object.IntValue = box end)
    raises("got cdata", maths.Add_IntInt, maths, box, 1)
    same(maths:Add_IntInt(tonumber(box), 1), 8)
end)

test("a pointer to a hook's args, on every route", function()
    local kept
    ue.hook(own "KismetMathLibrary.Add_IntInt", function(_, args)
        kept, ue.pointer(args).A = args, ue.pointer(args).B * 10
    end)
    test.each_route(maths, "Add_IntInt", function(add) same(add(maths, 1, 2), 22) end)
    raises("no longer valid", ue.pointer, kept)
end)

test.from_ue4("invoke runs a function on a parameter struct", function()
    local params = ue.ctype(maths.Add_IntInt)(40, 2)
    same(maths.Add_IntInt:invoke(maths, params).ReturnValue, 42)

    local break_vector, drone = ue.find(own "/Script/Engine.KismetMathLibrary:BreakVector"), library:SpawnDrone()
    params = ffi.new(ue.ctype(break_vector), { InVec = { X = 1, Y = 2, Z = 3 } })
    break_vector:invoke(maths, params)
    same({ params.X, params.Y, params.Z }, { 1.0, 2.0, 3.0 })
    same(drone.TakeHit:invoke(drone, ue.ctype(drone.TakeHit)(10)).ReturnValue, 90.0)
    drone.K2_DestroyActor:invoke(drone)
    same(drone:is_valid(), false)

    raises(own "is not a KismetMathLibrary", break_vector.invoke, break_vector, library, params)
    raises("got 4 bytes", break_vector.invoke, break_vector, maths, ffi.new("struct { int x; }"))
    raises("got table", break_vector.invoke, break_vector, maths, {})
    raises("attempt to index a function value", function() return address_of.invoke end)
    raises("attempt to index a function value", function() return maths.Add_IntInt.other end)
end)

test("cdef gives text that can be declared beside the ctypes", function()
    ffi.cdef(ue.cdef("SandboxTree", "Actor", "SandboxLibrary.Mix"))
    same(ffi.offsetof("UActor", "Tags"), ffi.offsetof(ue.ctype("Actor"), "Tags"))
    same(ffi.sizeof("SandboxLibrary_Mix_Params"), ffi.sizeof(ue.ctype("SandboxLibrary.Mix")))
    same(ffi.sizeof("FSandboxTree"), ue.properties("SandboxTree")[2].offset + 16)
end)

test("a detour on an exec function", function()
    local func = ue.find(own "/Script/Engine.KismetMathLibrary:Multiply_IntInt")
    local exec = ue.explain(func).address
    local detour = ue.detour(exec, "void (*)(void *, void *, int *)", function(original, self, frame, result)
        original(self, frame, result)
        result[0] = result[0] + 1
    end)
    same(maths:Multiply_IntInt(6, 7), 43)
    detour.remove()
    same(maths:Multiply_IntInt(6, 7), 42)
end)
