#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

IOR=$ROOT/tests/fixtures/ior

runs() {
    stripecast import "${@:2}" --format json | holds "$1"
}

# A run of five writes and five reads at each of two counts.
make_sweep() {
    mkdir -p sweep/stripes-{1,4}
    cp "$IOR/own-dev-iterations.txt" sweep/stripes-1/job.out
    sed 's/^write     3/write     9/' "$IOR/own-dev-iterations.txt" >sweep/stripes-4/job.out
    echo "notes" >sweep/README
}

@test "our own output of every version gives the right runs" {
    python3 "$ROOT/tests/ior/check_ior.py" "$IOR"
}

@test "the public output gives the right runs" {
    needs_public_data
    python3 "$ROOT/tests/ior/check_ior.py" "$PUBLIC/ior"
}

@test "the public sweeps train in one command, and agree with their tables" {
    needs_public_data
    medians() {
        stripecast summarize "$@" --format csv | cut -d, -f2,6,7,10,12,13 | sort
    }
    stripecast train "$PUBLIC/ior-sweep-polaris" -o m
    diff <(medians "$PUBLIC/ior-sweep-polaris") <(medians "$PUBLIC/sweeps/polaris.csv")
    run stripecast train "$PUBLIC/ior-sweep-tianhe" --path-pattern '*_{ost_number}' -o m
    has "Runs left out: 310 cached"
    diff <(medians "$PUBLIC/ior-sweep-tianhe" --path-pattern '*_{ost_number}') <(medians "$PUBLIC/sweeps/tianhe.csv")
    runs 'all(.runs[]; if .operation == "write" then .cached == 0 else .cached == 1 or .bandwidth < 50000 end)' "$PUBLIC/ior-sweep-tianhe"
}

@test "a folder trains directly, to the same model as its import" {
    make_sweep
    refused 1 "--path-pattern" train sweep -o m
    run stripecast train sweep --path-pattern 'stripes-{ost_number}/*' -o m
    has "from 15 runs of 2 patterns in sweep" "passed over 1 file" "sweep/stripes-1/job.out, lines 36, 38"
    stripecast advise -m m --operation write --format json | holds '.advice[0].count == 4'
    stripecast import sweep --path-pattern 'stripes-{count}/*' >runs.csv
    diff <(stripecast summarize runs.csv) <(stripecast summarize sweep --path-pattern 'stripes-{count}/*')
    stripecast summarize sweep --path-pattern 'stripes-{count}/*' --only cached=0 --format json | holds '.runs == 15'
    stripecast evaluate sweep --path-pattern 'stripes-{count}/*' --keep cached --format json | holds '.results | length > 0'
}

@test "IOR's own count comes before the path's, and that before --set" {
    cp "$IOR/own-3.3.0-lustre.txt" flash_9_1M.txt
    cp "$IOR/own-dev-default.txt" flash_-1_4m.txt
    cp "$IOR/own-dev-default.txt" other.txt
    runs '[.runs[] | select(.operation == "write") | [.ost_number, .count_from, .stripe_size, .pool]] ==
        [[2, "ior", 2097152, "flash"], [-1, "path", 4194304, "flash"], [3, "set", null, null]]' \
        flash_9_1M.txt flash_-1_4m.txt other.txt --path-pattern '{pool}_{ost_number}_{stripe_size}.txt' --set ost_number=3
    sed 's/^Command line.*/& --posix.lustre.stripecount=6 --posix.lustre.stripesize 2m/' other.txt >asked.txt
    runs '.runs[0] | .ost_number == 6 and .stripe_size == 2097152 and .count_from == "command"' asked.txt
    sed 's/^write  *1253.*/hints passed to MPI_File_open() {\nstriping_factor = 9\n}\nhints returned from opened file {\nstriping_factor = 5\n}\n&/' other.txt >hinted.txt
    runs '.runs[0] | .ost_number == 5 and .count_from == "hint"' hinted.txt
    refused 2 "is no role" import other.txt --path-pattern '{what}'
}

@test "a path pattern serves tables too" {
    printf 'nodes,bandwidth\n1,100\n' | tee s2.csv >s16.csv
    stripecast summarize s*.csv --path-pattern 's{ost_number}.csv' --format csv >curves.csv
    [[ $(cut -d, -f10 curves.csv | xargs) == "ost_number 2 16" ]]
}

@test "launchers' labels, line ends, colours, spreadsheets and one-line JSON change nothing" {
    same() {
        cmp <(stripecast import - <"$IOR/$1") <(stripecast import - <changed)
    }
    sed 's/^/ 0: /' "$IOR/own-dev-script.txt" >changed
    same own-dev-script.txt
    sed 's/^/[1,0]<stdout>:/; s/$/\r/' "$IOR/own-dev-script.txt" >changed
    same own-dev-script.txt
    jq -c . "$IOR/own-dev-script-json.json" >changed
    same own-dev-script-json.json
    sed 's/,/";"/g; s/.*/"&"/; s/\./,/g' "$IOR/own-dev-csv.csv" >changed
    same own-dev-csv.csv
    sed 's/^/[2026-01-02 03:04:05] cn7 0: /' "$IOR/own-dev-script.txt" >changed
    same own-dev-script.txt
    sed 's/^write/\x1b[1;32m&\x1b[0m/' "$IOR/own-dev-script.txt" >changed
    same own-dev-script.txt
}

