// FRotator, FQuat and FTransform. X is forward, Y is right and Z is up. A rotator turns by roll, pitch and then yaw.

mixin void __Construct(FRotator& Self, float InF) { Self = FRotator(InF, InF, InF); }
mixin void __Construct(FRotator& Self, FQuat Quat) { Self = Quat.Rotator(); }
mixin FQuat Quaternion(FRotator Self)
{
    FRotator Half = Self * (PI / 360);
    return FQuat(0, 0, Math::Sin(Half.Yaw), Math::Cos(Half.Yaw))
        * FQuat(0, -Math::Sin(Half.Pitch), 0, Math::Cos(Half.Pitch))
        * FQuat(-Math::Sin(Half.Roll), 0, 0, Math::Cos(Half.Roll));
}
mixin FVector Vector(FRotator Self)
{
    FRotator Angle = Self * (PI / 180);
    float Level = Math::Cos(Angle.Pitch);
    return FVector(Level * Math::Cos(Angle.Yaw), Level * Math::Sin(Angle.Yaw), Math::Sin(Angle.Pitch));
}
mixin FVector GetForwardVector(FRotator Self) property { return Self.Vector(); }
mixin FVector GetRightVector(FRotator Self) property { return Self.RotateVector(FVector(0, 1, 0)); }
mixin FVector GetUpVector(FRotator Self) property { return Self.RotateVector(FVector(0, 0, 1)); }
mixin FVector RotateVector(FRotator Self, FVector V) { return Self.Quaternion().RotateVector(V); }
mixin FVector UnrotateVector(FRotator Self, FVector V) { return Self.Quaternion().UnrotateVector(V); }
mixin FVector Euler(FRotator Self) { return FVector(Self.Roll, Self.Pitch, Self.Yaw); }
mixin FRotator GetInverse(FRotator Self) property { return Self.Quaternion().Inverse().Rotator(); }
mixin FRotator Compose(FRotator Self, FRotator Other) { return (Other.Quaternion() * Self.Quaternion()).Rotator(); }
mixin FRotator GetNormalized(FRotator Self) property
{
    return FRotator(FRotator::NormalizeAxis(Self.Pitch), FRotator::NormalizeAxis(Self.Yaw),
        FRotator::NormalizeAxis(Self.Roll));
}
mixin FRotator Clamp(FRotator Self)
{
    return FRotator(FRotator::ClampAxis(Self.Pitch), FRotator::ClampAxis(Self.Yaw), FRotator::ClampAxis(Self.Roll));
}
mixin FRotator GetDenormalized(FRotator Self) property { return Self.Clamp(); }
mixin void Normalize(FRotator& Self) { Self = Self.GetNormalized(); }
mixin bool IsNearlyZero(FRotator Self, float Tolerance = 1e-4)
{
    return Self.GetNormalized().Euler().IsNearlyZero(Tolerance);
}
mixin bool IsZero(FRotator Self) { return Self.IsNearlyZero(0); }
mixin bool Equals(FRotator Self, FRotator Other, float Tolerance = 1e-4)
{
    return (Self - Other).IsNearlyZero(Tolerance);
}
mixin float AngularDistance(FRotator Self, FRotator Other)
{
    return Math::RadiansToDegrees(Self.Quaternion().AngularDistance(Other.Quaternion()));
}

// The part of `Hint` that is square to the unit vector `Axis`. Any such direction if it has none.
FVector __Across(FVector Axis, FVector Hint)
{
    FVector Other = Math::Abs(Axis.Z) < 0.9999 ? FVector(0, 0, 1) : FVector(1, 0, 0);
    return Hint.GetSafeNormal().VectorPlaneProject(Axis).GetSafeNormal(1e-8,
        Other.VectorPlaneProject(Axis).GetSafeNormal());
}

