#!/usr/bin/env bats
# shellcheck disable=SC2016 # the stand-ins expand them
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    use_stand_ins
    printf 'nodes = 1, 2, 4\nppn = 1\nreqsize = 1M\ntotaldata = 1G\ncounts = 1, 2, 4, 8\n' >space
    LIVE=(calibrate dir "${LUSTRE[@]}" "${LAUNCH[@]}" --filesystem test -q --min-free 0)
    SMALL_SPACE=("${LIVE[@]}" --space space --no-scan -o runs.csv)
}

rows() {
    echo $(($(wc -l <runs.csv) - 1))
}

launches() {
    grep -c '^launch' stand-in/calls
}

@test "a campaign leaves a table to train on, whose advice apply takes" {
    stripecast "${LIVE[@]}" --nodes 4 --ppn 2 --max-runs 45 --format json |
        holds '.runs == 45 and .stopped_by == "runs" and .failed == 0 and (.targets | length) == 8'
    [[ $(launches) == 45 && -z $(ls -A dir) ]]
    run stripecast train calibration.csv -o site.model
    [[ $status == 0 && $output != *warning* && $output != *note:* ]]
    IFS=, read -r nodes procs strategy spatiality request total operation api collective _ < <(tail -n +2 calibration.csv | sed -n 3p)
    stripecast apply dir "${LUSTRE[@]}" --filesystem test -m site.model --nodes "$nodes" --procs "$procs" \
        --filestrategy "$strategy" --spatiality "$spatiality" --reqsize "$request" --totaldata "$total" \
        --operation "$operation" --api "$api" --collective "$collective" --format json |
        holds ".after.count == 2 * $nodes"
}

@test "--full runs every cell equally often, in an order that the seed gives" {
    stripecast "${SMALL_SPACE[@]}" --full --repeats 2 --format json | holds '.stopped_by == "space" and .runs == 25'
    [[ $(cut -d, -f1,11 runs.csv | sort | uniq -c | grep -c '^ *2 ') == 11 ]] # the twelfth is the reference
    stripecast "${SMALL_SPACE[@]}" --full --max-runs 8 --seed 2 -o other.csv
    [[ $(cut -d, -f1,11 other.csv) != $(head -n 9 runs.csv | cut -d, -f1,11) ]]
}

@test "a dry run touches nothing, and the paper's space has 495 patterns" {
    stripecast "${LIVE[@]}" --space paper --full --repeats 10 --dry-run --format json |
        holds '.patterns == 495 and .cells == 3960 and .runs == 39600 and .bytes > 0 and .bytes <= .most_bytes'
    stripecast "${SMALL_SPACE[@]}" --max-bytes 5G --dry-run --format json | holds '.runs == 5 and .most_bytes == 5368709120'
    [[ $(stripecast "${SMALL_SPACE[@]}" --max-bytes 5G --dry-run --format csv | cut -d, -f1-4,7 | xargs) == "patterns,cells,resumed,runs,most_runs 3,12,0,5,120" ]]
    SLURM_JOB_NUM_NODES=16 SLURM_CPUS_ON_NODE=128 run stripecast "${LIVE[@]}" --budget 4h --dry-run
    has "nodes = 1, 4, 16" "ppn = 1, 4, 16" "4 h 0 min"
    [[ $(grep -cE 'launch|setstripe' stand-in/calls) == 0 && -z $(ls -A dir) && ! -e runs.csv.journal ]]
}

@test "after a kill the same command resumes, with nothing lost or counted twice" {
    echo 'kill -KILL $PPID; exit' >stand-in/at-6
    run stripecast "${SMALL_SPACE[@]}" --full --repeats 1
    [[ $status == 137 && $(rows) == 5 && -n $(ls -A dir) ]]
    cp runs.csv first.csv
    printf '{"spent_s":1' >>runs.csv.journal # as if the power had failed within a line
    stripecast "${SMALL_SPACE[@]}" --full --repeats 1 --format json | holds '.resumed == 5 and .runs == 12'
    head -n 6 runs.csv | cmp - first.csv
    [[ $(rows) == 12 && $(cut -d, -f1,11 runs.csv | sort -u | wc -l) == 13 && -z $(ls -A dir) ]]
    rm runs.csv
    stripecast "${SMALL_SPACE[@]}" --full --repeats 1
    [[ $(rows) == 12 && $(launches) == 13 ]]
}

