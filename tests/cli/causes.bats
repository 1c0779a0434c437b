#!/usr/bin/env bats
# Each rule fires first where its cause is, and stays silent on a near miss.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

PLANTED=$ROOT/tests/fixtures/causes

# A small file for each rank, whose layouts show that there are 248 targets.
MANY_TARGETS=(targets=248 file=/scratch/logs/l each=1 bytes=1G seconds=0.01 layout=-1:1)

# causes_are 'CODE...' LOG [FLAG...]: exactly these, in this order. It leaves answer.json.
causes_are() {
    stripecast advise -q "${@:2}" --format json >answer.json
    holds "[.causes[].code] | join(\" \") == \"$1\"" <answer.json
    holds 'all(.causes[]; 0 <= .seconds_low and .seconds_low <= .seconds_high)' <answer.json
}

# made 'CODE...' KEY=VALUE...: the causes of a made-up log.
made() {
    make-log job.darshan file=/scratch/run/f "${@:2}"
    causes_are "$1" job.darshan
}

# planted CODE: it is the only cause of its recorded job, and the mended job has none.
planted() {
    local flags=(--nodes 4)
    [[ $1 != python_imports ]] || flags=()
    causes_are "" "$PLANTED/$1-after.darshan" "${flags[@]}"
    causes_are "$1" "$PLANTED/$1.darshan" "${flags[@]}"
}

evidence_has() {
    output=$(jq -r '.causes[0].evidence' answer.json)
    has "$@"
}

@test "healthy recorded jobs have nothing to fix" {
    for name in own_files collective shared independent stream read cached_read; do
        causes_are "" "$PLANTED/healthy_$name.darshan" --nodes 4
    done
}

@test "independent_io: small or scattered calls, but not large ones or a little metadata" {
    planted independent_io
    job=(procs=512 independent=1 strided=1 unaligned=1 layout=-1:8 seconds=200)
    made independent_io "${job[@]}" bytes=4G request=8K
    made independent_io "${job[@]}" bytes=16G request=256K
    evidence_has "65,536 scattered writes of 256 KiB"
    made "" "${job[@]}" bytes=256G request=64M
    job=(procs=512 request=32M piece=1M aggregators=16 layout=-1:16 seconds=100)
    made independent_io "${job[@]}" small=500000
    made "" "${job[@]}" small=5000
}

@test "data_sieving: far more moves than was asked for, but reading a little more is fine" {
    planted data_sieving
    job=(procs=64 independent=1 read=1 piece=4M layout=-1:16)
    made data_sieving "${job[@]}" moved=256G
    made "" "${job[@]}" moved=32G
}

@test "sparse_writes: holes that are filled or left, but not a few of them" {
    planted sparse_writes
    job=(procs=64 aggregators=8 layout=-1:8)
    made sparse_writes "${job[@]}" bytes=1G piece=256 strided=1 extent=64G
    made "" "${job[@]}" moved=17G
}

@test "collective_overhead: the time is above the file system, but not a part of it" {
    planted collective_overhead
    job=(procs=512 bytes=512G aggregators=8 layout=-1:8 seconds=900)
    made collective_overhead "${job[@]}" below=100
    made "" "${job[@]}" below=700
    # As long in the slowest aggregator, but the rounds wait for uneven ones in turn.
    made collective_overhead "${job[@]}" below=450
    made "" "${job[@]}" below=150 slow=3
}

@test "few_writers: thousands of ranks on 4 aggregators, but not one for each node" {
    planted few_writers
    job=(procs=4096 bytes=512G request=16M piece=1M seconds=900)
    made few_writers "${job[@]}" aggregators=4
    made few_writers "${job[@]}" aggregators=4 layout=-1:4 below=250
    made "" "${job[@]}" aggregators=64
}

@test "misaligned: writes that share stripes, but not large ones or those that may fit a stripe" {
    planted misaligned
    job=(procs=64 strided=1 unaligned=1 layout=-1:16)
    made misaligned "${job[@]}" request=1000000
    made "" "${job[@]}" request=100000000
    made "" procs=64 strided=1 unaligned=0.75 type=ceph
    made misaligned procs=64 strided=1 unaligned=0.75 type=gpfs
}

