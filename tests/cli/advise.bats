#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

MODEL=$BATS_FILE_TMPDIR/example.model
JOB=(--nodes 4 --procs 8 --filestrategy shared-file --spatiality strided --reqsize 1M --totaldata 32M)

setup_file() {
    stripecast train "$ERRATIC" -o "$MODEL" >/dev/null
}

@test "advice has the count, the curve, the gain, evidence and commands" {
    run stripecast advise -m "$MODEL" "${JOB[@]}" --current 1 --dir "my out"
    has "Use 8 targets with 512 KiB stripes: predicted" "80% range" "Against the current 1 target" "####" \
        "4 nodes, 8 procs, shared-file, strided, 512 KiB requests" "lfs setstripe -c 8 -S 512K 'my out/'" \
        "beegfs-ctl --setpattern --numtargets=8" "beegfs entry set --num-targets 8"
}

@test "JSON has the keys of the contract" {
    stripecast advise -m "$MODEL" "${JOB[@]}" --format json | holds '.advice[0] |
        .count == 8 and .in_range and .pattern.reqsize == 1048576 and
        [.curve[].count] == [1,2,3,4,6,8] and all(.curve[]; .low < .mib_s and .mib_s < .high)'
}

@test "tolerance and counts are chosen when asking" {
    stripecast advise -m "$MODEL" "${JOB[@]}" --tolerance 50% --format json | holds '.advice[0].count | IN(1, 2, 3, 4)'
    stripecast advise -m "$MODEL" "${JOB[@]}" --counts 1,3-5 --format json |
        holds '.advice[0] | .count == 5 and .basis == "interpolated" and .in_range'
}

@test "what was not measured is flagged, alone or in combination" {
    outside() {
        stripecast advise -m "$MODEL" "${@:2}" --format json |
            holds ".advice[0] | (.in_range | not) and [.outside[].feature] == [\"$1\"]"
    }
    outside reqsize --reqsize 13
    outside operation --operation read
    outside spatiality --filestrategy fpp --spatiality strided
    outside ppn --nodes 1 --procs 8
    run stripecast advise -m "$MODEL" --totaldata 1T
    has "OUTSIDE WHAT WAS MEASURED" "totaldata is 1 TiB"
}

@test "a feature left out is averaged over, and one never recorded is named" {
    run stripecast advise -m "$MODELS/v1-curve.model" --nodes 4 --reqsize 1M --api posix
    has "It is taken as shared-file, the only value" "do not record it: reqsize"
    stripecast train "$SMALL" --ignore api -o m
    run stripecast advise -m m --nodes 4
    has "filestrategy was left out" "could change the answer: 4 targets with 1 MiB stripes for shared-file"
}

@test "a file of patterns gives one row each, in order" {
    printf 'Nodes;FileStrategy\n8;shared\n1;shared\n8;fpp\n8;shared\n64;shared\n' >jobs.csv
    stripecast advise -m "$MODELS/v1-curve.model" --patterns jobs.csv --format csv >advice.csv
    output=$(cut -d, -f1,10,13 advice.csv)
    has "nodes,count,in_range 8,8,1 1,1,1 8,1,1 8,8,1 64,8,0"
}

@test "thousands of patterns keep their order with any number of threads" {
    { echo nodes,procs,filestrategy,spatiality,reqsize,totaldata &&
        seq -f '4,8,shared,strided,1M,%gM' 4200; } >jobs.csv
    stripecast train "$ERRATIC" --algorithm knn -o knn.model
    stripecast advise -q -m knn.model --patterns jobs.csv --format csv --threads 1 >one.csv
    stripecast advise -q -m knn.model --patterns jobs.csv --format csv --threads 3 | cmp - one.csv
    head -n 200 jobs.csv >few.csv
    stripecast advise -q -m "$MODEL" --patterns few.csv --format json --threads 3 |
        jq -e '[.advice[].line] == [range(2; 201)]'
    diff <(tail -n +2 one.csv | awk -F, '{ print $6 / 1048576 }') <(seq 4200)
}

