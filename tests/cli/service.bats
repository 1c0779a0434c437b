#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # bats calls setup in each test's subshell
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"
# shellcheck source=tests/cli/service.bash
source "$BATS_TEST_DIRNAME/service.bash"

PATTERN='"pattern": {"nodes": 2, "procs": 8, "filestrategy": "shared-file", "reqsize": "1M", "totaldata": "16G", "operation": "write"}'

setup_file() {
    train_simulated
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    prepare_service
    printf '%s\n' '[scratch]' "model = $SIMULATED" 'targets = 0-3 on a' 'targets = 10-13 on b' >stripecast.conf
}

teardown() {
    clean_up_service
}

# ask [MORE]: a lease for a job that alone needs 4 targets.
ask() {
    call POST /v1/leases "{$PATTERN${1:+, $1}}"
}

@test "leases go to free targets on both servers, and a release frees them" {
    start_service
    ask '"placed": true, "job": "77", "directory": "/s/a"' >first
    holds '.code == 201 and .count == 4 and .basis == "predicted" and (.mib_s | round) == 400
        and (.targets | map(select(. < 10)) | length) == 2' <first
    ask '"placed": true' | holds ".targets - $(jq .targets first) | length == 4"
    call DELETE "/v1/leases/$(jq .lease first)" | holds '.code == 200'
    call DELETE "/v1/leases/$(jq .lease first)" | holds '.code == 404'
    ask '"placed": true' | holds ".targets == $(jq .targets first)"
    ask | holds '.targets == null'
    jq -s . state/audit.jsonl | holds 'map(.event) == ["start", "grant", "grant", "release", "grant", "grant"]
        and .[1].job == "77" and .[1].pattern.nodes == 2'
    run stripecast status --service "$SOCKET"
    has "Mode on" "8 of 8 open" "3 out; 4 granted" any
    [[ $(stripecast status --service "$SOCKET" --format csv | wc -l) == 4 ]]
    run metrics
    has "stripecast_leases 3" 'stripecast_decision_seconds_bucket{le="+Inf"} 4' 'stripecast_target_load{target="13"}'
}

@test "under load a job gets fewer targets than alone, but not in a directory that is in use" {
    train_gentle
    sed -i 's/^model.*/model = gentle.model/' stripecast.conf
    PATTERN='"pattern": {"nodes": 2}, "io_share": 0.5'
    start_service
    ask '"directory": "/s/array"' | holds '.count == 8'
    # Among jobs that use all targets, a narrow one would only hold them back.
    for _ in {1..2}; do ask | holds '.count == 8'; done
    for _ in {1..12}; do ask '"has": {"count": 1}' >last; done
    ask | holds '.count < 8 and .alone_count == 8'
    ask '"directory": "/s/array"' | holds '.count == 8'
}

@test "a job's last run gives its share of time in I/O at that count, and its speed" {
    train_gentle
    sed -i 's/^model.*/model = gentle.model/' stripecast.conf
    PATTERN='"pattern": {"nodes": 2}, "io_share": 0.5, "has": {"count": 1}'
    start_service
    for last in '"last_count": 1' '"last_count": 1, "last_mib_s": 50' '"last_count": 8'; do ask "$last" >grant; done
    # At a count of 1 it is 8 ^ 0.3 times as slow as at 8.
    call GET /v1/status | holds '[.leases[].load * 100 | round] == [65, 25, 50]'
}

@test "leases survive a kill, last while they are renewed, and expire otherwise" {
    start_service
    kept=$(ask '"placed": true' | jq .lease)
    ask '"directory": "/s/é \"x\""'
    before=$(call GET /v1/status | jq -c '[.leases, .targets]')
    run stripecastd --config stripecast.conf --state state --socket other
    has "another stripecastd"
    stop_service KILL
    start_service
    [[ $(call GET /v1/status | jq -c '[.leases, .targets]') == "$before" ]]
    stop_service KILL
    echo 'lease_time = 2s' >>stripecast.conf
    start_service
    until leases_are 1 >/dev/null; do call PUT "/v1/leases/$kept" | holds '.lease_s == 2'; done
    call GET /v1/status | holds ".leases[0].lease == $kept and .expired == 1"
    eventually leases_are 0
    stop_service KILL
    start_service
    leases_are 0
    ask | holds ".lease > $kept"
}