namespace FRotator
{
    // Into [0, 360), and into (-180, 180].
    float ClampAxis(float Angle) { return Angle % 360 < 0 ? Angle % 360 + 360 : Angle % 360; }
    float NormalizeAxis(float Angle)
    {
        return FRotator::ClampAxis(Angle) - (FRotator::ClampAxis(Angle) > 180 ? 360 : 0);
    }
    FRotator MakeFromEuler(FVector Euler) { return FRotator(Euler.Y, Euler.Z, Euler.X); }
    FRotator MakeFromAxes(FVector Forward, FVector Right, FVector Up)
    {
        FRotator Made = Forward.Rotation();
        FVector Level = Made.GetRightVector();
        Made.Roll = Math::RadiansToDegrees(Math::Atan2(Up.DotProduct(Level), Right.DotProduct(Level)));
        return Made;
    }
    // The first axis is kept, and the second is as near as it can be.
    FRotator MakeFromXY(FVector XAxis, FVector YAxis)
    {
        FVector X = XAxis.GetSafeNormal(), Y = __Across(X, YAxis);
        return FRotator::MakeFromAxes(X, Y, X.CrossProduct(Y));
    }
    FRotator MakeFromXZ(FVector XAxis, FVector ZAxis)
    {
        FVector X = XAxis.GetSafeNormal(), Z = __Across(X, ZAxis);
        return FRotator::MakeFromAxes(X, Z.CrossProduct(X), Z);
    }
    FRotator MakeFromYX(FVector YAxis, FVector XAxis)
    {
        return FRotator::MakeFromXY(__Across(YAxis.GetSafeNormal(), XAxis), YAxis);
    }
    FRotator MakeFromZX(FVector ZAxis, FVector XAxis)
    {
        return FRotator::MakeFromXZ(__Across(ZAxis.GetSafeNormal(), XAxis), ZAxis);
    }
    FRotator MakeFromYZ(FVector YAxis, FVector ZAxis)
    {
        return FRotator::MakeFromXY(YAxis.CrossProduct(__Across(YAxis.GetSafeNormal(), ZAxis)), YAxis);
    }
    FRotator MakeFromZY(FVector ZAxis, FVector YAxis)
    {
        return FRotator::MakeFromXZ(__Across(ZAxis.GetSafeNormal(), YAxis).CrossProduct(ZAxis), ZAxis);
    }
    FRotator MakeFromX(FVector XAxis) { return XAxis.Rotation(); }
    FRotator MakeFromY(FVector YAxis) { return FRotator::MakeFromYZ(YAxis, FVector()); }
    FRotator MakeFromZ(FVector ZAxis)
    {
        FVector Z = ZAxis.GetSafeNormal();
        return FRotator::MakeFromZX(Z, __Across(Z, FVector()).CrossProduct(Z));
    }
}

mixin void __Construct(FQuat& Self, FRotator R) { Self = R.Quaternion(); }
mixin void __Construct(FQuat& Self, FVector Axis, float AngleRad)
{
    FVector Part = Axis * Math::Sin(AngleRad / 2);
    Self = FQuat(Part.X, Part.Y, Part.Z, Math::Cos(AngleRad / 2));
}
// The right one turns first.
mixin FQuat opMul(FQuat A, FQuat B)
{
    return FQuat(A.W * B.X + A.X * B.W + A.Y * B.Z - A.Z * B.Y, A.W * B.Y - A.X * B.Z + A.Y * B.W + A.Z * B.X,
                 A.W * B.Z + A.X * B.Y - A.Y * B.X + A.Z * B.W, A.W * B.W - A.X * B.X - A.Y * B.Y - A.Z * B.Z);
}
mixin FVector opMul(FQuat Self, FVector V) { return Self.RotateVector(V); }
mixin FQuat opMul(FQuat Self, float Scale)
{
    return FQuat(Self.X * Scale, Self.Y * Scale, Self.Z * Scale, Self.W * Scale);
}
mixin FQuat opAdd(FQuat A, FQuat B) { return FQuat(A.X + B.X, A.Y + B.Y, A.Z + B.Z, A.W + B.W); }
mixin void opMulAssign(FQuat& Self, FQuat Other) { Self = Self * Other; }
float __Dot(FQuat A, FQuat B) { return A.X * B.X + A.Y * B.Y + A.Z * B.Z + A.W * B.W; }
mixin float SizeSquared(FQuat Self) { return __Dot(Self, Self); }
mixin float Size(FQuat Self) { return Math::Sqrt(__Dot(Self, Self)); }
mixin FQuat GetNormalized(FQuat Self, float Tolerance = 1e-8) property
{
    return Self.SizeSquared() < Tolerance ? FQuat(0, 0, 0, 1) : Self * (1 / Self.Size());
}
mixin void Normalize(FQuat& Self, float Tolerance = 1e-8) { Self = Self.GetNormalized(Tolerance); }
mixin bool IsNormalized(FQuat Self) { return Math::Abs(1 - Self.SizeSquared()) < 0.01; }
mixin FQuat Inverse(FQuat Self) { return FQuat(-Self.X, -Self.Y, -Self.Z, Self.W); }
mixin bool Equals(FQuat Self, FQuat Other, float Tolerance = 1e-4)
{
    FQuat Gap = Self + Other * (__Dot(Self, Other) < 0 ? 1 : -1);
    return FVector(Gap.X, Gap.Y, Gap.Z).IsNearlyZero(Tolerance) && Math::Abs(Gap.W) <= Tolerance;
}
mixin bool IsIdentity(FQuat Self, float Tolerance = 1e-8) { return Self.Equals(FQuat(0, 0, 0, 1), Tolerance); }
mixin FVector RotateVector(FQuat Self, FVector V)
{
    FVector Axis = FVector(Self.X, Self.Y, Self.Z), Twice = Axis.CrossProduct(V) * 2;
    return V + Twice * Self.W + Axis.CrossProduct(Twice);
}
mixin FVector UnrotateVector(FQuat Self, FVector V) { return Self.Inverse().RotateVector(V); }
mixin FVector GetForwardVector(FQuat Self) property { return Self.RotateVector(FVector(1, 0, 0)); }
mixin FVector GetRightVector(FQuat Self) property { return Self.RotateVector(FVector(0, 1, 0)); }
mixin FVector GetUpVector(FQuat Self) property { return Self.RotateVector(FVector(0, 0, 1)); }
mixin FVector GetAxisX(FQuat Self) property { return Self.GetForwardVector(); }
mixin FVector GetAxisY(FQuat Self) property { return Self.GetRightVector(); }
mixin FVector GetAxisZ(FQuat Self) property { return Self.GetUpVector(); }
mixin FVector Vector(FQuat Self) { return Self.GetForwardVector(); }
mixin FRotator Rotator(FQuat Self)
{
    FVector Forward = Self.GetForwardVector(), Right = Self.GetRightVector();
    // Straight up or down, yaw and roll are the same turn.
    if (Math::Abs(Forward.Z) > 0.999999) return FRotator(90 * Math::Sign(Forward.Z),
        Math::RadiansToDegrees(Math::Atan2(-Right.X, Right.Y)), 0);
    return FRotator::MakeFromAxes(Forward, Right, Self.GetUpVector());
}
mixin FVector Euler(FQuat Self) { return Self.Rotator().Euler(); }
mixin float GetAngle(FQuat Self) property { return 2 * Math::Acos(Self.W); }
mixin FVector GetRotationAxis(FQuat Self) property
{
    return FVector(Self.X, Self.Y, Self.Z).GetSafeNormal(1e-8, FVector(1, 0, 0));
}
mixin void ToAxisAndAngle(FQuat Self, FVector& Axis, float& Angle)
{
    Axis = Self.GetRotationAxis();
    Angle = Self.GetAngle();
}
mixin float AngularDistance(FQuat Self, FQuat Other) { return 2 * Math::Acos(Math::Abs(__Dot(Self, Other))); }

