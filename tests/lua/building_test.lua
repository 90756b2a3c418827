-- ue.define, ue.class and ue.delegate. Several states may run this in one game, and each then is a reload.

if is_ue3 then
    test.is_for_another_engine = true
    return
end

local statics = ue.find_class("GameplayStatics"):get_default()
local system = ue.find_class("KismetSystemLibrary"):get_default()
local drone = ue.first("BP_Drone_C")

local function spawn(class)
    local place = { Translation = { X = 1, Y = 2, Z = 3 } }
    return statics:FinishSpawningActor(statics:BeginDeferredActorSpawnFromClass(drone, class, place, 0, nil), place)
end

local function offsets(type)
    local found = {}
    for _, property in ipairs(ue.properties(type)) do
        found[property.name] = property.offset
    end
    return found
end

test("a function gives the same results by every route", function()
    local probe = new_probe()
    local made = ue.define("SandboxObject", "Measure", {
        params = { { "Where", "Vector" }, { "Who", "Actor" }, { "Near", "bool", out = true } }, returns = "int",
    }, function(self, where, who)
        return self.Tag + where.X + where.Z, who == drone
    end)
    local wide = ue.properties("Vector")[2].offset == 8
    same(offsets(made), wide and { Where = 0, Who = 24, Near = 32, ReturnValue = 36 }
        or { Where = 0, Who = 16, Near = 24, ReturnValue = 28 })
    library:CollectGarbageNow()
    test.each_route(probe, "Measure", function(call, what)
        same({ call(probe, { X = 1, Y = 2, Z = 30 }, drone) }, { 38, true }, what)
        same({ call(probe, { X = 0, Y = 0, Z = 0 }, nil) }, { 7, false }, what)
    end)
end)

test("strings go in and out without a leak", function()
    ue.define("SandboxLibrary", "Shuffle", {
        params = { { "In", "string" }, { "Out", "string", out = true }, { "Both", "string", ref = true } },
        returns = "string", static = true,
    }, function(self, text, both)
        return text .. self:get_name(), both:upper(), text:reverse()
    end)
    test.each_route(library, "Shuffle", function(call, what)
        test.leaks_nothing(function()
            same({ call(library, "abc", nil, "def") }, { "abcDefault__SandboxLibrary", "DEF", "cba" }, what)
        end)
    end)
end)

-- With a value of each that the harness has.
local types = {
    Int8 = "int8", Int16 = "int16", Int = "int", Int64 = "int64", Byte = "byte", UInt16 = "uint16", UInt32 = "uint32",
    UInt64 = "uint64", Float = "float", Double = "double", Bool = "bool", Name = "name", String = "string",
    Text = "text", Vector = "Vector", Transform = "Transform", Plain = "SandboxPlain", Owning = "SandboxOwning",
    Enum8 = "ESandboxEnum8", Enum32 = "ESandboxEnum32", Enum64 = "ESandboxEnum64", ByteEnum = "byte<ESandboxColor>",
    Object = "object", Actor = "Actor", Class = "class", Weak = "weak", Lazy = "lazy", Soft = "soft",
    SoftClass = "soft_class", Interface = "SandboxInterface", Delegate = "delegate<SandboxDelegate>",
    Array = "array<int>", StringArray = "array<string>", ActorArray = "array<Actor>", BoolArray = "array<bool>",
    OwningArray = "array<SandboxOwning>", Map = "map<name, int>", StringMap = "map<string, SandboxOwning>",
    Set = "set<int>", ObjectSet = "set<object>",
}