@test "a journal of format 1 resumes, and one of another place or a newer release does not" {
    sed "s|DIRECTORY|$PWD/dir|" "$ROOT/tests/fixtures/state/v1.journal" >runs.csv.journal
    refused 1 "with filesystem 'test', not 'other'" "${SMALL_SPACE[@]}" --max-runs 2 --filesystem other
    refused 1 "not '--deadline 60s --direct'" "${SMALL_SPACE[@]}" --max-runs 2 --direct
    stripecast "${SMALL_SPACE[@]}" --max-runs 2 --format json | holds '.resumed == 1 and .seconds >= 7'
    grep -q '^2,2,shared-file,.*,4,321.5,ok,test,' runs.csv
    sed -i 's/_journal":1/_journal":2/' runs.csv.journal
    refused 1 "newer release" "${SMALL_SPACE[@]}" --max-runs 3
}

@test "it replaces no table that is not its own" {
    echo precious >runs.csv
    refused 1 "has no journal" "${SMALL_SPACE[@]}" --max-runs 2
    rm runs.csv
    stripecast "${SMALL_SPACE[@]}" --max-runs 2
    echo '# my remark' >>runs.csv
    refused 1 "changed after" "${SMALL_SPACE[@]}" --max-runs 4
    grep -q remark runs.csv
}

@test "on Ctrl-C it ends the run, and removes its own files only" {
    echo keep >dir/data
    echo 'echo $$ >launched; touch "${files[0]%/*}/theirs"; kill -TERM $PPID; exec sleep 600' >stand-in/at-3
    run stripecast "${SMALL_SPACE[@]}" --budget 1h
    [[ $status == 1 && $(rows) == 2 && ! -e /proc/$(<launched) ]]
    has "interrupted; the same command resumes" "not ours"
    [[ $(find dir -type f -printf '%f\n' | sort | xargs) == "data theirs" ]]
}

@test "limits on time, bytes and free space are hard" {
    stripecast "${SMALL_SPACE[@]}" --max-bytes 3.5G --format json | holds '.runs == 3 and .stopped_by == "bytes"'
    refused 1 "limit on free space" "${SMALL_SPACE[@]}" --full --min-free 1000000T -o free.csv
    STAND_IN_SPACE='1000000 900000 100000' refused 1 "limit on free space" "${SMALL_SPACE[@]}" --full -o pool.csv
    echo 'exec sleep 600' >stand-in/at-5
    stripecast "${SMALL_SPACE[@]}" --budget 5s -o timed.csv --format json |
        holds '.runs == 1 and .failed == 0 and .stopped_by == "time" and .seconds > 0 and .seconds <= 5'
}

@test "a failed or hung launch is recorded and it goes on, but many in a row stop it" {
    echo 'die "node 7 is down"' >stand-in/at-2
    echo 'exec sleep 600' >stand-in/at-4
    echo 'procs=99' >stand-in/at-6
    run stripecast "${SMALL_SPACE[@]}" --max-runs 9 --deadline 1s --settle 0 --patience 2s
    [[ $status == 0 && $(rows) == 9 && $(grep -c ',,failed,' runs.csv) == 2 && $(grep -c ',,timeout,' runs.csv) == 1 ]]
    has "node 7 is down" "did not end within" "99 processes instead"
    STAND_IN_FAILS="no allocation" run stripecast "${SMALL_SPACE[@]}" --max-runs 50 --deadline 1s
    [[ $status == 1 && $(launches) == 15 && $(rows) == 9 ]]
    has "6 runs in a row failed. The last: launch ended with status 22: launch: no allocation"
    stripecast "${SMALL_SPACE[@]}" --max-runs 20 --deadline 1s --format json | holds '.runs == 20'
    [[ $(rows) == 14 ]]
}

@test "a value that cannot run is given up, and the rest is measured" {
    printf '%s\n' 'api = posix, hdf5' 'reqsize = 64K' >>space
    for run in {1..80}; do echo '[[ $* != *hdf5* ]] || die "no HDF5"' >"stand-in/at-$run"; done
    stripecast "${SMALL_SPACE[@]}" --max-runs 80 --repeats 1 --format json |
        holds '.patterns == 6 and .stopped_by == "space" and .failed > 0 and .failed <= 15'
}

