// FVector, FVector2D, FBox and the vectors of integers. maths.cpp has their arithmetic.

mixin void __Construct(FVector& Self, float InF) { Self = FVector(InF, InF, InF); }
mixin void __Construct(FVector& Self, FVector2D V, float InZ) { Self = FVector(V.X, V.Y, InZ); }
mixin float opIndex(FVector Self, int Index)
{
    if (Index < 0 || Index > 2) Throw(f"index {Index} is outside a vector");
    return Index == 0 ? Self.X : Index == 1 ? Self.Y : Self.Z;
}
mixin void Set(FVector& Self, float InX, float InY, float InZ) { Self = FVector(InX, InY, InZ); }
mixin bool Equals(FVector Self, FVector Other, float Tolerance = 1e-4)
{
    return (Self - Other).IsNearlyZero(Tolerance);
}
mixin bool IsZero(FVector Self) { return Self.IsNearlyZero(0); }
mixin bool IsNormalized(FVector Self) { return Math::Abs(1 - Self.SizeSquared()) < 0.01; }
mixin bool IsUnit(FVector Self, float Tolerance = 1e-4) { return Math::Abs(1 - Self.SizeSquared()) < Tolerance; }
mixin bool ContainsNaN(FVector Self)
{
    return !Math::IsFinite(Self.X) || !Math::IsFinite(Self.Y) || !Math::IsFinite(Self.Z);
}
mixin float Length(FVector Self) { return Self.Size(); }
mixin float SizeSquared2D(FVector Self) { return Self.X * Self.X + Self.Y * Self.Y; }
mixin float Size2D(FVector Self) { return Math::Sqrt(Self.SizeSquared2D()); }
mixin float DistSquared(FVector Self, FVector Other) { return (Self - Other).SizeSquared(); }
mixin float Dist2D(FVector Self, FVector Other) { return (Self - Other).Size2D(); }
mixin float DistXY(FVector Self, FVector Other) { return (Self - Other).Size2D(); }
mixin float DistSquared2D(FVector Self, FVector Other) { return (Self - Other).SizeSquared2D(); }
mixin float DistSquaredXY(FVector Self, FVector Other) { return (Self - Other).SizeSquared2D(); }
mixin bool Normalize(FVector& Self, float Tolerance = 1e-8)
{
    if (Self.SizeSquared() <= Tolerance) return false;
    Self /= Self.Size();
    return true;
}
mixin FVector GetUnsafeNormal(FVector Self) property { return Self / Self.Size(); }
mixin FVector GetSafeNormal2D(FVector Self, float Tolerance = 1e-8, FVector ResultIfZero = FVector()) property
{
    return FVector(Self.X, Self.Y, 0).GetSafeNormal(Tolerance, ResultIfZero);
}
mixin void ToDirectionAndLength(FVector Self, FVector& OutDir, float& OutLength)
{
    OutLength = Self.Size();
    OutDir = Self.GetSafeNormal();
}
mixin FVector GetAbs(FVector Self) property { return FVector(Math::Abs(Self.X), Math::Abs(Self.Y), Math::Abs(Self.Z)); }
mixin FVector GetSignVector(FVector Self) property
{
    return FVector(Self.X >= 0 ? 1 : -1, Self.Y >= 0 ? 1 : -1, Self.Z >= 0 ? 1 : -1);
}
mixin float GetMax(FVector Self) property { return Math::Max3(Self.X, Self.Y, Self.Z); }
mixin float GetMin(FVector Self) property { return Math::Min3(Self.X, Self.Y, Self.Z); }
mixin float GetAbsMax(FVector Self) property { return Self.GetAbs().GetMax(); }
mixin float GetAbsMin(FVector Self) property { return Self.GetAbs().GetMin(); }
mixin FVector ComponentMin(FVector Self, FVector Other)
{
    return FVector(Math::Min(Self.X, Other.X), Math::Min(Self.Y, Other.Y), Math::Min(Self.Z, Other.Z));
}
mixin FVector ComponentMax(FVector Self, FVector Other) { return -(-Self).ComponentMin(-Other); }
mixin FVector ComponentClamp(FVector Self, FVector Min, FVector Max)
{
    return Self.ComponentMin(Max).ComponentMax(Min);
}
mixin FVector BoundToBox(FVector Self, FVector Min, FVector Max) { return Self.ComponentClamp(Min, Max); }
mixin FVector GridSnap(FVector Self, float GridSize)
{
    return FVector(Math::GridSnap(Self.X, GridSize), Math::GridSnap(Self.Y, GridSize),
        Math::GridSnap(Self.Z, GridSize));
}
mixin FVector GetClampedToSize(FVector Self, float Min, float Max)
{
    return Self.GetSafeNormal(1e-16) * Math::Clamp(Self.Size(), Min, Max);
}
mixin FVector GetClampedToMaxSize(FVector Self, float MaxSize)
{
    return MaxSize < 1e-4 ? FVector() : Self.Size() > MaxSize ? Self * (MaxSize / Self.Size()) : Self * 1;
}
mixin FVector GetClampedToSize2D(FVector Self, float Min, float Max)
{
    return FVector(Self.X, Self.Y, 0).GetClampedToSize(Min, Max) + FVector(0, 0, Self.Z);
}
mixin FVector GetClampedToMaxSize2D(FVector Self, float MaxSize)
{
    return FVector(Self.X, Self.Y, 0).GetClampedToMaxSize(MaxSize) + FVector(0, 0, Self.Z);
}
mixin FVector ProjectOnTo(FVector Self, FVector A) { return A * (Self.DotProduct(A) / A.DotProduct(A)); }
mixin FVector ProjectOnToNormal(FVector Self, FVector Normal) { return Normal * Self.DotProduct(Normal); }
mixin FVector VectorPlaneProject(FVector Self, FVector PlaneNormal)
{
    return Self - Self.ProjectOnToNormal(PlaneNormal);
}
mixin FVector PointPlaneProject(FVector Self, FVector PlaneBase, FVector PlaneNormal)
{
    return Self - (Self - PlaneBase).ProjectOnToNormal(PlaneNormal);
}
mixin FVector ConstrainToPlane(FVector Self, FVector PlaneUp) { return Self.VectorPlaneProject(PlaneUp); }
mixin FVector ConstrainToDirection(FVector Self, FVector Direction) { return Self.ProjectOnToNormal(Direction); }
mixin FVector MirrorByVector(FVector Self, FVector MirrorNormal)
{
    return Self - Self.ProjectOnToNormal(MirrorNormal) * 2;
}
mixin FVector MoveTowards(FVector Self, FVector Target, float StepSize)
{
    return Math::VInterpConstantTo(Self, Target, 1, StepSize);
}
mixin FVector RotateAngleAxis(FVector Self, float AngleDeg, FVector Axis)
{
    return FQuat(Axis, Math::DegreesToRadians(AngleDeg)).RotateVector(Self);
}
mixin float AngularDistanceForNormals(FVector Self, FVector Other) { return Math::Acos(Self.DotProduct(Other)); }
mixin float AngularDistance(FVector Self, FVector Other)
{
    return Math::Acos(Self.GetSafeNormal().DotProduct(Other.GetSafeNormal()));
}
mixin float CosineAngle2D(FVector Self, FVector Other)
{
    return Self.GetSafeNormal2D().DotProduct(Other.GetSafeNormal2D());
}
mixin float HeadingAngle(FVector Self) { return Math::Atan2(Self.Y, Self.X); }
mixin FRotator Rotation(FVector Self)
{
    return FRotator(Math::Atan2(Self.Z, Self.Size2D()), Math::Atan2(Self.Y, Self.X), 0) * (180 / PI);
}
mixin FRotator ToOrientationRotator(FVector Self) { return Self.Rotation(); }
mixin FQuat ToOrientationQuat(FVector Self) { return Self.Rotation().Quaternion(); }

