#!/usr/bin/env bats
# shellcheck disable=SC2016 # the dollars are awk's
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

IOR=$ROOT/tests/fixtures/ior

# sweep [NAME=VALUE...]: a simulated table, where a target gives `target` MiB/s and a node takes
# `node`. Repeats scatter by 5%, and a run begins each minute of `day`.
sweep() {
    local settings=(target=100 node=200 repeats=3 format=%.2f seed=1 'nodes=1 2 4' 'counts=1 2 4 8'
        op=write size=64G day=2026-01-05 "$@")
    awk "${settings[@]/#/-v}" 'BEGIN {
        print "nodes,filestrategy,operation,totaldata,ost_number,bandwidth,time"
        N = split(nodes, n, " "); C = split(counts, c, " "); state = seed
        for (k = 0; k < repeats; k++) for (i = 1; i <= N; i++) for (j = 1; j <= C; j++) {
            state = (state * 16807 + 12345) % 2147483647
            speed = target * c[j] < node * n[i] ? target * c[j] : node * n[i]
            printf "%d,shared,%s,%s,%d," format ",%s\n", n[i], op, size, c[j],
                speed * (0.95 + state % 1000 / 10000),
                day ? sprintf("%sT%02d:%02d:07Z", day, minute / 60, minute % 60) : ""
            minute++
        }
    }'
}

# left_out FLAWS ARGUMENT...: how many runs are left out for each flaw, as "cached=3 copied=1".
left_out() {
    local found
    found=$(stripecast summarize -q "${@:2}" --format json |
        jq -r '.left_out | group_by(.flaw) | map("\(.[0].flaw)=\(map(.runs) | add)") | join(" ")')
    [[ $found == "$1" ]] || { echo "left out '$found', not '$1'" && false; }
}

same_curves() {
    diff <(stripecast summarize -q "$1" --format csv) <(stripecast summarize -q "${@:2}" --format csv)
}

@test "a mistyped count is left out, with its line, and moves no advice" {
    sweep >good.csv
    for typed in 80 88 800 18; do
        awk -F, -v OFS=, -v typed=$typed 'NR == 13 { $5 = typed } 1' good.csv >typo.csv
        left_out mistyped=1 typo.csv
    done
    { cat good.csv && echo 4,shared,write,64G,80,801,; } >typo.csv
    run stripecast train typo.csv -o m
    has "typo.csv, line 38: left out 1 run: a count of 80" "mistyped for 8" "--keep mistyped" "Runs left out: 1 mistyped"
    stripecast advise -m m --nodes 4 --format json | holds '.advice[0].count == 8'
    same_curves good.csv typo.csv
    left_out "" typo.csv --keep mistyped
    refused 2 "none of copied" summarize typo.csv --keep typos
    # All the repeats of one layout; a table without repeats; and a count inside the range.
    awk -F, -v OFS=, '$1 == 2 && $5 == 8 { $5 = 80 } 1' good.csv | left_out mistyped=3 -
    sweep repeats=1 'nodes=1 2 4 8' | awk -F, -v OFS=, 'NR == 13 { $5 = 80 } 1' | left_out mistyped=1 -
    sweep 'counts=1 4 16 64' | awk -F, -v OFS=, 'NR == 12 { $5 = 6 } 1' | left_out mistyped=1 -
    # Just beyond the usual counts, in a table whose repeats are uneven.
    sed 3d good.csv | awk -F, -v OFS=, 'NR == 2 { $5 = 10 } 1' | left_out mistyped=1 -
}

@test "a count that only one pattern reached stays" {
    sweep >good.csv
    sweep nodes=4 counts=80 seed=2 | left_out "" good.csv -
    sweep nodes=4 'counts=16 40 80' repeats=1 seed=2 | left_out "" good.csv -
    sweep nodes=4 counts=80 repeats=1 node=2000 | left_out "" good.csv -
    sweep nodes=4 counts=-1 repeats=1 target=-100 node=200 | sed 's/,-1,[0-9.]*/,-1,801/' | left_out "" good.csv - --targets 80
    { sweep repeats=1 && echo 4,shared,write,64G,80,801,; } | left_out "" -
}

