# shellcheck shell=bash
# What the tests of the dialects share. They take UTHUNK PROFILE [GROUP...], and run an .exe under Wine.

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
command=$1 uthunk=$1 profile=$2 chosen=("${@:3}")
# shellcheck source=tests/cli/common.sh
source "$here/../cli/common.sh"
game='my game é'

is_windows() {
    [[ $command == *.exe ]]
}

under_wine() {
    wine "$command" "$@" | tr -d '\r'
}
is_windows && uthunk=under_wine

# Usage: play PROXY LOG TEXT
# Installs uthunk into the game in Game/, and runs it as a player would until the log has the text.
play() {
    local folder=Game/Binaries/Linux program=Toy start=("$command" launch --)
    is_windows && folder=Game/Binaries/Win64 program=Toy.exe start=(env "WINEDLLOVERRIDES=$1=n,b;winedbg.exe=d" wine)
    mkdir -p "$folder"
    cp "$(dirname "$command")/uthunk-sandbox-$profile${program#Toy}" "$folder/$program"
    if is_windows; then expect 0 "$uthunk" install --proxy "$1" Game; else expect 0 "$uthunk" install Game; fi
    rm -f "$2"
    "${start[@]}" "$folder/$program" --ticks 30000 --frame-ms 4 >out 2>err &
    until_text "$2" "${3//[/\\[}"
    kill $! && wait $!
    has "$2" "$3"
}

# Usage: run_groups GROUP...
run_groups() {
    local group
    ((${#chosen[@]} > 0)) || chosen=("$@")
    for group in "${chosen[@]}"; do
        rm -rf "$game" Game
        echo "$group"
        "$group"
    done
    ((failures == 0))
}
