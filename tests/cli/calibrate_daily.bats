#!/usr/bin/env bats
# A campaign beside other work: a little each day, within quotas, and not while it is busy.
# shellcheck disable=SC2016,SC2030,SC2031 # the stand-ins expand them, and each test has its own
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    use_stand_ins
    printf 'nodes = 2\nppn = 1\nreqsize = 1M\ntotaldata = 1G\ncounts = 1, 2, 4\n' >space
    LIVE=(calibrate dir "${LUSTRE[@]}" "${LAUNCH[@]}" --filesystem test --min-free 0 -o runs.csv)
    SMALL_SPACE=("${LIVE[@]}" --space space --no-scan -q)
}

# column N: that column of the table, on one line.
column() {
    tail -n +2 runs.csv | cut -d, -f"$1" | xargs
}

# edit_journal FILTER: passes each line through jq.
edit_journal() {
    jq -c "$1" runs.csv.journal >edited
    mv edited runs.csv.journal
}

next_day() {
    edit_journal 'if .run then .run.time -= 86400 else . end'
    rm runs.csv # it is written again, with those times
}

# plan ARGUMENT...: $planned gets the cells that a dry run would run and the objects of the largest,
# and $output its notes.
plan() {
    planned=$(stripecast "$@" --full --dry-run --format json 2>notes | jq -r '"\(.runs / 3) \(.most_objects)"')
    output=$(<notes)
}

@test "--more adds its time, runs and bytes to what was spent, and --budget caps the sum" {
    sed "s|DIRECTORY|$PWD/dir|; s/\"spent_s\":7.0/\"spent_s\":7000.0/" "$ROOT/tests/fixtures/state/v1.journal" >runs.csv.journal
    stripecast "${SMALL_SPACE[@]}" --more 10min --dry-run --format json | holds '.most_seconds == 600'
    stripecast "${SMALL_SPACE[@]}" --more 10min --budget 7100s --dry-run --format json | holds '.most_seconds == 100'
    edit_journal 'if .run then .paused_s = 6990 else . end' # which is no part of a run's usual time
    stripecast "${SMALL_SPACE[@]}" --more 10min --max-runs 2 --format json | holds '.resumed == 1 and .runs == 3'
    stripecast "${SMALL_SPACE[@]}" --more 10min --max-bytes 2G --format json | holds '.runs == 5 and .stopped_by == "bytes"'
    refused 2 "--more" "${SMALL_SPACE[@]}" --more 1h --check
    refused 2 "takes no --more" calibrate --replay "$SMALL" --more 1h -o drawn.csv
}

@test "once all is measured, a later day measures the oldest cells again, each once" {
    DAILY=("${SMALL_SPACE[@]}" --more 1h --repeats 1)
    stripecast "${DAILY[@]}" --format json | holds '.runs == 3 and .stopped_by == "space"'
    stripecast "${DAILY[@]}" --max-runs 2
    stripecast "${DAILY[@]}" --format json | holds '.runs == 8 and .stopped_by == "space"'
    [[ $(column 11) == "4 1 2 4 1 4 2 1" ]]
}

@test "a second campaign leaves a running one alone, whatever it writes to" {
    printf '%q ' stripecast "${SMALL_SPACE[@]}" --more 1h >same
    printf '%q ' stripecast "${SMALL_SPACE[@]}" --more 1h -o other.csv >other
    printf '%q ' stripecast forecast collect dir "${LUSTRE[@]}" "${LAUNCH[@]}" --max-runs 1 --min-free 0 >collect
    echo 'for second in same other collect; do bash $second 2>>said && exit 9; done; [[ -e ${files[0]} ]]' >stand-in/at-2
    stripecast "${SMALL_SPACE[@]}" --more 1h --max-runs 2 --format json | holds '.runs == 2 and .failed == 0'
    [[ $(grep -c "another campaign is measuring $PWD/dir: process" said) == 3 ]]
    [[ ! -e other.csv.journal && ! -e traces && -z $(ls -A dir) ]]
}

