#!/usr/bin/env bats
# A job as a folder with a log for each process, and as the text of darshan-parser.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

CASES=$ROOT/tests/fixtures/cases
TEXT=$CASES/parser-output.txt

json() {
    stripecast inspect "$@" --format json
}

# process NAME KEY=VALUE...: one that reads the same file for 10 s.
process() {
    mkdir -p job
    make-log "job/$1.darshan" procs=1 run=20 "${@:2}" file=/scratch/a/f read=1 bytes=1G seconds=10
}

@test "a log for each process is one job" {
    json "$CASES/log-per-process" >job.json
    holds '.job_id == 4242 and .procs == 4 and .logs == 4 and .io_time_s == 80' <job.json
    holds '.patterns[0] | .procs == 4 and .filestrategy == "shared-file" and .layout.count == 1 and
        .largest_file == 8589934592 and .start_s == 1 and .end_s == 90' <job.json
    stripecast advise "$CASES/log-per-process" --format json | holds '.job.procs == 4'
    run stripecast inspect "$CASES/log-per-process/user_python_id4242-100_1.darshan"
    has "one process of a larger job"
}

@test "workers that Python spawned without a scheduler join their program, round by round" {
    json "$ROOT/tests/fixtures/processes" >job.json
    holds '.program == "python3 pool.py" and .logs == 8 and .procs == 4' <job.json
    holds '[.patterns[:2][] | [.files, .procs, .filestrategy, .totaldata]] | sort ==
        [[1, 3, "shared-file", 25165824], [3, 3, "file-per-process", 25165824]]' <job.json
}

@test "processes that follow one another are not parallel, and their times add up" {
    mkdir job
    make-log job/shell.darshan procs=1 run=100 command=/bin/bash
    for round in 1 2 3; do
        process "a$round" start=$((25 * round))
        process "b$round" start=$((25 * round + 1))
    done
    mkdir job/copies
    cp job/a1.darshan job/copies
    json job | holds '.logs == 7 and .procs == 3 and .program == "app" and .run_time_s == 100 and
        .io_time_s == 30 and (.patterns[0] | .procs == 2 and .seconds == 30 and .totaldata == 6442450944)'
}

@test "strangers and steps in a row are not joined" {
    apart() {
        refused 1 "it holds 2 jobs or steps" inspect job
        has "give it to audit"
        rm -r job
    }
    process a; process b user=7; apart
    process a; process b id=78; apart
    process a id=0; process b id=0; apart
    process a; process b start=20; apart
    process a; process b procs=2; apart
    process u_app_id77-77_1; process u_app_id77-77_2 start=1; apart
    process a; make-log job/mkdir.darshan procs=1 start=-5 run=0 command=mkdir
    json job | holds '.logs == 2 and .program == "app"'
    head -c 1400 job/a.darshan >job/cut.darshan
    refused 1 "cut.darshan: the log is cut short" inspect job
    mkdir empty
    refused 1 "no Darshan log" inspect empty
}

@test "the public DLIO logs are one job, whose 16 workers read at once" {
    needs_public_data
    mkdir job
    ln -s "$PUBLIC"/darshan/dlio-*.darshan job
    json job | holds '.program == "python3 dlio_benchmark" and .logs == 24 and .patterns[0].procs == 16'
}

@test "darshan-parser's text gives what its log does" {
    facts='[.procs, .job_id, .program, .partial, .targets_used, (.modules.posix | del(.mib_s)),
        (.patterns[] | del(.seconds, .mib_s, .run_share, .metadata_share, .start_s, .end_s, .findings))]'
    json "$LOGS/run-03.darshan" | jq "$facts" >expected.json
    json "$CASES/run-03.txt" | jq "$facts" | cmp - expected.json
    json "$CASES/sparse-collective.darshan" | jq "$facts" >expected.json
    json "$TEXT" | jq "$facts" | cmp - expected.json
}

@test "text is read as people paste it" {
    json "$TEXT" >expected.json
    same() {
        json - | cmp - expected.json
    }
    sed 's/$/\r/; 1s/^/\xef\xbb\xbf/' "$TEXT" | same
    expand "$TEXT" | sed 's/^/> > /' | same
    sed 's/\t/\xc2\xa0 /g' "$TEXT" | same
    { echo 'me@login1:~> darshan-parser job.darshan' && cat "$TEXT" "$TEXT" && echo Thanks; } | same
    gzip <"$TEXT" | same
    sed 's|run/out|my run/out|' "$TEXT" | expand | json - |
        holds '.patterns[0].name == "/scratch/user/my run/out.h5"'
}

@test "text has the counter names of older releases, and can name the nodes" {
    sed 's/LUSTRE_COMP1_STRIPE_COUNT\t1/LUSTRE_STRIPE_WIDTH\t4/; s/LUSTRE_COMP1_STRIPE_SIZE/LUSTRE_STRIPE_SIZE/
        /EXT_END\|LUSTRE_NUM/d' "$TEXT" >old.txt
    printf 'HDF5\t-1\t77\tHDF5_OPENS\t32\t/scratch/user/run/out.h5\t/scratch\tlustre\n' >>old.txt
    for rank in {0..31}; do
        printf 'APMPI\t%d\t9\tMPI_PROCESSOR_NAME\tnode%d\t\t\t\n' "$rank" $((rank / 16))
    done >>old.txt
    json old.txt | holds '.nodes == 2 and (.patterns[0] | .api == "hdf5" and .layout.count == 4 and
        .layout_may_hide_components)'
}

@test "a text that lacks too much says what, and one that was cut is partial" {
    bad() {
        cat >bad.txt
        refused 1 "$1" inspect bad.txt
    }
    grep -v '^#' "$TEXT" | bad "'# nprocs: N' and '# run time: SECONDS'"
    grep '^#' "$TEXT" | bad "no counters of POSIX"
    { grep '^#' "$TEXT" && echo 'total_POSIX_OPENS: 32'; } | bad "only totals"
    { cat "$TEXT" && echo '# jobid: 5'; } | bad "another log"
    sed 's/524288/many/' "$TEXT" | bad "line 10: the value 'many' of POSIX_WRITES is not a number"
    sed 's/^POSIX\t-1/POSIX\t32/' "$TEXT" | bad "rank 32, but nprocs is 32"
    sed 's/COMP1_/COMP257_/' "$TEXT" | bad "at most 256"
    { cat "$TEXT" && printf '%040000d\n' 0; } | bad "longer than the limit"
    sed '/POSIX_F_WRITE_TIME/q' "$CASES/run-03.txt" >cut.txt
    json cut.txt | holds '.partial and any(.findings[]; .text | contains("only a part of the log"))'
}
