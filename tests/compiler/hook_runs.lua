-- Runs a generated hook, among changes and surprises.

local generate, describe, CALLS = ...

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

-- Returns a line for each thing that has happened, and the hook's explanation.
return function(seed, policy, forces_exits)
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
