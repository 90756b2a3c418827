-- Follows the Lua harness. A test without a file of its own writes live.as, which the run has loaded empty.

function spawn(name)
    return library:NewObject(ue.find_class(name) or error("there is no class " .. name, 2))
end

-- Returns the result and the message.
function compile(text, most)
    local file = assert(io.open("live.as", "wb"))
    file:write(text)
    file:close()
    return ue.reload_scripts(most)
end

function use(text)
    local result, message = compile(text)
    if result ~= "FullyHandled" then
        error(result .. ": " .. message, 2)
    end
end

-- Returns the lines that were logged meanwhile, as one text, and what the action returns.
function logged(action, ...)
    local _, last = ue.log_lines()
    local results = table.pack(action(...))
    return table.concat(ue.log_lines(last), "\n"), table.unpack(results, 1, results.n)
end

function has(text, ...)
    for _, part in ipairs({ ... }) do
        if not text:find(part, 1, true) then
            error(("no %q in %q"):format(part, text), 2)
        end
    end
end

function property_of(type, name)
    for _, property in ipairs(ue.properties(type)) do
        if property.name == name then
            return property
        end
    end
end
