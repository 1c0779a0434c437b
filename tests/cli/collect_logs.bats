#!/usr/bin/env bats
# The store of finished jobs, and folders of Darshan logs as a source.
# shellcheck source=tests/cli/collector.bash
source "$BATS_TEST_DIRNAME/collector.bash"

# many_logs COUNT: over several days and users, with names in another order than their ends.
many_logs() {
    for ((i = 1; i <= $1; i++)); do
        mkdir -p "logs/2001/9/$((i % 5))"
        job_log "logs/2001/9/$((i % 5))/$((i * 37 % $1)).darshan" "$i" $((i * 5000)) user=$((1000 + i % 3))
    done
}

# The jobs, their predictions, all that was learned and the histories are as without any mishap.
matches_undisturbed() {
    stripecast monitor collect -q --once --state calm --logs logs
    diff <(stripecast monitor export --state calm) <(stripecast monitor export --state state)
    local learned="SELECT mark, hex(bytes) FROM checkpoints WHERE name = 'track record'"
    [[ $(sql "$learned") == "$(sql "$learned" calm)" ]]
    diff -r -x '*.tmp' calm/history state/history
    same "$(sql 'PRAGMA integrity_check')" ok
}

@test "stripecast loads neither SQLite nor libcurl, and the monitor's program does" {
    ldd "$BUILD/stripecast-monitor" | grep libsqlite3
    run ldd "$BUILD/stripecast"
    has libjansson
    [[ $output != *sqlite* && $output != *curl* ]]
}

@test "help and completion cover the other program's commands, and its absence is explained" {
    stripecast help monitor collect | grep -e --prometheus-token
    refused 2 "follow monitor with" monitor
    has collect export
    # shellcheck source=contrib/bash/stripecast
    source "$ROOT/contrib/bash/stripecast"
    completed() { COMP_WORDS=(stripecast "$@") COMP_CWORD=$# && _stripecast && echo "${COMPREPLY[*]}"; }
    same "$(completed monitor e) $(completed forecast e) $(completed monitor export --si)" "export evaluate --since"
    mkdir alone
    cp "$BUILD/stripecast" alone
    PATH=$PWD/alone:$PATH refused 1 "needs the program stripecast-monitor" monitor collect
}

@test "jobs are stored as they ended, each with the prediction from those before it" {
    job_log logs/a.darshan 23 2000
    job_log logs/b.darshan 46 1000
    job_log logs/c.darshan 69 0 run=9000
    collect --logs logs
    jobs_are 46 23 69
    stripecast monitor export --state state --format json | holds '.runs |
        (.[0] | .predicted_mib_s == null and .time == "2001-09-09T02:10:00Z" and .stripe_count == 4 and
            (.bandwidth - 16384 / 150 | fabs) < 0.01 and .user == 1000 and .targets == "0+1+2+3") and
        (.[1] | (.predicted_mib_s / .bandwidth - 1 | fabs) < 0.05 and .predicted_low < .predicted_high)'
    stripecast monitor export --state state --since 2001-09-09T02:20:00Z | cut -d, -f4 | xargs | grep -x 'job 23 69'
    stripecast monitor export --state state >finished.csv
    stripecast monitor replay finished.csv --format json >replayed.json 2>notes
    run ! grep warning notes
    stripecast monitor export --state state --format json | jq -s . - replayed.json |
        holds '(.[0].runs[2].predicted_mib_s / .[1].runs[2].mib_s - 1 | fabs) < 1e-4'
}

@test "only files below the mount make runs, and a cached one makes none" {
    job_log logs/a.darshan 1 0
    make-log logs/b.darshan id=2 start=1000 file=/lustre/out/data bytes=64G request=1M seconds=0.2 read=1
    make-log logs/c.darshan id=3 start=2000 file=/lustre2/data bytes=16G request=1M seconds=100
    collect --logs logs --dir /lustre/out
    jobs_are 1 2 3
    same "$(sql 'SELECT number FROM runs')" 1
}

@test "a real log's heat map is kept, and holds its bytes" {
    cp "$LOGS/run-01.darshan" logs
    collect --logs logs
    bytes=$(stripecast inspect logs/run-01.darshan --format json | jq '[.modules | .posix, .stdio | .bytes_written] | add')
    sql 'SELECT hex(activity) FROM jobs' | python3 -c 'import struct
blob = bytes.fromhex(input())
bins = struct.unpack_from("<I", blob)[0]
print(sum(struct.unpack_from(f"<{bins}f", blob, 12)))' | holds "(. / $bytes - 1 | fabs) < 0.001"
}

@test "copies, renamed, unfinished, late and damaged logs count once, when they are whole" {
    mkdir -p logs/2001/9/{9,10}
    for id in 1 2 3 4 5; do job_log "$id.darshan" "$id" $((id * 1000)); done
    cp 2.darshan logs/2001/9/10
    cp 3.darshan logs/2001/9/10/3.darshan_partial
    head -c -20 4.darshan >logs/2001/9/10/4.darshan
    : >logs/2001/9/10/5.darshan
    echo notes >logs/README
    mkfifo logs/pipe.darshan
    ln -s . logs/loop
    run -0 collect --logs logs
    has "4.darshan: skipped until it changes" "5.darshan: skipped"
    jobs_are 2
    run -0 collect --logs logs
    [[ $output != *skipped* ]]

    mv logs/2001/9/10/3.darshan{_partial,}
    mv logs/2001/9/10/2.darshan logs/renamed
    gzip <2.darshan >logs/copy.darshan.gz
    tail -c 20 4.darshan >>logs/2001/9/10/4.darshan
    cat 5.darshan >logs/2001/9/10/5.darshan
    cp 1.darshan logs/2001/9/9
    start_collector --logs logs
    eventually same_jobs 1 2 3 4 5
    stop_collector
    rm -r logs/2001
    collect --logs logs
    same_jobs 1 2 3 4 5
    same "$(sql 'SELECT count(*) FROM folders UNION ALL SELECT count(*) FROM waiting')" "1 0"
}

same_jobs() {
    same "$(sql 'SELECT job FROM jobs ORDER BY job')" "$*"
}

@test "a poll opens no log again, and lists only the folders that changed" {
    command -v strace >/dev/null || skip "there is no strace"
    strace -o /dev/null true || skip "strace is not allowed here"
    many_logs 10
    collect --logs logs
    sleep 2.1
    collect --logs logs
    job_log logs/2001/9/3/new.darshan 11 60000
    ASAN_OPTIONS=detect_leaks=0 strace -f -o calls -e trace=openat stripecast monitor collect --once --state state --logs logs
    same "$(grep -o '/logs[^"]*' calls | sort -u | xargs)" "/logs/2001/9/3 /logs/2001/9/3/new.darshan"
}

