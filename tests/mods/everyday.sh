#!/usr/bin/env bash
# Usage: everyday.sh UTHUNK CORPUS
# Tests what most mods do: assets, data tables, actors, patches, text on the screen, keys and the console.
set -uo pipefail

uthunk=$1 corpus=$2
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/cli/common.sh
source "$here/../cli/common.sh"

for profile in ue5.6 ue4.22 deviant; do
    expect 0 "$uthunk" test --engine $profile --filter client: "$here/everyday"
done
expect 0 "$uthunk" test --engine ue5.6 --server --filter server: "$here/everyday"
expect 0 "$uthunk" test --engine ue3 --filter ue3: "$here/everyday"
if [[ -f $corpus/ue4.27.jmap.gz || ${UTHUNK_REQUIRE_CORPUS:-} == 1 ]]; then
    expect 0 "$uthunk" test --dump "$corpus/ue4.27.jmap.gz" --filter client: "$here/everyday"
fi
((failures == 0))
