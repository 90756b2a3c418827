#!/usr/bin/env bash
# Usage: run.sh BIN_FOLDER TEST [ARG...]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
bin=$(cd "$1" && pwd)
lua=$bin/uthunk-lua
export LUA_PATH="$here/?.lua;$bin/?.lua" LUA_CPATH="$bin/?.so"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Runs uthunk-lua with the arguments after the expected status and a part of its output.
expect() {
    local status=0
    "$lua" "${@:3}" >output 2>&1 || status=$?
    if ((status != $1)) || ! grep -qF -- "$2" output; then
        echo "${*:3}: expected status $1 and '$2', got $status and: $(cat output)"
        exit 1
    fi
}

case $2 in
oracle)
    luajit -joff "$here/oracle.lua" >expected
    for mode in jit generic; do
        "$lua" --luajit --mode "$mode" "$here/oracle.lua" | diff expected -
    done
    "$lua" --luajit --compile eager "$here/oracle.lua" | diff expected -
    ;;
stock_lua)
    lua5.4 "$here/behaviour.lua" stock
    lua5.4 "$here/detours.lua"
    lua5.4 -e 'assert(require("bit").tohex(255) == "000000ff")'
    ;;
command)
    echo 'print(package.loaded.ffi, jit, #arg, ...)' >plain.lua
    echo 'return 5ULL -- "1LL' >literal.lua
    printf '#!shebang\nprint(dofile "literal.lua", "1LL", [[2i]], 1e+1, jit.os)\nerror "stop"' >luajit.lua
    echo 'late = setmetatable({}, { __gc = function() print(pcall(function() return held[0] end)) end })
          held = require("ffi").new("int[1]")' >closing.lua
    expect 0 $'nil\tnil\t2\ta\t--b' plain.lua a --b
    expect 1 'malformed number' literal.lua
    expect 1 $'5ULL\t1LL\t2i\t10.0\tLinux' --luajit luajit.lua
    expect 1 'luajit.lua:3: stop' --luajit luajit.lua
    printf '\xEF\xBB\xBF#!shebang\rreturn 6ULL' | iconv -f UTF-8 -t UTF-16LE >literal.lua
    echo 'print(dofile "literal.lua", (require "literal"))' | iconv -f UTF-8 -t UTF-16 >wide.lua
    LUA_PATH='?.lua' expect 0 $'6ULL\t6ULL' --luajit wide.lua
    printf '\xFF\xFEr' >literal.lua
    expect 1 'literal.lua: it starts as UTF-16' --luajit wide.lua
    expect 0 'the FFI has been closed' closing.lua
    expect 2 'missing.lua' missing.lua
    expect 2 "unknown way to compile 'always'" --compile always plain.lua
    expect 2 'unknown option' --fast plain.lua
    expect 2 'a script is required'
    ;;
compilers)
    "$lua" --compile eager "$here/compilers.lua" "$3"
    ;;
*)
    "$lua" "$here/$2.lua" "${@:3}"
    ;;
esac
