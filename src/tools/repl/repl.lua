-- `uthunk repl`: reads Lua from standard input and shows what it gives, between the sandbox's frames.

---@type Tool
local tool = ...
local environment = tool.environment
local history_file = tool.arguments[1]
local ffi = require("ffi")

local MAX_SHOWN_DEPTH, MAX_SHOWN_ENTRIES = 3, 100
local OBJECT_METHODS = {
    "call", "get_address", "get_class", "get_default", "get_full_name", "get_name", "get_outer", "get_path_name",
    "get_super", "is_a", "is_valid",
}

---@param value any
---@param depth integer
---@return string
local function show(value, depth)
    value = getmetatable(value) == "engine object" and value or ue.to_table(value)
    if type(value) == "string" then
        return depth > 1 and ("%q"):format(value) or value
    elseif type(value) ~= "table" or (getmetatable(value) or {}).__tostring then
        return tostring(value)
    elseif depth > MAX_SHOWN_DEPTH then
        return "{...}"
    end
    local listed, named = {}, {}
    for index, entry in ipairs(value) do
        listed[index] = show(entry, depth + 1)
    end
    for key, entry in pairs(value) do
        named[#named + 1] = not listed[key] and ("%s = %s"):format(tostring(key), show(entry, depth + 1)) or nil
    end
    table.sort(named)
    table.move(named, 1, #named, #listed + 1, listed)
    local rest = #listed > MAX_SHOWN_ENTRIES and (", and %d more"):format(#listed - MAX_SHOWN_ENTRIES) or ""
    return "{" .. table.concat(listed, ", ", 1, math.min(#listed, MAX_SHOWN_ENTRIES)) .. rest .. "}"
end

---@param value any
---@param only_functions boolean
---@return string[]
local function members_of(value, only_functions)
    local names = {}
    if type(value) == "userdata" then
        local is_object = getmetatable(value) == "engine object"
        names = table.move(OBJECT_METHODS, 1, is_object and #OBJECT_METHODS or 0, 1, {})
        value = is_object and value:get_class() or value
        local functions = is_object and ue.functions(value) or {}
        for _, list in ipairs({ functions, only_functions and {} or ue.properties(value) }) do
            for _, member in ipairs(list) do
                names[#names + 1] = member.name
            end
        end
    end
    while type(value) == "table" do
        for key, member in next, value do
            names[#names + 1] = type(key) == "string" and (not only_functions or type(member) == "function")
                and key or nil
        end
        value = type(getmetatable(value)) == "table" and getmetatable(value).__index
    end
    return names
end

---Only indexing is evaluated, so completing calls nothing.
---@param word string such as "drone:Ta"
---@return string[]
local function completions(word)
    local before, separator, start = word:match("^(.-)([.:]?)([%w_]*)$")
    local value, found, is_listed = environment, {}, {}
    for key in before:gmatch("[^.]+") do
        value = value[key]
    end
    for _, name in ipairs(members_of(value, separator == ":")) do
        if name:find("^[%a_][%w_]*$") and name:lower():sub(1, #start) == start:lower() and not is_listed[name] then
            found[#found + 1], is_listed[name] = before .. separator .. name, true
        end
    end
    table.sort(found)
    return found
end

ffi.cdef([[
    int isatty(int);
    int _isatty(int);
    char *strdup(const char *);
    void free(void *);
    char *readline(const char *);
    int add_history(const char *);
    int read_history(const char *);
    int write_history(const char *);
    void stifle_history(int);
    extern const char *rl_basic_word_break_characters;
    extern char *(*rl_completion_entry_function)(const char *, int);
    extern int rl_completion_append_character;
]])
local is_terminal = ffi.C[tool.native.is_windows and "_isatty" or "isatty"](0) ~= 0

---Windows' console edits lines by itself.
---@param prompt string
---@return string?
local function read_plain_line(prompt)
    io.stdout:write(is_terminal and prompt or ""):flush()
    return io.stdin:read("l")
end

---@return (fun(prompt: string): string?)? nil without libedit
local function open_line_editor()
    local is_there, editor = pcall(ffi.load, "libedit.so.2")
    if not is_there then
        return nil
    end
    os.setlocale("", "ctype")
    local matches
    editor.rl_basic_word_break_characters = ffi.C.strdup(" \t\"'=<>+-*/%^#~&|;,(){}[]")
    editor.rl_completion_entry_function = function(word, number)
        if number == 0 then
            local passed, found = pcall(completions, ffi.string(word))
            matches, editor.rl_completion_append_character = passed and found or {}, 0
        end
        return matches[number + 1] and ffi.C.strdup(matches[number + 1])
    end
    editor.stifle_history(1000)
    editor.read_history(history_file)
    return function(prompt)
        local bytes = editor.readline(prompt)
        if bytes == nil then
            return nil
        end
        local line = ffi.string(bytes)
        ffi.C.free(bytes)
        if line ~= "" then
            editor.add_history(line)
            editor.write_history(history_file)
        end
        return line
    end
end

local read_line = is_terminal and open_line_editor() or read_plain_line

---Reads on while the statement is unfinished.
---@return function? chunk
---@return string? problem neither at the end of the input
local function read_chunk()
    local text = read_line("> ")
    while text do
        local chunk, problem = load("return " .. text, "=input", "t", environment)
        if not chunk then
            chunk, problem = load(text, "=input", "t", environment)
        end
        local more = not chunk and problem:find("<eof>$") and read_line(">> ")
        if not more then
            return chunk, problem
        end
        text = text .. "\n" .. more
    end
end

---@param chunk function
local function run_and_show(chunk)
    local results = table.pack(chunk())
    for index = 1, results.n do
        results[index] = show(results[index], 1)
    end
    if results.n > 0 then
        io.stdout:write(table.concat(results, "\t", 1, results.n), "\n"):flush()
    end
end

ue.async(function()
    if is_terminal then
        print(("uthunk %s. ue.wait_frames(n) runs frames, and the end of the input leaves."):format(ue.version))
    end
    local has_failed = false
    while true do
        local chunk, problem = read_chunk()
        if not chunk and not problem then
            tool.exit((is_terminal or not has_failed) and 0 or 1)
        end
        local passed = false
        tool.native.restart_clock()
        if chunk then
            passed, problem = pcall(run_and_show, chunk)
        end
        if not passed then
            has_failed = true
            io.stderr:write(tostring(problem), "\n")
        end
    end
end)