namespace FQuat
{
    FQuat GetIdentity() property { return FQuat(0, 0, 0, 1); }
    FQuat MakeFromEuler(FVector Euler) { return FRotator::MakeFromEuler(Euler).Quaternion(); }
    FQuat MakeFromRotator(FRotator Rotator) { return Rotator.Quaternion(); }
    FQuat MakeFromX(FVector XAxis) { return FRotator::MakeFromX(XAxis).Quaternion(); }
    FQuat MakeFromZ(FVector ZAxis) { return FRotator::MakeFromZ(ZAxis).Quaternion(); }
    FQuat MakeFromXZ(FVector XAxis, FVector ZAxis) { return FRotator::MakeFromXZ(XAxis, ZAxis).Quaternion(); }
    FQuat MakeFromZX(FVector ZAxis, FVector XAxis) { return FRotator::MakeFromZX(ZAxis, XAxis).Quaternion(); }
    FQuat Slerp(FQuat Quat1, FQuat Quat2, float Slerp)
    {
        float Side = __Dot(Quat1, Quat2) < 0 ? -1 : 1, Angle = Quat1.AngularDistance(Quat2) / 2;
        if (Angle < 0.01) return (Quat1 * (1 - Slerp) + Quat2 * (Slerp * Side)).GetNormalized();
        return (Quat1 * Math::Sin((1 - Slerp) * Angle) + Quat2 * (Math::Sin(Slerp * Angle) * Side)).GetNormalized();
    }
    FQuat FindBetweenVectors(FVector Vector1, FVector Vector2)
    {
        FVector From = Vector1.GetSafeNormal();
        return FQuat(__Across(From, From.CrossProduct(Vector2)), From.AngularDistance(Vector2));
    }
    FQuat FindBetweenNormals(FVector Normal1, FVector Normal2) { return FQuat::FindBetweenVectors(Normal1, Normal2); }
    FQuat FindBetween(FVector Vector1, FVector Vector2) { return FQuat::FindBetweenVectors(Vector1, Vector2); }
}

