#!/usr/bin/env bats
# Forecasts of whether a job moves data, on simulated traces.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# traces FOLDER APPLICATION:PERIOD...: jobs of 200 steps, which write 100 MiB in the last of each period.
traces() {
    mkdir "$1"
    printf '%s\n' "${@:2}" | awk -F: -v jobs="$1/jobs.csv" -v transfers="$1/transfers.csv" '
        NR == 1 { print "job,start_s,end_s,stripe_count,application" >jobs; print "job,bytes,start_s,end_s" >transfers }
        { start = 37 * NR; print NR "," start "," start + 200 ",," $1 >jobs
          for (k = $2 - 1; k < 200; k += $2) print NR ",104857600," start + k "," start + k + 1 >transfers }'
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    traces training {climate:20,steady:1,fluid:7}{,,,}
    stripecast forecast train training --step 1 --epochs 3 -q -o model
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    MODEL=$BATS_FILE_TMPDIR/model
}

# follows PERIOD FROM: whether the one job's forecasts are high in its bursts and only there, from that step on.
follows() {
    holds ".forecasts[$2:] | length > 100 and all(if (.time_s - 36) % $1 == 0
        then .chance > 0.5 and .mib_s > 70 and .mib_s == .moving_mib_s
        else .chance < 0.2 and .mib_s < 20 and .low == 0 and .moving_mib_s > 70 end)"
}

@test "a new application's rhythm is followed, and the means add up to its bytes" {
    traces new other:13
    stripecast forecast predict -m "$MODEL" new --format json >out
    follows 13 52 <out
    holds '.forecasts[52:] | map(.mean_mib_s) | add | . > 950 and . < 1250' <out
}

@test "from settings alone, an application does as in its earlier runs" {
    traces known climate:20
    stripecast forecast predict -m "$MODEL" --jobs known/jobs.csv --format json | follows 20 0
    printf '%s\n' '{"event": "start", "job": "a", "start_s": 0, "application": "climate"}' \
        '{"event": "forecast", "time_s": '{18,19}'}' | stripecast forecast predict -m "$MODEL" --stream |
        jq -s 'map(.jobs[0].chance)' | holds '.[0] < 0.1 and .[1] > 0.9'
}

@test "a busy job keeps its speed through a short stall, and not through a long one" {
    traces stalled steady:1
    sed -i '51,55d; 101,$d' stalled/transfers.csv
    stripecast forecast predict -m "$MODEL" stalled --format json |
        holds '.forecasts | (.[:100] | all(.mib_s == .moving_mib_s)) and .[40].low > 0 and .[-1].mib_s < 10'
}

@test "a job is slowed by those that write with it, and not by idle ones" {
    # Four jobs on one target write for 3 steps in 12. In experiment e, job j has turn j % (1 + e % 4).
    mkdir turns
    awk 'BEGIN { print "experiment,job,start_s,end_s,targets,application" >"turns/jobs.csv"
        print "experiment,job,bytes,start_s,end_s"
        for (e = 0; e < 12; e++) for (j = 0; j < 4; j++) {
            turns = 1 + e % 4; turn = j % turns; together = int((3 - turn) / turns) + 1
            print e "," j "," 3 * turn "," 3 * turn + 48 ",0,app" >"turns/jobs.csv"
            for (k = 3 * turn; k < 3 * turn + 48; k++)
                if ((k - 3 * turn) % 12 >= 9) print e "," j "," 120 / together "M," k "," k + 1 } }' >turns/transfers.csv
    stripecast forecast train turns --step 1 --epochs 1 -q -o model
    stripecast forecast predict -m model --jobs turns/jobs.csv -q --format json | holds '[.forecasts[] |
        select(.job == "0" and .time_s == 33)] | INDEX(.experiment) |
        (.["0"].moving_mib_s | . > 25 and . < 36) and (.["3"].moving_mib_s | . > 100 and . < 140)'
}

@test "evaluate scores the chance against the baselines" {
    stripecast forecast evaluate "$BATS_FILE_TMPDIR/training" --step 1 --folds 2 --epochs 1 -q --format json |
        holds '.results | map(.brier) | .[0] > 0.2 and .[1] == null and .[2] > 0.1 and .[-1] < 0.02'
}
