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

# Jobs of odd sizes were not measured at 1, and those that were are slowed by a second target.
gappy_table() {
    awk 'BEGIN { print "procs,ost_number,bandwidth"
        for (p = 101; p <= 124; p++) for (c = p % 2 ? 8 : 1; c <= 16; c *= 2)
            if (c < 16 || p % 2) print p "," c "," (p % 2 ? 1000 / c : 100 / c) }' >gappy.csv
}

# Each 16 processes can use one more target, up to 32 of them.
scaling_table() {
    awk 'BEGIN { print "procs,ost_number,bandwidth"
        for (p = 16; p <= 2048; p *= 2) for (c = 1; c <= 64; c *= 2) {
            useful = p < 512 ? p / 16 : 32
            print p "," c "," 100 * (c < useful ? c : useful)
        } }' >scaling.csv
}

study() {
    stripecast evaluate "$1" -q --study "$2" --trees 20 --repeats 2 --format json "${@:3}"
}

@test "evaluate scores five models, each fixed count, the published rules and the oracle" {
    stripecast evaluate "$ERRATIC" --repeats 2 --protocol held-out --format json >scores.json
    holds '[.results[] | select(.kind != "rule").name] == ["curve", "rf", "et", "gb", "knn", "fixed-1",
        "fixed-2", "fixed-3", "fixed-4", "fixed-6", "fixed-8", "oracle"]' <scores.json
    holds '["archer2", "nersc", "sqrt", "nodes", "no-model"] - [.results[].name] == []' <scores.json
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
    site "$ERRATIC" scorecard | holds '.mean_count == 3'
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

@test "a rule is scored at its own count, and compared on the same patterns" {
    gappy_table
    study gappy.csv scorecard,extrapolation,defaults --algorithm curve --current 1 >study.json
    holds 'all((.results[], .extrapolation[]) | select(.name | startswith("fixed-"));
        .name == "fixed-\(.mean_count)" and .substituted == 0)' <study.json
    holds '.results[] | select(.name == "fixed-1") | .patterns == 12 and .bdw_lost == 0 and
        .model_bdw_lost == 0 and .model_mean_count == 1' <study.json
    holds '.results[] | select(.name == "fixed-8") | .patterns == 24 and .bdw_lost == 0.4375' <study.json
    holds '.verdict | .standing == "level" and .best_rule == "fixed-1" and .best_rule_patterns == 12 and
        .loss_over_site_default == 0' <study.json
    run stripecast evaluate gappy.csv --algorithm curve --repeats 1
    has "are level here" "on the 12 patterns measured at its count" "model there"
    study gappy.csv scorecard --algorithm knn --current 64 |
        holds 'any(.unsupported[]; .name == "site-default" and (.reason | contains("no sweep was measured")))'
}

@test "train compares a fixed count on the patterns that were measured at it" {
    gappy_table
    run stripecast train gappy.csv -o m
    has "on the 12 measured at 1 0.0% (always 1 would lose 0.0%)"
    [[ $output != *"Giving every job"* ]]
    stripecast describe m --format json | holds '[.. | objects | select(has("best_fixed_count")) |
        [.best_fixed_count, .best_fixed_patterns, .bdw_lost_beside_fixed]] == [[1, 12, 0]]'
}

@test "the advice with no model is a rule that never sees the results" {
    no_model() {
        study "$1" scorecard --algorithm knn "${@:2}" | jq '.results[] | select(.name == "no-model")'
    }
    scaling_table
    no_model scaling.csv --set filestrategy=shared >shared.json
    holds '.kind == "rule" and .mean_count > 4 and (.summary | endswith("for 64 targets"))' <shared.json
    awk -F, -v OFS=, 'NR > 1 { $3 = 100 / $2 } 1' scaling.csv >falling.csv
    no_model falling.csv --set filestrategy=shared | holds ".mean_count == $(jq .mean_count shared.json)"
    no_model scaling.csv --set filestrategy=fpp --targets 100 | holds '.mean_count < 2 and (.summary | endswith("for 100 targets"))'
}

