#!/usr/bin/env bats
# shellcheck disable=SC2317,SC2030,SC2031 # bats calls setup in each test's subshell
# How long I/O takes now, when to write, and tuning beside the jobs that a site shows.
# shellcheck source=tests/cli/collector.bash
source "$BATS_TEST_DIRNAME/collector.bash"

JOB=(--nodes 2 --procs 2 --filestrategy shared-file --reqsize 1M --totaldata 16G --operation write)
WRITE=(--totaldata 2000M --on 0+1 --alone 10s --within 100s)
FORECASTER=$ROOT/tests/fixtures/forecasters/v1-shared.model

setup_file() {
    train_simulated
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    HOME=$PWD AS=()
}

teardown() {
    clean_up_service
}

# traces AWK_CONDITION: a job on targets 0 and 1 moves 200 MiB in each second t for which it holds.
traces() {
    printf '%s\n' job,start_s,end_s,targets a,0,2000,0+1 >jobs.csv
    awk 'BEGIN { print "job,rank,bytes,start_s,end_s"
        for (t = 0; t < 2000; t++) if ('"$1"') print "a,0,200M," t "," t + 1 }' >transfers.csv
}

when() {
    stripecast forecast when --jobs jobs.csv --transfers transfers.csv --format json "$@"
}

# record [AGE]: polls every 30 s until AGE seconds ago. Job 71 of user 1000 fills targets 0 and 1 of
# four in 4 polls of every 10, and has just had the first of them.
record() {
    [[ -x $BUILD/stripecast-monitor ]] || skip "stripecast-monitor is not built"
    mkdir recording
    awk -v end=$(($(date +%s) - ${1:-0})) 'BEGIN { for (k = 0; k <= 61; k++) {
        sum += k > 0 && (k - 1) % 10 < 4 ? 3000 * 2 ^ 20 : 0
        file = sprintf("recording/%d", end - 30 * (61 - k))
        for (t = 0; t < 4; t++)
            printf "obdfilter.fs-OST000%d.job_stats=\njob_stats:\n- job_id: 71:1000:n1\n  snapshot_time: %d\n" \
                "  write_bytes: { samples: 1, unit: bytes, min: 1, max: 1, sum: %.0f }\n", t, end - 30 * (61 - k),
                (t < 2 ? sum : 0) >file
        close(file) } }'
    collect --recording recording
    printf '%s\n' '[scratch]' "model = $SIMULATED" 'monitor_state = state' >stripecast.conf
}

@test "advise gives seconds alone, and none by rule or without a size" {
    stripecast advise -m "$SIMULATED" "${JOB[@]}" --current 1 --format json | holds '.advice[0] |
        (.seconds.alone | .expected > 40 and .expected < 42 and .low < .expected and .high > .expected) and
        .seconds.now == null and .seconds.load == null and (.current.seconds.alone.expected | round) == 164'
    run stripecast advise -m "$SIMULATED" "${JOB[@]}"
    has "Predicted time on 4 targets: 41.0 s" ") alone."
    stripecast advise --targets 8 "${JOB[@]}" --format json | holds '.advice[0] | .count > 0 and .seconds == null'
    stripecast advise -m "$SIMULATED" --nodes 2 --format json | holds '.advice[0] | .count > 0 and .seconds == null'
}

@test "advise adds the measured load, for flags and for a log" {
    record
    stripecast advise "${JOB[@]}" --current 1 --format json | holds '.advice[0] | .seconds.load == "measured" and
        (.seconds | .now.expected / .alone.expected * 10 | round) == 20 and
        (.current.seconds | .now.expected / .alone.expected * 10 | round) == 15'
    run stripecast advise "${JOB[@]}" --format csv
    has "line,alone_s,alone_low_s,alone_high_s,now_s,now_low_s,now_high_s,load" ",measured"
    make-log job.darshan procs=2 run=500 targets=8 file=/lustre/out/data bytes=16G request=1M seconds=400 layout=-1:1
    stripecast advise job.darshan --nodes 2 --format json | holds '.advice[0] |
        (.current.seconds.alone.expected | round) == 400 and .seconds.now.expected > .seconds.alone.expected'
    stripecast advise job.darshan --nodes 2 --operation read --format json |
        holds '(.advice[0].current.seconds.alone.expected | round) == 164'
    run stripecast advise job.darshan --nodes 2
    has "Predicted time on the current 1 target" "under the present load"
}

