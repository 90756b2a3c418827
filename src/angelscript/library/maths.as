// Math:: follows the engine's C++ and not its Blueprint library. Angles are radians, except in a rotator.

const int MAX_int32 = 2147483647;
const int MIN_int32 = -2147483647 - 1;
const uint MAX_uint32 = 4294967295;
const int64 MAX_int64 = 9223372036854775807;
const int64 MIN_int64 = -9223372036854775807 - 1;
const int16 MAX_int16 = 32767;
const int16 MIN_int16 = -32768;
const uint16 MAX_uint16 = 65535;
const int8 MAX_int8 = 127;
const int8 MIN_int8 = -128;
const uint8 MAX_uint8 = 255;
const float32 MAX_flt = 3.402823466e+38f;
const float32 MIN_flt = 1.175494351e-38f;
const float MAX_dbl = 1.7976931348623157e+308;
const float MIN_dbl = 2.2250738585072014e-308;
const int INDEX_NONE = -1;
const float SMALL_NUMBER = 1e-8;
const float KINDA_SMALL_NUMBER = 1e-4;
const float BIG_NUMBER = 3.4e+38;
const float TWO_PI = 6.283185307179586;
const float HALF_PI = 1.5707963267948966;
const float EULERS_NUMBER = 2.718281828459045;

namespace Math
{
    float GetPi() property { return PI; }
    int Square(int Value) { return Value * Value; }
    float Square(float Value) { return Value * Value; }
    int Sign(int Value) { return Value > 0 ? 1 : Value < 0 ? -1 : 0; }
    float Sign(float Value) { return Value > 0 ? 1.0 : Value < 0 ? -1.0 : 0.0; }
    int Min3(int A, int B, int C) { return Math::Min(A, Math::Min(B, C)); }
    float Min3(float A, float B, float C) { return Math::Min(A, Math::Min(B, C)); }
    int Max3(int A, int B, int C) { return Math::Max(A, Math::Max(B, C)); }
    float Max3(float A, float B, float C) { return Math::Max(A, Math::Max(B, C)); }
    float Saturate(float Value) { return Math::Clamp(Value, 0.0, 1.0); }
    float Fmod(float X, float Y) { return Math::Abs(Y) <= 1e-8 ? 0.0 : X % Y; }
    float Frac(float Value) { return Value - Math::FloorToFloat(Value); }
    float Fractional(float Value) { return Value - Math::TruncToFloat(Value); }
    float InvSqrt(float Value) { return 1 / Math::Sqrt(Value); }
    float LogX(float Base, float Value) { return Math::Loge(Value) / Math::Loge(Base); }
    float RoundToDouble(float Value) { return Math::RoundToFloat(Value); }
    float FloorToDouble(float Value) { return Math::FloorToFloat(Value); }
    float CeilToDouble(float Value) { return Math::CeilToFloat(Value); }
    int IntegerDivisionTrunc(int Dividend, int Divisor) { return Dividend / Divisor; }
    bool IsNaN(float Value) { return f"{Value}".Contains("nan"); }
    bool IsFinite(float Value) { return !Math::IsNaN(Value) && Math::Abs(Value) <= MAX_dbl; }
    bool IsNearlyZero(float Value, float ErrorTolerance = 1e-8) { return Math::Abs(Value) <= ErrorTolerance; }
    bool IsNearlyEqual(float A, float B, float ErrorTolerance = 1e-8) { return Math::Abs(A - B) <= ErrorTolerance; }
    bool IsWithin(float TestValue, float MinValue, float MaxValue)
    {
        return TestValue >= MinValue && TestValue < MaxValue;
    }
    bool IsWithinInclusive(float TestValue, float MinValue, float MaxValue)
    {
        return TestValue >= MinValue && TestValue <= MaxValue;
    }
    float GridSnap(float Location, float Grid)
    {
        return Grid == 0 ? Location : Math::RoundToFloat(Location / Grid) * Grid;
    }
    int WrapIndex(int Value, int Min, int Max)
    {
        return Min == Max ? Min : Min + ((Value - Min) % (Max - Min) + Max - Min) % (Max - Min);
    }
    float Wrap(float X, float Min, float Max)
    {
        if (Min == Max) return Max;
        return X >= Min && X <= Max ? X : X - (Max - Min) * (X > Max ? Math::CeilToFloat((X - Max) / (Max - Min))
                                                                     : Math::FloorToFloat((X - Min) / (Max - Min)));
    }

