#!/usr/bin/env bats
# The text, JSON, CSV, reply and page of `advise LOG`.
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup_file() {
    train_simulated
}

# With tiny requests in one file, and another on one stripe.
make_two_causes() {
    make-log job.darshan run=600 file=/scratch/a/tiny each=1 request=64 bytes=1G seconds=400 layout=-1:1 \
        file=/scratch/b/f layout=-1:1 "$@"
}

advise() {
    stripecast advise -m "$SIMULATED" job.darshan --ppn 4 "$@"
}

@test "the text opens with the ranked causes, and has a change of layout once" {
    make_two_causes
    run advise
    [[ ${lines[2]} == "1. Tiny requests: "*" s (estimated from the log)" ]]
    has "2. A shared file on one stripe" "(predicted by a model)" "/scratch/a/tiny" "The savings do not add up"
    [[ $(grep -c '8 targets instead of 1' <<<"$output") == 1 ]]
    local line
    while read -r line; do
        grep -qF -- "$line" <<<"$output"
    done < <(advise --format json | jq -r '.causes[].remedy_steps[].snippet // empty')
}

@test "JSON and CSV have the causes" {
    make_two_causes
    advise --format json >advice.json
    holds '.conclusion == "causes_found" and [.causes[] | [.code, .basis, .file_count]] ==
        [["tiny_requests", "estimated", 16], ["one_stripe", "predicted", 1]] and
        .causes[1].files == ["/scratch/b/f"] and (.findings | type) == "array" and (.advice | length) == 2' <advice.json
    # shellcheck disable=SC2016 # the variable is jq's
    holds 'all(.causes[]; 0 <= .seconds_low and .seconds_low <= .seconds_high and (.title | length) > 0 and
        (.evidence | length) > 0 and (.remedy_steps[0].text as $step | .remedy | contains($step)))' <advice.json
    advise --format csv >advice.csv
    [[ $(head -1 advice.csv) == *,basis,cause,cause_low_s,cause_high_s,alone_s,*,load && $(wc -l <advice.csv) == 3 ]]
    [[ $(grep -c ',tiny_requests,[0-9.]*,[0-9.]*,' advice.csv) == 2 ]]
}

@test "only a job that is known to be fine gets 'Nothing to fix'" {
    concludes() {
        stripecast advise job.darshan --ppn 4 "${@:3}" --format json | holds ".conclusion == \"$1\" and .causes == []"
        for format in text markdown; do
            run stripecast advise job.darshan --ppn 4 "${@:3}" --format $format
            has "$2"
            [[ $1 == nothing_to_fix || $output != *"Nothing to fix"* ]]
        done
    }
    make-log job.darshan run=5000 file=/scratch/run/f layout=-1:8 seconds=20
    concludes nothing_to_fix "Nothing to fix. I/O takes 20.0 s"
    make-log job.darshan run=25 file=/scratch/run/f layout=-1:8 seconds=20
    concludes nothing_to_fix "agrees with the model" -m "$SIMULATED"
    concludes nothing_to_fix "80.0% of the run, at 819 MiB/s"
    make-log job.darshan run=100 file=/scratch/run/f layout=-1:8 seconds=80
    concludes no_cause_found "The log shows nothing to fix"
    make-log job.darshan run=900 file=/scratch/run/f layout=-1:8 seconds=800
    concludes no_cause_found "No cause found" -m "$SIMULATED"
    make-log job.darshan run=5000 partial=1 file=/scratch/run/f layout=-1:8 seconds=20
    concludes partial_log "The log is partial"
    make-log job.darshan file=/scratch/run/f layout=-1:8 bytes=64M request=4M seconds=800
    concludes no_cause_found "at only 0.08 MiB/s"
    make-log job.darshan
    concludes no_cause_found "mmap"
}

@test "no word of nothing to fix stands above a layout to try" {
    make-log job.darshan run=5000 procs=64 file=/scratch/run/f layout=-1:2 seconds=55
    for format in text markdown; do
        run stripecast advise job.darshan --nodes 8 --targets 16 --format $format
        has "No cause found" "Try "
        [[ $output != *"othing to fix"* ]]
    done
}

