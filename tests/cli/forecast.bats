#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq and awk expand them
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

TRACES=$ROOT/examples/traces
FORECASTERS=$ROOT/tests/fixtures/forecasters

# experiments FIRST LAST FOLDER: those of the example.
experiments() {
    mkdir -p "$3"
    for table in jobs transfers; do
        awk -F, "NR == 1 || (\$1 >= $1 && \$1 <= $2)" "$TRACES/$table.csv" >"$3/$table.csv"
    done
}

setup_file() {
    export MODEL=$BATS_FILE_TMPDIR/model FEW=$BATS_FILE_TMPDIR/few ONE=$BATS_FILE_TMPDIR/one
    experiments 1 12 "$FEW"
    experiments 153 153 "$ONE"
    experiments 1 120 "$BATS_FILE_TMPDIR/most"
    stripecast forecast train "$BATS_FILE_TMPDIR/most" --step 0.5 -o "$MODEL" -q >/dev/null
}

predict() {
    stripecast forecast predict -m "$MODEL" --format csv "$@"
}

@test "a forecast uses nothing later than its step" {
    predict --jobs "$ONE/jobs.csv" --transfers "$ONE/transfers.csv" >whole
    [[ $(head -n 1 whole) == experiment,job,time_s,mib_s,low,high,mean_mib_s,chance,moving_mib_s ]]
    awk -F, 'NR > 1 && !($5 <= $4 && $4 <= $6 && $5 > 0) { exit 1 }' whole
    # What was known of the step from 3 to 3.5 s: no later start or end, and no request in flight.
    awk -F, -v OFS=, 'NR > 1 && $4 >= 3.5 { $4 = "" } NR == 1 || $3 < 3.5' "$ONE/jobs.csv" >jobs.csv
    awk -F, 'NR == 1 || $6 <= 3' "$ONE/transfers.csv" >transfers.csv
    predict --jobs jobs.csv --transfers transfers.csv --until 3 >early
    [[ $(grep -c ',3,' <(cut -d, -f3,4 whole | sed 's/^/,/')) -ge 2 ]]
    diff <(awk -F, '$3 == 3' whole) <(awk -F, '$3 == 3' early)
    [[ $(predict --jobs "$ONE/jobs.csv") != "$(<whole)" ]]
}

@test "the order of rows and the number of threads change nothing" {
    mkdir shuffled
    for table in jobs transfers; do
        { head -n 1 "$FEW/$table.csv" && tail -n +2 "$FEW/$table.csv" | sort -t, -k4,4r -k5; } >"shuffled/$table.csv"
    done
    sed -i -E 's/^([0-9]+),/\1.0,/' shuffled/transfers.csv
    stripecast forecast train "$FEW" --step 0.5 --epochs 3 --threads 1 -o a -q
    stripecast forecast train shuffled --step 0.5 --epochs 3 --threads 3 -o b -q
    cmp <(MODEL=a predict --jobs "$ONE/jobs.csv") <(MODEL=b predict --jobs "$ONE/jobs.csv")
}

@test "a stream of events gets the same forecasts as the files" {
    python3 - "$ONE" >events <<'END'
import csv, json, sys
for name, event, keys in ("jobs", "start", None), ("transfers", "transfer", ("job", "bytes", "start_s", "end_s")):
    for row in csv.DictReader(open(f"{sys.argv[1]}/{name}.csv")):
        numbers = {k: float(row[k]) for k in ("start_s", "end_s", "bytes") if k in row}
        print(json.dumps({k: row[k] for k in keys or row} | numbers | {"event": event}))
for step in range(40):
    print(json.dumps({"event": "forecast", "time_s": step / 2}))
END
    stripecast forecast predict -m "$MODEL" --stream <events |
        jq -r '.time_s as $time | .jobs[] | "\(.job),\($time),\(.mib_s),\(.low),\(.high)"' | sort >streamed
    predict --jobs "$ONE/jobs.csv" --transfers "$ONE/transfers.csv" | tail -n +2 | cut -d, -f2- | sort >filed
    awk -F, 'NR == FNR { for (i = 3; i <= 5; i++) streamed[$1, $2, i] = $i; next }
        { for (i = 3; i <= 5; i++) agree += (streamed[$1, $2, i] / $i - 1) ^ 2 < 1e-8 }
        END { exit !(FNR == 50 && agree == 150) }' streamed filed
}