    float DegreesToRadians(float Degrees) { return Degrees * (PI / 180); }
    float RadiansToDegrees(float Radians) { return Radians * (180 / PI); }
    float UnwindDegrees(float Angle) { return Math::Wrap(Angle, -180, 180); }
    float UnwindRadians(float Angle) { return Math::Wrap(Angle, -PI, PI); }
    float FindDeltaAngleDegrees(float A1, float A2) { return Math::UnwindDegrees(A2 - A1); }
    float FindDeltaAngleRadians(float A1, float A2) { return Math::UnwindRadians(A2 - A1); }
    float ClampAngle(float AngleDegrees, float MinAngleDegrees, float MaxAngleDegrees)
    {
        float Half = FRotator::ClampAxis(MaxAngleDegrees - MinAngleDegrees) / 2;
        float Offset = FRotator::NormalizeAxis(AngleDegrees - MinAngleDegrees - Half);
        return FRotator::NormalizeAxis(MinAngleDegrees + Half + Math::Clamp(Offset, -Half, Half));
    }

    int Rand() { return int(Math::FRand() * 32768); }
    bool RandBool() { return Math::FRand() < 0.5; }
    int RandHelper(int Count) { return Count > 0 ? int(Math::FRand() * Count) : 0; }
    int RandRange(int Min, int Max)
    {
        return Max <= Min ? Min : int(Min + int64(Math::FRand() * (float(Max) - Min + 1)));
    }
    float RandRange(float Min, float Max) { return Min + Math::FRand() * (Max - Min); }
    float FRandRange(float Min, float Max) { return Math::RandRange(Min, Max); }
    FVector VRand() { return Math::VRandCone(FVector(0, 0, 1), PI); }
    FVector VRandCone(FVector Dir, float ConeHalfAngleRad)
    {
        float Along = Math::RandRange(Math::Cos(ConeHalfAngleRad), 1.0);
        float Around = Math::FRand() * 2 * PI;
        float Across = Math::Sqrt(1 - Along * Along);
        return Dir.Rotation().RotateVector(FVector(Along, Across * Math::Cos(Around), Across * Math::Sin(Around)));
    }
    FVector2D RandPointInCircle(float CircleRadius)
    {
        float Angle = Math::FRand() * 2 * PI;
        return FVector2D(Math::Cos(Angle), Math::Sin(Angle)) * (CircleRadius * Math::Sqrt(Math::FRand()));
    }
    FVector RandPointInBox(FBox Box)
    {
        return Box.Min + (Box.Max - Box.Min) * FVector(Math::FRand(), Math::FRand(), Math::FRand());
    }
    FRotator RandomRotator(bool bRoll = false)
    {
        return FRotator(Math::FRand() * 360, Math::FRand() * 360, bRoll ? Math::FRand() * 360 : 0.0);
    }

    FVector Lerp(FVector A, FVector B, float Alpha) { return A + (B - A) * Alpha; }
    FVector2D Lerp(FVector2D A, FVector2D B, float Alpha) { return A + (B - A) * Alpha; }
    FLinearColor Lerp(FLinearColor A, FLinearColor B, float Alpha) { return A + (B - A) * Alpha; }
    FRotator Lerp(FRotator A, FRotator B, float Alpha) { return A + (B - A).GetNormalized() * Alpha; }
    FVector VLerp(FVector A, FVector B, FVector Alpha) { return A + (B - A) * Alpha; }
    FRotator LerpShortestPath(FRotator A, FRotator B, float Alpha)
    {
        return FQuat::Slerp(A.Quaternion(), B.Quaternion(), Alpha).Rotator();
    }
    float SmoothStep(float A, float B, float X)
    {
        float Part = X < A ? 0.0 : X >= B ? 1.0 : (X - A) / (B - A);
        return Part * Part * (3 - 2 * Part);
    }
    float EaseIn(float A, float B, float Alpha, float Exp) { return Math::Lerp(A, B, Math::Pow(Alpha, Exp)); }
    float EaseOut(float A, float B, float Alpha, float Exp) { return Math::Lerp(A, B, 1 - Math::Pow(1 - Alpha, Exp)); }
    float EaseInOut(float A, float B, float Alpha, float Exp)
    {
        return Math::Lerp(A, B, Alpha < 0.5 ? Math::Pow(Alpha * 2, Exp) / 2 : 1 - Math::Pow(2 - Alpha * 2, Exp) / 2);
    }
    float InterpEaseIn(float A, float B, float Alpha, float Exp) { return Math::EaseIn(A, B, Alpha, Exp); }
    float InterpEaseOut(float A, float B, float Alpha, float Exp) { return Math::EaseOut(A, B, Alpha, Exp); }
    float InterpEaseInOut(float A, float B, float Alpha, float Exp) { return Math::EaseInOut(A, B, Alpha, Exp); }
    float SinusoidalIn(float A, float B, float Alpha) { return Math::Lerp(A, B, 1 - Math::Cos(Alpha * PI / 2)); }
    float SinusoidalOut(float A, float B, float Alpha) { return Math::Lerp(A, B, Math::Sin(Alpha * PI / 2)); }
    float SinusoidalInOut(float A, float B, float Alpha) { return Math::Lerp(A, B, (1 - Math::Cos(Alpha * PI)) / 2); }
    FVector CubicInterp(FVector P0, FVector T0, FVector P1, FVector T1, float A)
    {
        float A2 = A * A, A3 = A2 * A;
        return P0 * (2 * A3 - 3 * A2 + 1) + T0 * (A3 - 2 * A2 + A) + T1 * (A3 - A2) + P1 * (3 * A2 - 2 * A3);
    }

