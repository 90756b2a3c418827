# shellcheck shell=bash
# What the tests of the command share. They set $uthunk and $profile, and then work in a temporary folder.

: "${uthunk:?}" "${profile:?}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 1
failures=0

complain() {
    printf 'FAILED: %s\n--- stdout\n%s\n--- stderr\n%s\n' "$1" "$(head -c 4000 out)" "$(head -c 8000 err)"
    failures=$((failures + 1))
}

# Usage: expect STATUS COMMAND...
expect() {
    "${@:2}" >out 2>err
    local status=$?
    ((status == $1)) || complain "status $status, not $1, from: ${*:2}"
}

# Usage: has out|err TEXT...
has() {
    local text
    for text in "${@:2}"; do
        grep -qF -- "$text" "$1" || complain "no '$text' in std$1"
    done
}

prints() {
    [[ $(<out) == "$1" && ! -s err ]] || complain "the output is not just '$1'"
}

run() {
    "$uthunk" run --engine "$profile" "$@"
}
