#!/usr/bin/env bats
# The default forecaster against simple methods on simulated sites, and through a change of speed.
# shellcheck disable=SC2016 # awk expands them
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

TOOLS=$ROOT/tests/forecast

# simulate VARIANT: makes the folders train and test, and trains a model.
simulate() {
    echo "$1"
    python3 "$TOOLS/simulated_sites.py" "$1" 7 .
    stripecast forecast train train --step 1 -o model -q >/dev/null
}

predict() {
    stripecast forecast predict -m model --format csv "$@"
}

@test "simulated: on steady jobs it beats the last step, and its ranges and sums hold" {
    for variant in policies unaligned outliers; do
        simulate "steady-$variant"
        predict --jobs test/jobs.csv --transfers test/transfers.csv -q | python3 "$TOOLS/score_forecasts.py" test 1 |
            holds '.mape < .last_step and .coverage > 0.7 and .coverage < 0.9 and (.sum_of_means - 1 | fabs) < 0.02'
    done
}

@test "simulated: from the settings of jobs alone and in pairs it beats Extra Trees" {
    python=${PYTHON:-/usr/bin/python3}
    "$python" -c 'import sklearn' || skip "scikit-learn is not installed"
    for variant in few hidden; do
        simulate "pairs-$variant"
        predict --jobs test/jobs.csv -q | "$python" "$TOOLS/score_forecasts.py" test 1 train |
            holds '.mape < .extra_trees and .coverage > 0.7 and .coverage < 0.9'
    done
}

@test "simulated: a new job's first forecast knows of half speed, but not from another experiment" {
    for job in 1 2 3 4 5 6 7 8 9 10 11 12; do
        echo "$job,a,0,20,4" >>job-rows
        seq 0 19 | awk -v job="$job" '{ print job ",a,0," int((100 + (job + $1) % 5) * 2 ^ 20) "," $1 "," $1 + 1 }' >>transfers
    done
    sed 1iexperiment,job,start_s,end_s,stripe_count job-rows >jobs.csv
    sed 1iexperiment,job,rank,bytes,start_s,end_s transfers >transfers.csv
    stripecast forecast train . --step 1 -o model -q
    printf '%s\n' experiment,job,start_s,end_s,stripe_count 1,a,0,10,4 1,b,30,31,4 2,c,30,31,4 >jobs.csv
    { head -n 1 transfers.csv && seq 0 9 | awk '{ print "1,a,0," 51 * 2 ^ 20 "," $1 "," $1 + 1 }'; } >slow.csv
    predict --jobs jobs.csv --transfers slow.csv >forecasts 2>warnings
    grep "far slower or faster" warnings
    awk -F, '$2 == "b" && $4 > 45 && $4 < 58 || $2 == "c" && $4 > 98 && $4 < 106 { n++ } END { exit n != 2 }' forecasts
}

@test "simulated: ranges hold when the example slows twofold, from the start or the middle" {
    mkdir train
    for table in jobs transfers; do
        awk -F, 'NR == 1 || $1 % 4' "$ROOT/examples/traces/$table.csv" >train/$table.csv
    done
    stripecast forecast train train --step 0.5 -o model -q
    for from in 1000 0 4; do
        for table in jobs transfers; do
            awk -F, -v OFS=, -v from=$from 'NR == 1 { for (i = 1; i <= NF; i++) if ($i ~ /_s$/) times[i]; print }
                NR > 1 && $1 % 4 == 0 { for (i in times) if ($i > from) $i = 2 * $i - from; print }' \
                "$ROOT/examples/traces/$table.csv" >$table.csv
        done
        predict --jobs jobs.csv --transfers transfers.csv 2>warnings | python3 "$TOOLS/score_forecasts.py" . 0.5 >scores
        holds '.coverage > 0.75 and .coverage < 0.85 and .mape < 0.75 * .last_step' <scores
        if ((from == 1000)); then
            holds '.mape < 0.24 and (.sum_of_means - 1 | fabs) < 0.04' <scores
            [[ $(<warnings) != *"far slower"* ]]
        else
            holds '.first_steps < 0.49' <scores
            grep "far slower or faster" warnings
        fi
    done
}

@test "one job with one sample is enough to train" {
    printf '%s\n' job,start_s,end_s,stripe_count a,0,1,4 >jobs.csv
    printf '%s\n' job,rank,bytes,start_s,end_s a,0,104857600,0,1 >transfers.csv
    stripecast forecast train . --step 1 -o model -q
    predict --jobs jobs.csv | awk -F, 'NR == 2 && $4 > 95 && $4 < 105 && $5 < $4 && $4 < $6 { n++ } END { exit !n }'
}