@test "random_access: small requests in no order, but not large ones" {
    planted random_access
    job=(procs=256 read=1 random=1 layout=-1:16)
    made random_access "${job[@]}" bytes=256M request=1K seconds=3 run=4
    made "" "${job[@]}" request=4M
}

@test "tiny_requests: IOR's transfers of 1 KiB, in any order, and nothing besides" {
    planted tiny_requests
    job=(procs=256 bytes=256M request=1K unaligned=1 layout=-1:1 run=170)
    made tiny_requests "${job[@]}" seconds=20
    made tiny_requests "${job[@]}" read=1 seconds=0.6 run=2
    made tiny_requests "${job[@]}" read=1 strided=1
    for order in strided=0 strided=1 random=1; do
        made tiny_requests "${job[@]}" syncs=1024 $order
        evidence_has "a sync after each"
    done
    made "" "${job[@]}" request=1M unaligned=0 syncs=1 seconds=1.5 run=3
}

@test "calls are not blamed where the job fills the file system" {
    job=(procs=2048 each=1 bytes=1T run=500)
    made tiny_requests "${job[@]}" request=8191 seconds=400
    made "" "${job[@]}" request=8191 seconds=20
    made "" "${job[@]}" request=512K random=1 seconds=20
    made "" "${job[@]}" request=4M syncs=128 seconds=20
}

@test "redundant_reads: all ranks read everything, but a few epochs are meant" {
    planted redundant_reads
    made redundant_reads procs=512 read=1 bytes=512G extent=1G layout=-1:16
    made "" procs=512 read=1 bytes=512G extent=128G layout=-1:16
}

@test "frequent_sync: after each request, but not after each checkpoint" {
    planted frequent_sync
    made frequent_sync each=1 syncs=1024
    made "" each=1 syncs=20
}

@test "stdio: data in calls of a few bytes" {
    planted stdio
}

@test "rank_imbalance: one rank writes fill values, even if it is not the slowest" {
    planted rank_imbalance
    job=(procs=1024 bytes=32G aggregators=32 layout=-1:32 seconds=80)
    made rank_imbalance "${job[@]}" fill=32G
    evidence_has "One rank writes 32.03 GiB" "32 MiB each"
    made "" "${job[@]}" fill=32M
}

@test "slow_target names its target, and noise among many targets names none" {
    job=(procs=496 each=1 bytes=496G seconds=10 run=200 layout=-1:1)
    made slow_target "${job[@]}" targets=62 slow_every=62 slow=10 noise=0.02
    evidence_has "8 files on target 0 (OST0000)" "10.0 times"
    made "" "${job[@]}" targets=62 slow_every=62 slow=2
    for noise in 0.02 0.05 0.1 0.2; do
        made "" "${job[@]}" targets=248 noise=$noise
        holds 'all(.findings[]; .code != "slow_target")' <answer.json
    done
}

@test "stragglers: one slow process, where its target serves the others well" {
    job=(procs=496 each=1 bytes=496G seconds=10 run=200 layout=-1:1 targets=62)
    made stragglers "${job[@]}" slow=10
    made "" "${job[@]}" slow=3
}

@test "single_process: one of many ranks writes, but a serial job has no choice" {
    planted single_process
    made "" procs=1 command="python train.py" each=1 read=1 request=128K seconds=60
    mkdir job
    make-log job/0.darshan id=7 procs=1 run=100 file=/scratch/run/checkpoint seconds=60
    for worker in 1 2 3 4; do
        make-log job/$worker.darshan id=7 procs=1 run=100 file=/scratch/data/$worker read=1 bytes=1G seconds=5
    done
    causes_are "" job
}

@test "many_files: a file for each request, but not one for each rank" {
    planted many_files
    made "" procs=1024 each=1 bytes=1T meta=1
}

@test "metadata: a file opened for each request, and its requests are not blamed" {
    planted metadata
    made metadata procs=64 read=1 bytes=1G request=16K strided=1 opens=1024 seconds=20 meta=20
    holds '.causes[0] | .seconds_high > 40 and (.remedy | contains("run again") | not)' <answer.json
    made metadata procs=64 bytes=1G seconds=1 meta=30 run=100
    holds '.causes[0] | .seconds_high <= 31 and (.remedy | contains("run again"))' <answer.json
    made "" procs=64 opens=20 meta=2
}