namespace FVector
{
    FVector GetDownVector() property { return FVector(0, 0, -1); }
    FVector GetBackwardVector() property { return FVector(-1, 0, 0); }
    FVector GetLeftVector() property { return FVector(0, -1, 0); }
    FVector GetXAxisVector() property { return FVector(1, 0, 0); }
    FVector GetYAxisVector() property { return FVector(0, 1, 0); }
    FVector GetZAxisVector() property { return FVector(0, 0, 1); }
}

mixin void __Construct(FVector2D& Self, float InF) { Self = FVector2D(InF, InF); }
mixin void __Construct(FVector2D& Self, FVector V) { Self = FVector2D(V.X, V.Y); }
mixin bool Equals(FVector2D Self, FVector2D Other, float Tolerance = 1e-4)
{
    return (Self - Other).IsNearlyZero(Tolerance);
}
mixin bool IsZero(FVector2D Self) { return Self.IsNearlyZero(0); }
mixin float Length(FVector2D Self) { return Self.Size(); }
mixin float DistSquared(FVector2D Self, FVector2D Other) { return (Self - Other).SizeSquared(); }
mixin float CrossProduct(FVector2D Self, FVector2D Other) { return Self.X * Other.Y - Self.Y * Other.X; }
mixin void Normalize(FVector2D& Self, float Tolerance = 1e-8) { Self = Self.GetSafeNormal(Tolerance); }
mixin FVector2D GetAbs(FVector2D Self) property { return FVector2D(Math::Abs(Self.X), Math::Abs(Self.Y)); }
mixin float GetMax(FVector2D Self) property { return Math::Max(Self.X, Self.Y); }
mixin float GetMin(FVector2D Self) property { return Math::Min(Self.X, Self.Y); }
mixin float GetAbsMax(FVector2D Self) property { return Self.GetAbs().GetMax(); }
mixin FVector2D ClampAxes(FVector2D Self, float MinAxisVal, float MaxAxisVal)
{
    return FVector2D(Math::Clamp(Self.X, MinAxisVal, MaxAxisVal), Math::Clamp(Self.Y, MinAxisVal, MaxAxisVal));
}
mixin FVector2D GetClampedToMaxSize(FVector2D Self, float MaxSize)
{
    return FVector2D(FVector(Self, 0).GetClampedToMaxSize(MaxSize));
}
mixin FVector2D GetRotated(FVector2D Self, float AngleDeg)
{
    return FVector2D(FVector(Self, 0).RotateAngleAxis(AngleDeg, FVector(0, 0, 1)));
}