@test "the paper's protocol is labelled, and gives its overlap" {
    run stripecast evaluate "$ERRATIC" --protocol paper --algorithm rf
    has "THE PAPER'S PROTOCOL" "10 times" "% of the test patterns were in training" "gives no verdict"
    study "$ERRATIC" paper --protocol paper --algorithm rf |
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
    holds '.default_commands | map(.command) | .[0] == "lfs setstripe -E 64M -c 1 -E -1 -c 8 DIR/" and
        (.[1] | contains("--numtargets=8"))' <study.json
    holds '[.guide[] | [.condition, .count]] == [["totaldata up to 64 MiB", 1], ["totaldata over 64 MiB", 8]]' <study.json
    holds '[.defaults[] | [.name, .mean_count]] == [["single", 8], ["progressive", 4.5], ["guide", 4.5], ["curve", 4.5]]' <study.json
    printf '[s]\nmax_count = 4\n' >stripecast.conf
    study "$STEPS" defaults --algorithm curve --filesystem s | holds '.defaults[0].count == 4'
    study "$STEPS" defaults --algorithm curve --set filesystem=cephfs | holds '.default_commands == []'
}

@test "the site's logs decide which patterns the default serves" {
    mkdir small large
    make-log small/a.darshan procs=2 file=/scratch/a bytes=16777216 seconds=100
    make-log small/b.darshan procs=2 file=/scratch/b bytes=17179869184 seconds=1
    make-log large/b.darshan procs=4096 file=/scratch/b bytes=1099511627776
    head -c 2000 large/b.darshan | head -c -20 >large/cut.darshan
    study "$STEPS" defaults --algorithm curve --logs small >study.json
    holds '.defaults[0].count == 1 and (.proposed_default | .logs == 2 and .logs_outside == 0)' <study.json
    # The large files lose 7/8 on one target. They have 1/101 of the logs' 90%, and half of the even 10%.
    holds '(.defaults[0].bdw_lost - 0.875 * (0.9 / 101 + 0.05) | fabs) < 1e-3' <study.json
    study "$STEPS" defaults --algorithm curve --logs large 2>warnings |
        holds '.defaults[0].count == 8 and (.proposed_default | .logs == 1 and .logs_outside == 1)'
    grep -q 'skipped large/cut.darshan' warnings
    printf '[s]\npath = /elsewhere\n' >stripecast.conf
    refused 1 "shows time in I/O on /elsewhere" evaluate "$STEPS" --filesystem s --logs small
    refused 1 "missing: No such file" evaluate "$STEPS" --logs missing
}

@test "the proposed default keeps pools and Data-on-MDT, and is measured and set as printed" {
    use_stand_ins
    printf '[s]\ndefault_layout = 1M=mdt,4M=2@flash,4@disk\n' >stripecast.conf
    study "$STEPS" defaults --algorithm curve --filesystem s >study.json
    rm stripecast.conf
    layout=1M=mdt,4M=2@flash,64M=1@disk,8@disk
    holds ".proposed_default.layout == \"$layout\" and [.default_commands[].name] == [\"lustre\"]" <study.json
    mkdir DIR
    eval "$(jq -r .proposed_default.apply_command study.json) --fs-type lustre"
    lfs getstripe -d --raw "$PWD/DIR" >applied
    stripecast undo DIR "${LUSTRE[@]}"
    eval "$(jq -r '.default_commands[0].command' study.json)"
    lfs getstripe -d --raw "$PWD/DIR" | cmp - applied
    grep -q flash applied
    printf 'nodes = 1\nppn = 1\nreqsize = 1M\ntotaldata = 1G\ncounts = 1, 2\n' >space
    eval "$(jq -r .proposed_default.calibrate_command study.json)" '"${LUSTRE[@]}" "${LAUNCH[@]}"' \
        -q --min-free 0 --space space --no-scan --full --repeats 1 --format json |
        holds ".failed == 0 and (.layouts[1] | .layout == \"$layout\" and (.patterns | length) > 0)"
    study "$STEPS" defaults --algorithm curve --current '4:16M@a;b' --set filesystem=lustre:s |
        holds '.proposed_default.apply_command == "stripecast apply DIR --layout \u002764M=1:16M@a;b,8:16M@a;b\u0027"'
}

