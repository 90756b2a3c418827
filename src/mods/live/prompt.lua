-- A line that is typed into a REPL: compiling it, showing what it gives, and completing it.

local coroutines = require("mods.guest.coroutines")
local inspect = require("mods.live.inspect")
local native = require("native")
local scheduler = require("mods.guest.scheduler")
local values = require("mods.live.values")

local LONGEST_RESULT, MOST_COMPLETIONS, MOST_ANCESTORS = 4 << 20, 2000, 50
local OBJECT_METHODS = {
    "call", "get_address", "get_class", "get_default", "get_full_name", "get_name", "get_outer", "get_path_name",
    "get_super", "is_a", "is_valid",
}

local prompt = {}

---Takes an expression or statements.
---@param text string
---@param environment table
---@return function? chunk
---@return string? problem
---@return boolean? is_unfinished another line could complete it
function prompt.compile(text, environment)
    local chunk, as_expression = load("return " .. text, "=input", "t", environment)
    if chunk then
        return chunk
    end
    local statements, problem = load(text, "=input", "t", environment)
    return statements, problem, not statements and (problem .. "\n" .. as_expression .. "\n"):find("<eof>\n") ~= nil
end

---@param ... any
---@return string? nil for no values
function prompt.show(...)
    local results = table.pack(...)
    for index = 1, results.n do
        results[index] = inspect.as_result(results[index])
    end
    local text = results.n > 0 and table.concat(results, "\t", 1, results.n) or nil
    return text and #text > LONGEST_RESULT and ("%s... (%d bytes)"):format(text:sub(1, LONGEST_RESULT), #text) or text
end

---@param value any
---@param only_functions boolean
---@return string[]
local function members_of(value, only_functions)
    local names = {}
    local kind
    kind, value = values.kind(value)
    if kind == "object" or kind == "struct" then
        table.move(OBJECT_METHODS, 1, kind == "object" and #OBJECT_METHODS or 0, 1, names)
        local class = kind == "object" and value:get_class()
        while class do
            for _, func in ipairs(native.own_functions(class)) do
                names[#names + 1] = func:get_name()
            end
            class = class:get_super()
        end
        local properties = kind == "object" and values.properties_of(value) or ue.properties(value)
        for _, property in ipairs(only_functions and {} or properties) do
            names[#names + 1] = property.name
        end
    end
    value = type(value) == "string" and string or value
    for _ = 1, MOST_ANCESTORS do
        for key, member in next, type(value) == "table" and value or {} do
            names[#names + 1] = type(key) == "string" and (not only_functions or type(member) == "function")
                and key or nil
        end
        value = type(getmetatable(value)) == "table" and rawget(getmetatable(value), "__index")
    end
    return names
end

---Only indexing is evaluated, so completing calls no function.
---@param word string such as "drone:Ta"
---@param environment table
---@return string[]
function prompt.completions(word, environment)
    local before, separator, start = word:sub(-1000):match("^(.-)([.:]?)([%w_]*)$")
    local found, is_listed = {}, {}
    local passed, names = pcall(function()
        local value = environment
        for key in before:gmatch("[^.]+") do
            value = value[key]
        end
        return members_of(value, separator == ":")
    end)
    for _, name in ipairs(passed and names or {}) do
        if values.is_identifier(name) and name:lower():sub(1, #start) == start:lower() and not is_listed[name]
            and not (name:find("^__") and start == "") and #found < MOST_COMPLETIONS then
            found[#found + 1], is_listed[name] = before .. separator .. name, true
        end
    end
    table.sort(found)
    return found
end

---@param guest Guest
---@param word string
---@return string[]
function prompt.complete(guest, word)
    return prompt.completions(word, guest.environment)
end

---Answers the client itself, since the code may wait.
---@param guest Guest
---@param code string
---@param client integer
---@param id any the request's
function prompt.evaluate(guest, code, client, id)
    local is_answered = false
    local function answer(result)
        if not is_answered then
            is_answered = true
            native.send_to_client(client, { id = id, result = result })
        end
    end
    local chunk, problem, is_unfinished = prompt.compile(code, guest.environment)
    if not chunk then
        return answer({ problem = problem, is_unfinished = is_unfinished })
    end
    local label = "the prompt (" .. guest.name .. ")"
    local passed = scheduler.protected(label, { owner = guest }, coroutines.async, function()
        local task = scheduler.on_drop(function() answer({ problem = "it was stopped before it had finished" }) end)
        local _ <close> = setmetatable({}, { __close = function() scheduler.cancel(task) end })
        local has_run, shown = pcall(function() return prompt.show(chunk()) end)
        answer(has_run and { passed = true, text = shown } or { problem = values.without_place(prompt.show(shown)) })
    end)
    if not passed then
        answer({ problem = "it was stopped before it had finished" })
    end
end

return prompt
