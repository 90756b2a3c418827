-- Writes random Lua from a grammar. In a pattern, <kind> is an expression of that kind, <block> a list of statements,
-- <variable kind> something to assign to, and <new kind> declares a local for the rest of the enclosing block.

local function random_source(seed)
    local state = seed * 0x9E3779B97F4A7C15 + 1
    return function(count)
        state = state * 6364136223846793005 + 1442695040888963407
        return (state >> 33) % count + 1
    end
end

local function write_function(grammar, random, start, result)
    local scope, names, expand = { table.unpack(start) }, 0

    local function pick(list)
        return list[random(#list)]
    end

    local function variable(kind, may_be_constant)
        local found = {}
        for _, entry in ipairs(scope) do
            found[#found + 1] = entry.kind == kind and (may_be_constant or not entry.is_constant) and entry.name or nil
        end
        return found[1] and pick(found)
    end

    local function expression(kind, depth)
        kind = random(150) == 1 and not grammar.expressions[kind].is_exact and "any" or kind
        local patterns = grammar.expressions[kind]
        if depth <= 0 or random(4) == 1 then
            local leaf = random(2) == 1 and variable(kind, true) or pick(patterns.leaves)
            return leaf:find("^[%a_][%w_.]*$") and not ({ ["nil"] = 1, ["true"] = 1, ["false"] = 1 })[leaf] and leaf
                or "(" .. leaf .. ")"
        end
        local text = expand(pick(patterns), depth - 1)
        return text:find("^[#{]") and "(" .. text .. ")" or text
    end

    local function block(depth, count)
        local lines, outer = {}, #scope
        for index = 1, count do
            local is_nested = depth > 0 and random(4) == 1
            local before = #scope
            lines[index] = expand(pick(is_nested and grammar.statements or grammar.statements.leaves), 2, depth) .. ";"
            for position = #scope, is_nested and before + 1 or math.huge, -1 do
                scope[position] = nil
            end
        end
        for position = #scope, outer + 1, -1 do
            scope[position] = nil
        end
        return "\n" .. table.concat(lines, "\n") .. "\n"
    end

    function expand(pattern, depth, nesting)
        local declared = {}
        local function declare()
            table.move(declared, 1, #declared, #scope + 1, scope)
            declared = {}
        end
        local text = pattern:gsub("<(%a[%w_]*) ?([%w_]*)>", function(word, kind)
            if word == "new" then
                names = names + 1
                local is_constant = pattern:find("<close>", 1, true) or pattern:find("^for")
                declared[#declared + 1] = { name = "v" .. names, kind = kind, is_constant = is_constant }
                return "v" .. names
            elseif word == "variable" then
                return variable(kind) or grammar.fallbacks[kind]
            elseif word == "block" then
                declare()
                return "do" .. block(nesting - 1, random(3)) .. "end"
            elseif word == "return" then
                return "return " .. expand(result, 1)
            end
            return grammar.expressions[word] and expression(word, depth)
        end)
        declare()
        return text
    end

    return function(count)
        return block(2, count) .. "return " .. expand(result, 1)
    end
end

local function parameter(name, kind)
    return { name = name, kind = kind }
end

return { random_source = random_source, write_function = write_function, parameter = parameter }
