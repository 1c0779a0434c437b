#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

json() {
    stripecast inspect "$@" --format json
}

@test "our own logs give what darshan-parser prints, and the pattern that was run" {
    python3 "$ROOT/tests/darshan/check_darshan.py" "$LOGS"
    python3 "$ROOT/tests/darshan/check_darshan.py" "$LOGS" --no-traces
}

@test "the public logs of every release give what darshan-parser prints" {
    needs_public_data
    python3 "$ROOT/tests/darshan/check_darshan.py" "$PUBLIC/darshan"
    refused 1 "Darshan 3.0 and later" inspect "$PUBLIC/darshan/legacy/x86-2.0.0.darshan.gz"
    json "$PUBLIC/darshan/skew-ior.darshan" | holds '.patterns[0].aggregation.procs == 56'
    json "$PUBLIC/darshan/sample-badost.darshan" | holds '.patterns[0].finding_codes | any(. == "slow_target")'
}

@test "files fall into groups that behave alike, most bytes first" {
    make-log job.darshan layout=-1:1 \
        file=/scratch/in/mesh read=1 bytes=1G seconds=10 \
        file=/scratch/out/step9/ckpt.h5 file=/scratch/out/step10/ckpt.h5 \
        file=/scratch/out/rank each=1 bytes=160K request=80 seconds=1
    json job.darshan >log.json
    holds '[.patterns[] | [.kind, .name, .files]] == [["output", "/scratch/out/step*/ckpt.h5", 2],
        ["input", "/scratch/in/mesh", 1], ["log", "/scratch/out/rank*", 16]]' <log.json
    holds '.patterns[0] | .directory == "/scratch/out" and .rounds == 2 and .seconds == 320 and
        .mib_s == 102.4 and .run_share == 0.32 and .layout.count == 1' <log.json
    holds '.patterns[2] | .filestrategy == "file-per-process" and .procs == 16 and .seconds == 1' <log.json
    run stripecast inspect job.darshan
    has "16 procs, shared-file, contiguous, 1 MiB requests" "nodes (unknown)" "32.0% of the run time"
}

@test "nodes come from the log, then from the flags or sacct, and are else unknown" {
    json "$LOGS/run-03.darshan" | holds '.nodes == null and .patterns[0].sureness.nodes == "unknown"'
    json "$LOGS/run-03.darshan" --nodes 2 | holds '.patterns[0].nodes == 2 and .nodes_from == "flag"'
    json "$LOGS/run-03.darshan" --ppn 3 | holds '.nodes == 2'
    json "$LOGS/run-41.darshan" --nodes 2 2>warned | holds '.nodes == 4 and .nodes_from == "log"'
    grep -q "the log shows 4 nodes" warned
    refused 1 "4 processes cannot fill 5 nodes" inspect "$LOGS/run-03.darshan" --nodes 5
}

@test "sacct's forms all give the nodes of the step that wrote the log" {
    make-log job.darshan procs=2048 file=/scratch/a/f
    nodes() {
        printf '%b' "$2" >sacct.txt
        json job.darshan --sacct sacct.txt | holds ".nodes == $1"
    }
    nodes 8 '76|2\n77|8\n'
    nodes 1024 'JobID|NNodes|\n77|1K|\n77.batch|1|\n'
    nodes 4 'JobID|JobIDRaw|NTasks|NNodes\n70_7|77||8\n70_7.0|77.0|64|2\n70_7.1|77.1|2048|4\n'
    nodes null 'JobID|NNodes\n77|8\n77.0|2\n77.1|4\n'
    nodes null 'JobID|NNodes\n78|8\n'
    nodes 8 'JobID          NTasks   NNodes \n------------ -------- -------- \n77                           8 \n'
    nodes 8 '\xef\xbb\xbf"JobID";"Name";"NNodes"\r\n"77";"a;b";"8"\r\n'
    echo 'JobID|State' >sacct.txt
    refused 1 "sacct -P -o" inspect job.darshan --sacct sacct.txt
}

@test "only a step with the log's processes gives exact nodes" {
    make-log job.darshan procs=64 file=/scratch/a/f
    while read -r nodes sureness rows; do
        printf 'JobIDRaw|NNodes|NTasks\n%b\n' "$rows" >sacct.txt
        json job.darshan --sacct sacct.txt | holds ".nodes == $nodes and .nodes_sureness == \"$sureness\""
    done <<'END'
4 exact 77|8|\n77.0|4|64
2 guess 77|2|\n77.0|2|32\n78|2|\n78.0|2|32
3 guess 77|8|\n77.0|3|
8 guess 77|8|\n77.batch|1|1\n77.0|3|3
END
    run stripecast inspect job.darshan --sacct sacct.txt
    has "on perhaps 8 nodes"
}

@test "byte order, gzip and a pipe change nothing" {
    make-log little.darshan partial=1 file=/scratch/a/f aggregators=2 layout=1M:1,-1:4:disk
    make-log big.darshan big_endian=1 partial=1 file=/scratch/a/f aggregators=2 layout=1M:1,-1:4:disk
    json little.darshan >expected.json
    holds '.partial and .patterns[0].aggregation.procs == 2 and .patterns[0].layout.count == 4' <expected.json
    json big.darshan | cmp - expected.json
    gzip -k big.darshan
    json big.darshan.gz | cmp - expected.json
    json - <little.darshan | cmp - expected.json
}

