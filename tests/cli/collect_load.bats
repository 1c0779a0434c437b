#!/usr/bin/env bats
# Files, commands, LDMS and recordings as sources of load.
# shellcheck source=tests/cli/collector.bash
source "$BATS_TEST_DIRNAME/collector.bash"

# job_stats TARGET JOB=BYTES...
job_stats() {
    printf '%s\n' "obdfilter.fs-OST000$1.job_stats=" job_stats:
    for entry in "${@:2}"; do
        printf '%s\n' "- job_id: ${entry%=*}" "  snapshot_time: 1700000000" \
            "  read_bytes: { samples: 0, unit: bytes, min: 0, max: 0, sum: 0 }" \
            "  write_bytes: { samples: 1, unit: bytes, min: 1, max: 1, sum: ${entry#*=} }"
    done
}

# replace FILE: with standard input, in one step.
replace() {
    cat >"$1.tmp" && mv "$1.tmp" "$1"
}

@test "polls from cron count a command's bytes once, and publish the load" {
    job_stats 1 71=1000 >dump
    collect --command 'cat dump'
    refused 1 "takes two polls" monitor top --state state
    job_stats 1 71=5000 72=300 >dump
    collect --command 'cat dump' --metrics node.prom
    holds '.targets[0].name == "fs-OST0001" and .targets[0].mib_s[0] > 0 and .jobs[0][0] == "71"' <state/load.json
    cmp node.prom state/metrics.prom
    collect --command 'cat dump'
    same "$(written fs-OST0001 71) $(written fs-OST0001 72)" "4000 300"
}

@test "the copy of the metrics is written through no link, and to no pipe" {
    job_stats 1 71=1000 >dump
    touch other
    ln -s other link.prom
    mkfifo pipe.prom
    for copy in link.prom pipe.prom; do
        run -1 timeout -s KILL 20 stripecast monitor collect --once --state state --command 'cat dump' --metrics $copy
        has "a link or no plain file"
    done
    [[ ! -s other ]]
}

@test "a command may print more than other tools, and small pairs are summed by job" {
    dump() {
        awk -v bytes="$1" 'BEGIN { for (t = 0; t < 100; t++) { printf "obdfilter.fs-OST%04x.job_stats=\njob_stats:\n", t
            for (j = 1; j <= 500; j++) printf "- job_id: %d\n  write_bytes: { samples: 1, unit: bytes, min: 1, max: 1, sum: %300d }\n", j, bytes * j } }' >dump
    }
    dump 1
    (($(stat -c %s dump) > 16 << 20))
    collect --command 'cat dump'
    dump 3
    collect --command 'cat dump'
    same "$(written '*' 1) $(written '*' 500) $(written fs-OST0007 500) $(spans | wc -l)" "200 100000 1000 4460"
}

@test "a source that hangs or fails stops no other, and shows in the summary" {
    job_stats 1 71=1000 | replace dump
    job_log logs/a.darshan 1 0
    start_collector --command 'sleep 600' --command "sh -c 'cat dump; echo oss2 is down >&2; exit 3'" \
        --file missing --logs logs --timeout 5min
    eventually source_holds command-2 '.error | test("status 3: oss2 is down")'
    job_stats 1 71=3000 | replace dump
    eventually has_written fs-OST0001 71 2000
    eventually jobs_are 1
    source_holds file '.error | test("no plain file")'
    source_holds command '.last_success == null'
    same "$(grep -c 'oss2 is down' collector.log)" 1
    job_stats 2 71=1 >missing
    eventually source_holds file '.error == null'
    sleeper=$(pgrep -P "$COLLECTOR_PID" -x sleep)
    stop_collector
    [[ ! -e /proc/$sleeper ]]
    run -1 collect --command 'sleep 600' --timeout 200ms
    has "did not end within"
}

@test "a read of logs that never returns holds up neither the polls nor the end" {
    job_stats 1 71=1000 | replace dump
    mkfifo sacct.txt
    job_log logs/a.darshan 1 0
    start_collector --logs logs --sacct sacct.txt --command 'cat dump'
    eventually test -e state/load.json
    job_stats 1 71=3000 | replace dump
    eventually has_written fs-OST0001 71 2000
    jobs_are
    stop_collector
}

