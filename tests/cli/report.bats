#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

HOSTILE='<img src=x onerror=alert(1)>'

report() {
    stripecast report "$@" -o page.html --trees 10 --repeats 1
}

@test "the report opens with the verdict, and has a chart for each of the paper's figures" {
    awk -F, -v OFS=, 'NR > 1 && $1 == 1 && $5 == 32768 { $12 = 10 + NR % 2 } 1' "$ERRATIC" >runs.csv
    run report runs.csv --current 1
    has "Scoring the models: 50 fits" "Wrote page.html" "Verdict"
    output=$(grep -oE '<h2>[^<]*|class="headline"' page.html | head -n 5 | tr '\n' ' ')
    has 'class="headline" <h2>Scorecard <h2>Larger than measured <h2>The default to set <h2>Measured and predicted curves'
    for figure in {1..13}; do
        grep -q "<figcaption>Figure $figure\. " page.html
    done
    browse
    holds 'all(.[]; .charts > 30 and (.text | contains("Mean count of larger jobs") and contains("stripecast apply DIR")))' <found.json
}

@test "names from a table stay text" {
    awk -F, -v name="$HOSTILE" 'NR == 1 { print "nodes,ost_number,bandwidth,filesystem," name }
        NR > 1 { print $1 * $2 "," $11 "," $12 "," name "," ($4 == "strided" ? name : "</style>\047&") }' \
        "$ERRATIC" >'<b>.csv'
    report '<b>.csv' --feature "$HOSTILE" -q
    browse
    jq '.[0].text' found.json | holds "contains(\"use on $HOSTILE\") and contains(\"from <b>.csv\") and contains(\"</style>\")"
}

@test "a table of three patterns, or of one, gives a short honest page" {
    printf 'nodes,ost_number,bandwidth\n1,1,50\n1,2,52\n' >runs.csv
    report runs.csv
    [[ $(grep -c '<figure>' page.html) == 1 ]]
    printf '2,1,50\n2,2,99\n4,1,50\n4,4,190\n' >>runs.csv
    report runs.csv --format json | holds '.verdict.standing == "too-few"'
    browse
    holds '.[0] | .charts == 3 and (.text | contains("too few patterns") and (contains("Scorecard") | not))' <found.json
}

@test "run times, stripe sizes and gaps give a sound page" {
    awk 'BEGIN {
        print "nodes,ost_number,stripe_size,runtime"
        for (n = 1; n <= 12; n++) for (c = 1; c <= 256; c *= 4) for (s = 1; s <= 4; s *= 4)
            if ((n + c + s) % 5) print n "," c "," s "M," 1000 / (c < n ? c : n) + s
    }' >runs.csv
    report runs.csv -q
    browse
    holds '.[0].text | contains("run time (seconds)") and (contains("MiB/s") | not)' <found.json
}

@test "an audit has a page too, with names as text or with none" {
    train_simulated
    mkdir logs
    make-log logs/slow.darshan "command=<b>app" file=/scratch/secret/f layout=-1:1 seconds=163.84
    make-log logs/wide.darshan command=wide id=2 run=1800 file=/scratch/w/f layout=-1:32 seconds=20
    stripecast audit logs -m "$SIMULATED" --ppn 4 --anonymize -o page.html
    run grep -cE 'secret|wide|62;app' page.html
    [[ $output == 0 ]]
    stripecast audit logs -m "$SIMULATED" --ppn 4 -o page.html --format json | holds '.logs == 2'
    browse
    holds '.[0] | .charts == 4 and (.text | contains("could save about 0.159") and contains("1. <b>app") and
        contains("stripecast apply --count 8 /scratch/secret") and contains("Draft reply"))' <found.json
}

@test "a page never replaces an input, and is named before the work begins" {
    cp "$SMALL" runs.csv
    refused 2 "-o PAGE.html" report runs.csv
    refused 1 "would overwrite the input" report runs.csv -o runs.csv
    refused 1 "cannot write missing/page.html" report runs.csv -o missing/page.html
}
