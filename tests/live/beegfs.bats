#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test has a $DIR of its own
# shellcheck source=tests/live/checks.bash
source "$BATS_TEST_DIRNAME/checks.bash"

# check_name NAME: the tool must not take it for the directory "run" beside it.
check_name() {
    local sibling=$DIR/run siblings_layout
    mkdir "$sibling" "$DIR/$1"
    siblings_layout=$(stored_layout "$sibling")
    DIR=$DIR/$1
    if [[ $SET_REFUSAL ]]; then
        take_stock
    else
        given 2
        stripecast apply "$DIR" --count "$COUNT"
        same "the sibling's pattern" "$(stored_layout "$sibling")" "$siblings_layout"
        stripecast undo "$DIR"
        check_apply
        check_run
    fi
    check_placed_file 'a=1 b.dat'
}

@test "a count" {
    given 2
    check_layout
}

@test "a chunk size" {
    given 2 64
    check_layout
}

@test "a name with =" {
    check_name run=7
}

@test "a name that ends with a blank" {
    check_name 'run '
}

@test "a user who may not set a pattern is told so, and her job still runs" {
    [[ $SET_REFUSAL ]] || skip "you may set a directory's pattern; try it as an ordinary user, with sysAllowUserSetPattern off"
    take_stock
    run stripecast apply "$DIR" --count $(($(field count "$BEFORE") == 1 ? 2 : 1))
    [[ $status == 1 && $output == *sysAllowUserSetPattern* ]]
    job -- touch ran
    [[ -e ran ]]
    is_as_before "after the refusals"
    check_doctor
    same "what doctor leaves out" "$(awk -F, '$2 == "skipped" { print $1 }' <<<"$CHECKS" | xargs)" "set inherit restore"
}