@test "kills count no byte twice, and lose none" {
    job_stats 1 71=0 | replace dump
    collect --command 'cat dump'
    for bytes in {1..8}000; do
        start_collector --command 'cat dump' --interval 10ms
        job_stats 1 71="$bytes" {100..400}=1 | replace dump
        sleep "0.$((RANDOM % 2))$((RANDOM % 10))"
        stop_collector KILL
    done
    collect --command 'cat dump'
    has_written fs-OST0001 71 8000
}

@test "damaged counters start anew, and make no load" {
    job_stats 1 71=1000 >dump
    collect --command 'cat dump'
    sql "UPDATE checkpoints SET bytes = substr(bytes, 1, 30) WHERE name = 'meter'"
    job_stats 1 71=5000 >dump
    run -0 collect --command 'cat dump'
    has "measuring starts anew"
    job_stats 1 71=5001 >dump
    collect --command 'cat dump'
    has_written fs-OST0001 71 1
}

@test "dumps in a folder are read when they change, and one half written expires no job" {
    mkdir dumps
    job_stats 1 71=1000 72=1000 >dumps/oss1
    job_stats 2 71=1000 >dumps/oss2
    touch -d '-40 sec' dumps/*
    collect --file dumps
    job_stats 1 71=1500 >dumps/oss1
    collect --file dumps
    job_stats 1 71=1500 72=1200 >dumps/oss1
    job_stats 2 71=1001 >dumps/oss2
    collect --file dumps
    same "$(written '*' 71) $(written '*' 72)" "501 200"
}

@test "LDMS's files are followed as they grow and roll over" {
    header='#module,uid,file,job_id,op,seg:len,seg:timestamp'
    call() { echo "POSIX,2001,N/A,71,write,$1,$(date +%s.%N)"; }
    { echo "$header" && call 1; } >connector
    collect --ldms connector
    { call 10 && call 200 | head -c 22; } >>connector
    collect --ldms connector
    has_written '' 71 10
    call 200 | tail -c +23 >>connector
    mv connector connector.1
    { echo "$header" && call 3000; } >connector
    for _ in 1 2; do collect --ldms connector; done
    has_written '' 71 3210
}

@test "BeeGFS's tool gives the load of each server" {
    sed "s/time index: [0-9]*/time index: $(date +%s)/" "$ROOT/tests/fixtures/dumps/beegfs7-per-server.txt" >stats
    collect --command 'cat stats'
    holds '.targets | map(.mib_s) == [[8, 0], [0, 4]]' <state/load.json
}

@test "a client of the file system adds the targets that it lists" {
    use_stand_ins
    printf '%s\n' '[test]' "path = $PWD/dir" 'type = lustre' >stripecast.conf
    job_stats 1 71=1000 >dump
    for _ in 1 2; do collect --command 'cat dump'; done
    holds '.targets | length > 1 and all(.listed)' <state/load.json
    source_holds targets '.error == null'
}

@test "a recording is polled at its own times, once, and old spans are pruned" {
    mkdir recording
    job_stats 1 71=0 >recording/1700000000.oss1
    job_stats 1 71=$((60 << 20)) >recording/2023-11-14T22:14:20Z.oss1
    job_stats 1 71=$((180 << 20)) >recording/1700000120
    for _ in 1 2; do collect --recording recording; done
    same "$(spans | xargs)" "1700000060,60,fs-OST0001,71,$((60 << 20)),0 1700000120,60,fs-OST0001,71,$((120 << 20)),0"
    holds '.time == 1700000120 and .targets[0].mib_s[0] == 2' <state/load.json
    job_stats 1 71=$((181 << 20)) >recording/1700000180
    collect --recording recording --keep-load 90s
    has_written '*' 71 $((121 << 20))
    touch recording/1st
    refused 1 "must begin with a past time" monitor collect --state state --recording recording
}
