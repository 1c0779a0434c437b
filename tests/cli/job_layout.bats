#!/usr/bin/env bats
# How long a run's layout lasts, and what slow tools, kills and other jobs do to it.
# shellcheck disable=SC2016,SC2030,SC2031 # the jobs expand them; bats calls setup in each test's subshell
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"
# shellcheck source=tests/cli/service.bash
source "$BATS_TEST_DIRNAME/service.bash"

setup_file() {
    train_simulated
}

# The site's command keeps the one count of all directories in a file, and gives a file 6 at most.
# It first reads the file "before-VERB", if a test has made one.
setup() {
    use_stand_ins
    echo 3 >count
    cat >site <<EOF
cd "$PWD" && umask 022
echo "\$1" >>calls
[ ! -e "before-\$1" ] || . "./before-\$1"
case \$1 in
get) read -r n <count; [ -d "\$2" ] || [ "\$n" -le 6 ] || n=6; echo "count=\$n" ;;
set | restore) echo "\${3%:*}" >count.new && mv count.new count ;;
esac
EOF
    printf '%s\n' '[scratch]' "model = $SIMULATED" "path = $PWD" "command = sh $PWD/site" >stripecast.conf
    JOB=(--nodes 2 --procs 8 --filestrategy shared-file --reqsize 1M --totaldata 16G --operation write)
    RUN=(stripecast run --dir dir --timeout 30s "${JOB[@]}")
    declare -gA PIDS=()
}

teardown() {
    local name
    for name in "${!PIDS[@]}"; do
        signal_all_of "$name" CONT 2>/dev/null
        finish "$name" 2>/dev/null || true
    done
    clean_up_service
}

# start NAME [OPTION...]: a job in a session of its own, which runs until `finish NAME`.
start() {
    setsid "${RUN[@]}" "${@:2}" -- sh -c 'echo "$ROMIO_HINTS" >"$0.hints"; until [ -e "$0.stop" ]; do sleep 0.05; done' "$1" \
        2>"$1.line" 3>&- &
    PIDS[$1]=$!
    eventually test -s "$1.hints"
}

finish() {
    touch "$1.stop"
    wait "${PIDS[$1]}"
}

is_gone() {
    ! pgrep -r D,R,S,T "$@"
}

signal_all_of() {
    local processes
    mapfile -t processes < <(pgrep -s "${PIDS[$1]}")
    kill "-$2" "${processes[@]}" || true # the job's sleep may have ended
}

# As when its node is lost: nothing gets the time to clean up. Those that would are in process groups
# of their own, and go first. To stop them is not enough, as the end of their parent wakes them.
kill_all_of() {
    local cleaners
    mapfile -t cleaners < <(ps -s "${PIDS[$1]}" -o pid=,pgid= | awk -v job="${PIDS[$1]}" '$2 != job { print $1 }')
    kill -KILL "${cleaners[@]}"
    kill -KILL -- "-${PIDS[$1]}"
    eventually is_gone -s "${PIDS[$1]}"
}

is_clean() {
    [[ $(<count) == "$1" && -z $(ls -A dir) ]] || {
        cat count && ls -AR dir
        return 1
    }
}

# Makes the holds of a killed job look like those of another node, whose locks are not seen here.
move_to_other_node() {
    local file field
    for file in dir/.stripecast-jobs/job-*; do
        IFS=- read -ra field <<<"${file##*/}"
        field[3]=a field[4]=b field[10]=c
        mv "$file" "dir/.stripecast-jobs/$(IFS=- && echo "${field[*]}")"
    done
}

