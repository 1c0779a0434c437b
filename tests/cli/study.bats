#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# A simulated file system. A file of up to 64 MiB gains nothing from a second target; a larger one
# gains 100 MiB/s a target, up to 8. The request size has no effect, and neither have the nodes.
setup_file() {
    export STEPS=$BATS_FILE_TMPDIR/steps.csv
    awk 'BEGIN {
        print "nodes,procs,filestrategy,reqsize,totaldata,ost_number,bandwidth"
        split("16 64 16384 65536", sizes)
        for (n = 1; n <= 4; n *= 2) for (s = 1; s <= 4; s++) for (r = 1; r <= 4; r *= 4)
        for (c = 1; c <= 16; c *= 2) for (k = -1; k <= 1; k++)
            print n "," n ",shared," r "M," sizes[s] "M," c "," (s <= 2 ? 1 : c < 8 ? c : 8) * (100 + k)
    }' >"$STEPS"
}

study() {
    stripecast evaluate "$1" -q --study "$2" --trees 20 --repeats 2 --format json "${@:3}"
}

@test "evaluate scores five models, each fixed count, the published rules and the oracle" {
    stripecast evaluate "$EXAMPLE" --repeats 2 --protocol held-out --format json >scores.json
    holds '[.results[] | select(.kind != "rule").name] == ["curve", "rf", "et", "gb", "knn", "fixed-1",
        "fixed-2", "fixed-3", "fixed-4", "fixed-6", "fixed-8", "oracle"]' <scores.json
    holds '["archer2", "nersc", "sqrt", "nodes"] - [.results[].name] == []' <scores.json
    holds 'all(.results[]; (.predict_err - .low_predict_err - .high_predict_err | fabs) < 1e-4 and
        .intervals.bdw_lost[0] <= .bdw_lost and .bdw_lost <= .intervals.bdw_lost[1] and
        .accuracy <= .valid and .worst_tenth >= .bdw_lost)' <scores.json
    holds '.results[0].coverage | . > 0.72 and . < 0.88' <scores.json
    holds '.verdict.standing == "level" and .verdict.best_rule == "fixed-8"' <scores.json
    stripecast evaluate "$SMALL" --algorithm rf --format csv >scores.csv
    [[ $(head -n 2 scores.csv | cut -d, -f1,2) == $'name,kind\nrf,model' ]]
}

@test "the site's default comes from a flag, in steps too, or from its section" {
    site() {
        study "$@" --algorithm knn | jq '.results[] | select(.kind == "site")'
    }
    site "$STEPS" scorecard --current 4 | holds '.bdw_lost == 0.25 and .worst_tenth == 0.5 and .mean_count == 4'
    site "$STEPS" scorecard --current 64M=1,8 | holds '.bdw_lost < 0.01 and .mean_count == 4.5 and .basis == "predicted"'
    printf '[other]\ndefault_count = 1\n[testbed]\ndefault_count = 3\n' >stripecast.conf
    site "$EXAMPLE" scorecard | holds '.mean_count == 3'
    [[ -z $(site "$STEPS" scorecard) ]]
    refused 1 "no section [nowhere]" evaluate "$STEPS" --filesystem nowhere
    for steps in 4M=1 4,8 4M=1,1M=2,8 4M=0,8; do
        refused 2 "--current" evaluate "$STEPS" --current "$steps"
    done
}

@test "the verdict says so when the model wins, and when it loses" {
    study "$STEPS" scorecard --algorithm curve | holds '.verdict.standing == "level-on-fewer"'
    awk -F, -v OFS=, 'NR > 1 && $5 ~ /^(16|64)M/ { $7 /= $6 } 1' "$STEPS" >harmed.csv
    study harmed.csv scorecard --algorithm curve --ignore filestrategy | holds '.verdict.standing == "better"'
    awk 'BEGIN { print "nodes,ost_number,bandwidth"; for (n = 1; n <= 40; n++)
        print n ",1," (n % 2 ? 100 : 50) "\n" n ",2,100" }' >alternating.csv
    study alternating.csv scorecard --algorithm et | holds '.verdict.standing == "slower-on-fewer"'
}

