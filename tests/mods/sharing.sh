#!/usr/bin/env bash
# Usage: sharing.sh UTHUNK PROFILE
# Tests mods that build on each other, and the commands for publishing one and for a game's update.
set -uo pipefail

uthunk=$1 profile=$2
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/cli/common.sh
source "$here/../cli/common.sh"
game='my game é'

# Usage: needy NAME REQUIRES
needy() {
    put "mods/$1/main.lua" 'print("runs")'
    put "mods/$1/mod.lua" "return { requires = $2 }"
}

requirements() {
    put mods/z/main.lua 'print("runs")'
    put mods/z/mod.lua 'return { name = "Base Kit", version = "v1.10.0", load_after = "a", requries = "b" }'
    put mods/beta/main.lua ''
    put mods/beta/mod.lua 'return { version = "2.0-rc.10" }'
    put mods/off/main.lua ''
    put mods/broken/main.lua 'error("at load")'
    put uthunk.ini $'[Mods]\nDisabled = off'
    needy a '"base kit >= 1.9, < 2"'
    needy b '{ ["Base Kit"] = "^1.2", "a", { name = "beta", version = "> 2.0-rc.9 < 2" } }'
    needy c '{ "Base Kit == 1.1", "Absent", "a > 1" }'
    needy d '"c"'
    needy e '{ "off", "broken" }'
    needy f '"g"'
    needy g '{ "a", "h" }'
    needy h '"f"'
    needy i '{ beta = 1.10 }'
    needy j '"beta => 2"'
    needy k '{ "z", "beta 2.0", "BaseKit", "a, b" }'
    expect 1 run --ticks 0 "$game"
    [[ $(sort out) == $'[Base Kit] runs\n[a] runs\n[b] runs' && $(head -n 1 out) == '[Base Kit] runs' ]] ||
        complain "the wrong mods ran, or in the wrong order"
    has err "Mod c is not loaded: it requires Absent, which is not installed; and Base Kit == 1.1, which is installed as version v1.10.0; and a > 1, which states no version" \
        "Mod d is not loaded: it requires c, which did not load" \
        "it requires broken, which did not load; and off, which is disabled" \
        "Mod g is not loaded: it is in a circle of requirements: g -> h -> f -> g" \
        "z, which is not installed under that name: the manifest in that folder says 'Base Kit'" \
        "a version needs an operator" "several mods go into a list" "did you mean 'Base Kit'?" \
        "requires needs the version of beta in quotes" "requires has '=> 2' for beta" \
        "the key 'requries' is unknown, and has no effect; did you mean 'requires'?"
    # One mod alone brings what it needs.
    rm -r "$game"/mods/{i,j,k,z/mod.lua} && mv "$game/mods/z" "$game/mods/base kit" && needy a '"Base Kit"'
    expect 0 run --ticks 0 "$game/mods/a"
    prints $'[base kit] runs\n[a] runs'
    expect 1 "$uthunk" check "$game/mods/d"
    has err "Mod d is not loaded"
}

exports_and_patches() {
    cp -r "$here/sharing" "$game"
    expect 0 run --ticks 2000 --time-limit 0.3 "$game"
    has out "[user] all passed"
}

packing() {
    expect 0 "$uthunk" new "$game/Médic"
    put Médic/Data/Names.lua 'return "packed"'
    put Médic/main.lua 'print(require("data.names"))'
    put Médic/.git/config ''
    put Médic/empty.txt </dev/null
    expect 0 "$uthunk" pack "$game/Médic/"
    mkdir "$game/mods" && mv Médic.zip "$game/mods"
    expect 0 run --ticks 0 "$game"
    has err "Médic.zip is not loaded, because it is an archive. Unpack it"
    mkdir "$game/mods/outer" && (cd "$game/mods/outer" && LC_ALL=C.UTF-8 cmake -E tar xf ../Médic.zip && rm ../Médic.zip)
    [[ $(cd "$game/mods/outer" && find . -type f | LC_ALL=C sort | tr '\n' ' ') == "./Médic/Data/Names.lua ./Médic/empty.txt ./Médic/main.lua ./Médic/mod.lua " ]] ||
        complain "the zip holds other files"
    expect 0 run --ticks 0 "$game"
    has err "It lies one folder too deep"
    mv "$game/mods/outer/Médic" "$game/mods"
    expect 0 run --ticks 0 "$game"
    has out "[Médic] packed"
    ln -s .. "$game/Médic/Data/up"
    refused "is a link to a folder that holds it" "$uthunk" pack "$game/Médic"
    refused "needs a main.lua" "$uthunk" pack "$game"
}

# Each line that ends in `-- gone: NAME` must be reported with that name, and no other line.
checking() {
    local mod line count
    for mod in ue ue4ss; do
        expect 1 "$uthunk" check --engine "$profile" "$here/outdated/$mod"
        count=0
        while IFS=: read -r file line name; do
            grep -F "$file:$line: " out | grep -qF "'${name##*-- gone: }'" || complain "$file:$line is not reported"
            count=$((count + 1))
        done < <(grep -rn -e '-- gone: ' "$here/outdated/$mod")
        (($(wc -l <out) == count + 1 && count > 0)) || complain "more than $count lines are reported"
    done
    expect 0 "$uthunk" check --engine "$profile" "$here/../../examples/mods/field_medic"
    has out "names that the mod's Lua asks for are in the game"
}

for group in requirements exports_and_patches packing checking; do
    rm -rf "$game"
    echo "$group"
    "$group"
done
((failures == 0))
