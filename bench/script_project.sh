#!/usr/bin/env bash
# Usage: script_project.sh UTHUNK CLASSES [OPTION...]
# Times `uthunk run` with those options on an AngelScript mod that has 100 lines for each class.
set -euo pipefail

uthunk=$1 classes=$2
shift 2
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
mkdir -p "$root/mods/big/Script" "$root/empty/mods"

method() {
    cat <<AS
    UFUNCTION()
    float Step$1(AActor Other, float Amount)
    {
        FVector Offset = Other.GetActorLocation() - GetActorLocation();
        for (AActor Known : Seen)
        {
            if (Known.GetOwner() == Other.GetOwner() && Offset.Size() < Range$1)
                Stats.Add(Math::Clamp(Amount, 0.0, Range$1));
        }
        if (Next != nullptr && !Other.ActorHasTag(n"Tag$1"))
            Print(f"{Other} is {Offset.Size():.1} away");
        return Stats.Total * $1;
    }
    UPROPERTY(Category = "Ranges")
    float Range$1 = $1.5;

AS
}

for ((number = 1; number <= classes; ++number)); do
    {
        cat <<AS
struct FStats$number
{
    UPROPERTY() float Total = 0;
    void Add(float Amount) { Total += Amount; }
}

event void FOnStep$number(AActor Who, int Count);

class AUnit$number : APawn
{
    UPROPERTY(DefaultComponent) USceneComponent Root;
    UPROPERTY() AUnit$((number % classes + 1)) Next;
    UPROPERTY() FOnStep$number OnStep;
    TArray<AActor> Seen;
    FStats$number Stats;
    default Tags.Add(n"Unit$number");

    UFUNCTION(BlueprintOverride)
    void Tick(float Seconds) { OnStep.Broadcast(this, Seen.Num()); }
AS
        for step in 1 2 3 4 5; do
            method $step
        done
        echo '}'
    } >"$root/mods/big/Script/unit$number.as"
done
echo "void Main() { Print(SpawnActor(AUnit$classes).GetName()); }" >"$root/mods/big/Script/main.as"

# The least of five runs, in seconds of processor time. $1 runs before each.
least() {
    for _ in 1 2 3 4 5; do
        $1
        local TIMEFORMAT='%U %S'
        { time "$uthunk" run --ticks 1 "${@:2}" >/dev/null 2>&3; } 3>&2 2>&1 | awk '{ printf "%.2f\n", $1 + $2 }'
    done | sort -n | head -1
}
drop_cache() { rm -rf "$root/cache"; }

echo "| Lines of AngelScript | \`uthunk run\` without a mod, s | From source | From saved bytecode |"
echo "| --- | --- | --- | --- |"
echo "| $(cat "$root"/mods/big/Script/*.as | wc -l) | $(least : "$@" "$root/empty") | $(least drop_cache "$@" "$root") |" \
    "$(least : "$@" "$root") |"
[[ -n $(ls "$root/cache") ]]
