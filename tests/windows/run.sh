#!/usr/bin/env bash
# Usage: run.sh BUILD_FOLDER GROUP [PROFILE|DUMP]
# Tests the Windows programs under Wine. GROUP is one of the functions below.
set -uo pipefail

build=$1 group=$2
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/cli/common.sh
source "$root/tests/cli/common.sh"

uthunk() {
    wine "$build/bin/uthunk.exe" "$@"
}

lua_suite() {
    echo 'test.finish()' >finish.lua
    for file in "$root"/tests/lua/*_test.lua; do
        expect 0 uthunk run --engine "$1" --load-limit 0 --ticks 200 "$root/tests/lua/harness.lua" "$file" finish.lua
    done

    mkdir 'my мод'
    echo 'print(require("part"), io.open("my мод/part.lua"):read("a"))' >'my мод/main.lua'
    printf 'return "é"' >'my мод/part.lua'
    expect 0 uthunk run --engine "$1" 'my мод'
    has out '[my мод] é' 'return "é"'
    echo 'error("at load")' >bad.lua
    expect 1 uthunk run --engine "$1" bad.lua
    has err "bad.lua:1: at load"
    refused 'none "x\.lua' uthunk run 'none "x\.lua'
    refused "launch is for Linux" uthunk launch -- game.exe
}

# Each of the UE4 and UE5 programs that are built, with no help from an ini.
examples() {
    local program profile
    for program in "$build"/bin/uthunk-sandbox-*.exe; do
        profile=${program##*-sandbox-}
        [[ $profile != ue3* ]] || continue
        expect 0 uthunk run --engine "${profile%.exe}" "$root/examples/mods/field_medic"
        has out "The tick hook's path is 'jit'"
    done
}

# The first run writes the C that the test calls.
ffi() {
    local script
    cp "$root/tests/ffi/check.lua" .
    for script in windows/ffi.lua ffi/compilers.lua; do
        expect 3 uthunk lua "$root/tests/$script" gcc
        for file in *.c; do
            expect 0 x86_64-w64-mingw32-gcc-posix -w -Wno-psabi -Wno-packed-bitfield-compat -shared -static \
                -o "${file%.c}.dll" "$file"
            rm "$file"
        done
        expect 0 uthunk lua --compile eager "$root/tests/$script" gcc
        rm ./*.c
    done
}

corpus() {
    require_corpus "$1"
    expect 0 uthunk check --json --dump "$1"
    jq --exit-status '.mismatches == 0 and .leaks == 0 and .functions > 5000 and .jit >= 0.9 * .functions' out \
        >/dev/null || complain "the check's figures are off"
}

# Usage: play FOLDER PROXY PROGRAM
# The game keeps running frames until the example has spoken.
play() {
    rm -rf "$1/uthunk/logs"
    WINEDLLOVERRIDES="$2=n,b;winedbg.exe=d" wine "$1/$3" --load-ms 120000 >out 2>err &
    until_text "$1/uthunk/logs/engine.log" "'jit'"
    kill $! && wait $!
    has "$1/uthunk/logs/engine.log" "The tick hook's path is 'jit'"
    has "$1/uthunk/logs/discovery.txt" "; Attached." "for Windows, in $3"
}

package() {
    expect 0 cpack --config "$build/CPackConfig.cmake" -B "$work"
    cmake -E tar xf uthunk-*-windows-x64.zip
    mv uthunk-*-windows-x64/ 'zip é'
    has 'zip é/THIRD-PARTY-NOTICES.txt' "= Zydis =" "= MinGW-w64's runtime ="
    # The control channel's pipe needs its access rights, and the inspector a socket.
    local -A also=([uthunk.dll]=advapi32 [uthunk.exe]='advapi32\|ws2_32')
    for file in 'zip é'/{uthunk.dll,dwmapi.dll,proxies/*.dll,uthunk.exe}; do
        x86_64-w64-mingw32-objdump -p "$file" | grep 'DLL Name' | grep -iv "kernel32\|msvcrt\|${also[${file##*/}]:-kernel32}" &&
            complain "$file needs another library"
    done
    play 'zip é' dwmapi uthunk-sandbox-ue5.6.exe

    # Other tools have taken the first proxy's name.
    local folder=Gäme/Toy/binaries/Win64
    mkdir -p "$folder"
    cp 'zip é/uthunk-sandbox-ue4.27.exe' "$folder/Toy.exe"
    echo theirs >"$folder/DWMAPI.dll"
    refused "is not uthunk's" wine 'zip é/uthunk.exe' install --proxy dwmapi Gäme
    expect 0 wine 'zip é/uthunk.exe' install Gäme
    has out version.dll
    [[ $(<"$folder/DWMAPI.dll") == theirs ]] || complain "a file of another's was changed"
    rm "$folder/DWMAPI.dll"
    cp -r 'zip é/uthunk/mods' "$folder/uthunk"
    play "$folder" version Toy.exe
    expect 0 uthunk uninstall Gäme
    expect 0 uthunk install --proxy dinput8 Gäme
    play "$folder" dinput8 Toy.exe
    expect 0 uthunk uninstall Gäme
    [[ $(ls "$folder") == $'Toy.exe\nuthunk' ]] || complain "uninstalling did not leave just the game and the mods"

    # A program that is not Unreal.
    mkdir other
    cp "$build"/bin/{uthunk.dll,uthunk-lua.exe} other
    echo 'local ffi = require("ffi") ffi.cdef("void Sleep(unsigned);") local kept = ffi.load("uthunk") ffi.C.Sleep(1000)' >load.lua
    expect 0 env UTHUNK_ATTACH_TIMEOUT=0 wine other/uthunk-lua.exe load.lua
    prints ""
    [[ ! -e other/uthunk ]] || complain "it wrote files in a process that is not Unreal"
}

tools() {
    expect 0 uthunk new 'my мод'
    expect 0 uthunk test --engine ue3 'my мод'
    has out "2 passed, 0 failed"
    expect 0 uthunk repl <<<'ue.dump("own.jmap.gz") return 6 * 7'
    has out 42
    expect 0 uthunk stubs --dump own.jmap.gz
    has types/game_1.lua "TakeHit"
    echo 'test.finish()' >finish.lua
    expect 0 uthunk run --load-limit 0 "$root"/tests/{lua/harness,live/looking_test}.lua finish.lua
    echo 'ue.watch("BP_Drone_C.ReceiveTick", function() repeat until false end)' >stuck.lua
    expect 1 uthunk run --profile --time-limit 0.2 stuck.lua
    has err "past the time limit"
    has out "watch /Game/Sandbox/BP_Drone.BP_Drone_C:ReceiveTick"
    echo 'ue.after(0, function() ("a"):rep(3000):find(".-.-.-.-b") end) function on_unload() print("the end") end' >end.lua
    expect 1 uthunk run --time-limit 0.2 end.lua
    has out "the end"
}

case $group in
tools) tools ;;
examples) examples ;;
lua_suite) lua_suite "$3" ;;
corpus) corpus "$3" ;;
ffi) ffi ;;
package) package ;;
*) complain "unknown group $group" ;;
esac
((failures == 0))
