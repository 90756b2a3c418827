// The library's maths against values that are known from geometry or from the engine.

bool Near(float Wanted, float Found) { return Math::Abs(Wanted - Found) < 1e-4; }

bool Near(float X, float Y, float Z, FVector Found) { return Near(X, Found.X) && Near(Y, Found.Y) && Near(Z, Found.Z); }

bool Near(float Pitch, float Yaw, float Roll, FRotator Found)
{
    return Near(Pitch, Found.Pitch) && Near(Yaw, Found.Yaw) && Near(Roll, Found.Roll);
}

void Test_Numbers(FUnitTest& T)
{
    T.AssertEquals("9 -1 2", f"{Math::Square(3)} {Math::Sign(-4)} {Math::Min3(5, 2, 8)}");
    T.AssertEquals("7 3", f"{Math::Max3(7, 2, 4)} {Math::WrapIndex(-1, 0, 4)}");
    T.AssertTrue(Near(1.5, Math::Fmod(5.5, 2)) && Near(-1.5, Math::Fmod(-5.5, 2)));
    T.AssertTrue(Near(0.75, Math::Frac(-1.25)) && Near(-0.25, Math::Fractional(-1.25)));
    T.AssertTrue(Near(3, Math::LogX(2, 8)) && Near(0.5, Math::InvSqrt(4)) && Near(20, Math::GridSnap(17, 10)));
    T.AssertTrue(Near(PI / 4, Math::Atan2(1, 1)) && Near(90, Math::RadiansToDegrees(HALF_PI)));
    T.AssertTrue(Near(-170, Math::UnwindDegrees(550)) && Near(20, Math::FindDeltaAngleDegrees(170, -170)));
    T.AssertTrue(Near(45, Math::ClampAngle(100, -45, 45)) && Near(-45, Math::ClampAngle(260, -45, 45)));
    T.AssertTrue(Near(0.15625, Math::SmoothStep(0, 4, 1)) && Near(2.5, Math::EaseIn(0, 10, 0.5, 2)));
    T.AssertTrue(Near(7.5, Math::EaseOut(0, 10, 0.5, 2)) && Near(1.25, Math::EaseInOut(0, 10, 0.25, 2)));
    T.AssertTrue(Near(200, Math::GetMappedRangeValueClamped(FVector2D(0, 10), FVector2D(100, 200), 15)));
    T.AssertTrue(Near(250, Math::GetMappedRangeValueUnclamped(FVector2D(0, 10), FVector2D(100, 200), 15)));
    T.AssertTrue(Near(2, Math::FInterpTo(0, 10, 0.1, 2)) && Near(10, Math::FInterpTo(0, 10, 0.1, 0)));
    T.AssertTrue(Near(0.2, Math::FInterpConstantTo(0, 10, 0.1, 2)));
    TSet<int> Seen;
    for (int Round = 0; Round < 300; ++Round) Seen.Add(Math::RandRange(3, 5));
    T.AssertTrue(Seen.Num() == 3 && Seen.Contains(3) && Seen.Contains(5) && Near(1, Math::VRand().Size()));
}

void Test_Vectors(FUnitTest& T)
{
    const FVector V(3, 4, 12);
    T.AssertTrue(Near(13, V.Size()) && Near(5, V.Size2D()) && Near(5, V.Dist2D(FVector(0, 0, 7))) && V[2] == 12);
    T.AssertTrue(Near(0.6, 0.8, 0, V.GetSafeNormal2D()) && Near(1.5, 2, 6, V.GetClampedToMaxSize(6.5)));
    T.AssertTrue(Near(0, 4, 0, V.ProjectOnTo(FVector(0, 9, 0)))
        && Near(3, 4, 0, V.VectorPlaneProject(FVector::UpVector)));
    T.AssertTrue(Near(3, 4, -12, V.MirrorByVector(FVector::UpVector))
        && Near(-4, 3, 12, V.RotateAngleAxis(90, FVector::UpVector)));
    T.AssertTrue(Near(45, 90, 0, FVector(0, 1, 1).Rotation()) && Near(HALF_PI, V.AngularDistance(FVector(-4, 3, 0))));
    T.AssertTrue(Near(0.6, 0.8, 0, Math::VInterpConstantTo(FVector(), FVector(3, 4, 0), 0.5, 2)));
    T.AssertTrue(Near(2, 0, 0, Math::ClosestPointOnLine(FVector(), FVector(2, 0, 0), V)));
    FVector Unit = V;
    T.AssertTrue(Unit.Normalize() && Unit.IsNormalized() && !FVector().Normalize());
    T.AssertTrue(FVector2D(1, 0).GetRotated(90).Equals(FVector2D(0, 1)));
}

