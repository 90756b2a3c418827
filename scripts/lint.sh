#!/usr/bin/env bash
# Usage: scripts/lint.sh [FILE...]
# Runs clang-format, clang-tidy, luacheck, lua-language-server and shellcheck on the whole project, or on the files
# named. With --setup it only installs the Debian packages.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh clang-format-19 clang-22 clang-tidy-22 lua-check shellcheck \
    g++-mingw-w64-x86-64-posix libz-mingw-w64-dev googletest
[[ ${1:-} != --setup ]] || exit 0

# Each source has a command of its own here. clang-tidy reads only precompiled headers that its own Clang made, and
# refuses one from ccache whose sources have other dates.
options=(--log-level=WARNING -DCMAKE_UNITY_BUILD=OFF -DUTHUNK_CCACHE=OFF)
cmake --preset windows -B build/lint/windows "${options[@]}" -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON >/dev/null
cmake --preset release -B build/lint/linux "${options[@]}" -DCMAKE_CXX_COMPILER=clang++-22 >/dev/null
cmake --build build/lint/linux --target uthunk_standard_headers -- --quiet

if (($# > 0)); then
    mapfile -t files < <(realpath --no-symlinks --relative-to=. -- "$@")
else
    mapfile -t files < <(git ls-files --cached --others --exclude-standard)
fi

# Runs the command on the files whose names match the pattern $1.
for_files() {
    printf '%s\n' "${files[@]}" | { grep -E "$1" || true; } | xargs --delimiter='\n' --no-run-if-empty "${@:2}"
}

for_files '\.(cpp|hpp|h)$' clang-format-19 --dry-run --Werror
for_files '\.(lua|rockspec)$' luacheck --quiet --no-color
for_files '^(src|examples)/.*\.lua$' scripts/lua_types.sh
for_files '\.sh$|^\.ci/run$' shellcheck --external-sources
# Huge pages spare clang-tidy most of its page faults.
export GLIBC_TUNABLES=glibc.malloc.hugetlb=1
# At its default depth the analyzer takes three times as long as all the other checks together.
tidy=(--max-procs="$(nproc)" --max-args=1 clang-tidy-22 --quiet
    --extra-arg={-fno-caret-diagnostics,-Wno-error} --extra-arg={-Xclang,-analyzer-config,-Xclang,max-nodes=10000})
# Clang does not find MinGW's C++ headers where Debian puts them.
mingw=$(x86_64-w64-mingw32-g++-posix -print-file-name=include/c++)
for_files '^(src|tests)/.*_windows\.cpp$' "${tidy[@]}" -p build/lint/windows \
    --extra-arg=--target=x86_64-w64-mingw32 --extra-arg=-nostdinc++ --extra-arg=-isystem"$mingw"{,/x86_64-w64-mingw32}
mapfile -t files < <(printf '%s\n' "${files[@]}" | grep -vE '^(src|tests)/.*_windows\.cpp$')

# Reading the headers again for each file is most of the time, so the whole project is checked in the unity build's batches.
# The analyzer looks into a batch's files only if its path has this name in it.
if (($# == 0)); then
    batched=$PWD/build/lint/UnifiedSource
    cmake --preset release -B "$batched" "${options[@]}" -DCMAKE_UNITY_BUILD=ON -DCMAKE_CXX_COMPILER=clang++-22 >/dev/null
    cmake --build "$batched" --target uthunk_standard_headers -- --quiet
    mapfile -t batches < <(jq --raw-output '.[].file | select(test("UnifiedSource/(src|jit)/.*/Unity/.*cxx$"))' \
        "$batched/compile_commands.json")
    printf '%s\n' "${batches[@]}" | xargs --delimiter='\n' "${tidy[@]}" -p "$batched" --config-file=.clang-tidy \
        --checks=-bugprone-suspicious-include
    mapfile -t files < <(printf '%s\n' "${files[@]}" |
        grep -vxFf <(sed -n 's/^#include "\(.*\)"$/\1/p' "${batches[@]}" | xargs --delimiter='\n' realpath --relative-to=.))
fi
for_files '\.cpp$' "${tidy[@]}" -p build/lint/linux
