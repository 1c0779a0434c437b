#!/usr/bin/env bats
# shellcheck source=tests/live/checks.bash
source "$BATS_TEST_DIRNAME/checks.bash"

@test "a count" {
    given num_dfiles=2
    check_layout
}

@test "a strip size" {
    given num_dfiles=2 dist_name=simple_stripe dist_params=strip_size:262144
    check_layout
}

@test "under basic_dist, apply reports the count that files get" {
    given dist_name=basic_dist
    check_too_many
}