@test "the last of overlapping jobs takes the layout back, and a later one harms no earlier one" {
    start first
    hints=$(<"$(<first.hints)")
    start second --counts 1 --nodes 4 --procs 4
    output=$(<second.line) has "warning: dir: kept 4 targets" "instead of 1 target, as the directory is held by process ${PIDS[first]}"
    [[ $(<"$(<first.hints)") == "$hints" && $(<"$(<second.hints)") == *"cb_config_list *:1"* && $hints == *"*:2"* ]]
    signal_all_of second STOP
    finish first
    run stripecast undo dir
    has "is held by process"
    [[ $(<count) == 4 && ! -e $(<first.hints) ]]
    signal_all_of second CONT
    finish second
    is_clean 3
}

@test "a job that needs no change holds the directory too" {
    start first --counts 4 --keep
    finish first
    : >calls
    start second
    run "${RUN[@]}" --counts 2 -- true
    has "kept 4 targets" "instead of 2"
    finish second
    [[ $(<calls) != *set* && $(<count) == 4 && -e dir/.stripecast-hints.sh ]]
    stripecast undo dir --apply
    is_clean 3
}

@test "a job that keeps the layout holds the directory, and keeps none that a killed job has left" {
    undescribed=(stripecast run --dir dir --timeout 30s --nodes 64 --ppn 4 --targets 32)
    usual=("${RUN[@]}")
    RUN=("${undescribed[@]}")
    start first
    output=$(<first.line) has "kept 3 targets" --filestrategy
    run "${usual[@]}" -- cat count
    has "kept 3 targets" "is held by process ${PIDS[first]}"
    finish first

    RUN=("${usual[@]}")
    start second
    run "${undescribed[@]}" -- true
    has "warning: dir: kept 4 targets" "is held by process ${PIDS[second]}"
    kill_all_of second
    run "${undescribed[@]}" -- cat count
    has "kept 3 targets"
    [[ ${lines[-1]} == 3 ]]
    is_clean 3
}

@test "a job that is cancelled takes the layout back, and after a kill the next run or undo does" {
    start cancelled
    signal_all_of cancelled TERM
    wait "${PIDS[cancelled]}" || [[ $? == 143 ]]
    is_clean 3
    start first
    kill -KILL -- "-${PIDS[first]}"
    eventually is_clean 3

    start second
    kill_all_of second
    touch dir/.stripecast-sample-1
    stripecast undo dir --dry-run --format json | holds '.changed and .after.count == 3'
    [[ $(<count) == 4 ]]
    stripecast undo dir
    is_clean 3
    start third
    kill_all_of third
    [[ $("${RUN[@]}" --counts 2 -- cat count) == 2 ]]
    is_clean 3
}

