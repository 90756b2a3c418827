// What needs the engine's own types, which only a dump has.

class AHero : ACharacter
{
    UPROPERTY(DefaultComponent, Attach = CollisionCylinder) USphereComponent Aura;
    UPROPERTY(DefaultComponent) UInputComponent Input;
    UPROPERTY() FString Heard;
    UPROPERTY() int Constructions;

    UFUNCTION(BlueprintOverride) void ConstructionScript() { ++Constructions; }

    UFUNCTION() void Listen(APlayerController Player)
    {
        Player.PushInputComponent(Input);
        Input.BindKey(EKeys::SpaceBar, EInputEvent::IE_Pressed, FInputActionHandlerDynamicSignature(this, n"OnKey"));
        Input.BindAxisKey(n"MouseX", FInputAxisHandlerDynamicSignature(this, n"OnAxis"));
    }
    UFUNCTION() void OnKey(FKey Key) { Heard += Key.ToString(); }
    UFUNCTION() void OnAxis(float32 Value) { if (Value != 0) Heard += f"{Value :.1}"; }

    // Returns the state that the engine keeps of the action.
    UFUNCTION() UEnhancedPlayerInput ListenFor(APlayerController Player, UInputAction Action)
    {
        auto Enhanced = UEnhancedInputComponent::Create(this);
        Player.PushInputComponent(Enhanced);
        Enhanced.BindAction(Action, ETriggerEvent::Started,
            FEnhancedInputActionHandlerDynamicSignature(this, n"OnAction"));
        auto State = NewObject(Player, UEnhancedPlayerInput);
        Player.PlayerInput = State;
        State.ActionInstanceData.FindOrAdd(Action).ElapsedProcessedTime = 2;
        return State;
    }
    UFUNCTION() void OnAction(FInputActionValue Value, float32 Elapsed, float32 Triggered, const UInputAction Action)
    {
        Heard += f"{Action.Name} {Elapsed}";
    }

    UFUNCTION() void UseDefaults()
    {
        AddMovementInput(FVector::ForwardVector);
        Aura.CollisionProfileName = n"Pawn";
        FHitResult Hit;
        System::LineTraceSingle(FVector(), FVector(), ETraceTypeQuery::Camera, false, TArray<AActor>(),
                                EDrawDebugTrace::None, Hit, true);
    }
}

class UScore : UScriptWorldSubsystem
{
    UPROPERTY() int Points;
    UPROPERTY() int Ticks;
    UFUNCTION(BlueprintOverride) void Initialize() { Points = 10; }
    UFUNCTION(BlueprintOverride) void Tick(float Seconds) { ++Ticks; }
}

class UBadge : UUserWidget
{
    UPROPERTY(BindWidget) UTextBlock Title;
    UFUNCTION(BlueprintOverride) void Construct() { Title.Text = FText::FromString("shown"); }
}

struct FPrice { UPROPERTY() int Gold; }

UFUNCTION() UScore Score() { return UScore::Get(); }

UFUNCTION() void ShowBadge()
{
    WidgetBlueprint::CreateWidget(UBadge, Gameplay::GetPlayerController(0)).AddToViewport();
}

UFUNCTION() int PriceOf(FName Row)
{
    FPrice Price;
    return Cast<UDataTable>(LoadObject(nullptr, "/Game/DT_Prices")).FindRow(Row, Price) ? Price.Gold : -1;
}

UFUNCTION() UStaticMesh Cone() { return Asset("/Game/Cone.Cone"); }

void Test_Tags(FUnitTest& T)
{
    FGameplayTagContainer Held;
    Held.AddTag(GameplayTags::State_Hurt_Burning);
    T.AssertTrue(Held.HasTag(GameplayTags::State_Hurt) && !Held.HasTagExact(GameplayTags::State_Hurt));
    T.AssertEquals("2 State.Hurt", f"{Held.ParentTags.Num()} {Held.First().RequestDirectParent().ToString()}");
}

void Test_RandomStreams(FUnitTest& T)
{
    FRandomStream Stream(0);
    T.AssertEquals("0.211325 21", f"{Stream.GetFraction() :.6} {FRandomStream(0).RandRange(0, 99)}");
}