@test "a load that is stale or hangs gives seconds alone, and no advice to wait" {
    record 3600
    run stripecast advise "${JOB[@]}"
    has "the load is stale" ") alone."
    stripecast forecast when "${WRITE[@]}" --format json | holds '.verdict == "stale" and .wait_s == 0 and .now == null'
    rm state/load.json state/outlook
    mkfifo state/load.json state/outlook
    exec {load}<>state/load.json {outlook}<>state/outlook
    run timeout 20 stripecast advise "${JOB[@]}"
    has "could not be read in time" ") alone."
    run timeout 20 "$BUILD/example-when"
    has "in time" "write now"
    exec {load}>&- {outlook}>&-
}

@test "when waits out a burst, and sees no gain in a pause" {
    traces 't % 100 < 40'
    when "${WRITE[@]}" --at 1005 | holds '.verdict == "wait" and .start_s > 1038 and .start_s < 1093 and
        .now.expected > 18 and .now.expected < 21 and .then.expected < 11.5 and .gain.low > 0 and .gain.high > 10'
    when "${WRITE[@]}" --at 1050 | holds '.verdict == "quiet" and .worth_waiting == false and .then.expected < 11.5'
    when "${WRITE[@]}" --at 1005 --on 2+3 | holds '.verdict == "quiet" and .wait_s == 0'
    when "${WRITE[@]}" --at 1005 --job a | holds '.verdict == "quiet" and .wait_s == 0'
    when "${WRITE[@]}" --at 1005 --within 10s --step 3 | holds '.verdict == "no_rhythm"'
    when --totaldata 2000M --count 2 --within 100s --at 1005 | holds '.verdict == "wait" and .alone_basis == "peak"'
}

@test "when doubts the time that it is given" {
    traces 't % 100 < 40'
    when "${WRITE[@]}" --at 1050 | holds '.alone.expected == 10 and .alone.low == 7.5 and .now.low < 8 and .now.high > 13'
}

@test "a job of unknown layout loads all targets" {
    traces 't % 100 < 40'
    printf '%s\n' job,start_s,end_s,stripe_count a,0,2000, >jobs.csv
    when "${WRITE[@]}" --at 1005 | holds '.verdict == "wait" and .now.expected > 18 and .now.expected < 21'
    when --totaldata 2000M --count 2 --within 100s --at 1005 | holds '.verdict == "wait" and .alone.expected == 12.5'
}

@test "when uses nothing later than its moment" {
    traces 't % 100 < 40'
    when "${WRITE[@]}" --at 1005 >whole.json
    traces 't % 100 < 40 && t < 1005 || t > 1050'
    printf '%s\n' job,start_s,end_s,targets a,0,,0+1 b,1006,1100,0+7 >jobs.csv
    when "${WRITE[@]}" --at 1005 | cmp - whole.json
}

@test "a steady load is not worth a wait" {
    traces 1
    when "${WRITE[@]}" --at 1005 | holds '.verdict == "no_rhythm" and (.now.expected | round) == 20'
    run stripecast forecast when . "${WRITE[@]}" --at 1005
    has "Start now. Waiting is not worth it: the load shows no rhythm" "If several jobs ask"
    run stripecast forecast when . "${WRITE[@]}" --at 1005 --within 5s
    has "Start now. Waiting is not worth it"
}

@test "jobs that ask together are spread over the pause" {
    traces 't % 100 < 40'
    for job in {1..12}; do when "${WRITE[@]}" --at 1005 --job "$job"; done | jq -s 'map(.start_s)' |
        holds 'min > 1038 and max < 1093 and max - min > 20'
}

