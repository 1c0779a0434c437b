#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031 # the jobs expand them; bats calls setup in each test's subshell
# Real Slurm, MUNGE and CephFS, with the service over TCP, in the testbed's network namespace.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/../cli/common.bash"
# shellcheck source=tests/cli/service.bash
source "$BATS_TEST_DIRNAME/../cli/service.bash"

PATTERN='--nodes 1 --procs 2 --filestrategy shared-file --spatiality strided --reqsize 1M --totaldata 16M'

# Ceph has taken the usual ports.
write_slurm_conf() {
    local host
    host=$(hostname -s)
    printf '%s\n' ClusterName=testbed "SlurmctldHost=$host(127.0.0.1)" SlurmUser=root "AuthInfo=socket=$MUNGE" \
        CommunicationParameters=NoCtldInAddrAny,NoInAddrAny "StateSaveLocation=$PWD/saved" \
        "SlurmdSpoolDir=$PWD/spool" "SlurmctldPidFile=$PWD/slurmctld.pid" "SlurmdPidFile=$PWD/slurmd.pid" \
        ProctrackType=proctrack/pgid TaskPlugin=task/none MpiDefault=none MailProg=/bin/true \
        SelectType=select/cons_tres SelectTypeParameters=CR_CPU SlurmdParameters=config_overrides \
        SlurmctldPort=16817 SlurmdPort=16818 SchedulerParameters=batch_sched_delay=0 "PlugStackConfig=$PWD/plugstack.conf" \
        "NodeName=$host NodeAddr=127.0.0.1 CPUs=8" 'PartitionName=all Nodes=ALL Default=YES' >slurm.conf
    ln -s "$BUILD/stripecast" program
    echo "optional $BUILD/spank.so $PWD/program" >plugstack.conf
}

node_is_idle() {
    [[ $(timeout 5 sinfo -ho %T) == idle ]]
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    ip address replace 127.0.0.2/8 dev lo # with one address only, the resolver finds none
    prepare_service
    start_munge
    mkdir saved spool
    write_slurm_conf
    export SLURM_CONF=$PWD/slurm.conf MUNGE MUNGE_FOLDER=$PUBLIC_FOLDER DAEMONS=$MUNGE_PID
    for daemon in slurmctld slurmd; do
        PATH=$PATH:/usr/sbin $daemon -D >$daemon.log 2>&1 3>&- &
        DAEMONS="$! $DAEMONS"
    done
    eventually node_is_idle
    # A made-up model: up to 4 targets add up.
    awk 'BEGIN { print "nodes,procs,ost_number,bandwidth"
        for (p = 1; p <= 4; p++) for (c = 1; c <= 8; c *= 2) print "1," p "," c "," 8 * (c < 4 ? c : 4) }' |
        stripecast train -q - -o model >/dev/null
}

teardown_file() {
    for pid in $DAEMONS; do { kill "$pid" && wait "$pid"; } || true; done
    rm -rf "$MUNGE_FOLDER"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export HOME=$PWD SLURM_CONF=$BATS_FILE_TMPDIR/slurm.conf DIR=$TESTBED/mnt/0/slurm-$BATS_TEST_NUMBER
    mkdir "$DIR"
    prepare_service
    printf '%s\n' '[testbed]' "model = $BATS_FILE_TMPDIR/model" "path = $TESTBED/mnt/0" 'targets = 0-7' \
        'service = 127.0.0.1:7433' "munge_socket = $MUNGE" >stripecast.conf
    start_service --port 7433
}

