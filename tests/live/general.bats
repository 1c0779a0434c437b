#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test has a $DIR of its own
# What holds on every file system, under the layout that the site gives a new directory.
# shellcheck source=tests/live/checks.bash
source "$BATS_TEST_DIRNAME/checks.bash"

@test "apply changes only the count, reports what is granted, and undo takes it back" {
    needs_to_set
    take_stock
    check_apply
    check_too_many
}

@test "a directory that is older than its parent's layout gets back what it had" {
    needs_to_set
    mkdir "$DIR/child"
    set_count "$DIR" 2
    DIR=$DIR/child
    take_stock
    check_apply
}

@test "run gives the job's files the layout, and leaves it only with --keep" {
    needs_to_set
    take_stock
    check_run
    check_keep
}

@test "undo after run succeeds, and takes back nothing else" {
    needs_to_set
    take_stock
    stripecast apply "$DIR" --count 2
    job -- true
    stripecast undo "$DIR"
    same "a new file" "$(new_layout "$DIR")" "$(with_count 2)"
    stripecast undo "$DIR"
    is_as_before "after the second undo"
}

@test "undo takes back the layout of a run that was killed" {
    needs_to_set
    take_stock
    # shellcheck disable=SC2016 # the job's shell expands it
    run job -- sh -c 'kill -KILL $PPID'
    same "a new file after the kill" "$(new_layout "$DIR")" "$(with_count "$COUNT")"
    stripecast undo "$DIR"
    is_as_before "after undo"
}

@test "run --placed-file creates the job's file as the job would, but for its count" {
    can_create || skip "a file cannot be given a layout of its own here"
    take_stock
    check_placed_file placed
    is_as_before "after run --placed-file"
}

@test "doctor finds nothing wrong" {
    can_launch || skip "$NO_LAUNCH"
    take_stock
    stripecast doctor "$DIR" --nodes 1 --launcher "$LAUNCHER"
    is_as_before "after doctor"
}

@test "calibrate measures what new files get, and run takes the model" {
    can_launch || skip "$NO_LAUNCH"
    needs_targets 2
    take_stock
    check_calibrate 2
    # The speeds are made up, so that the advice is known.
    awk -F, -v OFS=, 'NR > 1 { $12 = 100 * $11 } 1' calibration.csv | stripecast train -q - -o site.model
    stripecast run --dir "$DIR" -m site.model --nodes 1 --procs 1 --reqsize 1M --totaldata 5M --timeout 2min \
        ${SET_REFUSAL:+--placed-file out} -- touch "$DIR/out"
    # Under a progressive layout, so small a file does not reach the last component.
    [[ $BEFORE != last* ]] || same "the job's count" "$(field count "$(file_layout "$DIR/out")")" 2
}