@test "rows of totals and means are known by their sums" {
    sweep | cut -d, -f1,2,5,6 >good.csv
    for row in '",," c "," b' 'n ",," c "," b' '",,," b' '",,," b / (NR - 1)' '"4,shared," c "," b'; do
        awk -F, -v CONVFMT=%.8g "{ print; n += \$1; c += \$3; b += \$4 } END { print $row }" good.csv >total.csv
        same_curves good.csv total.csv
    done
    run stripecast summarize total.csv
    has "total.csv: left out 1 line of plain text or totals (first on line 38)"
    { head -n 1 total.csv && echo ,,135,99999 && tail -n +2 good.csv; } | same_curves good.csv -
    # Below and above a table of calibrate's, whose file system and stripe size it lacks.
    for row in '",,,,,,,,,," c "," b' '"Total,,,,,,,,,," c "," b' '",,,,,,,,,,," b' \
        '"Mean,,,,,,,,,," c / (NR - 1) "," b / (NR - 1)'; do
        awk -F, -v CONVFMT=%.8g "{ c += \$11; b += \$12 } END { print $row substr(\",,,,,,,,\", 1, NF - 12) }" "$ERRATIC" >line
        cat "$ERRATIC" line | same_curves "$ERRATIC" -
        sed '1r line' "$ERRATIC" | same_curves "$ERRATIC" -
    done
    for row in '",," c "," b' 'n ",shared," c "," b'; do
        awk -F, -v OFS=, -v CONVFMT=%.8g "\$3 == 8 { \$3 = -1 } { print; n += \$1; c += \$3; b += \$4 } END { print $row }" good.csv |
            same_curves good.csv - --targets 8
    done
    printf 'osts,bw\n6,600\n3,300\n2,200\n1,100\n' | stripecast summarize - --format json | holds '.runs == 4'
    printf 'osts,bw\n1,100\n2,200\n3,300\n6,600\n' | stripecast summarize - --format json | holds '.runs == 4'
}

@test "runs that a cache served are left out, marked or not" {
    sweep >writes.csv
    sed '1s/$/,cached/; 2,4s/$/,1/; 5,$s/$/,0/' writes.csv >marked.csv
    left_out cached=3 marked.csv
    left_out "" marked.csv --ignore cached
    run stripecast train marked.csv --keep cached -o m
    has "DOUBTFUL: a cache"
    refused 1 "no run is left to learn from" train marked.csv --only cached=1 -o m
    sweep op=read target=1e6 node=6000 seed=2 >reads.csv
    left_out cached=36 writes.csv reads.csv
    same_curves writes.csv writes.csv reads.csv
    # Too little data, a single run, and more than hardware gives.
    sweep size=1G target=1e6 node=2000 seed=2 | left_out cached=36 writes.csv -
    sweep repeats=1 | awk -F, -v OFS=, 'NR == 2 { $6 = 9000 } 1' | left_out cached=1 -
    printf 'filestrategy,osts,bw\nshared,1,109820\nshared,4,900\n' | left_out cached=1 -
    # Each first read was cold.
    sweep op=read repeats=1 seed=3 >cold.csv
    left_out cached=36 writes.csv reads.csv cold.csv
}

@test "neither one wild run nor runs from before a change hide a cache" {
    sweep nodes=4 target=1000 node=2000 >large.csv
    sweep nodes=4 target=4000 node=8000 size=1G seed=2 >small.csv
    left_out cached=12 large.csv small.csv
    awk -F, -v OFS=, '$5 == 1 && !done++ { $6 *= 50 } 1' large.csv | left_out cached=13 - small.csv
    sweep nodes=4 target=2000 node=4000 day=2025-01-05 seed=3 >old-large.csv
    sweep nodes=4 target=5000 node=10000 size=1G day=2025-01-05 seed=4 >old-small.csv
    left_out "cached=12 outdated=24" old-large.csv old-small.csv large.csv small.csv
}

@test "a fast file system, honest reads and a collapse stay" {
    sweep target=9000 node=20000 >flash.csv
    sweep op=read target=25000 node=45000 seed=2 | left_out "" flash.csv -
    sweep size=1G target=9000 node=20000 seed=2 | left_out "" flash.csv -
    sweep >disks.csv
    sweep op=read target=1500 node=9000 seed=2 nodes=4 | left_out "" disks.csv -
    sweep target=3000 node=9000 | awk -F, -v OFS=, 'NR > 1 && $5 > 1 { $6 /= 20 * $5 } 1' | left_out "" -
    sweep target=2000 node=4000 size=1G day=2026-06-01 | left_out "" disks.csv -
}

@test "a table that is given twice counts once, in whatever way" {
    for day in 2026-01-05 ""; do
        sweep day=$day >a.csv
        cp a.csv b.csv
        same_curves a.csv a.csv ./a.csv
        same_curves a.csv a.csv b.csv
        cat a.csv a.csv a.csv | same_curves a.csv -
        { cat a.csv && sed -n 9,14p a.csv; } | same_curves a.csv -
        { head -n 1 a.csv && tail -qn +2 a.csv b.csv | sort; } | same_curves a.csv -
        { head -n 1 a.csv && tail -n +2 a.csv | sort -t, -k6; } | tr ,. ';,' | same_curves a.csv a.csv -
        head -n 20 a.csv | same_curves a.csv - a.csv
    done
    # Some copies lie beside their originals, and the others in one block.
    { sed '2,9p' a.csv && tail -n +10 a.csv; } >mixed.csv
    same_curves a.csv mixed.csv
    run stripecast summarize a.csv b.csv
    has "b.csv, lines 2 to 37: left out 36 runs: given twice" "a.csv, line 2"
    sweep format=%.1g day= >coarse.csv
    sweep format=%.1g day= | left_out copied=36 coarse.csv -
    sweep | sed 5p | left_out copied=1 -
}

