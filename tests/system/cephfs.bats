#!/usr/bin/env bats
# shellcheck disable=SC2317,SC2030,SC2031 # bats calls setup in each test's subshell
# Against a real CephFS and a real MPI. scripts/test-system brings the testbed up and runs this in it.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/../cli/common.bash"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    HOME=$PWD
    DIR=$TESTBED/mnt/0/test-$BATS_TEST_NUMBER
    mkdir "$DIR"
    LAUNCH=(--launcher "$ROOT/testbed/launch {procs} {ppn}")
    SITE=(--fs-command "$ROOT/testbed/site-command")
    JOB=(--procs 2 --filestrategy shared-file --spatiality strided --reqsize 1M --totaldata 16M)
    printf '%s\n' 'nodes = 1, 2' 'procs = 2' 'spatiality = strided' 'reqsize = 1M' 'totaldata = 16M' \
        'counts = 1, 2, 4' 'stripe_size = 512K' >space
}

layout() {
    getfattr --absolute-names --only-values -n "ceph.$1.layout" "$2"
}

# whole_course FLAG...: calibrate, kill, resume, train, advise, apply, undo.
whole_course() {
    local campaign=(calibrate "$DIR" "${LAUNCH[@]}" --space space --full --repeats 2 --settle 0 --pause 0 --no-scan "$@")
    stripecast "${campaign[@]}" 3>&- &
    local pid=$!
    until [[ -e calibration.csv && $(wc -l <calibration.csv) -gt 3 ]]; do kill -0 $pid && sleep 0.1; done
    sleep 0.5
    kill -KILL $pid
    wait $pid || true
    cp calibration.csv killed.csv
    stripecast "${campaign[@]}" --format json | holds '.resumed >= 3 and .runs == 12 and .failed == 0'
    head -n "$(wc -l <killed.csv)" calibration.csv | cmp - killed.csv
    [[ $(cut -d, -f1,11 calibration.csv | sort | uniq -c | grep -c '^ *2 ') == 6 && -z $(ls -A "$DIR") ]]

    stripecast train calibration.csv -o site.model
    count=$(stripecast advise -m site.model --nodes 1 "${JOB[@]}" --format json | jq '.advice[0].count')
    echo old >"$DIR/old"
    before=$(layout file "$DIR/old")
    stripecast apply "$DIR" -m site.model --nodes 1 "${JOB[@]}" "$@"
    touch "$DIR/new"
    [[ $(layout file "$DIR/new") == "stripe_unit=524288 stripe_count=$count "* && $(layout file "$DIR/old") == "$before" ]]
    stripecast undo "$DIR"
    run layout dir "$DIR"
    [[ $status != 0 ]]
}

@test "the whole course through CephFS's own layouts" {
    whole_course
}

@test "the whole course through the site's command" {
    whole_course "${SITE[@]}"
    refused 1 "the model was measured with filesystem 'testbed'" apply "$DIR" -m site.model --nodes 1 "${JOB[@]}"
}

@test "doctor lists the OSDs, and finds that the site's command works on two nodes" {
    run stripecast doctor "$DIR" --probe /bin/false --launcher 'env {procs}' --format json
    sed '/^stripecast:/,$d' <<<"$output" | holds '.type == "cephfs" and (.targets | length) == 9'
    stripecast doctor "$DIR" "${LAUNCH[@]}" "${SITE[@]}" --nodes 2 --format json | holds 'all(.checks[]; .state == "ok")'
}

@test "undo notices another client's change, and the mount's root is refused" {
    stripecast apply "$DIR" --count 5
    setfattr -n ceph.dir.layout.stripe_count -v 7 "${DIR/mnt\/0/mnt\/1}"
    refused 1 "someone has changed" undo "$DIR"
    stripecast undo "$DIR" --force
    run layout dir "$DIR"
    [[ $status != 0 ]]
    refused 1 "root of its mount" apply "$TESTBED/mnt/0" --count 2
}

