#!/usr/bin/env bash
# Usage: compile.sh MINGW_COMPILER ARGUMENTS...
# Stands in for MinGW's compiler, and gives bitcode for MSVC's target with stack cookies and Control Flow Guard.
# The sandbox needs a C++ library, and only MinGW's is at hand. So clang reads the source as MinGW would, and
# only then is the target changed. The engine's vtables and members are laid out by hand either way.
set -euo pipefail
headers=$("$1" -print-file-name=include/c++)
arguments=("${@:2}")
for index in "${!arguments[@]}"; do
    [[ ${arguments[index]} != -o ]] || object=${arguments[index + 1]}
    [[ ${arguments[index]} != -O? ]] || level=${arguments[index]}
done

clang++-19 --target=x86_64-w64-mingw32 -nostdinc++ -isystem "$headers" -isystem "$headers/x86_64-w64-mingw32" \
    "${arguments[@]}" -w -emit-llvm -Xclang -disable-llvm-passes -fstack-protector-strong -mguard=cf
# What is not optimised is not worth the linker's time either.
[[ $level == -O0 ]] || optimised=(-flto)
clang++-19 --target=x86_64-pc-windows-msvc -Wno-override-module "$level" "${optimised[@]}" -ffunction-sections \
    -femulated-tls -c -x ir "$object" -o "$object.tmp"
mv "$object.tmp" "$object"
