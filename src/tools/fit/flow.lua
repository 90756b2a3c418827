-- Follows shapes through a mod's bytecode, down every branch and into functions that have not run. It goes over all
-- of them until nothing new is learnt, and then once more to note what they ask for.

local at_load = require("tools.fit.at_load")
local game = require("tools.fit.game")
local meanings = require("tools.fit.meanings")
local modules = require("mods.guest.modules")
local native = require("native")
local read_prototypes = require("tools.fit.prototypes")

local MAX_ROUNDS = 12

-- Lua 5.4's, by their numbers. `_` sets its register A to something unknown, and `-` sets none.
local OPCODES = {}
for name in ([[MOVE _ _ LOADK _ _ LFALSESKIP _ LOADNIL GETUPVAL SETUPVAL GETTABUP GETTABLE GETI GETFIELD SETTABUP
    SETTABLE SETI SETFIELD NEWTABLE SELF _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ - - - _ _ _ _ CONCAT CLOSE -
    JMP SKIP SKIP SKIP SKIP SKIP SKIP SKIP SKIP SKIP SKIP TESTSET CALL TAILCALL RETURN RETURN0 RETURN1 - FORPREP
    TFORPREP - - SETLIST CLOSURE VARARG - -]]):gmatch("%S+") do
    OPCODES[#OPCODES + 1] = name
end

---@class Followed: Prototype, Body
---@field cells table<integer, Cell> its upvalues, from 0
---@field sites table<integer|string, any> what the instructions make, which lasts from round to round
---@field shape Shape

local flow = {}

---@type Followed[]
local bodies = {}
---@type table<string, Followed> by source
local files = {}
local globals = meanings.new_table()
globals.of = "globals"

---@param prototype any
---@return Followed
local function enlist(prototype)
    prototype.parameters, prototype.result, prototype.cells, prototype.sites = {}, {}, {}, {}
    prototype.shape = { kind = "closure", of = prototype }
    for index = 1, prototype.parameter_count do
        prototype.parameters[index] = {}
    end
    meanings.pass(prototype.shape, at_load.parameters[prototype.source .. ":" .. prototype.first_line] or {})
    bodies[#bodies + 1], meanings.has_changed = prototype, true
    for _, child in ipairs(prototype.children) do
        enlist(child)
    end
    return prototype
end

---@param chunk any
---@return Shape? what the file returns
local function add_file(chunk)
    local source = type(chunk) == "function" and debug.getinfo(chunk, "S").source or ""
    if source:find("^@") and not files[source] then
        files[source] = enlist(read_prototypes(chunk))
        files[source].cells[0] = { shape = globals }
    end
    return files[source] and files[source].result.shape
end

---One pass over one function.
---@class Walk
---@field body Followed
---@field registers table<integer, Shape?>
---@field captured table<integer, Cell> by register
---@field arrivals table<integer, table<integer, Shape?>> the registers with which jumps reach later instructions
---@field is_dead boolean nothing falls through to the next instruction
---@field at integer
---@field place Place
---@field noted? Place the same, in the last round

---@param walk Walk
---@param register integer
---@param shape? Shape|false
local function set(walk, register, shape)
    walk.registers[register] = shape or nil
    if walk.captured[register] then
        meanings.store(walk.captured[register], shape)
    end
end

---@param walk Walk
---@param register integer
---@return Shape?
local function get(walk, register)
    return (walk.captured[register] or {}).shape or walk.registers[register]
end

---@param into table<integer, Shape?>
---@param registers table<integer, Shape?>
---@return table<integer, Shape?>
local function merge(into, registers)
    for register, shape in pairs(registers) do
        into[register] = meanings.join(into[register], shape)
    end
    return into
end

---@param walk Walk
---@param distance integer
local function jump(walk, distance)
    local target = walk.at + 1 + distance
    if distance > 0 then
        walk.arrivals[target] = merge(walk.arrivals[target] or {}, walk.registers)
    end
end

---@param shape? Shape
---@return string?
local function text_of(shape)
    return shape and shape.kind == "text" and shape.of or nil
end

---@param walk Walk
---@param first integer
local function clear_from(walk, first)
    for register in pairs(walk.registers) do
        walk.registers[register] = register < first and walk.registers[register] or nil
    end
end

---@param walk Walk
---@param a integer
---@param b integer
---@return Shape|false|nil
local function call(walk, a, b)
    local arguments = { place = walk.noted, pass = meanings.pass }
    for index = 1, b > 0 and b - 1 or 8 do
        arguments[index] = get(walk, a + index)
    end
    local result, second = meanings.call(get(walk, a), arguments)
    clear_from(walk, a)
    walk.registers[a], walk.registers[a + 1] = result or nil, second or nil
    return result
end

---@param walk Walk
---@param holder? Shape
---@param key? string
---@param c integer
---@param k boolean
local function assign(walk, holder, key, c, k)
    local value = k and game.shape("text", walk.body.constants[c]) or not k and get(walk, c) or nil
    meanings.assign(holder, key, value, walk.place, walk.noted ~= nil)
end

---@param walk Walk
---@param index integer
---@return Cell
local function upvalue(walk, index)
    return walk.body.cells[index] or {}
end

---@type table<string, fun(walk: Walk, a: integer, b: integer, c: integer, k: boolean, bx: integer)>
local STEPS = {
    _ = function(walk, a) set(walk, a, nil) end,
    MOVE = function(walk, a, b) set(walk, a, get(walk, b)) end,
    LOADK = function(walk, a, _, _, _, bx) set(walk, a, game.shape("text", walk.body.constants[bx])) end,
    GETUPVAL = function(walk, a, b) set(walk, a, upvalue(walk, b).shape) end,
    SETUPVAL = function(walk, a, b) meanings.store(upvalue(walk, b), get(walk, a)) end,
    GETI = function(walk, a, b) set(walk, a, meanings.index(get(walk, b))) end,
    SETI = function(walk, a, _, c, k) assign(walk, get(walk, a), nil, c, k) end,
    SETFIELD = function(walk, a, b, c, k) assign(walk, get(walk, a), walk.body.constants[b], c, k) end,
    SETTABLE = function(walk, a, b, c, k) assign(walk, get(walk, a), text_of(get(walk, b)), c, k) end,
    SETTABUP = function(walk, a, b, c, k) assign(walk, upvalue(walk, a).shape, walk.body.constants[b], c, k) end,
    SKIP = function(walk) jump(walk, 1) end,
    CALL = function(walk, a, b) call(walk, a, b) end,
    TAILCALL = function(walk, a, b) meanings.store(walk.body.result, call(walk, a, b)) end,
    VARARG = clear_from,
}

function STEPS.LFALSESKIP(walk, a)
    set(walk, a, nil)
    jump(walk, 1)
end

function STEPS.LOADNIL(walk, a, b)
    for register = a, a + b do
        set(walk, register, nil)
    end
end

function STEPS.GETTABUP(walk, a, b, c)
    set(walk, a, meanings.index(upvalue(walk, b).shape, walk.body.constants[c], walk.noted))
end

function STEPS.GETTABLE(walk, a, b, c)
    set(walk, a, meanings.index(get(walk, b), text_of(get(walk, c)), walk.noted))
end

function STEPS.GETFIELD(walk, a, b, c)
    set(walk, a, meanings.index(get(walk, b), walk.body.constants[c], walk.noted))
end

function STEPS.SELF(walk, a, b, c, k)
    local holder, key = get(walk, b), k and walk.body.constants[c] or text_of(get(walk, c))
    set(walk, a + 1, holder)
    set(walk, a, meanings.index(holder, key, walk.noted, true))
end

function STEPS.NEWTABLE(walk, a)
    walk.body.sites[walk.at] = walk.body.sites[walk.at] or meanings.new_table()
    set(walk, a, walk.body.sites[walk.at])
end

function STEPS.SETLIST(walk, a, b)
    for index = 1, b do
        assign(walk, get(walk, a), nil, a + index, false)
    end
end

function STEPS.CONCAT(walk, a, b)
    local text = "" ---@type string?
    for register = a, a + b - 1 do
        local part = text_of(get(walk, register))
        text = text and part and #text + #part < 2000 and text .. part or nil
    end
    -- A text that is not known must not pass for another that is stored in the same place.
    set(walk, a, game.shape("text", text) or meanings.MIXED)
end

function STEPS.CLOSE(walk, a)
    for register in pairs(walk.captured) do
        walk.captured[register] = register < a and walk.captured[register] or nil
    end
end

function STEPS.JMP(walk, a, _, _, _, bx)
    jump(walk, (bx << 8 | a) - ((1 << 24) - 1))
    walk.is_dead = true
end

function STEPS.TESTSET(walk, a, b)
    jump(walk, 1)
    set(walk, a, get(walk, b))
end

function STEPS.RETURN0(walk)
    walk.is_dead = true
end

function STEPS.RETURN1(walk, a)
    meanings.store(walk.body.result, get(walk, a))
    walk.is_dead = true
end

function STEPS.RETURN(walk, a, b)
    meanings.store(walk.body.result, b ~= 1 and get(walk, a))
    walk.is_dead = true
end

function STEPS.FORPREP(walk, a)
    clear_from(walk, a)
end

-- The loop's body comes next, and its second variable is an element of what `pairs` or `ipairs` was given.
function STEPS.TFORPREP(walk, a, _, _, _, bx)
    local element = meanings.index(get(walk, a))
    clear_from(walk, a)
    jump(walk, bx)
    walk.registers[a + 5] = element
end

function STEPS.CLOSURE(walk, a, _, _, _, bx)
    local child, sites = walk.body.children[bx + 1] --[[@as Followed]], walk.body.sites
    set(walk, a, child.shape)
    for index, source in ipairs(child.upvalues) do
        if source.is_register and not walk.captured[source.index] then
            local site = walk.at .. " " .. source.index
            sites[site] = sites[site] or {}
            walk.captured[source.index] = sites[site]
            meanings.store(sites[site], walk.registers[source.index])
        end
        child.cells[index - 1] = source.is_register and walk.captured[source.index] or upvalue(walk, source.index)
    end
end

---@param body Followed
---@param is_noted boolean
local function walk_through(body, is_noted)
    local walk = { body = body, registers = {}, captured = {}, arrivals = {}, is_dead = false }
    for index, cell in ipairs(body.parameters) do
        walk.registers[index - 1] = cell.shape
    end
    for at, instruction in ipairs(body.code) do
        if walk.arrivals[at] then
            walk.registers = merge(walk.arrivals[at], walk.is_dead and {} or walk.registers)
            walk.arrivals[at], walk.is_dead = nil, false
        end
        if not walk.place or walk.place.line ~= body.lines[at] then
            walk.place = { file = body.source:sub(2), line = body.lines[at] }
        end
        walk.at, walk.noted = at, is_noted and walk.place or nil
        local step = STEPS[OPCODES[(instruction & 0x7F) + 1]]
        if step then
            step(walk, instruction >> 7 & 0xFF, instruction >> 16 & 0xFF, instruction >> 24, instruction & 0x8000 ~= 0,
                instruction >> 15)
        end
    end
end

---Has `require` and `mod.require` give what their files return, loaded or not.
---@param guest Guest
local function follow_modules(guest)
    local function once(find)
        local chunks = {}
        return function(arguments)
            local name = text_of(arguments[1])
            if name == "ue" or name == "UEHelpers" then
                return game.shape("api", name)
            elseif name and chunks[name] == nil then
                chunks[name] = select(2, pcall(find, name)) or false
            end
            return name and add_file(chunks[name])
        end
    end
    meanings.library.require = once(function(name)
        for index = 2, #package.searchers do
            local chunk = package.searchers[index](name)
            if type(chunk) == "function" then
                return chunk
            end
        end
    end)
    meanings.library["mod.require"] = once(function(name)
        return modules.compile(modules.below(guest.dir, name:gsub("%.lua$", "") .. ".lua"))
    end)
end

---@param chunks function[] the files that have been loaded
---@param guest Guest
function flow.follow(chunks, guest)
    local find_wrapped = rawget(guest.environment, "RegisterHook") and guest.environment.StaticFindObject
    if find_wrapped then
        meanings.is_ue4ss = true
        function meanings.is_method(class, name)
            local defaults = class:get_default()
            return defaults and defaults[name] == nil
                and type(find_wrapped(defaults:get_path_name())[name]) == "function"
        end
    end
    follow_modules(guest)
    for index = 1, #chunks do
        local _ = not debug.getinfo(chunks[index], "S").source:find("UEHelpers%.lua$") and add_file(chunks[index])
    end
    for round = 1, MAX_ROUNDS do
        local is_last = not meanings.has_changed or round == MAX_ROUNDS
        meanings.has_changed = false
        for _, body in ipairs(bodies) do
            native.restart_clock()
            walk_through(body, is_last)
        end
        if is_last then
            return
        end
    end
end

return flow