@test "ROMIO takes the hints that apply wrote" {
    stripecast apply "$DIR" --count 4 --nodes 2 --ppn 2
    # shellcheck disable=SC1091 # apply wrote it
    source "$DIR/.stripecast-hints.sh"
    "$ROOT/testbed/launch" 4 2 stripecast-probe "$DIR/f" --reqsize 1M --totaldata 8M --api mpiio --collective 1 |
        holds '.hints.cb_nodes == "4"'
}

@test "every interface reads on another node what was written, also with direct I/O" {
    for flags in "posix --direct" "mpiio --collective 1" "hdf5 --collective 1 --chunk-size 1M"; do
        # shellcheck disable=SC2086 # it is several words
        "$ROOT/testbed/launch" 4 2 stripecast-probe "$DIR/f" --reqsize 512K --totaldata 8M --operation read \
            --verify --api $flags | holds '.verified and (.may_be_cached | not) and .pattern.nodes == 2'
    done
}

@test "placed files get as many real targets as their count, and each is timed alone" {
    sed -i 's/nodes = 1, 2/nodes = 1/; s/16M/24M/' space
    stripecast calibrate "$DIR" "${LAUNCH[@]}" "${SITE[@]}" --placed --space space --counts 1,4 --full --repeats 1 \
        --settle 0 --format json | holds '(.targets | length) == 8 and all(.targets[]; .mib_s < 10)'
    awk -F, '$11 == 1 { one = $12 } $11 == 4 { four = $12 } END { exit !(four > 2 * one) }' calibration.csv
}

# The targets' throttle sets the pace, so this compares two readings of it, and not our speed.
@test "the probe agrees with fio within 10%" {
    for count in 1 2; do
        "$ROOT/testbed/site-command" create "$DIR/fio$count" "$count" 1048576 "$(seq -s, 1 $count)"
        "$ROOT/testbed/site-command" create "$DIR/probe$count" "$count" 1048576 "$(seq -s, 1 $count)"
        size=$((40 * count))M
        fio=$(fio --name f --filename "$DIR/fio$count" --rw write --bs 1M --size $size --end_fsync 1 \
            --fallocate none --create_on_open 1 --output-format json | jq '.jobs[0].write.bw_bytes / 1048576')
        "$ROOT/testbed/launch" 1 1 stripecast-probe "$DIR/probe$count" --reuse --reqsize 1M --totaldata $size |
            tee result.json | holds "(.mib_s / $fio - 1 | fabs) < 0.1"
        echo "# on $count: probe $(jq .mib_s result.json), fio $fio MiB/s (measured)" >&3
    done
}

@test "forecast collect traces jobs side by side, resumes, and a forecaster learns from it" {
    printf '%s\n' 'jobs = 3' 'gap = 0.2s, 0.5s' 'nodes = 1' 'procs = 2' 'operation = write, read' 'api = hdf5' \
        'reqsize = 512K' 'requests = 12' 'stripe_count = 1 to 2' 'stripe_size = 512K' 'cb_nodes = 1, 2' \
        'align_threshold = 1K' 'align_boundary = 128K' 'chunk_size = 512K to 1M' >space
    collect=(forecast collect "$DIR" --launcher "$ROOT/testbed/launch {procs} {ppn}+{first}" "${SITE[@]}"
        --placed --nodes 3 --settle 0 --space space --max-runs 3)
    stripecast "${collect[@]}" 3>&- &
    pid=$!
    until [[ -s traces/jobs.csv && $(wc -l <traces/jobs.csv) -gt 3 ]]; do kill -0 $pid && sleep 0.1; done
    sleep 0.5
    kill -KILL $pid
    wait $pid || true
    stripecast "${collect[@]}" --format json | holds '.resumed == 1 and .experiments == 3 and .failed == 0'
    [[ $(wc -l <traces/transfers.csv) == $((1 + 3 * 3 * 2 * 12)) && -z $(ls -A "$DIR") ]]
    awk -F, 'NR > 1 && split($NF, targets, "+") != $10 { exit 1 }' traces/jobs.csv
    stripecast forecast train traces --step 0.05 -o model
    stripecast forecast predict -m model --jobs traces/jobs.csv --format csv | grep -q '^[0-9]'
}
