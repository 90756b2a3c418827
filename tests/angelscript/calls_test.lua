-- Calls between scripts, the engine and Lua.

local script_types = {
    Int8 = "int8", Int16 = "int16", Int = "int", Int64 = "int64", Byte = "uint8", UInt16 = "uint16", UInt32 = "uint",
    UInt64 = "uint64", Float = "float32", Double = "float", Bool = "bool", Name = "FName", String = "FString",
    Text = "FText", Vector = "FVector", Transform = "FTransform", ByteEnum = "ESandboxColor", Enum8 = "ESandboxEnum8",
    Enum32 = "ESandboxEnum32", Object = "UObject", Actor = "AActor", Class = "UClass", Plain = "FSandboxPlain",
    Owning = "FSandboxOwning", Array = "TArray<int>", StringArray = "TArray<FString>", BoolArray = "TArray<bool>",
    VectorArray = "TArray<FVector>", ActorArray = "TArray<AActor>", OwningArray = "TArray<FSandboxOwning>",
    Map = "TMap<FName, int>", Set = "TSet<int>",
}

for kind, type in pairs(script_types) do
    test(type .. " goes through a script to the engine and back, by each route", function()
        use((([[
            class UEcho@K
            {
                UFUNCTION() @T Echo(@T Value) { return Sandbox::Echo@K(Value); }
                UFUNCTION() void Copy(@T From, @T&out To) { Sandbox::Copy@K(From, To); }
                UFUNCTION() void Swap(@T& A, @T& B) { Sandbox::Swap@K(A, B); }
            }]]):gsub("@(.)", { K = kind, T = type })))
        local object, first, second = spawn("Echo" .. kind), kinds[kind][2], kinds[kind][3]
        test.each_route(object, "Echo", function(echo, route) same(echo(object, first), first, route) end)
        test.each_route(object, "Copy", function(copy, route) same(copy(object, second), second, route) end)
        test.each_route(object, "Swap", function(swap, route)
            same({ swap(object, first, second) }, { second, first }, route)
        end)
        test.leaks_nothing(function() object:Swap(object:Echo(first), object:Copy(second)) end)
    end)
end

test("an override runs when the engine raises the event", function()
    use [[
        class AClock : AActor
        {
            UPROPERTY() FString Events;
            UPROPERTY() float Time;
            UFUNCTION(BlueprintOverride) void BeginPlay() { Events += "begin "; }
            UFUNCTION(BlueprintOverride) void Tick(float DeltaSeconds) { Time += DeltaSeconds; }
            UFUNCTION(BlueprintOverride) void EndPlay(EEndPlayReason Reason) { Print(f"{Events}{Reason :n}"); }
            UFUNCTION() void Stop() { DestroyActor(); }
        }]]
    local clock = spawn("Clock")
    library:RunFrames(2)
    same(clock.Time, 2 * ("f"):unpack(("f"):pack(1 / 60)), "a 32-bit input, widened")
    has(logged(clock.Stop, clock), "begin Destroyed")
    same(clock:is_valid(), false)
end)

test("a function without parameters, and one with many", function()
    use [[
        class UMixer
        {
            UPROPERTY() int Count;
            UFUNCTION() void Bump() { Count++; }
            UFUNCTION()
            FString Mix(int8 A, float B, bool C, FString D, FName E, AActor F, FVector G, int64 H, float32 I, FString J)
            {
                return Sandbox::Mix(A, B, C, D, E, F, G, H, I, J);
            }
            int Scaled(int Value, int Factor = 2, int Extra = 0) { return Value * Factor + Extra; }
            UFUNCTION() int Named() { return Scaled(5, Extra = 1); }
        }]]
    local mixer, routes = spawn("Mixer"), 0
    test.each_route(mixer, "Bump", function(bump)
        bump(mixer)
        routes = routes + 1
    end)
    same(mixer.Count, routes)
    test.each_route(mixer, "Mix", function(mix)
        same(mix(mixer, -1, 2.5, true, "d", "Elm", nil, { X = 1, Y = 2, Z = 3 }, 4, 0.5, "j"),
            "-1|2.5|true|d|Elm|None|1,2,3|4|0.5|j")
    end)
    same(mixer:Named(), 11)
end)

test("scripts use the engine's functions and properties by their short names", function()
    use [[
        class UUser
        {
            UFUNCTION() float Move(AActor Actor)
            {
                FHitResult Hit;
                Actor.SetActorLocation(FVector(1, 2, 3) * 2, false, Hit, false);
                Actor.bHidden = true;
                return Actor.ActorLocation.Y + Actor.GetActorLocation().Z;
            }
            UFUNCTION() float32 Hurt(ABP_Drone_C Drone) { Drone.Health = 50.f; return Drone.TakeHit(8.f); }
            UFUNCTION() APlayerController Player() { return Gameplay::GetPlayerController(0); }
            UFUNCTION() bool Valid(UObject Object) { return System::IsValid(Object); }
        }]]
    local user, drone = spawn("User"), library:SpawnDrone()
    same({ user:Move(drone), drone.bHidden, drone.bCanBeDamaged }, { 10.0, true, true })
    same({ user:Hurt(drone), user:Player() }, { 42.0, ue.first("PlayerController") })
    same({ user:Valid(drone), user:Valid(nil) }, { true, false })
end)