@test "the paper's protocol is labelled, and gives its overlap" {
    run stripecast evaluate "$EXAMPLE" --protocol paper --algorithm rf
    has "THE PAPER'S PROTOCOL" "10 times" "% of the test patterns were in training" "gives no verdict"
    study "$EXAMPLE" paper --protocol paper --algorithm rf |
        holds '.seen_in_training > 0.3 and all(.results[], .scenarios[], .features[]; .protocol == "paper")'
}

@test "a scenario that a table cannot support says so" {
    study "$STEPS" scenarios --algorithm rf >study.json
    holds '[.scenarios[].scenario] == ["AllData", "NoNeutral", "AllNeutral"]' <study.json
    holds '[.unsupported[] | .name + ": " + .reason] == ["NoSharedFile: every pattern has a shared file",
        "NoContiguous: the table has no spatiality"]' <study.json
    holds '.scenarios[1:] | map([.accuracy, .low_predict_err, .high_predict_err]) == [[0.5, 0, 3.5], [0.5, 3.5, 0]]' <study.json
    holds '[.accuracy_by_count[] | select(.scenario == "NoNeutral") | [.count, .accuracy, .training_share]] ==
        [[1, 0, 0], [8, 1, 1]]' <study.json
    run stripecast evaluate "$STEPS" --study scenarios --algorithm rf
    has "Not possible here (NoContiguous)"
}

@test "the one feature that matters is found three ways" {
    study "$STEPS" features,importance --algorithm curve,rf >study.json
    holds '[.features[] | select(.accuracy < 0.8) | .without] == ["totaldata", "totaldata"]' <study.json
    holds 'any(.features[]; .without == "nodes+procs")' <study.json
    holds '[.importance[] | select(.accuracy_drop > 0.2 or .mdi > 0.5) | .feature] == ["totaldata", "totaldata"]' <study.json
}

@test "the defaults are those that can be worked out on paper" {
    study "$STEPS" defaults --algorithm curve >study.json
    holds '[.progressive_layout[] | [.end, .count]] == [[67108864, 1], [null, 8]]' <study.json
    holds '.default_commands | map(.command) | .[0] == "lfs setstripe -E 64M -c 1 -E -1 -c 8 DIR" and
        (.[1] | contains("--numtargets=8"))' <study.json
    holds '[.guide[] | [.condition, .count]] == [["totaldata up to 64 MiB", 1], ["totaldata over 64 MiB", 8]]' <study.json
    holds '[.defaults[] | [.name, .mean_count]] == [["single", 8], ["progressive", 4.5], ["guide", 4.5], ["curve", 4.5]]' <study.json
    printf '[s]\nmax_count = 4\n' >stripecast.conf
    study "$STEPS" defaults --algorithm curve --filesystem s | holds '.defaults[0].count == 4'
    study "$STEPS" defaults --algorithm curve --set filesystem=cephfs | holds '.default_commands == []'
}

@test "the noise floor follows the noise, and needs repeats" {
    study "$STEPS" noise --algorithm knn | holds 'all(.noise[]; .accuracy == 1 and .bdw_lost == 0)'
    study "$EXAMPLE" noise --algorithm knn | holds '.noise | 0.01 < .[0].bdw_lost and .[0].bdw_lost < .[1].bdw_lost'
    awk 'NR % 3 == 1' "$STEPS" >once.csv
    study once.csv noise,variability --algorithm knn | holds '[.unsupported[].name] == ["variability", "noise"]'
}

