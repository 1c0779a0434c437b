#!/usr/bin/env bats
# Headings that say more than a role, and the command that a refused table ends in.
load common

CASES=$ROOT/tests/fixtures/cases

# Runs the last line of the refusal in $output.
follow() {
    run eval "${output##*$'\n'}"
    [[ $status == 0 ]] || {
        echo "status $status: $output"
        return 1
    }
}

@test "a refusal names everything at once, and its command works" {
    cp "$CASES/count-in-a-path.csv" "my runs.csv"
    refused 1 "2 things need settling" summarize "my runs.csv"
    has "--column totaldata=volume:MiB" "--value ost_number:/fs/user/dir_1=1"
    follow
    has "4 nodes, 2 GiB in all, write 1:1000, 4:2000*"
    refused 1 "stripecast train 'my runs.csv' -o m --column" train "my runs.csv" -o m
    follow
    refused 1 "stripecast import" import "my runs.csv"
    follow
    refused 1 "--value ost_number:/fs/user/dir_4=4" summarize - <"my runs.csv"
}

@test "it also names what only shows once the first flags are given, and in later files" {
    printf 'nodes,procs,Breite,Tempo\n8,4,1,2.5e9\n8,4,4,7.5e9\n' >a.csv
    printf 'nodes,xfer,osts,bw\n2,64,1,100\n2,64,4,300\n' >b.csv
    refused 1 "no column gives the count" summarize a.csv b.csv
    has "no column gives the result" "procs cannot be the total" "too large for MiB/s" "too small for bytes"
    follow
    has "8 nodes, 32 procs, write 1:2384, 4:7153*" "64 KiB requests"
    refused 1 "no column 'typo' in any" summarize b.csv "$CASES/dotted-headings.csv" \
        --column reqsize=xfer:KiB --column api=typo
}

@test "results of both operations are suggested, and a list of patterns gets its command too" {
    printf 'osts,maxWrite,maxRead\n1,100,200\n4,400,900\n' >a.csv
    refused 1 "no column gives the result" summarize a.csv
    follow
    has "write 1:100, 4:400*" "read 1:200, 4:900*"
    printf 'nodes,procs\n8,4\n' >jobs.csv
    stripecast train "$SMALL" -o m
    refused 1 "--column ppn=procs" advise -m m --patterns jobs.csv
    follow
}

@test "a count in the path is found, for a table, another tool and IOR" {
    mkdir -p sweep/n2_stripes{1,4}
    printf 'nodes,bw\n2,100\n' >sweep/n2_stripes1/a.csv
    printf 'nodes,bw\n2,400\n' >sweep/n2_stripes4/a.csv
    refused 1 "--path-pattern '*_stripes{ost_number}/*'" summarize sweep
    follow
    has "1:100, 4:400*"
    for folder in elbencho h5bench tee; do
        refused 1 "--path-pattern" summarize "$CASES/$folder"
        follow
        has " 4:"
    done
}

@test "what only the user knows is left blank, and not guessed" {
    printf 'filestrategy,osts,bw\n0,-1,100\n1,0,400\n' >a.csv
    refused 1 "fill in MEANING, N" summarize a.csv
    has "--value filestrategy:0=MEANING --value filestrategy:1=MEANING" "--targets N" "--value ost_number:0=N"
    output=${output//MEANING/shared}
    output=${output//N/8}
    follow
    printf 'osts,chunk\n1,64\n2,64\n4,64\n' >a.csv
    refused 1 "no column gives the result" summarize a.csv
    [[ $output != *bandwidth=chunk* ]]
}

@test "wrong cells are named for each column, with how many more there are" {
    printf 'nodes,reqsize,osts,bw\n2,1M,1,100\nx2,1M,2,200\n2,big,4,300\n2,huge,8,400\n2,1M,16\n2,1M,1,2,3\n' >a.csv
    refused 1 "line 3, column 'nodes'" summarize a.csv
    has "line 4, column 'reqsize'" "(and 1 more line)" "line 7 has 5 cells"
}

@test "a list of columns is whole, or says how many it leaves out" {
    { seq -s, -f 'column_%g' 60 && seq -s, 60; } >a.csv
    refused 1 "column_59, column_60." summarize a.csv
    { seq -s, -f 'column_%g' 300 && seq -s, 300; } >a.csv
    refused 1 "column_1, " summarize a.csv
    [[ $output =~ column_([0-9]+),\ \.\.\.\ \(([0-9]+)\ more\) ]]
    ((BASH_REMATCH[1] + BASH_REMATCH[2] == 300))
}

@test "blanks in names and cells do not make blanks the separator" {
    printf 'my note\tosts\tbw\na b\t1\t100\nc\t4\t400\n' >a.tsv
    run stripecast summarize a.tsv
    has "1:100, 4:400*"
}

@test "dotted headings are read by their last part" {
    run stripecast summarize "$CASES/dotted-headings.csv"
    has "1 node, 8 procs, 1 MiB requests, write 1:900*, 4:950" "4 nodes, 32 procs, 1 MiB requests, write 1:1500, 4:3400*"
    printf 'job.params.nodes,stripe.count,op,read.bw.MiB.s\n2,1,READ-ONLY,100\n2,4,read_only,400\n' >a.csv
    run stripecast summarize a.csv
    has "2 nodes, read 1:100, 4:400*"
}

@test "logarithms are undone, in results and in settings" {
    refused 1 "with the logarithm undone" summarize "$CASES/log10-result.csv" --column bandwidth=perf_LOG10
    follow
    has "1:190, 4:758, 8:1511*"
    for heading in 'log2_bw' 'log2(bw)' 'bwLog2' 'bw (log2)' 'log2(bandwidth [MiB/s])' 'bw [log2 MiB/s]' 'log2.bw'; do
        printf 'LOG10_nodes,ln(reqsize),log2_stripe_count,%s\n0.602,13.86,0,-1\n0.602,13.86,3,10\n' "$heading" >a.csv
        run stripecast summarize a.csv
        has "4 nodes, 1 MiB requests, write 1:0.5" "8:1024*"
    done
    printf 'osts,y\n1,2\n4,3\n' >a.csv
    run stripecast summarize a.csv --column 'bandwidth=y:log10(GiB/s)'
    has "1:102400, 4:1024000*"
    printf 'osts,bw_log10,throughput\n1,2,100\n4,3,1000\n' >a.csv
    run stripecast summarize a.csv
    has "'throughput' as bandwidth"
}

@test "results that cannot be turned back into measurements are refused" {
    for heading in normalized_bw bw_zscore 'bandwidth (scaled)'; do
        printf 'osts,%s\n1,0.2\n4,0.9\n' "$heading" >a.csv
        refused 1 "normalized or scaled" summarize a.csv
    done
    printf 'osts,bw\n1,-1.2\n2,0.3\n4,0.9\n' >a.csv
    refused 1 "negative fraction on line 2" summarize a.csv
    printf 'osts,bw\n1,0.25\n4,1.0\n' >a.csv
    refused 1 "reaches exactly 1" summarize a.csv
    printf 'osts,bw_log\n1,200\n4,300\n' >a.csv
    refused 1 "of which base" summarize a.csv
    run stripecast summarize a.csv --column bandwidth=bw_log:MiB/s
    has "1:200, 4:300*"
}
