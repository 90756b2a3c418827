#!/usr/bin/env bash
# Builds and runs the benchmarks, prints the tables of docs/performance.md and the README, and draws
# build/speed.svg.
# Arguments, such as --benchmark_filter=hook_, go to uthunk-bench, and leave out the rest.
# UTHUNK_DUMP may name a UE4 or UE5 game's dump, for the cases that are about a real game's types.
set -euo pipefail
cd "$(dirname "$0")/.."

bin=build/release/bin
scripts/build.sh release uthunk-bench uthunk-bench-ue3 uthunk >&2

# Google Benchmark wants a unit from 1.8 on, and refuses one before that.
min_time=0.005
[[ $($bin/uthunk-bench --help) != *'<float>s'* ]] || min_time+=s

# Runs the filter bench/$1.jq on the results of the program $2.
show() {
    jq --slurp --raw-output -L bench --from-file "bench/$1.jq" "build/$2.json"
}

for program in uthunk-bench uthunk-bench-ue3; do
    echo "## $program"
    # Interleaved, so that a busy moment on the machine hits every implementation alike. In several processes, since
    # now and then one implementation is slow for the whole life of one.
    for _ in {1..7}; do
        $bin/$program --benchmark_repetitions=9 --benchmark_min_time=$min_time \
            --benchmark_enable_random_interleaving --benchmark_format=json "$@"
    done >build/$program.json
    show report $program
done
(($# == 0)) || exit 0
show chart uthunk-bench >build/speed.svg

section() {
    printf '## %s\n' "$1"
    "${@:2}"
    echo
}

section "A large game" $bin/uthunk run --load-limit 0 --ticks 0 bench/scale
section "Many functions, hooks and references" $bin/uthunk run --load-limit 0 --ticks 0 --actors 1000 bench/stress.lua
section "First use" $bin/uthunk-bench --thunks-of "${UTHUNK_DUMP:-}"
section "Compiling" $bin/uthunk-bench --compiling
section Tracing $bin/uthunk run --load-limit 0 --ticks 0 bench/live/tracing.lua
source scripts/node.sh
section "Looking into a game" node bench/live/clients.mjs
section "Starting AngelScript" bench/script_project.sh $bin/uthunk 100 ${UTHUNK_DUMP:+--dump "$UTHUNK_DUMP"}
if [[ -f build/windows/bin/uthunk.exe ]]; then
    section Linux $bin/uthunk run --load-limit 0 --engine ue5.6 --actors 1000 --ticks 0 bench/portable.lua
    source scripts/wine.sh
    section Wine wine build/windows/bin/uthunk.exe run --load-limit 0 --engine ue5.6 --actors 1000 --ticks 0 bench/portable.lua
fi
