#!/usr/bin/env bash
# Installs MinGW-w64 and Wine, cross-builds into build/windows/bin, and runs the tests under Wine.
# Arguments go to ctest.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh g++-mingw-w64-x86-64-posix libz-mingw-w64-dev googletest wine wine64
scripts/build.sh windows

# Wine prefers its own dwmapi.dll unless told otherwise. It needs no display, .NET, browser or debugger here.
export WINEPREFIX=$PWD/build/wine WINEDEBUG=-all LC_ALL=C.UTF-8
export WINEDLLOVERRIDES="dwmapi=n,b;mscoree,mshtml=;winedbg.exe,winemenubuilder.exe=d"
unset DISPLAY WAYLAND_DISPLAY
mkdir -p "$WINEPREFIX"
wineserver --persistent >/dev/null 2>&1 || true # one may be running already
trap 'wineserver --kill' EXIT
wineboot >"$WINEPREFIX/boot.log" 2>&1
ctest --preset windows --parallel "$(nproc)" "$@"