@test "a pattern that is repeated gets the same answer on each of its lines" {
    { echo nodes,procs,filestrategy,totaldata && printf '4,8,shared,%sM\n' {1..70} {70..1} 3; } >jobs.csv
    stripecast advise -q -m "$MODEL" --patterns jobs.csv --format json |
        holds '[.advice[].line] == [range(2; 143)] and (.advice | map(del(.line)) |
            .[:70] == (.[70:140] | reverse) and .[140] == .[2] and (unique | length) == 70)'
}

@test "a table of runs serves as patterns, and gets the best count of each" {
    stripecast summarize "$ERRATIC" --format csv | awk -F, 'NR == 1 || $NF == 1' >best.csv
    stripecast advise -q -m "$MODEL" --patterns best.csv --format csv >advice.csv
    [[ $(wc -l <advice.csv) == 38 ]]
    diff <(cut -d, -f10 best.csv | tail -n +2) <(cut -d, -f10 advice.csv | tail -n +2)
}

@test "a model of I/O nodes uses that word and offers no command" {
    printf 'io_nodes,bandwidth\n0,500\n1,100\n2,200\n' >runs.csv
    stripecast train runs.csv -o m
    run stripecast advise -m m
    has "Use direct access (0 I/O nodes)" "no held-out score"
    [[ $output != *target* && $output != *lfs* ]]
}

@test "run times without sizes are never called bandwidth" {
    printf 'ost_number,runtime\n1,100\n2,52\n4,50\n' >runs.csv
    stripecast train runs.csv -o m
    stripecast advise -m m --format json | holds '.advice[0] | .count == 2 and .mib_s == null and .runtime_s == 52'
}

@test "a site's own feature works, and its text stays text" {
    printf 'app,ost_number,bandwidth\n=1+1,1,50\n=1+1,2,99\n"b,\033""",1,99\n"b,\033""",2,50\n' >runs.csv
    stripecast train runs.csv --feature app -o m
    run stripecast advise -m m --feature app==1+1 --format csv
    has ",'=1+1,2,"
    stripecast advise -m m --feature app=new --format json |
        holds '.advice[0] | (.in_range | not) and ([.nearest[].pattern.app] | sort) == ["=1+1", "b,?\""]'
}

