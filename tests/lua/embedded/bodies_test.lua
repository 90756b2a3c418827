-- What goes wrong inside a new function stays there.

local function logged(part)
    local lines = table.concat({ host.log() }, "\n")
    assert(lines:find(part, 1, true), lines)
end

test("an error or a bad result gives zero, and the caller goes on", function()
    ue.define("SandboxObject", "Fails", { params = { { "How", "int" } }, returns = "int" }, function(_, how)
        return how == 1 and error("on purpose") or {}
    end)
    local probe = new_probe()
    local from_bytecode = test.via(0x1B, probe, "Fails")
    same(from_bytecode(probe, 1), 0)
    logged("on purpose")
    same(from_bytecode(probe, 2), 0)
    logged("bad value returned for 'ReturnValue' (int)")
end)

test("endless recursion is an error and no crash", function()
    ue.define("SandboxObject", "Recurses", { returns = "int" }, function(self) return self:Recurses() + 1 end)
    assert(new_probe():Recurses() > 20)
    logged("stack overflow")
end)

test("Lua does not run on another thread", function()
    local calls = 0
    ue.define("SandboxObject", "StaysHome", {}, function() calls = calls + 1 end)
    assert(library:CallOnWorkerThread(new_probe(), "StaysHome"))
    same(calls, 0)
    logged("off the game thread")
end)
