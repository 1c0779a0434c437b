#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq has variables too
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
    make-log 12/25/meta.darshan command=metaapp id=3 user=4242 file=/scratch/m/f layout=-1:4 seconds=10 bytes=1G meta=100 opens=20000
    head -c 1500 12/25/slow.darshan >12/25/cut.darshan
    echo notes >README
    ln -s 12/25 latest
}

audit() {
    stripecast audit "$TREE" -m "$SIMULATED" --ppn 4 "$@"
}

# processes FOLDER JOB PID...: like logs of one job, under the names that Darshan gives them.
processes() {
    local folder=$1 job=$2 pid
    shift 2
    mkdir -p "$folder"
    for pid; do
        make-log "$folder/ann_lee_my_python_id$job-${pid}_1.darshan" "command=/bin/my_python x" procs=1 user=424201 \
            id="$job" file=/scratch/data read=1 request=1K bytes=1G seconds=100
    done
}

# on_targets LOG USER START SLOW: a job with two files on each of 8 targets, and target 0 that much slower.
on_targets() {
    make-log "$1" user="$2" id=$(($3 + 1)) start="$3" targets=8 file=/scratch/f each=1 layout=-1:1 seconds=20 slow="$4" slow_every=8
}

same_in_shards() {
    stripecast audit "$@" --threads 1 --format json >whole.json
    stripecast audit "$@" --threads 4 --format json | cmp - whole.json
    for i in 1 2 3; do stripecast audit "$@" --shard $i/3 --format json >shard-$i.json; done
    stripecast audit --merge shard-*.json --format json | cmp - whole.json
}

@test "applications are ranked by node-hours to save, and by targets held for no gain" {
    audit --format json >audit.json
    holds '[.applications[].application] == ["slowapp", "metaapp", "python3 wide.py"] and
        .ranked_by == "saving_node_hours" and .by_spare_targets == [3]' <audit.json
    holds '.applications[0] | .jobs == 2 and (.recover_node_hours * 3600 - 2 * 4 * 143.36 | fabs) < 0.01 and
        .fix.command == "stripecast apply --count 8 /scratch/secret --totaldata 16G --no-hints"' <audit.json
    holds '.applications[1] | .fix.verdict == "not_striping" and .recover_node_hours == 0' <audit.json
    holds '[.applications[] | [.saving_basis, .causes[].code]] == [["predicted", "one_stripe"], ["estimated", "metadata"], [null]] and
        [.causes[] | [.code, .jobs, .applications, .basis]] == [["one_stripe", 2, 1, "predicted"], ["metadata", 1, 1, "estimated"]]' <audit.json
    holds '.applications[2] | .spare_target_hours == 24 and .release.command == "stripecast apply --count 8 /scratch/w --totaldata 16G --no-hints"' <audit.json
    [[ $(audit --format csv | cut -d, -f1,2 | head -n 2) == $'rank,application\n1,slowapp' ]]
}

@test "a job's causes are those of advise, and their savings are not added up" {
    make-log two.darshan file=/scratch/a/f layout=-1:1 seconds=300 file=/scratch/b/g layout=-1:8 request=512 seconds=400
    stripecast advise two.darshan --format json >advice.json
    stripecast audit two.darshan --format json >audit.json
    jq -s . advice.json audit.json | holds '.[0].causes as $job | .[1].applications[0] | ($job | length) == 2 and
        [.causes[] | [.code, .evidence, .remedy]] == [$job[] | [.code, .evidence, .remedy]] and
        (.causes[0].saving_proc_hours_high * 3600 / 16 - $job[0].seconds_high | fabs) < 0.01 and
        .causes[0].saving_proc_hours < .saving_proc_hours and .saving_proc_hours < 0.9 * ([.causes[].saving_proc_hours] | add) and
        .saving_proc_hours_low == ([.causes[].saving_proc_hours_low] | max) and .saving_proc_hours_high <= .io_proc_hours'
    run stripecast audit two.darshan
    has "BY CAUSE" "estimated)" "$(jq -r '.causes[0].evidence' advice.json)"
}

@test "the reply for an application with one job is that of advise" {
    make-log slow.darshan file=/scratch/a/f request=512
    make-log fine.darshan file=/scratch/a/f seconds=1 bytes=1G
    for log in slow.darshan fine.darshan; do
        stripecast advise $log --format markdown >reply.md
        stripecast audit $log --format json | jq -j '.applications[0].reply' | diff - reply.md
        [[ $(stripecast audit $log --format markdown) == *"$(<reply.md)"* ]]
    done
    run audit --format markdown --top 2
    has "Nothing has been sent" "2 of your jobs" "There are 1 more"
}