mixin void __Construct(FTransform& Self, FVector InTranslation) { Self.Translation = InTranslation; }
mixin void __Construct(FTransform& Self, FQuat InRotation, FVector InTranslation = FVector(),
    FVector InScale3D = FVector(1, 1, 1))
{
    Self.Rotation = InRotation;
    Self.Translation = InTranslation;
    Self.Scale3D = InScale3D;
}
mixin void __Construct(FTransform& Self, FRotator InRotation, FVector InTranslation = FVector(),
    FVector InScale3D = FVector(1, 1, 1))
{
    Self = FTransform(InRotation.Quaternion(), InTranslation, InScale3D);
}
// The left one applies first.
mixin FTransform opMul(FTransform A, FTransform B)
{
    return FTransform(B.Rotation * A.Rotation, B.TransformPosition(A.Translation), A.Scale3D * B.Scale3D);
}
mixin void opMulAssign(FTransform& Self, FTransform Other) { Self = Self * Other; }
FVector __Reciprocal(FVector V)
{
    return FVector(Math::IsNearlyZero(V.X) ? 0.0 : 1 / V.X, Math::IsNearlyZero(V.Y) ? 0.0
        : 1 / V.Y, Math::IsNearlyZero(V.Z) ? 0.0 : 1 / V.Z);
}
mixin FVector GetLocation(FTransform Self) property { return Self.Translation; }
mixin void SetLocation(FTransform& Self, FVector Origin) property { Self.Translation = Origin; }
mixin void SetRotation(FTransform& Self, FRotator NewRotation) { Self.Rotation = NewRotation.Quaternion(); }
mixin void AddToTranslation(FTransform& Self, FVector Delta) { Self.Translation += Delta; }
mixin FRotator Rotator(FTransform Self) { return Self.Rotation.Rotator(); }
mixin FVector TransformVectorNoScale(FTransform Self, FVector V) { return Self.Rotation.RotateVector(V); }
mixin FVector TransformVector(FTransform Self, FVector V) { return Self.Rotation.RotateVector(V * Self.Scale3D); }
mixin FVector TransformPositionNoScale(FTransform Self, FVector V)
{
    return Self.Rotation.RotateVector(V) + Self.Translation;
}
mixin FVector TransformPosition(FTransform Self, FVector V) { return Self.TransformVector(V) + Self.Translation; }
mixin FVector InverseTransformVectorNoScale(FTransform Self, FVector V) { return Self.Rotation.UnrotateVector(V); }
mixin FVector InverseTransformVector(FTransform Self, FVector V)
{
    return Self.Rotation.UnrotateVector(V) * __Reciprocal(Self.Scale3D);
}
mixin FVector InverseTransformPositionNoScale(FTransform Self, FVector V)
{
    return Self.Rotation.UnrotateVector(V - Self.Translation);
}
mixin FVector InverseTransformPosition(FTransform Self, FVector V)
{
    return Self.InverseTransformVector(V - Self.Translation);
}
mixin FQuat TransformRotation(FTransform Self, FQuat Q) { return Self.Rotation * Q; }
mixin FRotator TransformRotation(FTransform Self, FRotator R) { return (Self.Rotation * R.Quaternion()).Rotator(); }
mixin FQuat InverseTransformRotation(FTransform Self, FQuat Q) { return Self.Rotation.Inverse() * Q; }
mixin FRotator InverseTransformRotation(FTransform Self, FRotator R)
{
    return (Self.Rotation.Inverse() * R.Quaternion()).Rotator();
}
mixin FTransform Inverse(FTransform Self)
{
    FVector Scale = __Reciprocal(Self.Scale3D);
    return FTransform(Self.Rotation.Inverse(), Self.Rotation.UnrotateVector(-Self.Translation * Scale), Scale);
}
mixin FTransform GetRelativeTransform(FTransform Self, FTransform Other)
{
    return FTransform(Other.Rotation.Inverse() * Self.Rotation, Other.InverseTransformPosition(Self.Translation),
                      Self.Scale3D * __Reciprocal(Other.Scale3D));
}
mixin void Blend(FTransform& Self, FTransform Atom1, FTransform Atom2, float Alpha)
{
    float Side = __Dot(Atom1.Rotation, Atom2.Rotation) < 0 ? -1 : 1;
    Self = FTransform((Atom1.Rotation * ((1 - Alpha) * Side) + Atom2.Rotation * Alpha).GetNormalized(),
                      Math::Lerp(Atom1.Translation, Atom2.Translation, Alpha),
                          Math::Lerp(Atom1.Scale3D, Atom2.Scale3D, Alpha));
}
mixin bool Equals(FTransform Self, FTransform Other, float Tolerance = 1e-4)
{
    return Self.Rotation.Equals(Other.Rotation, Tolerance) && Self.Translation.Equals(Other.Translation, Tolerance)
        && Self.Scale3D.Equals(Other.Scale3D, Tolerance);
}

namespace FTransform
{
    FTransform GetIdentity() property { return FTransform(); }
}
