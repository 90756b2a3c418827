// Traces by collision channel, made of Kismet's, which know only the channels that are trace types.

struct FCollisionQueryParams
{
    bool bTraceComplex;
    TArray<AActor> IgnoredActors;
}
mixin void AddIgnoredActor(FCollisionQueryParams& Self, const AActor Actor)
{
    if (Actor != nullptr) Self.IgnoredActors.AddUnique(Cast<AActor>(Actor));
}
mixin void AddIgnoredActors(FCollisionQueryParams& Self, TArray<AActor> Actors)
{
    for (AActor Actor : Actors) Self.AddIgnoredActor(Actor);
}
mixin void ClearIgnoredActors(FCollisionQueryParams& Self) { Self.IgnoredActors.Empty(); }

// The game's own trace types come after the engine's two, in the order of their channels.
ETraceTypeQuery __TraceType(ECollisionChannel Channel)
{
    if (Channel == ECollisionChannel::ECC_Visibility) return ETraceTypeQuery::Visibility;
    if (Channel == ECollisionChannel::ECC_Camera) return ETraceTypeQuery::Camera;
    int Before = 0;
    bool bIsTraceType = false;
    auto Profile = Cast<UCollisionProfile>(UCollisionProfile::StaticClass().GetDefaultObject());
    for (auto Setup : Profile.DefaultChannelResponses)
    {
        Before += Setup.bTraceType && int(Setup.Channel) < int(Channel) ? 1 : 0;
        bIsTraceType = bIsTraceType || (Setup.bTraceType && Setup.Channel == Channel);
    }
    if (!bIsTraceType) throw(f"{Channel} is no trace channel; use a trace for objects or by profile");
    return ETraceTypeQuery(2 + Before);
}

namespace System
{
    bool LineTraceSingleByChannel(FHitResult& OutHit, FVector Start, FVector End, ECollisionChannel TraceChannel,
                                  FCollisionQueryParams Params = FCollisionQueryParams())
    {
        return UKismetSystemLibrary::LineTraceSingle(Start, End, __TraceType(TraceChannel), Params.bTraceComplex,
                                                     Params.IgnoredActors, EDrawDebugTrace::None, OutHit, false);
    }
    bool LineTraceMultiByChannel(TArray<FHitResult>& OutHits, FVector Start, FVector End,
                                 ECollisionChannel TraceChannel, FCollisionQueryParams Params = FCollisionQueryParams())
    {
        return UKismetSystemLibrary::LineTraceMulti(Start, End, __TraceType(TraceChannel), Params.bTraceComplex,
                                                    Params.IgnoredActors, EDrawDebugTrace::None, OutHits, false);
    }
}
