#!/usr/bin/env bash
# Usage: scripts/mutants.sh COUNT SEED
# Builds COUNT sandboxes that differ at random, and has tests/engine/judge.sh try uthunk on each. The same seed gives
# the same ones. Their headers stay in build/mutants. It fails if one is wrong, or if more than one in twenty is refused.
set -euo pipefail
cd "$(dirname "$0")/.."

if (($# != 2)) || [[ ! $1 =~ ^[1-9][0-9]{0,3}$ || ! $2 =~ ^[0-9]+$ ]]; then
    echo "Usage: scripts/mutants.sh COUNT SEED, with a COUNT from 1 to 9999 and a whole number as SEED" >&2
    exit 2
fi
count=$1 seed=$2 system='' level=''
folder=$PWD/build/mutants
mkdir -p "$folder"

# Usage: pick VARIABLE CHOICE...
pick() {
    state=$(((state * 1103515245 + 12345) % 2147483648))
    local choices=("${@:2}")
    printf -v "$1" %s "${choices[(state >> 12) % ${#choices[@]}]}"
}

# Usage: members NAME... -- CHOICE...
# Sets $text to designated initialisers, each with a choice of its own.
members() {
    local names=() name value
    while [[ $1 != -- ]]; do
        names+=("$1")
        shift
    done
    for name in "${names[@]}"; do
        pick value "${@:2}"
        text+=".$name = $value, "
    done
}

# Writes the header $1, and sets $system, $style, $level and $summary.
invent() {
    local version major minor branch compiler shape text=''
    pick version 4.{11..27} 5.{0..8} 4.{25..27} 5.{1..6}
    major=${version%.*} minor=${version#*.}
    pick branch "++UE$major+Release-$version"{,} "UE$major"{,} Unknown ++Nightjar+live "++Nightjar+Release-$major.$((minor + 1))"
    pick system linux windows
    pick level -O1 -O2 -O3 -Os
    if [[ $system == linux ]]; then
        pick compiler g++ clang
        pick shape pie pie no-pie modular
    else
        pick compiler mingw msvc
        pick shape monolithic monolithic modular
        [[ $compiler == mingw ]] || shape=monolithic
    fi
    style="$compiler;$shape"

    # The sandbox has the case-preserving names of 5.3 and later only.
    if ((100 * major + minor >= 503)); then members names_keep_case -- false false true; fi
    members has_stats -- false false true
    members lacks_base_chain -- false false false true
    members step_is_inlined len_has_initializer shifts_flags construction_is_deeper -- false true
    if [[ $compiler == msvc ]]; then members has_msvc_idioms -- false true; fi
    members reorders_table -- false false true
    members table -- '{0x10, 0x18, 0, 4, 8, 0xC}' '{0x18, 8, 0, 0x14, 0x10, 4}' '{8, 0x10, 0x1C, 0, 4, 0x18}' '{0x18, 0, 0x10, 8, 0x14, 0xC}'
    text+='.bytes = {'
    members item -- 0 0 0 8 16
    [[ $text == *'names_keep_case = true'* || $text == *'has_stats = true'* ]] || members object -- 0 0 0 8
    members struct_head struct_tail -- 0 0 8 16
    members function -- 0 0 4 8
    members class_body -- 0 0 8 0x20
    members property -- 0 0 8
    text+='}, .virtuals = {'
    members process_event object_end tick initialize_struct identical copy_values clear_value initialize_value \
        property_end malloc realloc free -- 0 0 0 1 2 3
    text+='}'
    cat >"$1" <<HEADER
#pragma once
#include "ue4/profiles/build.hpp"
namespace sandbox::stock {
constexpr Build build{.name = "mutant", .major = $major, .minor = $minor, .version = u"$version.2-0", .branch = u"$branch", $text};
}
HEADER
    summary="$version on $branch, $system, $compiler $level, $shape"
}

# The runtime is built, and Wine is started, when the first mutant needs them.
declare -A is_prepared
prepare() {
    [[ -z ${is_prepared[$system]:-} ]] || return 0
    is_prepared[$system]=1
    if [[ $system == linux ]]; then
        scripts/setup.sh clang-19
        scripts/build.sh release uthunk_preload sandbox_schema
    else
        scripts/setup.sh g++-mingw-w64-x86-64-posix libz-mingw-w64-dev googletest wine wine64 clang-19 lld-19
        scripts/build.sh windows uthunk_preload uthunk_proxy_dwmapi sandbox_schema
        mkdir -p "$folder/windows/bin"
        cp build/windows/bin/{uthunk,dwmapi}.dll "$folder/windows/bin"
        source scripts/wine.sh
    fi
}

build() {
    local preset=release options=()
    [[ $system == linux ]] || preset=windows options=(--toolchain "$PWD/cmake/MinGW.cmake")
    cmake -S sandbox -B "$folder/$system" -G Ninja "${options[@]}" -DUTHUNK_SANDBOX_ONLY=mutant \
        -DUTHUNK_SANDBOX_MUTANT="$1" -DUTHUNK_SANDBOX_MUTANT_STYLE="$style" -DUTHUNK_SANDBOX_OPTIMIZATION="$level" \
        -DUTHUNK_SANDBOX_SCHEMA="$PWD/build/$preset/sandbox/libsandbox_schema.a" &&
        cmake --build "$folder/$system" --parallel "$(nproc)" --target uthunk-sandbox-mutant
}

attached=0 refused=0 wrong=0
for ((number = 1; number <= count; ++number)); do
    state=$((16#$(sha256sum <<<"$seed $number" | head -c 7)))
    header=$folder/$seed-$number.hpp
    invent "$header"
    prepare >"$folder/build.log"
    if ! build "$header" >"$folder/build.log" 2>&1; then
        cat "$folder/build.log" >&2
        echo "Mutant $number ($summary) does not build." >&2
        exit 2
    fi
    program=$folder/$system/bin/uthunk-sandbox-mutant
    start=()
    [[ $system == linux ]] || program+=.exe start=(with_fixed_heap)
    verdict=$("${start[@]}" tests/engine/judge.sh "$program" build/release/bin/libuthunk.so) || true
    case $verdict in
    attached) ((++attached)) ;;
    refused*) ((++refused)) ;;
    *) ((++wrong)) ;;
    esac
    echo "$number. $summary: $verdict"
done
echo "$attached attached, $refused refused, $wrong wrong"
((wrong == 0 && 20 * refused <= count))
