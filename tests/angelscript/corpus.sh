#!/usr/bin/env bash
# Usage: corpus.sh UTHUNK DUMP. Runs scripts against the engine's own reflection, and is skipped without it.
uthunk=$1
dump=$2
[[ -f $dump ]] || exit 77
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/cli/common.sh
source "$here/../cli/common.sh"

expect 0 "$uthunk" test --dump "$dump" "$here/game"
has out "15 passed, 0 failed"

# What the library cannot compile is left out, and an error that names it says why. So each name gets an error.
mkdir -p all/Script
cat "$here"/../../src/angelscript/library/*.as >library
{
    echo "/* $(tr -d '*' <library) */"
    grep -oP '^(    )?(mixin |const )?[\w<>]+&? \K\w+(?=\(| =)' library | sort -u |
        awk '{ print "void Use" NR "() { FString Text = " $1 "; }" }'
} >all/Script/all.as
expect 1 "$uthunk" check --dump "$dump" all
has out "No matching symbol 'GetSafeNormal2D'"
! grep "is not bound" out || complain "a part of the library does not compile"
((failures == 0))