@test "the stored leases of each version open, and those of a newer one are left alone" {
    mkdir state
    cp "$ROOT/tests/fixtures/state/v1-leases.sqlite" state/leases.sqlite
    start_service
    call GET /v1/status | holds '.lease_count == 2 and (.targets | map(.load) | add) > 0.79'
    stop_service
    python3 -c 'import sqlite3; sqlite3.connect("state/leases.sqlite").execute("PRAGMA user_version = 4")'
    run stripecastd --config stripecast.conf --state state --socket "$SOCKET"
    has "from a newer release"
}

@test "a booking replaces the decision, corrects a lease, and outlives a restart" {
    start_service
    id=$(ask '"directory": "/s/a", "io_share": 0.2' | jq .lease)
    call PUT "/v1/leases/$id" "{$PATTERN, \"io_share\": 0.2, \"has\": {\"count\": 2, \"targets\": [3, 10], \"asked_count\": 4}}" |
        holds '.code == 200'
    stop_service KILL
    start_service
    # On half of its targets the job's I/O takes twice as long.
    call GET /v1/status | holds '(.leases[0] | .count == 2 and .targets == [3, 10] and (.load * 100 | round) == 33)
        and (.targets | map(select(.load > 0).target)) == [3, 10]'
    ask '"directory": "/s/a"' | holds '.count == 4'
    reload 'max_count = 2'
    ask '"has": {"count": 7}' | holds '.code == 201 and .count == 7'
    ask '"has": {"count": 2, "targets": [1]}' | holds '.code == 400'
    ask '"has": {"count": 0}' | holds '.code == 400'
}

@test "targets are named only among those that the job allows" {
    start_service
    ask '"placed": true, "among": [2, 3, 12, 13, 99]' | holds '(.targets | sort) == [2, 3, 12, 13]'
    ask '"placed": true, "among": [0, 1]' | holds '.targets == [0, 1] and .alone_count == 4'
    ask '"placed": true, "among": [99]' | holds '.count == 4 and .targets == null'
}

