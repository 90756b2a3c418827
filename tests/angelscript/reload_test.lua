local original = [[
struct FDial@ { UPROPERTY() int Low = 1; UPROPERTY() int High = 2; }
enum EMode@ { Off, On }
class ABase@ : AActor {}
UCLASS(Blueprintable)
class AMeter@ : AActor
{
    UPROPERTY(Category = "Old") int Count = 5;
    UPROPERTY() int Spare;
    UPROPERTY() FDial@ Dial;
    default InitialLifeSpan = 1.f;
    int Helper() { return 100; }
    UFUNCTION() int Version() { return 1; }
    UFUNCTION() int Add(int Step = 1) { Count += Step; return Count; }
    UFUNCTION() void Unused() {}
    // more
}
// others
]]

local last_number = 0

-- Returns a live meter of new types, and their source with the edit and a new Version.
local function meter_and_edit(old, new)
    last_number = last_number + 1
    use((original:gsub("@", last_number)))
    local edited, count = original:gsub("return 1;", "return 2;"):gsub(old:gsub("%p", "%%%0"), new)
    assert(count > 0)
    local meter = spawn("Meter" .. last_number)
    meter.Count, meter.Dial.High = 50, 20
    return meter, (edited:gsub("@", last_number))
end

local changes = {
    FullyHandled = {
        { "a function's body", "Count += Step", "Count = Count + Step" },
        { "a new plain method", "// more", "int Other() { return 3; }" },
        { "a plain method's signature", "int Helper()", "float Helper(int Unused)" },
        { "a removed plain method", "int Helper() { return 100; }", "" },
        { "lines that move", "UCLASS", "\n\nUCLASS" },
    },
    PartiallyHandled = {
        { "a new class", "// others", "class UNew@ {}" },
        { "a new UFUNCTION", "// more", "UFUNCTION() void Extra() {}" },
        { "a default statement", "= 1.f", "= 2.f" },
        { "metadata", '"Old"', '"New"' },
        { "a class's flags", "(Blueprintable)", "(Blueprintable, NotPlaceable)" },
        { "a parameter's name", "Step", "Stride" },
        { "a parameter's default", "Step = 1", "Step = 2" },
    },
    ErrorNeedFullReload = {
        { "another parent", "AMeter@ : AActor", "AMeter@ : ABase@" },
        { "a removed property", "UPROPERTY() int Spare;", "" },
        { "a property's type", "int Spare", "float32 Spare" },
        { "a property's specifiers", "UPROPERTY() int Spare", "UPROPERTY(Transient) int Spare" },
        { "a new property", "// more", "UPROPERTY() FString Extra;" },
        { "a new plain member", "// more", "bool bExtra;" },
        { "a new member of a struct", "High = 2;", "High = 2; int Extra;" },
        { "a moved member of a struct", "Low = 1; UPROPERTY() int High = 2;", "High = 2; UPROPERTY() int Low = 1;" },
        { "a removed UFUNCTION", "UFUNCTION() void Unused() {}", "" },
        { "a UFUNCTION's signature", "Unused()", "Unused(int Now)" },
        { "a UFUNCTION's specifiers", "UFUNCTION() int Add", "UFUNCTION(BlueprintPure) int Add" },
        { "a new BlueprintEvent", "// more", "UFUNCTION(BlueprintEvent) void Extra() {}" },
        { "the highest of two levels", "// more", "UFUNCTION() void Extra() {} int Added;" },
    },
}