@test "true repeats that print the same figure all count" {
    sweep format=%.1g day= repeats=10 | left_out "" -
    sweep format=%.2g day= repeats=10 >a.csv
    sweep format=%.2g day= repeats=10 seed=2 | left_out "" a.csv -
    sweep day= | sed 5p | left_out "" -
    sweep >a.csv
    sweep day=2026-01-06 | left_out "" a.csv -
    sweep day= repeats=1 | awk 'NR == 1 { print $0 ",rep"; next } { print $0 ",1"; print $0 ",2" }' | left_out "" -
    # From a timer that counts whole seconds.
    sweep day= size=1G | awk -F, -v OFS=, 'NR > 1 { $6 = 1024 / int(1024 / $6 + 1) } 1' | left_out "" -
}

@test "IOR's output counts once beside its import, or within a job's log" {
    mkdir runs
    cp "$IOR/own-dev-iterations.txt" runs/ior.out
    { echo "job 7 starts" && cat runs/ior.out; } >runs/slurm-7.out
    flags=(--set ost_number=1 --keep cached)
    run stripecast summarize runs "${flags[@]}"
    first=$(grep -n -m 1 '^write' runs/slurm-7.out)
    has "runs/slurm-7.out, lines ${first%%:*} to" "10 runs of"
    stripecast import runs/ior.out --set ost_number=1 -o runs.csv >/dev/null
    left_out copied=10 runs.csv runs/ior.out "${flags[@]}"
    cut -d, -f1-23 runs.csv | left_out copied=10 - runs/ior.out "${flags[@]}"
}

@test "after an upgrade the present state counts" {
    sweep >old.csv
    sweep day=2026-06-01 target=800 seed=2 'nodes=1 4' >new.csv
    same_curves new.csv old.csv new.csv
    run stripecast train new.csv old.csv -o m
    has "old.csv, lines 2 to 37: left out 36 runs: measured before the file system changed. Since 2026-06-01"
    stripecast advise -m m --nodes 4 --format json | holds '.advice[0].count == 1'
    left_out "" old.csv new.csv --keep outdated
    left_out "" old.csv new.csv --ignore time
    cut -d, -f1-6 old.csv | left_out outdated=36 - new.csv --set time=2025-12-01
    sweep day=2026-09-01 target=25 seed=3 >last.csv
    left_out outdated=60 old.csv new.csv last.csv
    sed -E 's|2026-01-05T|25/01/2026 |; s|2026-06-01T|01/06/2026 |' old.csv new.csv | left_out outdated=36 -
    run stripecast summarize <(sed -E 's|2026-0(.)-0(.)T|0\1/0\2/2026 |' old.csv new.csv)
    has "whether the day or the month comes first"
}

@test "old runs lend their shapes if only the level changed" {
    sweep >old.csv
    sweep day=2026-06-01 target=300 node=600 seed=2 'nodes=1 4' >new.csv
    left_out outdated=24 old.csv new.csv
    stripecast summarize old.csv new.csv --format json | holds '.rescaled_runs == 12 and
        (.patterns[1] | .pattern.nodes == 2 and .count == 4 and (.curve[2].mib_s / 1200 - 1 | fabs) < 0.1)'
    run stripecast train old.csv new.csv -o model
    has "12 of its 36 runs were measured before the file system changed"
    stripecast advise -m model --nodes 2 --format json | holds '.model.left_out.outdated == 24'
}

@test "load, and a trouble that passed, are no upgrade" {
    for day in 1 2 3 4 5 6; do
        level=$((100 + day % 3 * 12))
        sweep day=2026-01-0$day seed=$day target=$level node=$((2 * level)) >day$day.csv
    done
    left_out "" day*.csv
    sweep day=2026-01-07 seed=7 target=20 node=40 >busy.csv
    left_out "" day*.csv busy.csv
    sweep day=2026-01-08 seed=8 target=20 node=40 >>busy.csv
    left_out outdated=216 day*.csv busy.csv
    sweep day=2026-01-09 seed=9 | left_out outdated=72 day*.csv busy.csv -
}

