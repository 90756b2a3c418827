#!/usr/bin/env bash
# Usage: attach.sh UTHUNK
# Tests `uthunk run --live` and `uthunk attach`. A Windows program runs under Wine.
set -uo pipefail

program=("$1")
[[ $1 != *.exe ]] || program=(wine "$1")
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/cli/common.sh
source "$root/tests/cli/common.sh"
[[ $1 == *.exe ]] || export HOME=$work

attach() {
    timeout 60 "${program[@]}" attach "$@" | tr -d '\r'
}

game="my game é"
put mods/medic/main.lua 'dose = 7 print("medic is here") function on_unload() print("medic has left") end'
put mods/off/mod.lua 'return { enabled = false }'
put mods/off/main.lua ''
put mods/legacy/main.lua 'old_global = h7.version'
put mods/Ported/Scripts/main.lua 'function Drone() return FindFirstOf("BP_Drone_C") end'
put mods/Ported/enabled.txt ''

refused "no game is running" attach -e 1
refused "there is no such folder" attach --root nowhere -e 1
refused "needs a PATH, or --live" "${program[@]}" run
"${program[@]}" run --live --engine ue5.6 --time-limit 1 "$game" >game.out 2>game.err &
running=$!
until_text "$game/logs/engine.log" "Loaded mod medic"

expect 0 attach -e 'return 6 * 7, "text", { 1, x = ue.struct("Vector") }, ue.first("BP_Drone_C")' -e 'x = 1' -e 'x'
prints $'42\ttext\t{1, x = {X = 0.0, Y = 0.0, Z = 0.0}}\tBP_Drone_C /Game/Sandbox/Map.Map:PersistentLevel.BP_Drone_C_0\n1'
expect 0 attach --root "$game" --mod MEDIC -e 'print("first") dose = dose + 1' -e 'dose, mod.name, x'
prints $'first\n8\tmedic\tnil'
expect 0 attach --root "$game/mods/medic" --mod legacy -e 'old_global'
prints 0.2.0
expect 0 attach --mod Ported -e 'print("hello")' -e 'Drone()'
has out hello "PersistentLevel.BP_Drone_C_0"
refused "unknown mod 'nobody'" attach --mod nobody -e 1
refused "the mod off is not loaded" attach --mod off -e 1

# The game runs on between lines, and within one that waits.
printf '%s\r\n' 'd = ue.first("BP_Drone_C")' 'before = d.Ticks ue.wait_frames(5) return d.Ticks - before == 5' \
    'for i = 1, 2 do' 'print(i)' 'end' '1 +' '2' >lines
expect 0 attach <lines
prints $'true\n1\n2\n3'

expect 1 attach -e 'ue.trace("TakeHit")'
! grep -q mods.live err || complain "an error names uthunk's own script"
expect 0 attach -e 'ue.warn("careful") ue.error("wrong")'
has err "WARNING careful" "ERROR wrong"
expect 1 attach -e 'error("oops")' -e 'print("not reached")'
has err "input:1: oops"
[[ ! -s out ]] || complain "it went on after an error"
expect 1 attach <<<$'x = = 1\nrepeat until false\nerror({ code = 5 })\n"still here"'
has err "unexpected symbol" "past the time limit" "{code = 5}"
has out "still here"
expect 1 attach --mod medic -e 'ue.reload() ue.wait(30)'
has err "stopped before it had finished"
expect 1 attach < <(printf 'x = "%02000000d"\n' 0)
has err "a request may have 1 MB"

expect 0 attach -e 'print("\27]0;title\7") return "\27[2J\xC2\x9B\xFFé"'
prints '\x1B]0;title\x07'$'\n''\x1B[2J\x9B�é'

if [[ $1 != *.exe ]]; then
    # In a terminal: Tab completes, and what a hook prints later shows.
    keys() {
        until_text typescript '^> '
        printf 'd = ue.first("BP_Drone_C") d.Health = 50\rue.after(0.1, function() print("la" .. "ter") end)\r'
        until_text typescript later
        printf 'd:takeh\t(0) == d.Hea\t\r\004'
    }
    expect 0 script --quiet --flush --return --command "$(printf '%q attach' "$1")" typescript < <(keys)
    has out later true
    has .uthunk_history "d:TakeHit(0)"

    # A second game on the root comes first, and leaves the first within reach however it ends.
    # shellcheck disable=SC2016
    for ending in 'os.exit(0)' 'os.execute("kill -KILL $PPID")'; do
        : >second.out
        "$1" run --live --engine ue4.27 "$game" >second.out 2>&1 &
        until_text second.out "medic is here"
        expect 1 attach --root "$game" -e 'assert(x == nil)' -e "$ending"
        has err "the game has ended"
        kill $! 2>/dev/null
        wait $!
        expect 0 attach --root "$game" -e 'assert(x == 1)'
    done

    kill $running
    expect 0 wait $running
else
    expect 1 attach -e 'os.exit(0)'
    has err "the game has ended"
    expect 0 wait $running
fi
(($(grep -c "medic has left" game.out) == 2)) || complain "the game did not end in order"
[[ ! -e uthunk-control.txt && ! -e $game/uthunk-control.txt ]] || complain "the game has left its address behind"

if [[ $1 != *.exe ]]; then
    # A real game listens unless it is told not to.
    play() {
        rm -rf "$game/logs"
        UTHUNK_ROOT=$game LD_PRELOAD=${1%/*}/libuthunk.so "$1-sandbox-ue4.27" --load-ms 120000 >game.out 2>game.err &
        running=$!
        until_text "$game/logs/engine.log" "Loaded mod medic"
    }
    play "$1"
    expect 0 attach --root "$game" --mod medic -e dose
    prints 7
    kill -KILL $running && wait $running 2>/dev/null
    refused "no game is running" attach --root "$game" -e 1
    printf '[debug]\r\nControl = Off\r\n' >"$game/uthunk.ini"
    play "$1"
    refused "no game is running" attach --root "$game" -e 1
    ! grep -q uthunk- <(for socket in /proc/"$running"/fd/*; do
        grep " $(readlink "$socket" | tr -dc 0-9) @" /proc/net/unix
    done) || complain "it listens with control = off"
    kill -KILL $running && wait $running 2>/dev/null
fi
((failures == 0))
