-- `uthunk repl`: reads Lua from standard input and shows what it gives, between the sandbox's frames.

---@type Tool
local tool = ...
local environment, native = tool.environment, tool.native
local prompt = tool.load("mods.live.prompt")

local is_terminal = native.is_interactive()

---@param word string
---@return string[]
local function complete(word)
    return prompt.completions(word, environment)
end

---Reads on while the statement is unfinished.
---@return function? chunk
---@return string? problem neither at the end of the input
local function read_chunk()
    local text = native.read_line("> ", complete)
    while text do
        local chunk, problem, is_unfinished = prompt.compile(text, environment)
        local more = is_unfinished and native.read_line(">> ", complete)
        if not more then
            return chunk, problem
        end
        text = text .. "\n" .. more
    end
end

---@param chunk function
local function run_and_show(chunk)
    local shown = prompt.show(chunk())
    if shown then
        io.stdout:write(native.as_plain_text(shown), "\n"):flush()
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
        native.restart_clock()
        if chunk then
            passed, problem = pcall(run_and_show, chunk)
        end
        if not passed then
            has_failed = true
            io.stderr:write(native.as_plain_text(tostring(problem)), "\n")
        end
    end
end)
