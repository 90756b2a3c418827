-- Writes a random program without an engine from a seed: its state, three functions that call each other, and a loop
-- in its main chunk. Most of what it writes runs, and now and then a value of the wrong kind makes it raise.

local writer = ...
local parameter = writer.parameter

local PRELUDE = [[
local note, pause, drive, ffi, pair, callback = ...
local C, bit = ffi.C, require "bit"
local n1, n2, flag, text, kept, calls = 3, 2.5, true, "Crate", nil, 0
local T, list, stack = { x = 1, y = 0.5, inner = { x = 2.0, 5 } }, { 4, 5.5, 6 }, {}
G1 = 7
local records, links, bytes = ffi.new("record[4]"), ffi.new("link[2]"), ffi.new("uint8_t[16]", 3)
local record, wide, spot = ffi.typeof "record", ffi.new("int64_t", 5), pair(1, 2)
links[0].next = links + 1
local Vec = {}
Vec.__index = Vec
local function vec(x, y) return setmetatable({ x = x, y = y }, Vec) end
function Vec.__add(a, b) return vec(a.x + b.x, a.y + b.y) end
function Vec.__mul(a, s) return vec(a.x * s, a.y * pause()) end
function Vec.__lt(a, b) return a.x < b.x end
function Vec.__concat(a) return "vec" end
function Vec:size() return math.abs(self.x) + math.abs(self.y) end
local goal, animals = vec(5.0, 2.0), {}
for number = 1, 7 do
    local class = setmetatable({ legs = number % 2 == 0 and number or nil }, number > 2 and Vec or nil)
    class.__index = number == 7 and function() return 1 end or class
    animals[number] = setmetatable({ x = number, y = 1 }, class)
end
local closer = setmetatable({}, { __close = function(_, problem) note(problem ~= nil) n1 = n1 + pause() end })
local function sum(...)
    local total = 0
    for _, value in ipairs({ ... }) do total = total + value end
    return total
end
local function spread(a, ...) return ..., a end
local function depth(n) if n <= 0 then return pause() end return 1 + depth(n - 1) end
local function count_down(n, total) if n <= 0 then return total end return count_down(n - 1, total + n) end
local function counter(step) local count = 0 return function() count = count + step return count end end
local function through(step) return counter(step) end
local function upto(last) return function(_, at) return at < last and at + 1 or nil end, nil, 0, flag and closer end
local function bump(by) n1 = n1 + by return n1 end
local tick = counter(1)
local function set_first(value) return debug.setlocal(2, 1, value) end
local changes = {
    function() n1 = n1 + 0.5 end, function() n1 = 2 end, function() n2 = 3 end, function() n2 = "4" end,
    function() n2 = 0.5 end, function() flag = not flag end, function() text = ("Box_2"):rep(9) end,
    function() T.x = 1.5 end, function() T.x = 2 end, function() T.inner = { z = 1, x = 3 } end,
    function() for index = 1, 9 do T["k" .. index] = index end end, function() list = { 1 } end,
    function() G1 = 1.5 end, function() goal = vec(1, 2) end, function() tick = counter(0.5) end,
    function() Vec.__add = function(a) return vec(a.y, a.x) end end, function() sum = function() return 0 end end,
    function() wide = ffi.new("uint64_t", -2) end, function() wide = 4 end, function() links[0].next = nil end,
    function() spot = links[1].at end, function() animals[2].legs = 9 end, collectgarbage,
}
local function state()
    return { n1, n2, flag, text, kept, T, list, stack, G1, goal, wide, spot, ffi.string(bytes, 16), links[1].at,
        links[1].values[2], links[1].flag, records[1].small, records[1].word, records[2].count, records[2].wide,
        records[3].share, records[3].mass, records[0].mask, records[0].is_on }
end
local function receive(number) if number == 3 then error("in a callback") end calls = calls + 1 return calls end
local function callee(p) return p end
]]

local EPILOGUE = [[
if not drive then return main, changes, state, receive end
drive(main, changes, state, receive)
for p = 1, 12 do
%s
end
]]