test("every kind passes through a function and stays in a property, as in the engine's own", function()
    local spec, tried = { parent = "SandboxObject", properties = {}, functions = {} }, 0
    local names = {}
    for name in pairs(types) do
        names[#names + 1] = name
    end
    table.sort(names)
    for _, name in ipairs(names) do
        table.insert(spec.properties, { "My" .. name, types[name] })
        spec.functions["Pass" .. name] = {
            params = { { "Value", types[name] } }, returns = types[name], body = function(_, value) return value end,
        }
    end
    local object = library:NewObject(ue.class("EveryKind", spec))
    for _, name in ipairs(names) do
        for _, value in ipairs({ table.unpack(kinds[name], name == "Delegate" and 2 or 1) }) do
            local expected = library["Echo" .. name](library, value)
            test.each_route(object, "Pass" .. name, function(call, what)
                same(call(object, value), expected, what)
            end)
            object["My" .. name], object[name .. "Value"] = value, value
            same(test.copy(object["My" .. name]), test.copy(object[name .. "Value"]), name)
            tried = tried + 1
        end
    end
    assert(tried > 40)
    test.leaks_nothing(function()
        ue.new_object("EveryKind", { template = object })
        library:CollectGarbageNow()
    end)
end)

test("a name that the engine has missed before is found, in subclasses too, and can be hooked", function()
    local probe, calls, seen = new_probe(), 0, 0
    local name = "Rang" .. probe:get_name()
    same(system:K2_SetTimer(probe, name, 0.01, false).Handle, 0)
    ue.define("SandboxObject", name, {}, function() calls = calls + 1 end)
    ue.watch("SandboxObject." .. name, function() seen = seen + 1 end)
    assert(system:K2_SetTimer(probe, name, 0.01, true).Handle ~= 0)
    library:RunFrames(3)
    system:K2_ClearTimer(probe, name)
    same({ calls, seen }, { 3, 3 })
end)

local turret = ue.class("Turret", {
    parent = "Actor",
    properties = {
        { "Ammo", "int", default = 5 }, { "Label", "text", default = "gun" }, { "Ticks", "int" }, { "Began", "int" },
        { "Target", "object" }, { "Next", "Turret" }, { "Inside", "SandboxPlain" }, { "Seen", "array<object>" },
        { "Scores", "map<name, object>" }, { "OnFired", "multicast", params = { { "Left", "int" } } },
    },
    functions = {
        Reload = { params = { { "Rounds", "int" } }, body = function(self, rounds) self.Ammo = self.Ammo + rounds end },
    },
    events = {
        ReceiveBeginPlay = function(self) self.Began = self.Began + 1 end,
        ReceiveTick = function(self, seconds) self.Ticks = self.Ticks + math.floor(seconds * 60 + 0.5) end,
    },
    defaults = { InitialLifeSpan = 2.5, Tags = { "Gun" } },
})

test("an actor is spawned, ticks, survives a collection and receives a broadcast", function()
    local actor, source = spawn(turret), new_probe()
    same({ actor.Ammo, actor.Label, actor.Began, actor.InitialLifeSpan }, { 5, "gun", 1, 2.5 })
    same({ actor:ActorHasTag("Gun"), actor.CustomTimeDilation, actor:is_a("Actor") }, { true, 1.0, true })
    library:RunFrames(2)
    library:CollectGarbageNow()
    library:RunFrames(1)
    source.OnPing:add(actor, "Reload")
    source:FirePing(10)
    same({ actor.Ticks, actor.Ammo, actor:K2_GetActorLocation().Z }, { 3, 15, 3.0 })
    same(library:FindByPath(turret:get_path_name() .. ":Reload"), ue.find(turret:get_path_name() .. ":Reload"))
    actor:K2_DestroyActor()
end)

test("objects in new properties stay alive, and destroyed ones are cleared", function()
    local actor, other, held = spawn(turret), spawn(turret), {}
    for index = 1, 5 do
        held[index] = ue.new_object("SandboxObject")
    end
    actor.Target, actor.Inside.Target, actor.Seen, actor.Scores.Best = held[1], held[2], { held[3], other }, held[4]
    actor.Seen:add(held[5])
    actor.Next = other
    other:K2_DestroyActor()
    library:CollectGarbageNow()
    local reuser = spawn(turret)
    for index = 1, 5 do
        assert(held[index]:is_valid(), index)
    end
    same({ actor.Next, actor.Seen[1], actor.Seen[2], actor.Seen[3] }, { nil, held[3], nil, held[5] })
    raises("Turret", function() actor.Next = drone end)
    actor:K2_DestroyActor()
    reuser:K2_DestroyActor()
    library:CollectGarbageNow()
    library:CollectGarbageNow()
    for index = 1, 5 do
        assert(not held[index]:is_valid(), index)
    end
end)

local bag = ue.class("Bag", {
    parent = "Actor", properties = { { "Early", "array<object>" }, { "Seen", "array<object>" } },
})

-- Leaves the array with a pointer to a freed actor, and returns the actor that has taken its address.
local function free_an_entry(array)
    local doomed = spawn(drone:get_class())
    array:add(doomed)
    doomed:K2_DestroyActor()
    library:CollectGarbageNow()
    return spawn(drone:get_class())
end

test("a copy gets no pointer to a freed object", function()
    local function check(source, copy)
        local reuser = free_an_entry(source.Seen)
        local made = copy(source)
        same({ #made.Seen, made.Seen[1] }, { 1 })
        source.Seen = {}
        reuser:K2_DestroyActor()
        made:K2_DestroyActor()
    end
    local source, target = spawn(bag), spawn(bag)
    local function replace(template)
        local options = { name = target:get_name(), outer = target:get_outer(), replace = true, template = template }
        return ue.new_object(bag, options)
    end
    check(source, function() return ue.clone(source, "CopyOf" .. source:get_name()) end)
    check(source, replace)
    target = spawn(bag)
    check(bag:get_default(), function() return replace() end)
    check(bag:get_default(), function() return spawn(bag) end)
    check(bag:get_default(), function() return spawn(ue.class("SmallBag", { parent = bag })) end)
    source:K2_DestroyActor()
end)

test("what is added to an array stays alive, even at the address of a freed entry", function()
    local actor, held = spawn(bag), {}
    local reuser = free_an_entry(actor.Seen)
    actor.Early:add(reuser)
    for index = 1, 40 do
        held[index] = ue.new_object("SandboxObject")
        actor.Early[#actor.Early + 1] = held[index]
    end
    library:CollectGarbageNow()
    same({ actor.Early[1], actor.Seen[1] }, { reuser })
    actor.Early:remove(1)
    library:RunFrames(1)
    library:CollectGarbageNow()
    same(test.copy(actor.Early), held)
    assert(held[1]:is_valid() and held[40]:is_valid())
    reuser:K2_DestroyActor()
    actor:K2_DestroyActor()
end)

test("a parameter of the class's own type takes only that class", function()
    local link = ue.new_object(ue.class("Link", { functions = { Join = {
        params = { { "Other", "Link" }, { "More", "array<Link>" } }, returns = "int",
        body = function(_, _, more) return #more end,
    } } }))
    same(link:Join(link, { link }), 1)
    raises("is not a Link", link.Join, link, drone, {})
    raises("is not a Link", link.Join, link, link, { drone })
end)

test("a subclass of a Blueprint overrides what bytecode calls, and a subclass of that inherits it", function()
    local plated = ue.class("PlatedDrone", {
        parent = "BP_Drone_C", defaults = { Health = 50 },
        events = { TakeHit = function(self, amount) return drone.TakeHit(self, amount * 4) end },
    })
    local named = ue.class("NamedDrone", { parent = plated, properties = { { "Nick", "string", default = "N" } } })
    local actor = spawn(named)
    library:RunFrames(2)
    same({ actor.Health, actor.Ticks, actor.Nick }, { 48.0, 2, "N" })
    actor:K2_DestroyActor()
end)

test("a delegate runs a Lua function", function()
    local source, actor, got = new_probe(), spawn(turret), {}
    local function note(tag)
        return function(_, value) got[#got + 1] = tag .. value end
    end
    local ping = ue.delegate("SandboxPing", note("a"))
    source.OnPing:add(ping)
    source.DelegateValue = ue.delegate({ params = { { "Value", "int" } } }, note("b"))
    actor.OnFired:add(ue.delegate(actor.OnFired, note("c")))
    library:CollectGarbageNow()
    source:FirePing(1)
    source:FireDelegate(2)
    actor.OnFired:broadcast(3)
    source.OnPing:remove(ping)
    source:FirePing(4)
    same(got, { "a1", "b2", "c3" })
    actor:K2_DestroyActor()
end)

test("a bad description names the property, and changes nothing", function()
    local function refused(parts, params, returns)
        raises(parts, ue.define, "SandboxObject", "Refused", { params = params, returns = returns }, print)
    end
    local many, big = {}, {}
    for index = 1, 256 do
        many[index], big[index] = { "P" .. index, "byte" }, index <= 7 and { "Big" .. index, "SandboxBig" } or nil
    end
    refused({ "'B'", "overlaps 'A'" }, { { "A", "int64" }, { "B", "int", offset = 4 } })
    refused({ "'A'", "misaligned" }, { { "A", "int", offset = 2 } })
    refused({ "'a'", "used twice" }, { { "A", "int" }, { "a", "int" } })
    refused({ "'ReturnValue'", "one return value" }, {}, { "int", "int" })
    refused({ "'A'", "unknown type 'strng'", "'string'" }, { { "A", "strng" } })
    refused({ "'A'", "cannot hold containers" }, { { "A", "array<array<int>>" } })
    refused({ "'A'", "no hash" }, { { "A", "set<text>" } })
    refused({ "'A'", "needs a struct" }, { { "A", "struct" } })
    refused({ "'A'", "unknown key 'output'" }, { { "A", "int", output = true } })
    refused({ "'P256'", "at most 255" }, many)
    refused({ "'Big7'", "the limit is 65535" }, big)
    refused("must be a list", { A = "int" })
    same(new_probe().Refused, nil)
    raises("already has a member", ue.define, "BP_Probe_C", "Touch", {}, print)
    raises("already has a function", ue.define, "SandboxObject", "Measure", {}, print)

    local function refused_class(parts, spec)
        raises(parts, ue.class, "Refused", spec)
        raises("unknown class", ue.class, "Child", { parent = "Refused" })
    end
    refused_class({ "'Tags'", "already has a member" }, { parent = "Actor", properties = { { "Tags", "int" } } })
    refused_class({ "'Low'", "overlaps Actor" }, { parent = "Actor", properties = { { "Low", "int", offset = 8 } } })
    refused_class({ "'ReceiveTock'", "ReceiveTick" }, { parent = "Actor", events = { ReceiveTock = print } })
    refused_class({ "'ActorHasTag'", "final" }, { parent = "Actor", events = { ActorHasTag = print } })
    refused_class({ "'ReceiveTick'", "not those of" },
        { parent = "Actor", functions = { ReceiveTick = { body = print } } })
    refused_class({ "'X'", "misaligned" }, { properties = { { "D", "multicast" }, { "X", "int", offset = 1001 } } })
    refused_class({ "'D'", "'a'", "used twice" },
        { properties = { { "D", "delegate", params = { { "A", "int" }, { "a", "int" } } } } })
    same(ue.find("/Script/Mods.Refused_D__DelegateSignature"), nil)
    refused_class({ "'Count'", "bad default" }, { properties = { { "Count", "int", default = "many" } } })
    raises("already exists", ue.class, "Turret", {})
end)