@test "the logs of a job's processes are one job, whatever comes again or late" {
    for pid in 1 2 3 4; do
        make-log "u_app_id7-${pid}_1.darshan" procs=1 id=7 start=$pid run=400 file=/lustre/out/$pid bytes=1G request=1M seconds=50
    done
    cp u_app_id7-[123]_1.darshan logs
    cp u_app_id7-1_1.darshan logs/copy.darshan
    collect --logs logs
    same "$(sql 'SELECT procs, totaldata FROM runs')" "3.0 $((3 << 30)).0"
    cp u_app_id7-2_1.darshan logs/again.darshan
    cp u_app_id7-4_1.darshan logs
    make-log logs/step.darshan procs=1 id=7 start=1000 run=400 file=/lustre/out/5 bytes=1G request=1M seconds=50
    make-log logs/running.darshan procs=1 id=8 start=$(($(date +%s) - 1000000420)) run=400 file=/lustre/out/5 bytes=1G request=1M seconds=50
    collect --logs logs
    same "$(sql 'SELECT procs FROM runs')" "3.0 1.0"
    sql 'SELECT path FROM waiting' | grep -x '[^ ]*/running.darshan'
}

@test "sacct gives the nodes, and jobs wait while it fails" {
    job_log logs/a.darshan 41 0
    run -1 collect --logs logs --sacct-command 'cat sacct.txt'
    has "sacct: cat ended with status 1"
    jobs_are
    printf '%s\n' 'JobIDRaw|NNodes' '41|4' '42|2' >sacct.txt
    collect --logs logs --sacct-command 'cat sacct.txt'
    job_log logs/b.darshan 42 1000
    collect --logs logs --sacct sacct.txt
    same "$(sql 'SELECT nodes FROM runs')" "4.0 2.0"
}

@test "a log that the collector may not open waits, and the summary says so" {
    local as=()
    ((EUID != 0)) || as=(setpriv --bounding-set '-dac_override,-dac_read_search')
    "${as[@]}" true || skip "root cannot give up its rights here"
    job_log logs/a.darshan 1 0
    chmod 0 logs/a.darshan
    run -1 "${as[@]}" stripecast monitor collect --once --state state --logs logs
    source_holds logs '.error | test("a.darshan: Permission denied")'
    chmod 400 logs/a.darshan
    eventually collect --logs logs
    jobs_are 1
}

