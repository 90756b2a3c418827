#!/usr/bin/env bash
# Builds the whole sandbox with clang++ at two optimisation levels, and has the runtime check every function of it.
# The usual build is by g++ at -O2, and scripts/mutants.sh tries its other levels.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh clang-19
scripts/build.sh release uthunk
echo 'test.finish()' >build/finish.lua

# Usage: try COMPILER LEVEL PROFILE
try() {
    local folder=build/sandbox-$1
    cmake -S sandbox -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER="$1" \
        -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DUTHUNK_SANDBOX_OPTIMIZATION="$2" -DUTHUNK_SANDBOX_ONLY="$3" >/dev/null
    cmake --build "$folder" --parallel "$(nproc)"
    cp build/release/bin/{uthunk,libuthunk.so} "$folder/bin"
    "$folder/bin/uthunk" check --engine "$3"
    "$folder/bin/uthunk" run --engine "$3" tests/lua/{harness,containers_test,building_test}.lua build/finish.lua
    echo "Attached to $3 as $1 $2 builds it."
}

try clang++-19 -O1 deviant
try clang++-19 -O3 ue5.7
