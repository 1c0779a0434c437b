#!/usr/bin/env bats
# shellcheck disable=SC2317,SC2030,SC2031 # bats calls setup in each test's subshell
# From a real CephFS through ceph-mgr, Prometheus and the collector to `monitor top` and the service.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/../cli/common.bash"
# shellcheck source=tests/cli/service.bash
source "$BATS_TEST_DIRNAME/../cli/service.bash"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    HOME=$PWD
    AS=() STARTED=()
    DIR=$TESTBED/mnt/0/monitor
    prepare_service
    mkdir "$DIR"
    printf '%s\n' '[testbed]' "path = $TESTBED/mnt/0" "command = $ROOT/testbed/site-command" "service = $SOCKET" \
        'max_count = 4' 'monitor_state = monitor' 'monitor_prometheus = http://127.0.0.1:9090' \
        'monitor_interval = 2s' 'monitor_timeout = 4s' >stripecast.conf
}

teardown() {
    "$ROOT/testbed/testbed.sh" limit "$TESTBED" 5
    kill "${STARTED[@]}" || true
    for pid in "${STARTED[@]}"; do wait "$pid" || true; done
    "$ROOT/testbed/monitoring" stop "$PWD/monitoring"
    rm -rf "$DIR"
    cat collector.log
    clean_up_service
}

in_background() {
    "$@" 3>&- &
    STARTED+=($!)
}

# Polls take seconds, and more on a busy machine.
in_time() {
    eventually "$@" 2>/dev/null || eventually "$@" 2>/dev/null || eventually "$@"
}

top_holds() {
    stripecast monitor top --config stripecast.conf --format json | holds "$1"
}

status_holds() {
    call GET /v1/status | holds "$1"
}

# Runs a job that is allowed 4 targets, and prints those that its file really got.
targets_of_job() {
    stripecast run --config stripecast.conf --dir "$DIR" --nodes 4 --procs 64 --filestrategy shared-file \
        --totaldata 16G --force --timeout 20s --placed-file "$1" -- true
    "$ROOT/testbed/site-command" get "$DIR/$1" | sed -n 's/^targets=\(.*\)/[\1]/p'
}

@test "top shows a load without a lease and a slow target, jobs avoid both, and the service outlives Prometheus" {
    "$ROOT/testbed/monitoring" start "$PWD/monitoring"
    "$ROOT/testbed/testbed.sh" limit "$TESTBED" 5 1
    in_background "$ROOT/testbed/load" "$TESTBED/mnt/1/monitor/heavy" 0,1 --bs 1M --fsync 4
    in_background "$ROOT/testbed/load" "$TESTBED/mnt/2/monitor/light" 2,3,4,5,6,7 --bs 256K --fsync 1 --rate 6M
    in_background stripecast monitor collect --config stripecast.conf 2>collector.log
    start_service

    in_time top_holds '[.targets[] | select(.health != "up") | [.index, .health]] == [[5, "slow"]] and
        ([.targets | sort_by(-.mib_s)[:2][].index] | sort) == [0, 1] and .jobs[0].kind == "without a lease"'
    in_time status_holds '.decides_on == "measured load" and (.targets | length) == 8 and .targets[5].state == "slow"'
    for job in a b c; do
        targets_of_job $job | holds 'length == 4 and . - [0, 1, 5] == .'
    done
    metrics >exported
    promtool check metrics <exported
    grep -q '^stripecast_target_bytes_per_second{' exported

    "$ROOT/testbed/monitoring" stop "$PWD/monitoring" prometheus
    in_time status_holds '.decides_on == "leases" and (.monitor_error | test("stale"))'
    top_holds '.stale'
    targets_of_job d | holds 'length == 4'
    grep '"grant"' state/audit.jsonl | jq -s | holds 'map(.on_measured_load) == [true, true, true, false]'
}
