#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2119 # the jobs expand them; bats calls setup in each test's subshell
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
}

teardown() {
    clean_up_service
}

count() {
    lfs getstripe -d --raw "$PWD/dir" | awk '$1 == "stripe_count:" { print $2 }'
}

@test "--like takes a folder with a log for each process" {
    mkdir job
    for pid in 1 2 3 4 5 6 7 8; do
        make-log job/$pid.darshan id=7 procs=1 file=/scratch/run/f
    done
    run stripecast run --dir dir --timeout 30s --nodes 2 --like job --dry-run -- true
    has "for /scratch/run/f: " "it would be 4 targets"
    [[ $output != *warning* ]]
}

@test "traces that the timeout has no room for are passed over, and it says so" {
    make-log job.darshan procs=8 file=/scratch/run/f traced=1
    like=(stripecast run --dir dir --timeout 30s --like job.darshan --dry-run)
    run "${like[@]}" --nodes 2
    has "the log shows 1 node, which is used"
    # The header now gives the last region 256 MiB, of which a reader would find most to be damaged.
    printf '\0\0\0\x10' | dd of=job.darshan bs=1 seek=216 conv=notrunc status=none
    truncate -s $(($(od -An -tu8 -j208 -N8 --endian=little job.darshan) + (256 << 20))) job.darshan
    run "${like[@]}" --nodes 2
    has "note: 256 MiB of DXT traces are too much for --timeout" "it would be 4 targets"
    run "${like[@]}"
    has "warning: 256 MiB of DXT traces" "give --nodes"
    run "${like[@]}" --no-traces
    [[ $output != *DXT* ]]
}

@test "the job keeps its input, whatever the flags name" {
    ln -s /dev/stdin link
    for input in "--like -" "--like /dev/stdin" "--like link" "--sacct -" "-m -" "--config -"; do
        # shellcheck disable=SC2086 # a flag and its value
        [[ $(echo input | stripecast run --dir dir --nodes 2 $input -- cat 2>said) == input ]]
        [[ $input == *link ]] || grep -q "standard input belongs to the job" said
    done
}

with_service() {
    prepare_service
    configure "service = $SOCKET" "$@"
    start_service
}

@test "it sets the layout and the hints for the job, and leaves nothing" {
    MPICH_MPIIO_HINTS=site run "${RUN[@]}" -- sh -c 'cat "$ROMIO_HINTS"; env; lfs getstripe -d --raw "$PWD/dir"'
    has "dir: set 4 targets" "from the model alone" "cb_nodes 4" "stripe_count: 4" OMPI_MCA_io_ompio_num_aggregators=4 \
        "MPICH_MPIIO_HINTS=site,$PWD/dir/*:striping_factor=4:" ",dir/*:striping_factor=4:"
    [[ $output != *@(OMPI_MCA_fs_|striping_factor 4|SLURM_EXPORT_ENV)* ]]
    [[ $status == 0 && $(count) == 0 && -z $(ls -A dir) ]]
    run "${RUN[@]}" --no-hints -- sh -c 'echo "${ROMIO_HINTS:-none}"'
    has "set 4 targets" "without MPI-IO hints" none
}

@test "a log or Slurm describes the job" {
    make-log job.darshan procs=8 run=400 file="$PWD/dir/out" bytes=16G request=1M seconds=160 layout=-1:1
    SLURM_JOB_NUM_NODES=2 stripecast run --dir dir --keep --timeout 30s --like job.darshan -- true
    [[ $(count) == 4 ]]
    SLURM_JOB_NUM_NODES=4 SLURM_NTASKS=16 stripecast run --dir dir --keep --timeout 30s "${JOB[@]:4}" -- true
    [[ $(count) == 8 ]]
}

