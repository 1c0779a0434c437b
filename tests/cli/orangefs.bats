#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    use_stand_ins
}

@test "OrangeFS gets its attributes, and loses them again" {
    setfattr -n user.other -v kept dir || skip "no extended attributes here"
    stripecast apply dir --fs-type orangefs --count 3 --stripe-size 1M
    run getfattr -d dir
    has 'num_dfiles="3"' 'dist_name="simple_stripe"' 'dist_params="strip_size:1048576"'
    stripecast undo dir
    [[ $(getfattr -d dir | grep user) == 'user.other="kept"' ]]
    stripecast doctor dir --fs-type orangefs "${LAUNCH[@]}" --format json |
        holds '(.targets | length) == 8 and [.checks[].state] == ["ok", "ok", "ok", "ok", "skipped", "ok", "ok"]'
}