void Test_Rotations(FUnitTest& T)
{
    const FRotator Tilted(30, 45, 60);
    const FQuat Q = Tilted.Quaternion();
    T.AssertTrue(Near(-0.36042, Q.X) && Near(-0.39190, Q.Y) && Near(0.20056, Q.Z) && Near(0.82236, Q.W), f"{Q}");
    T.AssertTrue(Near(30, 45, 60, Q.Rotator()) && Near(0.61237, 0.61237, 0.5, Tilted.Vector()));
    T.AssertTrue(Near(0, 0, -1, FRotator(0, 0, 90).RightVector) && Near(-1, 0, 0, FRotator(90, 0, 0).UpVector));
    T.AssertTrue(Near(1, 2, 3, Tilted.UnrotateVector(Tilted.RotateVector(FVector(1, 2, 3)))));
    T.AssertTrue(Near(90, 0, 0, FRotator(90, 0, 0).Quaternion().Rotator()), "straight up");
    T.AssertTrue(Near(-10, 180, 10, FRotator(350, 540, 370).GetNormalized()) && FRotator(0, 360, 0).IsZero());
    T.AssertTrue(Near(30, 45, 60, FRotator::MakeFromXZ(Tilted.ForwardVector, Tilted.UpVector)));
    T.AssertTrue(Near(30, 45, 60, FRotator::MakeFromYX(Tilted.RightVector, Tilted.ForwardVector)));
    T.AssertTrue(Near(0, 175, 0, Math::RInterpTo(FRotator(0, 170, 0), FRotator(0, -170, 0), 0.25, 1)));
    const FQuat Turn(FVector::UpVector, HALF_PI), Lift = FRotator(90, 0, 0).Quaternion();
    T.AssertTrue(Near(0, 0, 1, (Turn * Lift) * FVector(1, 0, 0)) && Near(0, 1, 0, (Lift * Turn) * FVector(1, 0, 0)));
    T.AssertTrue(Near(0, 30, 0, FQuat::Slerp(FQuat::Identity, Turn, 1.0 / 3).Rotator()));
    T.AssertTrue(FQuat::FindBetween(FVector(2, 0, 0), FVector(0, 5, 0)).Equals(Turn)
        && (Q * Q.Inverse()).IsIdentity(1e-4));
}

void Test_Transforms(FUnitTest& T)
{
    const FTransform Outer(FRotator(0, 90, 0), FVector(10, 0, 0), FVector(2, 2, 2)), Inner(FVector(1, 0, 0));
    T.AssertTrue(Near(10, 2, 0, Outer.TransformPosition(FVector(1, 0, 0)))
        && Near(0, 2, 0, Outer.TransformVector(FVector(1, 0, 0))));
    T.AssertTrue(Near(1, 0, 0, Outer.InverseTransformPosition(FVector(10, 2, 0))));
    T.AssertTrue(Near(10, 2, 0, (Inner * Outer).Location) && Near(11, 0, 0, (Outer * Inner).Location));
    T.AssertTrue((Inner * Outer).GetRelativeTransform(Outer).Equals(Inner)
        && (Outer * Outer.Inverse()).Equals(FTransform::Identity));
    T.AssertTrue(Near(1, 1, 1, FTransform().Scale3D) && FQuat().W == 1);
}

void Test_Colours(FUnitTest& T)
{
    T.AssertEquals("BC00FFFF", FLinearColor(0.5, 0, 1).ToFColor(true).ToHex());
    T.AssertTrue(Near(0.21586, FLinearColor(FColor(128, 0, 0)).R) && Near(0.59, FLinearColor::Green.GetLuminance()));
    T.AssertTrue(FLinearColor(1, 0.5, 0).LinearRGBToHSV().Equals(FLinearColor(30, 1, 1)));
    T.AssertTrue(FLinearColor(210, 0.5, 1).HSVToLinearRGB().Equals(FLinearColor(0.5, 0.75, 1)));
    T.AssertTrue(FLinearColor::LerpUsingHSV(FLinearColor::Red, FLinearColor::Green, 0.5).Equals(FLinearColor::Yellow));
}
