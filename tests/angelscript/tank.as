// Inheritance, defaults, and an event with its override.
UCLASS(Abstract)
class ATank : AActor
{
    UPROPERTY(Category = "Water") float Litres = 5.0;
    UPROPERTY() TArray<AActor> Linked;

    UFUNCTION(BlueprintEvent)
    float Fill(float Poured) { Litres += Poured; return Litres; }
}

class AOverflowTank : ATank
{
    default Litres = 20.0;

    // A quarter goes to each of the other tanks.
    UFUNCTION(BlueprintOverride)
    float Fill(float Poured)
    {
        float Kept = Poured;
        for (AActor Neighbour : Linked)
        {
            ATank Tank = Cast<ATank>(Neighbour);
            if (Tank == nullptr || Tank == this)
                continue;
            float Litres = Poured / 4;
            Tank.Litres += Litres;
            Kept -= Litres;
        }
        Print(f"holds {Litres + Kept}");
        return Super::Fill(Kept);
    }
}
