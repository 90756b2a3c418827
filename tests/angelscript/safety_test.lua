-- What must give the right result or an error, and never a wrong one.

for name, change in pairs({ Add = "Add(9)", RemoveAt = "RemoveAt(0)", Empty = "Empty()" }) do
    test("a loop raises an exception when its body calls " .. name, function()
        use(([[class UHerd { TArray<int> Heads; UFUNCTION() int Run(bool bLeaves) {
            Heads.SetNum(3);
            for (int Head : Heads) { Heads.%s; if (bLeaves) break; }
            return 1; } }]]):format(change))
        local herd = spawn("Herd")
        local log, result = logged(herd.Run, herd, false)
        has(log, "live.as:3", "changed")
        same({ result, herd:Run(true) }, { 0, 1 })
    end)
end

test("a loop raises an exception when its array is filled anew", function()
    use [[class UCutter { UFUNCTION() void Run() {
        TArray<FString> Parts; "a,b".ParseIntoArray(Parts, ",");
        for (FString Part : Parts) "c,d".ParseIntoArray(Parts, ","); } }]]
    local cutter = spawn("Cutter")
    has(logged(cutter.Run, cutter), "live.as:3", "changed")
end)

test("a reference follows its element, or raises an exception, when Lua changes the array", function()
    use [[class UShelf
        {
            UPROPERTY() TArray<FString> Books;
            UFUNCTION(BlueprintEvent) void Tidy() {}
            void Mark(FString& Book) { Tidy(); Book += "!"; }
            UFUNCTION() void Run() { Mark(Books[1]); }
        }]]
    local shelf, change = spawn("Shelf"), nil
    local hook = ue.watch("Shelf.Tidy", function() change() end)
    shelf.Books = { "a", "b" }
    change = function()
        for _ = 1, 200 do shelf.Books[#shelf.Books + 1] = "c" end
    end
    shelf:Run()
    same({ shelf.Books[1], shelf.Books[2], shelf.Books[3] }, { "a", "b!", "c" })
    change = function() shelf.Books = { "x" } end
    has(logged(shelf.Run, shelf), "live.as:5", "reference")
    same(test.copy(shelf.Books), { "x" })
    ue.unhook(hook)
end)

test("a collection leaves a script's locals alone", function()
    use [[class UPet { int Age = 4; }
        class UKeeper { UFUNCTION() int Run() {
            UPet Lone = NewObject(nullptr, UPet);
            TArray<UPet> Many; Many.Add(NewObject(nullptr, UPet));
            Sandbox::CollectGarbageNow();
            return IsValid(Lone) && IsValid(Many[0]) ? Lone.Age + Many[0].Age : 0; } }]]
    same(ue.new_object("Keeper", { flags = ue.flags.RootSet }):Run(), 8)
end)

test("each instance has its own copy of what an initial value makes", function()
    use [[class UPouch { UPROPERTY() int Coins = 2; }
        class AMiser : AActor
        {
            UPROPERTY() UPouch Pouch = NewObject(this, UPouch);
            UPROPERTY(DefaultComponent) USceneComponent Root;
            UPROPERTY() USceneComponent Alias;
            default Alias = Root;
        }]]
    local first, second = spawn("Miser"), spawn("Miser")
    first.Pouch.Coins = 9
    same({ second.Pouch.Coins, second.Pouch:get_outer() == second, second.Alias == second.Root }, { 2, true, true })
end)

test("sets and the keys of maps hold the instance's own copies too", function()
    use [[class UToken {}
        class UPurse
        {
            UToken Token = NewObject(this, UToken);
            TSet<UToken> Held;
            TMap<UToken, FString> Labels;
            default Held.Add(Token);
            default Labels.Add(Token, "mine");
            UFUNCTION() FString Run() { return f"{Held.Contains(Token)} {Held.Num()} {Labels[Token]} {Labels.Num()}"; }
        }]]
    same(spawn("Purse"):Run(), "true 1 mine 1")
end)

test("ensure logs once and goes on, and check raises an exception", function()
    use [[class UDoubter { UFUNCTION() int Run(bool bChecks) {
        for (int Round = 0; Round < 3; ++Round) if (ensure(false, "doubted")) return 1;
        check(!bChecks, "refuted");
        return 2; } }]]
    local doubter = spawn("Doubter")
    local log, result = logged(doubter.Run, doubter, false)
    same({ select(2, log:gsub("doubted", "")), result }, { 1, 2 })
    has(logged(doubter.Run, doubter, true), "live.as:3", "refuted")
end)

test("Lua gets a function's default arguments", function()
    use [[class UGreeter { UFUNCTION() FString Greet(int Times = 2, FString Name = "you", FVector At = FVector(1, 2, 3))
        { return f"{Times} {Name} {At.Z :.0}"; } }]]
    local greeter = spawn("Greeter")
    for _ = 1, 300 do -- until the call is compiled
        same({ greeter:Greet(), greeter:Greet(0, "me") }, { "2 you 3", "0 me 3" })
    end
end)

test("an override has the event's default arguments, and a replaced function has none", function()
    local source = [[class UBell { %s UFUNCTION(BlueprintEvent) int Ring(int Times = 3) { return Times; } }
        class ULoudBell : UBell { UFUNCTION(BlueprintOverride) int Ring(int Times) { return 2 * Times; } }]]
    use(source:format(""))
    same(spawn("LoudBell"):Ring(), 6)
    local old = ue.new_object(ue.class("OldBell", { parent = "Bell" }), { flags = ue.flags.RootSet })
    use(source:format("int Size;"))
    same({ old:Ring(), spawn("LoudBell"):Ring() }, { 0, 6 })
end)

test("a struct that Lua gets as an output has its initial values", function()
    use [[struct FOrder { UPROPERTY() int Count = 5; UPROPERTY() FString Dish; }
        class UWaiter { UFUNCTION() void Take(FOrder&out Order) { Order.Dish = "soup"; } }]]
    local order = spawn("Waiter"):Take()
    same({ order.Count, order.Dish }, { 5, "soup" })
end)

for cause, source in pairs({
    ["just that class"] = "void Set(AActor& A) {} void F(APawn Pawn) {\nSet(Pawn); }",
    ["member of a copy"] = "struct FA { int X; } FA GetA() property { return FA(); } void Set(int& X) {}"
        .. " void F() {\nSet(A.X); }",
    ["private"] = "class UA { private int X; } void F(UA A) {\nA.X = 1; }",
    ["protected"] = "class UA { protected void G() {} } void F(UA A) {\nA.G(); }",
    ["read%-only"] = "class UA { access Inner = private, * (readonly); access:Inner int X; }"
        .. " int F(UA A) { int Y = A.X;\nA.X = 1; return Y; }",
    ["override"] = "class UA {} class UB : UA {\nvoid G() override {} }",
    ["final"] = "class UA { void G() final {} } class UB : UA {\nvoid G() {} }",
    ["GAS plugin"] = "\nclass UA : UAngelscriptAttributeSet {}",
}) do
    test("an error says '" .. cause .. "'", function()
        local message = select(2, compile(source))
        assert(message:find("^live.as:2:%d+: [^\n]*" .. cause .. "[^\n]*\n0 of 1 files compile$"), message)
    end)
end