@test "a run is recorded with what was granted, in the directory's pool" {
    lfs setstripe -c 1 -S 4M -p disk dir
    STAND_IN_TARGETS=16 STAND_IN_GRANTS=3 run stripecast "${SMALL_SPACE[@]}" --full --repeats 1
    has "a count of 8 was asked for and 3 was granted"
    [[ $(tail -n +2 runs.csv | cut -d, -f10,11,15 | sort -u | xargs) == "4194304,1,disk 4194304,2,disk 4194304,3,disk" ]]
    lfs setstripe -p flash dir
    stripecast "${SMALL_SPACE[@]}" --full --dry-run -o flash.csv --format json | holds '.cells == 9'
}

@test "the first pass finds a slow target, and passes over one that is down" {
    STAND_IN_SLOW=3 STAND_IN_DOWN=6 stripecast "${LIVE[@]}" --space space --full --repeats 1 -o runs.csv --format json |
        holds '[.targets[] | select(.slow) | .id] == [3] and (.targets | length) == 7'
    [[ $(rows) == 9 ]]
}

@test "targets that are closed on the server cost no run, and the others are all timed" {
    export STAND_IN_DRAINING='0 1'
    run stripecast "${LIVE[@]}" --space space --placed --full --repeats 1 -o runs.csv --format json
    has "only 6 of 8 targets can take new files"
    sed -n '/^{/,$p' <<<"$output" | holds '[.targets[].id] == [2, 3, 4, 5, 6, 7] and .failed == 0'
    [[ $(rows) == 9 && -z $(ls -A dir) ]]
}

@test "targets that close during the campaign do not end the timing of the others" {
    echo 'die "no allocation"' >stand-in/at-1
    mkdir bin
    printf '%s\n' '#!/bin/sh' 'case $* in *"-o "[12]" "*) export STAND_IN_DRAINING="1 2" ;; esac' \
        "exec '$ROOT/tests/stand-ins/lfs' \"\$@\"" >bin/lfs
    chmod +x bin/lfs
    STAND_IN_TARGETS=4 PATH=$PWD/bin:$PATH stripecast "${LIVE[@]}" --space space --counts 1,2 --full --repeats 1 --format json |
        holds '[.targets[] | select(.mib_s > 0) | .id] == [3]'
}

@test "the stripe size is the one that a new file gets, and a resumed campaign keeps its own" {
    lfs setstripe -c 1 -S 2M dir
    stripecast "${SMALL_SPACE[@]}" --max-runs 2
    [[ $(tail -n +2 runs.csv | cut -d, -f10 | sort -u) == 2097152 ]]
    lfs setstripe -d dir
    touch dir/new
    size=$(lfs getstripe dir/new | grep -oP 'stripe_size: +\K[0-9]+')
    stripecast "${SMALL_SPACE[@]}" --max-runs 2 -o default.csv
    [[ $(tail -n +2 default.csv | cut -d, -f10 | sort -u) == "$size" ]]
    run stripecast "${SMALL_SPACE[@]}" --max-runs 4
    has "it goes on with the 2 MiB stripes that it began with"
    [[ $(rows) == 4 && $(tail -n +2 runs.csv | cut -d, -f10 | sort -u) == 2097152 ]]
}

@test "under a progressive layout without a pool, files stay out of the root's pool" {
    set_root_layout -c 1 -p flash
    lfs setstripe -E 4M -c 1 -E -1 -c 2 dir
    stripecast "${SMALL_SPACE[@]}" --max-runs 2 --format json | holds '.failed == 0'
    [[ $(sed -n 2p runs.csv | cut -d, -f11,15) == 8, ]]
}

@test "a user who may not set a pattern on BeeGFS measures through files, as if she had set it" {
    use_beegfs 7
    export STAND_IN_REFUSES=1
    run stripecast doctor dir "${BEEGFS[@]}" "${LAUNCH[@]}"
    [[ $status == 0 ]]
    has "set skipped" sysAllowUserSetPattern "create ok 2 targets with 256 KiB stripes" "probe ok" "You can calibrate" "You cannot use apply"
    rm stand-in/calls
    printf '%s\n' 'nodes = 2' 'ppn = 1' 'reqsize = 1M' 'totaldata = 1G' 'counts = 1, 6' 'filestrategy = shared, fpp' >space
    MEASURE=(calibrate dir "${BEEGFS[@]}" "${LAUNCH[@]}" --space space --full --repeats 1 --min-free 0 -o runs.csv)
    refused 1 "lets only root place" "${MEASURE[@]}" --placed
    stripecast "${MEASURE[@]}" --format json | holds '.runs == 4 and .failed == 0 and .targets == []'
    [[ $(tail -n +2 runs.csv | cut -d, -f10,11,16 | sort -u | xargs) == "524288,1,directory 524288,6,directory" ]]
    [[ $(grep -c setpattern stand-in/calls) == 1 && -z $(ls -A dir) ]]
    printf '%s\n' 'jobs = 2' 'gap = 0.1s' 'nodes = 1' 'procs = 1' 'operation = write' 'api = posix' 'reqsize = 1M' \
        'requests = 1' 'stripe_count = 3' 'stripe_size = 1M' >jobs.space
    stripecast forecast collect dir "${BEEGFS[@]}" "${LAUNCH[@]}" --space jobs.space --max-runs 1 --min-free 0
    [[ $(awk -F, 'NR > 1 { print split($NF, targets, "+") }' traces/jobs.csv | xargs) == "3 3" ]]
}

