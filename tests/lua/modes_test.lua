local add = own "/Script/Sandbox.SandboxObject:Add"
local probe = new_probe()

test("a change of mode reaches held functions and live hooks", function()
    local held = probe.Add
    local id = ue.hook(add, function(_, args) args.A = 10 end)
    for _, mode in ipairs({ "generic", "jit", "generic", "jit" }) do
        ue.mode(mode)
        same({ held(probe, 1, 2), probe.Tag, ue.mode() }, { 12, 7, mode })
        -- Only a thunk has guards, so a coercion shows which back end ran.
        local exits = ue.stats().functions[add].guard_exits
        same(held(probe, 1, "2"), 12)
        local stats = ue.stats()
        same(stats.functions[add].guard_exits - exits, mode == "jit" and 1 or 0)
        same({ stats.functions[add].path, stats.hooks[id].path }, { mode, mode })
    end
    same(ue.stats().hooks[id], { func = add, path = "jit", calls = 8, errors = 0, other_thread_calls = 0 })
end)

test("verify reaches live hooks, and runs the body and the hook once", function()
    local object, hooked = new_probe(), 0
    ue.watch("SandboxObject.AddToTotal", function(_, value) hooked = hooked + value end)
    ue.mode("verify")
    for _ = 1, 3 do
        object:AddToTotal(2)
    end
    same({ object.PingTotal, hooked, ue.mode() }, { 6, 6, "verify" })
end)

test("one function's mode", function()
    ue.mode("jit")
    same(ue.mode(add, "generic"), "jit")
    same({ ue.explain(add).path, ue.explain("SandboxObject.Touch").path }, { "generic", "jit" })
    same(ue.explain(add).reason, "the mode is 'generic'")
    ue.mode("jit")
    same(ue.explain(add).path, "jit")
    raises("unknown mode 'fast'", ue.mode, "fast")
end)

test("the mode changes inside a hook of the running function", function()
    ue.hook_post(add, function(_, _, result)
        ue.mode(ue.mode() == "jit" and "generic" or "jit")
        return result * 2
    end)
    for _ = 1, 4 do
        same(probe:Add(1, 2), 6)
    end
end)

test("explain shows the plan, and each parameter in the listing", function()
    ue.mode("jit")
    ue.watch("SandboxLibrary.CopyFloat", function(_, value) return value end)
    local explained = ue.explain("SandboxLibrary.CopyFloat")
    for text, parts in pairs({
        [explained.plan] = { "exec function, entered directly", "const&  float In", is_ue3
            and "in-out  float Out" or "out     float Out" },
        [explained.asm] = { "; float In: argument 1 to +0", "cvtsd2ss", "; float Out: +4 to result 1" },
        [explained.hook.asm] = { "; float In: find its out record", "; float In: evaluate it once", "lua_pcallk" },
    }) do
        for _, part in ipairs(parts) do
            assert(text:find(part, 1, true), part)
        end
        assert(not text:find("not an instruction"))
    end
    assert(ue.explain("SandboxObject.ServerPing").plan:find("route: ProcessEvent"))
end)