void Test_DeferredSpawning(FUnitTest& T)
{
    AHero Hero = SpawnActor(AHero, FVector(1, 2, 3), bDeferredSpawn = true);
    T.AssertEquals(0, Hero.Constructions);
    FinishSpawningActor(Hero);
    T.AssertEquals(1, Hero.Constructions);
    T.AssertTrue(Hero.Aura.AttachParent == Hero.CapsuleComponent && Hero.CapsuleComponent != nullptr);
    UBoxComponent Box = Hero.CreateComponent(UBoxComponent, n"Box");
    T.AssertTrue(Box == UBoxComponent::Get(Hero) && Hero.ActorLocation == FVector(1, 2, 3));
    T.AssertTrue(UCollisionProfile::ConvertToObjectType(ECollisionChannel::ECC_Vehicle) == EObjectTypeQuery::Vehicle);
    T.AssertTrue(FHitResult(Hero, Box, FVector(), FVector()).Actor == Hero);
}

void Test_ChannelsOfTheProject(FUnitTest& T)
{
    T.AssertTrue(ECollisionChannel::Arrow == ECollisionChannel::ECC_GameTraceChannel2);
    T.AssertTrue(EObjectTypeQuery::Arrow == EObjectTypeQuery::ObjectTypeQuery7);
    T.AssertTrue(ETraceTypeQuery::Sight == ETraceTypeQuery::TraceTypeQuery3);
}

struct FPose { FQuat Turn; }
class UPosed { FTransform Place; FPose Pose; }
void Test_MembersStartAsIdentities(FUnitTest& T)
{
    UPosed Posed = NewObject(nullptr, UPosed);
    T.AssertTrue(Posed.Place.Scale3D == FVector(1, 1, 1) && Posed.Pose.Turn.W == 1);
}

void Test_SmallStructs(FUnitTest& T)
{
    FIntPoint Cell(1, 2);
    Cell += FIntPoint(4, 4);
    Cell -= FIntPoint(1, 0);
    Cell *= 3;
    FIntVector Block = FIntVector::ZeroValue;
    Block += FIntVector(1, 2, 4);
    Block -= FIntVector(0, 0, 1);
    Block *= 4;
    T.AssertTrue(Cell / 2 == FIntPoint(6, 9) && Block / 2 == FIntVector(2, 4, 6));
    T.AssertTrue(FAnchors(0.5, 1).Maximum == FVector2D(0.5, 1) && FVector2f(1, 2).Y == 2);
}

// Only compiled, since a dump's functions have no code.
void SetTimersOfBothForms(UObject Target)
{
    System::SetTimer(Target, n"Ring", 1, true);
    System::SetTimer(Target, n"Ring", 1, true, 0.5, 0.1);
    System::SetTimer(Target, n"Ring", 1, bLooping = true, InitialStartDelay = 0.5);
}

UPosed& MakePosed()
{
    UPosed Made = NewObject(nullptr, UPosed, n"Made");
    return Made;
}
void Test_AReferenceToALocalObjectIsTheObject(FUnitTest& T) { T.AssertEquals("Made", MakePosed().GetName()); }

UFUNCTION() void Look(AActor Ignored, ECollisionChannel Channel)
{
    FCollisionQueryParams Params;
    Params.bTraceComplex = true;
    Params.AddIgnoredActor(Ignored);
    FHitResult Hit;
    System::LineTraceSingleByChannel(Hit, FVector(), FVector(0, 0, 9), Channel, Params);
}
void Test_TraceTypes(FUnitTest& T)
{
    auto Profile = Cast<UCollisionProfile>(UCollisionProfile::StaticClass().GetDefaultObject());
    FCustomChannelSetup Setup;
    Setup.Channel = ECollisionChannel::ECC_GameTraceChannel3;
    Setup.bTraceType = true;
    Profile.DefaultChannelResponses.Add(Setup);
    T.AssertTrue(__TraceType(Setup.Channel) == ETraceTypeQuery::TraceTypeQuery3);
    Profile.DefaultChannelResponses.Empty();
}