@test "a campaign of another node and user holds the directory until it falls silent" {
    mkdir dir/.stripecast-campaign
    holder=dir/.stripecast-campaign/job-0-3e8-1-2-3-4d2-5-0-0-0-0-0-0
    touch -d '4 minutes ago' $holder
    refused 1 "process 1234 of another node" "${SMALL_SPACE[@]}" --max-runs 1
    has "if it was killed, try again after"
    stripecast "${SMALL_SPACE[@]}" --max-runs 1 --dry-run
    touch -d '6 minutes ago' $holder
    stripecast "${SMALL_SPACE[@]}" --max-runs 1
    [[ -z $(ls -A dir) ]]
}

@test "the timing of single targets goes on from day to day, and then starts over" {
    export STAND_IN_TARGETS=5
    DAILY=("${LIVE[@]}" --space space -q --more 1h --repeats 1 --max-runs 15)
    run stripecast "${DAILY[@]}"
    has "3 of 5 targets were timed alone" "goes on with the 2 that remain"
    stripecast "${DAILY[@]}" --format json | holds '.untimed_targets == 0 and [.targets[].id] == [0, 1, 2, 3, 4]'
    STAND_IN_SLOW=1 stripecast "${DAILY[@]}" --max-runs 40 --format json | holds '[.targets[] | select(.slow) | .id] == [1]'
    [[ $(jq 'select(.run.kind == "scan") | .run.target' runs.csv.journal | xargs) == "0 1 2 3 4 0 1 1" ]]
}

@test "it pauses while the reference is slow, and forgets the runs since it was last fast" {
    for run in {9..18}; do echo 'speed=30' >"stand-in/at-$run"; done
    echo 'speed=30; cp runs.csv stale.csv' >stand-in/at-17
    echo 'speed=30; cp runs.csv.journal killed' >stand-in/at-18
    run stripecast "${LIVE[@]}" --space space --no-scan --max-runs 21 --pause 0.2s --format json
    has "the file system is busy: the reference run gave 120 MiB/s instead of the usual 400" "discards the last 15 runs"
    sed -n '/^{/,$p' <<<"$output" | holds '.discarded_as_busy == 17 and .paused_seconds >= 0.6 and .seconds > .paused_seconds'
    [[ $(column 11,12) == "4,400 4,400 1,100 2,200" ]]
    # A kill between the journal and the table leaves the withdrawn rows there.
    sed '/"busy"/q' killed >runs.csv.journal
    cp stale.csv runs.csv
    stripecast "${SMALL_SPACE[@]}" --max-runs 18
    [[ $(column 11,12) == "4,400 4,400" ]]
}

@test "a busy day measures nothing, but a slowness that lasts becomes the usual speed" {
    DAILY=("${SMALL_SPACE[@]}" --more 1h --repeats 1 --pause 2h --format json)
    stripecast "${DAILY[@]}"
    for _ in 1 2 3; do
        next_day
        STAND_IN_SPEED=40 stripecast "${DAILY[@]}" | holds '.stopped_by == "busy" and .runs == .resumed + 1'
    done
    [[ $(column 12) == "400 100 200" ]]
    for _ in 1 2; do
        next_day
        STAND_IN_SPEED=40 stripecast "${DAILY[@]}" | holds '.stopped_by == "space"'
    done
    [[ $(column 12) == "400 100 200 160 40 80 160 40 80" ]]
}

