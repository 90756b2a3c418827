UCLASS(Abstract)
class ABattery : AActor
{
    UPROPERTY(Category = "Power") float Charge = 10.0;
    TArray<AActor> Users;
    UFUNCTION(BlueprintEvent)
    float Drain(float Amount) { Charge -= Amount; return Charge; }
}
class ASharedBattery : ABattery
{
    default Charge = 40.0;
    UFUNCTION(BlueprintOverride)
    float Drain(float Amount)
    {
        for (AActor User : Users)
        {
            ABattery Other = Cast<ABattery>(User);
            if (Other != nullptr && Other != this) Other.Charge += 1;
        }
        { float Charge = 0.5; Amount *= Charge; }   // the local hides the member
        Print(f"left {Charge - Amount}");
        return Super::Drain(Amount);
    }
}