@test "the job keeps its arguments, input, output, signals and end" {
    [[ $(echo in | "${RUN[@]}" -q -- sh -c 'cat; echo "$@"' sh --help -- 'a  b') == $'in\n--help -- a  b' ]]
    signals() { "$@" grep -E '^Sig(Blk|Ign)' /proc/self/status; }
    [[ $(signals "${RUN[@]}" --) == "$(signals env)" ]]
    run "${RUN[@]}" -- sh -c 'exit 42'
    [[ $status == 42 ]]
    [[ $(python3 -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' "${RUN[@]}" -- sh -c 'kill -SEGV $$') == -11 ]]
    "${RUN[@]}" -- ./missing || [[ $? == 127 ]]

    "${RUN[@]}" -- sh -c 'trap "touch warned" USR1; trap "exit 7" TERM; touch ready; while :; do sleep 0.05; done' 3>&- &
    pid=$!
    eventually test -e ready
    kill -USR1 $pid
    eventually test -e warned
    kill -TERM $pid
    wait $pid && false || [[ $? == 7 ]]
}

@test "whatever fails, the job starts, and a line says so" {
    starts() {
        run "${@:2}" -- echo started
        has "warning: " "no layout or hints were set" "$1" started
        [[ $status == 0 && $(count) == 0 && -z $(ls -A dir) ]]
    }
    starts "no option --colour" "${RUN[@]}" --colour
    starts "--dir" stripecast run "${JOB[@]}"
    starts "cannot use missing" "${RUN[@]}" --dir missing
    starts "broken" "${RUN[@]}" -m broken
    starts "stripecast.conf" "${RUN[@]}" --like stripecast.conf
    starts "Operation not permitted" env STAND_IN_REFUSES=1 "${RUN[@]}"
    has "With --placed-file NAME"
    starts "Not a directory" env STRIPECAST_STATE=/dev/null/state "${RUN[@]}"
    mkfifo never
    starts "does not wait more than 1 s" stripecast run --dir dir "${JOB[@]}" --like never
    echo "exclude = $PWD/dir" >>stripecast.conf
    starts "excludes" "${RUN[@]}"
    echo 'mode = off' >>stripecast.conf
    starts "switched" "${RUN[@]}"
    echo 'nonsense' >>stripecast.conf
    starts "line 8" "${RUN[@]}"
    refused 2 "--" run --dir dir "${JOB[@]}" true
}

@test "a tool that hangs does not hold the job" {
    STAND_IN_HANGS=1 run "${RUN[@]}" --timeout 3s -- echo started
    has "may be the old or the new one" started
    stripecast undo dir
}

@test "it works under a progressive default, with and without the service" {
    set_root_layout -E 1M -L mdt -E 64M -c 1 -p flash -E -1 -c 2 -p disk
    run "${RUN[@]}" --keep -- sh -c 'echo "$MPICH_MPIIO_HINTS"'
    has "dir: set the progressive layout 1M=mdt,64M=1:4M@flash,4:4M@disk" "dir/*:cb_nodes=4"
    with_service
    run "${RUN[@]}" -- true
    has "kept the progressive layout 1M=mdt,64M=1:4M@flash,4:4M@disk" "(lease "
    stripecast undo dir --apply --format json | holds '.after.inherited and .undos_left == 0'
}

@test "neither --help nor --dry-run starts the job, wherever a wrong flag stands" {
    run stripecast run --help -- touch ran
    has "Usage: stripecast run"
    for mistake in "--nodse 4" "--nodes x" "--model" "stray" "--dry"; do
        # shellcheck disable=SC2086 # it is several words
        run "${RUN[@]}" $mistake --dry-run -- touch ran
        [[ $status == 2 ]]
        # shellcheck disable=SC2086
        run "${RUN[@]}" $mistake --help -- touch ran
        [[ $status == 0 ]]
    done
    run "${RUN[@]}" --dry-run -- touch ran
    has "it would be 4 targets"
    [[ $status == 0 && ! -e ran && $(count) == 0 ]]
    # This is a mistake, and no -n.
    "${RUN[@]}" -nodes 4 -- touch ran
    [[ -e ran ]]
}

@test "the service is asked about one round of a log's files, whether or not the job has the model" {
    with_service
    for round in 1 2 3 4; do
        files+=(file="$PWD/dir/out.$round" bytes=16G request=1M seconds=160 layout=-1:1)
    done
    make-log job.darshan procs=8 run=900 "${files[@]}"
    echo '[none]' >empty.conf
    like=(stripecast run --dir dir --timeout 30s "${LUSTRE[@]}" --service "$SOCKET" --nodes 2 --like job.darshan --dry-run)
    "${like[@]}" -- true
    "${like[@]}" --config empty.conf -- true
    stripecast inspect job.darshan --format json | holds '.patterns[0].rounds == 4'
    jq -s 'map(select(.event == "grant").pattern)' state/audit.jsonl |
        holds 'length == 2 and .[0] == .[1] and .[0].totaldata == 17179869184'
}

@test "with the service it holds a lease while it runs, also past the lease's time and a restart" {
    with_service 'lease_time = 2s'
    SLURM_JOB_ID=91 "${RUN[@]}" -- sh -c 'until [ -e stop ]; do sleep 0.05; done' 2>line 3>&- &
    pid=$!
    eventually leases_are 1
    stop_service KILL
    start_service
    sleep 3
    call GET /v1/status | holds '.leases | length == 1 and .[0].job == "91" and .[0].count == 4'
    touch stop
    wait $pid
    eventually grep -q release state/audit.jsonl
    grep -q "set 4 targets.*(lease [0-9]*)" line

    "${RUN[@]}" -- sleep 600 3>&- &
    pid=$!
    eventually leases_are 1
    eventually pgrep -P $pid -x sleep
    kill -KILL $pid
    eventually leases_are 0
}

@test "the service keeps a count that the log's verdict keeps" {
    with_service
    set_root_layout -E 64M -c 1 -E -1 -c 8
    make-log job.darshan procs=8 run=400 file="$PWD/dir/out" bytes=16G request=1M seconds=40 layout=67108864:1,-1:8
    run stripecast run --dir dir --timeout 30s --nodes 2 --like job.darshan -- true
    has "Keep what you have" "the progressive layout 64M=1:4M,8:4M" "(lease "
}

@test "a service that is dead or hangs leaves the decision to the model" {
    with_service
    kill -STOP "$SERVICE_PID"
    run "${RUN[@]}" --timeout 5s -- echo started
    has "set 4 targets" "from the model alone" "did not answer in time" started
    stop_service KILL
    run "${RUN[@]}" -- echo started
    has "set 4 targets" "cannot be reached" started
}

@test "the service's policy holds for a job that has neither a model nor the configuration" {
    with_service 'max_count = 2'
    make-log job.darshan procs=8 run=400 file="$PWD/dir/out" bytes=16G request=1M seconds=160 layout=-1:1
    echo '[none]' >empty.conf
    alone=(stripecast run --dir dir --timeout 30s --config empty.conf "${LUSTRE[@]}" --service "$SOCKET" --nodes 2 --like job.darshan)
    reload 'mode = shadow'
    run "${alone[@]}" -- echo started
    has "shadow mode: nothing was set; it would be 2 targets" started
    reload 'mode = off'
    run "${alone[@]}" -m "$SIMULATED" -- echo started
    has "no layout or hints were set" "switched" started
    [[ $(count) == 0 ]]
    reload 'mode = on'
    "${alone[@]}" --keep -- true
    [[ $(count) == 2 ]]
    # Its 40% of the time on one target become 25% on two.
    jq -s . state/audit.jsonl | holds '(map(select(.event == "grant"))[0].load * 100 | round) == 25'
}

@test "exact targets are named only for the file that asks, and a lease that is not used is given back" {
    with_service 'down = 0-3'
    run "${RUN[@]}" --placed-file out -- true
    has "out is on targets 4,5,6,7"
    echo data >dir/out
    run "${RUN[@]}" --placed-file out -- cat dir/out
    has "out was not placed: it exists" data
    [[ $(grep -c -- ' -o ' stand-in/calls) == 1 ]]
    mkdir other
    STAND_IN_REFUSES=1 "${RUN[@]}" --dir other -- timeout 20 sh -c 'until [ "$(grep -c release state/audit.jsonl)" = 3 ]; do sleep 0.05; done'
}

@test "the tasks of a job array set one layout once" {
    with_service
    for task in {1..12}; do
        "${RUN[@]}" -- sh -c 'touch "$0"; until [ -e stop ]; do sleep 0.2; done' "started-$task" 2>>lines 3>&- &
        pids+=($!)
    done
    for task in {1..12}; do eventually test -e "started-$task"; done
    touch stop
    wait "${pids[@]}"
    [[ $(grep -c ': set 4 targets' lines) == 1 && $(grep -c ': kept 4 targets' lines) == 11 ]]
    [[ $(grep -c 'setstripe -c' stand-in/calls) == 1 ]]
    [[ $(count) == 0 && -z $(ls -A dir) ]]
    seq 12 | xargs -P 4 -I {} stripecast undo dir
    refused 1 "nothing to undo" undo dir
    eventually leases_are 0
}

@test "tasks that start together agree on mirrors or listed targets, and those come back" {
    while IFS='|' read -r options during after; do
        # shellcheck disable=SC2086 # it is several words
        lfs setstripe -d dir && lfs setstripe $options dir
        before=$(lfs getstripe -d --raw dir) pids=()
        for task in 1 2 3; do
            "${RUN[@]}" -- sh -c 'echo "$MPICH_MPIIO_HINTS" >"$0"; until [ -e stop ]; do sleep 0.05; done' "hints-$task" 2>>lines 3>&- &
            pids+=($!)
        done
        for task in 1 2 3; do eventually test -s "hints-$task"; done
        jq .change.wanted dir/.stripecast-jobs/layout.json | holds '[.components[].count] | unique == [4]'
        touch stop
        wait "${pids[@]}"
        [[ $(grep -c ": set $during" lines) == 1 && $(grep -c ": kept $during" lines) == 2 && $(cat lines hints-*) != *@(warning|striping)* ]]
        [[ $(lfs getstripe -d --raw dir) == "$before" && -z $(ls -A dir) ]]
        stripecast apply dir --count 3
        run stripecast undo dir --dry-run
        has "would get $after"
        stripecast undo dir
        rm stop lines hints-*
    done <<'END'
-N -c 1 -N -c 2 -p disk|4 targets with 4 MiB stripes, mirrored on 4 targets|1 target with 4 MiB stripes, mirrored on 2 targets
-o 7,1,3,5,0,2|4 listed targets|6 listed targets
END
}

@test "a dry run says what it would set, and runs nothing" {
    with_service
    run "${RUN[@]}" --dry-run -- touch ran
    has "dry run: nothing was set; it would be 4 targets"
    [[ $status == 0 && ! -e ran && $(count) == 0 ]]
    eventually leases_are 0
}

@test "a job that runs keeps its layout and its hints, whatever the next one asks for" {
    with_service
    "${RUN[@]}" -- sh -c 'touch ready; until [ -e stop ]; do sleep 0.05; done; cat "$ROMIO_HINTS"' <&- >&- 3>&- &
    pid=$!
    eventually test -e ready
    run "${RUN[@]}" --counts 1,2 --no-hints -- true
    has "kept 4 targets" "alone it would get 2"
    eventually leases_are 1
    grep -q 'cb_nodes 4' dir/.stripecast-jobs/*.hints
    kill $pid
}

@test "a log that says to keep its count still gives way under load" {
    train_gentle
    with_service 'model = gentle.model'
    make-log job.darshan procs=8 run=176 file="$PWD/dir/out" bytes=16G request=1M seconds=88 layout=-1:8
    like=(stripecast run --dir dir --timeout 30s --nodes 2 --like job.darshan -- true)
    run "${like[@]}"
    has "Keep what you have" "set 8 targets"
    eventually leases_are 0
    for _ in {1..20}; do call POST /v1/leases '{"pattern": {"nodes": 2}, "io_share": 0.5, "has": {"count": 1}}'; done
    run "${like[@]}"
    has "set 1 target" "alone it would get 8"
}

@test "a pause of the service costs no lease, and leaves none for jobs that gave up" {
    with_service 'lease_time = 2s'
    "${RUN[@]}" -- sleep 600 3>&- &
    pid=$!
    eventually leases_are 1
    kill -STOP "$SERVICE_PID"
    "${RUN[@]}" --timeout 9s -- true
    kill -CONT "$SERVICE_PID"
    sleep 1
    call GET /v1/status | holds '.lease_count == 1 and .granted == 1 and .expired == 0'
    kill $pid
}

@test "shadow mode holds past the quota" {
    with_service 'mode = shadow' 'max_leases_per_user = 1'
    call POST /v1/leases '{"pattern": {"nodes": 2}, "force": true}'
    configure 'mode = on' # which only the job reads
    run "${RUN[@]}" -- true
    has "no layout or hints were set" quota
}

@test "a layout that may have changed is said to, and one undo brings the old back" {
    mkdir tools
    printf '%s\n' '#!/bin/sh' '[ ! -e broken ] || exit 1' "$ROOT/tests/stand-ins/lfs \"\$@\" || exit" \
        '[ "$1" != setstripe ] || touch broken' >tools/lfs
    chmod +x tools/lfs
    PATH=$PWD/tools:$PATH run "${RUN[@]}" -- true
    has "not taken back"
    [[ $(count) == 4 ]]
    stripecast undo dir
    [[ $(count) == 0 ]]
}

@test "a line that cannot be written does not stop the job" {
    head -c 9000 /dev/zero >full
    [[ $(ulimit -f 8 && stripecast run --dir missing -- echo started 2>>full) == started ]]
}