local scale = [[
    class UScale
    {
        UFUNCTION() int Twice(int Value) { return 2 * Value; }
        UFUNCTION(BlueprintEvent) int Weigh(int Value) { return Value + 1; }
        UFUNCTION() int Read(int Value) { return Weigh(Value); }
    }]]

test("Lua hooks a script's function", function()
    use(scale)
    local object, seen = spawn("Scale"), {}
    ue.watch("Scale.Twice", function(self, value) seen = { self, value } end)
    ue.hook("Scale.Twice", function(_, args) args.Value = args.Value + 1 end)
    ue.hook_post("Scale.Twice", function(_, _, result) return result + 100 end)
    test.each_route(object, "Twice", function(twice, route) same(twice(object, 4), 110, route) end)
    same(seen, { object, 4 })
    ue.hook("Scale.Weigh", function() return true, -5 end)
    same(object:Read(1), -5)
end)

test("a Lua class overrides a script's event", function()
    use(scale)
    local class = ue.class("FineScale", { parent = "Scale", events = { Weigh = function(_, value) return -value end } })
    same({ spawn("Scale"):Read(3), ue.new_object(class):Read(3) }, { 4, -3 })
end)

test("a script calls Lua's functions, and Lua's hooks see its calls", function()
    ue.class("Abacus", {
        properties = { { "Beads", "int", default = 3 } },
        functions = { Spell = { params = { { "Count", "int" } }, returns = "string", body = function(_, count)
            return ("o"):rep(count)
        end } },
    })
    use [[
        class UBigAbacus : UAbacus
        {
            UFUNCTION() FString Show(USandboxObject Adder) { return Spell(Adder.Add(Beads, 1)); }
        }]]
    local abacus, adder = spawn("BigAbacus"), spawn("SandboxObject")
    same(abacus:Show(adder), "oooo")
    ue.hook("SandboxObject.Add", function(_, args) args.B = -1 end)
    same(abacus:Show(adder), "oo")
end)

test("a script hooks the engine's functions and Lua's", function()
    ue.define("SandboxObject", "Greet", { params = { { "Who", "string" } } }, function() end)
    use [[
        class UListener
        {
            UPROPERTY() FString Heard;
            UFUNCTION() int Listen(FString Function, FName Handler) { return Hook(Function, this, Handler); }
            UFUNCTION() void Leave(int Id) { Unhook(Id); }
            UFUNCTION() void OnAdd(UObject Self, int A) { Heard += f"{Cast<USandboxObject>(Self).Tag}+{A} "; }
            UFUNCTION() void OnGreet(UObject Self, FString Who) { Heard += Who; }
        }]]
    local listener, object = spawn("Listener"), spawn("SandboxObject")
    local ids = { listener:Listen("SandboxObject.Add", "OnAdd"), listener:Listen("SandboxObject.Greet", "OnGreet") }
    for _ = 1, 2 do
        same(object:Add(2, 3), 5)
        object:Greet("you")
        same(listener.Heard, "7+2 you")
        listener:Leave(ids[1])
        listener:Leave(ids[2])
    end
end)

test("a mixin is a method of its first parameter's type", function()
    use [[
        mixin int Tagged(const AActor Self, int Bonus = 100) { return Self.Tags.Num() + Bonus; }
        mixin void Flatten(FVector& Self) { Self.Z = 0; }
        mixin FString Twice(FString Self) { return Self + Self; }
        class AMixed : APawn {
            default Tags.Add(n"One");
            UFUNCTION() FString Run(AActor Other) {
                FVector Place(1, 2, 3);
                Place.Flatten();
                return f"{Tagged()} {Other.Tagged(Bonus = 5)} {Place.Z} " + "ab".Twice();
            }
        }]]
    local mixed = spawn("Mixed")
    same(mixed:Run(mixed), "101 6 0 abab")
    destroy(mixed)
    has(select(2, compile("\nmixin void Wrong(int Self) {}")), "live.as:2:12: the first parameter of a mixin")
end)

test("a global constant may name a class that is made with it", function()
    use [[
        const TSubclassOf<AActor> Kind = ALateKind;
        const FString Title = f"{ALateKind::StaticClass()}";
        class ALateKind : AActor { UPROPERTY() TSubclassOf<AActor> Own = Kind; UPROPERTY() FString Named = Title; }]]
    local defaults = ue.find_class("LateKind"):get_default()
    same({ defaults.Own == ue.find_class("LateKind"), defaults.Named }, { true, "LateKind" })
end)

