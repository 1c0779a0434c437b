#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup_file() {
    train_simulated
}

# whole FILTER [ARGUMENT...]: it holds of the comparison, by default of before.darshan and after.darshan.
whole() {
    (($# > 1)) || set -- "$1" before.darshan after.darshan
    stripecast compare "${@:2}" --format json | holds "$1"
}

change() {
    whole ".changes[0] | $1" "${@:2}"
}

@test "compare credits a layout only with a change beyond the noise" {
    make-log before.darshan file=/scratch/a/f layout=-1:1
    make-log after.darshan file=/scratch/b/f layout=-1:8 seconds=20
    change '.helped and .ratio == 8 and .noise_from == "assumed" and (.low - 4.001 | fabs) < 0.001' before.darshan after.darshan
    change '.helped == false and .outcome == "slower"' after.darshan before.darshan
    make-log after.darshan file=/scratch/b/f layout=-1:8 seconds=125
    change '.helped == null and .outcome == "no_clear_change"' before.darshan after.darshan
    change '.helped and .noise_from == "model"' before.darshan after.darshan -m "$SIMULATED"
    change '.helped' before.darshan after.darshan --noise 5%
    make-log after.darshan file=/scratch/a/f layout=-1:1 seconds=20
    run stripecast compare before.darshan after.darshan
    has "Faster" "The layout did not change"
    make-log after.darshan procs=32 file=/scratch/a/f layout=-1:8 seconds=20
    change '.helped == null and .doubts == ["The runs also differ in processes."]' before.darshan after.darshan
    make-log after.darshan file=/scratch/a/f read=1
    change '.outcome == "unmatched"' before.darshan after.darshan

    mkdir before after
    for s in 0 1 2; do
        make-log before/$s.darshan file=/scratch/a/f layout=-1:1 seconds=16$s
        make-log after/$s.darshan file=/scratch/a/f layout=-1:2 seconds=15$s
    done
    change '.helped and .noise_from == "repeats" and .after.runs == 3' before after
}

@test "gathered requests are a gain, and the cause is named as gone" {
    local logs=("$ROOT"/tests/fixtures/cases/compare-tiny-{before,after}.darshan)
    whole '(.changes | length) == 1 and .job.helped and .job.ratio == 50 and
        [.causes.gone[].code] == ["independent_io"] and .causes.new == []' "${logs[@]}"
    change '.helped and .ratio == 50 and .before.mib_s == 5.12 and .after.mib_s == 256 and
        .changed == ["requests from 64 B to 16 MiB"]' "${logs[@]}"
    whole '.job.helped == false and [.causes.new[].code] == ["independent_io"]' "${logs[1]}" "${logs[0]}"
    run stripecast compare "${logs[@]}"
    has "I/O went from 200 s to 4.00 s" "The change helped" "Gone Small independent MPI-IO calls"
    run stripecast compare "${logs[@]}" --format csv
    has "job_ratio,causes_gone" ",50,independent_io"
}

@test "files are paired by name or bytes, whatever became of their pattern" {
    make-log before.darshan file=/scratch/a/rank each=1 request=4K layout=-1:1
    make-log after.darshan file=/scratch/b/all.h5 layout=-1:8 aggregators=4 seconds=20
    whole '(.changes | length) == 1 and .job.helped'
    change '.helped and any(.changed[]; . == "file strategy from file-per-process to shared-file")'
    # Two files that swap their sizes keep their names.
    make-log before.darshan file=/scratch/a/mesh bytes=16G file=/scratch/a/field bytes=4G request=64K
    make-log after.darshan file=/scratch/b/mesh bytes=4G file=/scratch/b/field bytes=16G request=64K
    whole '[.changes[].after.group.name] == ["/scratch/b/mesh", "/scratch/b/field"] and
        .changes[0].doubts == ["The runs also differ in amount of data."]'
    make-log after.darshan file=/scratch/b/notes bytes=16M request=1M
    whole 'all(.changes[]; .outcome == "unmatched") and .job.helped == null'
}

@test "a cached speed gives no verdict" {
    make-log before.darshan file=/scratch/a/f layout=-1:1
    make-log after.darshan file=/scratch/a/f layout=-1:2 seconds=0.05
    whole '[.job, .changes[0]] | all(.cached and .outcome == "no_clear_change" and .helped == null)'
    run stripecast compare before.darshan after.darshan
    has "No verdict"
    [[ $output != *Faster* ]]
}

@test "a log without I/O is compared without a ratio" {
    make-log before.darshan file=/scratch/a/f layout=-1:1
    make-log after.darshan
    whole '.job.outcome == "unmatched" and .job.ratio == null and .job.after.seconds == 0'
    run stripecast compare after.darshan after.darshan
    has "Neither log shows data"
}

@test "the tickets E2E and openPMD are paired, and their causes are gone" {
    needs_public_data
    whole '(.changes | length) == 1 and .job.helped and (.job.ratio | round) == 182 and
        [.causes.gone[].code] == ["sparse_writes"]' "$PUBLIC"/darshan-tickets/cori-e2e-{before,after}.darshan
    whole '(.changes | length) == 1 and .job.outcome == "no_clear_change" and
        [.causes.gone[].code] == ["independent_io"] and [.causes.stayed[].code] == ["one_stripe"]' \
        "$PUBLIC"/darshan-tickets/cori-openpmd-{before,after}.darshan
}
