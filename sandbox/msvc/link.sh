#!/usr/bin/env bash
# Usage: link.sh MINGW_LINKER ARGUMENTS...
# MinGW's compiler runs this in place of its linker. lld optimises the bitcode as a whole, and folds identical functions.
exec ld.lld-19 "${@:2}" --icf=all -mllvm -emulated-tls
