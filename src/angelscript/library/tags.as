// A tag is its name, and matches each of its parents: "A.B" matches "A". A container lists those parents too, as the
// engine expects.

mixin bool IsValid(FGameplayTag Self) { return !Self.TagName.IsNone(); }
mixin FString ToString(FGameplayTag Self) { return Self.TagName.ToString(); }
mixin bool MatchesTagExact(FGameplayTag Self, FGameplayTag Other)
{
    return Other.IsValid() && Self.TagName == Other.TagName;
}
mixin bool MatchesTag(FGameplayTag Self, FGameplayTag Other)
{
    return Other.IsValid() && (Self.ToString() + ".").StartsWith(Other.ToString() + ".");
}
mixin bool MatchesAny(FGameplayTag Self, FGameplayTagContainer Others)
{
    return Self.GetSingleTagContainer().HasAny(Others);
}
mixin bool MatchesAnyExact(FGameplayTag Self, FGameplayTagContainer Others) { return Others.HasTagExact(Self); }
mixin FGameplayTag RequestDirectParent(FGameplayTag Self)
{
    FString Text = Self.ToString();
    int End = Text.Len() - 1;
    while (End > 0 && Text[End] != 46) --End;
    FGameplayTag Parent;
    if (End > 0) Parent.TagName = FName(Text.Left(End));
    return Parent;
}
mixin FGameplayTagContainer GetSingleTagContainer(FGameplayTag Self) property
{
    FGameplayTagContainer Made;
    Made.AddTag(Self);
    return Made;
}

namespace FGameplayTag
{
    FGameplayTag GetEmptyTag() property { return FGameplayTag(); }
    // The game's whole list is not reflected, so any name is taken for a tag.
    FGameplayTag RequestGameplayTag(FName TagName, bool bErrorIfNotFound = true)
    {
        FGameplayTag Made;
        Made.TagName = TagName;
        return Made;
    }
}

mixin void __Construct(FGameplayTagContainer& Self, FGameplayTag Tag) { Self.AddTag(Tag); }
mixin int Num(FGameplayTagContainer Self) { return Self.GameplayTags.Num(); }
mixin bool IsEmpty(FGameplayTagContainer Self) { return Self.GameplayTags.IsEmpty(); }
mixin bool IsValid(FGameplayTagContainer Self) { return !Self.GameplayTags.IsEmpty(); }
mixin FGameplayTag GetByIndex(FGameplayTagContainer Self, int Index)
{
    if (Self.GameplayTags.IsValidIndex(Index)) return Self.GameplayTags[Index];
    return FGameplayTag();
}
mixin FGameplayTag First(FGameplayTagContainer Self) { return Self.GetByIndex(0); }
mixin FGameplayTag Last(FGameplayTagContainer Self) { return Self.GetByIndex(Self.Num() - 1); }
mixin void Reset(FGameplayTagContainer& Self) { Self = FGameplayTagContainer(); }
mixin void AddTag(FGameplayTagContainer& Self, FGameplayTag Tag)
{
    if (Tag.IsValid()) Self.GameplayTags.AddUnique(Tag);
    for (FGameplayTag Parent = Tag.RequestDirectParent(); Parent.IsValid(); Parent = Parent.RequestDirectParent())
        Self.ParentTags.AddUnique(Parent);
}
mixin void AddTagFast(FGameplayTagContainer& Self, FGameplayTag Tag) { Self.AddTag(Tag); }
mixin void AppendTags(FGameplayTagContainer& Self, FGameplayTagContainer Other)
{
    for (FGameplayTag Tag : TArray<FGameplayTag>(Other.GameplayTags)) Self.AddTag(Tag);
}
mixin bool RemoveTag(FGameplayTagContainer& Self, FGameplayTag Tag)
{
    FGameplayTagContainer Rest = Self;
    if (Rest.GameplayTags.Remove(Tag) == 0) return false;
    Self.Reset();
    Self.AppendTags(Rest);
    return true;
}
mixin void RemoveTags(FGameplayTagContainer& Self, FGameplayTagContainer Other)
{
    for (FGameplayTag Tag : TArray<FGameplayTag>(Other.GameplayTags)) Self.RemoveTag(Tag);
}
mixin bool HasTagExact(FGameplayTagContainer Self, FGameplayTag Tag)
{
    return Tag.IsValid() && Self.GameplayTags.Contains(Tag);
}
mixin bool HasTag(FGameplayTagContainer Self, FGameplayTag Tag)
{
    for (const FGameplayTag& Held : Self.GameplayTags)
        if (Held.MatchesTag(Tag)) return true;
    return false;
}
int __CountHeld(FGameplayTagContainer Self, FGameplayTagContainer Wanted, bool bExact)
{
    int Count = 0;
    for (const FGameplayTag& Tag : Wanted.GameplayTags)
        if (bExact ? Self.HasTagExact(Tag) : Self.HasTag(Tag)) ++Count;
    return Count;
}
mixin bool HasAny(FGameplayTagContainer Self, FGameplayTagContainer Other)
{
    return __CountHeld(Self, Other, false) > 0;
}
mixin bool HasAnyExact(FGameplayTagContainer Self, FGameplayTagContainer Other)
{
    return __CountHeld(Self, Other, true) > 0;
}
mixin bool HasAll(FGameplayTagContainer Self, FGameplayTagContainer Other)
{
    return __CountHeld(Self, Other, false) == Other.Num();
}
mixin bool HasAllExact(FGameplayTagContainer Self, FGameplayTagContainer Other)
{
    return __CountHeld(Self, Other, true) == Other.Num();
}
mixin FGameplayTagContainer Filter(FGameplayTagContainer Self, FGameplayTagContainer Other)
{
    FGameplayTagContainer Made;
    for (const FGameplayTag& Tag : Self.GameplayTags)
        if (Tag.MatchesAny(Other)) Made.AddTag(Tag);
    return Made;
}
mixin bool MatchesQuery(FGameplayTagContainer Self, FGameplayTagQuery Query)
{
    return UBlueprintGameplayTagLibrary::DoesContainerMatchTagQuery(Self, Query);
}
