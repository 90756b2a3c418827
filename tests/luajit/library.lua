-- The names of Lua 5.1's library that --luajit adds. LuaJIT runs this too, so what it expects is LuaJIT's.

---@param fragment string
---@param body function
---@param ... any
local function raises(fragment, body, ...)
    local succeeded, message = pcall(body, ...)
    assert(not succeeded and message:find(fragment, 1, true), message)
end

do -- An environment belongs to one function, and passes to the closures that it makes afterwards.
    where = "global"
    local function read() return where end
    local function make() return function() return where end end
    local earlier, sandbox = make(), { where = "sandbox" }
    assert(setfenv(make, sandbox) == make and getfenv(make) == sandbox and getfenv(make()) == sandbox)
    assert(make()() == "sandbox" and earlier() == "global" and read() == "global" and getfenv(read) == _G)

    local function names_no_global() end
    assert(getfenv(names_no_global) == _G and getfenv(setfenv(names_no_global, sandbox)) == sandbox)
end

do -- Levels
    local setfenv, getfenv, sandbox = setfenv, getfenv, { where = "sandbox" }
    local function enter() setfenv(2, sandbox) end
    local function run()
        local before = where
        enter()
        return before, where, getfenv(), getfenv(1), getfenv(2)
    end
    local before, after, own, first, callers = run()
    assert(before == "global" and after == "sandbox" and own == sandbox and first == sandbox and callers == _G)
    assert(getfenv(0) == _G and getfenv(print) == _G)
    raises("invalid level", getfenv, 100)
    raises("table expected", setfenv, 1, 5)
    raises("cannot change environment", setfenv, print, {})

    local thread = coroutine.create(function()
        setfenv(0, sandbox)
        return loadstring("return where")()
    end)
    assert(select(2, coroutine.resume(thread)) == "sandbox" and debug.getfenv(thread) == sandbox)
    assert(loadstring("return where")() == "global" and load("return where", "own", "t", sandbox)() == "sandbox")

    local proxy = newproxy()
    assert(debug.setfenv(proxy, sandbox) == proxy and debug.getfenv(proxy) == sandbox and debug.getfenv(1) == nil)
    raises("cannot change environment", debug.setfenv, {}, sandbox)
end

do -- Modules
    package.preload["outer.inner"] = loadstring("module(..., package.seeall) function answer() return tostring(42) end")
    local inner = require("outer.inner")
    assert(inner == outer.inner and inner.answer() == "42" and answer == nil)
    assert(inner._M == inner and inner._NAME == "outer.inner" and inner._PACKAGE == "outer.")
    assert(loadstring("module('closed') return print == nil and _PACKAGE == ''")() and package.loaded.closed == closed)
    raises("name conflict for module 'where.below'", loadstring("module('where.below')"))
    raises("string expected", module)
end

do -- A proxy is finalized by a __gc that its metatable gets later.
    local finalized = 0
    local function make()
        local first = newproxy(true)
        assert(type(first) == "userdata" and next(getmetatable(first)) == nil)
        getmetatable(first).__gc = function() finalized = finalized + 1 end
        assert(getmetatable(newproxy(first)) == getmetatable(first))
    end
    make()
    collectgarbage()
    collectgarbage()
    assert(finalized == 2 and getmetatable(newproxy()) == nil and getmetatable(newproxy(false)) == nil)
    raises("boolean or proxy expected", newproxy, io.stdout)
    raises("boolean or proxy expected", newproxy, newproxy())
end

do -- Numbers
    local fraction, exponent = math.frexp(2 ^ -1074)
    assert(fraction == 0.5 and exponent == -1073 and math.ldexp(fraction, exponent) == 2 ^ -1074)
    assert(math.ldexp(3, 2.5) == 12 and math.pow(2, 0.5) == 2 ^ 0.5 and math.log10(1000) == 3)
    assert(("%.6f %.6f %.6f"):format(math.sinh(1), math.cosh(1), math.tanh(1)) == "1.175201 1.543081 0.761594")
    assert(math.tanh(1000) == 1 and math.sinh(1e-20) == 1e-20 and math.atan2(1, 0) == math.pi / 2)
    assert(math.abs(gcinfo() - collectgarbage("count")) < 2 and gcinfo() % 1 == 0)
end

do -- Tables
    local visited = {}
    local function visit(key, value)
        visited[#visited + 1] = key .. value
        return value == "b" and "stopped" or nil
    end
    assert(table.foreachi({ "a", "b", "c" }, visit) == "stopped" and table.foreach({ key = "d" }, visit) == nil)
    assert(table.concat(visited, " ") == "1a 2b keyd")
    assert(table.getn({ 1, 2 }) == 2 and table.maxn({ 1, [7.5] = 2 }) == 7.5 and select(2, unpack({ 1, 2 })) == 2)
end
