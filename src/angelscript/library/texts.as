// Assertions, printing, and the helpers of strings, names and texts.

void throw(FString Message) { Throw(Message); }
void ThrowIf(bool bCondition, FString Message) { if (bCondition) Throw(Message); }
void check(bool bCondition) { if (!bCondition) Throw("a check has failed"); }
void check(bool bCondition, FString Message) { if (!bCondition) Throw("a check has failed: " + Message); }
// It logs once for each place, until the next reload.
bool ensure(bool bCondition, FString Message = "")
{
    if (!bCondition) __Ensure("an ensure has failed" + (Message.IsEmpty() ? "" : ": ") + Message, false);
    return bCondition;
}
bool ensureAlways(bool bCondition, FString Message = "")
{
    if (!bCondition) __Ensure("an ensure has failed" + (Message.IsEmpty() ? "" : ": ") + Message, true);
    return bCondition;
}
bool devEnsure(bool bCondition, FString Message = "") { return ensure(bCondition, Message); }

// A shipped game draws no debug messages, so these all go to the log.
void Print(FString Text, float Duration = 5, FLinearColor Color = FLinearColor()) { Log(Text); }
void PrintToScreen(FString Text, float Duration = 0, FLinearColor Color = FLinearColor()) { Log(Text); }
void PrintToScreenScaled(FString Text, float Duration = 0, FLinearColor Color = FLinearColor(), float Scale = 1)
{
    Log(Text);
}
void PrintScaled(FString Text, float Duration = 5, FLinearColor Color = FLinearColor(), float Scale = 1) { Log(Text); }
void PrintFromObject(const UObject Object, FString Text, float Duration = 5, FLinearColor Color = FLinearColor())
{
    Log(Text);
}
void PrintWarning(FString Text, float Duration = 8, FLinearColor Color = FLinearColor()) { Warning(Text); }
void PrintError(FString Text, float Duration = 8, FLinearColor Color = FLinearColor()) { Error(Text); }
void LogInfo(FString Text) { Log(Text); }
void LogDisplay(FString Text) { Log(Text); }
void Log(FName Category, FString Text) { Log(f"{Category}: {Text}"); }
void Warning(FName Category, FString Text) { Warning(f"{Category}: {Text}"); }
void Error(FName Category, FString Text) { Error(f"{Category}: {Text}"); }
void LogIf(bool bCondition, FString Text) { if (bCondition) Log(Text); }
void WarningIf(bool bCondition, FString Text) { if (bCondition) Warning(Text); }
void ErrorIf(bool bCondition, FString Text) { if (bCondition) Error(Text); }

mixin FString ToString(FString Self) { return Self; }
mixin void Reset(FString& Self) { Self.Empty(); }
mixin void AppendInt(FString& Self, int Number) { Self += Number; }
mixin FString LeftChop(FString Self, int Count) { return Self.Left(Self.Len() - Count); }
mixin FString RightChop(FString Self, int Count) { return Self.Mid(Count); }
mixin void InsertAt(FString& Self, int Index, FString Text) { Self = Self.Left(Index) + Text + Self.Mid(Index); }
mixin void RemoveAt(FString& Self, int Index, int Count = 1) { Self = Self.Left(Index) + Self.Mid(Index + Count); }
mixin FString TrimStart(FString Self) { return (Self + ".").TrimStartAndEnd().LeftChop(1); }
mixin FString TrimEnd(FString Self) { return ("." + Self).TrimStartAndEnd().Mid(1); }
mixin FString LeftPad(FString Self, int Count)
{
    FString Padded = Self;
    while (Padded.Len() < Count) Padded = " " + Padded;
    return Padded;
}
mixin FString RightPad(FString Self, int Count) { return Self + FString().LeftPad(Count - Self.Len()); }
mixin bool RemoveFromStart(FString& Self, FString Prefix, ESearchCase SearchCase = ESearchCase::IgnoreCase)
{
    if (Prefix.IsEmpty() || !Self.StartsWith(Prefix, SearchCase)) return false;
    Self = Self.Mid(Prefix.Len());
    return true;
}
mixin bool RemoveFromEnd(FString& Self, FString Suffix, ESearchCase SearchCase = ESearchCase::IgnoreCase)
{
    if (Suffix.IsEmpty() || !Self.EndsWith(Suffix, SearchCase)) return false;
    Self = Self.LeftChop(Suffix.Len());
    return true;
}
mixin bool Split(FString Self, FString Needle, FString& OutLeft, FString& OutRight,
    ESearchCase SearchCase = ESearchCase::IgnoreCase)
{
    FString Whole = Self;
    int Place = Whole.Find(Needle, SearchCase);
    if (Place < 0) return false;
    OutLeft = Whole.Left(Place);
    OutRight = Whole.Mid(Place + Needle.Len());
    return true;
}
mixin bool IsNumeric(FString Self)
{
    int Points = 0;
    for (int Place = Self.StartsWith("-") || Self.StartsWith("+") ? 1 : 0; Place < Self.Len(); ++Place)
        if (Self[Place] == 46 ? ++Points > 1 : Self[Place] < 48 || Self[Place] > 57) return false;
    return !Self.IsEmpty();
}
mixin bool ToBool(FString Self)
{
    return Self == "true" || Self == "yes" || Self == "on" || int(__ToNumber(Self)) != 0;
}

