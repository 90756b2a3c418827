#!/usr/bin/env bash
# Usage: judge.sh SANDBOX [LIBRARY]
# Has uthunk attach to a sandbox with no help, compares each finding with the truth, and runs trial/main.lua. A
# Windows sandbox runs under Wine and needs the proxy beside it; a Linux one needs LIBRARY.
# Prints "attached", or "refused" or "wrong" with the cause, and succeeds only for the first.
set -uo pipefail
sandbox=$(realpath "$1")
here=$(cd "$(dirname "$0")" && pwd)
if [[ $sandbox == *.exe ]]; then start=(wine) preload=(wine); else start=() preload=(env "LD_PRELOAD=${LD_PRELOAD:-} $(realpath "$2")"); fi
# shellcheck source=tests/cli/common.sh
source "$here/../cli/common.sh"
report=root/logs/discovery.txt

verdict() {
    echo "$@"
    [[ $1 == attached ]]
    exit
}

lines_of() {
    sed -E 's/\r//; s/ *;.*//' "$1" | grep ' = ' | sort
}

UTHUNK_ROOT=unused "${start[@]}" "$sandbox" --facts >truth || verdict "wrong: the sandbox does not start"
mkdir -p root/mods
cp -r "$here/trial" root/mods
printf '[discovery]\ntimeout = 20\n' >root/uthunk.ini
UTHUNK_ROOT=root "${preload[@]}" "$sandbox" --load-ms 60000 --frame-ms 2 --ticks 0 >out 2>err &
game=$!
while kill -0 $game 2>/dev/null && ! grep -qs 'runs untouched' $report; do
    sleep 0.05
done
if grep -qs 'runs untouched' $report; then
    kill $game || verdict "wrong: the game did not go on after $(sed -n 2p $report)"
    verdict "refused$(sed -n '2s/^;/:/p' $report)"
fi
wait $game
status=$?

# A finding of 0 is one that is not used. Where properties are objects there is no FFieldClass to be right about.
unused=' = (0x)?0$'
grep -q '^field_class' truth || unused+='|^field_class'
differing=$(comm -23 <(lines_of $report) <(lines_of truth) | grep -vE "$unused" | paste -sd,)
[[ -z $differing ]] || verdict "wrong: $differing"
((status == 0 || status == 1)) || verdict "wrong: status $status. $(head -c 600 err)"
off=$(grep '^; Off:' $report)
grep -qx 'version = 4.1[123]' truth && off=$(grep -v 'new classes, for want of class.base_chain' <<<"$off")
[[ -z $off ]] || verdict "refused in part$(paste -sd' ' <<<"$off")"
grep -qs 'The trial has passed' out root/logs/engine.log || verdict "wrong: $(cat out err | head -c 1200)"
verdict attached