@test "a job on another node holds the directory until Slurm or the user says that it has ended" {
    mkdir tools
    printf '%s\n' '#!/bin/sh' '[ -z "$SQUEUE_STATES" ] || exit 0' 'cat queue' >tools/squeue
    printf '%s\n' '#!/bin/sh' 'printf "Configuration\nClusterName   = %s\n" "${CLUSTER:-one}"' >tools/scontrol
    chmod +x tools/*
    PATH=$PWD/tools:$PATH
    SLURM_JOB_ID=81 SLURM_CLUSTER_NAME=one start first
    kill_all_of first
    move_to_other_node
    run "${RUN[@]}" --counts 2 -- true
    has "held by Slurm job 81 (if it has ended, use 'stripecast undo --force')"
    printf '%s\n' '8 RUNNING' '81 SUSPENDED' >queue
    SQUEUE_STATES=R stripecast undo dir --force --format json | holds '.held_by == "Slurm job 81"'
    echo '810 RUNNING' >queue
    CLUSTER=two stripecast undo dir
    [[ $(<count) == 4 ]]
    stripecast undo dir
    is_clean 3

    start second
    kill_all_of second
    move_to_other_node
    stripecast undo dir
    [[ $(<count) == 4 ]]
    stripecast undo dir --force
    is_clean 3
}

@test "a job in a container of its own is known by its lock" {
    unshare --pid --fork --mount-proc true || skip "no namespaces here"
    RUN=(unshare --pid --fork --mount-proc "${RUN[@]}")
    start first
    stripecast undo dir --force
    [[ $(<count) == 4 ]]
    kill_all_of first
    stripecast undo dir
    is_clean 3
}

@test "one user's job takes back what another's set, and never keeps it as the former layout" {
    start first
    STRIPECAST_STATE=$PWD/other start second --counts 2
    finish first
    [[ $(<count) == 4 ]]
    finish second
    is_clean 3
    start third
    kill_all_of third
    STRIPECAST_STATE=$PWD/other "${RUN[@]}" --counts 2 -- true
    is_clean 3
}

@test "a user who may not set the layout leaves it to the one who did" {
    ((EUID == 0)) || skip "it takes root to be two users"
    PUBLIC_FOLDER=$(mktemp -d /tmp/stripecast.XXXXXX)
    cp "$BUILD/stripecast" "$SIMULATED" count "$PUBLIC_FOLDER"
    sed "s|$PWD|$PUBLIC_FOLDER|" site >"$PUBLIC_FOLDER/site"
    cd "$PUBLIC_FOLDER"
    mkdir dir && touch calls && chmod -R a+rwX .
    echo '[ "$(id -u)" = 0 ] || exit 1' >before-restore
    site=(--fs-command "sh $PWD/site")
    other=(setpriv --reuid 65534 --regid 65534 --clear-groups env HOME="$PWD" ./stripecast)
    flags=(run --dir dir --timeout 30s "${JOB[@]}" -m simulated.model "${site[@]}")
    umask 077
    RUN=(stripecast "${flags[@]}")
    start first
    RUN=("${other[@]}" "${flags[@]}")
    start second --counts 2
    finish first
    finish second
    output=$(<second.line) has "kept 4 targets" "another user's job stays until their next run or undo"
    "${other[@]}" undo dir
    [[ $(<count) == 4 ]]
    stripecast undo dir
    is_clean 3
}

@test "undo succeeds once for each run, and leaves an earlier apply alone" {
    stripecast apply dir --count 2
    "${RUN[@]}" -- true
    "${RUN[@]}" --colour -- true
    "${RUN[@]}" --totaldata 900T -- true
    for _ in 1 2 3; do
        run stripecast undo dir
        has "nothing of your run" "undo --apply"
        [[ $status == 0 && $(<count) == 2 ]]
    done
    "${RUN[@]}" -- true
    stripecast undo dir --apply
    is_clean 3
    stripecast apply dir --count 5
    stripecast undo dir
    is_clean 3
    stripecast undo dir
    refused 1 "nothing to undo" undo dir
}

@test "undo leaves an earlier apply alone after a run with --keep that set nothing" {
    stripecast apply dir --count 2
    "${RUN[@]}" --keep --colour -- true
    "${RUN[@]}" --keep -m missing -- true
    stripecast run --dir dir --timeout 30s --nodes 64 --ppn 4 --targets 32 --keep -- true
    "${RUN[@]}" --keep -- true
    [[ $(<count) == 4 ]]
    for _ in 1 2 3 4; do
        stripecast undo dir
        [[ $(<count) == 2 ]]
    done
    stripecast undo dir
    is_clean 3
}

@test "an apply or another change during the job stays" {
    start first
    run stripecast apply dir --count 5
    has "warning: " "is in use by process"
    finish first
    stripecast undo dir
    [[ $(<count) == 5 ]]
    stripecast undo dir
    is_clean 3

    stripecast apply dir --count 2 --no-hints
    start second
    refused 1 "has the layout of process" undo dir --apply
    echo 1 >count
    finish second
    is_clean 1
}

@test "the job may empty, move or remove its directory" {
    "${RUN[@]}" -- find dir -mindepth 1 -delete
    is_clean 3
    "${RUN[@]}" -- mv dir moved
    mv moved dir
    is_clean 3
    start first
    rm -r dir/.stripecast-jobs
    kill_all_of first
    stripecast undo dir
    is_clean 3
    run "${RUN[@]}" -- rm -r dir
    [[ $status == 0 && $output != *warning* && ! -e dir && $(ls .local/state/stripecast) == runs-*.json ]]
    stripecast undo dir/ --format json | holds '.changed == false and .after == null'
}

@test "--hold keeps the directory until its input ends" {
    mkfifo input
    exec {input}<>input
    SLURM_EXPORT_ENV=NONE "${RUN[@]}" --hold <input >variables {input}>&- 3>&-
    output=$(tr '\0' '\n' <variables) has "ROMIO_HINTS=$PWD/dir/" "SLURM_EXPORT_ENV=ROMIO_HINTS,MPICH_MPIIO_HINTS,OMPI_MCA_io_ompio_num_aggregators,NONE"
    stripecast undo dir
    [[ $(<count) == 4 ]]
    exec {input}>&-
    eventually is_clean 3
}

@test "hints follow the count that files get, and there is no file without a hint" {
    run "${RUN[@]}" --nodes 4 --procs 16 -- sh -c 'cat "$ROMIO_HINTS"'
    has "set 6 targets (8 were asked for)" "cb_nodes 6"
    stripecast apply dir --count 8 --nodes 4 --ppn 4
    grep -qx 'cb_nodes 6' dir/.stripecast-romio-hints
    echo 'echo pool=flash' >before-get
    : >calls
    stripecast apply dir --count 8 --format json | holds '.hints == null and .changed == false'
    [[ $(<calls) != *set* ]]
    is_clean 8
}

@test "the job waits for three calls, and gets its hints while the check is still under way" {
    echo 'if grep -q set calls; then for _ in $(seq 400); do [ -e started ] || sleep 0.05; done; fi' >before-get
    run "${RUN[@]}" --timeout 3s -- sh -c 'cp calls seen; touch started; cat "$ROMIO_HINTS"; echo "$MPICH_MPIIO_HINTS"'
    has "dir: set 4 targets (not checked: files may get fewer), and set the MPI-IO hints" "cb_nodes 4"
    [[ $output != *striping* && $(xargs <seen) == "describe get set get" ]]
    is_clean 3
}

@test "a tool's children end with it, and a change that comes late is still taken back" {
    echo '(trap "" TERM; exec sleep 60) & echo $$ >group; wait' >before-set
    run "${RUN[@]}" --timeout 3s -- true
    has "may be the old or the new one"
    is_gone -g "$(<group)"
    is_clean 3
    stripecast undo dir
    echo 4 >count
    stripecast undo dir
    is_clean 3

    rm group
    stripecast apply dir --count 5 3>&- &
    eventually test -s group
    kill -KILL $!
    eventually is_gone -g "$(<group)"
    stripecast undo dir
    echo 5 >count
    stripecast undo dir
    is_clean 3
}

@test "a layout that fails its check is taken back before the job starts" {
    echo 'set -- set "$2" 5' >before-set
    run "${RUN[@]}" -- cat count
    has "no layout or hints were set" "granted 5 targets" "The layout is as it was"
    [[ ${lines[-1]} == 3 ]]
    is_clean 3
}

@test "neither the next run nor an apply builds on what a killed job has left" {
    printf '%s\n' '[scratch]' "model = $SIMULATED" "path = $PWD" 'type = lustre' >stripecast.conf
    lfs setstripe -o 7,1,3,5,0,2 dir
    start first --counts 2
    run "${RUN[@]}" -- true
    has "kept 2 listed targets" "instead of 4 targets"
    kill_all_of first
    run "${RUN[@]}" -- true
    has "set 4 listed targets"
    start second --counts 2 --stripe-size 1M --force
    kill_all_of second
    for dry in --dry-run --quiet; do
        stripecast apply dir --count 5 $dry --format json | holds '.after.layout == "5" and .before.count == 6'
    done
    stripecast undo dir --format json | holds '.after.count == 6'
}
