-- Writes a random mod from a seed: its state, some helpers, and one hook. Most of what it writes runs, and now and
-- then a value of the wrong kind makes it raise.

local writer = ...
local parameter = writer.parameter

local PRELUDE = [[
local other, library, victim, note = ...
local n1, n2, flag, text, kept = 3, 2.5, true, "Crate", nil
local T, list, by_object = { x = 1, y = 0.5, name = "a", inner = { x = 2.0 } }, { 4, 5.5, 6 }, {}
G1, G2 = 7, 0.25
local Vec = {}
Vec.__index = Vec
local function vec(x, y, z) return setmetatable({ X = x, Y = y, Z = z }, Vec) end
function Vec.__add(a, b) return vec(a.X + b.X, a.Y + b.Y, a.Z + b.Z) end
function Vec.__sub(a, b) return vec(a.X - b.X, a.Y - b.Y, a.Z - b.Z) end
function Vec.__mul(a, s) return vec(a.X * s, a.Y * s, a.Z * s) end
function Vec.__unm(a) return a * -1 end
function Vec.__eq(a, b) return a.X == b.X end
function Vec.__lt(a, b) return a.X < b.X end
function Vec.__len() return 3 end
function Vec.__call(a, s, ...) return a.Y + s, ... end
function Vec:length() return math.sqrt(self.X ^ 2 + self.Y ^ 2 + self.Z ^ 2) end
function Vec:normalized() return self:length() > 1e-4 and self * (1 / self:length()) or vec(0.0, 0.0, 0.0) end
local goal, owned = vec(5.0, 2.0, 3.0), ue.struct("Vector", { X = 1 })
local shadow = setmetatable({}, {
    __index = function(_, key) return T[key] or 0 end,
    __newindex = function(_, key, value) T[key] = value end,
})
local child = setmetatable({ y = 4 }, { __index = T })
local closer = setmetatable({}, { __close = function(_, problem) note(problem ~= nil) n1 = n1 + 1 end })
local function sum(...)
    local total = 0
    for index = 1, select("#", ...) do total = total + select(index, ...) end
    return total
end
local function spread(a, ...) return ..., a end
local function count_down(n, total) if n <= 0 then return total end return count_down(n - 1, total + n) end
local function closing(a, ...) local _ <close> = closer return a + 1, ... end
local changes = {
    function() n1 = n1 + 0.5 end, function() n1 = 2 end, function() n2 = 3 end, function() n2 = "4" end,
    function() n2 = 0.5 end, function() flag = not flag end, function() flag = nil end, function() text = "Box_2" end,
    function() T.x = 1.5 end, function() T.x = nil end, function() T.x = 2 end,
    function() T.inner = { z = 1, x = 3 } end,
    function() T = { name = "b", inner = { x = 1 }, y = 2, x = 3, more = 1 } end,
    function() for index = 1, 9 do T["k" .. index] = index end end, function() list = { 1 } end,
    function() list[#list + 1] = 7 end, function() G1 = 1.5 end, function() G2, G3, G4, G5 = 1, 2, 3, 4 end,
    function() goal = { X = 1, Y = 2, Z = 3 } end, function() goal = vec(1, 2, 3) end,
    function() goal = ue.vector(3, 2, 1) end, function() by_object = {} end,
    function() Vec.__sub = function(a) return vec(a.Z, a.X, 0) end end,
    function() setmetatable(list, { __index = T }) end,
    function() sum = function(a) return a or 0 end end, function() other.VectorArrayValue = { { X = 9 } } end,
    function() other.ObjectValue = victim:is_valid() and victim or nil end, function() library:Release(victim) end,
}
]]

local EPILOGUE = [[
return hook, changes, function() return { n1, n2, flag, text, kept, T, list, by_object, G1, G2, goal, owned } end
]]

local EXPRESSIONS = {
    integer = {
        leaves = { "0", "1", "2", "3", "-1", "7", "200", "#list", "self.IntValue", "self.ByteValue", "#self.ArrayValue",
            "other.Int16Value", "self.PlainValue.Count", "self.UInt32Value", "#text", "self.Touches" },
        "(<integer> + <integer>)", "(<integer> - <integer>)", "(<integer> * <integer>)", "(<integer> // <divisor>)",
        "(<integer> % <divisor>)", "(<integer> & <integer>)", "(<integer> | <integer>)", "(<integer> ~ <integer>)",
        "(<integer> << <small>)", "(<integer> >> <small>)", "(~<integer>)", "(- <integer>)", "math.floor(<float>)",
        "math.ceil(<float>)", "math.abs(<integer>)", "math.max(<integer>, <integer>)", "other:Add(<small>, <small>)",
        "library:EchoInt64(<integer>)", "library:EchoByte(<integer>)", "math.random(5)", "math.random(<small>, 900)",
        "(self.ArrayValue[<small>] or 0)", "count_down(<small> % 4, <integer>)", "select('#', spread(<any>, <any>))",
        "(<boolean> and <integer> or <integer>)", "(math.tointeger(<number>) or 0)", "#<own_vector>",
        "(library:Probe(nil, nil, <small>))", "math.fmod(<integer>, <divisor>)", "#{ <any>, <number> }",
        "(<integer> + math.maxinteger)", "other:ScriptEchoInt(<small>)",
    },
    small = { leaves = { "0", "1", "2", "3", "-1", "65" }, "(<integer> % 5)", "(<integer> & 3)" },
    divisor = { leaves = { "2", "3", "8", "-3", "7", "5" }, "(<integer> | 2)", "(<integer> | 2)", "<small>" },
    float = {
        leaves = { "0.5", "2.0", "-1.25", "0.0", "100.0", "self.FloatValue", "self.DoubleValue", "self.VectorValue.X",
            "self.PlainValue.Position.Y", "other.PlainValue.Weight", "owned.Y", "math.random()", "math.pi" },
        "(<float> + <number>)", "(<number> - <float>)", "(<float> * <number>)", "(<number> / <number>)",
        "(<number> ^ 2)",
        "(<float> % <number>)", "(<float> // 2)", "(- <float>)", "math.sqrt(math.abs(<number>))", "math.sin(<number>)",
        "math.atan(<number>, <number>)", "math.min(<float>, <float>)", "math.max(<float>, <float>)",
        "math.rad(<number>)", "(select(2, math.modf(<number>)))", "math.log(<number>, <divisor>)",
        "library:EchoFloat(<number>)", "library:EchoDouble(<number>)", "<vector>:length()", "(2 ^ <small>)",
        "library:EchoVector(<any_vector>).Z", "self.VectorArrayValue[1].y", "(<float> - 0)",
    },
    number = {
        leaves = { "n1", "n2", "G1", "G2", "T.x", "T.y", "T.inner.x", "list[1]", "child.x", "child.y", "shadow.x" },
        "<integer>", "<integer>", "<float>", "<float>", "(<number> + <number>)", "(<number> * <number>)",
        "(<number> - <number>)", "math.min(100, <number>)", "math.max(<number>, <number>, 1)", "math.abs(<number>)",
        "(<boolean> and <number> or <number>)", "sum(<number>, <number>)", "sum(spread(<number>, <number>))",
        "(list[<small>] or <number>)", "(by_object[<object> or self] or 0)", "<any_vector>.X", "<any_vector>.Y",
        "(<own_vector>(<number>))", "(closing(<number>))", "(tonumber(<any>) or 1)", "(select(-1, <any>, <number>))",
        "sum(table.unpack({ <number>, <number> }))", "(rawget(T, <key>) and 1 or 2.5)", "(math.modf(<number>))",
        "(list[<small> / 2] or 0)", "((<object> or self).Health or 3)", "(self.Missing or 4)",
    },
    boolean = {
        leaves = { "true", "false", "flag", "self.BoolValue", "self.bFlagB", "other.PlainValue.bSecond",
            "victim:is_valid()" },
        "(<number> < <number>)", "(<number> <= <number>)", "(<number> > 2)", "(<number> >= 1.5)",
        "(<number> == <number>)",
        "(<integer> ~= 1)", "(not <any>)", "(<boolean> and <boolean>)", "(<boolean> or <boolean>)", "(<any> == <any>)",
        "(<any> == nil)", "(<string> == 'Crate')", "(<string> < <string>)", "(type(<any>) == 'number')",
        "(<own_vector> == <own_vector>)", "(<own_vector> < <own_vector>)", "library:EchoBool(<any>)",
        "(<object> or self):is_a('SandboxObject')", "self:is_a((<object> or self):get_class())",
        "rawequal(<any>, <any>)", "math.ult(<integer>, <small>)",
        "(self.VectorValue == <vector>)", "(getmetatable(<any>) == Vec)", "(math.type(<number>) == 'float')",
    },
    string = {
        leaves = { "'Crate'", "'x'", "text", "self.NameValue", "self.StringValue", "T.name", "other.PlainValue.Label" },
        "('a' .. <integer>)", "('%d'):format(<integer>)", "library:EchoName(<string>)", "library:EchoString(<string>)",
        -- A property may feed a string back, call after call, so only its start is repeated.
        "type(<any>)", "<key>", "(<string>):sub(1, 50):rep(9)", "(<boolean> and <string> or <string>)",
        "self:get_class():get_name()",
    },
    key = { leaves = { "'x'", "'y'", "'z'", "'extra'" }, "(<boolean> and 'y' or 'w')" },
    object = {
        leaves = { "self", "other", "self.ObjectValue", "other.ObjectValue", "self.ActorArrayValue[1]" },
        "library:EchoObject(<object>)", "(<boolean> and <object> or nil)", "victim", "self.WeakValue",
    },
    own_vector = {
        leaves = { "vec(1, 2.0, 3)", "vec(n1, 0.5, G2)" },
        "vec(<number>, <number>, <number>)", "(<own_vector> + <any_vector>)", "(<own_vector> - <any_vector>)",
        "(<own_vector> * <number>)", "(-<own_vector>)", "<own_vector>:normalized()",
    },
    vector = {
        leaves = { "self.VectorValue", "other.VectorValue", "self.PlainValue.Position", "owned",
            "self.VectorArrayValue[1]", "ue.vector(1, 2, 3)" },
        "ue.vector(<number>, <number>)", "(<vector> + <vector>)", "(<vector> - goal)", "(<vector> * <number>)",
        "(<number> * <vector>)", "<vector>:normalized()", "<vector>:cross(<vector>)",
        "library:EchoVector(<any_vector>)", "library:EchoVector(<any_vector>, <boolean> and owned or <vector>)",
        "other:ScriptEchoVector(<any_vector>)", "(<boolean> and <vector> or <vector>)",
    },
    any_vector = {
        leaves = { "goal", "self.VectorValue" },
        "<vector>", "<vector>", "<own_vector>", "({ X = <number>, Y = <number>, Z = 1 })", "({ Y = <number>, X = 0 })",
    },
    any = {
        leaves = { "nil", "false", "kept", "T.extra", "T.inner", "list", "0 / 0", "math.huge", "math.mininteger" },
        "<number>", "<number>", "<boolean>", "<string>", "<object>", "<any_vector>", "T[<key>]", "{ <any>, x = <any> }",
        "(<any> or <any>)", "(<any> and <any>)", "self.ArrayValue",
        "library:EchoPlain({ Count = <small>, bSecond = <any> })",
    },
}

local STATEMENTS = {
    leaves = {
        "local <new number> = <number>", "local <new integer> = <integer>", "local <new float> = <float>",
        "local <new vector> = <vector>", "local <new own_vector> = <own_vector>", "local <new any> = <any>",
        "local <new object> = <object>", "local <new boolean> = <boolean>", "local <new string> = <string>",
        "local <new table> = { x = <number>, <any> }", "local <new any>, <new any> = spread(<any>, <any>)",
        "<variable number> = <number>", "<variable any> = <any>", "<variable vector> = <vector>",
        "<variable own_vector> = <own_vector>", "<variable table>[<key>] = <any>", "<variable table>.x = <number>",
        "note(<variable table>)", "<variable vector>.X = <number>", "note(<any>)", "note(<number>)", "note(<any>)",
        "n1 = <number>", "G2 = <number>", "kept = <any>", "T.y = <number>", "T.extra = <any>", "T[<key>] = <number>",
        "shadow.y = <number>", "child.z = <any>", "list[<small> & 3] = <number>", "by_object[self] = <number>",
        "goal = <own_vector>", "if #list < 9 then table.insert(list, <number>) end", "rawset(T, 'z', <any>)",
        "self.FloatValue = <number>", "self.IntValue = <integer> % 1000", "other.Int16Value = <integer>",
        "self.ByteValue = <integer>", "self.bFlagB = <any>", "self.BoolValue = <boolean>", "self.NameValue = <string>",
        "self.StringValue = <string>", "self.ObjectValue = <object>", "self.ActorValue = <object>",
        "self.VectorValue.Y = <number>", "self.VectorValue = <any_vector>", "self.VectorValue = <vector>",
        "self.PlainValue.Position = <any_vector>", "other.VectorValue = { <number>, 2 }", "owned.Y = <number>",
        "list[<small> * 1.0] = <number>", "self.PlainValue.bFirst = <boolean>", "self.ArrayValue[<small>] = <small>",
        "self.VectorArrayValue[1].Z = <number>",
        "self.VectorValue, other.VectorValue = other.VectorValue, self.VectorValue", "other:Touch()", "other:Touch()",
        "self:GrowArray(#self.VectorArrayValue < 4 and 1 or 0)", "note(pcall(error, <any>))", "collectgarbage('step')",
        "assert(<any> or <boolean>, 'it is false')", "setmetatable(<variable table>, getmetatable(child))",
        "local <new any> <close> = <boolean> and closer", "note(debug.traceback('here'))",
    },
    "if <boolean> then <block> end", "if <boolean> then <block> else <block> end",
    "if <any> then <block> elseif <boolean> then <block> end", "for <new integer> = 1, <small> % 4 do <block> end",
    -- Lua counts down for ever towards a limit of the wrong kind, such as NaN.
    "do local n = 5 for <new number> = 3, <small>, -2 do n = n - 1 if n == 0 then break end <block> end end",
    "for <new float> = 0.5, 2, 0.75 do <block> end",
    "for <new integer>, <new number> in ipairs({ <number>, <number> }) do <block> end",
    "for <new integer>, <new number> in ipairs(self.ArrayValue) do <block> if <boolean> then break end end",
    "for _, <new vector> in ipairs(other.VectorArrayValue) do <block> end",
    "for <new string>, <new any> in pairs(T.inner) do <block> end",
    "for round = 1, math.huge do if round > 2 then break end <block> end",
    "do local left = 2 repeat left = left - 1 do <block> end until left == 0 or <boolean> end",
    "if <boolean> and <boolean> then <return> end", "if <number> > 90 then error('too large') end",
    "if <number> == 2 then note((function() return <number> end)()) end",
}

local GRAMMAR = {
    expressions = EXPRESSIONS,
    statements = STATEMENTS,
    fallbacks = { number = "n1", any = "kept", vector = "self.VectorValue", own_vector = "goal", table = "T.inner" },
}

-- Each way to be called: the function, what the hook takes, and what it returns.
local ROOTS = {
    { add = "hook", func = "Add", takes = "self, args", returns = "<boolean>, <small>",
        scope = { parameter("args.A", "number"), parameter("args.B", "integer") } },
    { add = "hook", func = "ScriptEchoVector", takes = "self, args", returns = "",
        scope = { parameter("args.Value", "vector"), parameter("args.Value.X", "number") } },
    { add = "hook_post", func = "ScriptEchoVector", takes = "self, args, result",
        returns = "<boolean> and <any_vector> or nil", scope = { parameter("result", "vector") } },
    { add = "hook_post", func = "Add", takes = "self, _, result", returns = "<small>",
        scope = { parameter("result", "number") } },
    { add = "watch", func = "Add", takes = "self, a, ...", returns = "spread(<any>)",
        scope = { parameter("a", "number") } },
    { add = "watch", func = "ScriptEchoVector", takes = "self, given", returns = "",
        scope = { parameter("given", "vector") } },
}

-- Returns the source, its root, and a source of further random numbers.
return function(seed)
    local random = writer.random_source(seed)
    local root = ROOTS[random(#ROOTS)]
    local helper = writer.write_function(GRAMMAR, random, { parameter("p", "number") }, "<number>")(random(3))
    local body = writer.write_function(GRAMMAR, random, root.scope, root.returns)(random(9))
    local call = random(2) == 1 and "note(helper(self, 2))" or ""
    return ("%slocal function helper(self, p)%s\nend\nlocal function hook(%s)\n%s%s\nend\n%s")
        :format(PRELUDE, helper, root.takes, call, body, EPILOGUE), root, random
end
