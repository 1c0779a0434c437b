#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2119 # the jobs expand them; bats calls setup in each test's subshell
# What run books at the service, and the files that it places.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"
# shellcheck source=tests/cli/service.bash
source "$BATS_TEST_DIRNAME/service.bash"

setup_file() {
    train_simulated
}

setup() {
    use_stand_ins
    printf '%s\n' '[scratch]' "model = $SIMULATED" "path = $PWD" 'type = lustre' 'targets = 0-7' >stripecast.conf
    JOB=(--nodes 2 --procs 8 --filestrategy shared-file --reqsize 1M --totaldata 16G --operation write)
    RUN=(stripecast run --dir dir --timeout 30s "${JOB[@]}") # a busy machine must not fail these tests
    JOB_PID=''
}

teardown() {
    [[ -z $JOB_PID ]] || signal_job KILL || true
    clean_up_service
}

with_service() {
    prepare_service
    configure "service = $SOCKET" "$@"
    start_service
}

# start_job [OPTION...]: it runs until it is signalled, and its line is then in $output.
start_job() {
    rm -f started
    setsid "${RUN[@]}" "$@" -- sh -c 'touch started; exec sleep 600' 2>line 3>&- &
    JOB_PID=$!
    eventually test -e started
    output=$(<line)
}

# Sends it to all of the job's processes, as Slurm does.
signal_job() {
    local children
    read -ra children <"/proc/$JOB_PID/task/$JOB_PID/children" || true
    kill "-$1" "${children[@]}" "$JOB_PID"
}

the_lease() {
    call GET /v1/status | holds ".leases | length == 1 and (.[0] | $1)"
}

targets_of() {
    lfs getstripe "$PWD/dir/$1" | awk '$3 ~ /^0x/ { print $1 }' | paste -sd,
}

@test "a job that was suspended past its lease takes it again, on the targets that it has" {
    with_service 'lease_time = 2s' 'down = 0-3'
    start_job --placed-file out
    before=$(call GET /v1/status | jq -c '.leases[0]')
    signal_job STOP
    eventually leases_are 0
    sed -i 's/^down.*/max_count = 1/' stripecast.conf
    reload
    signal_job CONT
    eventually the_lease ".targets == [4, 5, 6, 7] and .lease > $(jq .lease <<<"$before")"
    kill "$JOB_PID"
    eventually leases_are 0
    jq -s . state/audit.jsonl | holds 'map(.event) - ["start", "reload"] == ["grant", "expire", "book", "release"]'
}

@test "a job is booked when a service that was away, or lost its leases, is back" {
    with_service 'lease_time = 2s'
    stop_service
    start_job --counts 2
    has "from the model alone"
    start_service
    eventually the_lease '.count == 2'
    stop_service KILL
    rm -r state
    start_service
    eventually the_lease '.count == 2'
}

@test "a job that is killed outright gives its lease back, also over TCP" {
    prepare_service
    start_munge
    port=$(free_port)
    printf '%s\n' "munge_socket = $MUNGE" 'lease_time = 1h' >>stripecast.conf
    start_service --port "$port"
    for service in "$SOCKET" "127.0.0.1:$port"; do
        # The correction shows that the first renewal has come, which ties the lease to the job.
        STAND_IN_GRANTS=3 start_job --service "$service" --dir "$(mktemp -d -p .)"
        eventually the_lease '.count == 3'
        signal_job STOP
        signal_job KILL
        eventually leases_are 0
    done
    call GET /v1/status | holds '.expired == 0'
}

@test "a task past the quota keeps its array's layout, and is booked when there is room" {
    with_service 'max_leases_per_user = 1'
    id=$(call POST /v1/leases "{\"pattern\": {\"nodes\": 2}, \"counts\": [2], \"directory\": \"$PWD/dir\"}" | jq .lease)
    start_job
    has "set 2 targets" "as your other jobs" quota
    call DELETE "/v1/leases/$id"
    eventually the_lease '.count == 2'
}

@test "with munged hung, the job goes by the model" {
    prepare_service
    start_munge
    port=$(free_port)
    printf '%s\n' "munge_socket = $MUNGE" "service = 127.0.0.1:$port" >>stripecast.conf
    start_service --port "$port"
    kill -STOP "$MUNGE_PID"
    start_job --timeout 5s
    has "set 4 targets" "from the model alone" "munged did not answer in time"
    kill -CONT "$MUNGE_PID"
    eventually the_lease '.count == 4'
}

@test "the lease is for the count that files are granted, and the next job asks for the same layout" {
    with_service
    STAND_IN_GRANTS=3 start_job
    eventually the_lease '.count == 3'
    STAND_IN_GRANTS=3 run "${RUN[@]}" -- true
    has "kept 3 targets"
}

@test "a placed file stays in its directory's pool, though the service has all targets" {
    with_service
    call POST /v1/leases '{"pattern": {"nodes": 2}, "has": {"count": 4, "targets": [0, 1, 2, 3]}, "io_share": 0.01}'
    lfs setstripe -c 1 -p flash "$PWD/dir"
    start_job --placed-file out
    has "out is on targets 0,1,2,3" "pool flash"
    [[ $(targets_of out) == 0,1,2,3 && $(lfs getstripe "$PWD/dir/out") == *flash* ]]
    call GET /v1/status | holds '.leases[0].targets == [0, 1, 2, 3]'
}