@test "jobs that ask together in a pause are spread too, and none is sent into a burst" {
    traces 't % 100 < 40'
    for job in {1..12}; do when "${WRITE[@]}" --at 1045 --job "$job"; done | jq -s . |
        holds 'all(.verdict == "quiet" and .wait_s == 0) and (map(.start_s + .stagger_s) |
            all(. < 1093 or . > 1137) and (map(. / 10 | floor) | unique | length) >= 4)'
    # Writes that take little of a target cannot be in each other's way.
    when "${WRITE[@]}" --totaldata 200M --at 1045 | holds '.verdict == "quiet" and .stagger_s == 0'
}

@test "when refuses a write or a source that it does not know" {
    traces 1
    refused 2 "--totaldata" forecast when . --count 2
    refused 2 "--count N" forecast when . --totaldata 1G
    refused 2 "--count is not the number" forecast when . "${WRITE[@]}" --count 3
    refused 2 "--state or the --service" forecast when "${WRITE[@]}"
    record
    refused 1 "target 9 is not monitored" forecast when "${WRITE[@]}" --on 9
    truncate -s 200 state/outlook
    refused 1 "state/outlook: it is damaged" forecast when "${WRITE[@]}"
}

@test "when and the C API go by the collector's outlook" {
    record
    stripecast forecast when "${WRITE[@]}" --within 5min --format json |
        holds '.verdict == "wait" and .wait_s > 60 and .wait_s < 275'
    SLURM_JOB_ID=71 stripecast forecast when "${WRITE[@]}" --format json | holds '.verdict == "quiet"'
    stripecast forecast when "${JOB[@]}" --format json | holds '.verdict == "wait" and .alone_basis == "predicted"'
    run "$BUILD/example-when"
    has "compute for"
}

@test "the service answers for the load, and names no other user's job" {
    record
    prepare_service
    start_service
    mv stripecast.conf service.conf
    export STRIPECAST_SERVICE=$SOCKET
    stripecast forecast when "${WRITE[@]}" --within 5min --format json | holds '.verdict == "wait"'
    stripecast advise -m "$SIMULATED" "${JOB[@]}" --format json | holds '.advice[0].seconds.load == "measured"'
    call GET /v1/running | holds '.jobs | length == 1 and .[0].job == "71" and (.[0].targets | sort) == [0, 1]'
    call POST /v1/outlook '{"count": 4, "job": "71"}' | holds '.mib_s[0][0] == 0'
    call POST /v1/outlook '{"count": 0}' | holds '.code == 400'
    ((EUID == 0)) || skip "only root can act as another user"
    AS=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    call GET /v1/running | holds '.jobs | length == 1 and .[0].job == null'
    call POST /v1/outlook '{"count": 4, "job": "71"}' | holds '.mib_s[0][0] > 50'
}

@test "without a monitor, advise and tune go by the leases" {
    prepare_service
    printf '%s\n' '[scratch]' "model = $SIMULATED" 'targets = 0-3' "service = $SOCKET" >stripecast.conf
    start_service
    call POST /v1/leases '{"pattern": {"nodes": 2}, "io_share": 0.5, "counts": [4], "force": true}' | holds '.code == 201'
    stripecast advise "${JOB[@]}" --format json |
        holds '.advice[0].seconds | .load == "leases" and .now.expected > 1.1 * .alone.expected'
    stripecast forecast tune -m "$FORECASTER" --format json | holds '.running == 1'
    refused 1 "no monitor has published an outlook" forecast when "${WRITE[@]}"
}

@test "tune takes the running jobs from the monitor" {
    record
    stripecast forecast tune -m "$FORECASTER" --format json | holds '.running == 1'
    stripecast forecast tune -m "$FORECASTER" --idle --format json | holds '.running == 0'
    rm state/load.json
    run stripecast forecast tune -m "$FORECASTER"
    has "the running jobs are not known"
    [[ $status == 0 ]]
}
