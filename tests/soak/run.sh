#!/usr/bin/env bash
# Usage: run.sh UTHUNK PROFILE LENGTH [SEED]
# Runs main.lua for that many loads, or seconds as in 600s. Fails on a crash, a wrong result or growing memory.
# It needs the target uthunk-shortage. SOAK_SCRIPTS=0 leaves AngelScript out.
set -uo pipefail
here=$(realpath "$(dirname "$0")")
uthunk=$(realpath "$1")
profile=$2
export SOAK_ROUNDS=$3 SOAK_SEED=${4:-1} SOAK_DEADLINE=
[[ $3 != *s ]] || SOAK_ROUNDS=100000000 SOAK_DEADLINE=$((EPOCHSECONDS + ${3%s}))
# shellcheck source=tests/cli/common.sh
source "$here/../cli/common.sh"

game=$work/game
mkdir -p "$game/mods/soak"
cp "$here"/*.lua "$game/mods/soak"
[[ $profile == ue3* || ${SOAK_SCRIPTS:-1} == 0 ]] || put mods/soak/Script/meter.as <"$here/meter.as"
cp "${uthunk%/*}/libuthunk-shortage.so" . || exit 2 # LD_PRELOAD cannot name a folder that has spaces
# The status is 1, since hooks fail on purpose.
LD_PRELOAD=$work/libuthunk-shortage.so expect 1 run --ticks $((SOAK_ROUNDS * 12 + 5)) "$game"
grep -vE '^(\s|stack traceback|(Blueprint|UnrealScript) frames|\(failure [0-9]+ of)|on purpose$|was called off the game thread' err |
    grep -vE '(not enough|no executable) memory' >unexpected
[[ ! -s unexpected ]] || complain "$(head -n 20 unexpected)"
rounds=$(grep -c used out)
((SOAK_DEADLINE ? EPOCHSECONDS >= SOAK_DEADLINE : rounds == SOAK_ROUNDS)) || complain "not every round ended"

# Caches fill in the first half. After that, a peak may rise only by what one round differs from another.
awk -F '\t' -v rounds="$rounds" '
    BEGIN {
        split("engine blocks,KB of Lua heap,KB of code,KB of process heap", names, ",")
        split("8 16 32 512", slack, " ")
    }
    { for (i = 1; i <= 4; ++i) if ($(i + 1) > peak[NR > rounds / 2, i]) peak[NR > rounds / 2, i] = $(i + 1) }
    END {
        for (i = 1; i <= 4; ++i) {
            print names[i] ": " peak[0, i] + 0 " in the first half, " peak[1, i] + 0 " in the second"
            grew += peak[1, i] > peak[0, i] + slack[i]
        }
        exit grew
    }' out || complain "memory grew"
read -r _ _ _ _ _ _ lua_heap code < <(tail -n 1 out)
echo "Refused in $rounds rounds: $lua_heap blocks to Lua, and $code pieces of code"
((lua_heap > 0 && code > 0)) || complain "memory never ran out"
((failures == 0))
