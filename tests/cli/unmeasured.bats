#!/usr/bin/env bats
# Jobs that no measurement covers: with no model at all, and outside a model's range.
# shellcheck disable=SC2016,SC2030,SC2031,SC2119 # a script expands them; bats calls setup in each test's subshell
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"
# shellcheck source=tests/cli/service.bash
source "$BATS_TEST_DIRNAME/service.bash"

# A model of shared files on up to 8 targets, whose table has only procs.
setup_file() {
    export NARROW=$BATS_FILE_TMPDIR/narrow.model
    awk 'BEGIN { print "procs,ost_number,bandwidth"
        for (p = 16; p <= 256; p *= 2) for (c = 1; c <= 8; c *= 2) for (k = -1; k <= 1; k++)
            print p "," c "," (100 * c < 6 * p ? 100 * c : 6 * p) * (1 + k / 50) }' |
        stripecast train -q - -o "$NARROW" >/dev/null
}

setup() {
    use_stand_ins
    export STAND_IN_TARGETS=32
    LARGE=(--nodes 256 --procs 4096 --filestrategy shared-file --totaldata 4T)
    SMALL_FILES=(--nodes 256 --procs 4096 --filestrategy file-per-process --totaldata 4G)
    APPLY=(apply dir "${LUSTRE[@]}")
    RUN=(stripecast run --dir dir "${LUSTRE[@]}" --timeout 30s)
}

teardown() {
    clean_up_service
}

count() {
    lfs getstripe -d --raw "$PWD/dir" | awk '$1 == "stripe_count:" { print $2 }'
}

advice() {
    stripecast advise "${@:2}" --format json | holds ".advice[0] | $1"
}

with_service() {
    prepare_service
    printf '%s\n' '[scratch]' "path = $PWD" 'targets = 0-31' "service = $SOCKET" "$@" >stripecast.conf
    start_service
}

# booked COUNT FLAG...: the job has one lease, of that count, from its start.
booked() {
    run "${RUN[@]}" "${@:2}" -- sh -c 'stripecast status --format json >status.json'
    holds "[.leases[].count] == [$1]" <status.json
    eventually leases_are 0
}

@test "without a model it goes by rule, says so, and gives no bandwidth" {
    advice '.basis == "rule" and .in_range == false and .targets == 64 and .count >= 32 and
        ([.mib_s, .current.mib_s, .curve[].mib_s, .curve[].low] | unique) == [null] and .current.gain > 4' \
        --targets 64 "${LARGE[@]}" --current 1:4M
    advice '.stripe_size == 4194304' --targets 64 "${LARGE[@]}" --stripe-size 4M
    run stripecast advise --targets 64 --procs 512 --current 1 --explain
    has "by rule" "stripecast calibrate" "Assumed: 32 nodes, shared-file" "for file-per-process the answer is 1 target"
    [[ $output != *@(MiB/s|nan)* ]]
    printf '%s\n' procs 1 4096 >jobs.csv
    run bash -c 'stripecast advise -q --targets 4 --patterns jobs.csv --counts 1,2,4,8 --format csv | cut -d, -f2,10,15,16'
    [[ $output == $'procs,count,basis,mib_s\n1,1,rule,\n4096,4,rule,' ]]
    refused 1 "there are 4 targets" advise --targets 4 --procs 8 --counts 8
}

@test "the number of targets comes from the flag, the configuration or the directory's pool" {
    refused 2 "--targets N, or target_count in stripecast.conf, or --dir DIR" advise "${LARGE[@]}"
    advice '.targets == 32 and .targets_from == "directory"' "${LARGE[@]}" --dir dir "${LUSTRE[@]}"
    printf '%s\n' '[scratch]' "path = $PWD" 'type = lustre' 'target_count = 24' 'max_count = 6' >stripecast.conf
    advice '.targets == 24 and .targets_from == "config" and .count == 6' "${LARGE[@]}"
    lfs setstripe -p flash dir
    advice '.targets == 16' "${LARGE[@]}" --dir dir
    advice '.targets == 3 and .count == 3' "${LARGE[@]}" --dir dir --targets 3
    configure 'target_count = 0'
    refused 1 "not a count" advise "${LARGE[@]}"
}

