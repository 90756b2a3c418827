#!/usr/bin/env bash
# Usage: examples.sh UTHUNK PROFILE
# Runs each Lua example of the README and the manual in a sandbox of its own. An example must log no error or warning,
# and print the TEXT of each of its comments `--> TEXT`, where a space stands for a tab too.
#
# On the line above an example, a comment that readers do not see changes that:
#   <!-- example: continues -->          it runs after the page's example before it, as one script
#   <!-- example: manifest -->           it is the mod.lua of an empty mod
#   <!-- example: not run, REASON -->
set -uo pipefail

uthunk=$1 profile=$2
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/cli/common.sh
source "$root/tests/cli/common.sh"

# Usage: try PLACE CODE FILE
try() {
    local game=$1 wanted
    put main.lua ""
    put "$3" "$2"
    expect 0 run --actors 2 --ticks 300 "$game"
    [[ ! -s err ]] || complain "$1 logs an error or a warning"
    while read -r wanted; do
        sed 's/^\[[^]]*\] //; y/\t/ /' out | grep -qxF -- "$wanted" || complain "$1 does not print '$wanted'"
    done < <(sed -n 's/.*--> //p' "$game/$3")
    tried=$((tried + 1))
}

# Each line outside the example becomes an empty one, so that an error gives the page's line number.
try_page() {
    local line mark="" above="" number=0 start=0 code="" blank="" place
    while IFS= read -r line || [[ $line ]]; do
        number=$((number + 1))
        blank+=$'\n'
        if ((start == 0)); then
            if [[ ${line,,} =~ ^\ *\`\`\`+\ *lua ]]; then
                start=$number
                [[ $above =~ \<!--\ example:\ (.*)\ --\> ]] && mark=${BASH_REMATCH[1]} || mark=""
                [[ $mark == continues ]] || code=${blank%?}
            fi
            code+=$'\n'
        elif [[ $line =~ ^\ *\`\`\` ]]; then
            place=${1##*/}-$start start=0 code+=$'\n'
            case $mark in
            "" | continues) try "$place" "$code" main.lua ;;
            manifest) try "$place" "$code" mod.lua ;;
            "not run, "?*) echo "$place is $mark" ;;
            *) complain "$place has the unknown mark '$mark'" ;;
            esac
        else
            code+=$line$'\n'
        fi
        above=$line
    done <"$1"
    ((start == 0)) || complain "the example in line $start of $1 does not end"
}

# Usage: is_caught TEXT MARK CODE
is_caught() {
    # shellcheck disable=SC2016
    printf '# Wrong\n%s\n```lua\n%s\n```\n' "$2" "$3" >wrong.md
    (try_page wrong.md) >report
    has report FAILED "$1"
    rm -rf wrong.md-*
}

tried=0
touch out err
is_caught "main.lua:4: at once" "" 'error("at once")'
is_caught "in a hook" "" 'ue.watch("BP_Drone_C.TakeHit", function() error("in a hook") end)'
is_caught "only logged" "" 'ue.error("only logged")'
is_caught "does not print '3'" "" 'print(1 + 1) --> 3'
is_caught "no key" "<!-- example: manifest -->" 'return { settings = { {} } }'

for page in "$root"/README.md "$root"/docs/*.md; do
    try_page "$page"
done
echo "$tried examples have run."
((failures == 0 && tried > 0))
