-- Each has its fault on the second line, and the message must name the cause.
for cause, source in pairs({
    Missing = "void F() {\nMissing(); }",
    Nowhere = 'class UA { void F() {\nPrint(f"{Nowhere}"); } }',
    Helth = "class UA { void F(ABP_Drone_C Drone) {\nDrone.Helth = 1; } }",
    Absent = "class UA : AActor {\ndefault Absent = 1; }",
    FString = 'class UA {\nint Count = "text"; }',
    FVectr = "class UA {\nFVectr Place; }",
    Tick = "class AA : AActor {\nUFUNCTION(BlueprintOverride) void Tick(FString Seconds) {} }",
    Count = "class AA : AActor {\nUPROPERTY(DefaultComponent) int Count; }",
    Mast = "class AA : AActor {\nUPROPERTY(DefaultComponent, Attach = Mast) USceneComponent Sail; }",
    Hull = "class AA : AActor {\nUPROPERTY(OverrideComponent = Hull) USceneComponent Keel; }",
    UMeshComponent = "class AA : AActor { UPROPERTY(DefaultComponent) UMeshComponent Body; } class AB : AA {\n"
        .. "UPROPERTY(OverrideComponent = Body) USceneComponent Wider; }",
    FLoop = "\nstruct FLoop { FLoop Inner; }",
    AActor = "\nclass AActor {}",
    health = "class UA { UPROPERTY() int Health;\nUPROPERTY() int health; }",
    Twin = "class UA { UFUNCTION() void Twin() {}\nUFUNCTION() void Twin(int A) {} }",
}) do
    test("the error about " .. cause .. " comes once, with its place", function()
        for _, saved in ipairs({ source, "\u{FEFF}" .. source:gsub("\n", "\r\n") }) do
            local result, message = compile(saved)
            same(result, "Error")
            assert(message:find("^live.as:2:%d+: [^\n]*" .. cause .. "[^\n]*\n0 of 1 files compile$"), message)
        end
    end)
end

test("a byte order mark, CRLF and any brace style work", function()
    use("\u{FEFF}UCLASS\r\n(\r\n)\r\nclass\r\nUSaved\r\n  {\r\nUFUNCTION()FString\r\nSay(){return\r\n\"é\";}};")
    same(spawn("Saved"):Say(), "é")
end)

test("UTF-16 works", function()
    use("\xFF\xFE" .. ('class UWide { UFUNCTION() FString Say() { return "\xE9"; } }'):gsub(".", "%0\0"))
    same(spawn("Wide"):Say(), "é")
end)

test("UTF-32 is refused by name, and so is a file that is gone", function()
    has(select(2, compile("\xFF\xFE\0\0i\0\0\0")), "live.as", "UTF-32")
    os.remove("live.as")
    has(select(2, ue.reload_scripts()), "live.as", "No such file")
end)

test("replication specifiers warn, and the function runs here", function()
    has(logged(use, "class ANet : AActor {\nUFUNCTION(Server) void Ask() { Print(\"asked\"); } }"),
        "WARNING", "live.as:2", "Server")
    has(logged(spawn("Net").Ask, spawn("Net")), "asked")
end)

test("an exception is logged with its stack, and the caller gets a zero result", function()
    use [[
        class UFaulty
        {
            void Deep() { TArray<FString> Owned; Owned.Add("held"); Throw("too deep"); }
            void Middle() { FString Owned = "held"; Deep(); }
            UFUNCTION() FString Top(FString Given) { Middle(); return Given; }
            UFUNCTION() int Fine() { return 1; }
        }]]
    local faulty = spawn("Faulty")
    local log, result = logged(faulty.Top, faulty, "given")
    assert(log:find("ERROR.*too deep") and log:find("live.as:3.*live.as:4.*live.as:5"), log)
    has(log, "Deep", "Middle", "Top")
    same({ result, faulty:Fine() }, { "", 1 })
    test.leaks_nothing(function() faulty:Top("given") end)
end)

