// FLinearColor, FColor, FSlateColor and FMargin. An FColor is in sRGB.

float __FromSRGB(uint8 Level)
{
    return Level <= 10 ? Level / 255.0 / 12.92 : Math::Pow((Level / 255.0 + 0.055) / 1.055, 2.4);
}
uint8 __ToLevel(float Amount, bool bSRGB)
{
    float Part = Math::Saturate(Amount);
    return uint8(Math::RoundToInt(255 * (!bSRGB ? Part : Part <= 0.0031308 ? Part * 12.92
        : Math::Pow(Part, 1 / 2.4) * 1.055 - 0.055)));
}

mixin void __Construct(FLinearColor& Self, FColor Color)
{
    Self = FLinearColor(__FromSRGB(Color.R), __FromSRGB(Color.G), __FromSRGB(Color.B), Color.A / 255.0);
}
mixin void __Construct(FLinearColor& Self, FVector V) { Self = FLinearColor(V.X, V.Y, V.Z); }
mixin bool Equals(FLinearColor Self, FLinearColor Other, float Tolerance = 1e-4)
{
    return (Self - Other).IsNearlyZero(Tolerance);
}
mixin FColor ToFColor(FLinearColor Self, bool bSRGB)
{
    return FColor(__ToLevel(Self.R, bSRGB), __ToLevel(Self.G, bSRGB), __ToLevel(Self.B, bSRGB),
        __ToLevel(Self.A, false));
}
mixin FLinearColor CopyWithNewOpacity(FLinearColor Self, float Opacity)
{
    return FLinearColor(Self.R, Self.G, Self.B, Opacity);
}
mixin FLinearColor GetClamped(FLinearColor Self, float Min = 0, float Max = 1) property
{
    return FLinearColor(Math::Clamp(Self.R, Min, Max), Math::Clamp(Self.G, Min, Max), Math::Clamp(Self.B, Min, Max),
        Math::Clamp(Self.A, Min, Max));
}
mixin float GetLuminance(FLinearColor Self) property { return Self.R * 0.3 + Self.G * 0.59 + Self.B * 0.11; }
// R is the hue in degrees, G the saturation and B the value.
mixin FLinearColor HSVToLinearRGB(FLinearColor Self)
{
    FVector Sector = (FVector(5, 3, 1) + FRotator::ClampAxis(Self.R) / 60);
    Sector = FVector(Sector.X % 6, Sector.Y % 6, Sector.Z % 6);
    FVector Lack = Sector.ComponentMin(-Sector + 4).ComponentClamp(FVector(), FVector(1, 1, 1));
    return FLinearColor((-Lack * Self.G + 1) * Self.B).CopyWithNewOpacity(Self.A);
}
mixin FLinearColor LinearRGBToHSV(FLinearColor Self)
{
    float Most = Math::Max3(Self.R, Self.G, Self.B), Range = Most - Math::Min3(Self.R, Self.G, Self.B);
    float Hue = Range == 0       ? 0.0
                : Most == Self.R ? (Self.G - Self.B) / Range
                : Most == Self.G ? 2 + (Self.B - Self.R) / Range
                                 : 4 + (Self.R - Self.G) / Range;
    return FLinearColor(FRotator::ClampAxis(Hue * 60), Most == 0 ? 0.0 : Range / Most, Most, Self.A);
}

namespace FLinearColor
{
    FLinearColor GetWhite() property { return FLinearColor(1, 1, 1); }
    FLinearColor GetGray() property { return FLinearColor(0.5, 0.5, 0.5); }
    FLinearColor GetBlack() property { return FLinearColor(0, 0, 0); }
    FLinearColor GetTransparent() property { return FLinearColor(0, 0, 0, 0); }
    FLinearColor GetRed() property { return FLinearColor(1, 0, 0); }
    FLinearColor GetGreen() property { return FLinearColor(0, 1, 0); }
    FLinearColor GetBlue() property { return FLinearColor(0, 0, 1); }
    FLinearColor GetYellow() property { return FLinearColor(1, 1, 0); }
    // No documentation gives the values of these four, so they are the colours that their names suggest.
    FLinearColor GetPurple() property { return FLinearColor(0.66, 0.03, 0.89); }
    FLinearColor GetTeal() property { return FLinearColor(0, 0.5, 0.5); }
    FLinearColor GetDPink() property { return FLinearColor(1, 0.08, 0.58); }
    FLinearColor GetLucBlue() property { return FLinearColor(0, 0.66, 1); }
    FLinearColor MakeFromHSV8(uint8 H, uint8 S, uint8 V)
    {
        return FLinearColor(H * 360.0 / 255, S / 255.0, V / 255.0).HSVToLinearRGB();
    }
    FLinearColor MakeFromHex(uint HexColor, bool bSRGB = true)
    {
        FColor Levels(uint8(HexColor >> 16), uint8(HexColor >> 8), uint8(HexColor), uint8(HexColor >> 24));
        return bSRGB ? FLinearColor(Levels) : Levels.ReinterpretAsLinear();
    }
    FLinearColor MakeRandomColor() { return FLinearColor(Math::FRand() * 360, 1, 1).HSVToLinearRGB(); }
    FLinearColor LerpUsingHSV(FLinearColor From, FLinearColor To, float Progress)
    {
        FLinearColor Start = From.LinearRGBToHSV(), Step = To.LinearRGBToHSV() - Start;
        Step.R = FRotator::NormalizeAxis(Step.R);
        return (Start + Step * Progress).HSVToLinearRGB();
    }
}

mixin void __Construct(FColor& Self, uint8 InR, uint8 InG, uint8 InB, uint8 InA = 255)
{
    Self.R = InR;
    Self.G = InG;
    Self.B = InB;
    Self.A = InA;
}
mixin FLinearColor ReinterpretAsLinear(FColor Self) { return FLinearColor(Self.R, Self.G, Self.B, Self.A) / 255; }
mixin FString ToHex(FColor Self) { return f"{Self.R :02X}{Self.G :02X}{Self.B :02X}{Self.A :02X}"; }

namespace FColor
{
    FColor GetWhite() property { return FColor(255, 255, 255); }
    FColor GetBlack() property { return FColor(0, 0, 0); }
    FColor GetTransparent() property { return FColor(0, 0, 0, 0); }
    FColor GetRed() property { return FColor(255, 0, 0); }
    FColor GetGreen() property { return FColor(0, 255, 0); }
    FColor GetBlue() property { return FColor(0, 0, 255); }
    FColor GetYellow() property { return FColor(255, 255, 0); }
    FColor GetCyan() property { return FColor(0, 255, 255); }
    FColor GetMagenta() property { return FColor(255, 0, 255); }
    FColor GetOrange() property { return FColor(243, 156, 18); }
    FColor GetPurple() property { return FColor(169, 7, 228); }
}

mixin void __Convert(FSlateColor& Self, FLinearColor InColor) { Self.SpecifiedColor = InColor; }
mixin void __Construct(FMargin& Self, float Left, float Top, float Right, float Bottom)
{
    Self.Left = Left;
    Self.Top = Top;
    Self.Right = Right;
    Self.Bottom = Bottom;
}
mixin void __Construct(FMargin& Self, float Horizontal, float Vertical)
{
    Self = FMargin(Horizontal, Vertical, Horizontal, Vertical);
}
mixin void __Construct(FMargin& Self, float Uniform) { Self = FMargin(Uniform, Uniform); }