@test "python_imports: one cause for all folders of modules" {
    planted python_imports
    holds '.causes[0].file_count > 800' <answer.json
    # The searches that fail are not in the log, but they fit in the run.
    holds '.causes[0].seconds_high > 3 * .job.io_time_s and .causes[0].seconds_high <= .job.run_time_s' <answer.json
}

@test "one_stripe and few_stripes: a large shared file, but not one that is striped well" {
    made one_stripe procs=64 layout=-1:1
    made "" procs=64 layout=-1:1 bytes=32M seconds=2 run=3
    made few_stripes procs=4096 bytes=512G request=16M piece=1M aggregators=4 layout=-1:4 "${MANY_TARGETS[@]}"
    made "" procs=512 bytes=256G request=64M layout=-1:64 seconds=12 run=15 "${MANY_TARGETS[@]}"
    stripecast train -q "$ROOT/examples/cephfs-sweep.csv" --folds 2 -o model >/dev/null
    causes_are few_stripes "$PLANTED/one_stripe.darshan" -m model --nodes 4 --targets 8 --current 1
    causes_are "" "$PLANTED/one_stripe.darshan" -m model --nodes 4 --targets 8 --current 8
}

@test "few_stripes: thousands of ranks on 4 stripes, unless there are known to be no more targets" {
    job=(bytes=512G request=16M layout=-1:4 seconds=400 run=500)
    made few_stripes procs=4096 "${job[@]}"
    holds '.causes[0].remedy | contains("Try 8 targets instead of 4") and contains("is not known")' <answer.json
    causes_are "" job.darshan --targets 4
    causes_are few_stripes job.darshan --targets 64
    made "" procs=256 "${job[@]}"
}

@test "many_stripes: a model measured fewer as faster, but not as merely as fast" {
    for peak in 100 400; do
        echo "nodes,procs,filestrategy,totaldata,operation,ost_number,bandwidth" >"$peak.csv"
        for nodes in 2 4 8; do
            for count in 1:50 4:$peak 16:100 32:100; do
                echo "$nodes,16,shared,16G,write,${count/:/,}"{.0,.1,.2} | tr ' ' '\n'
            done
        done >>"$peak.csv"
        stripecast train -q "$peak.csv" --folds 2 -o "$peak.model" >/dev/null
    done
    make-log job.darshan file=/scratch/run/f layout=-1:32
    causes_are many_stripes job.darshan -m 400.model --nodes 4
    causes_are "" job.darshan -m 100.model --nodes 4
}

@test "cached: a speed of memory is a finding, and nothing is concluded from it" {
    made "" procs=64 read=1 bytes=1T layout=-1:1 seconds=2 run=3
    holds 'any(.findings[]; .code == "cached")' <answer.json
    made one_stripe procs=64 read=1 bytes=1T layout=-1:1 seconds=900
    holds 'all(.findings[]; .code != "cached")' <answer.json
}

@test "a partial log says so, and still shows the causes that it has" {
    made "" partial=1 each=1
    holds 'any(.findings[]; .code == "partial")' <answer.json
    made tiny_requests partial=1 each=1 request=100
}

@test "the public tickets get the cause that their fix or their author shows" {
    needs_public_data
    cd "$PUBLIC" || return
    while read -r log code; do
        stripecast advise -q "$log.darshan" --format json | holds ".causes[0].code == $code"
    done <<END
darshan-tickets/cori-e2e-before "sparse_writes"
darshan-tickets/cori-e2e-after null
darshan-tickets/cori-openpmd-before "independent_io"
darshan-tickets/cori-openpmd-after "one_stripe"
darshan-tickets/cori-ior-64 "one_stripe"
darshan-tickets/polaris-sieving "data_sieving"
darshan-tickets/polaris-pnetcdf "collective_overhead"
darshan-tickets/polaris-dlio-partial null
darshan/sample-badost "slow_target"
darshan/sample-goodost null
END
    stripecast advise -q darshan/sample-badost.darshan --format json |
        holds '.causes[0].evidence | contains("target 14 (OST000e)")'
}
