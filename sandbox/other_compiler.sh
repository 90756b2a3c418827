#!/usr/bin/env bash
# Usage: other_compiler.sh WANTED_COMPILER CONFIGURED_COMPILER ARGUMENTS...
# A compiler launcher, since CMake knows one compiler for a whole build. The options are GCC's, hence -w.
exec "$1" "${@:3}" -w
