#!/usr/bin/env bats
# Which of IOR's results are one run, which are repeats, and which are neither.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

IOR=$ROOT/tests/fixtures/ior
CASES=$ROOT/tests/fixtures/cases

# launch OPTIONS TENS MINUTE: two writes, at TENS tens of MiB/s and 10 more.
launch() {
    sed "s|-i 2 -o /scratch/user/f|-i 2 $1|; s/10:00:00/10:$3:00/; s/300\.00/${2}0.00/g; s/310\.00/$(($2 + 1))0.00/g
        s/305\.00/${2}5.00/g; s/1\.[67][0-9]*/0.$((51200000 / $2 + 9000000))/g" "$CASES/tee/c1/plain.out" |
        sed -E 's/ 0\.([0-9]{6})[0-9]* +([01] *)$/ 9.\1 \2/'
}

# sweep NAME OPTIONS TENS MINUTE: at the counts 1 and 4.
sweep() {
    mkdir -p c1 c4
    launch "$2" "$3" "$4" >"c1/$1"
    launch "$2" $((2 * $3)) $(($4 + 1)) >"c4/$1"
}

# summary FILTER [OPTION...]
summary() {
    stripecast summarize c1 c4 --path-pattern 'c{ost_number}/*' "${@:2}" --format json | holds "$1"
}

@test "a job's log that repeats its runs' own files counts them once, and their options apart" {
    run stripecast summarize "$CASES/tee" --path-pattern 'c{ost_number}/*'
    has "8 runs of 2 patterns" "8 copied" "variant setalignment=1048576 1:610, 4:1220*" "variant plain 1:305, 4:710*"
    stripecast import "$CASES/tee" --path-pattern 'c{ost_number}/*' >runs.csv
    [[ $(wc -l <runs.csv) == 9 ]]
    run stripecast summarize runs.csv
    has "8 runs of 2 patterns" "variant plain 1:305, 4:710*"
    stripecast summarize runs.csv --ignore options --format json | holds '.patterns | length == 1'
    stripecast summarize "$CASES/tee" --path-pattern 'c{ost_number}/*' --keep copied --format json | holds '.runs == 16'
    stripecast train runs.csv -o m
    stripecast advise -m m --feature variant=plain --format json | holds '.advice[0].curve[1].mib_s == 710'
}

@test "a run counts once in any two formats, and repeats with equal figures all count" {
    local count='.runs | length'
    jq -r '"access,bw(MiB/s),IOPS,Latency,block(KiB),xfer(KiB),open(s),wr/rd(s),close(s),total(s),numTasks,iter",
        (.summary[0].numTasks as $tasks | .tests[0].Results[] | select(.bwMiB) |
        [.access, .bwMiB, .iops, .latency, .blockKiB, .xferKiB, .openTime, .wrRdTime, .closeTime, .totalTime, $tasks, 0] | join(","))' \
        "$IOR/own-dev-json.json" >same.csv
    cmp <(stripecast import "$IOR/own-dev-json.json") <(stripecast import same.csv "$IOR/own-dev-json.json")
    jq -r '"Command line : \(.["Command line"])", (.tests[0] | "StartTime : \(.StartTime)", (.Options | to_entries[] | "\(.key) : \(.value)"),
        "access bw(MiB/s) block(KiB) xfer(KiB) total(s) iter", (.Results | map(select(.bwMiB)) | to_entries[] | .value + {key} |
        "\(.access) \(.bwMiB * 100 | round / 100) \(.blockKiB) \(.xferKiB) \(.totalTime) \(.key / 2 | floor)"))' "$IOR/own-dev-json.json" >same.txt
    stripecast import same.txt "$IOR/own-dev-json.json" --format json | holds "($count == 6) and .runs[0].file == \"same.txt\""
    tail -n 5 "$IOR/own-dev-iterations.txt" >summary.txt
    grep -A 20 '^access  *bw' "$IOR/own-dev-iterations.txt" | grep -v '^Operation\|NA' >rows.txt
    cmp <(stripecast import "$IOR/own-dev-iterations.txt") <(stripecast import summary.txt rows.txt "$IOR/own-dev-iterations.txt")
    cat "$IOR/own-dev-iterations.txt" "$IOR/own-dev-default.txt" summary.txt | stripecast import - --format json | holds "$count == 12"
    { launch "" 30 10 && launch "" 30 11; } >twice.out
    launch "" 30 12 >again.out
    stripecast import twice.out again.out --format json | holds "$count == 6"
}

@test "options that can matter keep runs apart, in the spelling of any version" {
    sweep a.out "" 30 10
    for case in -e:fsync -keg:fsync+intratestbarriers -B:odirect --posix.odirect:odirect "-O useO_DIRECT=1,keepFile=1:odirect" \
        "-J 4k:setalignment=4096" "--hdf5.setAlignment 4k:setalignment=4096" "-U /a/h:hints" --new.option=x:option=x; do
        sweep b.out "${case%:*}" 30 20
        summary "[.patterns[].pattern.variant] == [\"plain\", \"${case#*:}\"]"
    done
    for options in "-k -vv -G 27 -d 1 -C" "-J 1 -O fsync=0,summaryFile=x -l timestamp"; do
        sweep b.out "$options" 31 20
        summary '.runs == 8 and (.patterns | length == 1)'
    done
    sweep b.out "" 30 20
    sed -i 's/^Results.*/hints passed to MPI_File_open() {\n\tromio_cb_write = enable\n}/' c?/b.out
    summary '[.patterns[].pattern.variant] == ["plain", "romio_cb_write=enable"]'
}

