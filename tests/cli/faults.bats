#!/usr/bin/env bats
# shellcheck disable=SC2016 # the check's shell expands them
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

TRACE=$ROOT/tests/fixtures/small-trace

each_fault() {
    python3 -B "$BATS_TEST_DIRNAME/each_fault.py" "$@"
}

@test "train and advise" {
    cp "$MODELS/v1-curve.model" model
    each_fault train "$SMALL" --folds 2 -o model
    each_fault advise -m model --nodes 2 --format json
}

@test "import and a replayed campaign" {
    each_fault import "$ROOT/tests/fixtures/ior/own-dev-json.json" --format csv
    each_fault calibrate --replay "$SMALL" --max-runs 8 -o drawn.csv
}

@test "the reply and the page for a log, and a comparison" {
    local logs=("$ROOT"/tests/fixtures/cases/compare-tiny-{before,after}.darshan)
    each_fault advise "${logs[0]}" --format markdown
    each_fault advise "$LOGS/run-01.darshan" -q -o page.html
    each_fault compare "${logs[@]}"
}

@test "advice for a log, and an audit" {
    mkdir logs
    cp "$LOGS"/run-2[67].darshan logs
    each_fault advise -m "$MODELS/v1-curve.model" logs/run-26.darshan --nodes 2 --format json
    # An audit skips a log that it has no memory for. Then the other log's result must be right.
    audit=(-m "$MODELS/v1-curve.model" --ppn 2 --format json)
    for log in logs/*; do
        stripecast audit "$log" "${audit[@]}" | jq -c .applications
    done >alone
    each_fault --partial 'jq -c .applications | grep -qxFf - alone' audit logs "${audit[@]}" -o audit.html
}

@test "evaluate and simulate" {
    each_fault evaluate "$SMALL" --algorithm knn --folds 2 --repeats 1 --format csv --study scorecard,extrapolation
    head -n 30 "$SMALL" >runs.csv
    each_fault simulate runs.csv --apps 3 --trials 1 --allocator aware --load 0.4 -o page.html --list list.csv
}

@test "dumps, and a table of finished runs" {
    local polls=("$ROOT"/examples/monitor/job-stats/*.txt)
    for dump in exporter.prom ceph-query-range.json ldms.csv; do
        each_fault monitor read "$ROOT/tests/fixtures/dumps/$dump" --format json
    done
    each_fault monitor top "${polls[@]:0:2}" --interval 10s --format csv
    awk -v now=1767225600 -f "$ROOT/examples/monitor/simulate-runs.awk" | sed -n 1,100p >finished.csv
    each_fault monitor replay finished.csv --format json -o page.html
    each_fault train --finished finished.csv --targets 8 -o model
}

@test "forecasts" {
    each_fault --then 'test ! -e model || stripecast describe model >/dev/null' \
        forecast train "$TRACE" --step 0.5 --epochs 1 -o model
    each_fault forecast predict -m model --jobs "$TRACE/jobs.csv" --transfers "$TRACE/transfers.csv" --format json
    each_fault forecast tune -m model -o hints
}

@test "after a failed apply or undo, the former layout is there or can be brought back" {
    mkdir dir
    echo 3 >dir/count
    printf '%s\n' 'case $1 in get) read -r n <"${2%/.stripecast-*}/count"; echo "count=$n" ;; set | restore) echo "${3%:*}" >"$2/count" ;; esac' >site
    export STRIPECAST_STATE=$PWD/state
    is_safe='grep -qx 3 dir/count || { stripecast undo dir >/dev/null && grep -qx 3 dir/count; }'
    # Without its hint files the layout still holds, and a warning says so.
    each_fault --then "$is_safe" --partial 'grep -qx 5 dir/count' apply dir --count 5 --fs-command "sh $PWD/site"
    each_fault --then "$is_safe" --partial 'grep -qx 3 dir/count' undo dir
}

@test "a live campaign resumes after any failure" {
    use_stand_ins
    printf 'nodes = 1\nppn = 1\nreqsize = 1M\ntotaldata = 1G\ncounts = 1, 2\n' >space
    campaign=(calibrate dir "${LUSTRE[@]}" "${LAUNCH[@]}" --space space --no-scan --max-runs 1 --min-free 0 -q)
    FAULT_COUNTS=counts stripecast-faulty "${campaign[@]}"
    for number in $(seq "$(cut -d ' ' -f 2 counts)"); do
        rm calibration.csv*
        FAILING_WRITE=$number stripecast-faulty "${campaign[@]}" || [[ $? == 1 ]]
        stripecast "${campaign[@]}"
        [[ $(wc -l <calibration.csv) == 2 && -z $(ls -A dir) ]]
    done
}