@test "the largest jobs are held out whole, and come out as outside" {
    study "$STEPS" extrapolation,learning --algorithm curve >study.json
    holds '[.extrapolation[] | select(.name == "curve") | [.held_out, .patterns, .flagged]] ==
        [["nodes=4", 8, 1], ["totaldata=64 GiB", 6, 1]]' <study.json
    holds '.learning | map(.patterns) == [3, 5, 11, 22] and .[0].bdw_lost > .[3].bdw_lost' <study.json
}

@test "the whole study is one CSV table, and the same with any number of threads" {
    for threads in 1 3; do
        stripecast evaluate "$EXAMPLE" --study all --trees 10 --repeats 1 --format csv --threads $threads >$threads.csv
    done
    cmp 1.csv 3.csv
    python3 - <<'END'
import csv
rows = list(csv.reader(open("1.csv")))
assert {len(row) for row in rows} == {len(rows[0])}
assert {"results", "pca", "scenarios", "guide", "unsupported"} <= {row[0] for row in rows}
END
    refused 2 "is not all, paper" evaluate "$EXAMPLE" --study everything
}

@test "a second table is scored, or only advised if it has no results" {
    printf 'application,nodes,procs,reqsize,totaldata,ost_number,bandwidth\n' >second.csv
    printf 'big,2,2,2M,32G,%s\n' 2,95 8,100 >>second.csv
    stripecast evaluate "$STEPS" --test second.csv --format json --algorithm rf >second.json
    holds '.cases[0] | [.application, .expected_count, .expected_mib_s, .count, .mib_s] == ["big", 2, 95, 8, 100]' <second.json
    holds '.results[0] | .accuracy == 0 and .bdw_lost == 0 and .high_predict_err == 6' <second.json
    stripecast evaluate "$STEPS" --test "$ROOT/examples/paper-applications.csv" --format json >paper.json
    holds '.results == [] and (.cases | length) == 20 and
        all(.cases[] | select(.application == "MSLIO"); .in_range == false and (.outside | contains("reqsize")))' <paper.json
    echo 'bad,2,2,2M,32G,4,fast' >>second.csv
    refused 1 "line 4" evaluate "$STEPS" --test second.csv
    sed 's/ost_number/io_nodes/' "$STEPS" >forwarded.csv
    refused 1 "counts I/O nodes" evaluate "$STEPS" --test forwarded.csv
}

@test "an explanation names the feature that moved the answer, and the change that alters it" {
    stripecast train -q "$STEPS" -o m
    job=(-m m --nodes 2 --procs 2 --reqsize 1M --totaldata 64M --explain)
    stripecast advise "${job[@]}" --format json | holds '.advice[0] | .count == 1 and (.explanation |
        .usual_count == 4.5 and .influences[0] == {"feature": "totaldata", "counts": -3.5} and
        ([.changes[].feature] == ["totaldata"]) and .changes[0].value > 67108864 and .changes[0].count > 1)'
    run stripecast advise "${job[@]}"
    has "Why 1:" "totaldata 64 MiB -3.5" "smallest changes"
    [[ $(stripecast advise "${job[@]}" --format csv) == *,smallest_change,*"totaldata -3.50"* ]]
    make-log job.darshan layout=-1:1 file=/scratch/f seconds=100
    stripecast advise -m m job.darshan --nodes 2 --explain --format json |
        holds '.advice[0] | (.explanation | .usual_count + ([.influences[].counts] | add)) - .count | fabs < 1e-3'
}

@test "a pattern that was run at one count has no say in the defaults" {
    awk 'BEGIN { print "nodes,ost_number,bandwidth"
        for (n = 1; n <= 4; n++) for (c = 1; c <= 8; c *= 2) print n "," c "," 100 * c
        for (n = 64; n <= 72; n++) print n ",1,9000" }' >runs.csv
    run stripecast evaluate runs.csv --algorithm curve --study defaults --repeats 1 --format json
    grep '^{' <<<"$output" | holds '.defaults[0].count == 8 and (.guide | all(.count == 8))'
}
