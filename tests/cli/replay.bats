#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

# No two runs have the same result.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    awk 'BEGIN {
        print "nodes,totaldata,ost_number,bandwidth"
        for (n = 1; n <= 6; n++) for (c = 1; c <= 4; c *= 2) for (k = 0; k < 3; k++)
            print n ",1073741824," c "," 1000 * (c < n ? c : n) + ++row
    }' >runs.csv
}

@test "a replay draws each recorded run once at most, and the seed alone decides which" {
    stripecast calibrate --replay runs.csv --max-runs 20 --seed 3 -o drawn.csv
    [[ $(wc -l <drawn.csv) == 21 && -z $(cut -d, -f4- drawn.csv | sort | uniq -d) ]]
    { head -n 1 runs.csv && tail -n +2 runs.csv | sort -r; } >shuffled.csv
    stripecast calibrate --replay shuffled.csv --max-runs 20 --seed 3 --format csv | cmp - drawn.csv
    stripecast calibrate --replay runs.csv --max-runs 20 --seed 4 -o other.csv
    [[ $(wc -l <other.csv) == 21 && $(<other.csv) != "$(<drawn.csv)" ]]
    stripecast calibrate --replay runs.csv --max-runs 1000 -o all.csv --format json | holds '.runs == 54 and .stopped_by == "table"'
    diff <(sed 's/.*,//' all.csv | sort) <(sed 's/.*,//' runs.csv | sort)
    stripecast calibrate --replay runs.csv --max-bytes 7.5G -o b.csv --format json | holds '.runs == 7'
    stripecast calibrate --replay runs.csv --budget 1min -o t.csv --format json | holds '.seconds <= 60 and .seconds > 50'
}

@test "the planner sees no result that it has not paid for" {
    stripecast calibrate --replay runs.csv --max-runs 14 -o drawn.csv
    awk -F, -v OFS=, 'NR == FNR { seen[$1, $(NF - 1)]; next }
        FNR > 1 && !(($1, $3) in seen) { $4 = 1000 / $3 } 1' drawn.csv runs.csv >changed.csv
    [[ $(diff runs.csv changed.csv | grep -c '^>') -ge 12 ]]
    stripecast calibrate --replay changed.csv --max-runs 14 --format csv | cmp - drawn.csv
}

@test "a replay touches neither its recording nor a file system" {
    refused 1 "would overwrite" calibrate --replay runs.csv --max-runs 5 -o ./runs.csv
    refused 2 "takes no --launcher" calibrate --replay runs.csv --max-runs 5 -o x.csv --launcher srun
    refused 2 "takes no directory" calibrate . --replay runs.csv --max-runs 5 -o x.csv
    refused 1 "the limit on bytes is too low" calibrate --replay runs.csv --max-bytes 1M -o x.csv
}
