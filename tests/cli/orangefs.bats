#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    use_stand_ins
    setfattr -n user.other -v kept dir || skip "no extended attributes here"
    APPLY=(apply dir --fs-type orangefs --no-hints)
}

# give COUNT DISTRIBUTION PARAMETERS [END]: END is \000 to store the values with NULs.
give() {
    setfattr -n user.pvfs2.num_dfiles -v "\"$1${4:-}\"" dir
    setfattr -n user.pvfs2.dist_name -v "\"$2${4:-}\"" dir
    setfattr -n user.pvfs2.dist_params -v "\"$3${4:-}\"" dir
}

# shows FIXTURE PATH: pvfs2-viewdist prints what the real one did, but for the servers and handles.
shows() {
    local plain='s/ tcp:.*//; s/open .*/open/'
    diff <(sed "$plain" "$ROOT/tests/fixtures/orangefs/viewdist-$1.txt") <(pvfs2-viewdist -f "$2" 2>&1 | sed "$plain")
}

@test "the stand-in shows files in the words of the real pvfs2-viewdist" {
    truncate -s 4M dir/big
    touch dir/empty
    give 3 simple_stripe strip_size:1048576
    shows written dir/big
    shows empty dir/empty
    give 2 simple_stripe strip_size:262144
    shows count-ignored dir/big
    give 2 simple_stripe strip_size:262144 '\000'
    shows count-kept dir/big
    give 3 basic_dist none '\000'
    shows basic-dist dir/big
    shows directory dir
    shows missing dir/missing
}

@test "the attributes end with a NUL, also as printed, and undo removes them" {
    stripecast "${APPLY[@]}" --count 2 --stripe-size 256K --dry-run | grep '^ *setfattr' | sh
    printed=$(getfattr -d -e hex dir)
    [[ $printed == *"$(grep dist_ "$ROOT/tests/fixtures/orangefs/getfattr-subdirectory.txt")"*num_dfiles=0x3200 ]]
    rmdir dir && mkdir dir && setfattr -n user.other -v kept dir
    stripecast "${APPLY[@]}" --count 2 --stripe-size 256K --format json | holds '.after.granted == "2:256K"'
    [[ $(getfattr -d -e hex dir) == "$printed" ]]
    # The client sees the change only once a file has been made in the directory.
    touch -d 2001-01-01 dir
    stripecast undo dir
    [[ $(getfattr -d dir | grep user) == 'user.other="kept"' && $(date -r dir +%Y) != 2001 && -z $(ls -A dir) ]]
}

@test "a written file tells the count and the default size" {
    run stripecast "${APPLY[@]}" --count 500
    has "has 4 targets with 64 KiB stripes (500 were asked for)"
    stripecast "${APPLY[@]}" --count 3 --stripe-size 64M --format json | holds '.after.granted == "3:64M"'
}

@test "a distribution stays unless it cannot have the count, and comes back" {
    give 3 basic_dist none
    stripecast "${APPLY[@]}" --count 3 --format json | holds '.before.count == 1 and .after.count == 3'
    stripecast undo dir --format json | holds '.after.recipe == "3|basic_dist|none"'
    give 4 twod_stripe num_groups:2,strip_size:131072
    stripecast "${APPLY[@]}" --count 2 --format json | holds '.after.recipe == "2|twod_stripe|num_groups:2,strip_size:131072"'
}

@test "doctor passes, and names a server that is down" {
    stripecast doctor dir --fs-type orangefs "${LAUNCH[@]}" --format json |
        holds '(.targets | length) == 4 and [.checks[].state] == ["ok", "ok", "ok", "ok", "skipped", "ok", "ok"]'
    STAND_IN_DOWN=1 stripecast doctor dir --fs-type orangefs "${LAUNCH[@]}" --format json |
        holds '[.targets[].usable] == [true, true, true, false] and .targets[3].server == "tcp://node1:3337"'
}