@test "a model that is named and does not load is an error, and never the rule" {
    refused 1 gone advise -m gone --targets 8 "${LARGE[@]}"
    STRIPECAST_MODEL=gone refused 1 gone "${APPLY[@]}" "${LARGE[@]}"
    printf '%s\n' '[scratch]' "path = $PWD" 'model = damaged' '[home]' 'path = /nowhere' >stripecast.conf
    head -c 100 "$NARROW" >damaged
    refused 1 damaged "${APPLY[@]}" "${LARGE[@]}"
    refused 1 "choose a section" advise --targets 8 "${LARGE[@]}"
    refused 1 "no section [scrach]" advise --targets 8 --filesystem scrach "${LARGE[@]}"
    run "${RUN[@]}" "${LARGE[@]}" -- true
    has "no layout or hints were set" damaged
}

@test "a log shows the least number of targets, and says where that holds the count down" {
    make-log wide.darshan procs=1024 file=/scratch/run/f bytes=1T request=1M seconds=900 layout=-1:8
    advice '.basis == "rule" and .targets == 8 and .targets_from == "log" and .verdict == "no_advice" and
        .finding_codes == ["targets_unknown"]' wide.darshan --nodes 64
    advice '.verdict == "try" and .advised_layout.count >= 32 and .seconds_saved == null' wide.darshan --nodes 64 --targets 128
    advice '.verdict == "try" and .advised_layout.count > 8' wide.darshan --nodes 64 --targets 128 -m "$NARROW"
    run stripecast advise wide.darshan --nodes 64 --targets 128 -m "$NARROW"
    has "(extrapolated"
    [[ $output != *"is a guess"* ]]
    run stripecast audit . --ppn 16 --targets 128
    has "instead of 8" "(by rule)"
}

@test "apply acts by rule on a likely gain, within the pool" {
    lfs setstripe -c 1 -p flash dir
    run stripecast "${APPLY[@]}" "${LARGE[@]}"
    has "goes by rule, for 16 targets" "times the speed"
    [[ $(count) == 16 && $output != *MiB/s* ]]
    stripecast "${APPLY[@]}" "${SMALL_FILES[@]}" --format json | holds '.after.count == 1 and .advice.basis == "rule"'
}

@test "apply keeps the layout, and succeeds, where the job is not described or gains nothing" {
    stripecast "${APPLY[@]}" --count 24
    kept() {
        stripecast "${APPLY[@]}" "${@:2}" --format json | holds "(.changed | not) and (.kept_because | contains(\"$1\"))"
    }
    kept --filestrategy --nodes 256 --procs 4096 --totaldata 4T
    kept --totaldata --nodes 32 --procs 32 --filestrategy shared-file
    kept "no gain is likely" "${LARGE[@]}"
    for _ in 1 2 3; do stripecast undo dir; done
    [[ $(count) == 24 ]]
    run stripecast "${APPLY[@]}" "${LARGE[@]}" --force
    has "lifted the guard 'out-of-range'"
    [[ $(count) == 32 ]]
}

@test "a job larger than any measured gets more than the measured counts, up to the cap" {
    advice '.count == 8 and .more_may_help' -m "$NARROW" "${LARGE[@]}"
    run "${RUN[@]}" -m "$NARROW" "${LARGE[@]}" -- true
    has "set 32 targets" extrapolated
    printf '%s\n' '[scratch]' "path = $PWD" 'max_count = 20' >stripecast.conf
    stripecast "${APPLY[@]}" -m "$NARROW" "${LARGE[@]}" --format json |
        holds '.after.count == 20 and .advice.pattern.operation == "write"'
}