local EXPRESSIONS = {
    integer = {
        leaves = { "0", "1", "2", "3", "-1", "200", "#list", "#text", "#stack", "records[1].small", "records[2].count",
            "records[0].mask", "links[1].flag", "#spot", "calls" },
        "(<integer> + <integer>)", "(<integer> - <integer>)", "(<integer> * <integer>)", "(<integer> // 3)",
        "(<integer> % 7)", "(<integer> ~ <integer>)", "math.floor(<float>)", "depth(<index>)", "pause()",
        "count_down(<index>, <integer>)", "select('#', spread(<any>, <any>))", "((<string>):byte(<small>) or 0)",
        "(<string>):len()", "bytes[<index>]", "records[<index>].word", "links[1].values[<index>]", "C.abs(<integer>)",
        "C.div(<small>, 3).rem", "callback(<small>)", "bit.band(<integer>, <integer>)", "bit.bor(<small>, 2.0, 64)",
        "bit.bnot(<integer>)", "bit.lshift(<integer>, <small>)", "bit.rshift(<integer>, <small>)", "bit.tobit(<box>)",
        "bit.arshift(<integer>, <small>)", "bit.rol(<integer>, <small>)", "bit.ror(<integer>, <small>)",
        "(<pointer>)[<index>]", "record(<number>, <integer>).word", "record(<integer>).small", "math.random(5)",
        "ffi.new('int[2]')[1]", "(<boolean> and <integer> or <integer>)", "ffi.cast('int8_t*', bytes)[<index>]",
    },
    small = { leaves = { "0", "1", "2", "3", "-1", "33" }, "(<integer> % 5)" },
    -- What is exact never gets a value of another kind, with which C would crash.
    index = { is_exact = true, leaves = { "0", "1", "2", "3" }, "((math.tointeger(<integer>) or 0) % 4)" },
    text = { is_exact = true, leaves = { "'Crate'", "text" }, "(<boolean> and text or 'ab')" },
    float = {
        leaves = { "0.5", "2.0", "-1.25", "1e10", "spot.x", "records[3].share", "links[1].at.y" },
        "(<float> + <number>)", "(<number> - <float>)", "(<float> * <number>)", "(<number> / 3)",
        "math.sqrt(math.abs(<number>))", "C.ldexp(<number>, <small>)", "C.fabsf(<number>)", "<pair>.x", "<pair>.y",
        "<pair>:dot(<pair>)", "records[<index>].mass", "record(0, 0, 0, 0, 0, <number>).share", "(<pair>(pause))",
    },
    number = {
        leaves = { "n1", "n2", "G1", "T.x", "T.y", "T.inner.x", "list[1]", "tick()" },
        "<integer>", "<integer>", "<float>", "<float>", "(<number> + <number>)", "math.max(<number>, <number>)",
        "(<boolean> and <number> or <number>)", "sum(<number>, <number>)", "sum(spread(<number>, <number>))",
        "(list[<small>] or <number>)", "<vector>.x", "<vector>:size()", "callee(<number>)", "callee(<number>, <any>)",
        "(select(<index> + 1, 5, 1.5, <number>) or 0)",
        "bump(<small>)", "counter(<number>)()", "through(<small>)()", "(function() return <number> end)()",
        "(animals[<integer> % 7 + 1].legs or 0)", "(table.remove(stack) or 0)", "tonumber(<box>)",
        "(select(2, pcall(callee, <number>)) and 1 or 2)", "coroutine.wrap(callee)(<number>)", "(<number> * <number>)",
    },
    boolean = {
        leaves = { "true", "false", "flag", "records[0].is_on", "(links[0].next == nil)" },
        "(<number> < <number>)", "(<number> >= 1.5)", "(<any> == <any>)", "(<any> == nil)", "(<any> ~= 5)",
        "(not <any>)", "(<boolean> and <boolean>)", "(<boolean> or <boolean>)", "(<string> < <string>)",
        "(<string> <= <string>)", "(<vector> < <vector>)", "(type(<any>) == 'cdata')", "(<box> < <box>)",
        "(<box> <= <integer>)", "(<box> == <small>)", "(<box> > 2)", "(<pair> == <pair>)", "(<pointer> < <pointer>)",
        "(<pointer> == bytes)", "(C.strchr(<text>, 114) == nil)", "ffi.istype(pair, <any>)", "(<any> == 'x')",
    },
    string = {
        leaves = { "'Crate'", "'x'", "''", "text" },
        "('a' .. <integer>)", "(<string> .. <integer> .. <string>)", "tostring(<integer>)", "string.char(<small> + 66)",
        "(<vector> .. 'b')", "('%d'):format(<integer>)", "(<string>):sub(<small>, <small>)",
        "(<string>):sub(<small>)", "type(<any>)", "(<string>):gsub('r', function() return <string> end):upper()",
    },
    key = { leaves = { "'x'", "'y'", "'z'" }, "(<boolean> and 'y' or 'z')" },
    box = {
        leaves = { "wide", "records[2].wide", "ffi.new('int64_t', 7)" },
        "(ffi.cast('int64_t', <integer>) + <box>)", "(ffi.new('uint64_t', <small>) - <box>)", "(<box> * <small>)",
        "(records[<index>].wide / <small>)", "(ffi.new('uint64_t', <integer>) % <box>)", "(-C.llabs(<box>))",
        "C.strlen(<text>)", "bit.bxor(C.strlen('ab'), <box>)", "bit.rol(C.llabs(<integer>), <small>)",
        "(C.llabs(<box>) << <small>)", "(~C.llabs(<box>) & 255)", "(ffi.cast('uint8_t', <integer>) + 0.5)",
    },
    pair = {
        leaves = { "spot", "links[1].at", "pair()" },
        "pair(<number>, <number>)", "pair(<number>)", "(<pair> + <pair>)", "(<pair> * <small>)", "(-<pair>)",
        "ffi.new('pair', 1, <number>)", "(<boolean> and <pair> or <pair>)", "pair(<pair>)",
    },
    pointer = {
        is_exact = true,
        leaves = { "bytes", "ffi.cast('uint8_t*', bytes)" },
        "(bytes + <index>)", "(bytes + 8 - <index>)", "ffi.cast('uint8_t*', bytes + <index>)",
    },
    vector = {
        leaves = { "goal", "vec(1, 2.0)" },
        "vec(<number>, <number>)", "(<vector> + <vector>)", "(<vector> * <number>)",
    },
    any = {
        leaves = { "nil", "false", "kept", "T.z", "T.inner", "math.huge" },
        "<number>", "<number>", "<boolean>", "<string>", "<vector>", "<box>", "<pair>", "T[<key>]",
        "{ <any>, x = <any> }", "(<any> or <any>)", "(<any> and <any>)",
    },
}

