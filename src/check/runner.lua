-- Puts functions through their trials on both back ends, and reports.

local trials = require("check.trials")

local oracle = ue.find("/Script/Sandbox.Default__SandboxOracle")
local PATHS = { "jit", "mixed", "generic", "refused" }

---@class Report
---@field functions integer
---@field jit integer
---@field mixed integer
---@field generic integer
---@field refused integer
---@field mismatches integer
---@field leaks integer
---@field reasons table<string, integer> how many functions are off the `jit` path, by reason
---@field problems string[]

local runner = {}

---@param subject Subject
---@param report Report
---@return string path, string reason
local function try_function(subject, report)
    local func = subject.func
    ue.mode(func, "jit")
    local explained = ue.explain(func)
    if explained.path == "refused" then
        return explained.path, explained.reason
    end
    local hookable, refusal = pcall(function() ue.unhook(ue.watch(func, type)) end)
    local path, reason = explained.path, explained.reason
    for _, mode in ipairs({ "jit", "generic" }) do
        ue.mode(func, mode)
        for _, trial in ipairs({ "call", hookable and "hooks" or nil }) do
            local passed, outcome = pcall(trials[trial], subject, mode)
            if not passed then
                report.mismatches = report.mismatches + 1
                table.insert(report.problems, ("%s (%s, %s): %s"):format(func:get_path_name(), trial, mode, outcome))
            elseif outcome == false then
                path, reason = "generic", "its thunk hands ordinary values to the interpreter"
            end
        end
    end
    if not hookable then
        return "refused", "it cannot be hooked: " .. refusal:match(".*: (.*)")
    end
    return path, reason
end

---@param functions userdata[]
---@param progress? fun(done: integer, total: integer)
---@return Report
function runner.run(functions, progress)
    local report = { functions = 0, mismatches = 0, leaks = 0, reasons = {}, problems = {} }
    for _, path in ipairs(PATHS) do
        report[path] = 0
    end
    collectgarbage()
    for number, func in ipairs(functions) do
        local self = oracle:Observe(func)
        if self then
            local allocations = oracle:LiveAllocations()
            local path, reason = try_function({ func = func, self = self, seed = number * 1000 }, report)
            report.functions, report[path] = report.functions + 1, report[path] + 1
            if path ~= "jit" then
                report.reasons[reason] = (report.reasons[reason] or 0) + 1
            end
            -- A table can hold the engine's copy of a struct.
            if oracle:LiveAllocations() ~= allocations then
                collectgarbage()
            end
            if oracle:LiveAllocations() ~= allocations then
                report.leaks = report.leaks + 1
                table.insert(report.problems,
                    ("%s: %d blocks leaked"):format(func:get_path_name(), oracle:LiveAllocations() - allocations))
            end
        end
        if progress then
            progress(number, #functions)
        end
    end
    return report
end

---@param done integer
---@param total integer
local function draw_progress(done, total)
    if done == total then
        io.stderr:write("\r\27[K")
    elseif done % 32 == 1 then
        io.stderr:write(("\r[%-40s] %d of %d"):format(("#"):rep(done * 40 // total), done, total))
    end
end

---@param report Report
---@return string[] the reasons, commonest first
local function sorted_reasons(report)
    local reasons, counts = {}, report.reasons
    for reason in pairs(counts) do
        reasons[#reasons + 1] = reason
    end
    table.sort(reasons, function(a, b) return counts[a] > counts[b] or counts[a] == counts[b] and a < b end)
    return reasons
end

---@param report Report
---@return string
local function as_json(report)
    local members, reasons = {}, {}
    for index, key in ipairs({ "functions", "jit", "mixed", "generic", "refused", "mismatches", "leaks" }) do
        members[index] = ('"%s": %d'):format(key, report[key])
    end
    for index, reason in ipairs(sorted_reasons(report)) do
        local escaped = reason:gsub('[%c"\\]', function(character) return ("\\u%04x"):format(character:byte()) end)
        reasons[index] = ('"%s": %d'):format(escaped, report.reasons[reason])
    end
    return ('{%s, "reasons": {%s}}'):format(table.concat(members, ", "), table.concat(reasons, ", "))
end

---@param report Report
---@return string
local function as_text(report)
    local lines = { ("%d functions, %d mismatches, %d leaks"):format(report.functions, report.mismatches, report.leaks) }
    for _, path in ipairs(PATHS) do
        lines[#lines + 1] = ("%7d %-8s %5.1f%%"):format(report[path], path, 100 * report[path] / report.functions)
    end
    lines[#lines + 1] = next(report.reasons) and "\nWhy not jit:"
    for _, reason in ipairs(sorted_reasons(report)) do
        lines[#lines + 1] = ("%7d %s"):format(report.reasons[reason], reason)
    end
    return table.concat(lines, "\n")
end

---@param options string has the words "json", "progress" and "dump" where they apply
---@return boolean passed
function runner.main(options)
    local functions = {}
    for _, func in ipairs(ue.find_all("/Script/CoreUObject.Function")) do
        local path = func:get_path_name()
        local is_sandbox_content = path:find("^/Script/Sandbox%.") or path:find("^/Game/Sandbox/")
        functions[#functions + 1] = not (is_sandbox_content and options:find("dump")) and func or nil
    end
    local report = runner.run(functions, options:find("progress") and draw_progress)
    for _, problem in ipairs(report.problems) do
        io.stderr:write(problem, "\n")
    end
    print((options:find("json") and as_json or as_text)(report))
    return #report.problems == 0
end

return runner