teardown() {
    cat ./*.out
    eventually node_is_idle
    clean_up_service
}

queue_is_empty() {
    [[ -z $(squeue -h) ]]
}

# Returns the job's exit code. 'sbatch --wait' looks too seldom.
submit() {
    local id
    id=$(sbatch --parsable -n 2 -o job-%A-%a.out "$@") || return
    eventually queue_is_empty || eventually queue_is_empty || return 99
    [[ $(scontrol show job "$id") =~ \ ExitCode=([0-9]+):0 ]] && return "${BASH_REMATCH[1]}"
}

count_of() {
    getfattr --absolute-names --only-values -n ceph.file.layout.stripe_count "$DIR/$1"
}

@test "one line in a batch script gets a lease, a layout and hints, and passes on the exit code" {
    run submit --wrap "stripecast run --dir $DIR $PATTERN -- sh -c 'stripecast status; srun touch $DIR/new
        $ROOT/testbed/launch 2 2 $BUILD/stripecast-probe $DIR/f --api mpiio --reqsize 1M --totaldata 8M; exit 3'"
    [[ $status == 3 && $(count_of new) == 4 ]]
    output=$(cat ./*.out)
    has "set 4 targets" "(lease " "1 out" '"cb_nodes": "2"'
    jq -s . state/audit.jsonl | holds 'map(.event) == ["start", "grant", "release"] and (.[1].job | tonumber) > 0'
    stripecast undo "$DIR"
}

@test "sbatch's own options do the same for a job array, with one change of the layout" {
    submit --array 1-3 --stripecast-dir "$DIR" --stripecast-flags "$PATTERN" \
        --wrap 'touch $DIR/$SLURM_ARRAY_TASK_ID; until [ $(ls $DIR | wc -l) = 3 ]; do sleep 0.1; done
            srun -n 1 sh -c "cat \$ROMIO_HINTS"'
    [[ $(count_of 1)$(count_of 2)$(count_of 3) == 444 && $(cat ./*.out | grep -c '^cb_nodes 2') == 3 ]]
    [[ $(cat ./*.out | grep -c ': set 4 targets') == 1 && $(grep -c '"release"' state/audit.jsonl) == 3 ]]
    stripecast undo "$DIR" --format json | holds '.undos_left == 0'
}

start_two_jobs() {
    first=$(sbatch --parsable -o first.out --wrap "stripecast run --dir $DIR $PATTERN --timeout 10s -- sleep 600")
    eventually grep -q lease first.out
    second=$(sbatch --parsable -o second.out --stripecast-dir "$DIR" --stripecast-flags "$PATTERN" --wrap 'sleep 600')
    eventually grep -q lease second.out
    eventually has_renewed 2
}

# The first renewal ties a lease to its job. Asking for the status is answered with 200 too, so
# this looks at the connections.
has_renewed() {
    [[ $(ss -Htn state fin-wait-2 'sport = 7433' | wc -l) == "$1" ]]
}

@test "a cancelled job gives its lease back, even if it was suspended" {
    reload 'lease_time = 1h'
    for suspends in false true; do
        rm -f ./*.out
        start_two_jobs
        if $suspends; then
            scontrol suspend "$first,$second"
            sleep 3 # Slurm sends SIGSTOP two seconds after SIGTSTP
        fi
        scancel "$first" "$second"
        eventually leases_are 0
        eventually queue_is_empty
    done
    [[ $(grep -c '"release"' state/audit.jsonl) == 4 ]]
}

@test "a job that was suspended past its lease takes it again" {
    reload 'lease_time = 2s'
    start_two_jobs
    scontrol suspend "$first,$second"
    eventually leases_are 0
    scontrol resume "$first,$second"
    eventually leases_are 2
    call GET /v1/status | holds ".leases | map(.count) == [4, 4] and (map(.job | tonumber) | sort) == [$first, $second]"
    scancel "$first" "$second"
    eventually leases_are 0
}

@test "the hints reach the steps under --export=NONE, and the plugin takes the layout back" {
    submit --export NONE --stripecast-dir "$DIR" --stripecast-flags "$PATTERN --config $PWD/stripecast.conf" \
        --wrap "export SLURM_CONF=$SLURM_CONF; env >job.env; touch $DIR/during; srun -n 1 /bin/sh -c '/bin/cat \$ROMIO_HINTS'"
    grep -q '^cb_nodes 2' ./*.out
    [[ $(<job.env) != *SLURM_STRIPECAST* ]]
    touch "$DIR/after"
    [[ $(count_of during) == 4 && $(count_of after) == 1 ]]
}

@test "a file is placed on the targets of its lease" {
    reload "command = $ROOT/testbed/site-command" 'down = 0, 2, 4, 6'
    submit --wrap "stripecast run --dir $DIR $PATTERN --timeout 10s --placed-file f -- true"
    "$ROOT/testbed/site-command" get "$DIR/f"  >layout
    [[ $(sed -n 's/^targets=//p' layout | tr , '\n' | sort | xargs) == "1 3 5 7" ]]
}

@test "jobs start with the service hung or killed" {
    for signal in STOP KILL; do
        kill -$signal "$SERVICE_PID"
        submit --wrap "stripecast run --dir $DIR $PATTERN -- touch $DIR/line-$signal"
        submit --stripecast-dir "$DIR" --stripecast-flags "$PATTERN" --wrap "touch $DIR/option-$signal"
        [[ $(count_of line-$signal)$(count_of option-$signal) == 44 ]]
    done
    SERVICE_PID=''
    [[ $(cat ./*.out | grep -c 'model alone.*did not answer in time') == 2 ]]
    [[ $(cat ./*.out | grep -c 'model alone.*cannot be reached') == 2 ]]
}

@test "no fault of the program fails a job or drains the node" {
    printf '#!/bin/sh\nexec sleep 600\n' >hangs
    chmod +x hangs
    for program in "$PWD/hangs" /bin/false "$PWD/missing" "$BUILD/stripecast"; do
        ln -sf "$program" "$BATS_FILE_TMPDIR/program"
        submit --stripecast-dir "$DIR" --stripecast-flags --colour --wrap 'echo started'
    done
    [[ $(cat ./*.out | grep -c '^started') == 4 && $(cat ./*.out | grep -c 'warning: it failed') == 4 ]]
}
