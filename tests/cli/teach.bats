#!/usr/bin/env bats
# Learning from finished jobs: train, recurring jobs, and monitor retrain.
# shellcheck disable=SC2016,SC2030,SC2031,SC2119 # the jobs expand them; bats calls setup in each test's subshell
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"
# shellcheck source=tests/cli/service.bash
source "$BATS_TEST_DIRNAME/service.bash"

setup_file() {
    train_simulated
}

setup() {
    [[ -x $BUILD/stripecast-monitor ]] || skip "stripecast-monitor is not built"
    use_stand_ins
    mkdir logs
    cp "$SIMULATED" site.model
    printf '%s\n' '[scratch]' 'model = site.model' "path = $PWD" 'type = lustre' 'targets = 0-7' \
        "monitor_state = $PWD/monitor" >stripecast.conf
    JOB=(--nodes 2 --procs 8 --filestrategy shared-file --reqsize 1M --totaldata 16G --operation write)
    RUN=(stripecast run --timeout 30s)
    printf '#!/bin/sh\nshift $(($# - 1))\necho "ran $1"\n' >srun
    chmod +x srun
}

teardown() {
    clean_up_service
}

# job NAME DAYS_AGO KEY=VALUE...: a log of 8 processes, which write 16 GiB to one stripe at 100 MiB/s.
job() {
    make-log "logs/$1-$2.darshan" procs=8 run=400 user="$EUID" id=$((1000 + $2)) command="/opt/$1 input" \
        start=$(($(date +%s) - 1000000000 - $2 * 86400)) \
        file="$PWD/dir/out" bytes=16G request=1M seconds=163.84 layout=-1:1 "${@:3}"
    touch -d '1 hour ago' "logs/$1-$2.darshan"
}

collect() {
    printf '%s\n' 'JobIDRaw|NNodes|NTasks' {1001,1002,1200}'|2|8' >sacct.txt
    stripecast monitor collect -q --once --logs logs --sacct sacct.txt
}

# finished SHARE: 30 days of five applications, which get that share of what the calibration says.
finished() {
    awk -v share="$1" -v now="$(date +%s)" 'BEGIN {
        print "time,application,nodes,procs,filestrategy,reqsize,totaldata,operation,ost_number,bandwidth"
        for (day = 30; day > 0; day--) for (a = 1; a <= 5; a++)
            printf "%d,app%d,2,8,shared,1M,16G,write,%d,%f\n", now - day * 86400 + a, a, 1 + a % 2,
                100 * (1 + a % 2) * share * (1 + ((day * 7 + a * 3) % 5 - 2) / 50)
    }' >finished.csv
    stripecast monitor collect -q --runs finished.csv
}

speed_at_one() {
    stripecast advise "${JOB[@]}" --format json | jq '.advice[0].curve[0].mib_s | round'
}