    float GetRangePct(float MinValue, float MaxValue, float Value)
    {
        if (Math::IsNearlyEqual(MinValue, MaxValue)) return Value >= MaxValue ? 1.0 : 0.0;
        return (Value - MinValue) / (MaxValue - MinValue);
    }
    float NormalizeToRange(float Value, float RangeMin, float RangeMax)
    {
        return Math::GetRangePct(Math::Min(RangeMin, RangeMax), Math::Max(RangeMin, RangeMax), Value);
    }
    float GetMappedRangeValueUnclamped(FVector2D InputRange, FVector2D OutputRange, float Value)
    {
        return Math::Lerp(OutputRange.X, OutputRange.Y, Math::GetRangePct(InputRange.X, InputRange.Y, Value));
    }
    float GetMappedRangeValueClamped(FVector2D InputRange, FVector2D OutputRange, float Value)
    {
        return Math::Lerp(OutputRange.X, OutputRange.Y,
            Math::Saturate(Math::GetRangePct(InputRange.X, InputRange.Y, Value)));
    }

    // A speed of 0 or less arrives at once.
    float FInterpTo(float Current, float Target, float DeltaTime, float InterpSpeed)
    {
        if (InterpSpeed <= 0 || Math::Square(Target - Current) < 1e-8) return Target;
        return Current + (Target - Current) * Math::Saturate(DeltaTime * InterpSpeed);
    }
    FVector VInterpTo(FVector Current, FVector Target, float DeltaTime, float InterpSpeed)
    {
        if (InterpSpeed <= 0 || (Target - Current).SizeSquared() < 1e-4) return Target;
        return Current + (Target - Current) * Math::Saturate(DeltaTime * InterpSpeed);
    }
    FVector2D Vector2DInterpTo(FVector2D Current, FVector2D Target, float DeltaTime, float InterpSpeed)
    {
        if (InterpSpeed <= 0 || (Target - Current).SizeSquared() < 1e-4) return Target;
        return Current + (Target - Current) * Math::Saturate(DeltaTime * InterpSpeed);
    }
    FLinearColor CInterpTo(FLinearColor Current, FLinearColor Target, float DeltaTime, float InterpSpeed)
    {
        if (InterpSpeed <= 0 || Current.Equals(Target)) return Target;
        return Current + (Target - Current) * Math::Saturate(DeltaTime * InterpSpeed);
    }
    FRotator RInterpTo(FRotator Current, FRotator Target, float DeltaTime, float InterpSpeed)
    {
        if (DeltaTime == 0) return Current;
        if (InterpSpeed <= 0 || Current.Equals(Target)) return Target;
        return (Current + (Target - Current).GetNormalized() * Math::Saturate(DeltaTime * InterpSpeed)).GetNormalized();
    }
    FQuat QInterpTo(FQuat Current, FQuat Target, float DeltaTime, float InterpSpeed)
    {
        if (InterpSpeed <= 0 || Current.Equals(Target)) return Target;
        return FQuat::Slerp(Current, Target, Math::Saturate(DeltaTime * InterpSpeed));
    }
    float FInterpConstantTo(float Current, float Target, float DeltaTime, float InterpSpeed)
    {
        float Step = DeltaTime * InterpSpeed;
        return Math::Square(Target - Current) < 1e-8 ? Target : Current + Math::Clamp(Target - Current, -Step, Step);
    }
    FVector VInterpConstantTo(FVector Current, FVector Target, float DeltaTime, float InterpSpeed)
    {
        float Step = Math::Max(DeltaTime * InterpSpeed, 0.0);
        if (Current.Distance(Target) <= Step) return Target;
        return Current + (Target - Current) * (Step / Current.Distance(Target));
    }
    FRotator RInterpConstantTo(FRotator Current, FRotator Target, float DeltaTime, float InterpSpeed)
    {
        if (DeltaTime == 0) return Current;
        if (InterpSpeed <= 0) return Target;
        float Step = DeltaTime * InterpSpeed;
        FRotator Rest = (Target - Current).GetNormalized();
        return (Current + FRotator(Math::Clamp(Rest.Pitch, -Step, Step), Math::Clamp(Rest.Yaw, -Step, Step),
                                   Math::Clamp(Rest.Roll, -Step, Step))).GetNormalized();
    }
    FQuat QInterpConstantTo(FQuat Current, FQuat Target, float DeltaTime, float InterpSpeed)
    {
        if (InterpSpeed <= 0 || Current.Equals(Target)) return Target;
        return FQuat::Slerp(Current, Target, Math::Saturate(Math::Saturate(DeltaTime
            * InterpSpeed) / Current.AngularDistance(Target)));
    }