namespace FVector2D
{
    FVector2D GetUnitVector() property { return FVector2D(1, 1); }
}

mixin void __Construct(FIntPoint& Self, int InX, int InY) { Self.X = InX; Self.Y = InY; }
mixin FIntPoint opAdd(FIntPoint Self, FIntPoint Other) { return FIntPoint(Self.X + Other.X, Self.Y + Other.Y); }
mixin FIntPoint opSub(FIntPoint Self, FIntPoint Other) { return FIntPoint(Self.X - Other.X, Self.Y - Other.Y); }
mixin FIntPoint opMul(FIntPoint Self, int Scale) { return FIntPoint(Self.X * Scale, Self.Y * Scale); }
mixin FIntPoint opDiv(FIntPoint Self, int Divisor) { return FIntPoint(Self.X / Divisor, Self.Y / Divisor); }
mixin void opAddAssign(FIntPoint& Self, FIntPoint Other) { Self = Self + Other; }
mixin void opSubAssign(FIntPoint& Self, FIntPoint Other) { Self = Self - Other; }
mixin void opMulAssign(FIntPoint& Self, int Scale) { Self = Self * Scale; }
mixin void __Construct(FIntVector& Self, int InX, int InY, int InZ) { Self.X = InX; Self.Y = InY; Self.Z = InZ; }
mixin FIntVector opAdd(FIntVector Self, FIntVector Other)
{
    return FIntVector(Self.X + Other.X, Self.Y + Other.Y, Self.Z + Other.Z);
}
mixin FIntVector opSub(FIntVector Self, FIntVector Other)
{
    return FIntVector(Self.X - Other.X, Self.Y - Other.Y, Self.Z - Other.Z);
}
mixin FIntVector opMul(FIntVector Self, int Scale)
{
    return FIntVector(Self.X * Scale, Self.Y * Scale, Self.Z * Scale);
}
mixin FIntVector opDiv(FIntVector Self, int Divisor)
{
    return FIntVector(Self.X / Divisor, Self.Y / Divisor, Self.Z / Divisor);
}
mixin void opAddAssign(FIntVector& Self, FIntVector Other) { Self = Self + Other; }
mixin void opSubAssign(FIntVector& Self, FIntVector Other) { Self = Self - Other; }
mixin void opMulAssign(FIntVector& Self, int Scale) { Self = Self * Scale; }
namespace FIntVector
{
    FIntVector GetZeroValue() property { return FIntVector(); }
}