@test "IOR's output in another encoding needs its name" {
    stripecast import - <"$IOR/own-dev-script.txt" >expected
    iconv -t UTF-16 "$IOR/own-dev-script.txt" >wide
    stripecast import - --encoding utf-16 <wide | cmp - expected
    refused 1 "wide: line 1 is not UTF-8 text. Name the encoding with --encoding NAME" import wide
    { printf 'Job of Ren\xe9\n' && cat "$IOR/own-dev-script.txt"; } >latin
    stripecast import - --encoding windows-1252 <latin | cmp - expected
    cmp <(stripecast import - <"$IOR/own-dev-csv.csv") <(sed '1s/^/\xef\xbb\xbf/' "$IOR/own-dev-csv.csv" | stripecast import -)
}

@test "a folder's files that do not decode are never dropped silently" {
    make_sweep
    gzip -c sweep/README >sweep/notes.gz
    run stripecast import sweep --set ost_number=1
    has "passed over 1 file with no readable text (sweep/notes.gz)" "--encoding NAME"
    [[ $output != *": left out,"* && $output != *": left out:"* ]]
    iconv -t UTF-16 "$IOR/own-dev-default.txt" >sweep/wide.out
    { printf '\xe9\n' && seq 100000 && cat "$IOR/own-dev-default.txt"; } >sweep/late.out
    run stripecast import sweep --set ost_number=1 -q
    has "wide.out: left out, though it has IOR output" "late.out: left out, though it has IOR output"
    run stripecast import sweep --set ost_number=1 -q --encoding utf-16
    has "stripes-1/job.out: left out, though it has IOR output" "stripes-4/job.out: left out" ",sweep/wide.out,"
    refused 2 "'klingon' is unknown" import sweep --encoding klingon
}

@test "IOR's CSV keeps its numbers when a spreadsheet groups their thousands" {
    saved() {
        head -n 1 "$IOR/own-dev-csv.csv" | tr , "$1"
        tr '|' "$1" <<<"write|$2|10|$3|$4|64|$3|$3|$3|$3|4|0"
    }
    saved , '"1,253.5"' 0.01 '"1,024"' >commas.csv
    saved ';' '1.253,5' 0,01 1.024 >semicolons.csv
    saved '\t' '1 253,5' 0,01 '1 024' >tabs.csv
    for file in commas.csv semicolons.csv tabs.csv; do
        runs '[.runs[] | [.bandwidth, .blocksize]] == [[1253.5, 1048576]]' "$file"
    done
}

@test "sacct's output in another encoding needs its name" {
    make-log job.darshan procs=16 file=/scratch/a/f
    printf '%s\n' '  JobID    JobName  NNodes' '------- ---------- -------' $'     77   caf\xe9 run       8' >latin
    refused 1 "latin: line 3 is not UTF-8 text" inspect job.darshan --sacct latin
    iconv -f windows-1252 -t UTF-16 <<<$'77,8' >wide
    printf 'JobID|JobName|NNodes\n76|"open|2\n77|caf\xe9|8\n' >bars
    for case in wide:utf-16 bars:windows-1252 latin:windows-1252; do
        stripecast inspect job.darshan --sacct "${case%:*}" --encoding "${case#*:}" --format json | holds '.nodes == 8'
    done
}

@test "rows are never given to another run's settings" {
    { sed '/^Summary of all/,$d' "$IOR/own-dev-hdf5.txt"; sed -n '/^access  *bw/,$p' "$IOR/own-dev-iterations.txt"; } >joined.txt
    runs '[.runs[] | [.bandwidth, .reqsize]] == [[887.61, 524288], [3047.63, 524288]]' joined.txt
    { sed '/^Summary of all/,$d' "$IOR/own-dev-hdf5.txt"; grep '^write .* 3 *$' "$IOR/own-dev-iterations.txt"; } >mixed.txt
    refused 1 "did two jobs write to this file" import mixed.txt
    sed 's/^write     319/node7 is slow &/' "$IOR/own-dev-iterations.txt" >glued.txt
    run stripecast import glued.txt
    has "some repetitions have no row"
    sed '2s/^write/wr?te/' "$IOR/own-dev-csv.csv" >garbled.csv
    run stripecast import garbled.csv
    has "left out 1 result that is cut, garbled"
}

@test "the path may be that of the file that IOR tested" {
    for count in 2 8; do sed "s|/tmp/run/data|/scratch/c$count|" "$IOR/own-dev-default.txt"; done >job.out
    runs '[.runs[].ost_number] == [2, 2, 8, 8]' job.out --path-pattern 'c{ost_number}/*'
}

@test "a cut row is never taken for a result, and a deadline shows without its warning" {
    sed '/^write/{s/\(^write  *12\).*/\1/;q}' "$IOR/own-dev-default.txt" >cut.txt
    refused 1 "no result" import cut.txt
    sed '/"bwMiB": 3050/{s/50.*//;q}' "$IOR/own-dev-killed-json.json" | head -c -1 >cut.json
    runs '[.runs[].bandwidth] == [2992.9251]' cut.json
    grep -v WARNING "$IOR/own-dev-stonewall.txt" >quiet.txt
    runs '.runs[0].totaldata / 3018752 | . > 0.99 and . < 1.01' quiet.txt
    refused 1 "no IOR output" import "$ROOT/LICENSE"
    refused 1 "binary" import "$LOGS/run-01.darshan"
}

@test "-o writes the table" {
    stripecast import "$ROOT/tests/fixtures/ior/own-dev-json.json" --format csv -o runs.csv >printed
    cmp printed runs.csv
}
