-- Runs a generated hook or program interpreted and compiled, and compares all that can be seen of the two runs.

local folder, kind = ...

local CALLS = 36

local function part(name, ...)
    return assert(loadfile(("%s/%s.lua"):format(folder, name)))(...)
end

local function describe(value, names, depth)
    if type(value) == "number" then
        return value ~= value and "nan" or (math.type(value) == "float" and "%.17gf" or "%d"):format(value)
    elseif type(value) == "function" or type(value) == "thread" then
        return type(value)
    elseif getmetatable(value) == "engine object" then
        return names[value] or value:is_valid() and value:get_name() or "dead"
    elseif type(value) == "cdata" then
        return tostring(value)
    elseif type(value) == "userdata" then
        local is_valid, copy = pcall(ue.to_table, value)
        return is_valid and "&" .. describe(copy, names, depth) or "expired"
    elseif type(value) ~= "table" or depth == 0 then
        return type(value) == "table" and "table" or tostring(value)
    end
    -- The order of `next` counts, unless it depends on addresses. Hooks remove keys and add them again, and where
    -- such a key lands depends on whether the collector has run in between.
    local entries, is_ordered = {}, kind ~= "hook"
    for key, entry in next, value do
        entries[#entries + 1] = describe(key, names, depth - 1) .. "=" .. describe(entry, names, depth - 1)
        is_ordered = is_ordered and (type(key) == "string" or type(key) == "number")
    end
    if not is_ordered then
        table.sort(entries)
    end
    return (getmetatable(value) and "m{" or "{") .. table.concat(entries, ",") .. "}"
end

local function tidy(line)
    return (line:gsub("0x%x+", "ADDRESS"):gsub("_C_%d+", "_C"):gsub("%-nan", "nan"))
end

local run = part(kind .. "_runs", part(kind .. "_generator", part("writer")), describe, CALLS)

local COLLECTORS = { { "incremental", 200, 100, 13 }, { "incremental", 4, 1000, 0 }, { "generational", 1, 10 } }

-- Returns nil, whether it was compiled and how many guards it had; or how the runs differ.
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