@test "a flood of refused requests takes a few lines, and a torn line is dropped" {
    configure 'exclude = /s/a, /s/b*'
    mkdir state
    printf '{"version": 1, "event": "start"}\n{"version": 1, "ev' >state/audit.jsonl
    start_service
    curl -sS --noproxy '*' --unix-socket "$SOCKET" -d "{$PATTERN, \"directory\": \"/s/big/x\"}" \
        'http://localhost/v1/leases?[1-300]' >/dev/null
    ask '"directory": "/s/c"' | holds '.code == 201'
    jq -s . state/audit.jsonl | holds 'map(.event) - ["refuse"] == ["start", "start", "grant"]
        and map(.refused_today // empty) == [range(1; 65), 128, 256]'
}

@test "what one user logs beyond a daily share cannot push out the other records" {
    configure 'max_leases_per_user = 100000'
    start_service
    long=$(printf '/%0200d' {1..19})
    curl -sS --noproxy '*' --unix-socket "$SOCKET" -d "{$PATTERN, \"directory\": \"$long\"}" \
        'http://localhost/v1/leases?[1-1100]' >/dev/null
    reload
    (($(stat -c %s state/audit.jsonl) < (4 << 20) + 1000))
    [[ $(cat state/{audit,overflow}.jsonl | grep -c '"event": "grant"') == 1100 ]]
    tail -n 1 state/audit.jsonl | holds '.event == "reload"'
}

@test "the service follows the links in an excluded path" {
    mkdir -p 'real[1]/db'
    ln -s 'real[1]' link
    configure "exclude = $PWD/link/db" "exclude = $PWD/link/later/*/tmp"
    start_service
    for path in link/db 'real[1]/db/x' 'real[1]/later/me/tmp'; do
        ask "\"directory\": \"$PWD/$path\"" | holds '.code == 403'
    done
    ask "\"directory\": \"$PWD/real1/db\"" | holds '.code == 201'
}

@test "the log is rotated, and one from before its limit is kept whole" {
    mkdir state
    fill() {
        truncate -s "$1" state/audit.jsonl
        echo >>state/audit.jsonl
    }
    fill 40M
    start_service
    for _ in 1 2 3 4; do
        fill $(((32 << 20) - 10))
        ask | holds '.code == 201'
    done
    [[ $(echo state/audit.?.jsonl) == "state/audit.1.jsonl state/audit.2.jsonl state/audit.3.jsonl" ]]
    [[ $(stat -c %s state/audit.*Z.jsonl) == $(((40 << 20) + 1)) ]]
    holds '.event == "grant"' <state/audit.jsonl
}

@test "a write to the log that fails halfway leaves no part of its line" {
    mkdir state
    yes '{"version": 1, "event": "start"}' | head -n 30000 >state/audit.jsonl
    start_service
    prlimit --pid "$SERVICE_PID" --fsize=$(($(stat -c %s state/audit.jsonl) + 20)):
    ask | holds '.code == 201'
    prlimit --pid "$SERVICE_PID" --fsize=unlimited:
    ask | holds '.code == 201'
    call GET /v1/status | holds '.failed_writes == 1'
    tail -n 2 state/audit.jsonl | jq -s . | holds 'map(.event) == ["start", "grant"]'
}

@test "the policy reloads, and a bad file leaves the old one in force" {
    start_service
    ask '"placed": true'
    reload 'down = 0-2' 'full = 10, 11'
    ask '"placed": true' | holds '.count == 3 and .targets - [3, 12, 13] == []'
    reload 'max_count = 1' 'exclude = /s/home' 'max_leases_per_user = 3' 'mode = shadow'
    ask '"directory": "/s/home/me"' | holds '.code == 403 and (.error | contains("excludes"))'
    ask '"directory": "/s/x/../home"' | holds '.code == 400'
    ask '"directory": "/s/homely"' | holds '.count == 1 and .shadow'
    ask '"directory": "/s/x"' | holds '.code == 429'
    cp stripecast.conf good
    for fault in 'down = 99' 'model = missing' 'model = good' 'mode = maybe' 'targets = 3' 'lease_time = 0'; do
        cp good stripecast.conf
        reload 'max_leases_per_user = 9' "$fault"
        call GET /v1/status | holds '.reload_error != null and .mode == "shadow" and .lease_count == 3'
        ask '"directory": "/s/x"' | holds '.code == 429'
        run stripecastd --config stripecast.conf --check
        [[ $status == 1 ]]
    done
    cp good stripecast.conf
    reload 'mode = off'
    ask '"directory": "/s/x"' | holds '.code == 403 and (.error | contains("off"))'
    call GET /v1/status | holds '.reload_error == null'
}

@test "it hands out only the pool of its model" {
    sed '1s/$/,pool/; 2,$s/$/,flash/' "$SMALL" | stripecast train -q - -o flash.model
    configure 'model = flash.model' 'pool = flash'
    start_service
    ask '"pool": "disk", "force": true' | holds '.code == 403'
    ask '"pool": "flash", "force": true' | holds '.code == 201 and .model.pool == "flash"'
}

@test "a user sees and ends only their own leases" {
    ((EUID == 0)) || skip "only root can act as another user"
    start_service
    mine=$(ask | jq .lease)
    AS=(setpriv --reuid 4242 --regid 4242 --clear-groups)
    theirs=$(ask | jq .lease)
    call DELETE "/v1/leases/$mine" | holds '.code == 403'
    call PUT "/v1/leases/$mine" | holds '.code == 403'
    call GET /v1/status | holds '.lease_count == 2 and (.leases | map(.user)) == [4242]'
    call DELETE "/v1/leases/$theirs" | holds '.code == 200'
}

@test "TCP is on loopback, and needs a fresh MUNGE credential for that very route" {
    start_munge
    echo "munge_socket = $MUNGE" >>stripecast.conf
    port=$(free_port) open=$(free_port)
    start_service --port "$port" --metrics-port "$open"
    grep -q "0100007F:$(printf %04X "$port") 00000000:0000 0A" /proc/net/tcp
    code() { curl -s --noproxy '*' -o /dev/null -w '%{http_code} ' -H "Authorization: ${2:-}" "http://127.0.0.1:$1"; }
    good=$(munge -S "$MUNGE" -s 'stripecast GET /v1/status')
    [[ $(code "$port/v1/status" && code "$port/metrics" && code "$port/v1/status" nonsense &&
        code "$port/v1/status" "$(munge -S "$MUNGE" -n)" && code "$port/v1/status" "$good" &&
        code "$port/v1/status" "$good" && code "$open/metrics" && code "$open/v1/status") == "401 401 401 401 200 401 200 401 " ]]
    stripecast status --service "127.0.0.1:$port" --format json | holds '.filesystem == "scratch"'
}

@test "a hung munged holds up only TCP, and no lease goes to a client that gave up" {
    start_munge
    echo "munge_socket = $MUNGE" >>stripecast.conf
    port=$(free_port)
    start_service --port "$port"
    for name in gone patient; do munge -S "$MUNGE" -s 'stripecast POST /v1/leases' >$name; done
    post() { curl -s --noproxy '*' -m "$2" -H "Authorization: $(<"$1")" -d "{$PATTERN}" "http://127.0.0.1:$port/v1/leases"; }
    kill -STOP "$MUNGE_PID"
    post gone 0.3 || [[ $? == 28 ]]
    ask | holds '.code == 201'
    kill -CONT "$MUNGE_PID"
    post patient 20 | holds '.count > 0'
    leases_are 2
}

@test "no lease expires while munged is down" {
    printf '%s\n' "munge_socket = $PWD/none" "lease_time = 2s" >>stripecast.conf
    port=$(free_port)
    start_service --port "$port"
    ask | holds '.code == 201'
    for _ in {1..12}; do
        [[ $(curl -s --noproxy '*' -o /dev/null -w '%{http_code}' -H 'Authorization: any' "http://127.0.0.1:$port/") == 503 ]]
        sleep 0.25
    done
    leases_are 1
    eventually leases_are 0
}

@test "malformed requests are refused with the cause" {
    start_service
    while IFS='|' read -r code cause body; do
        call POST /v1/leases "$body" | holds ".code == $code and (.error | contains(\"$cause\"))"
    done <<'END'
400|no JSON|{"pattern":
400|pattern|{}
400|no request|[1]
400|colour|{"pattern": {"colour": 3}}
400|nodes|{"pattern": {"nodes": -1}}
400|io_share|{"pattern": {"nodes": 1}, "io_share": 7}
400|last_count|{"pattern": {"nodes": 1}, "last_count": -1}
400|last_mib_s|{"pattern": {"nodes": 1}, "last_mib_s": "fast"}
400|counts|{"pattern": {"nodes": 1}, "counts": []}
400|current|{"pattern": {"nodes": 1}, "keep": true}
400|target_count|{"pattern": {"nodes": 1}, "target_count": -2}
422|filestrategy|{"pattern": {"nodes": 4096}}
END
    call GET /v1/leases | holds '.code == 405'
    call PUT /v1/leases/1e3 | holds '.code == 404'
    call GET / | holds '.code == 404'
    leases_are 0
}

@test "slow, silent and oversized requests are cut off while others are served" {
    start_service
    python3 - "$SOCKET" <<'END'
import socket, sys, time

def connect(start):
    s = socket.socket(socket.AF_UNIX)
    s.connect(sys.argv[1])
    s.settimeout(15)
    s.sendall(start)
    return s

silent = [connect(b"") for _ in range(200)]
slow = connect(b"GET /v1/status HTTP/1.1\r\nX: ")
assert b" 413 " in connect(b"POST /v1/leases HTTP/1.1\r\nContent-Length: 999999999\r\n\r\n").recv(99)
assert b" 400 " in connect(b"GET / HTTP/1.1\r\nX: " + b"x" * 20000).recv(99)
assert b" 400 " in connect(b"\x00\xff nonsense\r\n\r\n").recv(99)
try:
    for _ in range(100):
        assert b" 200 " in connect(b"GET /v1/status HTTP/1.0\r\n\r\n").recv(99)
        slow.send(b"x")
        time.sleep(0.2)
    sys.exit("the slow request was never cut off")
except ConnectionError:
    assert all(s.recv(99) == b"" for s in silent)
END
    metrics | grep -q '^stripecast_cut_off_total 1'
}

@test "it does not start without what it needs" {
    run stripecastd --socket "$SOCKET"
    [[ $status == 2 ]]
    echo data >"$SOCKET"
    run stripecastd --config stripecast.conf --state state --socket "$SOCKET"
    has "cannot listen"
    [[ $(<"$SOCKET") == data ]]
    sed -i /^targets/d stripecast.conf
    run stripecastd --config stripecast.conf --check
    has "targets = 0-15"
    refused 1 "cannot be reached" status --service "$SOCKET"
}
