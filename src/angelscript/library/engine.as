// Methods that the engine's classes and structs have in C++ only, made of what it reflects.

UWorld GetWorld() { return Cast<UWorld>(__World()); }
UWorld GetCurrentWorld() property { return Cast<UWorld>(__World()); }
mixin UWorld GetWorld(const UObject Self) property
{
    for (UObject Around = Self.GetOuter(); Around != nullptr; Around = Around.GetOuter())
        if (Around.IsA(ULevel) && Cast<ULevel>(Around).OwningWorld != nullptr) return Cast<ULevel>(Around).OwningWorld;
    return Self == Self.GetClass().GetDefaultObject() ? nullptr
        : Cast<UWorld>(Self.IsA(UWorld) ? Cast<UObject>(Self) : __World());
}
mixin FString ToString(const UObject Self) { return Self.GetName(); }
mixin FString GetFullName(const UObject Self) property { return Self.GetClass().GetName() + " " + Self.GetPathName(); }
mixin UObject GetTypedOuter(const UObject Self, const UClass Target)
{
    UObject Around = Self.GetOuter();
    while (Around != nullptr && !Around.IsA(Target)) Around = Around.GetOuter();
    return Around;
}
mixin UObject GetOutermost(const UObject Self) property
{
    return Self.GetOuter() == nullptr ? Cast<UObject>(Self) : Self.GetOuter().GetOutermost();
}
mixin bool ImplementsInterface(const UObject Self, const UClass Interface)
{
    return System::DoesImplementInterface(Self, Interface);
}
UObject FindObject(const UObject Outer, FString Name)
{
    return FindObject(Outer == nullptr ? Name + "" : Outer.GetPathName() + "." + Name);
}
UClass LoadClass(const UObject Outer, FString Name) { return Cast<UClass>(LoadObject(Outer, Name)); }
UClass FindClass(FString Name) { return Cast<UClass>(FindObject(Name)); }

mixin float GetDeltaSeconds(const UWorld Self) property { return UGameplayStatics::GetWorldDeltaSeconds(); }
mixin float GetTimeSeconds(const UWorld Self) property { return UGameplayStatics::GetTimeSeconds(); }
mixin float GetRealTimeSeconds(const UWorld Self) property { return UGameplayStatics::GetRealTimeSeconds(); }
mixin float GetUnpausedTimeSeconds(const UWorld Self) property { return UGameplayStatics::GetUnpausedTimeSeconds(); }
mixin UGameInstance GetGameInstance(const UWorld Self) property { return Self.OwningGameInstance; }
// A shipped game has no other kind.
mixin bool IsGameWorld(const UWorld Self) { return true; }
mixin bool IsEditorWorld(const UWorld Self) { return false; }
mixin bool IsPreviewWorld(const UWorld Self) { return false; }

mixin UGameInstance GetGameInstance(const AActor Self) property { return Self.GetWorld().OwningGameInstance; }
mixin FString GetActorNameOrLabel(const AActor Self) property { return Self.GetName(); }
mixin FQuat GetActorQuat(const AActor Self) property { return Self.GetActorRotation().Quaternion(); }
mixin void SetActorQuat(AActor Self, FQuat NewRotation) property { Self.SetActorRotation(NewRotation.Rotator()); }
mixin bool SetActorRotation(AActor Self, FQuat NewRotation) { return Self.SetActorRotation(NewRotation.Rotator()); }
mixin FVector GetActorRelativeLocation(const AActor Self) property { return Self.RootComponent.RelativeLocation; }
mixin FRotator GetActorRelativeRotation(const AActor Self) property { return Self.RootComponent.RelativeRotation; }
mixin bool IsHidden(const AActor Self) { return Self.bHidden; }
mixin UActorComponent GetComponent(const AActor Self, const UClass ComponentClass, FName WithName = NAME_None)
{
    return __Component(Self, ComponentClass, WithName, true, false);
}
mixin UActorComponent GetOrCreateComponent(AActor Self, const UClass ComponentClass, FName WithName = NAME_None)
{
    return __Component(Self, ComponentClass, WithName, true, true);
}
mixin UActorComponent CreateComponent(AActor Self, const UClass ComponentClass, FName WithName = NAME_None)
{
    return __Component(Self, ComponentClass, WithName, false, true);
}
void FinishSpawningActor(AActor Actor, FTransform SpawnTransform)
{
    __ForgetDeferred(Actor);
    UGameplayStatics::FinishSpawningActor(Actor, SpawnTransform);
}

