# shellcheck shell=bash
# What the tests of programs share. They work in a temporary folder. To use run(), set $uthunk and $profile.

work=$(mktemp -d)
clean_up() {
    local status=$?
    [[ ! -e $work/.failed ]] || status=1
    rm -rf "$work"
    exit $status
}
trap clean_up EXIT
cd "$work" || exit 1
failures=0

# Bash runs this in a subshell. Without it, a misspelt group or helper would only print a line.
command_not_found_handle() {
    echo "FAILED: there is no command '$1'" >&2
    touch "$work/.failed"
    return 127
}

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

# Usage: has out|err|FILE TEXT...
has() {
    local text
    for text in "${@:2}"; do
        grep -qF -- "$text" "$1" || complain "no '$text' in $1: $(head -n 3 "$1")"
    done
}

prints() {
    [[ $(<out) == "$1" && ! -s err ]] || complain "the output is not just '$1'"
}

# Usage: refused TEXT COMMAND...
refused() {
    expect 2 "${@:2}"
    has err "$1"
    [[ ! -s out ]] || complain "something ran: ${*:2}"
}

# Usage: until_text FILE PATTERN [SECONDS]
# Returns once the file matches. If that takes over two minutes, or the time given, the whole script fails when it
# ends. A file carries that news, because callers often wait in a subshell.
until_text() {
    local limit=${3:-120} start=$SECONDS
    until grep -qs -- "$2" "$1"; do
        if ((SECONDS - start > limit)); then
            echo "FAILED: no '$2' in $1 after $limit s" >&2
            touch "$work/.failed"
            return 1
        fi
        sleep 0.02
    done
}

# Usage: put FILE [TEXT]. The file is below the root $game, and without a text takes standard input.
put() {
    mkdir -p "$(dirname "${game:?}/$1")"
    if (($# > 1)); then printf '%s\n' "$2"; else cat; fi >"$game/$1"
}

# Usage: require_corpus FILE
require_corpus() {
    if [[ ! -f $1 ]]; then
        echo "There is no corpus at $1."
        [[ ${UTHUNK_REQUIRE_CORPUS:-} == 1 ]] && exit 1
        exit 77
    fi
}

# $TEST_COMPILE, if it is set, says when hooks are compiled.
run() {
    "${uthunk:?}" run --engine "${profile:?}" ${TEST_COMPILE:+--compile "$TEST_COMPILE"} "$@"
}
