#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

@test "train ends with its held-out score, which describe repeats" {
    run stripecast train "$ERRATIC" -o m
    has "708 runs of 37 patterns" "Held-out score, measured on 37 patterns" "bandwidth lost"
    [[ $output == "Wrote m"$'\n'"$(stripecast describe m)" ]]
}

@test "neither the order of rows nor the threads change the model" {
    mkdir a b
    cp "$ERRATIC" a/runs.csv
    { head -n 1 "$ERRATIC" && tail -n +2 "$ERRATIC" | sort; } >b/runs.csv
    for algorithm in curve rf gb; do
        stripecast train a/runs.csv -o a/m --threads 1 --algorithm $algorithm
        stripecast train b/runs.csv -o b/m --threads 3 --algorithm $algorithm
        cmp a/m b/m
    done
}

@test "a table with one count, or too few patterns to hold out, is refused" {
    printf 'nodes,ost_number,bandwidth\n1,4,50\n2,4,90\n' >one.csv
    refused 1 "one count only (4 targets)" train one.csv -o m
    refused 1 "one count only" evaluate one.csv
    [[ ! -e m ]]
    echo 1,8,60 >>one.csv
    refused 1 "there is only one" evaluate one.csv
}

@test "binary files and wrong paths are refused with the cause" {
    refused 1 "binary file" train "$BUILD/stripecast" -o m
    refused 1 "binary file" train /dev/zero -o m
    refused 1 "line 1 is not UTF-8 text" train "$MODELS/v1-rf.model" -o m
    refused 1 "No such file" train missing.csv -o m
    refused 1 "no IOR output" train . -o m
    refused 1 "cannot write missing/m" train "$SMALL" -o missing/m
    cp "$SMALL" runs.csv
    refused 1 "would overwrite the input" train runs.csv -o ./runs.csv
    cmp "$SMALL" runs.csv
}

@test "one Latin-1 byte in a comment is refused with its line and the flag" {
    printf 'fs,ost_number,bandwidth\ndonn\xc3\xa9es,1,50\n# caf\xe9\n' >mixed.csv
    refused 1 "mixed.csv: line 3 is not UTF-8 text. Name the encoding with --encoding NAME" summarize mixed.csv
    refused 2 "not the plain name" summarize mixed.csv --encoding utf-8//IGNORE
}

@test "runs and patterns are read in the encoding that is named" {
    iconv -t UTF-16 "$SMALL" >wide.csv
    cmp <(stripecast summarize - <"$SMALL") <(stripecast summarize - --encoding utf-16 <wide.csv)
    patterns=(advise -m "$MODELS/v1-curve.model" --patterns - --format csv)
    cmp <(stripecast "${patterns[@]}" <"$SMALL") <(stripecast "${patterns[@]}" --encoding utf-16 <wide.csv)
}

@test "input past a limit is refused" {
    cp "$ERRATIC" huge.csv && chmod u+w huge.csv && truncate -s 3G huge.csv
    refused 1 "limit of 2 GiB" summarize huge.csv
    { head -n 2 "$SMALL" && head -c 300000 /dev/zero | tr '\0' 1; } >long.csv
    refused 1 "line 3 is past the limit" summarize long.csv
    { head -n 2 "$SMALL" && head -c 10100000 /dev/zero | tr '\0' '\n'; } >many.csv
    refused 1 "limit of 10000000 rows" summarize many.csv
    { echo api,ost_number,bandwidth && seq -f 'api%g,1,50' 40; } >levels.csv
    refused 1 "limit of 32 different values" summarize levels.csv
}

@test "a damaged, cut or newer model is refused" {
    changed() {
        cat "$MODELS/v1-curve.model" >m
        printf '\x77' | dd of=m bs=1 seek="$1" conv=notrunc status=none
    }
    changed 2000
    refused 1 "m: the model is damaged" advise -m m
    changed 12
    refused 1 "newer stripecast" advise -m m
    head -c 2000 "$MODELS/v1-curve.model" >m
    refused 1 "cut short" advise -m m
    refused 1 "not a stripecast model" advise -m "$SMALL"
}

@test "a write that fails half way leaves the old model and nothing else" {
    mkdir out && cat "$MODELS/v1-rf.model" >out/m
    (ulimit -f 8 && refused 1 "cannot write out/m: File too large" train "$ERRATIC" -o out/m)
    cmp out/m "$MODELS/v1-rf.model"
    [[ $(ls -A out) == m ]]
    run bash -c "stripecast describe out/m >/dev/full"
    [[ $status == 1 ]]
    has "No space left"
}

@test "a kill at any moment leaves the old model or the new" {
    stripecast train "$ERRATIC" -o new
    for delay in 0.001 0.005 0.01 0.02 0.03 0.04 0.06 0.1; do
        cat "$MODELS/v1-rf.model" >m
        timeout -s KILL "$delay" stripecast train "$ERRATIC" -o m || true
        cmp -s m "$MODELS/v1-rf.model" || cmp m new
    done
}

@test "a new model keeps the old one's mode, and a link stays a link" {
    touch real && chmod 640 real && ln -s real link
    stripecast train - -o link <"$SMALL"
    [[ -L link && $(stat -c %a real) == 640 ]]
    stripecast describe real
}

@test "wrong usage exits 2, and help shows examples" {
    refused 2 "name a command"
    refused 2 "no command" trian
    refused 2 "-o MODEL" train "$SMALL"
    refused 2 "no option --tol" train "$SMALL" -o m --tol 0.1
    refused 2 "--tolerance" train "$SMALL" -o m --tolerance 10
    refused 2 "none of curve" train "$SMALL" -o m --algorithm svm
    refused 2 "is no role" summarize "$SMALL" --column colour=x
    refused 2 "nodes: 'many' is not a whole number" advise -m "$MODELS/v1-rf.model" --nodes many
    refused 2 "procs is the job's total" advise -m "$MODELS/v1-rf.model" --nodes 8 --procs 4
    for command in train advise evaluate report summarize describe; do
        run stripecast "$command" --help
        has "Examples: stripecast $command" "--format"
    done
}