@test "users are named from the system, or else from the log's name" {
    processes logs 5 100
    make-log logs/bob_app_id77-1_1.darshan user=0 file=/scratch/f
    make-log logs/renamed.darshan user=424202 file=/scratch/f
    make-log logs/ann_app_id77-1_1.darshan user=424203 file=/scratch/f
    stripecast audit logs --format json | holds '[.applications[] | [.user, .user_name]] | sort ==
        [[0, "root"], [424201, "ann_lee"], [424202, null], [424203, "ann"]]'
    for pair in root:0 0:0 ann_lee:424201 424202:424202 ann:424203; do
        stripecast audit logs --user "${pair%:*}" --format json | holds ".unselected == 3 and [.applications[].user] == [${pair#*:}]"
    done
    refused 1 "leave out all 4 logs" audit logs --user bob
}

@test "--since and --until go by a job's start, in local time" {
    mkdir logs
    for day in 0 1 2; do make-log logs/$day.darshan command=day$day start=$((day * 86400)) file=/scratch/f; done # from 2001-09-09T01:46:40Z
    make-log logs/new.darshan command=new start=$(($(date +%s) - 1000000000 - 7200)) file=/scratch/f
    taken() { stripecast audit logs --format json "$@" | jq -r '[.applications[].application] | sort | join(" ")'; }
    export TZ=UTC
    [[ $(taken --since 2001-09-10 --until 2001-09-10) == day1 ]]
    [[ $(TZ=EST5 taken --since 2001-09-10 --until 2001-09-10) == day2 ]]
    [[ $(taken --until "2001-09-10 01:46:40") == day0 ]]
    [[ $(taken --since 3h) == new && $(taken --until 7d) == "day0 day1 day2" ]]
    refused 2 "--since: 'soon' is no date" audit logs --since soon
    refused 2 "must be before --until" audit logs --since 1d --until 7d
    same_in_shards logs --since 2001-09-10
    stripecast audit logs --shard 1/3 --since 2001-09-09 --format json >shard-1.json
    refused 1 "other flags" audit --merge shard-*.json
    refused 2 "to the shards" audit --merge shard-*.json --since 7d
}

@test "a target is slow when several jobs agree" {
    mkdir logs
    on_targets logs/1.darshan 424201 0 10
    on_targets logs/2.darshan 424202 3600 1
    cp logs/1.darshan logs/copy.darshan
    make-log logs/shared.darshan user=424204 targets=8 file=/scratch/g layout=-1:8
    stripecast audit logs --format json | holds '.slow_targets == [] and any(.causes[]; .code == "slow_target")'
    on_targets logs/3.darshan 424201 7200 10
    on_targets logs/4.darshan 424203 86400 10
    same_in_shards logs
    holds '.slow_targets == [{mount: "/scratch", target: 0, slow_jobs: 3, jobs: 4, slow_users: 2, users: 3,
        first: "2001-09-09T01:46:40Z", last: "2001-09-10T02:03:20Z"}]' <whole.json
    run stripecast audit logs
    has "/scratch 0 (OST0000) 3 of 4 2 of 3"
    run stripecast audit --merge shard-*.json --anonymize --format json
    has '"mount": "file-system-1"'
    [[ $output != *scratch* && $output != *42420* ]]
}

@test "a few slow jobs on every target name none of them" {
    stripecast audit "$TREE" --format json | jq '.target_tallies = [range(100) | {mount: "/m", target: ., jobs: 1000,
        slow_jobs: (if . == 7 then 30 else . % 5 end), uids: [1], slow_uids: [1], first: 1, last: 2}]' >busy.json
    stripecast audit --merge busy.json --format json | holds '[.slow_targets[].target] == [7]'
}