mixin void __Construct(FBox& Self, FVector InMin, FVector InMax)
{
    Self.Min = InMin;
    Self.Max = InMax;
    __Validate(Self.IsValid);
}
// Older versions have a byte there.
void __Validate(bool& bIsValid) { bIsValid = true; }
void __Validate(uint8& IsValid) { IsValid = 1; }
mixin FVector GetCenter(FBox Self) property { return (Self.Min + Self.Max) / 2; }
mixin FVector GetExtent(FBox Self) property { return (Self.Max - Self.Min) / 2; }
mixin FVector GetSize(FBox Self) { return Self.Max - Self.Min; }
mixin FBox ExpandBy(FBox Self, float W) { return FBox(Self.Min - W, Self.Max + W); }
mixin FVector GetClosestPointTo(FBox Self, FVector Point) { return Point.ComponentClamp(Self.Min, Self.Max); }
mixin bool IsInside(FBox Self, FVector Point)
{
    return (Point - Self.Min).GetMin() > 0 && (Self.Max - Point).GetMin() > 0;
}
mixin bool IsInsideOrOn(FBox Self, FVector Point) { return Self.GetClosestPointTo(Point) == Point; }
mixin bool Intersect(FBox Self, FBox Other)
{
    return (Other.Max - Self.Min).GetMin() >= 0 && (Self.Max - Other.Min).GetMin() >= 0;
}

mixin void __Construct(FVector3f& Self, float InX, float InY, float InZ) { Self.X = InX; Self.Y = InY; Self.Z = InZ; }
mixin void __Construct(FVector3f& Self, FVector V) { Self = FVector3f(V.X, V.Y, V.Z); }
mixin void __Construct(FVector2f& Self, float InX, float InY) { Self.X = InX; Self.Y = InY; }
mixin void __Construct(FAnchors& Self, float MinX, float MinY, float MaxX, float MaxY)
{
    Self.Minimum = FVector2D(MinX, MinY);
    Self.Maximum = FVector2D(MaxX, MaxY);
}
mixin void __Construct(FAnchors& Self, float Horizontal, float Vertical)
{
    Self = FAnchors(Horizontal, Vertical, Horizontal, Vertical);
}
mixin void __Construct(FAnchors& Self, float Uniform) { Self = FAnchors(Uniform, Uniform); }
mixin void __Construct(FPlane& Self, FVector InLocation, FVector InNormal)
{
    Self.X = InNormal.X;
    Self.Y = InNormal.Y;
    Self.Z = InNormal.Z;
    Self.W = InLocation.DotProduct(InNormal);
}
mixin FVector GetNormal(FPlane Self) property { return FVector(Self.X, Self.Y, Self.Z); }
mixin float PlaneDot(FPlane Self, FVector Location) { return Self.GetNormal().DotProduct(Location) - Self.W; }
