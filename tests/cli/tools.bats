#!/usr/bin/env bats
# The results of IOPS, JUBE, elbencho, fio and h5bench.
load common

TOOLS=$ROOT/tests/fixtures/other-tools
CASES=$ROOT/tests/fixtures/cases

# runs_are KEYS EXPECTED ARGUMENT...: import gives those values, with bandwidths to two decimals.
runs_are() {
    local keys=$1 expected=$2
    shift 2
    stripecast import "$@" --format json |
        holds "[.runs[] | .bandwidth |= (. * 100 | round / 100) | [$keys]] == $expected"
}

database() {
    [[ -x $BUILD/stripecast-monitor ]] || skip "stripecast-monitor was not built"
    python3 -c 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.stdin.read())' \
        "$2" <"$TOOLS/$1"
}

@test "IOPS: its CSV, its database and its cache give the same runs" {
    database iops/results.sql results.db
    database iops/cache.sql cache.db
    for file in "$TOOLS/iops/results.csv" results.db cache.db; do
        run stripecast summarize "$file"
        has "4 runs of 2 patterns" "4 nodes, 32 procs" "1 MiB requests, 32 GiB in all" "1:1500, 4:3300*"
    done
    stripecast import results.db -o runs.csv
    run stripecast summarize runs.csv
    has "4 nodes, 32 procs, contiguous, 1 MiB requests, 32 GiB in all, write, mpiio 1:1500, 4:3300*"
    stripecast train results.db -o m
}

@test "IOPS: its folder stands for its table, and a remembered result is no cached one" {
    mkdir -p work/runs
    cp "$CASES/tee/c1/plain.out" work/runs
    sed '1s/$/,metadata.cached/; 2,$s/$/,True/; 2s/SUCCEEDED/FAILED/' "$TOOLS/iops/results.csv" >work/results.csv
    run stripecast summarize work
    has "3 runs of 2 patterns, and 1 that failed"
}

@test "IOPS 2: its database has MiB, a pattern in one word, and folders for counts" {
    database iops/version-2.sql old.db
    refused 1 "--value ost_number:/scratch/folder4=4" summarize old.db
    run eval "${output##*$'\n'}"
    has "2 runs of 1 pattern, and 1 that failed" "1:1000, 4:2000*" \
        "4 nodes, 32 procs, file-per-process, random, 1 MiB requests, 2 GiB in all, write"
}

@test "a database that is damaged or empty, or that nothing can read, is refused" {
    database iops/results.sql results.db
    head -c 3000 results.db >cut.db
    refused 1 "malformed" summarize cut.db
    python3 -c 'import sqlite3; sqlite3.connect("empty.db").execute("CREATE TABLE t (a)")'
    refused 1 "has no table with rows" summarize empty.db
    cp "$BUILD/stripecast" .
    PATH=$PWD:$PATH refused 1 "needs stripecast-monitor" summarize results.db
}

