#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test has variables of its own
# shellcheck source=tests/live/checks.bash
source "$BATS_TEST_DIRNAME/checks.bash"

# needs_pools N: finds that many pools with three usable OSTs or more, as $POOLS. The service shares
# the OSTs of the last.
needs_pools() {
    local pool targets
    POOLS=()
    for pool in $(lfs pool_list "$LIVE_MOUNT" | sed -n 's/^[^ .]*\.//p'); do
        targets=$(usable_targets "$DIR" -p "$pool") || continue
        [[ $targets != *,*,* ]] || POOLS+=("$pool") SHARED=$targets
        ((${#POOLS[@]} < $1)) || return 0
    done
    skip "it needs $1 pool(s) of three OSTs"
}

# Sets $A to $D to four OSTs, and has the checks compare where files lie.
needs_list() {
    needs_targets 4
    IFS=, read -r B D A C _ <<<"$TARGETS"
    SHOW=targets COUNT=2
}

@test "plain" {
    given -c 2
    check_layout
}

@test "a stripe size" {
    given -c 2 -S 192K
    check_layout
}

@test "a first OST" {
    SHOW=first
    given -c 2 -i "${TARGET_LIST[-1]}"
    check_layout
}

@test "all OSTs" {
    given -c -1
    check_layout
}

@test "a pool" {
    needs_pools 1
    given -c 2 -p "${POOLS[0]}"
    check_layout
}

@test "no pool, whatever the root has" {
    given -c 2 -p ignore
    check_layout
}

@test "a list of OSTs" {
    needs_list
    given -o "$A,$B,$C"
    check_layout
}

@test "lists of OSTs in a progressive layout" {
    needs_list
    given -E 4M -S 1M -o "$D" -E -1 -o "$A,$B,$C"
    check_layout
}

@test "a count beyond a list of OSTs stays on the list, and a whole layout leaves it until undo" {
    needs_list
    given -E 4M -S 1M -o "$D" -E -1 -o "$A,$B"
    stripecast apply "$DIR" --count 3
    same "a new file after apply" "$(new_layout "$DIR")" "$BEFORE"
    stripecast apply "$DIR" --layout 3
    same "a new file's count" "$(field count "$(new_layout "$DIR")")" 3
    stripecast undo "$DIR"
    is_as_before "after undo"
}

@test "overstriped" {
    ((${#TARGET_LIST[@]} < 150)) || skip "overstriping so many OSTs takes too many objects"
    given -C $((${#TARGET_LIST[@]} + 4))
    stripecast apply "$DIR" --count $((${#TARGET_LIST[@]} + 2))
    same "a new file after apply" "$(new_layout "$DIR")" "$(with_count $((${#TARGET_LIST[@]} + 2)))"
    stripecast undo "$DIR"
    check_layout
}

@test "progressive" {
    given -E 4M -c 1 -S 1M -E 64M -c 2 -S 2M -E -1 -c 2 -S 8M
    check_layout
}

@test "progressive, with an end" {
    given -E 4M -c 1 -S 1M -E 1G -c 2
    check_layout
}

@test "progressive, over two pools" {
    needs_pools 2
    given -E 4M -c 1 -S 1M -p "${POOLS[0]}" -E -1 -c 2 -S 2M -p "${POOLS[1]}"
    check_layout
}

@test "Data-on-MDT" {
    given -E 1M -L mdt -E -1 -c 2 -S 2M
    check_layout
}

@test "self-extending" {
    given -E 1G -c 1 -z 64M -E -1 -c 2 -z 256M
    check_layout
}

@test "mirrored" {
    given -N2 -c 2
    check_layout
}

@test "mirrored, over two pools" {
    needs_pools 2
    given -N -c 1 -p "${POOLS[0]}" -N -c 2 -p "${POOLS[1]}"
    check_layout
}

@test "a component's flag" {
    given -E 4M -c 1 -S 1M --comp-flags=prefer -E -1 -c 2
    check_layout
}

@test "apply sets a progressive layout as lfs would, and calibrate measures it and the directory's own" {
    given -E 8M -c 1 -S 2M -E -1 -c 2
    mkdir "$DIR.by-lfs"
    set_layout "$DIR.by-lfs" -E 2M -c 1 -S 1M -E -1 -c 2 -S 1M
    wanted=$(new_layout "$DIR.by-lfs")
    stripecast apply "$DIR" --layout 2M=1:1M,2:1M
    same "a new file after apply" "$(new_layout "$DIR")" "$wanted"
    stripecast undo "$DIR"
    is_as_before "after undo"

    can_launch || skip "apply works; for calibrate, $NO_LAUNCH"
    measure --layout 2M=1:1M,2:1M --layout current
    same "what the last two files got" "$(tail -n 4 observed)" "$wanted"$'\n'"$BEFORE"
    same "the layouts compared" "$(grep -c "^  each pattern's best count  *1 " summary)" 2
    same "the counts in the table" "$(tail -n +2 calibration.csv | cut -d, -f11 | sort | xargs)" "1 2"
}
