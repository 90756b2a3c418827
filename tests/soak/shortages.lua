-- Takes steps while Lua's heap or code memory runs out, which shortage.cpp arranges.

local ffi = require("ffi")
local soak = mod.require("soak")

ffi.cdef("int plan_shortage(int resource, int grants, int refusals);")
local plan, LUA_HEAP, CODE = ffi.C.plan_shortage, 0, 1

local shortages = {}

-- Returns how many requests have been refused since the game started.
local function relieve(resource)
    local is_done, refused
    repeat -- this call can need memory too
        is_done, refused = pcall(plan, resource, 0, 0)
    until is_done
    return refused
end

local function take_steps(resource)
    -- After one refusal Lua collects and asks again, so it takes two to raise an error.
    plan(resource, math.random(0, 1 << math.random(0, resource == CODE and 3 or 9)), soak.pick({ 1, 2, 2, 3, 8, 40 }))
    for _ = 1, 10 do
        soak.step()
    end
end

-- A step may fail, if it says why.
function shortages.endure()
    local resource = soak.pick({ LUA_HEAP, LUA_HEAP, CODE })
    local before = relieve(resource)
    soak.is_heap_short = resource == LUA_HEAP
    local passed, problem = pcall(take_steps, resource)
    local was_short = relieve(resource) > before
    soak.depth, soak.is_heap_short = 0, false
    local cause = resource == CODE and "no executable memory" or "not enough memory"
    assert(passed or was_short and problem:find(cause), problem)
    for _, repair in ipairs(was_short and soak.repairs or {}) do
        repair()
    end
end

-- For the mod's next load, until its first frame.
function shortages.limit_code()
    plan(CODE, math.random(0, 20), math.random(20))
end

---@return integer lua_heap
---@return integer code
function shortages.relieve()
    return relieve(LUA_HEAP), relieve(CODE)
end

return shortages
