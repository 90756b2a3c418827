UENUM() enum EWeather { Clear, Rain = 5, Storm }

USTRUCT()
struct FForecast
{
    UPROPERTY() EWeather Weather = EWeather::Rain;
    UPROPERTY() FString Place = "coast";
    UPROPERTY() TArray<int> Hours;
    UPROPERTY() UObject Source;
    int Total() const { int Sum = 0; for (int Hour : Hours) Sum += Hour; return Sum; }
}

// UCLASS() class UInComment {}
class USample
{
    UPROPERTY() int8 Tiny = -8;
    UPROPERTY() uint8 Byte = 200;
    UPROPERTY() int16 Short = -300;
    UPROPERTY() int Whole = 7;
    UPROPERTY() int64 Long = 5000000000;
    UPROPERTY() bool bFlag = true;
    UPROPERTY() float32 Narrow = 0.5f;
    UPROPERTY() float Wide = 0.1;
    UPROPERTY() FString String = "UPROPERTY() é";
    UPROPERTY() FName Label = n"Crate_3";
    UPROPERTY() FText Text = FText::FromString("shown");
    UPROPERTY() FVector Place = FVector(1, 2, 3);
    UPROPERTY() EWeather Weather = EWeather::Storm;
    UPROPERTY() FForecast Forecast;
    UPROPERTY() TSubclassOf<AActor> Kind = AStation;
    UPROPERTY() TArray<FForecast> Forecasts;
    UPROPERTY() TMap<FName, int> Counts;
    UPROPERTY() TSet<int> Seen;
    UPROPERTY() TWeakObjectPtr<UObject> Weak;
    UPROPERTY() TSoftObjectPtr<UObject> Soft;
    UPROPERTY(VisibleAnywhere, BlueprintReadOnly, Transient, SaveGame) int Guarded;
    int Private;

    UFUNCTION() int Sum() { return Whole + Forecast.Total() + Counts.Num() + Seen.Num(); }
    UFUNCTION() void Grow() { Forecasts.Add(FForecast()); Counts.Add(n"a", 2); Seen.Add(4); Place.X += 1; }
    UFUNCTION() UObject Watched() { return Weak.Get(); }
    UFUNCTION(BlueprintPure) int Pure() const { return Private; }
    UFUNCTION(NotBlueprintCallable) void Inner() {}
    UFUNCTION(BlueprintEvent) void Event() {}
}

class UHolder
{
    UPROPERTY() USample Sample = Heavy;
    UObject Single;
    TArray<UObject> List;
    TMap<int, UObject> Table;
    FForecast Forecast;

    UFUNCTION()
    TArray<UObject> Fill()
    {
        TArray<UObject> Made;
        for (int Index = 0; Index < 4; Index++)
            Made.Add(NewObject(this, USandboxObject));
        Single = Made[0];
        List.Add(Made[1]);
        Table.Add(1, Made[2]);
        Forecast.Source = Made[3];
        return Made;
    }

    UFUNCTION() void Drop() { Single = nullptr; List.Empty(); Table.Empty(); Forecast.Source = nullptr; }
    UFUNCTION() void Hold(UObject Object) { Single = Object; List.Add(Object); }
    UFUNCTION() int Nulls() { return (Single == nullptr ? 1 : 0) + (List[0] == nullptr ? 1 : 0); }
}

UCLASS(NotPlaceable, Meta = (ToolTip = "A mast"))
class AStation : AActor
{
    UPROPERTY() FString Order = "a";
    default Order += "b";
    default InitialLifeSpan = 9.f;
    default bCanBeDamaged = false;
    default Tags.Add(n"Station");

    UFUNCTION() UClass OwnClass() { return AStation::StaticClass(); }
    int Height() { return 1; }
    UFUNCTION() int Measure() { return Height(); }
}

class AHillStation : AStation
{
    default Order += "c";
    int Height() override { return Super::Height() + 10; }
}

class AArmedDrone : ABP_Drone_C
{
    UPROPERTY() int Shots = 3;
    UFUNCTION() float32 Fire() { Shots--; return TakeHit(1.f); }
}

asset Heavy of USample { Whole = 99; }

const int Answer = 6 * 7;
int Calls = 0;

UFUNCTION() int CountCalls() { return Answer + ++Calls; }
UFUNCTION() USample HeavySample() { return Heavy; }
UFUNCTION() UClass ActorClass() { return AActor::StaticClass(); }
UFUNCTION() AStation Build(TSubclassOf<AStation> Class) { return SpawnActor(Class, FVector(4, 5, 6), FRotator()); }
