#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq and awk expand them
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

simulated_runs() {
    awk -v now=1780000000 -f "$ROOT/examples/monitor/simulate-runs.awk"
}

# predictions TABLE [OPTION...]: a line for each row.
predictions() {
    stripecast monitor replay -q --format json "$@" | jq -c '.runs[] | [.mib_s, .low, .high]'
}

@test "each row has its place, and a failed one is predicted but teaches nothing" {
    cat >runs.csv <<'EOF'
time,application,procs,bandwidth
2026-03-01T08:00:00Z,max,8,100
2026-03-02T08:00:00Z,max,8,
garbage,max,many,NA
2026-03-03T08:00:00Z,sum,8,900
2026-03-04T08:00:00Z,max,8,100
2026-03-04T08:00:00Z,max,8,100
2026-03-05T08:00:00Z,max,8,100000
EOF
    stripecast monitor replay runs.csv --format json 2>notes |
        holds '[.runs[].mib_s] == [null, 100, null, null, 100, 100, 100] and .changes == []
            and [.runs[].line] == [2, 3, 4, 5, 6, 7, 8] and .runs[4].low < 100 and .runs[4].high > 100'
    grep -q 'learned nothing from 2 failed runs' notes
    run stripecast monitor replay -q runs.csv --format csv
    has line,time,filesystem,application,measured_mib_s,mib_s,low,high 2,2026-03-01T08:00:00Z,,max,100,,,
}

@test "a row's own bandwidth and those of later rows never change its prediction" {
    simulated_runs >runs.csv
    predictions runs.csv >whole
    for row in 2 7 300 520; do
        awk -F, -v OFS=, -v row=$row 'NR > row { $NF *= 0.1 + NR % 7 } 1' runs.csv >changed.csv
        predictions changed.csv >changed
        diff <(head -$row whole) <(head -$row changed)
        [[ $(<whole) != "$(<changed)" ]]
    done
}

@test "rows are taken in order of time, and file systems apart" {
    simulated_runs >runs.csv
    predictions runs.csv >plain
    { head -1 runs.csv && tail -n +2 runs.csv | tac; } >reversed.csv
    predictions reversed.csv | tac | diff - plain
    awk -F, -v OFS=, 'NR == 1 { print $0, "filesystem"; next } { print $0, "a"; $NF = NR; print $0, "b" }' \
        runs.csv >two.csv
    predictions two.csv | sed -n 'p;n' | diff - plain
    refused 1 "--only filesystem=NAME" monitor replay two.csv -o page.html
}

@test "a change is dated, sized and named" {
    simulated_runs >runs.csv
    stripecast monitor replay runs.csv --format json | holds '(.changes | length) == 1 and (.changes[0]
        | .since == "2026-04-24T06:26:40Z" and .holds and (.detected | fromdate) - (.since | fromdate) < 5 * 86400
        and [.parts[].application] == ["simulated-fluid"] and (.parts[0].ratio - 0.6 | fabs) < 0.05)'
    run stripecast monitor replay runs.csv
    has "Over 713 runs" "A slowdown began on 2026-04-24" "simulated-fluid (user 1003)"
}

@test "users, long names, counts and a column of your own keep patterns apart" {
    long=$(printf 'x%.0s' {1..70})
    printf '%s\n' date,time,app,user,stripe_count,mesh,bandwidth 2026-03-01,09:00,a,ana,1,fine,100 \
        2026-03-01,10:00,a,bo,1,fine,200 2026-03-01,11:00,a,ana,2,fine,300 2026-03-01,12:00,a,ana,1,coarse,400 \
        "2026-03-01,13:00,${long}1,1,1,fine,500" "2026-03-01,14:00,${long}2,1,1,fine,600" \
        2026-03-01,08:00,a,bo,1,fine,700 >runs.csv
    stripecast monitor replay runs.csv --feature mesh --format json |
        holds '[.runs[].mib_s] == [null, 700, null, null, null, null, null] and .runs[6].time == "2026-03-01T08:00:00Z"'
}

@test "a column of targets lists them, and finds the slow one" {
    awk 'BEGIN {
        print "time,application,targets,bandwidth"
        for (n = 0; n < 30 * 48; n++) {
            t = (n * 5 + int(n / 48)) % 16
            print 1780000000 + n * 1800 ",app" n % 12 "," t "+" (t + 1) % 16 "," 100 + n % 7 - 60 * (n > 960 && (t == 2 || t == 3))
        }
    }' >runs.csv
    stripecast monitor replay runs.csv --format json | holds '[.changes[].parts[].target // empty] == [3]'
}

