#!/usr/bin/env bash
# Usage: run.sh UTHUNK PROFILE ROUNDS [SEED]
# Runs main.lua for that many loads, and fails on a crash, a wrong result or memory that keeps growing.
set -uo pipefail
here=$(realpath "$(dirname "$0")")
uthunk=$(realpath "$1")
profile=$2
export SOAK_ROUNDS=$3 SOAK_SEED=${4:-1}
# shellcheck source=tests/cli/common.sh
source "$here/../cli/common.sh"

game=$work/game
put mods/soak/main.lua <"$here/main.lua"
expect 1 run --ticks $((SOAK_ROUNDS * 12 + 5)) "$game" # 1, since hooks fail on purpose
grep -vE '^(\s|stack traceback)|on purpose$|was called off the game thread' err >unexpected
[[ ! -s unexpected ]] || complain "$(head unexpected)"
(($(grep -c used out) == SOAK_ROUNDS)) || complain "not every round ended"

# Caches fill in the first half. After that, a peak may rise only by what one round differs from another.
awk -F '\t' -v rounds="$SOAK_ROUNDS" '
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
((failures == 0))