@test "on BeeGFS too it stays in the pool, and under buddy mirroring on groups" {
    use_beegfs 7
    export STAND_IN_ROOT=1 STAND_IN_POOLS=1
    sed -i 's/^type.*/type = beegfs/; s/^targets.*/targets = 101-104, 201-204/' stripecast.conf
    with_service
    mkdir mirrored
    beegfs-ctl --setpattern --numtargets=1 --storagepoolid=2 dir
    beegfs-ctl --setpattern --numtargets=1 --pattern=buddymirror mirrored
    start_job --counts 2 --placed-file out
    has "out is on targets 103,104"
    the_lease '.targets == [103, 104]'
    signal_job TERM
    eventually leases_are 0
    start_job --dir mirrored --force --counts 2 --placed-file out
    beegfs-ctl --getentryinfo mirrored/out | grep -q 'Buddy Mirror'
    the_lease '.count == 2 and .targets == null'
}

@test "a user who may not set a BeeGFS directory's pattern gets files with the job's" {
    use_beegfs 7
    export STAND_IN_REFUSES=1
    sed -i 's/^type.*/type = beegfs/; s/^targets.*/targets = 101-104, 201-204/' stripecast.conf
    run "${RUN[@]}" --counts 2 --procs 2 --placed-file 'out.{rank}' -- beegfs-ctl --getentryinfo dir/out.1
    has "stripecast: dir: the directory's layout cannot be set" "created 2 of 2 files, of which out.0 has 2 targets" "actual: 2"
    with_service
    STAND_IN_POOLS=1 start_job --counts 8 --placed-file wide # the pool has 4
    has "wide is on targets 101,102,201,202"
    eventually the_lease '.count == 4 and .targets == [101, 102, 201, 202]'
}

@test "the creation of files stops when the job has to start" {
    use_beegfs 7 # whose stand-in takes many milliseconds for each
    sed -i 's/^type.*/type = beegfs/' stripecast.conf
    STAND_IN_REFUSES=1 run "${RUN[@]}" --timeout 3s --force --counts 2 --procs 60000 --placed-file '{rank}' -- \
        sh -c 'before=$(ls dir | wc -l); sleep 1; [ $(ls dir | wc -l) -le $((before + 1)) ]'
    [[ $status == 0 ]]
    has "warning: "
}

@test "files are created for each name and process, and those that exist stay" {
    echo data >dir/out.03.h5
    ln -s ../elsewhere dir/link
    umask 027
    run "${RUN[@]}" --placed-file 'out.{rank:2}.h5' --placed-file 'r{rank}' --placed-file link -- true
    has "created 15 of 17 files (2 existed), of which out.00.h5 has the directory's layout"
    [[ $(<dir/out.03.h5) == data && -e dir/out.07.h5 && ! -e dir/r8 && ! -e elsewhere && $(stat -c %a dir/r7) == 640 ]]
}

@test "several files are not put on the same few targets" {
    with_service
    start_job --placed-file a --placed-file b
    has "created 2 of 2 files"
    the_lease '.count == 4 and .targets == null'
}

@test "without named targets, a file has its directory's progressive layout" {
    lfs setstripe -E 64M -c 1 -p flash -E -1 -c 2 -p disk "$PWD/dir"
    run "${RUN[@]}" --placed-file out -- lfs getstripe "$PWD/dir/out"
    has "out has the directory's layout" flash disk
}

@test "a file in a mirrored Lustre directory keeps its mirrors, and gets no named targets" {
    with_service
    lfs setstripe -N2 -c 1 "$PWD/dir"
    start_job --placed-file out
    has "out has the directory's layout"
    [[ $(lfs getstripe "$PWD/dir/out") =~ lcm_mirror_count:\ +2 ]]
    the_lease '.targets == null'
}

@test "bad names and too many files are refused, and the job starts" {
    starts() {
        run "${@:2}" -- echo started
        has "warning: " "$1" started
        [[ -z $(ls dir) ]]
    }
    starts "without a slash" "${RUN[@]}" --placed-file ../out
    starts "one {rank}" "${RUN[@]}" --placed-file 'out.{rank:x}'
    starts "limit of 65536" "${RUN[@]}" --force --procs 65537 --placed-file '{rank}'
    starts "give --procs" stripecast run --dir dir --timeout 30s --nodes 2 "${JOB[@]:4}" --placed-file '{rank}'
}

@test "the Slurm plugin ends the input of run --hold with the script and waits for it, also under contain_spank" {
    [[ -x $BUILD/slurmstepd-stand-in ]] || skip "the plugin is not built"
    printf '%s\n' '#!/bin/sh' 'echo "$@" >words' 'printf "HINT=given\0"' 'exec 4<&0' \
        '(cat <&4; sleep 0.2; touch ended) >/dev/null 2>&1 &' >program
    chmod +x program
    for containment in plain contain; do
        start=$SECONDS
        slurmstepd-stand-in $containment ./program dir '--nodes 2' 'sleep 0.4; [ ! -e ended ] && [ "$HINT" = given ]' 3>&-
        [[ $(<words) == "run --hold --dir dir --nodes 2" ]] && ((SECONDS - start < 9))
        rm ended
    done
}
