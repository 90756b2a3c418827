UCLASS(Abstract)
class UDashAbility : UGameplayAbility
{
    UPROPERTY(EditDefaultsOnly, Meta = (ClampMin = "0", Units = cm))
    float32 Distance = 600.f;

    UFUNCTION(BlueprintOverride)
    void ActivateAbility()
    {
        Print(f"dash {Distance :.1}");
        EndAbility();
    }
}
