#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup_file() {
    train_simulated
    export TREE=$BATS_FILE_TMPDIR/logs
    mkdir -p "$TREE"/12/{24,25}
    cd "$TREE" || return
    for day in 24 25; do
        make-log 12/$day/slow.darshan "command=/opt/slowapp $day" id=1 file=/scratch/secret/f layout=-1:1 seconds=163.84
        make-log 12/$day/wide.darshan "command=python3 -u wide.py $day" id=2 run=1800 file=/scratch/w/f layout=-1:32 seconds=20
    done
    make-log 12/25/meta.darshan command=metaapp id=3 user=4242 file=/scratch/m/f layout=-1:4 meta=700
    head -c 1500 12/25/slow.darshan >12/25/cut.darshan
    echo notes >README
    ln -s 12/25 latest
}

audit() {
    stripecast audit "$TREE" -m "$SIMULATED" --ppn 4 "$@"
}

@test "applications are ranked by node-hours to recover, and by targets held for no gain" {
    audit --format json >audit.json
    holds '[.applications[].application] == ["slowapp", "metaapp", "python3 wide.py"] and
        .ranked_by == "recover_node_hours" and .by_spare_targets == [3]' <audit.json
    holds '.applications[0] | .jobs == 2 and (.recover_node_hours * 3600 - 2 * 4 * 143.36 | fabs) < 0.01 and
        .fix.command == "stripecast apply --count 8 /scratch/secret --totaldata 16G --no-hints"' <audit.json
    holds '.applications[1].fix.verdict == "not_striping"' <audit.json
    holds '.applications[2] | .spare_target_hours == 24 and .release.command == "stripecast apply --count 8 /scratch/w --totaldata 16G --no-hints"' <audit.json
    [[ $(audit --format csv | cut -d, -f1,2 | head -n 2) == $'rank,application\n1,slowapp' ]]
}

@test "bad logs are skipped, named and counted" {
    audit --format json | holds '.logs == 5 and .skipped == 2 and .other_files == 1 and
        (.skipped_logs[0] | (.log | endswith("cut.darshan")) and (.cause | contains("cut short")))'
    run audit
    has "Skipped 2" "latest: a link to a folder"
    mkdir empty
    refused 1 "no Darshan log" audit empty
    refused 1 "No such file" audit nowhere
}

@test "without a model it ranks by I/O time and flags one stripe, and invents no nodes" {
    stripecast audit "$TREE" --format json | holds '.ranked_by == "io_proc_hours" and
        [.applications[] | [.application, .one_stripe_jobs, .io_node_hours, .recover_proc_hours]] ==
        [["metaapp", 0, null, null], ["slowapp", 2, null, null], ["python3 wide.py", 0, null, null]]'
    printf '1|4\n2|4\n3|1\n' >sacct.txt
    stripecast audit "$TREE" --sacct sacct.txt --format json | holds '.applications[0].application == "slowapp"'
}

@test "threads and shards change no result" {
    audit --threads 1 --format json >whole.json
    audit --threads 4 --format json | cmp - whole.json
    for i in 1 2 3; do audit --shard $i/3 --format json >shard-$i.json; done
    stripecast audit --merge shard-*.json --format json | cmp - whole.json
    refused 1 "1 of 3 shards is missing: 0" audit --merge shard-{1,2}.json
    refused 1 "twice" audit --merge shard-{1,1}.json
    audit --shard 0/3 --tolerance 0.5 --format json >other.json
    refused 1 "other flags" audit --merge shard-{1,2}.json other.json
    head -c 300 shard-3.json >other.json
    refused 1 "cut short" audit --merge shard-{1,2}.json other.json
    refused 2 "from 0 to 3" audit "$TREE" --shard 4/3
}

@test "the example job array runs its shards and their merge" {
    for i in 0 1; do
        SLURM_ARRAY_TASK_ID=$i SLURM_ARRAY_TASK_COUNT=2 bash "$ROOT/contrib/slurm/audit.sbatch" "$TREE" parts --ppn 4
    done
    stripecast audit --merge parts/*.json --format json | holds '.logs == 5'
}

@test "--anonymize shows no program, user or path" {
    for format in text json csv; do audit --anonymize --format $format >>all.txt 2>&1; done
    grep -q "application-1" all.txt
    grep -q "Use 8 targets" all.txt
    run grep -cE 'slowapp|wide\.py|secret|\b4242\b|\.darshan|latest' all.txt
    [[ $output == 0 ]]
    audit --anonymize --format json >hidden.json
    refused 1 "to the merge alone" audit --merge hidden.json
}

@test "more logs than one batch are all counted" {
    mkdir many
    for i in $(seq 1100); do ln "$TREE/12/24/slow.darshan" "many/$i.darshan"; done
    stripecast audit many --format json | holds '.logs == 1100 and .applications[0].jobs == 1100'
}

@test "a log that is given twice counts once" {
    cp -r "$TREE/12/24" backup
    diff <(audit --format json) <(audit "$TREE/12/24" backup --format json 2>errors)
    grep -q "4 logs are copies and are left out" errors
}

@test "an audit of the first format version merges" {
    stripecast audit --merge "$ROOT/tests/fixtures/state/v1-audit.json" --format json |
        holds "(.applications | length) > 0 and . == $(<"$ROOT/tests/fixtures/state/v1-audit.json")"
}

@test "jobs that no model applies to are counted" {
    printf '%s\n' '[scratch]' "model = $MODELS/v1-curve.model" 'path = /elsewhere' >stripecast.conf
    run stripecast audit "$LOGS/run-26.darshan" --ppn 2
    has "Nothing is predicted for 1 of the jobs"
}

@test "the CSV has the JSON's values, with sums rounded to six digits" {
    audit --format json >audit.json
    audit --format csv | python3 -c 'import csv, json, sys; json.dump(list(csv.DictReader(sys.stdin)), sys.stdout)' >table.json
    holds '.applications[0].recover_node_hours | . > 0.3185777 and . < 0.3185778' <audit.json
    holds 'length == 3 and .[0].recover_node_hours == "0.318578" and .[0].release_command == "" and
        .[2].release_command == "stripecast apply --count 8 /scratch/w --totaldata 16G --no-hints"' <table.json
}
