# shellcheck shell=bash
# What tests of the command line share. Their script sets `program`, and defines `set_up` and functions named test_*.
: "${program:?}"

fail() {
    printf '%s\n' "$*" "$(cat out err 2>/dev/null)" >&2
    exit 1
}

# Runs dshade, which must exit with that status. It leaves what it prints in `out` and `err`.
dshade() { # status argument...
    local status=0
    "$program" "${@:2}" >out 2>err || status=$?
    [ "$status" = "$1" ] || fail "dshade ${*:2}: exit $status, not $1"
    ! grep -qE 'Sanitizer|runtime error' err || fail "dshade ${*:2}: a sanitizer's report"
}

holds() { grep -qF -- "$2" "$1" || fail "$1 lacks '$2'"; }
lacks() { ! grep -qF -- "$2" "$1" || fail "$1 holds '$2'"; }
same() { cmp "$1" "$2" || fail "$1 differs from $2"; }
is() { [ "$(cat "$1")" = "$2" ] || fail "$1 is '$(cat "$1")', not '$2'"; }

# Runs those that are named, or else all but those that match the regular expression in $EXCEPT, each in an empty folder.
run_tests() { # title name...
    unset MAKEFLAGS MAKELEVEL
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    local names=("${@:2}") name failed=0
    [ $# -gt 1 ] || mapfile -t names < <(compgen -A function test_ | grep -vE "${EXCEPT:-^$}")
    for name in "${names[@]}"; do
        (mkdir "$scratch/$name" && cd "$scratch/$name" && set_up && "$name") || { echo "FAIL $name" && ((++failed)); }
    done
    echo "$1: $((${#names[@]} - failed)) passed, $failed failed"
    [ "$failed" = 0 ]
}
