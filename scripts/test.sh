#!/usr/bin/env bash
# Installs what is missing, builds everything into build/release, and runs the tests.
# Name another CMake preset, such as "sanitize", to use that.
set -euo pipefail
cd "$(dirname "$0")/.."

preset=${1:-release}
scripts/build.sh "$preset"
ctest --preset "$preset" --parallel "$(nproc)"