@test "a user's log is her own, whichever user it names, and her links are not followed" {
    ((EUID == 0)) || skip "only root can give files to other users"
    chown 4000 logs
    job_log logs/archived.darshan 1 0 user=1000
    job_log logs/named.darshan 2 1000 user=1000 command=../../1000/x
    job_log packed.darshan 3 2000 user=1000
    gzip <packed.darshan >logs/packed.darshan.gz
    job_log logs/process.darshan 4 3000 user=1000 procs=1
    job_log linked.darshan 5 4000 user=1000
    ln -s ../linked.darshan logs/link.darshan
    chown 4000 logs/archived.darshan
    chown -h 4242 logs/{named,process,link}.darshan logs/packed.darshan.gz
    run -0 collect --logs logs
    has "link.darshan: skipped until it changes: it is a user's link"
    same "$(sql 'SELECT job, user FROM jobs ORDER BY job')" "1 1000 2 4242 3 4242 4 4242"
    same "$(find state/history/1000 -type f | wc -l) $(cd state/history && echo *)" "1 1000 4242"
    ln -s ../linked.darshan logs/roots.darshan
    collect --logs logs
    same "$(sql 'SELECT user FROM jobs WHERE job = 5')" 1000
}

@test "a log that becomes a pipe while it waits holds up no other" {
    job_log logs/a.darshan 1 0
    job_log logs/b.darshan 2 1000
    run -1 collect --logs logs --sacct absent.txt
    rm logs/a.darshan && mkfifo logs/a.darshan
    timeout -s KILL 20 stripecast monitor collect --once --state state --logs logs
    jobs_are 2
}

@test "after any failed allocation or write, the next poll has each job once" {
    many_logs 3
    local faulty=(stripecast-monitor-faulty monitor collect -q --once --state state --logs logs)
    FAULT_COUNTS=counts "${faulty[@]}"
    read -r allocations writes <counts
    local step=$((allocations / 25))
    [[ -z ${STRIPECAST_ALL_FAULTS:-} ]] || step=1
    for fault in $(seq -f FAILING_ALLOCATION=%.0f 1 "$step" "$allocations") $(seq -f FAILING_WRITE=%.0f "$writes"); do
        echo "$fault"
        rm -r state
        env "$fault" "${faulty[@]}" || [[ $? == 1 ]]
        eventually collect --logs logs
        same "$(sql 'SELECT job FROM jobs JOIN runs USING (number) ORDER BY job')" "1 2 3"
        same "$(find state/history -type f ! -name '*.tmp' | wc -l)" 3
    done
}

@test "an export keeps its rounds and its runs that were held back in another store" {
    printf '%s\n' time,application,stripe_count,bandwidth,held_back,rounds 1767225600,a,1,100,true,1 1767225700,b,1,100,false,5 >runs.csv
    stripecast monitor collect --state state --runs runs.csv
    stripecast monitor export --state state --format json | holds '[.runs[] | [.held_back, .rounds]] == [[true, 1], [false, 5]]'
}

@test "old jobs are pruned, and their logs do not come back" {
    for day in 1 2 30 31; do job_log "logs/$day.darshan" $day $((day * 86400)); done
    collect --logs logs --keep-jobs 10d
    jobs_are 30 31
    same "$(sql 'SELECT count(*) FROM runs')" 2
    cp logs/2.darshan logs/copy.darshan
    collect --logs logs
    jobs_are 30 31
    holds '.finished_runs == 4' <state/summary.json
    refused 2 "with its unit" monitor collect --state state --logs logs --keep-jobs 400
}

@test "kills at random moments lose no job, and count none twice" {
    local made=0 stored=0 cut_short=0 milliseconds=10 round
    for ((round = 0; round < 12 || (stored == 0 && round < 25); round++)); do
        for _ in 1 2 3 4; do
            made=$((made + 1))
            job_log "logs/$made.darshan" $made $((made * 5000)) user=$((1000 + made % 3))
        done
        start_collector --logs logs --interval 20ms
        sleep "$((milliseconds / 2 + RANDOM % milliseconds))e-3"
        stop_collector KILL
        stored=$(stripecast monitor export --state state 2>/dev/null | tail -n +2 | wc -l)
        # The wait follows the machine's speed, so that the kills fall about the end of the work.
        milliseconds=$((stored < made ? milliseconds * 3 / 2 : milliseconds * 2 / 3 + 3))
        cut_short=$((cut_short + (stored < made)))
    done
    ((stored > 0 && cut_short > 0))
    collect --logs logs
    jobs_are "$(seq -s ' ' $made)"
    matches_undisturbed
}

