#!/usr/bin/env bats
# shellcheck source=tests/live/checks.bash
source "$BATS_TEST_DIRNAME/checks.bash"

@test "a stripe unit and a size of objects" {
    given stripe_unit=65536 stripe_count=2 object_size=131072
    check_layout
}

@test "a namespace" {
    given stripe_count=2 pool_namespace=stripecast
    check_layout
}
