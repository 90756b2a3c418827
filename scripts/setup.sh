#!/usr/bin/env bash
# Installs the Debian 12 packages that are missing, and fetches the three libraries that uthunk compiles
# itself into build/deps. Arguments name further packages. Does nothing when all is there.
# With --sources-only FOLDER [NAME...] it installs nothing, and fetches the three, or those named, into that folder.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(g++ cmake ninja-build ccache dpkg-dev jq libfmt-dev libcli11-dev rapidjson-dev zlib1g-dev
    libutfcpp-dev libzycore-dev liblua5.4-dev libgtest-dev libbenchmark-dev libedit2 libxml2-utils
    libsimpleini-dev angelscript-dev luajit lua5.4 libffi-dev libsqlite3-dev gcc-mingw-w64-x86-64-posix "$@")
sources=(asmjit lua5.4 zydis)
deps=$PWD/build/deps

die() {
    printf '%s\n' "$@" >&2
    exit 2
}

is_debian_12() {
    grep -qx 'ID=debian' /etc/os-release && grep -qx 'VERSION_ID="12"' /etc/os-release
} 2>/dev/null

missing_sources() {
    for name in "${sources[@]}"; do
        [[ -d $deps/$name ]] || echo "$name"
    done
}

# Nothing is installed on other systems. CMake reports any library that it cannot find.
check_other_system() {
    local missing=()
    for program in c++ cmake ninja jq; do
        command -v "$program" >/dev/null || missing+=("the program $program")
    done
    for name in $(missing_sources); do
        missing+=("the source folder build/deps/$name")
    done
    ((${#missing[@]} == 0)) || die "This is not Debian 12, so nothing is installed for you. Missing:" \
        "${missing[@]/#/  }" \
        "Unpack the sources of asmjit 1.9, Lua 5.4.4 and Zydis 4.0 as build/deps/asmjit, lua5.4 and zydis," \
        "and install your system's counterparts of these Debian packages:" "  ${packages[*]}"
}

install_packages() {
    local missing=() as_root=()
    for package in "${packages[@]}"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    if ((EUID != 0)); then
        command -v sudo >/dev/null ||
            die "Packages are missing, and there is no sudo. As root, run:" "  apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq || echo "Some package lists could not be updated; going on." >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Writes a source-package twin of each of the system's lists, of either style, into the folder $1.
mirror_lists() {
    local list
    for list in /etc/apt/sources.list /etc/apt/sources.list.d/*.list; do
        [[ ! -r $list ]] || sed -nE 's/^\s*deb\s+/deb-src /p' "$list"
    done | sort -u >"$1/one-line.list"
    for list in /etc/apt/sources.list.d/*.sources; do
        [[ ! -r $list ]] || sed -E 's/^Types:.*/Types: deb-src/I' "$list" >"$1/${list##*/}"
    done
}

# apt works on lists of its own here, so this needs no root and leaves the system's configuration alone.
fetch_sources() {
    local missing work=$deps/apt lock
    mkdir -p "$deps"
    exec {lock}<"$deps"
    flock "$lock" # two builds may be configured at once
    mapfile -t missing < <(missing_sources)
    ((${#missing[@]} > 0)) || return 0
    echo "Fetching the sources of ${missing[*]}"
    rm -rf "$work"
    mkdir -p "$work"/{parts,lists/partial,cache/archives/partial,unpacked}
    mirror_lists "$work/parts"
    local apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$work/parts"
        -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache")
    # Other people's repositories often have no sources, which is no reason to stop.
    "${apt[@]}" update >"$work/log" 2>&1 || true
    (cd "$work/unpacked" && "${apt[@]}" source "${missing[@]/%//bookworm}") >>"$work/log" 2>&1 ||
        die "$(cat "$work/log")" "Could not fetch Debian's source packages: ${missing[*]}"
    for name in "${missing[@]}"; do
        mv "$work/unpacked/$name"-*/ "$deps/$name"
    done
    rm -rf "$work"
}

if [[ ${1:-} == --sources-only ]]; then
    deps=$2
    (($# == 2)) || sources=("${@:3}")
    if is_debian_12; then
        fetch_sources
    fi
elif is_debian_12; then
    install_packages
    fetch_sources
else
    check_other_system
fi