for expected, rows in pairs(changes) do
    for _, row in ipairs(rows) do
        test(("%s is %s, and a full reload takes it"):format(row[1], expected), function()
            local meter, edited = meter_and_edit(row[2], row[3])
            local class, version = meter:get_class(), meter.Version
            local result, message = compile(edited, "soft")
            same({ result, version(meter) }, { expected, expected == "ErrorNeedFullReload" and 1 or 2 })
            same({ ue.find_class(class:get_name()), meter:Add(1) }, { class, 51 })
            assert(expected == "FullyHandled" or message:find("^live%.as:%d+: "), message)
            use(edited)
            local all = ue.find_all("Meter" .. last_number)
            same({ #all, all[1]:Version(), all[1].Count, all[1].Dial.High }, { 1, 2, 51, 20 })
            same(compile(edited, "soft"), "FullyHandled")
            destroy(all[1])
        end)
    end
end

test("a failure at any stage changes nothing", function()
    for _, broken in ipairs({
        "class {", "class UNew@ { TSet<TArray<int>> Nested; }", "class UNew@ { void F() { Missing(); } }",
        "class UNew@ {} int Zero() { return 0; } int Failing = 1 / Zero();",
    }) do
        local meter, edited = meter_and_edit("// others", broken)
        local result, message = compile((edited:gsub("// more", "UPROPERTY() int Extra;")))
        same({ result, meter:Version(), meter:Add(1) }, { "Error", 1, 51 }, broken)
        has(message, "live.as:17:")
        same({ ue.find_class("New" .. last_number), property_of("Meter" .. last_number, "Extra") }, {})
    end
end)

test("an actor ticks, keeps its state over a soft reload, and gains a property in a full one", function()
    local source = [[
        class ABeacon : AActor
        {
            %s
            UPROPERTY() int Flashes;
            TArray<FString> Notes;
            UFUNCTION(BlueprintOverride) void BeginPlay() { Notes.Add("lit"); Print(f"begins {Notes.Num()}"); }
            UFUNCTION(BlueprintOverride) void EndPlay(EEndPlayReason Reason) { Print("ends"); }
            UFUNCTION(BlueprintOverride) void Tick(float Seconds) { Flashes += %s; }
        }]]
    use(source:format("", 1))
    local beacon, watched = spawn("Beacon"), 0
    beacon:K2_SetActorLocation({ X = 7 })
    beacon.Tags = { "Red" }
    ue.watch("Beacon.ReceiveTick", function() watched = watched + 1 end)
    library:RunFrames(3)
    same({ logged(compile, source:format("", 10), "soft") }, { "", "FullyHandled", "" })
    library:RunFrames(2)
    same({ beacon.Flashes, watched }, { 23, 5 })

    local log = logged(use, source:format("UPROPERTY() int Step = 100;", "Step"))
    assert(log:find("ends.*begins 2"), log)
    local new = ue.first("Beacon")
    library:CollectGarbageNow()
    library:RunFrames(1)
    same({ beacon:is_valid(), new.Step, new.Flashes, watched }, { false, 100, 123, 6 })
    same({ new:K2_GetActorLocation().X, test.copy(new.Tags) }, { 7.0, { "Red" } })
    destroy(new)
end)

test("a full reload keeps members by name and type, and repoints references", function()
    local source = [[
        event void FOnSong();
        struct FPerch { %s UPROPERTY() ABird Bird; UPROPERTY() FString Side; }
        class ABird : AActor
        {
            %s
            UPROPERTY() ABird Mate;
            UPROPERTY(DefaultComponent) USceneComponent Wings;
            UPROPERTY() int Songs;
            UFUNCTION() void Sing() { Songs++; }
        }
        class AOwl : ABird {}
        class UAviary
        {
            UPROPERTY() TArray<FPerch> Perches;
            UPROPERTY() TMap<FName, ABird> Named;
            UPROPERTY() TSubclassOf<ABird> Kind;
            UPROPERTY() FOnSong OnSong;
        }]]
    use(source:format("", "UPROPERTY() int Age = 1;"))
    local bird, owl, aviary, native = spawn("Bird"), spawn("Owl"), spawn("Aviary"), spawn("SandboxObject")
    bird.Mate, owl.Mate, owl.Age, owl.Wings.bHiddenInGame = owl, bird, 9, true
    aviary.Perches, aviary.Named.Night, aviary.Kind = { { Bird = owl, Side = "left" } }, owl, owl:get_class()
    aviary.OnSong:add(owl, "Sing")
    native.ActorValue, native.ActorArrayValue, native.WeakValue, native.ObjectValue = owl, { owl }, owl, aviary
    native.ObjectSetValue = { owl, library }

    use(source:format("UPROPERTY() float Height = 2;", 'UPROPERTY() FString Age = "young";'))
    library:CollectGarbageNow()
    owl, aviary = ue.first("Owl"), native.ObjectValue
    same({ #ue.find_all("Bird"), owl.Age, owl.Mate.Mate, owl.Wings:GetOwner() }, { 2, "young", owl, owl })
    same({ owl.Wings.bHiddenInGame, #owl:K2_GetComponentsByClass(owl.Wings:get_class()) }, { true, 1 })
    same(test.copy(aviary.Perches), { { Height = 2.0, Bird = owl, Side = "left" } })
    same({ aviary:get_class(), aviary.Named.Night, aviary.Kind }, { ue.find_class("Aviary"), owl, owl:get_class() })
    same({ native.ActorValue, native.ActorArrayValue[1], native.WeakValue }, { owl, owl, owl })
    same({ #native.ObjectSetValue, native.ObjectSetValue[owl], native.ObjectSetValue[library] }, { 2, true, true })
    aviary.OnSong:broadcast()
    same(owl.Songs, 1)
end)

test("the successor of a rooted object is rooted, and a class of Lua's below a replaced one is named", function()
    use "class UAnchor { UPROPERTY() int Depth; }"
    spawn("Anchor").Depth = 5
    ue.class("Kedge", { parent = "Anchor" })
    has(logged(use, "class UAnchor { UPROPERTY() int Depth; int Weight; }"), "WARNING", "Kedge", "the old Anchor")
    library:CollectGarbageNow()
    same(ue.first("Anchor").Depth, 5)
end)

test("a full reload brings new defaults and enumerators", function()
    local source = "enum ETide { %s } class UBuoy { UPROPERTY() int Depth = %d; UPROPERTY() ETide Tide = ETide::High; }"
    use(source:format("Low, High", 1))
    use(source:format("Low, Mid, High", 2))
    same({ ue.enum("ETide").High, spawn("Buoy").Tide, spawn("Buoy").Depth }, { 2, 2, 2 })
end)

test("a script that is running finishes in its old code", function()
    local source = [[
        class URunner { UFUNCTION() FString Run() { FString Kept = "%s"; Sandbox::EchoInt(0); return Kept + End(); } }
        FString End() { return "%s"; }]]
    use(source:format("old ", "end"))
    local runner = spawn("Runner")
    local hook = ue.watch("SandboxLibrary.EchoInt", function() compile(source:format("new ", "finish"), "soft") end)
    same(runner:Run(), "old end")
    ue.unhook(hook)
    same(runner:Run(), "new finish")
end)

test("soft reloads leak nothing", function()
    local source = 'const FString Word = "word"; class UQuiet { UFUNCTION() FString Say() { return Word + "s"; } }'
    use(source)
    local quiet = spawn("Quiet")
    test.leaks_nothing(function()
        same({ compile(source, "soft"), quiet:Say() }, { "FullyHandled", "words" })
    end)
end)

test("the kind of reload is checked", function()
    raises("unknown kind of reload 'hard'", ue.reload_scripts, "hard")
end)

test("a full reload keeps an enum's value by its name, and a soft one refuses new numbers", function()
    local source = [[enum EGait { %s }
        struct FStep { UPROPERTY() EGait Gait; }
        class UHorse
        {
            UPROPERTY() EGait Gait;
            TArray<FStep> Steps;
            TMap<EGait, EGait> Next;
            UFUNCTION() void Go() { Gait = EGait(1); Steps.SetNum(1); Steps[0].Gait = Gait; Next.Add(Gait, Gait); }
            UFUNCTION() FString Show() { return f"{Gait} {Steps[0].Gait} {Next}"; }
        }]]
    use(source:format("Walk, Run"))
    local holder = spawn("SandboxObject")
    holder.ObjectValue = spawn("Horse")
    holder.ObjectValue:Go()
    local result, message = compile(source:format("Walk, Trot, Run"), "soft")
    same(result, "ErrorNeedFullReload")
    has(message, "live.as:1: EGait: 'Run' has another number")
    use(source:format("Walk, Trot, Run"))
    same(holder.ObjectValue:Show(), "EGait::Run EGait::Run {EGait::Run: EGait::Run}")
    same(compile(source:format("Walk, Trot, Gallop, Leap"), "soft"), "PartiallyHandled")
    use(source:format("Walk, Trot, Gallop, Leap"))
    same(holder.ObjectValue.Gait, ue.enum("EGait").Gallop)
end)

test("a hook follows its target through a full reload, and runs once", function()
    local source = [[
        class USpy { UPROPERTY() int Calls; %s
            UFUNCTION() void Start() { Hook("SandboxLibrary.EchoInt", this, n"Seen"); }
            UFUNCTION() void Seen(UObject Self%s) { Calls++; } }
        class AScout : AActor { UPROPERTY() int Calls; UPROPERTY() USpy Spy;
            UFUNCTION(BlueprintOverride) void BeginPlay() { Hook("SandboxLibrary.EchoInt", this, n"Seen"); }
            UFUNCTION() void Seen(UObject Self) { Calls++; } }]]
    use(source:format("", ""))
    spawn("Scout").Spy = spawn("Spy")
    ue.first("Scout").Spy:Start()
    library:EchoInt(1)
    use(source:format("int More;", ""))
    library:EchoInt(1)
    same({ ue.first("Scout").Calls, ue.first("Scout").Spy.Calls }, { 2, 2 })
    has(logged(use, source:format("", ", FString Unfit")), "WARNING", "EchoInt ends", "cannot hook")
    library:EchoInt(1)
    same({ ue.first("Scout").Calls, ue.first("Scout").Spy.Calls }, { 3, 2 })
    destroy(ue.first("Scout"))
end)

test("a member that points at an asset follows it through a full reload", function()
    local source = [[
        class URules { int Lives; %s }
        asset House of URules { Lives = %d; }
        class UMatch { URules Rules = House;
            UFUNCTION() FString Show() { return f"{Rules == House} {Rules.Lives}"; } }]]
    use(source:format("", 3))
    local holder = spawn("SandboxObject")
    holder.ObjectValue = spawn("Match")
    use(source:format("int Rounds;", 4))
    same(holder.ObjectValue:Show(), "true 4")
end)

test("a default component keeps what has been changed from its actor's defaults, and takes the rest anew", function()
    local source = [[class ALamp : AActor { %s UPROPERTY(DefaultComponent) USceneComponent Bulb;
        default Bulb.bHiddenInGame = %s; }]]
    use(source:format("", true))
    local first, second = spawn("SandboxObject"), spawn("SandboxObject")
    first.ActorValue, second.ActorValue = spawn("Lamp"), spawn("Lamp")
    first.ActorValue.Bulb.bHiddenInGame = false
    use(source:format("int More;", true))
    same({ first.ActorValue.Bulb.bHiddenInGame, second.ActorValue.Bulb.bHiddenInGame }, { false, true })
    use(source:format("int More;", false))
    same(second.ActorValue.Bulb.bHiddenInGame, false)
end)

test("an object that a full reload replaces is inside the successor of its outer", function()
    local source = [[class UDoll { %s UPROPERTY() UDoll Inner;
        UFUNCTION() void Nest() { Inner = NewObject(this, UDoll); }
        UFUNCTION() bool IsWhole() { return Inner.GetOuter() == this; } }]]
    use(source:format(""))
    local holder = spawn("SandboxObject")
    -- The inner one gets the slot of a dead object, before that of its outer.
    local doomed = {}
    for index = 1, 200 do
        doomed[index] = spawn("Actor")
    end
    holder.ObjectValue = spawn("Doll")
    for _, actor in ipairs(doomed) do
        actor:K2_DestroyActor()
    end
    library:CollectGarbageNow()
    holder.ObjectValue:Nest()
    use(source:format("int More;"))
    same(holder.ObjectValue:IsWhole(), true)
end)
