-- What the tests in UE4SS's dialect share.

local check = { library = StaticFindObject("/Script/Sandbox.Default__SandboxLibrary") }

---@param name string
---@param body function
function check.that(name, body)
    local passed, problem = xpcall(body, debug.traceback)
    if not passed then
        ue.error(name .. ": " .. problem)
    end
end

---@param got any
---@param wanted any
function check.same(got, wanted)
    got, wanted = type(got) == "table" and table.concat(got, " ") or got, wanted
    if got ~= wanted then
        error(("got %s, not %s"):format(got, wanted), 2)
    end
end

---@param text string
---@param action function
---@param ... any
function check.raises(text, action, ...)
    local passed, problem = pcall(action, ...)
    if passed or not problem:find(text, 1, true) then
        error(("no error with '%s', but %s"):format(text, problem), 2)
    end
end

---@return userdata
function check.new_probe()
    return check.library:NewObject(StaticFindObject("/Game/Sandbox/BP_Probe.BP_Probe_C"))
end

return check
