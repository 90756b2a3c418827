-- Runs a generated mod twice, interpreted and compiled, and compares all that can be seen of the two runs.

local generate = ...

local CALLS = 36

local function describe(value, names, depth)
    if type(value) == "number" then
        return value ~= value and "nan" or (math.type(value) == "float" and "%.17gf" or "%d"):format(value)
    elseif type(value) == "function" or type(value) == "thread" then
        return type(value)
    elseif getmetatable(value) == "engine object" then
        return names[value] or value:is_valid() and value:get_name() or "dead"
    elseif type(value) == "userdata" then
        local is_valid, copy = pcall(ue.to_table, value)
        return is_valid and "&" .. describe(copy, names, depth) or "expired"
    elseif type(value) ~= "table" or depth == 0 then
        return type(value) == "table" and "table" or tostring(value)
    end
    -- The order of `next` counts, unless it depends on addresses.
    local entries, is_ordered = {}, true
    for key, entry in next, value do
        entries[#entries + 1] = describe(key, names, depth - 1) .. "=" .. describe(entry, names, depth - 1)
        is_ordered = is_ordered and type(key) ~= "userdata"
    end
    if not is_ordered then
        table.sort(entries)
    end
    return (getmetatable(value) and "m{" or "{") .. table.concat(entries, ",") .. "}"
end

local function prepare(object)
    object.ArrayValue, object.VectorArrayValue = { 3, 1, 2 }, { { X = 1, Y = 2 }, { Z = 3 } }
    object.VectorValue, object.FloatValue, object.IntValue = { X = 1, Y = -2, Z = 4 }, 1.5, 6
    return object
end

local function engine_state(object)
    return { object.FloatValue, object.IntValue, object.Int16Value, object.ByteValue, object.BoolValue, object.bFlagA,
        object.bFlagB, object.bFlagC, object.NameValue, object.StringValue, object.ObjectValue, object.ActorValue,
        object.Touches }
end

local function tidy(line)
    return (line:gsub("0x%x+", "ADDRESS"):gsub("_C_%d+", "_C"):gsub("%-nan", "nan"))
end

-- Returns a line for each thing that has happened, and the hook's explanation.
local function run(seed, policy, forces_exits)
    local source, root, random = generate(seed)
    local self, other, victim = prepare(new_probe()), prepare(new_probe()), library:SpawnDrone()
    local names, lines, notes = { [self] = "self", [other] = "other", [victim] = "victim" }, {}, {}
    local environment = random(2) == 1 and setmetatable({}, { __index = _G }) or {}
    for name, value in pairs(getmetatable(environment) and {} or _G) do
        environment[name] = value
    end
    local function note(value)
        notes[#notes + 1] = value == nil and "nil" or value
    end
    local hook, changes, state = assert(load(source, "=generated", "t", environment))(other, library, victim, note)
    math.randomseed(seed)
    host.compile(policy)

    local surprise
    local nested = ue.watch(own "SandboxObject.Touch", function()
        local action = surprise
        surprise = nil
        return action and action()
    end)
    local id = ue[root.add](self[root.func], hook, { object = self })
    local surprises = {
        collectgarbage, collectgarbage, function() error("on purpose") end,
        function() self.VectorValue = ue.vector(8) end,
        function() self:GrowArray(1) end, function() self:Add(1, 2) end, function() changes[random(#changes)]() end,
        function() self.PlainValue = library:MakePlain(0) end, function() library:Release(victim) end,
        function() if random(9) == 1 then ue.unhook(id) end end,
    }
    for call = 1, CALLS do
        if random(5) == 1 then
            pcall(changes[random(#changes)])
        end
        surprise = surprises[random(2 * #surprises)]
        local argument = root.func == "Add" and random(9) - 3 or { X = random(9) / 2, Y = call }
        host.fail_guard(forces_exits and forces_exits + call or 0)
        collectgarbage("restart")
        local result = self[root.func](self, argument, root.func == "Add" and call or nil)
        collectgarbage("stop")
        host.fail_guard(0)
        lines[#lines + 1] = table.concat({ ("call %d logs"):format(call), host.log() }, "\n")
        lines[#lines + 1] = ("call %d gives "):format(call) .. describe(
            { result, notes, state(), engine_state(self), engine_state(other) }, names, 5)
        -- Reading a struct leaves a reference to it behind, and code without one is to be tested too.
        if random(6) == 1 or call == CALLS then
            lines[#lines + 1] = describe({ ue.to_table(self), ue.to_table(other) }, names, 5)
        end
        notes = {}
    end
    local explanation = ue.explain(hook)
    ue.unhook(id)
    ue.unhook(nested)
    for _, object in ipairs({ self, other, victim }) do
        pcall(library.Release, library, object)
    end
    return lines, explanation, source
end

local COLLECTORS = { { "incremental", 200, 100, 13 }, { "incremental", 4, 1000, 0 }, { "generational", 1, 10 } }

-- Returns nil, whether the hook was compiled and how many guards it had; or how the runs differ.
return function(seed, most_guards)
    local expected
    local round, guards, is_compiled = 0, 0, false
    while round == 0 or round == 1 or (round - 2) * CALLS < math.min(guards, most_guards) do
        local collector = COLLECTORS[round == 0 and 1 or (seed + round) % #COLLECTORS + 1]
        collectgarbage(table.unpack(collector))
        local first_forced = round >= 2 and (round - 2) * CALLS
        local lines, explanation, source = run(seed, round == 0 and "off" or "eager", first_forced)
        collectgarbage(table.unpack(COLLECTORS[1]))
        collectgarbage("restart")
        expected, guards = expected or lines, host.most_guards_passed()
        if explanation.reason == "it is too large" then
            return ("seed %d is too large:\n%s"):format(seed, source)
        end
        is_compiled = is_compiled or explanation.path == "compiled"
        for index, line in ipairs(expected) do
            if line ~= lines[index] and tidy(line) ~= tidy(lines[index]) then
                return ("seed %d, round %d:\n%s\ninterpreted: %s\ncompiled:    %s\n%s")
                    :format(seed, round, source, tidy(line), tidy(lines[index]), explanation.ir)
            end
        end
        round = round + 1
    end
    if seed % 16 == 0 then
        library:CollectGarbageNow()
    end
    return nil, is_compiled, guards
end
