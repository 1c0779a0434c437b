#!/usr/bin/env bats
# shellcheck disable=SC2317,SC2030,SC2031 # bats calls setup in each test's subshell
# The service and `monitor top`, on loads that the tests publish as the collector would.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"
# shellcheck source=tests/cli/service.bash
source "$BATS_TEST_DIRNAME/service.bash"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    prepare_service
    AS=()
    train_gentle >/dev/null
    mkdir -m 700 monitor
    printf '%s\n' '[scratch]' 'model = gentle.model' 'monitor_state = monitor' "service = $SOCKET" >stripecast.conf
}

teardown() {
    clean_up_service
}

# publish [JQ_FILTER]: 8 idle targets that can give 100 MiB/s. The span is the second from now on,
# so it covers all leases that are out.
publish() {
    jq -n 'def writes(t; mib_s): .targets[t].mib_s[0] += mib_s;
        def job(id; user; t; mib_s): writes(t; mib_s) | .jobs += [[id, user, t, mib_s, 0]];
        {version: 1, time: (now + 1), span_s: 1, stale_after_s: 600, jobs: [], targets: [range(8) |
            {index: ., name: "ost\(.)", server: null, listed: false, health: "up", mib_s: [0, 0], calls: [null, null],
             busy_s: [null, null], peak_mib_s: 100, slowness: null, served: [[0, 0, 0, 0, 0], [0, 0, 0, 0, 0]],
             served_at: 0, slow_at: 0, slow_polls: 0}]} | '"${1:-.}" >monitor/new
    mv monitor/new monitor/load.json
}

status_holds() {
    call GET /v1/status | holds "$1"
}

# lease [JQ_OBJECT]: for a job whose targets are named.
lease() {
    call POST /v1/leases "$(jq -cn "{pattern: {nodes: 2}, placed: true, current: 1, force: true} + ${1:-null}")"
}

give_back() {
    call DELETE "/v1/leases/$(jq .lease "$1")" | holds '.code == 200'
}

# Each target gives nearly 100 MiB/s. One pattern that a cache served must not make loads look light.
train_steep() {
    awk 'BEGIN { print "nodes,ost_number,bandwidth"
        for (n = 1; n <= 8; n++) for (c = 1; c <= 8; c *= 2) print n "," c "," (n == 8 ? 500 : 100) * c ^ 0.8 }' |
        stripecast train -q - -o gentle.model
}

as_nobody() {
    ((EUID == 0)) || skip "only root can act as another user"
    AS=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    cp "$BUILD/stripecast" "$PUBLIC_FOLDER"
}

