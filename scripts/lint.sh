#!/usr/bin/env bash
# Runs clang-format, clang-tidy, luacheck and shellcheck on the whole project, or on the files named.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh git clang-format-19 clang-tidy-19 lua-check shellcheck
cmake --preset release --log-level=WARNING >/dev/null

if (($# > 0)); then
    files=("$@")
else
    mapfile -t files < <(git ls-files --cached --others --exclude-standard)
fi

# Runs the command on the files whose names match the pattern $1.
for_files() {
    printf '%s\n' "${files[@]}" | { grep -E "$1" || true; } | xargs --delimiter='\n' --no-run-if-empty "${@:2}"
}

for_files '\.(cpp|hpp|h)$' clang-format-19 --dry-run --Werror
for_files '\.(lua|rockspec)$' luacheck --quiet --no-color
for_files '\.sh$|^\.ci/run$' shellcheck --external-sources
for_files '\.cpp$' --max-procs="$(nproc)" --max-args=1 \
    clang-tidy-19 -p build/release --quiet --extra-arg=-fno-caret-diagnostics --extra-arg=-Wno-error