    FVector GetReflectionVector(FVector Direction, FVector SurfaceNormal)
    {
        return Direction.MirrorByVector(SurfaceNormal.GetSafeNormal());
    }
    FVector ClosestPointOnInfiniteLine(FVector LineStart, FVector LineEnd, FVector Point)
    {
        return LineStart + (Point - LineStart).ProjectOnToNormal((LineEnd - LineStart).GetSafeNormal());
    }
    FVector ClosestPointOnLine(FVector LineStart, FVector LineEnd, FVector Point)
    {
        FVector Line = LineEnd - LineStart;
        if (Line.IsZero()) return LineStart;
        return LineStart + Line * Math::Saturate((Point - LineStart).DotProduct(Line) / Line.SizeSquared());
    }
    FVector LinePlaneIntersection(FVector Point1, FVector Point2, FVector PlaneOrigin, FVector PlaneNormal)
    {
        FVector Along = Point2 - Point1;
        return Point1 + Along * ((PlaneOrigin - Point1).DotProduct(PlaneNormal) / Along.DotProduct(PlaneNormal));
    }
}

mixin void Initialize(FRandomStream& Self, int InSeed) { Self.InitialSeed = InSeed; Self.Seed = InSeed; }
mixin void __Construct(FRandomStream& Self, int InSeed) { Self.Initialize(InSeed); }
mixin void Reset(FRandomStream& Self) { Self.Seed = Self.InitialSeed; }
mixin void GenerateNewSeed(FRandomStream& Self) { Self.Initialize(Math::Rand()); }
mixin int GetCurrentSeed(FRandomStream Self) { return Self.Seed; }
// The engine's own sequence.
mixin uint GetUnsignedInt(FRandomStream& Self)
{
    Self.Seed = int(uint(Self.Seed) * 196314165 + 907633515);
    return uint(Self.Seed);
}
mixin float GetFraction(FRandomStream& Self) { return (Self.GetUnsignedInt() >> 9) / 8388608.0; }
mixin float FRand(FRandomStream& Self) { return Self.GetFraction(); }
mixin float FRandRange(FRandomStream& Self, float Min, float Max) { return Min + (Max - Min) * Self.GetFraction(); }
mixin float RandRange(FRandomStream& Self, float Min, float Max) { return Self.FRandRange(Min, Max); }
mixin int RandRange(FRandomStream& Self, int Min, int Max)
{
    return Max < Min ? Min : Min + int(float32(Self.GetFraction()) * float32(Max - Min + 1));
}
mixin FVector GetUnitVector(FRandomStream& Self) { return UKismetMathLibrary::RandomUnitVectorFromStream(Self); }

mixin float GetFloatValue(FRuntimeFloatCurve Self, float InTime, float DefaultValue = 0)
{
    return UKismetMathLibrary::GetRuntimeFloatCurveValue(Self, InTime, DefaultValue);
}
