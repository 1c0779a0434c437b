#!/usr/bin/env bats
# Lustre through lfs alone. The kernel's side is in tests/fs/test_lustre.c and tests/live.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

CAPTURES=$ROOT/tests/fixtures/lustre

setup() {
    use_stand_ins
    APPLY=(apply dir "${LUSTRE[@]}")
}

layout() {
    lfs getstripe -d --raw "$PWD/dir"
}

# What differs from one new file to the next is left out.
essentials() {
    grep -E '(e_end|_size|pool|pattern):' "$@"
}

@test "the stand-in for lfs prints what the real one did" {
    while IFS=, read -r name options; do
        options=${options//\"/}
        mkdir "$name"
        # shellcheck disable=SC2086 # it is several words
        [[ -z $options ]] || lfs setstripe $options "$name"
        lfs getstripe -d --raw "$name" | cmp - "$CAPTURES/$name.dir-raw.txt"
        touch "$name/file"
        lfs getstripe "$name/file" >got
        diff <(essentials got) <(essentials "$CAPTURES/$name.file.txt")
        [[ $(grep -m1 stripe_count got) == "$(grep -m1 stripe_count "$CAPTURES/$name.file.txt")" ]]
    done < <(tail -n +2 "$CAPTURES/index.csv")
}

@test "a change of count alters nothing else, and undo brings all back" {
    while IFS='|' read -r options changed; do
        mkdir expected
        # shellcheck disable=SC2086 # they are several words
        lfs setstripe $options dir && lfs setstripe $changed expected
        before=$(layout)
        stripecast "${APPLY[@]}" --count 3 --no-hints
        [[ $(layout) == "$(lfs getstripe -d --raw expected)" ]]
        stripecast undo dir
        [[ $(layout) == "$before" ]]
        rmdir dir expected && mkdir dir
    done <<'END'
-c 2 -i 3|-c 3 -i 3
-C 16|-C 3
-o 1,3,5,7|-o 1,3,5
-E -1 -c 2|-E -1 -c 3
-E 4M -c 1 --comp-flags prefer -E -1 -c 2|-E 4M -c 1 --comp-flags prefer -E -1 -c 3
-N -c 1 -p flash -N -E 1M -c 1 -p disk -E -1 -c 2|-N -c 3 -p flash -N -E 1M -c 1 -p disk -E -1 -c 3
END
}

@test "a plain directory under a progressive root takes neither its pool nor its stripe size" {
    for root in "-E 4M -c 1 -S 1M -p flash -E -1 -c 4 -S 2M -p disk" "-E 1G -c 1 -z 64M -E -1 -c 4 -z 256M"; do
        # shellcheck disable=SC2086 # it is several words
        set_root_layout $root
        lfs setstripe -c 2 dir
        stripecast "${APPLY[@]}" --count 3 --format json | holds '.before.pool == null and .after.granted == "3:4M"'
    done
}

@test "a directory that is kept out of the root's pool stays out" {
    set_root_layout -c 1 -p disk
    lfs setstripe -c 2 -p ignore dir
    stripecast "${APPLY[@]}" --count 8 --format json | holds '.before.pool == null and .after.granted == "8:4M"'
    stripecast undo dir --format json | holds '.after.recipe == "-c 2 -S 0 -p ignore"'
    stripecast doctor dir "${LUSTRE[@]}" "${LAUNCH[@]}" --format json | holds '.targets | length == 8'
}

@test "a plain layout in place of a progressive one keeps files out of the root's pool too" {
    set_root_layout -c 1 -p disk
    lfs setstripe -E 4M -c 1 -E -1 -c 2 dir
    before=$(layout)
    for _ in 1 2; do
        stripecast "${APPLY[@]}" --layout 6 --format json | holds '.after.granted == "6:4M" and .undos_left == 1'
    done
    stripecast undo dir
    [[ $(layout) == "$before" ]]
    set_root_layout -d
    stripecast "${APPLY[@]}" --layout 6 --format json | holds '.after.recipe == "-c 6 -S 0"'
}

@test "the count that is reported is the one that files get" {
    run stripecast "${APPLY[@]}" --count 32
    has "has 8 targets with 4 MiB stripes (32 were asked for)"
    stripecast "${APPLY[@]}" --count 2 --format json | holds '.before.count == 8'
    stripecast undo dir --format json | holds '.after.count == 8'
    lfs setstripe -p flash dir
    for dry in --dry-run --quiet; do
        stripecast "${APPLY[@]}" --count 8 $dry --format json | holds '.after | .count == 4 and .layout == "8@flash"'
    done
    stripecast "${APPLY[@]}" --layout 4M=1,8@disk --format json | holds '.after.granted == "4M=1:4M@flash,4:4M@disk"'
    run stripecast "${APPLY[@]}" --count 9
    has "4:4M@disk at most (9 were asked for)"
    lfs setstripe -C 16 dir
    run stripecast "${APPLY[@]}" --count 16
    has "had this layout already" "16 stripes (overstriped)"
    [[ -z $(find dir -name '*sample*') ]]
}

@test "no hint gives a file a plain layout in place of its mirrors or its list of targets" {
    for options in "-N2 -c 1" "-o 1,3,5,7" "-E -1 -c 2" "-C 2" "-c 2 -i 3"; do
        # shellcheck disable=SC2086 # it is several words
        lfs setstripe $options dir
        stripecast "${APPLY[@]}" --count 3 --nodes 2 --ppn 2
        [[ $(<dir/.stripecast-hints.sh) == *cb_nodes=3* && $(<dir/.stripecast-hints.sh) != *striping_* ]]
        stripecast undo dir
    done
}
