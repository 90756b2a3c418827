// Components, a struct with a method, and an event.
struct FTakings
{
    UPROPERTY() int Coins = 10;
    int Charge(int Fare) { Coins += Fare; return Coins; }
}

event void FOnPassed(int Coins, AActor Gate);

class ATurnstile : AActor
{
    UPROPERTY() FOnPassed OnPassed;
    FTakings Takings;

    UPROPERTY(DefaultComponent, RootComponent) USceneComponent Post;
    UPROPERTY(DefaultComponent, Attach = Post) UStaticMeshComponent Arm;
    default Arm.bHiddenInGame = true;

    UFUNCTION()
    void Pass(int Fare) { OnPassed.Broadcast(Takings.Charge(Fare), this); }

    UFUNCTION()
    void Announce(int Coins, AActor Gate) { Print(f"{Coins} coins in {Gate}"); }

    UFUNCTION(BlueprintOverride)
    void BeginPlay() { OnPassed.AddUFunction(this, n"Announce"); }
}