test("numbers, booleans and enums start at zero, as locals and as outputs", function()
    use [[enum ESide { Port, Starboard }
        void Skip(int&out Count, bool&out bFound, ESide&out Side) {}
        class UBlank { UFUNCTION() FString Run() {
            FString Text;
            for (int Round = 0; Round < 2; Round++)
            {
                int Sum, Other = 1, Last; float Part; float32 Small; bool bSeen; ESide Side;
                Text += f"{Sum}{Other}{Last}{Part == 0}{Small == 0}{bSeen}{Side:n} ";
                Sum = 5; Last = 6; Part = 7; Small = 8; bSeen = true; Side = ESide::Starboard;
                Skip(Sum, bSeen, Side);
                Text += f"{Sum}{bSeen}{Side:n} ";
                Sum = 5; bSeen = true; Side = ESide::Starboard;
            }
            return Text; } }]]
    same(spawn("Blank"):Run(), ("010truetruefalsePort 0falsePort "):rep(2))
end)

test("Min, Max, Clamp and Abs give the widest of their operands' types", function()
    use [[class UMixer { UFUNCTION() FString Run() {
        float Half = 0.5; float32 Small = 0.25; int64 Big = 5000000000; uint8 Byte = 7; TArray<int64> List;
        List.Add(Big);
        int Whole = Math::Clamp(Byte, 0, 5);
        return f"{Math::Clamp(Half, 0, 1)} {Math::Max(0, Small)} {Math::Clamp(2, 0, Half)} {Math::Min(Byte, Half)} " +
            f"{Math::Max(Big, 1)} {Math::Abs(-Big)} {Math::Min(List[0] + 1, 6000000000)} {Math::Max(List[0], Byte)} " +
            f"{Whole} {Math::Max(Byte, Byte)} {Math::Max(7, 1) / 2}"; } }]]
    same(spawn("Mixer"):Run(), "0.5 0.25 0.5 0.5 5000000000 5000000000 5000000001 5000000000 5 7 3")
end)

test("a loop stays with its array when the body changes the way to it", function()
    local source = [[struct FRow { TArray<int> Cells; }
        class UWalker { TArray<FRow> Rows; int At; UFUNCTION() FString Run() {
            Rows.SetNum(3); Rows[0].Cells.Add(1); Rows[0].Cells.Add(2);
            FString Text; int Row = 0;
            for (%s Cell : Rows[%s].Cells) { Text += Cell; %s; }
            return Text; } }]]
    for _, step in ipairs({ "Row++", "++Row", "Row = 1", "Row += 1", "++At", "At = 2" }) do
        use(source:format("int", step:match("%a+"), step))
        same(spawn("Walker"):Run(), "12")
    end
    use(source:format("int&", "Row", "Row++"))
    same(spawn("Walker"):Run(), "12")
end)

test("a struct may have its own ==", function()
    use [[struct FTicket { int Id; int Uses; bool opEquals(FTicket Other) const { return Id == Other.Id; } }
        class UGate { UFUNCTION() bool Run() { FTicket A; FTicket B; B.Uses = 1; return A == B; } }]]
    same(spawn("Gate"):Run(), true)
end)

test("an element that removes itself can still use its members", function()
    use [[
        struct FQuest
        {
            FString Name;
            FText Title;
            FString Finish(UDiary Diary, bool bListed)
            {
                if (bListed) Diary.List.RemoveAt(0); else Diary.Quests.Remove(1);
                Name += "!";
                return Name + Title.ToString();
            }
        }
        struct FMark { FName Name; int Count; FName Erase(UDiary Diary) { Diary.Marks.Remove(1); return Name; } }
        struct FLine { FString Text; int Erase(UDiary Diary) { Diary.Lines.Remove(1); return Text.Len(); } }
        class UDiary
        {
            TArray<FQuest> List; TMap<int, FQuest> Quests; TMap<int, FMark> Marks; TMap<int, FLine> Lines;
            UFUNCTION() FString Run()
            {
                FQuest Quest; Quest.Name = "name"; Quest.Title = FText::FromString("title");
                List.Add(Quest); Quests.Add(1, Quest);
                Marks.FindOrAdd(1).Name = n"Blaze"; Lines.FindOrAdd(1).Text = "line";
                FString Seen = List[0].Finish(this, true) + " " + Quests[1].Finish(this, false);
                Seen += f" {Marks[1].Erase(this)} {Lines[1].Erase(this)}";
                return Seen + f" {List.Num() + Quests.Num() + Marks.Num() + Lines.Num()}";
            }
        }]]
    local diary = spawn("Diary")
    test.leaks_nothing(function() same(diary:Run(), "name!title name!title Blaze 4 0") end)
end)

test("a script's variables outlast a collection, and what it stores in a native default object stays", function()
    use [[
        class UHoarder
        {
            UFUNCTION() bool Hold(UClass Type)
            {
                UObject Local = NewObject(this, Type);
                Sandbox::CollectGarbageNow();
                Cast<USandboxObject>(Type.GetDefaultObject()).ObjectValue = Local;
                return System::IsValid(Local);
            }
        }]]
    local hoarder, class = spawn("Hoarder"), ue.find_class("SandboxObject")
    assert(hoarder:Hold(class))
    local held = class:get_default().ObjectValue
    library:CollectGarbageNow()
    assert(held:is_valid())
    class:get_default().ObjectValue = nil
end)
