#!/usr/bin/env bash
# Usage: scripts/build.sh [PRESET [TARGET...]]
# Installs what is missing and builds into build/PRESET.
set -euo pipefail
cd "$(dirname "$0")/.."

preset=${1:-release}
targets=("${@:2}")
scripts/setup.sh
[[ -f build/$preset/build.ninja ]] || cmake --preset "$preset" --log-level=WARNING >/dev/null
cmake --build --preset "$preset" --parallel "$(nproc)" --target "${targets[@]:-all}"