@test "one log of a larger job clears nobody, and compare takes no brief step for a run" {
    mkdir job
    for pid in 1 2; do
        make-log "job/me_app_id7-${pid}_1.darshan" id=7 procs=1 run=5000 file=/scratch/run/f$pid seconds=20
    done
    stripecast advise job/*-1_1.darshan --format json | holds '.conclusion == "partial_log"'
    run stripecast advise job/*-1_1.darshan --format markdown
    has "This log is of one process of a larger job"
    stripecast compare job/*_1.darshan --format json | holds 'any(.job.doubts[]; contains("partial"))'
    stripecast advise job --format json | holds '.conclusion == "nothing_to_fix"'
    stripecast compare job job --format json | jq .job >alone.json
    make-log job/me_mkdir_id7-3_1.darshan id=7 procs=1 run=0.1 start=6000 command=mkdir
    stripecast compare job job --format json | holds ".job.low == $(jq .low alone.json)"
}

@test "advice on a layout that is no cause comes after, and is in the reply" {
    make-log job.darshan file=/scratch/run/f layout=-1:32 seconds=20
    for format in text markdown; do
        run advise --format $format
        has "Nothing to fix" "Use 8 targets instead of 32" "stripecast apply --count 8 /scratch/run"
    done
}

@test "names from a log stay text in the reply" {
    # shellcheck disable=SC2016 # the backticks are part of the names
    make-log job.darshan command='`a`<b>' file='/scratch/```|<i>/f`' layout=-1:1
    run advise --format markdown
    [[ ${lines[0]} == Hello, ]]
    # shellcheck disable=SC2016
    has 'ran `` `a`<b> ``.' '```` /scratch/```|<i>/f` ````' '````sh'
}

@test "only the advice for a log has Markdown and a page" {
    make-log job.darshan file=/scratch/run/f
    refused 2 "is none of text|json|csv" inspect job.darshan --format markdown
    refused 2 "need a Darshan log" advise --targets 8 --nodes 4 --format markdown
    refused 2 "need a Darshan log" advise --targets 8 --nodes 4 -o page.html
}

@test "-o replaces a page of ours, and no other file" {
    make_two_causes
    cp job.darshan other.darshan
    echo '<!DOCTYPE html><p>mine' >mine.html
    ln -s job.darshan link.html
    cksum ./*.darshan mine.html >sums
    refused 1 "would overwrite the input" advise job.darshan -o job.darshan
    refused 1 "would overwrite link.html" advise --like job.darshan -o link.html
    refused 1 "no page of stripecast's" advise job.darshan -o other.darshan
    refused 1 "no page of stripecast's" advise job.darshan -o mine.html
    # shellcheck disable=SC2094 # that is the mistake under test
    refused 1 "would overwrite the input" advise - -o job.darshan <job.darshan
    cksum ./*.darshan mine.html | cmp - sums
    stripecast advise job.darshan -o page.html
    advise -o page.html --format json -q | holds '(.causes | length) == 2'
    grep -q 'predicted by a model' page.html
    grep -q 'no heat map' page.html
}

@test "the page is laid out well, and shows names as text" {
    make_two_causes file='/scratch/<script>alert(1)</script>' bytes=8G
    advise -o page.html
    browse
    holds '.[0] | .charts == 1 and (.text | contains("<script>alert(1)") and contains("1. Tiny requests"))' <found.json
}

@test "the page has the log's heat map" {
    stripecast advise "$LOGS/run-01.darshan" -o page.html
    grep -q 'Writes at the file system' page.html
    browse
    holds '.[0].charts > 1' <found.json
}

@test "no other command's page replaces a file of the user's" {
    make-log job.darshan file=/scratch/run/f
    echo mine >notes
    refused 1 "no page of stripecast's" audit job.darshan -o notes
    refused 1 "no page of stripecast's" report "$ROOT/examples/cephfs-sweep.csv" -o notes
    refused 1 "no page of stripecast's" simulate "$ROOT/examples/cephfs-sweep.csv" -o notes
    refused 1 "no page of stripecast's" forecast evaluate "$ROOT/tests/fixtures/small-trace" --step 0.5 -o notes
    [[ $(<notes) == mine ]]
    stripecast audit job.darshan -o page.html
    stripecast audit job.darshan -o page.html
}