@test "runs that a deadline stopped stay repeats, and cover only what one of them moved" {
    printf '%s\n' nodes,totaldata,planned,osts,bw 1,40M,40G,1,4 1,41M,40G,1,4.1 1,146M,40G,4,14.6 1,0,40G,8,NA \
        2,9G,40G,1,90 2,40G,40G,4,400 | sed 's/,0,/,40G,/' >cut.csv
    run stripecast summarize cut.csv
    has "cut.csv, line 2: 146 MiB for 40 GiB"
    stripecast summarize cut.csv --format json |
        holds '[.patterns[] | [.pattern.totaldata / 1048576, .count, .curve[0].runs]] == [[146, 4, 2], [40960, 4, 1]]'
    stripecast import "$IOR/own-dev-stonewall.txt" --format json >run.json
    stripecast summarize "$IOR/own-dev-stonewall.txt" --set ost_number=1 --keep cached --format json |
        holds ".patterns[0].pattern.totaldata / $(jq '.runs[0].totaldata' run.json) | . > 0.99 and . <= 1"
}

@test "calibrate records what a run moved, and its tables of 1.0.0 are read and resumed" {
    use_stand_ins
    for n in 1 2 3 4; do echo 'bytes=$((bytes / 8)) complete=false' >"$STAND_IN/at-$n"; done
    printf '%s\n' 'nodes = 1' 'ppn = 1' 'filestrategy = shared-file' 'spatiality = contiguous' 'reqsize = 1M' \
        'totaldata = 8G' 'operation = write' >space
    calibrate=(stripecast calibrate dir "${LUSTRE[@]}" "${LAUNCH[@]}" --nodes 1 --ppn 1 --space space --counts '1,2' --no-scan -q -o runs.csv)
    covers_1g() {
        stripecast summarize runs.csv --format json | holds '[.patterns[].pattern.totaldata] == [1073741824]'
    }
    "${calibrate[@]}" --max-runs 3
    [[ $(cut -d, -f6,18 runs.csv | sort -u | xargs) == "1073741824,8589934592 totaldata,planned" ]]
    covers_1g
    awk -F, -v OFS=, 'NR > 1 { $6 = $18 } 1' runs.csv | cut -d, -f1-17 >early.csv
    cp early.csv runs.csv
    covers_1g
    "${calibrate[@]}" --max-runs 4
    [[ $(grep -c ,1073741824, runs.csv) == 4 ]]
    # Without the journal, a run lasted no longer than until the next began.
    awk -F, -v OFS=, 'NR > 1 { $12 = 100; $17 = "2026-01-05T10:00:" 9 * NR } 1' early.csv |
        stripecast summarize - --format json | holds '[.patterns[].pattern.totaldata / 1048576] == [1000]'
}

@test "training records the file system that a flag or the configuration names" {
    use_stand_ins
    trained_for() {
        stripecast train -q "${@:2}" -o m --format json | holds ".filesystem == $1"
    }
    sweep >runs.csv
    trained_for null runs.csv
    trained_for '"work"' runs.csv --filesystem work
    stripecast train -q runs.csv -o m --dir dir "${LUSTRE[@]}" --format json | holds '.filesystem | startswith("lustre:")'
    run stripecast apply dir "${LUSTRE[@]}" -m m --nodes 2 --dry-run
    [[ $status == 0 && $output != *"does not say"* ]]
    refused 1 "measured on filesystem 'scratch', not on 'work'" train "$SMALL" --filesystem work -o m
    rm m
    printf '[home]\npath = /home\n[work]\npath = /tmp/run\nmodel = m\n' >stripecast.conf
    trained_for '"work"' runs.csv
    sed -i /model/d stripecast.conf
    trained_for null runs.csv
    mkdir -p ior/{1,4}
    cp "$IOR/own-dev-iterations.txt" ior/1
    sed 's/^write     3/write     9/' "$IOR/own-dev-iterations.txt" >ior/4/out
    trained_for '"work"' ior --path-pattern '{ost_number}/*'
}

@test "a model that names no file system serves only the first that it is used on" {
    use_stand_ins
    sweep | stripecast train -q - -o m
    lustre=(apply dir "${LUSTRE[@]}" -m m --nodes 2)
    mkdir other
    use_beegfs 7
    beegfs=(apply other "${BEEGFS[@]}" -m m --nodes 2 --dry-run)
    stripecast "${beegfs[@]}"
    run stripecast "${lustre[@]}"
    has "from now on of no other file system" "has 4"
    run stripecast "${lustre[@]}"
    [[ $status == 0 && $output != *"does not say"* ]]
    refused 1 "was first used on 'lustre:" "${beegfs[@]}"
    stripecast "${beegfs[@]}" --force --format json | holds '.guards_lifted == ["other-system"]'
    stripecast advise -m m --nodes 2 --format json | holds '.advice[0].count == 4'
    printf '[bee]\npath = %s\nmodel = m\n' "$PWD/other" >stripecast.conf
    stripecast "${beegfs[@]}"
    refused 1 "makes it the model of [bee]" "${lustre[@]}"
}
