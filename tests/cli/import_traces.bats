#!/usr/bin/env bats
# `forecast import` from heat maps and from monitoring data.
# shellcheck source=tests/cli/collector.bash
source "$BATS_TEST_DIRNAME/collector.bash"

POLLS=$BATS_TEST_DIRNAME/../fixtures/polls

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    HOME=$PWD
}

# cells COLUMN [TABLE]
cells() {
    awk -F, -v name="$1" 'NR == 1 { while ($++n != name); next } { print $n == "" ? "-" : $n }' \
        "${2:-traces/jobs.csv}" | xargs
}

bytes_of() {
    awk -F, -v job="$1" 'NR > 1 && (job == "" || $2 == job) { sum += $4 } END { printf "%.0f", sum }' \
        "${2:-traces}/transfers.csv"
}

# dump OST ID=WRITTEN[/READ]...
dump() {
    printf '%s\n' "obdfilter.fs-OST000$1.job_stats=" job_stats:
    for entry in "${@:2}"; do
        local bytes=${entry##*=}/0
        printf '%s\n' "- job_id: ${entry%=*}" "  snapshot_time: 1700000000" \
            "  read_bytes: { samples: 1, unit: bytes, min: 0, max: 0, sum: $(cut -d/ -f2 <<<"$bytes") }" \
            "  write_bytes: { samples: 1, unit: bytes, min: 1, max: 1, sum: ${bytes%%/*} }"
    done
}

@test "heat maps give the bytes of POSIX once, in bins that teach no shorter step" {
    local tickets=${STRIPECAST_PUBLIC_DATA:-}/darshan-tickets
    [[ -d $tickets ]] || skip "STRIPECAST_PUBLIC_DATA is not set"
    stripecast forecast import "$tickets" -q --format json |
        holds '.jobs == 7 and .skipped == 1 and .resolution_s == 6.4'
    same "$(bytes_of 66168349)" $((167784116 + 5102))
    grep -q '19789,.*,both,mpiio' traces/jobs.csv
    stripecast forecast import "$tickets/cori-openpmd-after.darshan" -q -o one
    same "$(cells end_s one/jobs.csv) $(cells application one/jobs.csv)" "741.000000 h5bench_openpmd_write"
    refused 1 "bins of up to 6.4 s" forecast train one --step 1 -o model
    stripecast forecast train traces --step 6.4 --epochs 1 -q -o model
    refused 1 "cannot rank settings" forecast tune -m model --idle
}

@test "jobs on different file systems are all taken, but share no experiment" {
    mkdir logs
    make-log logs/1.darshan procs=1 id=1 run=8 file=/scratch/a bytes=4M request=1M seconds=8 traced=1
    make-log logs/2.darshan procs=1 id=2 run=8 file=/home/b bytes=4M request=1M seconds=8 traced=1
    make-log logs/3.darshan procs=1 id=3 run=8 file=/scratch/c bytes=4M request=1M seconds=8 traced=1
    run stripecast forecast import logs
    has "several file systems" "--dir"
    same "$(cells job), $(cells experiment)" "2 1 3, 1 2 2"
    stripecast forecast import logs --dir / -q -o one
    same "$(cells experiment one/jobs.csv)" "1 1 1"
}

@test "the logs of a job's processes are one job" {
    mkdir logs
    for rank in 1 2 3; do
        make-log "logs/$rank.darshan" procs=1 id=7 run=8 file="/lustre/out$rank" bytes=4M request=1M seconds=8 traced=1
    done
    stripecast forecast import logs -q --format json | holds '.logs == 3 and .jobs == 1 and .requests == 12'
    same "$(cells procs) $(cells stripe_count)" "3 -"
}

@test "real polls of job_stats give each job's bytes and targets" {
    stripecast forecast import "$POLLS"/slurm-job-id/*.txt --interval 2s -q
    same "$(cells job) $(cells operation)" "4101 4102 4104 4103 write write write read"
    same "$(bytes_of 4101) $(bytes_of 4103) $(bytes_of 4104)" "100663296 100663296 25165824"
    same "$(cells targets) $(cells procs)" "1+2+3+4 6 0+1+2+3+4+5+6+7 6+7 - - - -"
    stripecast forecast train traces --step 2 --epochs 1 -q -o model
    stripecast forecast predict -m model traces -q --format json | holds '.forecasts | length == 64'
}

@test "dumps go by the times in their names, and a missed poll gives no samples" {
    mkdir dumps
    dump 1 dd.1000=0 >dumps/1700000000.oss1
    dump 1 dd.1000=1000/1000 >dumps/1700000061.oss1
    dump 1 dd.1000=2000/2000 >dumps/2023-11-14T22:15:20Z.oss1
    dump 1 dd.1000=3000/3000 '=a,b"=5' >dumps/stats-1700000180
    dump 1 dd.1000=4000/4000 '=a,b"=5' >dumps/stats-1700000360
    stripecast forecast import dumps -q
    same "$(cells job) $(cells application) $(cells operation) $(cells resolution_s)" "dd.1000 _a_b_ dd - both write 60 60"
    same "$(cells end_s traces/transfers.csv)" "60.000000 120.000000 180.000000 360.000000 180.000000"
    run stripecast forecast train traces --step 60 --epochs 1 -o model
    has "3 steps give no samples"
    dump 1 1=0 >a
    dump 1 1=5 >b
    touch -r a b
    refused 1 "--interval" forecast import a b -o other
    refused 1 "two sources" forecast import a "$POLLS/../dumps/ldms.csv" -o other
    refused 1 "no job's bytes" forecast import "$POLLS/../dumps/ceph-query-range.json" -o other
    refused 1 "between two readings" forecast import a -o other
    [[ ! -e other ]]
}

@test "answers of Prometheus for reads and for writes are joined" {
    for operation in read write; do
        jq -n --arg name "lustre_job_${operation}_bytes_total" '{status: "success", data: {resultType: "matrix", result: [
            {metric: {__name__: $name, component: "ost", target: "fs-OST0002", jobid: "71", instance: "oss1"},
             values: [range(4) | [1700000000 + 30 * ., "\(500 + 1000 * .)"]]}]}}' >"$operation.json"
    done
    cp write.json again.json
    stripecast forecast import read.json write.json again.json -q
    same "$(cells bytes traces/transfers.csv) $(cells targets) $(cells resolution_s)" "2000 2000 2000 2 30"
}

@test "calls from LDMS count once, and train a model that knows no layout" {
    {
        echo '#module,uid,file,job_id,op,seg:len,seg:timestamp'
        for second in {10..49}; do
            for module in POSIX MPIIO; do echo "$module,2001,N/A,$((70 + second % 2)),write,1048576,17000000$second.5"; done
        done
    } >calls.csv
    cp calls.csv copy.csv
    stripecast forecast import calls.csv copy.csv --interval 2s -q
    same "$(bytes_of 70) $(bytes_of 71) $(cells stripe_count) $(cells targets)" "$((20 << 20)) $((20 << 20)) - - - -"
    stripecast forecast train traces --step 2 --epochs 1 -q -o model
    stripecast forecast predict -m model traces -q --format json | holds '.forecasts | all(.mib_s > 0.4 and .mib_s < 0.6)'
    refused 1 "no stripe counts" forecast tune -m model
}

@test "the monitor's store gives the bytes, and its finished jobs the settings" {
    [[ -x $BUILD/stripecast-monitor ]] || skip "stripecast-monitor is not built"
    mkdir recording logs
    for poll in 0 1 2; do
        dump 1 "71:1000:a=$((poll * 100))" "71:1000:b=$((poll * 20))" "72:1000:a=0/$((poll * 7))" >"recording/$((1700000000 + 60 * poll))"
    done
    collect --recording recording
    stripecast forecast import state -q -o bare
    same "$(cells procs bare/jobs.csv)" "- -"
    job_log logs/a.darshan 71 0 procs=8 command=/bin/model
    touch -d '1 hour ago' logs/a.darshan
    collect --logs logs --keep-load 100000d
    stripecast forecast import state -q
    same "$(cells job) $(bytes_of 71) $(bytes_of 72) $(cells procs) $(cells application)" "71 72 240 14 8 - model -"
    stripecast monitor export --load --state state --format json | holds '.entries | map(.write_bytes) | add == 240'
}