@test "the noise floor follows the noise, and needs repeats" {
    study "$STEPS" noise --algorithm knn | holds 'all(.noise[]; .accuracy == 1 and .bdw_lost == 0)'
    study "$ERRATIC" noise --algorithm knn | holds '.noise | 0.01 < .[0].bdw_lost and .[0].bdw_lost < .[1].bdw_lost'
    awk 'NR % 3 == 1' "$STEPS" >once.csv
    study once.csv noise,variability --algorithm knn | holds '[.unsupported[].name] == ["variability", "noise"]'
}

@test "the largest jobs are held out whole, and come out as outside" {
    study "$STEPS" extrapolation,learning --algorithm curve >study.json
    holds '[.extrapolation[] | select(.name == "curve") | [.held_out, .patterns, .flagged]] ==
        [["nodes=4", 8, 1], ["totaldata=64 GiB", 6, 1]]' <study.json
    holds '.learning | map(.patterns) == [3, 5, 11, 22] and .[0].bdw_lost > .[3].bdw_lost' <study.json
}

@test "models of the smaller jobs are asked about the larger ones, beside the rules" {
    scaling_table
    stripecast evaluate scaling.csv --algorithm curve,rf --repeats 1 --format json |
        holds '.extrapolation[0] | [.name, .held_out, .trained_up_to, .trained_patterns, .patterns] ==
            ["curve", "procs=1024 to 2048", 512, 6, 2] and (.coverage | type) == "number"'
    study scaling.csv scorecard --algorithm rf --cut procs=128:512 >study.json
    # The forest knows no count past 8, which gets a quarter of the bandwidth. Scaling gives 32, 64 and 64.
    holds '.extrapolation | all(.patterns == 3 and .trained_patterns == 4) and .[0].bdw_lost >= 0.75 and
        (.[] | select(.name == "scaled") | .bdw_lost == 0 and (.mean_count - 160 / 3 | fabs) < 1e-3) and
        (["no-model", "fixed-1", "fixed-32", "oracle"] - map(.name) == [])' <study.json
    # Nothing of the larger jobs reaches the model, not even those between the two ends of the cut.
    awk -F, -v OFS=, '$1 == 256 { $3 = 5000 / $2 } 1' scaling.csv >changed.csv
    for table in scaling changed; do
        study $table.csv extrapolation --algorithm curve --cut 128:512 | jq -c '.extrapolation[0]' >$table.json
    done
    cmp scaling.json changed.json
    run stripecast evaluate scaling.csv --algorithm curve --repeats 1 --cut 200
    has "Larger than measured" "4 patterns of up to 128 procs" "the 4 of 256 to 2048 procs" "80% ranges held"
    stripecast evaluate scaling.csv --algorithm knn --cut 128 --format csv | grep -q '^extrapolation,.*scaled'
}

@test "a table of one size, or a cut that leaves nothing, is said to be so" {
    awk -F, 'NR == 1 || $1 == 4' "$STEPS" >one.csv
    run stripecast evaluate one.csv --algorithm knn
    has "cannot show how the advice fares" "(nodes): the table has one size only"
    scaling_table
    refused 1 "no sweep is large enough to ask about; the sweeps have 16 to 2048" \
        evaluate scaling.csv --algorithm knn --cut 128:4096
    refused 1 "fewer than two sweeps" evaluate scaling.csv --algorithm knn --cut 16
    refused 1 "cannot cut by nodes at 2: the table does not have it" evaluate scaling.csv --algorithm knn --cut nodes=2
    for cut in 0 128:128 128: reqsize=4 procs= 1.5; do
        refused 2 "--cut" evaluate scaling.csv --cut "$cut"
    done
}

@test "the whole study is one CSV table, and the same with any number of threads" {
    for threads in 1 3; do
        stripecast evaluate "$ERRATIC" --study all --trees 10 --repeats 1 --format csv --threads $threads >$threads.csv
    done
    cmp 1.csv 3.csv
    python3 - <<'END'
import csv
rows = list(csv.reader(open("1.csv")))
assert {len(row) for row in rows} == {len(rows[0])}
assert {"results", "pca", "scenarios", "guide", "unsupported"} <= {row[0] for row in rows}
END
    refused 2 "is not all, paper" evaluate "$ERRATIC" --study everything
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