@test "logs alone give the rule's counts with their own speed, and say so" {
    for day in 1 2 3; do job app $day; done
    job syncing 1 seconds=1600 syncs=2048
    job cached 1 seconds=0.01
    echo junk >logs/bad.darshan
    printf '%s\n' job,nodes 1,2 >logs/jobs.csv
    run stripecast train logs --ppn 4 --targets 8 -o jobs.model
    has "skipped logs/bad.darshan" "The rule for 8 targets" "3 finished runs of 1 application" "change no advice"
    count=$(STRIPECAST_CONF=/dev/null stripecast advise --targets 8 "${JOB[@]}" --format json | jq '.advice[0].count')
    stripecast advise -m jobs.model "${JOB[@]}" --format json |
        holds ".advice[0] | .count == $count and (.in_range | not) and .compared_by_jobs == null and
            all(.curve[]; .basis == \"rule\" and 3 * .low < .high) and (.curve[0].mib_s | round) == 100"
    run stripecast advise -m jobs.model "${JOB[@]}" --explain
    has "by rule, about" "set only the speed" "There is no calibration"
    refused 1 "a classifier knows no bandwidths" train logs --algorithm rf -o forest.model
    refused 1 "no finished job teaches anything" train logs/cached-1.darshan -o none.model
}

@test "logs of two file systems are not mixed unasked" {
    rm stripecast.conf
    for mount in scratch work; do
        make-log logs/$mount.darshan procs=8 run=400 type=$'lustre\t/work\nlustre' command=$mount \
            file=/$mount/out bytes=16G request=1M seconds=160 layout=-1:1
    done
    refused 1 "two file systems" train logs -o jobs.model
    stripecast train logs --mix -o jobs.model --format json | holds '.production.runs == 2'
}

@test "the store, its database and its export teach alike, and are never taken for benchmarks" {
    finished 0.5
    awk 'BEGIN { print "nodes,ost_number,bandwidth"; for (n = 1; n <= 4; n++) for (c = 1; c <= 8; c *= 2) print n "," c "," 100 * c }' >runs.csv
    stripecast monitor export >export.csv
    cat <(echo "Last month") export.csv >titled.csv
    for source in monitor monitor/monitor.db export.csv titled.csv --finished=finished.csv; do
        stripecast train runs.csv "$source" -o taught.model --format json |
            holds '.runs == 16 and .production.runs == 150 and .production.applications == 5'
        stripecast advise -m taught.model --nodes 2 --format json |
            holds '.advice[0] | .count == 8 and 47 < .curve[0].mib_s and .curve[0].mib_s < 53 and .basis == "predicted"'
    done
    refused 1 "these are finished jobs" evaluate export.csv
    refused 1 "these are finished jobs" train - -o piped.model <export.csv
    refused 1 "would overwrite" train monitor -o monitor/monitor.db
    echo junk >monitor/monitor.db
    refused 1 "its export failed" train monitor -o taught.model
}

@test "a recurring job needs no log and no flags" {
    job app 2 && job app 1 && collect
    run "${RUN[@]}" --dir dir -- ./srun -N 2 -n 8 ./app
    has "set 4 targets" "going by app's run of" "8 processes on 2 nodes (" "ran ./app"
    [[ ${#lines[@]} == 2 ]]
    SLURM_JOB_NUM_NODES=4 SLURM_NTASKS=16 run "${RUN[@]}" -- ./srun app
    has "set 8 targets" "scaled, in $PWD/dir"
    run "${RUN[@]}" --dir dir "${JOB[@]}" --reqsize 64K -- ./srun app
    has "set 2 targets"
    [[ $output != *going* && -z $(ls -A dir) ]]
    stripecast advise --app ./app --format json |
        holds '.advice[0].count == 4 and (.history | .verdict == "change" and .count == 1 and .low < 100 and 100 < .high)'
    stripecast advise --app app --format json | holds '.advice[0] | (.seconds.alone | .low < .expected and .expected < .high) and
        (.current.seconds.alone.expected / .seconds.alone.expected | round) == 4 and
        (.pattern.totaldata / 1048576 / .current.seconds.alone.expected | . > 90 and . < 110)'
    run stripecast advise --app app
    has "then got 100 MiB/s (measured)" "its next run gets" "Use 4 targets instead of 1"
    refused 1 "no run of yours of other is known" advise --app other
    run ldd "$BUILD/stripecast"
    [[ $output != *@(sqlite|curl)* ]]
}

@test "a history without nodes gets no count that contradicts its verdict" {
    job app 3 && collect
    stripecast train -q logs --ppn 4 --targets 8 -o site.model
    run stripecast advise --app app
    has "Try more stripes" "--nodes"
    [[ $output != *"Use 1 target"* ]]
}

@test "a history leaves alone what its log leaves alone" {
    job small 1 bytes=4M each=1 request=64K seconds=100
    job brief 1 seconds=0.5
    job opening 1 meta=2000 seconds=20
    job wide 1 layout=-1:4 seconds=41
    collect
    for app in small brief opening wide; do
        by_log=$("${RUN[@]}" -n --dir dir --nodes 2 --like "logs/$app-1.darshan" -- true 2>&1 | tail -1)
        by_history=$("${RUN[@]}" -n --dir dir -- ./srun $app 2>&1)
        [[ $by_history == "${by_log% (*}, going by"* && ($app == wide || $by_history == *kept*) ]]
    done
    stripecast advise --app small --format json | holds '.advice == [] and .history.verdict == "not_striping"'
}

@test "a missing, stale, damaged or ambiguous history changes nothing, and the job runs" {
    job app 1 && job old 200 && collect
    for case in "new:no run of yours of new" "old:more than 180 days" "wrap.sh:a shell script"; do
        run "${RUN[@]}" --dir dir -- ./srun "${case%%:*}"
        has "no layout or hints were set" "${case#*:}" "ran ${case%%:*}"
    done
    file=$(grep -l '"app"' monitor/history/*/*)
    truncate -s 100 "$file"
    run "${RUN[@]}" --dir dir -- ./srun app
    has "is damaged" "ran app"
    rm "$file" && mkfifo "$file"
    run "${RUN[@]}" --dir dir -- ./srun app
    has "no regular file" "ran app"
}

@test "a history comes through the service, which cannot hold the job up" {
    job app 1 && collect
    prepare_service
    echo "service = $SOCKET" >>stripecast.conf
    start_service
    export STRIPECAST_MONITOR_STATE=$PWD/absent
    run "${RUN[@]}" --dir dir -- ./srun app
    has "set 4 targets" "going by app's run" "(lease"
    kill -STOP "$SERVICE_PID"
    run timeout 20 stripecast run --dir dir -- ./srun app
    has "no layout or hints were set" "ran app"
}

@test "retrain replaces the model only with a better one, and the service takes it" {
    finished 0.5
    prepare_service
    echo "service = $SOCKET" >>stripecast.conf
    start_service
    run stripecast monitor retrain --dry-run
    has "off by a factor of 2.00 1.0" "would replace"
    cmp site.model "$SIMULATED"
    stripecast monitor retrain --format json >result.json
    holds '.replaced and .service_reloaded and .candidate.bdw_lost == 0' <result.json
    [[ $(speed_at_one) == @(49|50|51) ]]
    call POST /v1/leases '{"pattern": {"nodes": 2, "procs": 8, "filestrategy": "shared-file", "reqsize": "1M", "operation": "write"}}' |
        holds '.count == 4 and .mib_s < 210'
    run stripecast monitor retrain
    has "Kept" "not better beyond noise"
    eval "$(jq -r .go_back result.json)"
    cmp site.model "$SIMULATED"
}

@test "retrain keeps a model that still holds" {
    finished 1
    stripecast monitor retrain --format json | holds '(.replaced | not) and .applications == 5'
    run stripecast monitor retrain --recent 60d
    has "no runs before the recent ones"
    cmp site.model "$SIMULATED"
}

@test "retrain takes a new calibration from tables" {
    finished 0.5
    awk 'BEGIN { print "nodes,ost_number,bandwidth"; for (n = 1; n <= 4; n++) for (c = 1; c <= 8; c *= 2) print n "," c "," 100 * c }' >runs.csv
    refused 1 "absent.csv" monitor retrain absent.csv
    cmp site.model "$SIMULATED"
    for year in {2001..2011}; do cp site.model "site.model.$year-01-01T00:00:00Z"; done
    cp site.model site.model.mine
    stripecast monitor retrain runs.csv --format json | holds .replaced
    kept=(site.model.*)
    [[ ${#kept[@]} == 11 && ${kept[0]} == site.model.2003-* && -e site.model.mine ]]
    stripecast advise --nodes 2 --format json | holds '.advice[0] | .count == 8 and 47 < .curve[0].mib_s and .curve[0].mib_s < 53'
}

@test "jobs whose logs show no count teach nothing, and both commands say why" {
    make-log logs/a.darshan procs=8 run=400 start=$(($(date +%s) - 1000086400)) file="$PWD/dir/out" bytes=16G request=1M seconds=160
    collect
    refused 1 "only logs from Lustre show it" train monitor -o taught.model
    stripecast monitor retrain --format json | holds '.kept_because | test("known count")'
}

@test "narrow jobs on many targets show how many there are" {
    rm stripecast.conf
    { echo time,application,stripe_count,targets,bandwidth && for t in 0 1 2 3 4; do echo "2026-03-0$((t + 1)),a,1,$t,100"; done; } >narrow.csv
    run stripecast train --finished narrow.csv -o narrow.model
    has "The rule for 5 targets"
}