@test "a run takes at most half of what Lustre's quotas leave" {
    printf '%s\n' 'nodes = 2' 'ppn = 4' 'reqsize = 1M' 'totaldata = 1G, 4G' 'counts = 1, 2' 'filestrategy = shared, fpp' >space
    PLAN=("${LIVE[@]}" --space space)
    plan "${PLAN[@]}"
    [[ $planned == "8 16" && -z $output ]]
    echo "$((1 << 20)) $((4 << 20)) $((99 << 20)) - 5 0 0 -" >stand-in/quota-u
    plan "${PLAN[@]}"
    [[ $planned == "4 16" ]]
    has "the user's quota has 3 GiB left"
    echo '[0] 0 0 - 90 0 100 -' >stand-in/quota-p7
    STAND_IN_PROJECT=7 plan "${PLAN[@]}"
    [[ $planned == "2 2" ]]
    rm stand-in/quota-u
    STAND_IN_PROJECT=7 plan "${PLAN[@]}"
    has "the project's quota has 10 files left"
    stripecast "${SMALL_SPACE[@]}" --more 1h --max-runs 1
    echo '2048* 1024 4096 6d23h59m 5* 0 0 -' >stand-in/quota-g
    run stripecast "${SMALL_SPACE[@]}" --more 1h
    [[ $status == 1 && $(grep -c '^launch' stand-in/calls) == 1 ]]
    has "nothing was measured before the limit of a quota"
    mv stand-in/quota-g stand-in/quota-g-flash
    lfs setstripe -p flash dir
    plan "${PLAN[@]}" -o flash.csv
    [[ $planned == "0 0" ]]
    echo 'nonsense' >stand-in/quota-u
    plan "${PLAN[@]}" -o flash.csv
    has "a quota cannot be read"
}

@test "BeeGFS's quotas count bytes and chunk files, and its targets may be full" {
    printf '%s\n' 'nodes = 2' 'ppn = 4' 'reqsize = 1M' 'totaldata = 1G, 4G' 'counts = 1, 2' 'filestrategy = shared, fpp' >space
    for version in 7 8; do
        use_beegfs $version
        PLAN=(calibrate dir "${BEEGFS[@]}" "${LAUNCH[@]}" --space space --min-free 0)
        plan "${PLAN[@]}"
        [[ $planned == "8 16" && -z $output ]]
        STAND_IN_FULL=101 plan "${PLAN[@]}"
        [[ $planned == "5 16" ]]
        has "target 101 has 1 GiB free"
        echo "$((1 << 30)) $((4 << 30)) 0 unlimited" >stand-in/quota-u
        echo "0 unlimited 80 100" >stand-in/quota-g
        plan "${PLAN[@]}"
        [[ $planned == "3 8" ]]
        has "the user's quota has 3 GiB left"
        rm stand-in/quota-?
    done
}

@test "no run can fill the fullest target" {
    STAND_IN_FULL=5 run stripecast "${LIVE[@]}" --space space --full --repeats 1 --no-scan
    has "target 5 has 1 GiB free" "until the limit on a target's free space"
    [[ $(column 11) == "4 2" ]]
}

@test "the objects of a run are capped, and the dry run shows them" {
    export STAND_IN_TARGETS=512
    plan "${LIVE[@]}" --nodes 32 --ppn 16
    [[ $planned == *" 16384" ]]
    plan "${LIVE[@]}" --nodes 32 --ppn 16 --max-objects 1000000
    [[ $planned == *" 262144" ]]
    echo 'filestrategy = fpp' >>space
    run stripecast "${LIVE[@]}" --space space --full --dry-run --max-objects 5 --layout 4M=1,2
    has "objects of a run 4" "left out 1 cell of more than 5 objects" "runs of more than 5 objects are left out"
    refused 1 "more objects than --max-objects" "${SMALL_SPACE[@]}" --full --max-objects 3
}

@test "the default space has the directory's layout, random reads, and HDF5 if the probe does" {
    printf '#!/bin/sh\necho "APIs: posix mpiio hdf5"\n' >probe
    chmod +x probe
    DEFAULT=("${LIVE[@]}" --nodes 32 --ppn 16 --full --dry-run)
    run stripecast "${DEFAULT[@]}"
    has "[random reads]"
    [[ $output != *hdf5* ]]
    lfs setstripe -c 3 dir
    stripecast "${DEFAULT[@]}" --probe probe --format json | holds '.patterns == 786 and .cells == 5 * .patterns'
    lfs setstripe -E 64M -c 1 -S 1M -E -1 -c 4 dir
    stripecast "${LIVE[@]}" --nodes 2 --ppn 1 --no-scan -q --max-runs 14 --format json |
        holds '.layouts[0] | .layout == "current" and .granted == "64M=1:1M,4:1M" and ([.patterns[].runs] | add) == 2'
}
