use [[
    event void FOnCall(int Floor, FString Who);
    delegate int FPrice(int Floors);

    class ULift
    {
        UPROPERTY() FOnCall OnCall;
        UPROPERTY() FPrice Price;
        UPROPERTY() FString Calls;

        UFUNCTION() void Note(int Floor, FString Who) { Calls += f"{Who}{Floor} "; }
        UFUNCTION() void NoteAgain(int Floor, FString Who) { Calls += "again "; }
        UFUNCTION() void Unfit(float Floor, FString Who) {}
        void Plain(int Floor, FString Who) {}
        UFUNCTION() int Triple(int Floors) { return 3 * Floors; }

        UFUNCTION() void Add(UObject Target, FName Name) { OnCall.AddUFunction(Target, Name); }
        UFUNCTION() void Remove(UObject Target, FName Name) { OnCall.Unbind(Target, Name); }
        UFUNCTION() void RemoveAll(UObject Target) { OnCall.UnbindObject(Target); }
        UFUNCTION() void Clear() { OnCall.Clear(); Price.Clear(); }
        UFUNCTION() FString Bound() { return f"{OnCall.IsBound()} {Price.IsBound()}"; }
        UFUNCTION() void Call(int Floor) { OnCall.Broadcast(Floor, "me"); }
        UFUNCTION() void CallCopies()
        {
            FOnCall Copy = OnCall;
            FOnCall Assigned;
            Assigned.Broadcast(0, "none");
            Assigned = Copy;
            OnCall.Clear();
            Copy.Broadcast(1, "copy");
            Assigned.Broadcast(2, "assigned");
        }

        UFUNCTION() void Bind(UObject Target, FName Name) { Price.BindUFunction(Target, Name); }
        UFUNCTION() int Ask(int Floors) { return Price.Execute(Floors); }
        UFUNCTION() int AskIfBound(int Floors) { return Price.ExecuteIfBound(Floors); }
        UFUNCTION() int AskAtOnce(int Floors) { return FPrice(this, n"Triple").Execute(Floors); }
        UFUNCTION() UObject PriceTarget(FName&out Name) { Name = Price.GetFunctionName(); return Price.GetUObject(); }

        UFUNCTION() void Ping(int Value) { Calls += f"ping{Value} "; }
        UFUNCTION() void Follow(USandboxObject Source) { Source.OnPing.AddUFunction(this, n"Ping"); }
    }]]

test("an event calls each of its targets", function()
    local lift, other = spawn("Lift"), spawn("Lift")
    same(logged(lift.Call, lift, 0), "", "the log of an unbound broadcast")
    lift:Add(lift, "Note")
    lift:Add(other, "Note")
    lift:Add(other, "NoteAgain")
    lift:Call(1)
    lift:Remove(other, "Note")
    lift:Call(2)
    lift:RemoveAll(other)
    lift:Call(3)
    same({ lift.Calls, other.Calls, lift:Bound() }, { "me1 me2 me3 ", "me1 again again ", "true false" })
    lift:Clear()
    same(lift:Bound(), "false false")
end)

test("an event is copied and assigned", function()
    local lift = spawn("Lift")
    lift:Add(lift, "Note")
    lift:CallCopies()
    same(lift.Calls, "copy1 assigned2 ")
    test.leaks_nothing(function()
        lift:Add(lift, "Note")
        lift:CallCopies()
    end)
end)

test("an event is a multicast delegate with a signature, which Lua can use", function()
    local lift, heard = spawn("Lift"), nil
    lift.OnCall:add(ue.delegate(lift.OnCall, function(_, ...) heard = { ... } end))
    lift:Call(7)
    same(heard, { 7, "me" })
    lift:Add(lift, "Note")
    lift.OnCall:broadcast(8, "lua")
    same(lift.Calls, "lua8 ")
end)

test("a target that is gone is skipped", function()
    local lift, other = spawn("Lift"), spawn("Lift")
    lift:Add(other, "Note")
    lift:Add(lift, "Note")
    lift:Bind(other, "Triple")
    library:Release(other)
    library:CollectGarbageNow()
    lift:Call(1)
    same({ other:is_valid(), lift.Calls, lift:Bound() }, { false, "me1 ", "true false" })
end)

test("a script binds the engine's events", function()
    local lift, source = spawn("Lift"), spawn("SandboxObject")
    lift:Follow(source)
    source:FirePing(4)
    same(lift.Calls, "ping4 ")
end)

test("a delegate has one target, and returns its result", function()
    local lift = spawn("Lift")
    same({ logged(lift.AskIfBound, lift, 2) }, { "", 0 })
    lift:Bind(library, "EchoInt")
    same(lift:Ask(2), 2)
    lift:Bind(lift, "Triple")
    same({ lift:Ask(2), lift:AskIfBound(3), lift:AskAtOnce(4), lift:Bound() }, { 6, 9, 12, "false true" })
    same({ lift:PriceTarget() }, { lift, "Triple" })
    same(lift.Price, { object = lift, func = "Triple" })
    lift:Clear()
    has(logged(lift.Ask, lift, 1), "ERROR", "bound")
end)

test("binding what is missing, does not fit or is no UFUNCTION is an error", function()
    local lift = spawn("Lift")
    for _, name in ipairs({ "Missing", "Unfit", "Plain" }) do
        has(logged(lift.Add, lift, lift, name), "ERROR", name, "live.as:16")
        has(logged(lift.Bind, lift, lift, name), "ERROR", name)
    end
    has(logged(lift.Add, lift, nil, "Note"), "ERROR", "null")
    same(lift:Bound(), "false false")
end)
