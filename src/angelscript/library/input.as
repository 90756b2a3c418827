// Keys, input events and input bindings. input.cpp keeps the bindings, and calls the __Poll function of each in
// every frame.

delegate void FInputActionHandlerDynamicSignature(FKey Key);
delegate void FInputAxisHandlerDynamicSignature(float32 AxisValue);
delegate void FInputVectorAxisHandlerDynamicSignature(FVector AxisValue);
delegate void FEnhancedInputActionHandlerDynamicSignature(FInputActionValue ActionValue, float32 ElapsedTime,
    float32 TriggeredTime,
                                                          const UInputAction SourceAction);

mixin void __Convert(FKey& Self, FName Name) { Self.KeyName = Name; }
mixin FString ToString(FKey Self) { return Self.KeyName.ToString(); }
mixin bool IsValid(FKey Self) { return UKismetInputLibrary::Key_IsValid(Self); }
mixin bool IsGamepadKey(FKey Self) { return UKismetInputLibrary::Key_IsGamepadKey(Self); }
mixin bool IsMouseButton(FKey Self) { return UKismetInputLibrary::Key_IsMouseButton(Self); }
mixin bool IsModifierKey(FKey Self) { return UKismetInputLibrary::Key_IsModifierKey(Self); }
mixin FText GetDisplayName(FKey Self) property { return UKismetInputLibrary::Key_GetDisplayName(Self); }
mixin FKey GetKey(FKeyEvent Self) property { return UKismetInputLibrary::GetKey(Self); }
mixin FKey GetEffectingButton(FPointerEvent Self) property
{
    return UKismetInputLibrary::PointerEvent_GetEffectingButton(Self);
}
mixin FVector2D GetScreenSpacePosition(FPointerEvent Self) property
{
    return UKismetInputLibrary::PointerEvent_GetScreenSpacePosition(Self);
}
mixin FVector2D GetCursorDelta(FPointerEvent Self) property
{
    return UKismetInputLibrary::PointerEvent_GetCursorDelta(Self);
}
mixin float GetWheelDelta(FPointerEvent Self) property { return UKismetInputLibrary::PointerEvent_GetWheelDelta(Self); }
mixin bool IsMouseButtonDown(FPointerEvent Self, FKey MouseButton)
{
    return UKismetInputLibrary::PointerEvent_IsMouseButtonDown(Self, MouseButton);
}

mixin bool Get(FInputActionValue Self) { return UEnhancedInputLibrary::Conv_InputActionValueToBool(Self); }
mixin bool IsNonZero(FInputActionValue Self) { return UEnhancedInputLibrary::Conv_InputActionValueToBool(Self); }
mixin float32 GetAxis1D(FInputActionValue Self) property
{
    return UEnhancedInputLibrary::Conv_InputActionValueToAxis1D(Self);
}
mixin FVector2D GetAxis2D(FInputActionValue Self) property
{
    return UEnhancedInputLibrary::Conv_InputActionValueToAxis2D(Self);
}
mixin FVector GetAxis3D(FInputActionValue Self) property
{
    return UEnhancedInputLibrary::Conv_InputActionValueToAxis3D(Self);
}
mixin float GetMagnitude(FInputActionValue Self) property { return Self.GetAxis3D().Size(); }
mixin FString ToString(FInputActionValue Self) { return UEnhancedInputLibrary::Conv_InputActionValueToString(Self); }

mixin void PushInputComponent(APlayerController Self, UInputComponent Component) { __PushInput(Component, Self); }
mixin bool PopInputComponent(APlayerController Self, UInputComponent Component)
{
    return __PushInput(Component, nullptr);
}

int __KeyEvent(EInputEvent Event)
{
    if (Event != EInputEvent::IE_Pressed && Event != EInputEvent::IE_Released)
        Throw("only IE_Pressed and IE_Released can be bound, since the engine reflects no other event of a key");
    return int(Event);
}
mixin void BindAction(UInputComponent Self, FName ActionName, EInputEvent KeyEvent,
    FInputActionHandlerDynamicSignature Delegate)
{
    __BindInput(Self, n"__PollAction", ActionName, nullptr, __KeyEvent(KeyEvent), Delegate.GetUObject(),
        Delegate.GetFunctionName());
}
mixin void BindKey(UInputComponent Self, FKey Key, EInputEvent KeyEvent, FInputActionHandlerDynamicSignature Delegate)
{
    __BindInput(Self, n"__PollKey", Key.KeyName, nullptr, __KeyEvent(KeyEvent), Delegate.GetUObject(),
        Delegate.GetFunctionName());
}
mixin void BindAxis(UInputComponent Self, FName AxisName, FInputAxisHandlerDynamicSignature Delegate)
{
    __BindInput(Self, n"__PollAxis", AxisName, nullptr, 0, Delegate.GetUObject(), Delegate.GetFunctionName());
}
mixin void BindAxisKey(UInputComponent Self, FName AxisKey, FInputAxisHandlerDynamicSignature Delegate)
{
    __BindInput(Self, n"__PollAxisKey", AxisKey, nullptr, 0, Delegate.GetUObject(), Delegate.GetFunctionName());
}
mixin void BindVectorAxis(UInputComponent Self, FKey AxisKey, FInputVectorAxisHandlerDynamicSignature Delegate)
{
    __BindInput(Self, n"__PollVectorAxis", AxisKey.KeyName, nullptr, 0, Delegate.GetUObject(),
        Delegate.GetFunctionName());
}
mixin void BindAction(UEnhancedInputComponent Self, const UInputAction Action, ETriggerEvent TriggerEvent,
                      FEnhancedInputActionHandlerDynamicSignature Delegate)
{
    __BindInput(Self, n"__PollEnhanced", NAME_None, Action, int(TriggerEvent), Delegate.GetUObject(),
        Delegate.GetFunctionName());
}
mixin void ClearActionBindings(UInputComponent Self)
{
    __ClearInput(Self, FName("__PollAction"));
    __ClearInput(Self, FName("__PollEnhanced"));
}