top() {
    if ((${#AS[@]})); then
        (cd "$PUBLIC_FOLDER" && "${AS[@]}" ./stripecast monitor top --service "$SOCKET" "$@")
    else
        stripecast monitor top --config stripecast.conf "$@"
    fi
}

@test "the service takes its targets from monitoring, and avoids loaded, slow, full and down ones" {
    publish 'writes(0; 95) | writes(1; 95) | .targets[5].health = "slow" | .targets[7].health = "down"'
    start_service
    status_holds '.decides_on == "measured load" and .targets[0].measured_mib_s == 95 and
        [.targets[].state] == ["up", "up", "up", "up", "up", "slow", "up", "down"]'
    for _ in 1 2 3; do
        lease '{counts: [4]}' | holds '(.targets | sort) == [2, 3, 4, 6] and .decides_on == "measured load"'
    done
    reload 'down = 2'
    publish '.targets[3].health = "full" | .targets[0:7][].listed = true'
    eventually status_holds '[.targets[].state] == ["up", "up", "down", "full", "up", "up", "up"]'
    lease '{counts: [5]}' | holds '(.targets | sort) == [0, 1, 4, 5, 6]'
}

@test "a wide job gets all the quiet targets, though that count was not measured" {
    train_steep
    publish 'writes(0, 1; 100) | .targets[5].health = "slow"'
    start_service
    lease | holds '(.targets | sort) == [2, 3, 4, 6, 7] and .alone_count == 8'
}

@test "a target that is never idle is loaded, whatever the model expects of it" {
    train_steep
    light='writes(0, 1; 10) | .targets[].peak_mib_s = 10'
    publish "$light"
    start_service
    lease | tee grant | holds '.count == 8'
    give_back grant
    publish "$light | .targets[0, 1].served[0] = [10, 10, 1, 3, 1] | writes(2; 0.5)"
    eventually status_holds '.targets[2].measured_mib_s == 0.5'
    lease | holds '.targets - [0, 1] == .targets'
}

@test "a slow target narrows only a job whose targets are named, and a blackout narrows none" {
    publish '.targets[5].health = "slow"'
    start_service
    lease | tee first | holds '.count >= 4 and all(.targets[]; . != 5)'
    give_back first
    lease '{placed: false}' | tee second | holds '.count == 8'
    give_back second
    publish '.targets[1:][].health = "down"'
    eventually status_holds '.targets[1].state == "down"'
    lease | holds '.count == 8 and .targets == null'
}

@test "a leased job counts once, with or without an id, and a new lease counts before it shows" {
    publish
    start_service
    # The lease books 0.5 of target 0. Counted twice it would outweigh the 0.7 of all others.
    for load in 'job("7"; -1; 0; 50)' 'writes(0; 50)'; do
        lease '{job: "7", counts: [1], io_share: 0.5, has: {count: 1, targets: [0]}}' >first
        publish "$load | writes(range(1; 8); 90) | .targets[1].mib_s[1] = ${#load} / 100"
        eventually status_holds ".targets[1].measured_mib_s == 90.${#load}"
        lease '{counts: [1], io_share: 0.001}' | tee second | holds '.targets == [0]'
        give_back first
        give_back second
    done
    publish 'writes(range(2; 8); 30)'
    eventually status_holds '.targets[0].measured_mib_s == 0'
    lease '{counts: [1], io_share: 0.9, has: {count: 1, targets: [0]}}' >first
    publish 'writes(range(2; 8); 31)'
    eventually status_holds '.targets[2].measured_mib_s == 31'
    lease '{counts: [1]}' | holds '.targets == [1]'
}

@test "a load that is stale, damaged, missing or hangs leaves the leases, and delays no job" {
    goes_by_leases() {
        eventually status_holds ".decides_on == \"leases\" and (.monitor_error | test(\"$1\"))"
        lease '{counts: [8]}' | tee grant | holds '.count == 8 and .decides_on == "leases" and .monitor_error != null'
        give_back grant
        metrics | grep -qx 'stripecast_decides_on_measured_load 0'
        grep -q "going by the leases alone: .*$1" service.log
    }
    recover() {
        publish '.targets[3].health = "down"'
        eventually status_holds '.decides_on == "measured load" and .monitor_error == null'
    }
    start_service
    lease | holds '.code == 503 and (.error | test("named no targets"))'
    recover
    publish '.targets[3].health = "down" | .time -= 700'
    goes_by_leases stale
    stripecast status --config stripecast.conf | grep -q 'There is no measured load'
    top 2>&1 | grep -q 'warning: the load is stale'
    recover
    publish '.jobs = [["1", 0, 8, 1, 1]]'
    goes_by_leases damaged
    recover
    rm monitor/load.json
    goes_by_leases 'two polls of a source of counters'
    mkfifo monitor/load.json
    goes_by_leases 'does not end'
    call GET /v1/history/0123456789abcdef | holds '.code == 503'
    exec {pipe}<>monitor/load.json
    publish
    exec {pipe}>&-
    recover
}

@test "the service passes on the collector's metrics, and a user's own history only" {
    publish
    printf 'stripecast_collected 1\nstripecast_cut_' >monitor/metrics.prom
    mkdir -p "monitor/history/$EUID"
    echo '{"version": 1, "application": "mine"}' >"monitor/history/$EUID/0123456789abcdef"
    start_service
    [[ $(metrics | tail -n 1) == 'stripecast_collected 1' ]]
    call GET /v1/history/0123456789abcdef | holds '.application == "mine"'
    as_nobody
    call POST /v1/reload | holds '.code == 403'
    call GET /v1/history/0123456789abcdef | holds '.code == 404'
    call GET "/v1/history/..%2f$EUID%2f0123456789abcdef" | holds '.code == 404'
}

@test "top ranks the jobs in a job's way by their share of its targets" {
    publish 'job("far"; 1; 7; 99) | job("=near"; 2; 0; 60) | job("edge"; -1; 1; 10) | job("me"; 3; 0; 20) |
        job("me"; 3; 1; 10) | writes(0; 20)'
    start_service
    lease '{job: "edge"}' >grant
    top --format json | holds '(.targets | length) == 8 and .stale == false and
        [.targets[0].jobs[] | [.job, .mib_s]] == [["=near", 60], ["me", 20], [null, 20]] and .jobs[0].job == "far"'
    top --job me --format json | holds "[.targets[].index] == [0, 1] and
        [.jobs[] | [.job, .user, (.share * 100 | round)]] == [[\"=near\", 2, 40], [\"edge\", $EUID, 17], [null, null, 13]]"
    top --job me --format csv | grep -q "^job,'=near,2,,measured,1,60,0.4,"
    top --format csv | grep -q '^ost2,2,up,'
    top | grep -Eq '^ost0 +up +100 +0 +=near 60.0, me 20.0, \(others\) 20.0$'
    refused 1 "no job 'gone'" monitor top --config stripecast.conf --job gone
}

@test "a user sees her own jobs, and no other by claiming its id" {
    publish 'job("secret"; 1; 0; 61) | job("bare"; -1; 1; 43) | job("mine"; 65534; 0; 20) | writes(1; 7)'
    start_service
    as_nobody
    top --format json | holds '[.targets[0].jobs[] | [.job, .mib_s]] == [["mine", 20], [null, 61]]'
    top --job mine --format json | holds '[.jobs[] | [.kind, .job]] == [["others", null]]'
    run top --job secret
    [[ $status == 1 && $output == *"no job 'secret'"* ]]
    for job in secret bare; do
        lease "{job: \"$job\", has: {count: 1, targets: [4]}}" | holds '.code == 201'
        top --job $job --format json | holds '[.targets[].index] == [4]'
    done
    top --format json | holds '[.. | objects | select(.job and .mib_s > 0) | .job] | unique == ["mine"]'
    top --format json | holds '[.targets[1].jobs[].mib_s] == [50]'
}

@test "where the source knows no jobs, top predicts the leased ones and names the rest" {
    publish 'writes(0; 80) | writes(1; 5)'
    start_service
    lease '{job: "7", counts: [2], io_share: 0.2, has: {count: 2, targets: [0, 1]}}' >grant
    # The job writes 123 MiB/s to two targets, for a fifth of the time.
    top --format json | tee from_folder | holds '[.targets[0, 1] | [.jobs[] | [.kind, .basis, (.mib_s | round)]]] ==
        [[["job", "predicted", 12], ["without a lease", "measured", 68]],
         [["job", "predicted", 5], ["without a lease", "measured", 0]]]'
    call GET /v1/top | holds "del(.code) == $(<from_folder)"
    top --job 7 | grep -q '^(without a lease) '
}

@test "top needs no collector for two dumps or a command" {
    cat >dump <<'END'
#!/bin/sh
echo >>calls
echo "obdfilter.fs-OST0002.job_stats=
job_stats:
- job_id:          4711:1000:node1
  snapshot_time:   1700000000
  read_bytes:      { samples: 0, unit: bytes, min: 0, max: 0, sum: 0 }
  write_bytes:     { samples: 1, unit: bytes, min: 1, max: 1, sum: $(($(wc -l <calls) * 104857600)) }"
END
    chmod +x dump
    ./dump >older
    ./dump >newer
    touch -r older newer
    refused 1 "--interval" monitor top older newer
    refused 2 "two or more dumps" monitor top older
    touch -d '10 seconds' -r older newer
    stripecast monitor top older newer --format json |
        holds '.targets[0].index == 2 and [.jobs[0] | .job, .user, .mib_s] == ["4711", 1000, 10]'
    stripecast monitor top older newer --interval 4s --format json | holds '.jobs[0].mib_s == 25'
    stripecast monitor top --command ./dump --interval 0.1s --format json | holds '.jobs[0].job == "4711"'
}
