# shellcheck shell=bash
# Sourced from the project's root. Starts Wine for as long as the script runs.

# Wine prefers its own dwmapi.dll unless told otherwise. It needs no display, .NET, browser or debugger here.
export WINEPREFIX=$PWD/build/wine WINEDEBUG=-all LC_ALL=C.UTF-8
export WINEDLLOVERRIDES="dwmapi=n,b;mscoree,mshtml=;winedbg.exe,winemenubuilder.exe=d"
unset DISPLAY WAYLAND_DISPLAY
mkdir -p "$WINEPREFIX"
wineserver --persistent >/dev/null 2>&1 || true # one may be running already
trap 'wineserver --kill' EXIT
wineboot >"$WINEPREFIX/boot.log" 2>&1

# Runs a command that starts Wine. Linux puts the heap of Wine's loader anywhere in a range that holds fixed pages of
# Windows, and a process that finds those taken does not start.
with_fixed_heap() {
    setarch --addr-no-randomize "$@"
}