@test "a job in range whose larger count is in doubt still gets the best measured one" {
    advice '.count > 8' -m "$NARROW" --procs 256 --targets 32
    stripecast "${APPLY[@]}" -m "$NARROW" --procs 256 --format json | holds '.after.count == 8 and .advice.in_range'
    lfs setstripe -c 12 dir
    stripecast "${APPLY[@]}" -m "$NARROW" --procs 256 --format json | holds '.after.count == 12 and .kept_because != null'
}

@test "a table of shared files gives no command many stripes for small files" {
    advice '.count == 1 and .in_range == false' -m "$NARROW" "${SMALL_FILES[@]}" --targets 32
    stripecast "${APPLY[@]}" -m "$NARROW" "${SMALL_FILES[@]}" --dry-run --format json |
        holds '.after.count == 1 and .advice.in_range == false'
    run "${RUN[@]}" -m "$NARROW" --procs 4096 --totaldata 4G -- true
    has "kept" "--filestrategy"
    with_service "model = $NARROW"
    booked 1 "${SMALL_FILES[@]}"
}

@test "run counts the targets once, and not at all within the measured counts" {
    "${RUN[@]}" -m "$NARROW" --procs 32 -- true
    [[ $(grep -c 'lfs df' stand-in/calls) == 0 ]]
    for _ in 1 2; do
        run "${RUN[@]}" "${LARGE[@]}" -- true
        has "set 32 targets" "by rule"
    done
    [[ $(grep -c 'lfs df' stand-in/calls) == 1 ]]
}

@test "a listing that hangs leaves time for a model's count" {
    mkdir bin
    printf '#!/bin/sh\ncase $1 in df | osts) exec sleep 60 ;; esac\nexec %s "$@"\n' "$(command -v lfs)" >bin/lfs
    chmod +x bin/lfs
    PATH=$PWD/bin:$PATH run "${RUN[@]}" -m "$NARROW" "${LARGE[@]}" --timeout 20s --fs-timeout 2s -- true
    has "set 8 targets"
    PATH=$PWD/bin:$PATH run "${RUN[@]}" "${LARGE[@]}" --timeout 2s -- echo started
    has "no layout or hints were set" started
}

@test "the service books the largest jobs, whether they change their layout or keep it" {
    with_service "model = $NARROW" 'max_bytes_per_target = 1T'
    booked 32 "${LARGE[@]}"
    has "set 32 targets" extrapolated
    lfs setstripe -c -1 dir
    booked 32 --procs 4096 --totaldata 4G
    has "kept" "--filestrategy" "(lease"
    lfs setstripe -c 5 dir
    booked 5 "${LARGE[@]}" --totaldata 900T
    has "kept 5 targets" "allows a count of 32 at most"
    make-log idle.darshan file="$PWD/dir/f" seconds=0.1 layout=-1:1
    booked 5 --like idle.darshan
    has "kept 5 targets" "no reason"
}

@test "under load the service narrows an extrapolated job too" {
    with_service "model = $NARROW"
    job='"pattern": {"procs": 1024, "filestrategy": "shared-file"}, "io_share": 0.9'
    for _ in {1..4}; do call POST /v1/leases "{$job, \"has\": {\"count\": 2, \"targets\": [0, 1]}}" >last.json; done
    call POST /v1/leases "{$job, \"placed\": true}" | holds '.basis == "extrapolated" and .count < .alone_count'
}

@test "a service without a model goes by rule, and so does a job without that service" {
    with_service
    booked 32 "${LARGE[@]}"
    has "set 32 targets" "by rule)"
    stop_service
    run "${RUN[@]}" "${LARGE[@]}" -- true
    has "set 32 targets" "by rule;"
}

@test "a gain is weighed against the directory's own layout, and not against one that a job set" {
    run "${RUN[@]}" "${LARGE[@]}" --counts 24 -- stripecast "${APPLY[@]}" "${LARGE[@]}"
    has "set 24 targets" "has 32 targets"
    [[ $(count) == 32 ]]
}
