// Try it with `uthunk run --ticks 300 examples/angelscript`.
// In a game, edit Flash and save: the lighthouse keeps its count. Add a property, and it is made anew with its values.

event void FOnFlash(int Count);

class ALighthouse : AActor
{
    UPROPERTY(DefaultComponent, RootComponent) USceneComponent Tower;
    UPROPERTY(DefaultComponent, Attach = Tower) UStaticMeshComponent Lamp;

    UPROPERTY(Category = "Light") float Period = 1.0;
    UPROPERTY(BlueprintReadOnly) int Flashes = 0;
    UPROPERTY() FOnFlash OnFlash;

    float Waited = 0.0;

    UFUNCTION(BlueprintOverride)
    void Tick(float DeltaSeconds)
    {
        Waited += DeltaSeconds;
        if (Waited >= Period)
        {
            Waited -= Period;
            Flash();
        }
    }

    UFUNCTION()
    void Flash()
    {
        Flashes++;
        Print(f"flash {Flashes}");
        OnFlash.Broadcast(Flashes);
    }
}

// A game may have no world yet. There, spawn it from a main.lua, on the event map_loaded.
void Main()
{
    SpawnActor(ALighthouse, FVector(0, 0, 500), FRotator());
}

#if TEST
void Test_FlashesOncePerPeriod(FUnitTest& T)
{
    ALighthouse Lighthouse = SpawnActor(ALighthouse, FVector(), FRotator());
    Lighthouse.Tick(0.6);
    T.AssertEquals(0, Lighthouse.Flashes);
    Lighthouse.Tick(0.6);
    T.AssertEquals(1, Lighthouse.Flashes);
}
#endif