@test "a bad log gets its cause" {
    altered() {
        cp "$LOGS/run-03.darshan" bad.darshan
        printf '%b' "$2" | dd of=bad.darshan bs=1 seek="$1" conv=notrunc status=none
        refused 1 "$3" inspect bad.darshan
    }
    altered 0 '3.99' "format version '3.99' is unknown"
    altered 0 '2.06' "Darshan 3.0 and later"
    altered 8 'x' "no Darshan log"
    altered 16 '\x07' "compression 7 is unknown"
    altered 72 '\0\0' "its header accounts for"
    altered 1400 'xxxx' "in its job region the packed data is corrupt"
    altered $(($(od -An -tu8 -j32 -N8 "$LOGS/run-03.darshan") - 1)) 'x' "incorrect data check"
    altered 1076 '\x03' "in its POSIX region"
    altered 1076 '\x09' "POSIX records have the unknown version 9"
    head -c 2000 "$LOGS/run-03.darshan" >bad.darshan
    refused 1 "cut short" inspect bad.darshan
    : >bad.darshan
    refused 1 "empty" inspect bad.darshan
    refused 1 "no Darshan log" inspect "$ERRATIC"
    refused 1 "give it to audit" inspect "$LOGS"
    make-log bad.darshan zeros=512M file=/scratch/a/f
    refused 1 "POSIX region expands past the limit of 256 MiB" inspect bad.darshan
    make-log bad.darshan procs=99999999
    refused 1 "limit of 16777216 processes" inspect bad.darshan
}

@test "counters that cannot be true give a warning, and a log without data no pattern" {
    make-log job.darshan file=/scratch/a/f seconds=-50
    run stripecast inspect job.darshan
    has "cannot be true" "shared-file"
    make-log job.darshan
    json job.darshan | holds '.patterns == [] and .modules == {}'
}

@test "each CSV row shows its group's layout, and that the whole log is partial" {
    make-log job.darshan partial=1 file=/scratch/a/f layout=1M:1,-1:4
    json job.darshan | holds '.patterns[0] | .finding_codes == ["partial"] and .findings == []'
    stripecast inspect job.darshan --format csv |
        python3 -c 'import csv, json, sys; json.dump(list(csv.DictReader(sys.stdin)), sys.stdout)' |
        holds 'map([.name, .current_count, .findings]) == [["/scratch/a/f", "4", "partial"]]'
}

CASES=$ROOT/tests/fixtures/cases

@test "a job that writes half its bytes independently is not called collective" {
    json "$CASES/half-independent.darshan" | holds '.patterns[0] | .reqsize == 512 and .aggregation == null and
        .calls.collective == 192 and (.calls.independent_bytes_at_least / .totaldata | . > 0.46 and . <= 0.5)'
    run stripecast inspect "$CASES/half-independent.darshan"
    has "mpiio, independent" "at least 46% of the bytes" "Below MPI-IO: 64 processes, 512 B requests"
    [[ $(grep -c "The file system gets" <<<"$output") -le 1 ]]
}

@test "a sparse file is strided and as large as its data, and sieving is named" {
    json "$CASES/sparse-collective.darshan" | holds '.patterns[0] | .spatiality == "strided" and
        .largest_file_data == 67108864 and .largest_file > 2e9'
    run stripecast inspect "$CASES/sparse-collective.darshan"
    has "64 MiB of data lie in 2 GiB of file"
    [[ $output != *"shared file of 2 GiB"* && $output != *"The file system gets"* ]]
    run stripecast inspect "$CASES/sieving.darshan"
    has "To write 1 GiB, MPI-IO read 32 GiB and wrote 32 GiB"
}

@test "non-blocking calls that were aggregated are collective, and take the time below MPI-IO" {
    sed 's/MPIIO_COLL_WRITES/MPIIO_NB_WRITES/; s/\(MPIIO_F_.*_TIME\)\t[0-9.]*/\1\t0.01/' \
        "$CASES/parser-output.txt" >job.txt
    json job.txt | holds '.patterns[0] | .sureness.collective == "likely" and .seconds == 59 and
        .calls.nonblocking == 256 and all(.finding_codes[]; . != "independent_io")'
    run stripecast inspect job.txt
    has "mpiio, collective" "times only their posting"
}

@test "a path that lies only under the root or an overlay is on an unknown file system" {
    type_is() {
        make-log job.darshan "${@:2}"
        json job.darshan | holds ".patterns[0].fs_type == $1"
    }
    type_is null type=beegfs file=/data/a/f
    type_is null type=overlay file=/scratch/a/f
    type_is '"beegfs"' type=beegfs file=/scratch/a/f
    type_is '"lustre"' file=/data/a/f layout=-1:1
}

@test "only an old record of a layout may hide components" {
    json "$CASES/sieving.darshan" | holds '.patterns[0].layout_may_hide_components == false'
    needs_public_data
    json "$PUBLIC/darshan/sample-badost.darshan" | holds '.patterns[0].layout_may_hide_components'
}
