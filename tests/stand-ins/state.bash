# What the stand-ins share. Each keeps the layouts of a local folder's entries in $STAND_IN, and
# refuses what the real tool's manual says that it refuses.
set -euo pipefail

readonly targets=${STAND_IN_TARGETS:-8}
tool=${0##*/}
echo "$tool $*" >>"$STAND_IN/calls"

die() {
    echo "$tool: $*" >&2
    exit 22
}

# With the time of birth, since inode numbers are used again.
record_of() {
    echo "$STAND_IN/$(stat -c '%i-%.9W' "$1")"
}

# shellcheck disable=SC2005 # cat would be one more process, and the tests call this thousands of times
# The layout of a path, or of the nearest folder above it that has one; else $1.
layout_of() {
    local at record above=()
    [[ -e $2 ]] || die "$2: No such file or directory"
    at=$(realpath -- "$2")
    while [[ $at ]]; do
        above+=("$at")
        at=${at%/*}
    done
    for record in $(stat -c '%i-%.9W' "${above[@]}" /); do
        [[ -e $STAND_IN/$record ]] && echo "$(<"$STAND_IN/$record")" && return
    done
    echo "$1"
}

granted() {
    local most=${STAND_IN_GRANTS:-$targets}
    echo $(($1 < 0 || $1 > most ? most : $1))
}

# check_list COUNT LIST: that many different targets, all of which exist.
check_list() {
    local id ids
    IFS=, read -ra ids <<<"$2"
    [[ ${#ids[@]} == "$1" && $(printf '%s\n' "${ids[@]}" | sort -u | wc -l) == "$1" ]] ||
        die "the list $2 does not have $1 different targets"
    for id in "${ids[@]}"; do
        [[ $id =~ ^[0-9]+$ && $id -lt $targets && $id != "${STAND_IN_DOWN:-}" ]] || die "no target $id"
    done
}