bool __HasHappened(APlayerController Player, FKey Key, int Event)
{
    return Event == int(EInputEvent::IE_Pressed) ? Player.WasInputKeyJustPressed(Key)
        : Player.WasInputKeyJustReleased(Key);
}
bool __IsHeld(APlayerController Player, bool bNeeded, FString Modifier)
{
    return !bNeeded || Player.IsInputKeyDown(FKey(FName("Left" + Modifier)))
        || Player.IsInputKeyDown(FKey(FName("Right" + Modifier)));
}
UInputSettings __InputSettings() { return Cast<UInputSettings>(UInputSettings::StaticClass().GetDefaultObject()); }

void __PollKey(APlayerController Player, FName Name, UObject Action, int Event, UObject Target, FName Function,
    int& State)
{
    if (!__HasHappened(Player, FKey(Name), Event) || UGameplayStatics::IsGamePaused()) return;
    FKey Key = FKey(Name);
    // The handler of AnyKey is told which it was, if that is one of EKeys. AnyKey is their first.
    for (int Index = 1; Key.KeyName == n"AnyKey" && !__KeyName(Index).IsNone(); ++Index)
        if (__HasHappened(Player, FKey(__KeyName(Index)), Event)) Key = FKey(__KeyName(Index));
    FInputActionHandlerDynamicSignature(Target, Function).Execute(Key);
}
void __PollAction(APlayerController Player, FName Name, UObject Action, int Event, UObject Target, FName Function,
    int& State)
{
    for (const FInputActionKeyMapping& Mapping : __InputSettings().ActionMappings)
    {
        if (Mapping.ActionName != Name || !__HasHappened(Player, Mapping.Key, Event)
            || UGameplayStatics::IsGamePaused()) continue;
        if (!__IsHeld(Player, Mapping.bShift, "Shift") || !__IsHeld(Player, Mapping.bCtrl, "Control")
            || !__IsHeld(Player, Mapping.bAlt, "Alt") || !__IsHeld(Player, Mapping.bCmd, "Command")) continue;
        FInputActionHandlerDynamicSignature(Target, Function).Execute(Mapping.Key);
        return;
    }
}
void __PollAxis(APlayerController Player, FName Name, UObject Action, int Event, UObject Target, FName Function,
    int& State)
{
    float Sum = 0;
    for (const FInputAxisKeyMapping& Mapping : __InputSettings().AxisMappings)
        if (Mapping.AxisName == Name) Sum += Mapping.Scale * Player.GetInputAnalogKeyState(Mapping.Key);
    if (!UGameplayStatics::IsGamePaused()) FInputAxisHandlerDynamicSignature(Target, Function).Execute(Sum);
}
void __PollAxisKey(APlayerController Player, FName Name, UObject Action, int Event, UObject Target, FName Function,
    int& State)
{
    if (!UGameplayStatics::IsGamePaused()) FInputAxisHandlerDynamicSignature(Target,
        Function).Execute(Player.GetInputAnalogKeyState(FKey(Name)));
}
void __PollVectorAxis(APlayerController Player, FName Name, UObject Action, int Event, UObject Target, FName Function,
    int& State)
{
    if (!UGameplayStatics::IsGamePaused()) FInputVectorAxisHandlerDynamicSignature(Target,
        Function).Execute(Player.GetInputVectorKeyState(FKey(Name)));
}
// The engine keeps one event for each frame. An action that triggers at once has started in that frame too.
void __PollEnhanced(APlayerController Player, FName Name, UObject Action, int Event, UObject Target, FName Function,
    int& State)
{
    UEnhancedPlayerInput Input = Cast<UEnhancedPlayerInput>(Player.PlayerInput);
    UInputAction Source = Cast<UInputAction>(Action);
    bool bWasActive = State != 0;
    State = 0;
    if (Input == nullptr || !Input.ActionInstanceData.Contains(Source)) return;
    const FInputActionInstance& Instance = Input.ActionInstanceData[Source];
    ETriggerEvent Now = Instance.TriggerEvent;
    State = Now == ETriggerEvent::Triggered || Now == ETriggerEvent::Started || Now == ETriggerEvent::Ongoing ? 1 : 0;
    if (int(Now) == Event || (Event == int(ETriggerEvent::Started) && Now == ETriggerEvent::Triggered && !bWasActive))
        FEnhancedInputActionHandlerDynamicSignature(Target, Function).Execute(__ActionValue(Instance),
            Instance.ElapsedProcessedTime,
                                                                              Instance.ElapsedTriggeredTime, Source);
}