@test "whole layouts are compared with the counts, stay out of the table, and resume" {
    sed -i 's/^nodes = .*/nodes = 1, 4/; s/^counts = .*/counts = 1, 8/' space
    lfs setstripe -E 64M -c 1 -S 1M -E -1 -c 1 dir
    COMPARE=("${SMALL_SPACE[@]}" --full --repeats 1 --layout '64M=4:1M,4:2M')
    stripecast "${COMPARE[@]}" --dry-run --format json | holds '.runs == 6'
    run stripecast "${COMPARE[@]}" --max-runs 1
    has "The layout 64M=4:1M,4:2M was NOT MEASURED"
    stripecast "${COMPARE[@]}" --max-runs 5 --format json | holds '.layouts[0].patterns | length == 1'
    # One node takes 200 MiB/s and four take 800, so the layout gets 200 and 400.
    stripecast "${COMPARE[@]}" --layout current --format json | holds '.runs == 8 and .failed == 0 and
        (.layouts[0] | .granted == "64M=4:1M,4:2M" and [.patterns[].mib_s] == [200, 400] and
            [.against_counts[] | [.count, .lowest]] == [[1, 2], [8, 0.5]] and
            (.against_best.ratio - 0.7071 | fabs) < 0.001) and
        (.layouts[1] | .layout == "current" and .granted == "64M=1:1M,1:1M" and .against_best.lowest == 0.125)'
    [[ $(rows) == 4 && $(tail -n +2 runs.csv | cut -d, -f11 | sort -u | xargs) == "1 8" ]]
    run stripecast "${COMPARE[@]}"
    has "each pattern's best count 2 0.71" "furthest behind, with 400 against 800 MiB/s on 8 targets"
    [[ $(launches) == 8 && -z $(ls -A dir) ]]
}

@test "a layout that cannot be set is refused, or given up without ending the campaign" {
    refused 1 "no progressive layouts" "${SMALL_SPACE[@]}" --full --fs-type orangefs --layout 4M=1,4
    refused 1 "--layout 4M=1:100K,4: " "${SMALL_SPACE[@]}" --full --layout 4M=1:100K,4
    refused 2 "given twice" "${SMALL_SPACE[@]}" --full --layout 4M=1,4 --layout 4096K=1,4
    refused 2 "--placed" "${SMALL_SPACE[@]}" --full --layout 4M=1,4 --placed
    [[ ! -e runs.csv.journal ]]
    stripecast "${SMALL_SPACE[@]}" --counts 1,2 --full --repeats 1 --layout 4M=1,4@missing --format json |
        holds '.failed == 3 and .stopped_by == "space" and (.layouts[0] | .against_best == null and (.failure | test("missing")))'
    [[ $(rows) == 6 ]]
}

@test "doctor names the targets that are closed on the server, and tries many at once" {
    export STAND_IN_TARGETS=40
    stripecast doctor dir "${LUSTRE[@]}" "${LAUNCH[@]}"
    (($(grep -c '^lfs setstripe .* -o ' stand-in/calls) == 2))
    STAND_IN_DRAINING='0 39' run stripecast doctor dir "${LUSTRE[@]}" "${LAUNCH[@]}"
    [[ $status == 0 && $(grep -c '^Target' <<<"$output") == 2 && -z $(ls -A dir) ]]
    has "38 of 40 can take new files" "create ok on target 1" "Target 0 on" "target 39 is being drained"
    STAND_IN_DRAINING='0 1 2' STAND_IN_TARGETS=3 run stripecast doctor dir "${LUSTRE[@]}" "${LAUNCH[@]}"
    has "not everything works: create"
}