@test "a bad line of a stream gets an answer, and the stream goes on" {
    printf '%s\n' '{"event": "start", "job": "a", "start_s": 0, "stripe_count": 2}' 'nonsense' \
        '{"event": "end", "job": "b", "end_s": 1}' '{"event": "forecast", "time_s": 1}' >events
    run stripecast forecast predict -m "$MODEL" --stream <events
    [[ $status == 1 ]]
    grep '^{' <<<"$output" | jq -s . | holds 'map(.line) == [2, 3, null] and .[2].jobs[0].mib_s > 0'
}

@test "a stream is UTF-8 after an optional byte order mark, and a bad line spoils no other" {
    {
        printf '\xef\xbb\xbf{"event": "start", "job": "é", "start_s": 0, "stripe_count": 2}\r\n\n'
        printf '{"event": "start", "job": "\xe9", "start_s": 0, "stripe_count": 2}\n'
        head -c 1100000 /dev/zero
        printf '\n{"event": "forecast", "time_s": 1}\n{"event": "forecast", "time_s": 2}\0x'
    } >events
    run stripecast forecast predict -m "$MODEL" --stream <events
    [[ $status == 1 ]]
    grep '^{' <<<"$output" | jq -s . | holds 'map(.line) == [3, 4, null, 6] and (.[2].jobs | map(.job)) == ["é"]
        and (.[0].error | test("0xe9")) and (.[1].error | test("1 MiB")) and (.[3].error | test("NUL"))'
}