local STATEMENTS = {
    leaves = {
        "local <new number> = <number>", "local <new integer> = <integer>", "local <new float> = <float>",
        "local <new vector> = <vector>", "local <new any> = <any>", "local <new pair> = <pair>",
        "local <new box> = <box>", "local <new string> = <string>", "local <new table> = { x = <number>, <any> }",
        "local <new any>, <new any> = spread(<any>, <any>)", "<variable number> = <number>", "<variable any> = <any>",
        "<variable number> = <number>", "<variable vector> = <vector>", "<variable pair> = <pair>",
        "<variable box> = <box>", "<variable table>[<key>] = <any>", "note(<variable table>)", "note(<any>)",
        "note(<number>)", "note(<any>)", "n1 = <number>", "G1 = <number>", "kept = <any>", "T.y = <number>",
        "T[<key>] = <number>", "list[<index>] = <number>", "goal = <vector>", "tick = function() return p end",
        "if #stack < 40 then stack[#stack + 1] = <number> end", "if #stack < 40 then table.insert(stack, 1.5) end",
        "note((function() <variable number> = <number> end)())", "records[<index>].small = <integer>",
        "records[1].word = <small>", "records[<index>].count = <integer>", "records[0].mask = <small> / 2",
        "records[2].wide = <box>", "records[3].share = <number>", "records[<index>].mass = <number>",
        "records[0].is_on = <boolean>", "links[1].at = <pair>", "links[1].at.x = <number>", "links[1].flag = <small>",
        "links[0].next.values[<index>] = <integer>", "links[0].next = <boolean> and links + 1 or nil",
        "<variable pair>.y = <number>", "(<pointer>)[<index>] = <integer>", "records[1] = record(<small>, <small>)",
        "note(pcall(error, <any>))", "collectgarbage('step')", "pause()", "assert(<any> or <boolean>, 'it is false')",
        "local <new any> <close> = <boolean> and closer", "note((debug.traceback('here'):match('^.-pcall')))",
        "note({ debug.getlocal(1, 1) })", "if <boolean> and <boolean> then set_first(4) end",
    },
    "if <boolean> then <block> end", "if <boolean> then <block> else <block> end",
    "for <new integer> = 1, 9 do <block> end", "for <new integer> = 1, <index> + 4 do <block> end",
    "for <new number> = 9, <small>, -2 do <block> end", "for <new float> = 0.5, 4, 0.75 do <block> end",
    "for <new integer>, <new number> in ipairs({ <number>, 1, 2, 3.5, 4 }) do <block> if <boolean> then break end end",
    "for <new any>, <new any> in pairs({ 1, 2, x = <any>, y = 2 }) do <block> end",
    "for <new integer> in upto(6) do <block> end",
    "do local left = 7 repeat left = left - 1 do <block> end until left == 0 or <boolean> end",
    "do local left = 7 while left > 0 do left = left - 1 if <boolean> then goto on end <block> ::on:: end end",
    "if <boolean> and <boolean> then <return> end", "if <number> > 900 then error('too large') end",
    "note(pcall(function() <block> end))",
}

local GRAMMAR = {
    expressions = EXPRESSIONS,
    statements = STATEMENTS,
    fallbacks = { number = "n1", any = "kept", vector = "goal", table = "T.inner", pair = "spot", box = "wide" },
}

local RESULTS = { "<number>", "<number>, <any>", "callee(<number>)", "math.abs(<number>)" }

-- Returns the source, and a source of further random numbers.
return function(seed)
    local random = writer.random_source(seed)
    local function body(statements)
        local scope = { parameter("p", "number") }
        return writer.write_function(GRAMMAR, random, scope, RESULTS[random(#RESULTS)])(random(statements))
    end
    local function define(name, statements)
        local takes_more = random(3) == 1
        return ("local function %s(p%s)\n%s%s\nend\n"):format(name, takes_more and ", ..." or "",
            takes_more and "note(select('#', ...)) note((...))" or "", body(statements))
    end
    local functions = { define("first", 2), "local callee = first\n", define("main", 6) }
    local loop = body(4):gsub("return [^\n]*$", "")
    return PRELUDE .. table.concat(functions) .. EPILOGUE:format(loop), random
end