@test "the reference run shows drift" {
    for run in {1..50}; do echo "speed=$((200 - 2 * run))" >"stand-in/at-$run"; done
    stripecast "${SMALL_SPACE[@]}" --max-runs 50 --pause 0 --format json | holds '.reference | .runs == 4 and .drifted and .change > 0 and .change < 0.6'
}

@test "--placed puts files on targets, and apply refuses such a model" {
    stripecast "${SMALL_SPACE[@]}" --placed --full --repeats 1
    grep -qE '^lfs setstripe -c 4 -S 4M -o [0-9],[0-9],[0-9],[0-9] ' stand-in/calls
    stripecast train -q runs.csv -o site.model
    refused 1 "mechanism 'placed'" apply dir "${LUSTRE[@]}" --filesystem test -m site.model --nodes 2
}

@test "a site's command may count I/O nodes, and gets its setting back" {
    stripecast calibrate dir --fs-command io-nodes "${LAUNCH[@]}" --space space --counts 0-2 --full --repeats 1 -o runs.csv
    [[ $(head -n 1 runs.csv) == *,io_nodes,* && $(cut -d, -f10 runs.csv | sort -u | xargs) == "0 1 2 io_nodes" ]]
    [[ $(<stand-in/io-nodes) == 1 ]]
}

@test "--check tells a fresh model from a stale one" {
    stripecast "${SMALL_SPACE[@]}" --full --repeats 1
    stripecast train -q runs.csv -o site.model
    CHECK=("${LIVE[@]}" --check -m site.model --nodes 4 --repeats 1)
    STAND_IN_SPEED=104 stripecast "${CHECK[@]}" --format json | holds '.verdict == "fresh" and .runs == 9'
    STAND_IN_SPEED=60 run stripecast "${CHECK[@]}"
    [[ $status == 1 ]]
    has "0.60" "STALE"
    run stripecast "${CHECK[@]}" --max-runs 2 --format json
    [[ $status == 1 ]]
    has '"undecided"' "could not be decided"
    stripecast "${CHECK[@]}" --format csv | cut -d, -f1-4 | diff - <(printf '%s\n' verdict,count,patterns,ratio fresh,{fewest,middle,most},3,1)
    refused 1 "filesystem 'test'" "${CHECK[@]}" --filesystem other
}

@test "srun and mpiexec get their own flags, and progress shows the time left" {
    mkdir bin
    printf '#!/bin/sh\necho "$*" >>said; echo "$0 $VERSION"; exit 1\n' >bin/srun
    chmod +x bin/srun
    cp bin/srun bin/mpiexec
    PATH=$PWD/bin:$PATH
    SLURM_JOB_ID=1 run stripecast doctor dir "${LUSTRE[@]}" --probe /bin/true --nodes 3
    VERSION=HYDRA run stripecast doctor dir "${LUSTRE[@]}" --probe /bin/true --nodes 3
    VERSION="(Open MPI) 4.1" run stripecast doctor dir "${LUSTRE[@]}" --probe /bin/true --nodes 3
    run cat said
    has "--nodes=3 --ntasks=6 --ntasks-per-node=2" "-n 6 -ppn 2" "-n 6 --map-by ppr:2:node"
    run stripecast calibrate dir "${LUSTRE[@]}" "${LAUNCH[@]}" --space space --max-runs 2
    has "run 2, 0 s left: "
}

@test "a space is read as people save it, and a bad one names its fault" {
    printf '\xef\xbb\xbf; mine\r\n  Nodes = 1,2, 4\r\nppn=1 # one\r\nreqsize = "1 MiB"\r\ntotaldata: 1G\r\ncounts = 1-2,4,8,\r\n' >saved
    stripecast "${LIVE[@]}" --space saved --full --dry-run --format json | holds '.cells == 12'
    bad() {
        printf '%b' "$2" | cat space - >bad
        refused 1 "$1" "${LIVE[@]}" --space bad --full
    }
    bad "line 6: nodse: unknown key" 'nodse = 1\n'
    bad "line 6: reqsize" 'reqsize = huge\n'
    bad "ppn or procs" 'procs = 4\n'
    bad "no collective calls" '[only]\ncollective = 1\n'
    bad "fewer than two counts" '[only]\ncounts = 8, 9\n'
    refused 2 "give a limit" "${LIVE[@]}"
    refused 2 "--launcher is srun" "${LIVE[@]}" --full --launcher mpirun
}
