#!/usr/bin/env bash
# Usage: run.sh BUILD_FOLDER GROUP
# Tests uthunk as it is put into a game, and the packages. GROUP is one of the functions below.
set -uo pipefail

build=$(realpath "$1") group=$2
bin=$build/bin uthunk=$build/bin/uthunk
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/cli/common.sh
source "$root/tests/cli/common.sh"

game='My Gäme'
folder=$game/Toy/Binaries/Linux
report=$folder/uthunk/logs/discovery.txt

# A Linux game as it is shipped, which a script in its root starts.
make_game() {
    mkdir -p "$folder" "$game/Engine/Binaries/Linux"
    cp "$bin/uthunk-sandbox-${1:-ue5.6}" "$folder/Toy-Linux-Shipping"
    cp /bin/true "$game/Engine/Binaries/Linux/CrashReportClient"
    # shellcheck disable=SC2016
    printf '#!/bin/sh\n"$(dirname "$0")/Toy/Binaries/Linux/Toy-Linux-Shipping" "$@"\n' >"$game/Toy.sh"
    chmod +x "$game/Toy.sh"
}

# Usage: play COMMAND...
# The game waits, as a real one loads, until discovery has come to an end.
play() {
    rm -f "$report"
    expect 0 "$@" --ticks 3 --wait-fd 0 < <(until_text "$report" 'Found the engine\|runs untouched')
}

launch() {
    play "$uthunk" launch -- "$game/Toy.sh"
}

root_folder() {
    make_game
    expect 0 "$uthunk" install "$game"
    launch
    has "$report" "; Attached." "version = 5.6 " "function.exec = 0xd8 " "; by its code"
    grep -qF "$work" "$report" && complain "the report has a path of the user's"

    mkdir "$folder/uthunk/mods/hello"
    echo 'ue.log("path " .. ue.explain("KismetMathLibrary.Add_IntInt").path)' >"$folder/uthunk/mods/hello/main.lua"
    play env LD_PRELOAD=libuthunk.so LD_LIBRARY_PATH="$work/$folder" "$game/Toy.sh"
    has "$folder/uthunk/logs/engine.log" "path jit"

    mkdir -p other/uthunk
    cp "$bin/libuthunk.so" other
    expect 0 env LD_PRELOAD="$work/other/libuthunk.so" sh -c 'sleep 0.2; ls /proc/$$/task | wc -l'
    prints 1
    [[ -z $(ls other/uthunk) ]] || complain "it wrote files in a process that is not Unreal"
}

# Usage: with_ini FORMAT EXPECTED...
with_ini() {
    # shellcheck disable=SC2059
    printf "$1" >"$folder/uthunk/uthunk.ini"
    launch
    has "$report" "${@:2}"
}

ini() {
    make_game deviant
    expect 0 "$uthunk" install "$game"
    launch
    has "$report" "; Attached." "; told by the game" "Names are 12 bytes"
    # The report, as it is, gives every address, offset and slot.
    cp "$report" "$folder/uthunk/uthunk.ini"
    launch
    has "$report" "; Attached."
    grep -v '^[;[]\|; given' "$report" && complain "a key of the report was not taken"

    cp "$bin/uthunk-sandbox-ue5.6" "$folder/Toy-Linux-Shipping"
    with_ini '\xEF\xBB\xBF[ OFFSETS ]\r\n  Function.Exec   =  0XD8  \r\n' "; Attached." \
        "function.exec = 0xd8                  ; given"
    with_ini '[offsets]\nfunction.exec = 0xE0' "0xe0 is given, but known objects show 0xd8" "runs untouched"
    with_ini '[slots]\ntick = 3' "slot 3 is given, but the code shows"
    with_ini '[addresses]\nallocator = 8' "not that of GMalloc"
    with_ini '[discovery]\ntimeout = 0\n[addresses]\nobject_array = 8' "not that of GUObjectArray"
    with_ini '[offsets]\nfunction.exe = 1' "uthunk.ini:2: [offsets] has no key 'function.exe'" "'function.exec'"
    with_ini '[slots]\ntick = many' "tick must be a whole number"
    with_ini '[offsets]\nframe.code = 0x400' "can be at most"
    with_ini '[discovery]\nversion = 4.1' "version must be 3, or a release from 4.11"
    with_ini '[slots]\ntick = many\n[Slots]\ntick = "3" # the last counts\nodd' "slot 3 is given" "uthunk.ini:5 is left out"
    with_ini '\xFF\xFE[\0s\0l\0o\0t\0s\0]\0\n\0t\0i\0c\0k\0=\0\x33\0' "slot 3 is given"
    with_ini '\xFF\xFE[' "ends in half a character" "runs untouched"
}

