#!/usr/bin/env bats
# An output replaces only a file of its own kind.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

TRACE=$ROOT/tests/fixtures/small-trace
IOR=$ROOT/tests/fixtures/ior/own-dev-json.json

# writes NAME ARGUMENT...: the last argument is the output's flag. It takes an empty file and its
# own, and refuses the user's table and each file that an earlier call wrote.
writes() {
    local name=$1 other
    shift
    mkdir -p kinds
    cp "$ERRATIC" kinds/table
    sed -i '1s/$/,note/' kinds/table
    for other in kinds/*; do
        cp "$other" victim
        refused 1 "would overwrite victim, which is no" "$@" victim
        cmp "$other" victim
    done
    touch "kinds/$name"
    stripecast "$@" "kinds/$name" >/dev/null 2>&1
    stripecast "$@" "kinds/$name" >/dev/null 2>&1
    [[ -s kinds/$name ]]
}

@test "each output takes its own kind, and no other" {
    head -n 30 "$SMALL" >runs.csv
    writes model train runs.csv --folds 2 -o
    writes imported import "$IOR" -o
    writes drawn calibrate --replay runs.csv --max-runs 4 -o
    writes list simulate runs.csv --apps 2 --trials 1 --allocator static --list
    writes page advise "$LOGS/run-01.darshan" -o
    writes forecaster forecast train "$TRACE" --step 0.5 --algorithm linear -o
    writes hints forecast tune -m kinds/forecaster --idle -o
    echo 'romio_no_indep_rw true' >>kinds/hints
    refused 1 "would be lost" forecast tune -m kinds/forecaster --idle -o kinds/hints
    sed -i 's/$/,note/' kinds/list
    refused 1 "would overwrite" simulate runs.csv --list kinds/list
    [[ -x $BUILD/stripecast-monitor ]] || skip "stripecast-monitor is not built"
    mkdir logs
    writes metrics monitor collect --once --state monitor --logs logs --metrics
}

@test "the check comes before the work" {
    echo mine | tee mine >model.checkpoint
    for command in train report audit simulate import "monitor replay" "forecast evaluate" "forecast train"; do
        # shellcheck disable=SC2086 # some have two words
        refused 1 "would overwrite mine" $command missing -o mine
    done
    refused 1 "would overwrite model.checkpoint" forecast train missing -o model
    refused 1 "cannot write none/traces" forecast import missing -o none/traces/
    refused 2 "-o would overwrite --list" simulate missing -o same --list ./same
    [[ $(cat mine model.checkpoint) == $'mine\nmine' ]]
}

@test "an input is not replaced even by its own kind" {
    mkdir folder
    stripecast calibrate --replay "$SMALL" --max-runs 8 -o folder/drawn.csv
    ln -s folder/drawn.csv soft
    ln folder/drawn.csv hard
    for input in soft hard folder -; do
        # shellcheck disable=SC2094 # that is the mistake
        refused 1 "would overwrite the input" calibrate --replay $input --max-runs 2 -o folder/drawn.csv <folder/drawn.csv
    done
}

@test "a user's table is not taken for drawn runs, nor an edited output for an untouched one" {
    printf '%s\n' nodes,ost_number,bandwidth 2,1,100 2,2,190 >mine.csv
    replay=(calibrate --replay "$SMALL" --max-runs 8 -o)
    refused 1 "its line 1 would be lost" "${replay[@]}" mine.csv
    # With the very headings of the recording, and one run that it lacks.
    stripecast "${replay[@]}" drawn.csv
    sed '3s/,[^,]*$/,12345/' drawn.csv | tee edited.csv >before
    refused 1 "its line 3 would be lost" "${replay[@]}" edited.csv
    cmp before edited.csv
    # One that 1.0.0 or another user drew from the recording, and one of ours from another.
    stripecast calibrate --replay "$SMALL" --max-runs 9 --seed 5 --format csv >printed.csv
    stripecast "${replay[@]}" printed.csv
    stripecast calibrate --replay mine.csv --max-runs 2 -o drawn.csv

    stripecast import "$IOR" -o runs.csv
    stripecast import "$IOR" --set pool=flash -o runs.csv
    for edit in "\$a 1,2,3" 's/$/,note/' '2s/flash/disk/'; do
        sed "$edit" runs.csv | tee edited.csv >before
        refused 1 "would be lost" import "$IOR" --set pool=flash -o edited.csv
        cmp before edited.csv
    done
    HOME=/dev/null stripecast import "$IOR" --set pool=flash -o runs.csv
}

@test "a model of an earlier release is replaced" {
    cp "$MODELS/v1-curve.model" model
    stripecast train "$SMALL" --folds 2 -o model
}

@test "standard output, pipes and /dev/null get the file alone, and a log keeps what it had" {
    stripecast import "$IOR" --format csv >table.csv
    { echo before && stripecast import "$IOR" -o /dev/stdout 2>/dev/null && echo after; } >log
    cmp log <(echo before && cat table.csv && echo after)
    stripecast import "$IOR" -o >(cat >piped) >/dev/null
    wait $!
    cmp piped table.csv
    stripecast train "$SMALL" --folds 2 -o /dev/stdout 2>/dev/null | stripecast describe -
    stripecast forecast train "$TRACE" --step 0.5 --epochs 1 -o /dev/null
}

@test "a campaign takes an empty table, and no other without its journal" {
    use_stand_ins
    campaign=(calibrate dir "${LUSTRE[@]}" "${LAUNCH[@]}" --no-scan --max-runs 1 --min-free 0 -q -o runs.csv)
    cp "$SMALL" runs.csv
    touch runs.csv.journal
    refused 1 "has no journal" "${campaign[@]}"
    : >runs.csv
    echo mine >runs.csv.journal
    refused 1 "no journal of stripecast" "${campaign[@]}"
    rm runs.csv.journal
    stripecast "${campaign[@]}"
    [[ $(wc -l <runs.csv) == 2 ]]
}

@test "the collector does not move into a folder with another's files of its names" {
    [[ -x $BUILD/stripecast-monitor ]] || skip "stripecast-monitor is not built"
    mkdir -m 700 mine logs
    echo mine >mine/summary.json
    refused 1 "would overwrite mine/summary.json" monitor collect --once --state mine --logs logs
}