@test "JUBE: every style, with empty cells and among other tables" {
    for file in "$TOOLS"/jube/*.txt; do
        run stripecast summarize "$file"
        has "5 runs of 2 patterns, and 1 that failed" "2 nodes, 8 procs, 4 MiB requests" \
            "write 1:800, 4:2500*, 8:2600" "read 1:1100, 8:3400*"
    done
    run stripecast summarize "$TOOLS/jube/pretty.txt"
    has "passed over the tables at line 1 (no result), line 15 (no result)" "first on line 12"
    run stripecast summarize "$CASES/jube-empty-cell.txt"
    has "1 that failed" "write 1:800, 4:2500*, 8:2600" "read 1:1100, 8:3400*"
}

@test "JUBE: its database, its folder, and tables that are named for their operation" {
    mkdir -p run/000000/result
    database jube/database.sql run/000000/result/results.dat
    printf 'name,id\nstripes,1\n' >run/000000/result/about.dat
    run stripecast summarize run
    has "3 runs" "1:800, 4:2500*, 8:2600"
    printf '%s:\n| osts | bw |\n|---|---|\n| 1 | %s |\n| 4 | %s |\n\n' write_bw 100 400 read_bw 300 900 >two.txt
    run stripecast summarize two.txt
    has "write 1:100, 4:400*" "read 1:300, 4:900*"
}

@test "a second table has its own order of columns, and a mean beats a maximum" {
    printf 'osts,nodes,bw\n1,2,100\n4,2,400\n\nnodes;max_write[MiB/s];mean_write[MiB/s];osts\n8;999;200;1\n8;999;800;4\n' >two.txt
    run stripecast summarize two.txt
    has "2 nodes, write 1:100, 4:400*" "8 nodes, write 1:200, 4:800*"
}

@test "elbencho: the total of all files, the last thread, and only phases that move data" {
    run stripecast summarize "$CASES/elbencho" --path-pattern 'c{ost_number}.csv'
    has "2 runs of 1 pattern, and 0 that failed" "1:1000, 4:3200*" \
        "2 nodes, 16 procs, file-per-process, contiguous, 1 MiB requests, 8 GiB in all"
    for file in results.json results.txt; do
        runs_are '.operation, .nodes, .procs, .filestrategy, .reqsize, .totaldata, .ost_number, .bandwidth, .options' \
            '[["write",2,8,"shared-file",4194304,8589934592,4,2000,"direct"],
              ["read",2,8,"shared-file",4194304,8589934592,4,3200,"direct"]]' \
            "$TOOLS/elbencho/$file" --path-pattern 'stripes{ost_number}/*'
    done
    run stripecast summarize "$TOOLS"/elbencho/results.* --set ost_number=4
    has "2 runs of 2 patterns" "passed over 2 runs"
    sed 's|MiB/s|MB/s|' "$TOOLS/elbencho/results.txt" >base10.txt
    runs_are .bandwidth '[[1907.35],[3051.76]]' base10.txt
}

@test "elbencho: what release 3.1 wrote, in each form" {
    for form in csv json txt; do
        runs_are '.operation, .procs, .filestrategy, .reqsize, .totaldata, (.bandwidth | floor), .options' \
            '[["write",2,"file-per-process",262144,134217728,1983,"files=4"],
              ["read",2,"file-per-process",262144,134217728,18881,"files=4"],
              ["write",4,"shared-file",1048576,268435456,1057,"direct"],
              ["read",4,"shared-file",1048576,268435456,1997,"direct"]]' "$TOOLS"/elbencho/3.1/{dir,shared}.$form
    done
}

@test "h5bench: what it printed agrees with its CSV, and a slow run counts once too" {
    for file in output.csv stdout; do
        runs_are '.collective, .bandwidth, .options' \
            '[[1,0.57,"append timesteps=2"],[1,437.2,"collective_metadata=yes timesteps=2"]]' \
            "$TOOLS"/h5bench/1.6/{append,write}/$file
        runs_are '.collective, .totaldata' '[[1,512000]]' "$TOOLS/h5bench/1.6/unlimited/$file"
    done
    runs_are .bandwidth '[[0.57],[0.6],[437.2]]' "$TOOLS/h5bench/1.6"
}

@test "elbencho: options keep runs apart, a time limit does not, and a label may be the count" {
    run stripecast summarize "$TOOLS/elbencho/timed.csv" --column ost_number=label
    has "4 runs of 2 patterns" "direct 1:1000, 4:3200*" "plain 1:1500*, 4:1550" \
        "left out 1 run that wrote and read at once"
    run stripecast summarize "$TOOLS/elbencho/timed.csv" --column ost_number=label \
        --only 'direct IO=1' --column ppn=threads
    has "2 runs of 1 pattern" "1:1000, 4:3200*"
    sed '1s/^/stripe_count,/; 2,$s/^/16,/' "$CASES/elbencho/c1.csv" >added.csv
    runs_are '.ost_number, .bandwidth' '[[16,1000]]' added.csv
}

@test "fio: each form gives the bandwidth of its own Run status, with or without group_reporting" {
    local keys='.operation, .nodes, .reqsize, .totaldata, .bandwidth'
    for sample in 'all 6.08 6.09' 'group 6.09 6.06'; do
        read -r name write read <<<"$sample"
        sed '/^{/,/^}/d; /^3;/d' "$TOOLS/fio/$name.out" >normal
        grep '^3;' "$TOOLS/fio/$name.out" >terse
        for file in "$TOOLS/fio/$name.out" normal terse; do
            runs_are "$keys" "[[\"write\",1,65536,8388608,$write],[\"read\",1,65536,8388608,$read]]" "$file"
        done
        runs_are '.procs, .spatiality' '[[2,"contiguous"],[2,"random"]]' normal
        runs_are '.procs, .filestrategy, .ost_number' '[[2,"file-per-process",4],[2,"file-per-process",4]]' \
            "$TOOLS/fio/$name.out" --path-pattern 'c{ost_number}/*'
    done
}

@test "fio: clients add up, and the entry for all of them does not count again" {
    runs_are '.nodes, .procs, .totaldata, .bandwidth' '[[2,4,16777216,12.18],[2,4,16777216,12.14]]' "$TOOLS/fio/clients.json"
    runs_are '.nodes, .procs, .totaldata, .bandwidth' '[[2,4,16777216,12.17],[2,4,16777216,12.12]]' "$TOOLS/fio/clients.normal"
    runs_are '.totaldata, .bandwidth' '[[16777216,12.16],[16777216,12.11]]' "$TOOLS/fio/clients.terse"
}

@test "fio: appended runs stay apart, and interim reports are no runs" {
    runs_are '.procs, .bandwidth' '[[2,6.08],[2,8.11]]' "$TOOLS/fio/appended.terse"
    runs_are '.procs, .bandwidth' '[[null,6.09],[null,8.11]]' "$TOOLS/fio/appended5.terse"
    cat "$TOOLS"/fio/{all,group}.out >both
    runs_are .bandwidth '[[6.08],[6.09],[6.09],[6.06]]' both
    sed -i '/^{/,/^}/d' both
    runs_are .bandwidth '[[6.08],[6.09],[6.09],[6.06]]' both
    runs_are '.filestrategy, .totaldata, .bandwidth' '[["shared-file",8388608,6.02]]' "$TOOLS/fio/interval.out"
    sed '/^{/,/^}/d' "$TOOLS/fio/interval.out" >normal
    runs_are '.totaldata, .bandwidth' '[[null,6.02]]' normal
}

@test "fio: verifying reads, and failed and cut runs give no result" {
    runs_are '.operation, .options' '[["write","verify=crc32c rate=8m"]]' "$TOOLS/fio/verify.json"
    refused 1 "every run in it failed" summarize "$TOOLS/fio/full.json" --set ost_number=1
    head -n 40 "$TOOLS/fio/verify.json" >cut.json
    refused 1 "cut or garbled" summarize cut.json --set ost_number=1
    head -n 40 "$TOOLS/fio/clients.normal" >cut.txt
    refused 1 "cut or garbled" summarize cut.txt --set ost_number=1
}

@test "fio: a job that wrote and read is a run of each, apart from those that did one" {
    runs_are '.operation, .bandwidth, .options' "$(jq -c '.jobs[0] | [("write", "read") as $operation |
        [$operation, (.[$operation] | .io_bytes / 1048576 / .runtime * 100000 | round / 100), "mixed"]]' "$TOOLS/fio/mixed.json")" "$TOOLS/fio/mixed.json"
}

@test "fio: jobs with different requests have no one size" {
    jq '.jobs += [.jobs[0] | .["job options"].bs = "8k"]' "$TOOLS/fio/verify.json" >two.json
    runs_are .reqsize '[[null]]' two.json
}

@test "fio: of terse reports on one run, the last counts" {
    runs_are '.procs, .bandwidth' '[[2,4]]' "$TOOLS/fio/interval.terse"
    runs_are .totaldata '[[2097152],[4194304],[8388608]]' "$TOOLS/fio/sizes.terse"
}

@test "output that a ticket quotes or indents gives the same runs" {
    for file in elbencho/results.txt fio/group.out h5bench/script/storage/3f2a9c1e/stdout; do
        sed '/^{/,/^}/d; /^3;fio/d' "$TOOLS/$file" >plain.txt
        stripecast import - --set ost_number=4 <plain.txt >expected
        for quote in '> ' '    ' $'\t'; do
            sed "s/^/$quote/" plain.txt | stripecast import - --set ost_number=4 | cmp - expected
        done
    done
}

@test "--column takes the tool's own name for a result" {
    run stripecast summarize "$CASES/elbencho" --path-pattern 'c{ost_number}.csv' --column 'bandwidth=MiB/s [last]'
    [[ $status == 0 && $output != *"no column"* ]]
    printf '%s\n' 'ranks, 16,' 'raw rate, 105.5, MB/s' 'observed rate, 87.5, MB/s' >run.csv
    runs_are .bandwidth '[[105.5]]' run.csv --column 'bandwidth=raw rate'
}

@test "JUBE: tables with names and speeds of their own are not pooled" {
    printf '%s:\n| stripes | bw |\n|---|---|\n| 1 | %s |\n| 4 | %s |\n\n' posix 100 300 mpiio 1500 900 >result.txt
    stripecast import result.txt -o runs.csv
    for file in result.txt runs.csv; do
        run stripecast summarize "$file"
        has "table:posix 1:100, 4:300*" "table:mpiio 1:1500*, 4:900"
    done
}

@test "a dotted heading names its operation at any depth, and no setting by a loose name" {
    printf '%s\n' params.stripe_count,mem.total,cpu.cores,results.write.bw_mib,results.read.bw_mib 4,64G,48,100,200 >runs.csv
    runs_are '.operation, .totaldata, .procs, .bandwidth' '[["write",null,null,100],["read",null,null,200]]' runs.csv
}

@test "a table that pandas printed has its index passed over" {
    printf '%s\n' '   nodes  stripe_count  bandwidth' '0      2             1      100.0' '1      2             4      300.0' >runs.txt
    runs_are '.nodes, .ost_number, .bandwidth' '[[2,1,100],[2,4,300]]' runs.txt
}

@test "results are found under the names that people give them" {
    for names in 'wr_bw_avg[MiB/s],rd_bw_avg[MiB/s]' metrics.bwMiB_write,metrics.bwMiB_read; do
        printf '%s\n' "vars.requests_mb,vars.spatiality,vars.ost_number,$names" 8,cont,4,100,200 >runs.csv
        runs_are '.operation, .reqsize, .bandwidth' '[["write",8388608,100],["read",8388608,200]]' runs.csv
    done
    printf '%s\n' totaldata,stripe_count,requests,write_time,read_time 1G,4,77,2,4 >runs.csv
    runs_are '.operation, .reqsize, .bandwidth' '[["write",null,512],["read",null,256]]' runs.csv
    printf '%s\n' 'totaldata,stripe_count,time_max[s],time_avg[s]' 1G,4,4,2 >runs.csv
    runs_are .bandwidth '[[512]]' runs.csv
}

@test "fio: JSON with a number past 64 bits, and reports that jq joined into a list" {
    sed 's/"error" : 0/"min" : 18446744073709551615, &/' "$TOOLS/fio/verify.json" >large.json
    runs_are .bandwidth '[[8.11]]' large.json
    jq -s . "$TOOLS"/fio/{verify,mixed}.json >list.json
    runs_are .operation '[["write"],["write"],["read"]]' list.json
}

@test "IOPS 1: its CSV has the tested path in place of a count" {
    printf '%s\n' access,bw,iops,latency,block,xfer,open,wr/rd,close,total,iter,Path,nodes,tasks,clients_per_node,blocksize,aggregate_filesize \
        write,{1000.5,2000.5},1000,0.01,1048576,1024.00,0.01,8.1,0.01,8.2,0,/beegfs2/ior_N/test.ior,2,8,4,1073741824,8589934592 |
        sed '2s/_N/_1/; 3s/_N/_4/' >old.csv
    refused 1 "--value ost_number:/beegfs2/ior_4/test.ior=4" summarize old.csv
    run eval "${output##*$'\n'}"
    has "2 nodes, 8 procs, 1 MiB requests, 8 GiB in all, write 1:1000, 4:2000*"
}

@test "fio 2 counts KiB in io_bytes, and writes MB for MiB" {
    echo '{"fio version": "fio-2.2.10", "jobs": [{"groupid": 0, "write": {"io_bytes": 1048576, "runtime": 2000}}]}' >old.json
    runs_are '.procs, .reqsize, .totaldata, .bandwidth' '[[null,null,1073741824,512]]' old.json
    printf '%s\n' 'w: (g=0): rw=write, bs=1M-1M/1M-1M/1M-1M, ioengine=sync, iodepth=1' \
        'w: (groupid=0, jobs=2): err= 0: pid=7: Mon Jan  5 10:00:00 2026' \
        '  write: io=1024.0MB, bw=524288KB/s, iops=512, runt=  2000msec' \
        'Run status group 0 (all jobs):' >old.txt
    runs_are '.procs, .reqsize, .totaldata, .bandwidth' '[[2,1048576,1073741824,512]]' old.txt
}

@test "h5bench: the observed rate in binary units, once for a run, with its configuration" {
    run stripecast summarize "$CASES/h5bench" --path-pattern 'c{ost_number}.csv'
    has "32 procs, 40 GiB in all, write, hdf5, collective 1:800, 4:3200*"
    for path in script script/storage/3f2a9c1e/stdout; do
        runs_are '.procs, .filestrategy, .collective, .totaldata, .ost_number, .stripe_size, .bandwidth' \
            '[[32,"shared-file",1,42949672960,8,4194304,3200]]' "$TOOLS/h5bench/$path"
    done
    runs_are .ost_number '[[2]]' "$TOOLS/h5bench/script" --set ost_number=2
    runs_are '.procs, .collective, .totaldata, .bandwidth' '[[16,0,21474836480,2048]]' "$TOOLS/h5bench/version-1.2.csv"
    cp -r "$TOOLS/h5bench/script" .
    sed 's/"8"/"16"/' script/setup.json >script/other.json
    refused 1 "h5bench does not record the stripe count" summarize script
}

@test "a job's log that repeats the results neither refuses nor replaces them" {
    mkdir out
    cp "$TOOLS/elbencho/results.txt" out/a-job.log
    cp "$TOOLS/elbencho/results.json" out/c4.json
    run stripecast summarize out --path-pattern 'c{ost_number}.json'
    has "a-job.log: --path-pattern does not match it" "2 runs of 2 patterns" "4:2000"
}