@test "an option that follows the count is part of the sweep" {
    mkdir c1 c4
    launch "-J 1m" 30 10 >c1/a.out
    launch "-J 4m" 60 11 >c4/a.out
    summary '.patterns | length == 1'
}

@test "names keep runs apart only where their results differ" {
    sweep old.out "" 30 10
    sweep new.out "" 31 20
    summary '.patterns | length == 1'
    sweep new.out "" 45 20
    summary '[.patterns[].pattern.variant] == ["output:new.out", "output:old.out"]'
    sed -i 's/: ior /: ior-patched /' c?/new.out
    summary '[.patterns[].pattern.variant] == ["program:ior-patched", "program:ior"]'
    rm c?/*
    sweep run1.out "" 30 10
    sweep run2.out "" 45 20
    summary '.patterns | length == 1'
}

@test "the final summary alone is one row for each operation, with or without its headings" {
    stripecast import "$CASES/ior-summary-only.txt" --format json | holds '[.runs[] | [.operation, .bandwidth, .nodes, .procs,
        .reqsize, .totaldata, .api]] == [["write", 710, 2, 8, 1048576, 536870912, "hdf5"]]'
    local shown='[.runs[] | [.operation, .summary_mean, .nodes, .procs, .filestrategy, .reqsize, .totaldata, .api]] | unique'
    for name in 2.10.3-v-lustre 2.10.3-vv 3.0.1-lustre 3.2.1-lustre 3.3.0-lustre 4.0.0-default dev-iterations dev-script; do
        stripecast import "$IOR/own-$name.txt" --format json | jq "$shown" >whole
        sed -n '/^Operation/,$p' "$IOR/own-$name.txt" >summary
        stripecast import summary --format json | jq "$shown" | cmp - whole
        grep '^write\|^read' summary | tr -s ' ' '\t' | stripecast import - --format json | jq "$shown" | cmp - whole
    done
    grep EXCEL "$IOR/own-2.10.3-default.txt" | stripecast import - --format json | holds '[.runs[].bandwidth] == [1049.3, 1807.61]'
}

@test "the table of results alone, and what grep finds in many files, are read too" {
    sed -n '/^access  *bw/,/^$/p' "$IOR/own-dev-default.txt" >rows
    cat rows rows | stripecast import - --format json | holds '[.runs[] | [.bandwidth, .reqsize, .totaldata, .test]] ==
        [[1253.81, 0], [2362.99, 0], [1253.81, 1], [2362.99, 1] | [.[0], 262144, 16777216, .[1]]]'
    grep -r ^write "$CASES"/tee/c?/plain.out -H >found
    run stripecast summarize found --path-pattern 'c{ost_number}/*'
    has "4 runs of 1 pattern" "2 nodes, 8 procs" "1:305, 4:710*"
    run stripecast summarize "$CASES/ior-summary-only.txt" --column ost_number=tPN --column 'bandwidth=Max(MiB)' --set ost_number=1
    has "4:720"
}

@test "a ticket's excerpt is read with its labels, its no-break spaces and its command" {
    for edit in 's/^/ 0: /' 's/^/[1,0]<stdout>:/' 's/ /\xc2\xa0/g'; do
        sed "$edit" "$CASES/ior-summary-only.txt" | stripecast import - --format json |
            holds '[.runs[] | [.nodes, .bandwidth]] == [[2, 710]]'
    done
    echo "Command line        : ior -z -e --posix.lustre.stripecount=8" | cat - "$CASES/ior-summary-only.txt" |
        sed s/HDF5/POSIX/ >ticket.txt
    run stripecast summarize ticket.txt
    has random "8:710"
}

@test "--only chooses a variant" {
    run stripecast summarize "$CASES/tee" --path-pattern 'c{ost_number}/*' --only variant=plain
    has "4 runs of 1 pattern" "1:305, 4:710*"
    refused 1 "the runs have: setalignment=1048576 plain" summarize "$CASES/tee" --path-pattern 'c{ost_number}/*' --only variant=fsync
}

@test "a count that failed under one option has not failed under another" {
    printf '%s\n' nodes,options,ost_number,bandwidth 2,,1,100 2,,4,300 2,direct,1,50 2,direct,4,90 2,direct,8, >runs.csv
    stripecast train runs.csv -o m
    run stripecast advise -m m --nodes 2 --feature variant=direct
    has "failed at a count of 8"
    run stripecast advise -m m --nodes 2 --feature variant=plain
    [[ $status == 0 && $output != *"failed at"* ]]
}

@test "a column of options in someone's own words leaves the curve whole" {
    for words in '-c N -S 1m' stripeN; do
        printf '%s\n' ost_number,bandwidth,options "1,100,${words/N/1}" "4,300,${words/N/4}" >runs.csv
        run stripecast summarize runs.csv
        has "1:100, 4:300*" "ignored column: options"
    done
}

@test "runs on pools of different speed are no repeats" {
    sweep disk --posix.lustre.pool=disk 20 10
    sweep flash --posix.lustre.pool=flash 40 20
    cat c1/{disk,flash} >c1/log && cat c4/{disk,flash} >c4/log && rm c?/{disk,flash}
    run stripecast summarize c1 c4 --path-pattern 'c{ost_number}/*'
    has "variant pool:disk" "variant pool:flash"
}
