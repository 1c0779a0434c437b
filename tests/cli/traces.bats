#!/usr/bin/env bats
# shellcheck disable=SC2016 # the stand-ins expand them
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    use_stand_ins
    printf '%s\n' 'jobs = 3' 'gap = 0.1s, 0.2s' 'nodes = 1' 'procs = 2' 'operation = write' 'api = hdf5' \
        'reqsize = 1M' 'requests = 2' 'stripe_count = 1 to 4' 'stripe_size = 1M to 4M' 'cb_nodes = 1, 2' >space
    COLLECT=(forecast collect dir "${LUSTRE[@]}" "${LAUNCH[@]}" --filesystem test --min-free 0 --nodes 3 --space space)
}

column() {
    awk -F, -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) c = i } NR > 1 { print $c }' "${2:-traces/jobs.csv}" | xargs
}

# traced NAME START SECONDS [KEY=VALUE...]
traced() {
    make-log "logs/$1.darshan" procs=4 id="$1" start="$2" run="$3" file=/lustre/out bytes=64M request=1M \
        seconds="$3" traced=1 "${@:4}"
}

@test "collect runs staggered jobs with random settings, and cleans up" {
    stripecast "${COLLECT[@]}" --max-runs 3 --format json | holds '.experiments == 3 and .failed == 0 and .basis == "measured"'
    [[ $(column job) == "1 2 3 1 2 3 1 2 3" && $(wc -l <traces/transfers.csv) == 19 && -z $(ls -A dir) ]]
    [[ $(column stripe_count | xargs -n 1 | sort -u | wc -l) -gt 1 ]]
    column start_s | awk '{ exit !($1 == 0 && $2 > 0 && $3 > $2) }'
    grep -q -- '--hint=cb_nodes=[12] .*--trace=' stand-in/calls
    stripecast forecast train traces --step 0.1 --algorithm linear -o model
}

@test "collect resumes after a kill, and loses no experiment" {
    echo 'kill -KILL $(<"$STAND_IN/../pid")' >stand-in/at-9
    stripecast "${COLLECT[@]}" --max-runs 4 3>&- &
    echo $! >pid
    wait "$(<pid)" || true
    rm stand-in/at-9
    cp traces/jobs.csv killed.csv
    stripecast "${COLLECT[@]}" --max-runs 4 --format json | holds '.resumed == 2 and .experiments == 4'
    [[ $(wc -l <killed.csv) == 7 && $(wc -l <traces/transfers.csv) == 25 && -z $(ls -A dir) ]]
    head -n 7 traces/jobs.csv | cmp - killed.csv
    echo 9,1,0,10,0,1 >>traces/transfers.csv
    refused 1 "is not as the collection left it" "${COLLECT[@]}" --max-runs 5
}

@test "a collection of the first format version resumes" {
    cp -r "$ROOT/tests/fixtures/state/v1-collection" traces
    sed -i "s|DIRECTORY|$(realpath dir)|" traces/journal
    stripecast "${COLLECT[@]}" --max-runs 2 --format json | holds '.resumed == 1 and .experiments == 2'
}

@test "collect keeps to its budget, runs a plan, and reports a probe that fails" {
    stripecast "${COLLECT[@]}" --max-bytes 30M --format json | holds '.experiments == 2 and .stopped_by == "bytes"'
    printf '%s\n' experiment,job,start_s,end_s,targets a,1,0,,3+5 a,2,0.1,,5 >plan.csv
    stripecast "${COLLECT[@]}" --plan plan.csv --placed -o planned
    [[ $(column targets planned/jobs.csv) == "3+5 5" && $(column experiment planned/jobs.csv) == "a a" ]]
    STAND_IN_FAILS='no such node' run stripecast "${COLLECT[@]}" --max-runs 9 -o failing
    has "no such node"
    [[ $status == 1 && -z $(ls -A dir) ]]
    refused 2 "give a limit" "${COLLECT[@]}"
}

@test "a dry run of Table I touches nothing" {
    run stripecast "${COLLECT[@]}" --space paper --nodes 80 --max-runs 10 --dry-run
    has "stripe_size = 16M to 128M" "10 experiments"
    [[ $status == 0 && ! -e traces && -z $(ls -A dir) ]]
}

@test "import joins the logs that overlap, with settings from the log or beside it" {
    mkdir logs
    traced 11 0 8 layout=-1:4
    traced 12 5 8 layout=-1:2
    traced 13 100 8
    make-log logs/plain.darshan procs=4 file=/lustre/out bytes=64M request=1M seconds=1
    printf '%s\n' 'job;cb_nodes;stripe_count' '12;2;16' '13;;8' >settings.csv
    stripecast forecast import logs --settings settings.csv --format json 2>notes |
        holds '.logs == 3 and .skipped == 1 and .jobs == 3 and .experiments == 2 and .overlapping_jobs == 2'
    grep -q 'plain.darshan: skipped' notes
    grep -q "log's stripe_count of 2 stands" notes
    [[ $(column experiment) == "1 1 2" && $(column stripe_count) == "4 2 8" && $(column cb_nodes) == 2 ]]
    [[ $(column start_s) == "0.000000 5.000000 0.000000" && $(column procs) == "4 4 4" ]]
    [[ $(column bytes traces/transfers.csv | tr ' ' '\n' | awk '{ s += $1 } END { print s / 2^20 }') == 192 ]]
    refused 1 "exists" forecast import logs
}

@test "import reads real logs, and says when none serves" {
    stripecast forecast import "$LOGS" --set stripe_count=1 -q --format json | holds '.jobs > 0 and .requests > .jobs'
    make-log plain.darshan procs=4 file=/lustre/out bytes=64M request=1M seconds=1
    refused 1 DXT forecast import plain.darshan -o other
    [[ ! -e other ]]
}

@test "traces are read with a byte order mark, and in the encoding that is named" {
    predict=(forecast predict -m "$ROOT/tests/fixtures/forecasters/v1-shared.model" --jobs jobs.csv
        --transfers transfers.csv --format csv)
    cp "$ROOT"/tests/fixtures/small-trace/*.csv .
    stripecast "${predict[@]}" >expected
    sed -i '1s/^/\xef\xbb\xbf/' jobs.csv transfers.csv
    stripecast "${predict[@]}" | cmp - expected
    for table in jobs transfers; do
        iconv -f UTF-8 -t UTF-16BE $table.csv >wide && mv -f wide $table.csv
    done
    stripecast "${predict[@]}" --encoding utf-16be | cmp - expected
    refused 1 "jobs.csv: line 1 is not UTF-8 text" "${predict[@]}"
}

@test "the default space fits the file system, and a resume keeps to it" {
    local collect=("${COLLECT[@]:0:${#COLLECT[@]}-2}" --targets 6)
    run stripecast "${collect[@]}" --max-runs 1 --dry-run
    has "nodes = 1" "stripe_count = 1, 2, 4, 6" "first times one job"
    [[ ! -e traces ]]
    run stripecast "${collect[@]}" --max-bytes 22M
    has "nothing was measured"
    [[ ! -e traces/jobs.csv && -z $(ls -A dir) ]]
    stripecast "${collect[@]}" --max-runs 1 -o first --format json | holds '.experiments == 1'
    grep -x 'stripe_count = 1, 2, 4, 6' first/fitted.space
    cp space first/fitted.space
    stripecast "${collect[@]}" --max-runs 2 -o first --format json | holds '.resumed == 1 and .experiments == 2'
    [[ $(column job first/jobs.csv) == "1 2 3 4 5 1 2 3" && -z $(ls -A dir) ]]
}
