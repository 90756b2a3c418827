#!/usr/bin/env bash
# Builds and runs uthunk-bench, and prints the medians and their ratios as Markdown.
# Arguments go to the benchmark, such as --benchmark_filter=hook_.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh release uthunk-bench uthunk-bench-ue3 uthunk >&2
for program in uthunk-bench uthunk-bench-ue3; do
    echo "## $program"
    # Interleaved, so that a busy moment on the machine hits every implementation alike.
    build/release/bin/$program --benchmark_repetitions=81 --benchmark_min_time=0.005 \
        --benchmark_enable_random_interleaving --benchmark_format=json "$@" |
        jq --raw-output --from-file bench/report.jq
done
(($# > 0)) || build/release/bin/uthunk run --ticks 0 bench/scale