installing() {
    make_game
    refused "uthunk install" "$uthunk" launch -- "$game/Toy.sh"
    refused "needs a command" "$uthunk" launch
    refused "could not start none" "$uthunk" launch --root . -- none
    expect 7 "$uthunk" launch --root . -- sh -c 'exit 7' --help
    refused "no such file or folder" "$uthunk" install none
    refused "Name the game's root" "$uthunk" install .

    echo theirs >"$folder/libuthunk.so"
    refused "is not uthunk's" "$uthunk" install "$game"
    expect 0 "$uthunk" uninstall "$game"
    [[ $(<"$folder/libuthunk.so") == theirs && ! -e $folder/uthunk ]] || complain "a file of another's was touched"
    rm "$folder/libuthunk.so"

    expect 0 "$uthunk" install "$game/"
    echo '; mine' >"$folder/uthunk/uthunk.ini"
    expect 0 "$uthunk" install "$folder/Toy-Linux-Shipping"
    cmp "$bin/libuthunk.so" "$folder/libuthunk.so" || complain "the library was not installed"
    expect 0 "$uthunk" uninstall "$folder"
    [[ $(ls "$folder") == $'Toy-Linux-Shipping\nuthunk' && $(<"$folder/uthunk/uthunk.ini") == '; mine' ]] ||
        complain "uninstalling did not leave just the game and the user's files"

    mkdir -p "$game/Other/Binaries/Win64"
    echo MZ >"$game/Other/Binaries/Win64/Other.exe"
    refused "more than one game" "$uthunk" install "$game"
    refused "needs uthunk's uthunk.dll" "$uthunk" install "$game/Other"
}

tarball() {
    expect 0 cpack --config "$build/CPackConfig.cmake" -B "$work"
    tar -xf uthunk-*-linux-x64.tar.gz --strip-components=1
    has share/doc/uthunk/THIRD-PARTY-NOTICES.txt "= asmjit =" "Lua.org" "= utfcpp ="
    expect 0 bin/uthunk run --ticks 120 share/uthunk/mods/field_medic
    has out "'jit'"
    report=share/uthunk/logs/discovery.txt
    play bin/uthunk launch --root share/uthunk -- bin/uthunk-sandbox-ue5.6
    has share/uthunk/logs/engine.log "'jit'"
}

build_example() {
    expect 0 cmake -S "$root/examples/embedding" -B example -G Ninja "$@"
    expect 0 cmake --build example --parallel "$(nproc)"
    expect 0 "$bin/uthunk_plug_in_host" "$work/example/libarmour.so"
    prints $'health 99.875\nhealth 99.750'
}

find_package() {
    expect 0 cmake --install "$build" --prefix "$work/first"
    mv first "moved prefix"
    build_example -DCMAKE_PREFIX_PATH="$work/moved prefix"
}

# It compiles the runtime again, from the last commit.
fetch_content() {
    build_example -DUTHUNK_GIT_URL="file://$root" -DUTHUNK_GIT_TAG="$(git -C "$root" rev-parse HEAD)" \
        -DCMAKE_CXX_FLAGS=-O0
}

case $group in
root_folder) root_folder ;;
ini) ini ;;
installing) installing ;;
tarball) tarball ;;
find_package) find_package ;;
fetch_content) fetch_content ;;
*) complain "unknown group $group" ;;
esac
((failures == 0))
