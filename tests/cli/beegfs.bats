#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    use_stand_ins
}

@test "BeeGFS 7 and 8 get their own commands, within their limits" {
    for type in beegfs7 beegfs8; do
        stripecast apply dir --fs-type $type --count 6 --stripe-size 2M --format json |
            holds '.before.count == 4 and (.after | .count == 6 and .stripe_size == 2097152 and .pool == "1")'
        refused 1 "power of two" apply dir --count 2 --stripe-size 3M
        STAND_IN_REFUSES=1 refused 1 sysAllowUserSetPattern apply dir --count 2
        refused 1 "undo them that way first" apply dir "${LUSTRE[@]}" --count 2
        stripecast undo dir --format json | holds '.after | .count == 4 and .stripe_size == 524288'
    done
}

@test "doctor tries every operation" {
    for type in beegfs7 beegfs8; do
        STAND_IN_ROOT=1 stripecast doctor dir --fs-type $type "${LAUNCH[@]}"
        run stripecast doctor dir --fs-type $type "${LAUNCH[@]}"
        [[ $status == 1 ]]
        has "create FAILED" "only root" "restore ok" "not everything works: create"
    done
}
