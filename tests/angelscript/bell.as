event void FOnRung(AActor Bell, int Count);
struct FTally { UPROPERTY() int Count = 0; void Bump() { Count++; } }
class ABell : AActor
{
    UPROPERTY(DefaultComponent, RootComponent) USceneComponent Frame;
    UPROPERTY(DefaultComponent, Attach = Frame) UStaticMeshComponent Clapper;
    default Clapper.bHiddenInGame = true;
    UPROPERTY() FOnRung OnRung;
    FTally Tally;
    UFUNCTION(BlueprintOverride) void BeginPlay() { OnRung.AddUFunction(this, n"Report"); }
    UFUNCTION() void Ring() { Tally.Bump(); OnRung.Broadcast(this, Tally.Count); }
    UFUNCTION() void Report(AActor Bell, int Count) { Print(f"{Bell} rang {Count} times"); }
}