@test "a collector whose writes fail says so, and goes on where it was when they work again" {
    many_logs 60
    (ulimit -S -f 2000 && exec stripecast monitor collect --state state --interval 100ms --logs logs) 2>collector.log 3>&- &
    COLLECTOR_PID=$!
    eventually grep "monitor.db: disk I/O error" collector.log
    sql 'SELECT count(*) FROM jobs' | holds '. > 0 and . < 60'
    prlimit --pid "$COLLECTOR_PID" --fsize=unlimited:
    eventually jobs_are {1..60}
    stop_collector
    matches_undisturbed
}

@test "a full disk loses no job, and counts none twice" {
    unshare -rm mount -t tmpfs none logs || skip "no file system can be mounted here"
    many_logs 60
    mkdir disk
    # shellcheck disable=SC2016 # the inner shell expands them
    unshare -rm bash -ec 'mount -t tmpfs -o size=40k none disk
        for ((size = 40; size < 9000; size += size / 3)); do
            mount -o "remount,size=${size}k" disk
            stripecast monitor collect --once --state disk/state --logs logs && break
        done
        cp -a disk/state state' 2>errors
    grep "disk is full" errors
    jobs_are {1..60}
    matches_undisturbed
}

@test "a damaged checkpoint is rebuilt from the jobs" {
    many_logs 10
    collect --logs logs
    sql "UPDATE checkpoints SET bytes = substr(bytes, 1, 100) WHERE name = 'track record'"
    run -0 collect --logs logs
    has "learned again"
    matches_undisturbed
}

@test "the folder is private, of one collector, and of a known format" {
    mkdir -m 755 state shared
    start_collector --logs logs
    eventually test -e state/summary.json
    same "$(stat -c %a state)" 700
    refused 1 "another collector is using state" monitor collect --once --state state --logs logs
    stripecast monitor export --state state | grep ^time,
    stop_collector
    touch shared/file
    refused 1 "others can open shared" monitor collect --once --state shared --logs logs
    sql 'PRAGMA user_version = 99'
    refused 1 "from a newer release" monitor collect --once --state state --logs logs
    refused 1 "from a newer release" monitor export --state state
    echo "some text" >state/monitor.db
    refused 1 "not a database" monitor collect --once --state state --logs logs
    same "$(<state/monitor.db)" "some text"
    refused 1 "has no store" monitor export --state shared
}

@test "stripecast.conf names everything, flags overrule it, and another user's is not obeyed" {
    mkdir site
    cp "$MODELS/v1-curve.model" site
    printf '%s\n' '[scratch]' 'monitor_state = ../state' 'monitor_logs = ../logs' 'monitor_command = false' \
        'model = v1-curve.model' 'path = /lustre' >site/stripecast.conf
    job_log logs/a.darshan 1 0
    run -1 stripecast monitor collect --once --config site/stripecast.conf
    has "these failed: command"
    [[ $output != *targets:* ]]
    sql 'SELECT model FROM runs' | holds '. > 0'
    stripecast monitor collect --once --config site/stripecast.conf --logs logs
    refused 1 "has no section [other]" monitor collect --config site/stripecast.conf --filesystem other
    refused 2 "name a source" monitor collect --state state
    refused 2 "name the monitor's folder" monitor collect --logs logs
    ((EUID == 0)) || skip "only root can give a file away"
    cd site
    chown 12345 stripecast.conf
    refused 1 "neither yours nor root's" monitor collect --once
}

@test "a table of finished runs is taken once, in the order of its times" {
    printf '%s\n' time,application,procs,api,bandwidth 2020-01-03,app,4,adios,120 2020-01-01,app,4,adios,100 \
        2020-01-02,app,4,adios,0 '2020-01-04,=1+1,4,posix,50' >runs.csv
    for _ in 1 2; do collect --runs runs.csv; done
    stripecast monitor export --state state --format json |
        holds '.runs | map(.bandwidth) == [100, 120, 50] and .[1].pattern.api == "adios" and .[1].predicted_mib_s > 90'
    stripecast monitor export --state state | grep -F ",'=1+1,"
    printf '%s\n' time,application,filesystem,bandwidth 2020-02-01,app,a,1 2020-02-02,app,b,1 >two.csv
    refused 1 "--only filesystem=NAME" monitor collect --state state --runs two.csv
}