@test "stored models of each format still open and give their answers" {
    for model in v1-{curve,rf,et,gb,knn} v2-{curve,knn} v3-curve; do
        algorithm=${model#*-}
        stripecast advise -m "$MODELS/$model.model" --nodes 8 --filestrategy fpp --api hdf5 --format json |
            holds ".model.algorithm == \"$algorithm\" and .advice[0].count == 1 and .advice[0].stripe_size == 1048576"
    done
}

@test "a stored rule keeps what finished jobs taught it" {
    stripecast advise -m "$MODELS/v3-rule.model" --nodes 2 --filestrategy shared --format json |
        holds '.model.production.runs == 36 and (.advice[0] | .count == 4 and .compared_by_jobs == [1, 4])'
}

@test "a model of format 1 gets the backbone that training gives today" {
    larger() {
        stripecast advise -m "$MODELS/$1-curve.model" --nodes 512 --filestrategy shared --targets 400 --format json
    }
    larger v1 | holds ".advice[0] | .basis == \"extrapolated\" and .count > 16 and .count == $(larger v2 | jq '.advice[0].count')"
}

@test "the C example agrees with the command" {
    [[ $(example-advise "$MODEL") == "use 8" ]]
}

@test "the model comes from -m, the environment or stripecast.conf, and never from a guess" {
    refused 2 "no model" advise --nodes 1
    STRIPECAST_MODEL=$MODEL stripecast describe --format json | holds '.patterns == 37'
    mkdir scratch other
    cat >stripecast.conf <<END
[scratch]
    Model = "$MODELS/v1-curve.model"  # of last May
    path = $PWD/scratch
    type = lustre
    default_count = 1
    max_count = 4
[other]
    model = $MODELS/v1-curve.model
END
    stripecast advise --dir scratch --nodes 8 --filestrategy shared --format json |
        holds '.advice[0] | .count == 4 and .current.gain == 4 and (.commands | keys) == ["lustre"]'
    refused 1 "choose a section" advise
    refused 1 "no section's path holds" advise --dir other
    refused 1 "measured on filesystem 'scratch', not on 'other'" advise --filesystem other
    refused 1 "not on 'home'" advise -m "$MODELS/v1-curve.model" --filesystem home
    echo "colour = red" >>stripecast.conf
    refused 1 "line 9: colour: unknown key" advise --filesystem scratch
}

@test "a progressive layout is written alike in --current and stripecast.conf, and the command keeps it" {
    job=(--nodes 8 --filestrategy shared --totaldata 1G --fs-type lustre --format json)
    stripecast advise -m "$MODELS/v1-curve.model" "${job[@]}" --current 1M=mdt,64M=2@flash,1@disk >flag.json
    holds '.advice[0] | .current.count == 1 and .count == 8 and
        .commands.lustre == "lfs setstripe -E 1M -L mdt -E 64M -c 2 -p flash -E -1 -c 8 -S 1M -p disk DIR/"' <flag.json
    printf '%s\n' '[scratch]' "model = $MODELS/v1-curve.model" 'default_layout = 1M=mdt,64M=2@flash,1@disk' >stripecast.conf
    stripecast advise "${job[@]}" | cmp - flag.json
    refused 2 "give their number" advise --current all
}

@test "a plateau that ended a sweep holds beyond it" {
    {
        echo nodes,ost_number,bandwidth
        for n in 1 2 4 8 16 32; do for c in 1 2 4 8 16 32; do
            ((c > 2 * n)) || echo "$n,$c,$((500 * (n < c ? n : c)))"
        done; done
    } >runs.csv
    stripecast train runs.csv -o m
    printf '%s\n' nodes 1 2 4 8 16 32 >jobs.csv
    stripecast advise -m m --patterns jobs.csv --format json | holds '[.advice[].count] == [1,2,4,8,16,32]'
}

@test "a count at which every run of the pattern failed is avoided" {
    printf 'nodes,osts,bw\n1,1,100\n1,2,200\n1,4,NA\n2,1,100\n2,2,200\n2,4,400\n' >runs.csv
    stripecast train runs.csv -o m
    run stripecast advise -m m --nodes 1
    has "Use 2 targets" "failed at a count of 4"
    stripecast advise -m m --nodes 1 --counts 4 --format json | holds '.advice[0].in_range | not'
}

@test "a count that only ever moved with the nodes teaches nothing" {
    printf 'nodes,osts,bw\n1,1,100\n2,2,200\n4,4,400\n' >runs.csv
    refused 1 "moves in step with nodes" train runs.csv -o m
}

@test "what a cap costs, and what is not known of the current layout, are said" {
    run stripecast advise -m "$MODELS/v1-curve.model" --nodes 8 --filestrategy shared --counts 1,2,64 --current 64
    has "Check the stripe size too" "so this is extrapolated"
    [[ $output != *"Keep what you have"* ]]
    run stripecast advise -m "$MODELS/v1-curve.model" --nodes 8 --filestrategy shared --counts 1,2
    has "not allowed, would give 4.00 times"
}

@test "answers name their lines, and rows without one are reported" {
    printf 'nodes,fs\n8,scratch\n,\n#2,scratch\n1,\n' >jobs.csv
    stripecast advise -m "$MODELS/v1-curve.model" --patterns jobs.csv --format json 2>notes | holds '[.advice[].line] == [2,5]'
    grep "2 empty or commented rows before line 5" notes
    echo 4,home >>jobs.csv
    refused 1 "line 6 has filesystem 'home', but the model is of 'scratch'" advise -m "$MODELS/v1-curve.model" --patterns jobs.csv
}

@test "every file system gets a command with an undo, and --like names a log as in run" {
    run stripecast advise -m "$MODELS/v1-curve.model" --nodes 4 --filestrategy shared-file --fs-type cephfs --dir 'my out'
    has "stripecast apply --count 4 --stripe-size 1048576 'my out'"
    [[ $output != *setstripe* ]]
    cmp <(stripecast advise -m "$MODELS/v1-curve.model" --like "$LOGS/run-26.darshan") \
        <(stripecast advise -m "$MODELS/v1-curve.model" "$LOGS/run-26.darshan")
}
