#!/usr/bin/env bash
# Installs what is missing, builds uthunk into build/release, and runs the example mods on 1,000 drones.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh release uthunk
uthunk=build/release/bin/uthunk

show() {
    printf '\n$ uthunk %s\n' "$*"
    "$uthunk" "$@"
}

show run --actors 1000 --ticks 600 examples/mods/field_medic
show explain KismetMathLibrary.Add_IntInt
show run --actors 1000 --ticks 0 examples/hook_cost.lua
