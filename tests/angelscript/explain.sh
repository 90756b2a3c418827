#!/usr/bin/env bash
# Usage: explain.sh UTHUNK DUMP. Runs `uthunk explain` on scripts, against the engine's own reflection.
uthunk=$1
dump=$2
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/cli/common.sh
source "$here/../cli/common.sh"

mkdir -p Script/Dev "Script/My Toys"
echo 'class {' >Script/Dev/skipped.as
cp "$here/tank.as" Script/TANK.AS
printf '\xEF\xBB\xBFclass AToy : ATank {\r\nUFUNCTION(BlueprintOverride)\r\n%s\r\n}' \
    'void Tick(float Seconds) { Litres -= Seconds; DestroyActor(); }' >"Script/My Toys/töy.as"
for profile in ue4.27 ue5.6; do
    expect 0 "$uthunk" explain --engine $profile "Script/My Toys/töy.as"
    has out "class AToy : ATank, line 1" "overrides ReceiveTick" \
        "   3  void AToy__Tick(AToy this, double Seconds) { this.Litres -= Seconds; this.DestroyActor(); }"
done
printf '\nclass AToy : AActr {}' >bad.as
refused "bad.as:2:7: the parent of 'AToy', 'AActr', is unknown" "$uthunk" explain bad.as
refused "missing.AS: No such file" "$uthunk" explain missing.AS

if [[ -f $dump ]]; then
    cat "$here/turnstile.as" "$here/ability.as" >game.as
    expect 0 "$uthunk" explain --dump "$dump" game.as
    has out "overrides ReceiveBeginPlay" "overrides K2_ActivateAbility" "this.EndAbility();"
fi
((failures == 0))