@test "the logs of a job's processes are one job, wherever they lie" {
    processes logs/a 5 100 101
    processes logs/b 5 102 103
    processes logs/b 6 100 101
    cp logs/a/*-100_1.darshan logs/b/
    cp logs/a/*-101_1.darshan logs/renamed.darshan
    same_in_shards logs
    holds '.logs == 6 and .jobs == 2 and (.applications[0] | .bytes == 6 * 1073741824 and .worst_job.log_count == 4)' <whole.json
    stripecast audit logs/renamed.darshan logs/b logs/a --format json | cmp - whole.json
    bad=logs/b/ann_lee_my_python_id5-103_1.darshan
    printf 'damaged!' | dd of=$bad bs=1 seek=$(($(stat -c %s $bad) - 20)) conv=notrunc status=none
    same_in_shards logs
    holds ".logs == 5 and .jobs == 2 and [.skipped_logs[].log] == [\"$bad\"]" <whole.json
}

@test "the public logs give the same in shards, and no name when anonymized" {
    needs_public_data
    same_in_shards "$PUBLIC/darshan" 2>/dev/null
    holds '[.applications[] | select(.worst_job.log | contains("dlio-")) | [.jobs, .worst_job.log_count]] == [[1, 24]]' <whole.json
    stripecast audit --merge shard-*.json --anonymize --format json >hidden.json
    run grep -cE '[" ]/[a-z]|\.darshan|dlio|e3sm|snyder|31074|3116902' hidden.json
    [[ $output == 0 ]]
}

@test "bad logs are skipped, named and counted" {
    audit --format json | holds '.logs == 5 and .skipped == 2 and .other_files == 1 and
        (.skipped_logs[0] | (.log | endswith("cut.darshan")) and (.cause | contains("cut short")))'
    run audit
    has "Skipped 2" "latest: a link to a folder"
    mkdir empty
    refused 1 "no Darshan log" audit empty
    refused 1 "No such file" audit nowhere
    refused 1 "no page of stripecast's" audit "$TREE" -o "$TREE/12/24/slow.darshan"
}

@test "without a model it estimates, and invents no nodes" {
    stripecast audit "$TREE" --format json | holds '.ranked_by == "saving_proc_hours" and all(.causes[]; .basis == "estimated") and
        [.applications[] | [.application, .one_stripe_jobs, .io_node_hours, .recover_proc_hours]] ==
        [["slowapp", 2, null, null], ["metaapp", 0, null, null], ["python3 wide.py", 0, null, null]]'
    printf '1|1\n2|4\n3|16\n' >sacct.txt
    stripecast audit "$TREE" --sacct sacct.txt --format json | holds '.applications[0].application == "metaapp"'
}

@test "threads and shards change no result" {
    same_in_shards "$TREE" -m "$SIMULATED" --ppn 4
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
    processes more 5 100 101
    for format in text json csv markdown; do audit more --anonymize --format $format -o page.html >>all.txt 2>&1; done
    cat page.html >>all.txt
    grep -q "application-1" all.txt
    grep -q "Use 8 targets" all.txt
    run grep -cE 'slowapp|wide\.py|secret|scratch|ann_lee|my_python|\b4242\b|424201|\.darshan|latest' all.txt
    [[ $output == 0 ]]
    audit --anonymize --format json >hidden.json
    refused 1 "to the merge alone" audit --merge hidden.json
}

@test "more logs than one batch are all counted" {
    mkdir many
    for i in $(seq 600); do make-log "many/$i.darshan" id="$i" procs=$((1 + (i > 530))) file=/scratch/f; done
    stripecast audit many --format json | holds '.logs == 600 and .applications[0].jobs == 600'
}

@test "a copy of a log counts once, under any name and in any order" {
    cp -r "$TREE/12/24" logs
    mkdir backup
    cp logs/slow.darshan backup/other-name
    gzip <logs/wide.darshan >backup/packed.darshan.gz
    same_in_shards logs backup 2>errors
    holds '.logs == 2 and .jobs == 2' <whole.json
    grep -q "2 logs are copies and are left out" errors
    stripecast audit backup logs --format json | cmp - whole.json
}

@test "the shards of an audit of the first format version merge whole" {
    state=$ROOT/tests/fixtures/state
    stripecast audit --merge "$state"/v1-audit-shard-?.json --format json >merged.json
    jq -s . "$state/v1-audit-merged.json" merged.json | holds 'def kept($old): if ($old | type) == "object" then
            . as $new | all($old | keys[]; . as $key | $new[$key] | kept($old[$key]))
        elif ($old | type) == "array" then . as $new | length == ($old | length) and
            all($old | keys[]; . as $key | $new[$key] | kept($old[$key]))
        else . == $old end;
        (.[0] | del(.version, .ranked_by)) as $old | .[1] | kept($old) and .version == 2 and (.applications | length) == 3 and
        all(.applications[]; .saving_node_hours == .recover_node_hours and .jobs_without_diagnosis == .jobs and .reply == null)'
    stripecast audit --merge merged.json --format json | cmp - merged.json
    run stripecast audit --merge "$state/v1-audit.json" -o page.html
    has "looked only at layouts" "Apply lfs setstripe -c 4 -S 1M DIR" "predicted)"
    jq '.version = 2 | .shard = 1' "$state/v1-audit-shard-0.json" >new.json
    refused 1 "with one release" audit --merge "$state/v1-audit-shard-0.json" new.json
}

@test "a shard that was edited is refused, or shown as plain text" {
    audit --format json >audit.json
    for edit in '.applications[0].causes[0].jobs = "x"' 'del(.target_tallies)' '.applications[0].fix = 1'; do
        jq "$edit" audit.json >edited.json
        refused 1 "it is not what" audit --merge edited.json
    done
    jq '.applications[0].causes[0].code = "new"' audit.json >edited.json
    refused 1 "cause 'new' is unknown" audit --merge edited.json
    jq '.applications[0].causes[0].evidence = "a\u001b[2Jb"' audit.json >edited.json
    run stripecast audit --merge edited.json
    has "a?[2Jb"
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
    holds 'length == 3 and .[0].recover_node_hours == "0.318578" and .[0].cause1_code == "one_stripe" and
        .[0].cause1_basis == "predicted" and .[2].causes == "" and .[0].release_command == "" and
        .[2].release_command == "stripecast apply --count 8 /scratch/w --totaldata 16G --no-hints"' <table.json
}

@test "a cause is told once, and not again as the reason to leave one stripe alone" {
    run stripecast audit "$ROOT/tests/fixtures/cases/sparse-collective.darshan"
    has "Writes with holes"
    [[ $output != *"Striping is not the cause"* ]]
}