@test "it takes any number of jobs, and the C API steps a forecast" {
    { echo experiment,job,start_s,end_s,stripe_count && seq -f '1,%g,0,2,2' 200; } >jobs.csv
    run predict --jobs jobs.csv
    has warning
    [[ $(grep -c '^1,' <<<"$output") == 800 ]]
    run example-forecast "$MODEL"
    has "0 s, first: predicted" "1.5 s, second: predicted"
    [[ $status == 0 && ${#lines[@]} == 6 ]]
}

@test "each of the paper's models trains, is described and forecasts" {
    for algorithm in lstm rnn dense tree linear; do
        stripecast forecast train "$FEW" --step 0.5 --algorithm $algorithm --epochs 1 -o model -q
        stripecast describe model --format json | holds ".kind == \"forecast\" and .model.algorithm == \"$algorithm\""
        MODEL=model predict --jobs "$ONE/jobs.csv" -q | awk -F, 'NR > 1 && $4 > 0 { n++ } END { exit n < 30 }'
    done
    run stripecast forecast train "$FEW" --step 0.1 --sampling paper --algorithm tree --search -o model
    has depth redundant
}

@test "training resumes after a kill, and ends with the same model" {
    train=(stripecast forecast train "$FEW" --step 0.5 --algorithm rnn --epochs 8 --threads 1)
    STRIPECAST_KERNELS=plain "${train[@]}" -o killed 3>&- &
    pid=$!
    until [[ -e killed.checkpoint ]]; do kill -0 $pid && sleep 0.02; done
    kill -KILL $pid
    wait $pid || true
    [[ ! -e killed ]]
    STRIPECAST_KERNELS=plain run "${train[@]}" -o killed
    has "resuming after epoch"
    STRIPECAST_KERNELS=plain "${train[@]}" -o whole
    cmp killed whole
    [[ ! -e killed.checkpoint ]]
}

@test "the paper's folds are labelled, and the page has its figures" {
    run stripecast forecast evaluate "$FEW" --step 0.5 --algorithm shared,tree --epochs 2 --folds 2 \
        --protocol both -o page.html
    has "job 5" fair-share last-step "The paper's protocol"
    output=$(<page.html)
    has "Figure 7" "Figure 8"
    browse
}

@test "tune ranks settings, shows their cost, and writes them out" {
    head -n 3 "$ONE/jobs.csv" >running.csv
    stripecast forecast tune -m "$MODEL" --jobs running.csv --set chunk_size=1M --placed --dir 'my out' \
        -o hints --format json >tuned
    holds '.running == 2 and (.proposals | map(.mib_s) | . == (sort | reverse))
        and (.proposals | all(.chunk_size == 1048576 and .others_lose >= 0))
        and (.proposals[] | select(.chosen) | .mib_s) > .random_mib_s and .hdf5 != null
        and (.commands | keys) == ["lustre"] and (.commands.lustre | test("setstripe.* -o [0-3,]+ .my out/FILE"))' <tuned
    grep -q "^cb_nodes $(jq '.proposals[] | select(.chosen) | .cb_nodes' tuned)$" hints
    stripecast forecast tune -m "$MODEL" --counts 1 --format json | holds '.running == 0 and (.proposals | map(.stripe_count)) == [1]'
}

@test "tune places a job only on targets that exist" {
    cp "$FEW"/*.csv .
    awk -F, -v OFS=, 'NR > 1 { gsub(/[0-3]/, "10&", $NF) } 1' "$FEW/jobs.csv" >jobs.csv
    stripecast forecast train . --step 0.5 --epochs 3 -o model -q
    printf '%s\n' job,start_s,end_s,targets a,0,,100+101 >running.csv
    stripecast forecast tune -m model --jobs running.csv --placed --counts 2 --format json | holds '.targets == [102, 103]'
    stripecast forecast train . --step 0.5 --epochs 1 --targets 8 -o model -q
    refused 1 "ids of only 4" forecast tune -m model --placed --counts 5
}

@test "a forecast follows requests that are far slower than in training, and says so" {
    {
        echo '{"event": "start", "job": "a", "start_s": 0, "targets": [0, 1, 2, 3]}'
        jq -nc 'range(60) | {event: "transfer", job: "a", bytes: 2097152, start_s: ., end_s: (. + 1)}'
        echo '{"event": "forecast", "time_s": 60}'
    } | stripecast forecast predict -m "$MODEL" --stream | holds '.jobs[0] | .low < 2 and .high > 2 and (.in_range | not)'
    awk -F, -v OFS=, 'NR > 1 { $4 = int($4 / 10) } 1' "$ONE/transfers.csv" >slow.csv
    run predict --jobs "$ONE/jobs.csv" --transfers slow.csv
    has "far slower or faster"
}

@test "one long experiment is held out in stretches of time" {
    for table in jobs transfers; do
        awk -F, -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
            NR > 1 { $at["start_s"] += 20 * $1; $at["end_s"] += 20 * $1; $2 = $1 "-" $2; $1 = "all" } 1' "$FEW/$table.csv" >$table.csv
    done
    run stripecast forecast evaluate . --step 0.5 --algorithm shared --epochs 2
    has "5 folds" "'all' has most samples"
    stripecast forecast evaluate . --step 0.5 --algorithm shared --format json | holds '.results[-1] | .mape < 0.4 and .coverage > 0.6'
}

@test "bad traces are refused with the cause" {
    train=(forecast train --step 0.5 -o model --jobs jobs.csv --transfers transfers.csv)
    cp "$FEW"/*.csv .
    echo 1,1,0,100,2,1 >>transfers.csv
    refused 1 "before its start" "${train[@]}"
    has "transfers.csv: line 4802"
    sed -i '$c1,9,0,100,1,2' transfers.csv
    refused 1 "'9'" "${train[@]}"
    has jobs.csv
    sed -n 2p jobs.csv | sed 's/^1,1,/1,9,/' >sixth
    cat sixth >>jobs.csv
    refused 1 "is a sixth job" "${train[@]}" --algorithm lstm
    refused 1 "the loss diverged" forecast train "$FEW" --step 0.5 -o model --learning-rate 1e9
    refused 1 "no job" forecast train "$FEW" --step 1000 -o model
    refused 2 "--step" forecast train "$FEW" -o model
    refused 1 "forecast" advise -m "$MODEL" --nodes 1
    refused 1 "forecast" forecast predict -m "$MODELS/v1-curve.model" --jobs jobs.csv
    [[ ! -e model ]]
}

@test "steps in which no byte moved are counted, and not scored" {
    cp "$FEW"/*.csv .
    awk -F, -v OFS=, 'NR == 2 { $4 = 4 } 1' "$FEW/jobs.csv" >jobs.csv
    stripecast forecast evaluate . --step 0.5 --algorithm linear --folds 2 -q --format json |
        holds '.idle_samples == 4 and (.results | all(.mape < 100))'
}

@test "stored forecasters give the forecasts that they gave" {
    for model in "$FORECASTERS"/*.model; do
        MODEL=$model predict --jobs "$ONE/jobs.csv" --transfers "$ONE/transfers.csv" -q |
            awk -F, -v name="${model##*/}" 'NR > 1 { sum += $4 } END { printf "%s %.0f\n", name, sum }'
    done >sums
    diff sums - <<'END'
v1-linear.model 537
v1-rnn.model 542
v1-shared.model 305
v1-tree.model 353
v2-shared.model 354
v3-shared.model 345
END
}
