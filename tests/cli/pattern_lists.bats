#!/usr/bin/env bats
# Lists of patterns and sizes, as spreadsheets leave them.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

HEADER=name,nodes,procs,filestrategy,reqsize
JOBS=("a,1,8,shared,1M" "b,4,32,shared,1M" "c,16,128,shared,1M")

# answered LINES ROW...: the line of each answer, or null for one without a count.
answered() {
    printf '%s\n' "${@:2}" | stripecast advise --targets 48 --patterns - --format json |
        holds "[.advice[] | if .count then .line else null end] == [$1]"
}

@test "a total gets a row without a count, wherever it stands" {
    for total in Total,21,168,,3M ',21,168,,' 'Total,,,,' Mean,7,56,,1M Average,5.3,56,,1M ',Total,,,' x,21,168,shared,3M; do
        answered 2,3,4,null "$HEADER" "${JOBS[@]}" "$total"
    done
    answered null,3,4,5 "$HEADER" Total,21,168,,3M "${JOBS[@]}"
    answered 2,3,4,null,6,null "$HEADER" "${JOBS[@]}" Subtotal,21,168,,3M d,2,2,fpp,1M Total,23,170,,4M
    printf '%s\n' "$HEADER" Total,21,168,,3M "${JOBS[@]}" | stripecast advise --targets 48 --patterns - --format csv >out
    [[ $(cut -d, -f10 out | head -n 2 | tr '\n' /) == count// && $(wc -l <out) == 5 ]]
}

@test "jobs that only add up, or are named like a total, are answered" {
    answered 2,3,4,5,6 nodes,procs 1,8 1,8 2,16 4,32 8,64
    answered 2,3,4 nodes,procs 1,8 2,16 3,24
    answered 2,3,4,5 "$HEADER" "${JOBS[@]}" max,64,512,shared,4M
}

@test "rounded sizes, and a byte more or less, change no advice" {
    # table FORMAT BYTES NODES REQUESTS: with the sizes printed so, and moved by that many bytes.
    table() {
        awk -v format="$1" -v bytes="$2" -v nodes="$3" -v requests="$4" 'BEGIN {
            print "nodes,reqsize,totaldata,ost_number,bandwidth"
            for (n = 1; n <= 16; n *= nodes) for (r = 2^15; r <= 2^25; r *= requests) for (c = 1; c <= 16; c *= 4)
                printf "%d," format "," format ",%d,%d\n", n, r + bytes, 2^32 + bytes, c, (c <= n * (r > 2^20 ? 4 : 1) ? 100 * c : 95 - c)
        }'
    }
    counts() {
        table "$1" "$2" 2 32 | stripecast advise -q -m m --patterns - --format csv | cut -d, -f10
    }
    cmp <(table %.0f 0 4 1024 | stripecast summarize - --format csv) <(table %.2E 0 4 1024 | stripecast summarize - --format csv)
    for algorithm in curve rf knn; do
        table %.0f 0 2 1024 | stripecast train -q - -o m --algorithm "$algorithm" >/dev/null
        counts %.0f 0 >clean
        (($(sort -u clean | wc -l) > 2))
        counts %.2E 0 | cmp - clean
        counts %.0f 1 | cmp - clean
        counts %.0f -1 | cmp - clean
    done
    stripecast advise -m m --nodes 4 --reqsize 3.36E+07 --format json | holds '.advice[0].pattern.reqsize == 33554432'
}

@test "bytes that were typed in a flag, or that a benchmark printed, stay exact" {
    stripecast advise --targets 8 --nodes 4 --reqsize 33600000 --format json | holds '.advice[0].pattern.reqsize == 33600000'
    sed 's/ 1048576 / 1050000 /' "$ROOT/tests/fixtures/cases/ior-summary-only.txt" >ior.txt
    stripecast summarize ior.txt --set ost_number=1 --format csv | grep -q ,1050000,
    printf '%s\n' reqsize,ost_number,bandwidth {47008,1000000,4000000,33600000},1,100 >runs.csv
    [[ $(stripecast summarize runs.csv --format csv | cut -d, -f5 | xargs) == "reqsize 47008 1000000 4000000 33554432" ]]
}

@test "a pattern that ran at one count follows the only sweep, and is not sure of it" {
    stripecast train -q "$ROOT/tests/fixtures/cases/one-curve.csv" -o m
    stripecast advise -m m --nodes 1 --procs 8 --totaldata 1G --format json |
        holds '.advice[0] | .count == 4 and all(.curve[]; .chance < 0.8)'
    run stripecast advise -m m --nodes 1 --procs 8 --totaldata 1G
    has "8 targets would be likelier to be near the peak, but the predicted gain is within the tolerance"
}

@test "runtimes are read as people type them" {
    printf '%s\n' totaldata,ost_number,runtime 5400M,1,1h30m 5400M,2,45m 5400M,4,0-00:15 5400M,8,0m54.0s >runs.csv
    run stripecast summarize runs.csv
    has "1:1.00, 2:2.00, 4:6.00, 8:100*"
}

@test "a trace's totals are no job, and its sizes may be rounded" {
    local trace=$ROOT/tests/fixtures/small-trace
    forecasts() {
        stripecast forecast predict -m m --jobs "$1" --transfers "$2" --format csv
    }
    stripecast forecast train -q --jobs "$trace/jobs.csv" --transfers "$trace/transfers.csv" --step 250ms -o m --algorithm linear
    { sed 's/1048576/1.05E+06/g' "$trace/jobs.csv" && echo 3,Total,0.75,9,4,8,,,4194304,5,4194304,; } >jobs.csv
    sed 's/,4194304,/,4.19E+06,/' "$trace/transfers.csv" >transfers.csv
    forecasts "$trace/jobs.csv" "$trace/transfers.csv" >clean
    forecasts jobs.csv transfers.csv | cmp - clean
}