namespace FString
{
    FString FromInt(int Number) { return f"{Number}"; }
    FString SanitizeFloat(float Number, int MinFractionalDigits = 1)
    {
        return __Decimals(Number, MinFractionalDigits, 6);
    }
    FString Join(TArray<FString> Parts, FString Separator)
    {
        FString Joined;
        for (int Index = 0; Index < Parts.Num(); ++Index) Joined += (Index == 0 ? FString() : Separator + "")
            + Parts[Index];
        return Joined;
    }
}

// Zeroes at the end are dropped down to `Least` decimals.
FString __Decimals(float Number, int Least, int Most)
{
    int Kept = Math::Max(Least, Most);
    FString Text = Fmt(Number, f".{Kept}f");
    for (; Kept > Least && Text.EndsWith("0"); --Kept) Text = Text.LeftChop(1);
    return Text.EndsWith(".") ? Text.LeftChop(1) : Text;
}

mixin FString GetPlainNameString(FName Self) property
{
    FString Text = Self.ToString();
    int End = Text.Len();
    while (End > 0 && Text[End - 1] >= 48 && Text[End - 1] <= 57) --End;
    bool bHasNumber = End > 1 && End < Text.Len() && Text[End - 1] == 95 && (Text[End] != 48 || End + 1 == Text.Len());
    return bHasNumber ? Text.Left(End - 1) : Text;
}
mixin bool IsEqual(FName Self, FName Other) { return Self == Other; }
mixin bool EqualTo(FText Self, FText Other) { return Self.ToString().Equals(Other.ToString()); }
mixin bool IsEmptyOrWhitespace(FText Self) { return Self.ToString().TrimStartAndEnd().IsEmpty(); }
FText NSLOCTEXT(FString Namespace, FString Key, FString Text) { return FText::FromString(Text); }

// Zeroes are the engine's defaults, since another mod's struct of this name gets no initial values.
struct FNumberFormattingOptions
{
    bool bOmitsGrouping;
    bool bAlwaysSigns;
    int ExtraIntegralDigits;
    int LeastDecimals;
    int ExtraDecimals;
}
mixin FNumberFormattingOptions& SetUseGrouping(FNumberFormattingOptions& Self, bool bValue)
{
    Self.bOmitsGrouping = !bValue;
    return Self;
}
mixin FNumberFormattingOptions& SetAlwaysSign(FNumberFormattingOptions& Self, bool bValue)
{
    Self.bAlwaysSigns = bValue;
    return Self;
}
mixin FNumberFormattingOptions& SetMinimumIntegralDigits(FNumberFormattingOptions& Self, int Count)
{
    Self.ExtraIntegralDigits = Count - 1;
    return Self;
}
mixin FNumberFormattingOptions& SetMinimumFractionalDigits(FNumberFormattingOptions& Self, int Count)
{
    Self.LeastDecimals = Count;
    return Self;
}
mixin FNumberFormattingOptions& SetMaximumFractionalDigits(FNumberFormattingOptions& Self, int Count)
{
    Self.ExtraDecimals = Count - 3;
    return Self;
}

namespace FText
{
    FText FromName(FName Name) { return FText::FromString(Name.ToString()); }
    FText AsCultureInvariant(FString Text) { return FText::FromString(Text); }
    FText GetEmpty() { return FText(); }
    // As English has it, whatever the game's language.
    FText AsNumber(float Value, FNumberFormattingOptions Options = FNumberFormattingOptions())
    {
        FString Text = __Decimals(Math::Abs(Value), Options.LeastDecimals, Options.ExtraDecimals + 3);
        int Point = Text.Contains(".") ? Text.Find(".") : Text.Len();
        for (; Point <= Options.ExtraIntegralDigits; ++Point) Text = "0" + Text;
        for (Point -= 3; Point > 0 && !Options.bOmitsGrouping; Point -= 3) Text = Text.Left(Point)
            + "," + Text.Mid(Point);
        return FText::FromString((Value < 0 ? "-" : Options.bAlwaysSigns ? "+" : "") + Text);
    }
}
