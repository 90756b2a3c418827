#!/usr/bin/env bash
# Usage: scripts/fuzz.sh [SECONDS [TARGET...]]
# Runs each target under libFuzzer, for ten minutes unless told otherwise. The targets are cdef, angelscript, dump and
# detour. build/fuzz/TARGET keeps the log, the inputs worth starting from next time, and any input that failed.
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]} > 0)) || targets=(cdef angelscript dump detour)

# Usage: long_strings FOLDER FILE... Writes each [[long string]] of the Lua files into a file of its own.
long_strings() {
    awk -v folder="$1" 'BEGIN { RS = "]]" }
        (start = index($0, "[[")) { file = folder "/" NR; print substr($0, start + 2) >file; close(file) }' "${@:2}"
}

seed_cdef() {
    long_strings "$1" tests/ffi/*.lua tests/lua/ffi_bridge_test.lua
}

seed_angelscript() {
    long_strings "$1" tests/angelscript/*.lua
    cp tests/angelscript/*.as examples/angelscript/Script/*.as "$1"
}

seed_dump() {
    jq --raw-output --from-file tests/fuzz/dump_seeds.jq tests/sandbox/toy.jmap | split --lines=1 - "$1/"
    gzip <tests/sandbox/toy.jmap >"$1/gzip"
}

# The starts of the functions that the compiler has just made.
seed_detour() {
    objdump --disassemble --insn-width=15 build/fuzz/src/libuthunk_os.a |
        awk -F '\t' '/>:$/ { print ""; left = 12 } NF == 3 && left-- > 0 { printf "%s", $2 }' | tr -d ' ' | sort -u |
        cat --number | while read -r number hex; do
            basenc --decode --base16 <<<"${hex^^}" >"$1/$number"
        done
}

for target in "${targets[@]}"; do
    if [[ ! $seconds =~ ^[1-9][0-9]*$ ]] || ! declare -F "seed_$target" >/dev/null; then
        echo "Usage: scripts/fuzz.sh [SECONDS [cdef|angelscript|dump|detour]...]" >&2
        exit 2
    fi
done

scripts/setup.sh clang-19 libclang-rt-19-dev
[[ -f build/fuzz/build.ninja ]] ||
    CC=clang-19 CXX=clang++-19 cmake -B build/fuzz -G Ninja --log-level=WARNING -DUTHUNK_BUILD_FUZZERS=ON \
        -DCMAKE_{C,CXX}_FLAGS="-O1 -gline-tables-only" >/dev/null
cmake --build build/fuzz --parallel "$(nproc)" --target "${targets[@]/#/uthunk-fuzz-}"

failures=0
for target in "${targets[@]}"; do
    folder=build/fuzz/$target
    mkdir -p "$folder"/{seeds,inputs}
    "seed_$target" "$folder/seeds"
    if "build/fuzz/bin/uthunk-fuzz-$target" -max_total_time="$seconds" -timeout=20 -artifact_prefix="$folder/" \
        "$folder"/{inputs,seeds} >"$folder/log" 2>&1; then
        echo "$target: $(grep DONE "$folder/log")"
    else
        tail -n 60 "$folder/log"
        echo "$target: FAILED. The whole report is in $folder/log."
        failures=$((failures + 1))
    fi
done
((failures == 0))