for cause, body in pairs({
    ["null"] = "AActor None; None.DestroyActor();",
    ["null pointer"] = "AActor None; None.InitialLifeSpan = 1.f;",
    ["zero"] = "int Zero = 0; Zero = 1 / Zero;",
    ["index"] = "TArray<int> List; List.Add(1); List[1] = 2;",
    ["-1"] = "TArray<FString> List; List.RemoveAt(-1);",
    ["limit is 1 gib"] = "TArray<int64> List; List.SetNum(200000000);",
    ["letters"] = 'FString Text = "ab"; while (true) Text += Text;',
    ["key"] = "TMap<int, int> Table; Print(f\"{Table[3]}\");",
    ["abstract"] = "NewObject(this, UActorComponent);",
    ["nosuchfunction"] = 'Hook("Actor.NoSuchFunction", this, n"Run");',
    ["signature"] = 'Hook("SandboxObject.Add", this, n"Unfit");',
    ["overflow"] = "Forever(1);",
    ["deep"] = "Event();",
}) do
    test(body .. " raises an exception", function()
        use(([[class UTrap {
            UFUNCTION() int Run() { %s return 1; }
            UFUNCTION() void Unfit(UObject Self, FString A) {}
            UFUNCTION(BlueprintEvent) void Event() { Event(); } }
            int Forever(int Depth) { return Forever(Depth + 1) + 1; }]]):format(body))
        local trap = spawn("Trap")
        local log, result = logged(trap.Run, trap)
        has(log:lower(), "error", "live.as:", cause)
        assert(#log < 20000, "the log is flooded")
        assert(result == 0 or cause == "deep")
    end)
end

test("a reference to an element outlasts its container's storage", function()
    use [[
        struct FNote { FString Text; void Spread(UBook Book) { Book.Notes.SetNum(50); Text += "!"; } }
        class UBook
        {
            TArray<FNote> Notes;
            TArray<FString> Lines;
            FString Change(FString& Line, int Way)
            {
                if (Way == 0) Lines.SetNum(50);
                if (Way == 1) Lines.Empty();
                if (Way == 2) Lines = TArray<FString>();
                if (Way == 3) Lines.RemoveAt(0);
                Line += "!";
                return Line;
            }
            UFUNCTION() FString Write(int Way)
            {
                Lines.Empty();
                Lines.Add("a");
                Lines.Add("b");
                FString Changed = Change(Lines[1], Way);
                return Changed + (Lines.IsEmpty() ? FString() : Lines[0]);
            }
            UFUNCTION() FString Copy()
            {
                Notes.Empty();
                Notes.SetNum(1);
                Notes[0].Text = "kept";
                Notes[0].Spread(this);
                TMap<int, FString> Pages;
                Pages.Add(0, Notes[0].Text);
                for (int Page = 1; Page < 70; Page++)
                    Pages.FindOrAdd(Page) = Pages[Page - 1];
                return Pages[69];
            }
            UFUNCTION() int Churn()
            {
                int Sum = 0;
                for (int Round = 0; Round < 10000; Round++) { TArray<int> One; One.Add(1); Sum += One[0]; }
                return Sum;
            }
        }]]
    local book = spawn("Book")
    test.leaks_nothing(function()
        same({ book:Write(0), book:Write(1), book:Write(2), book:Copy() }, { "b!a", "b!", "b!", "kept!" })
    end)
    test.leaks_nothing(function() same(book:Churn(), 10000) end)
    same(book:Write(3), "b!b!")
end)

test("recursion through Lua ends in an error", function()
    use "class UMirror { UFUNCTION() int Look() { return Sandbox::EchoInt(1); } }"
    local mirror = spawn("Mirror")
    ue.watch("SandboxLibrary.EchoInt", function() mirror:Look() end)
    has(logged(mirror.Look, mirror), "ERROR")
end)

test("a tick that keeps failing neither stops the game nor floods the log", function()
    use [[class ALimp : AActor { UPROPERTY() int Steps;
        UFUNCTION(BlueprintOverride) void Tick(float Seconds) { Steps++; Throw("limps"); } }]]
    local limp = spawn("Limp")
    local _, count = logged(library.RunFrames, library, 90):gsub("limps", "")
    same({ limp.Steps, count }, { 90, 12 }) -- the first nine, and then each power of two
    destroy(limp)
end)

test("a call on another thread does not run the script", function()
    use "class UShy { UPROPERTY() int Calls; UFUNCTION() void Call() { Calls++; } }"
    local shy = spawn("Shy")
    same({ library:CallOnWorkerThread(shy, "Call"), shy.Calls }, { true, 0 })
end)

test("a type's name has a limit, and a template's has none", function()
    local source = [[enum E@ { One } struct F@x { int Count = 4; }
        class ULongNamed { TMap<E@, F@x> Table; TArray<F@x> List; UFUNCTION() int Run() {
            Table.FindOrAdd(E@::One); Table.GetValues(List);
            for (auto Entry : Table) { return Entry.Value.Count + List[0].Count; }
            return 0; } }]]
    use((source:gsub("@", ("L"):rep(97))))
    same(spawn("LongNamed"):Run(), 8)
    has(select(2, compile((source:gsub("@", ("L"):rep(98))))), "live.as:1:", "limit of 99 letters")
end)

test("a script cannot name an event graph to the engine", function()
    use [[
        class UStarter
        {
            UFUNCTION() void Start(UObject Target, FName Name) { Sandbox::CallOnWorkerThread(Target, Name); }
        }]]
    local starter = spawn("Starter")
    has(logged(starter.Start, starter, spawn("BP_Probe_C"), "ExecuteUbergraph_BP_Probe"), "names an event graph")
end)
