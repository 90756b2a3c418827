// Dates and spans of time, whose ticks only the engine's functions can read.

namespace FTimespan
{
    FTimespan FromDays(float Days) { return UKismetMathLibrary::FromDays(Days); }
    FTimespan FromHours(float Hours) { return UKismetMathLibrary::FromHours(Hours); }
    FTimespan FromMinutes(float Minutes) { return UKismetMathLibrary::FromMinutes(Minutes); }
    FTimespan FromSeconds(float Seconds) { return UKismetMathLibrary::FromSeconds(Seconds); }
    FTimespan FromMilliseconds(float Milliseconds) { return UKismetMathLibrary::FromMilliseconds(Milliseconds); }
    FTimespan Zero() { return FTimespan(); }
}
mixin int GetDays(FTimespan Self) property { return UKismetMathLibrary::GetDays(Self); }
mixin int GetHours(FTimespan Self) property { return UKismetMathLibrary::GetHours(Self); }
mixin int GetMinutes(FTimespan Self) property { return UKismetMathLibrary::GetMinutes(Self); }
mixin int GetSeconds(FTimespan Self) property { return UKismetMathLibrary::GetSeconds(Self); }
mixin float GetTotalDays(FTimespan Self) property { return UKismetMathLibrary::GetTotalDays(Self); }
mixin float GetTotalHours(FTimespan Self) property { return UKismetMathLibrary::GetTotalHours(Self); }
mixin float GetTotalMinutes(FTimespan Self) property { return UKismetMathLibrary::GetTotalMinutes(Self); }
mixin float GetTotalSeconds(FTimespan Self) property { return UKismetMathLibrary::GetTotalSeconds(Self); }
mixin float GetTotalMilliseconds(FTimespan Self) property { return UKismetMathLibrary::GetTotalMilliseconds(Self); }
mixin FTimespan opAdd(FTimespan Self, FTimespan Other) { return UKismetMathLibrary::Add_TimespanTimespan(Self, Other); }
mixin FTimespan opSub(FTimespan Self, FTimespan Other)
{
    return UKismetMathLibrary::Subtract_TimespanTimespan(Self, Other);
}

namespace FDateTime
{
    FDateTime Now() { return UKismetMathLibrary::Now(); }
    FDateTime UtcNow() { return UKismetMathLibrary::UtcNow(); }
}
mixin int GetYear(FDateTime Self) property { return UKismetMathLibrary::GetYear(Self); }
mixin int GetMonth(FDateTime Self) property { return UKismetMathLibrary::GetMonth(Self); }
mixin int GetDay(FDateTime Self) property { return UKismetMathLibrary::GetDay(Self); }
mixin int GetHour(FDateTime Self) property { return UKismetMathLibrary::GetHour(Self); }
mixin int GetMinute(FDateTime Self) property { return UKismetMathLibrary::GetMinute(Self); }
mixin int GetSecond(FDateTime Self) property { return UKismetMathLibrary::GetSecond(Self); }
mixin int GetMillisecond(FDateTime Self) property { return UKismetMathLibrary::GetMillisecond(Self); }
mixin FDateTime opAdd(FDateTime Self, FTimespan Other) { return UKismetMathLibrary::Add_DateTimeTimespan(Self, Other); }
mixin FTimespan opSub(FDateTime Self, FDateTime Other)
{
    return UKismetMathLibrary::Subtract_DateTimeDateTime(Self, Other);
}