// A thing that snaps to its parent keeps its size.
EAttachmentRule __ScaleRule(EAttachmentRule Rule)
{
    return Rule == EAttachmentRule::SnapToTarget ? EAttachmentRule::KeepWorld : Rule;
}
mixin void AttachToComponent(USceneComponent Self, USceneComponent Parent, FName SocketName = NAME_None,
                             EAttachmentRule AttachmentRule = EAttachmentRule::SnapToTarget)
{
    Self.K2_AttachToComponent(Parent, SocketName, AttachmentRule, AttachmentRule, __ScaleRule(AttachmentRule), false);
}
mixin void AttachToComponent(AActor Self, USceneComponent Parent, FName SocketName = NAME_None,
                             EAttachmentRule AttachmentRule = EAttachmentRule::SnapToTarget)
{
    Self.K2_AttachToComponent(Parent, SocketName, AttachmentRule, AttachmentRule, __ScaleRule(AttachmentRule), false);
}
mixin void AttachToActor(AActor Self, AActor ParentActor, FName SocketName = NAME_None,
                         EAttachmentRule AttachmentRule = EAttachmentRule::SnapToTarget)
{
    Self.K2_AttachToActor(ParentActor, SocketName, AttachmentRule, AttachmentRule, __ScaleRule(AttachmentRule), false);
}

mixin void DestroyComponent(UActorComponent Self) { Self.K2_DestroyComponent(Self); }
mixin bool IsHiddenInGame(const USceneComponent Self) { return Self.bHiddenInGame; }
mixin FQuat GetComponentQuat(const USceneComponent Self) property { return Self.GetWorldRotation().Quaternion(); }
mixin void SetComponentQuat(USceneComponent Self, FQuat NewRotation) property
{
    Self.SetWorldRotation(NewRotation.Rotator());
}
mixin void SetWorldRotation(USceneComponent Self, FQuat NewRotation) { Self.SetWorldRotation(NewRotation.Rotator()); }
mixin void SetRelativeRotation(USceneComponent Self, FQuat NewRotation)
{
    Self.SetRelativeRotation(NewRotation.Rotator());
}
mixin FBoxSphereBounds GetBounds(const USceneComponent Self) property
{
    FBoxSphereBounds Found;
    UKismetSystemLibrary::GetComponentBounds(Self, Found.Origin, Found.BoxExtent, Found.SphereRadius);
    return Found;
}
mixin FVector GetBoundsOrigin(const USceneComponent Self) property { return Self.GetBounds().Origin; }
mixin FVector GetBoundsExtent(const USceneComponent Self) property { return Self.GetBounds().BoxExtent; }
mixin float GetBoundsRadius(const USceneComponent Self) property { return Self.GetBounds().SphereRadius; }
mixin ULocalPlayer GetLocalPlayer(const APlayerController Self) property { return Cast<ULocalPlayer>(Self.Player); }

// The member that names the actor differs between versions, and the component's is the same in all.
mixin AActor GetActor(FHitResult Self) property
{
    return Self.Component.IsValid() ? Self.Component.Get().GetOwner() : nullptr;
}
mixin UPrimitiveComponent GetComponent(FHitResult Self) { return Self.Component.Get(); }
mixin void __Construct(FHitResult& Self, AActor InActor, UPrimitiveComponent InComponent, FVector HitLoc,
                       FVector HitNorm)
{
    Self.Time = 1;
    Self.Component = InComponent;
    Self.Location = HitLoc;
    Self.ImpactPoint = HitLoc;
    Self.Normal = HitNorm;
    Self.ImpactNormal = HitNorm;
}
mixin bool IsValidBlockingHit(FHitResult Self) { return Self.bBlockingHit && !Self.bStartPenetrating; }
mixin void Reset(FHitResult& Self)
{
    Self = FHitResult();
    Self.Time = 1;
}
namespace FGuid
{
    FGuid NewGuid() { return UKismetGuidLibrary::NewGuid(); }
}
mixin bool IsValid(FGuid Self) { return UKismetGuidLibrary::IsValid_Guid(Self); }
mixin FString ToString(FGuid Self) { return UKismetGuidLibrary::Conv_GuidToString(Self); }

// Scripts for older engines give the delay where newer ones have bMaxOncePerFrame. In an older game neither of these
// compiles, and the engine's own is bound.
namespace System
{
    FTimerHandle SetTimer(const UObject Object, FString FunctionName, float Time, bool bLooping = false,
                          bool bMaxOncePerFrame = false, float InitialStartDelay = 0,
                          float InitialStartDelayVariance = 0)
    {
        return UKismetSystemLibrary::K2_SetTimer(Object, FunctionName, Time, bLooping, bMaxOncePerFrame,
                                                 InitialStartDelay, InitialStartDelayVariance);
    }
    FTimerHandle SetTimer(const UObject Object, FString FunctionName, float Time, bool bLooping, float Delay,
                          float DelayVariance = 0)
    {
        return UKismetSystemLibrary::K2_SetTimer(Object, FunctionName, Time, bLooping, false, Delay, DelayVariance);
    }
}
mixin bool IsValid(FTimerHandle Self) { return Self.Handle != 0; }
mixin void Invalidate(FTimerHandle& Self) { Self.Handle = 0; }