@test "a model predicts first runs, is scored alone, and tells the time that its advice saved" {
    train_simulated
    simulated_runs | sed 's/,4,\([0-9]*\)$/,16,\1/; s/,8,[0-9]*,shared-file,1M,256G/,8,32,fpp,1M,16G/' >runs.csv
    sed -i '/climate/s/fpp/shared/' runs.csv
    stripecast monitor replay runs.csv -m "$SIMULATED" --format json | holds '(.runs[0].mib_s - 100 | fabs) < 10
        and (.filesystems[0] | .score.model.all.runs == 720 and .score.levels.all.mean_error < 0.15
        and .score.model.all.mean_error > 0.3 and .time_saved.runs == 70 and .time_saved.seconds_low > 0)'
}

@test "what cannot be read is refused with its cause" {
    printf '%s\n' application,bandwidth a,100 >runs.csv
    refused 1 "--column time=NAME" monitor replay runs.csv
    printf '%s\n' time,bandwidth 2026-03-01,100 soon,100 >runs.csv
    refused 1 "line 3, column 'time': 'soon' is no time" monitor replay runs.csv
    printf '%s\r\n' time,bandwidth 2026-03-01,100 ,5 2026-03-02,100 >runs.csv
    stripecast monitor replay runs.csv --format json 2>notes | holds '[.runs[].mib_s | . and . > 90] == [false, false, true]'
    grep "1 run without a time (first on line 3)" notes
    printf '%s\n' time,bandwidth 01/02/2026,100 >runs.csv
    refused 1 "whether the day or the month" monitor replay runs.csv
    printf '%s\n' time,targets,bandwidth 2026-03-01,1+x,100 >runs.csv
    refused 1 "'1+x' is no list of targets" monitor replay runs.csv
    printf '%s\n' time,runtime 2026-03-01,100 >runs.csv
    refused 1 "--set totaldata=SIZE" monitor replay runs.csv
    echo notes >mine.html
    refused 1 "no page of stripecast's" monitor replay runs.csv -o mine.html
    refused 2 "name one table" monitor replay
}

# daily NAME MOST_DAYS LABEL...: the targets for accuracy, and each labelled change in time.
daily() {
    local table=$PUBLIC/daily-runs/$1.csv
    [[ -f $table ]] || skip "the public data is not here"
    stripecast monitor replay "$table" --format json >replay.json
    python3 - "$table" "${@:2}" <<'EOF'
import csv, json, sys
from datetime import datetime
from statistics import fmean, median

def day(text):
    return datetime.fromisoformat(text.rstrip("Z")).timestamp() / 86400

result, rows = json.load(open("replay.json")), list(csv.DictReader(open(sys.argv[1])))
assert len(rows) == len(result["runs"])
start, earlier, scored = day(rows[0]["time"]), {}, []
for row, run in zip(rows, result["runs"]):
    time, got = day(row.pop("time")), float(row.pop("bandwidth"))
    own = earlier.setdefault(tuple(row.values()), [])
    if own and time >= start + 30:
        scored.append((abs(run["mib_s"] / got - 1), abs(median(own[-7:]) / got - 1), run["low"] <= got <= run["high"]))
    own.append(got)
ours, theirs, held = zip(*scored)
assert median(ours) <= median(theirs) and fmean(ours) <= 0.92 * fmean(theirs)
assert 0.76 <= fmean(held) <= 0.84
alarms, labels = [day(change["detected"]) for change in result["changes"]], sys.argv[3:]
for label in labels:
    assert any(0 <= alarm - day(label) <= float(sys.argv[2]) for alarm in alarms), label
assert len(alarms) - len(labels) <= 8
EOF
}

@test "a year of daily runs on Edison's scratch1" {
    daily edison-scratch1 7 2017-08-04
}

@test "a year of daily runs on Edison's scratch2" {
    daily edison-scratch2 7 2017-04-05 2017-06-30 2017-08-04
}

@test "a year of daily runs on Mira, whose change takes 12 days and not the 7 of the others" {
    daily mira-fs1 12 2017-11-08
}
