-- Random arguments, valid or not, must give the same results and the same errors on both back ends.

math.randomseed(20261225)

local probe, dead = new_probe(), library:SpawnDrone()
destroy(dead)

local names = {}
for kind in pairs(kinds) do
    names[#names + 1] = kind
end
table.sort(names)

local function pick(list)
    return list[math.random(list.n or #list)]
end

local owned, rotator = ue.struct("Vector"), ue.struct("Rotator")
local oddities = table.pack(nil, true, false, 0, -1, 3.0, 3.5, 1e300, 0 / 0, -1 / 0, "", "7", "0x10", "text", "\xC3",
    ("w"):rep(41), print, io.stdout, dead, probe, owned, rotator,
    probe.PlainValue, library:MakePlain(99), probe.ArrayValue, probe.MapValue, library.MakeKey
        and library:MakeKey("Odd", 3))
local fields = { "X", "y", "Z", "Count", "bFirst", "BSECOND", "Weight", "Label", "Position", "Target", "Nope", 1, 2,
    "Ids", "Title", "object", "func" }

local function random_value(kind, depth)
    local roll = math.random(10)
    if roll <= 4 then
        return kinds[kind][math.random(3)]
    elseif roll == 5 then
        return math.random(0) >> math.random(0, 63)
    elseif roll == 6 then
        return (math.random() - 0.5) * 2.0 ^ math.random(-140, 140)
    elseif roll <= 8 or depth == 2 then
        return pick(oddities)
    end
    local made = {}
    for _ = 1, math.random(0, 2) do
        made[pick(fields)] = random_value(pick(names), depth + 1)
    end
    return made
end

local function outcome(action, ...)
    local results = table.pack(pcall(action, ...))
    for index = 2, results.n do
        results[index] = test.copy(results[index])
    end
    return results
end

-- Runs each case on both back ends, and checks that both succeeding and failing ones came up.
local function agree(make_case)
    local cases, expected, failed = {}, {}, 0
    for index = 1, 3000 do
        cases[index] = table.pack(make_case(pick(names)))
    end
    for _, mode in ipairs({ "generic", "jit" }) do
        ue.mode(mode)
        for index, case in ipairs(cases) do
            owned.X, owned.Y, owned.Z = 2, 0, 0 -- an earlier case may have filled these
            rotator.Pitch, rotator.Roll = 0, 0
            local got = outcome(table.unpack(case, 1, case.n))
            expected[index] = expected[index] or got
            same(got, expected[index], "case " .. index)
            failed = failed + (got[1] and 0 or 1)
        end
    end
    assert(failed > 600 and failed < 5400, failed)
end

test("calls", function()
    agree(function(kind)
        local name = pick({ "Echo", "Copy", "Swap" }) .. kind
        local a, b = random_value(kind, 0), random_value(kind, 0)
        local object, call = library, library[name]
        if math.random(2) == 1 then
            object, call = probe, probe["Script" .. name]
        end
        return function()
            local results = table.pack(call(object, a, b))
            -- An output can fill the table passed for it, which other cases use too.
            if type(b) == "table" then
                results[results.n + 1] = rawget(b, "Out")
                rawset(b, "Out", nil)
            end
            return table.unpack(results, 1, results.n + 1)
        end
    end)
end)

test("properties", function()
    agree(function(kind)
        return function(key, value)
            local object = new_probe()
            library:Release(object)
            object[key] = value
            return object[key]
        end, kind .. "Value", random_value(kind, 0)
    end)
end)

test("hooks", function()
    local replacement, failure
    for _, kind in ipairs(names) do
        for _, path in ipairs({ "SandboxLibrary.Echo", own "BP_Probe_C.ScriptEcho" }) do
            ue.hook(path .. kind, function(_, args)
                failure = select(2, pcall(function() args.Value = replacement end))
            end)
        end
    end
    agree(function(kind)
        local object, name = table.unpack(pick({ { library, "Echo" .. kind }, { probe, "ScriptEcho" .. kind } }))
        return function(call, value)
            replacement = value
            local result = call(object, kinds[kind][2])
            return assert(not failure, failure), result
        end, test.via(pick(opcodes), object, name) or object[name], random_value(kind, 0)
    end)
end)
