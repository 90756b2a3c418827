const int Version = 0;

class AMeter : AActor
{
    UPROPERTY() FString Label;
    UPROPERTY() int Shape0;

    UFUNCTION() int GetVersion() { return Version; }
    UFUNCTION() int Sum(USandboxObject Adder, int A, int B) { return Adder.Add(A, B); }

    UFUNCTION()
    FString Join(FString Text)
    {
        TArray<FString> Parts;
        Parts.Add(Sandbox::EchoString(Text));
        Parts.Add(Label);
        Parts = Sandbox::EchoStringArray(Parts);
        return Parts[0] + Parts[1];
    }

    UFUNCTION()
    FString Fail()
    {
        FString Held = Label + Label;
        Throw("on purpose");
        return Held;
    }
}