// The game's own object types come after the engine's six, in the order of their channels.
namespace UCollisionProfile
{
    EObjectTypeQuery ConvertToObjectType(ECollisionChannel Channel)
    {
        const int Number = int(Channel);
        if (Number < 3 || (Number > 4 && Number < 8)) return EObjectTypeQuery(Number < 3 ? Number : Number - 2);
        int Before = 0;
        bool bIsObjectType = false;
        auto Profile = Cast<UCollisionProfile>(UCollisionProfile::StaticClass().GetDefaultObject());
        for (auto Setup : Profile.DefaultChannelResponses)
        {
            Before += !Setup.bTraceType && int(Setup.Channel) < Number ? 1 : 0;
            bIsObjectType = bIsObjectType || (!Setup.bTraceType && Setup.Channel == Channel);
        }
        return bIsObjectType ? EObjectTypeQuery(6 + Before) : EObjectTypeQuery::ObjectTypeQuery_MAX;
    }
}

mixin FVector2D GetLocalSize(FGeometry Self) property { return USlateBlueprintLibrary::GetLocalSize(Self); }
mixin FVector2D GetAbsoluteSize(FGeometry Self) property { return USlateBlueprintLibrary::GetAbsoluteSize(Self); }
mixin FVector2D AbsoluteToLocal(FGeometry Self, FVector2D Position)
{
    return USlateBlueprintLibrary::AbsoluteToLocal(Self, Position);
}
mixin FVector2D LocalToAbsolute(FGeometry Self, FVector2D Position)
{
    return USlateBlueprintLibrary::LocalToAbsolute(Self, Position);
}

namespace FEventReply
{
    FEventReply Handled() { return UWidgetBlueprintLibrary::Handled(); }
    FEventReply Unhandled() { return UWidgetBlueprintLibrary::Unhandled(); }
}

namespace WidgetBlueprint
{
    UUserWidget CreateWidget(const UClass WidgetType, APlayerController OwningPlayer)
    {
        return UWidgetBlueprintLibrary::Create(TSubclassOf<UUserWidget>(WidgetType), OwningPlayer);
    }
}

// subsystems.cpp calls these events.
UCLASS(Abstract) class UScriptEngineSubsystem : UObject
{
    UFUNCTION(BlueprintEvent) bool ShouldCreateSubsystem(UObject Outer) const { return true; }
    UFUNCTION(BlueprintEvent) void Initialize() {}
    UFUNCTION(BlueprintEvent) void Deinitialize() {}
    UFUNCTION(BlueprintEvent) void Tick(float DeltaTime) {}
}
UCLASS(Abstract) class UScriptGameInstanceSubsystem : UObject
{
    UFUNCTION(BlueprintEvent) bool ShouldCreateSubsystem(UObject Outer) const { return true; }
    UFUNCTION(BlueprintEvent) void Initialize() {}
    UFUNCTION(BlueprintEvent) void Deinitialize() {}
    UFUNCTION(BlueprintEvent) void Tick(float DeltaTime) {}
}
UCLASS(Abstract) class UScriptLocalPlayerSubsystem : UObject
{
    UFUNCTION(BlueprintEvent) bool ShouldCreateSubsystem(UObject Outer) const { return true; }
    UFUNCTION(BlueprintEvent) void Initialize() {}
    UFUNCTION(BlueprintEvent) void Deinitialize() {}
    UFUNCTION(BlueprintEvent) void Tick(float DeltaTime) {}
}
UCLASS(Abstract) class UScriptWorldSubsystem : UObject
{
    UFUNCTION(BlueprintEvent) bool ShouldCreateSubsystem(UObject Outer) const { return true; }
    UFUNCTION(BlueprintEvent) void Initialize() {}
    UFUNCTION(BlueprintEvent) void PostInitialize() {}
    UFUNCTION(BlueprintEvent) void OnWorldBeginPlay() {}
    UFUNCTION(BlueprintEvent) void Deinitialize() {}
    UFUNCTION(BlueprintEvent) void Tick(float DeltaTime) {}
}
mixin ULocalPlayer GetLocalPlayer(const UScriptLocalPlayerSubsystem Self) property
{
    return Cast<ULocalPlayer>(Self.GetOuter());
}
mixin UGameInstance GetGameInstance(const UScriptGameInstanceSubsystem Self) property
{
    return Cast<UGameInstance>(Self.GetOuter());
}
