-- What the files of steps share.

local soak = {
    rounds = tonumber(os.getenv("SOAK_ROUNDS")),
    round = (mod.load().round or 0) + 1,
    is_ue3 = ue.find_class("KismetMathLibrary") == nil,
    library = ue.find_class("SandboxLibrary"):get_default(),
    steps = {},
    is_heap_short = false,
    depth = 0, -- how many steps are under way
    targets = { "SandboxObject.Add", "SandboxLibrary.EchoString", "SandboxLibrary.EchoStringArray" }, -- for hooks
    repairs = {}, -- they run after a step has been cut short
}
soak.probe = soak.library:NewObject(ue.find_class(soak.is_ue3 and "BP_Probe" or "BP_Probe_C"))

function soak.pick(list)
    return list[math.random(#list)]
end

function soak.expect(actual, expected, what)
    if actual ~= expected then
        error(("round %d: %s gave %s, not %s"):format(soak.round, what, actual, expected), 2)
    end
end

-- For a result that a hook or body in Lua gives. Without memory that fails, and is logged.
function soak.expect_of_lua(...)
    if not soak.is_heap_short then
        return soak.expect(...)
    end
end

function soak.step()
    local depth = soak.depth
    soak.depth = depth + 1
    soak.pick(soak.steps)()
    soak.depth = depth
end

-- A hook that changes nothing, but takes a step of its own in the middle of the call.
function soak.meddle()
    if soak.depth > 0 and soak.depth < 4 and math.random(6) == 1 then
        soak.step()
    end
end

return soak
