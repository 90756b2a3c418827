#!/usr/bin/env bash
# Usage: world.sh UTHUNK built_in PROFILE... | world.sh UTHUNK corpus DUMP
# Runs the tests in game/, on a client and on a server.
set -uo pipefail

uthunk=$1 group=$2
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/cli/common.sh
source "$root/tests/cli/common.sh"

play() {
    expect 0 "$uthunk" test --project "$root/tests/sandbox/game" "$@" "$root/tests/sandbox/game"
    [[ ! -s err ]] || complain "there are warnings with $*"
    expect 0 "$uthunk" test --server "$@" "$root/tests/sandbox/game"
    has out "2 passed, 0 failed"
}

built_in() {
    for profile in "$@"; do
        play --engine "$profile"
    done
    profile=$1
    echo 'print(ue.first("Pawn"):get_class():get_name(), ue.first("Pawn").Level)' >pawn.lua
    mkdir -p content/PAKS/Deep
    printf '\xE1\x12\x6F\x5A' >content/PAKS/Real.pak
    printf '\xEF\xBB\xBF\r\n%s' '{"objects": {"/Game/BP_Cat.BP_Cat_C": {"type": "Class", "super_struct": "/Script/Engine.Pawn",
        "properties": [{"name": "Level", "type": "IntProperty"}]}}}' >content/PAKS/Deep/Cat.PAK
    expect 0 run --pawn bp_cat pawn.lua
    has out "BP_Cat_C	0"
    has err "Real.pak is not mounted: the sandbox reads only its stand-in paks"
    refused "--controller BP_Cat_C: it is no PlayerController" run --controller BP_Cat_C pawn.lua
    refused "--game-mode Gone: there is no such class" run --game-mode Gone pawn.lua
    refused "--project gone: there is no such folder" run --project gone pawn.lua
}

corpus() {
    require_corpus "$1"
    play --dump "$1"
}

$group "${@:3}"
((failures == 0))
