#!/usr/bin/env bash
# Installs MinGW-w64 and Wine, cross-builds into build/windows/bin, and runs the tests under Wine.
# Arguments go to ctest.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh g++-mingw-w64-x86-64-posix libz-mingw-w64-dev googletest wine wine64 clang-19 lld-19
scripts/build.sh windows

source scripts/wine.sh
with_fixed_heap ctest --preset windows --parallel "$(nproc)" "$@"
