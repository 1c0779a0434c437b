# shellcheck disable=SC2034,SC2119,SC2120 # the variables are for the tests, and arguments optional
# What the tests of `monitor collect` share. Its folder is `state`.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"
# shellcheck source=tests/cli/service.bash
source "$BATS_TEST_DIRNAME/service.bash"
bats_require_minimum_version 1.5.0
unset STRIPECAST_MONITOR_STATE

setup() {
    [[ -x $BUILD/stripecast-monitor ]] || skip "stripecast-monitor is not built"
    [[ -z ${MISSING:-} ]] || skip "$MISSING" # bats cannot skip from setup_file
    cd "$BATS_TEST_TMPDIR" || return
    HOME=$PWD COLLECTOR_PID=''
    mkdir logs
}

teardown() {
    [[ -z ${COLLECTOR_PID:-} ]] || stop_collector
}

collect() {
    stripecast monitor collect --once --state state "$@"
}

start_collector() {
    stripecast monitor collect --state state --interval 100ms "$@" 2>>collector.log 3>&- &
    COLLECTOR_PID=$!
}

# stop_collector [SIGNAL]. After a plain stop it must have ended well, which shows leaks too.
stop_collector() {
    local pid=$COLLECTOR_PID
    COLLECTOR_PID=''
    kill "-${1:-TERM}" "$pid"
    wait "$pid" || [[ -n ${1:-} ]] || { cat collector.log && false; }
}

# sql STATEMENT [STATE]: its rows, with blanks between all values.
sql() {
    python3 -c 'import sqlite3, sys
with sqlite3.connect(f"file:{sys.argv[2]}/monitor.db?mode=rw", uri=True) as db:
    print(*(value for row in db.execute(sys.argv[1]) for value in row))' "$1" "${2:-state}"
}

same() {
    [[ $1 == "$2" ]] || { echo "'$1' is not '$2'" && false; }
}

jobs_are() {
    same "$(sql 'SELECT job FROM jobs ORDER BY number')" "$*"
}

# job_log PATH ID START [KEY=VALUE...]: a job that writes 16 GiB, at a speed that depends on its id.
job_log() {
    make-log "$1" id="$2" start="$3" run=400 targets=8 "${@:4}" file=/lustre/out/data bytes=16G request=1M \
        seconds=$((150 + $2 % 23)) layout=-1:4
}

spans() {
    stripecast monitor export --load --state state | tail -n +2
}

# written TARGET JOB: its bytes over all spans. An empty JOB is the target's total, and * is any.
written() {
    spans | awk -F, -v target="$1" -v job="$2" '(target == "*" || $3 == target) &&
        (job == "*" ? $4 != "" : $4 == job) { sum += $5 } END { printf "%.0f", sum }'
}

has_written() {
    same "$(written "$1" "$2")" "$3"
}

source_holds() {
    jq ".sources[] | select(.name == \"$1\")" state/summary.json | holds "$2"
}
