#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq expands them
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

SLOWDOWN='def slowdown($name): map(select(.allocator == $name) | .mean_slowdown) | min;'

@test "one application alone is slowed only by its count, and 0 is left out" {
    printf '%s\n' nodes,io_nodes,bandwidth 4,0,900 4,1,100 4,2,380 4,4,400 4,8,300 4,64,999 >runs.csv
    stripecast simulate runs.csv --apps 1 --targets 8 --load 0.01 --trials 3 --placement greedy --format json |
        holds '.basis == "simulated" and (.results | map([.allocator, .mean_count, (.mean_slowdown * 1000 | round)])) ==
            [["one", 1, 4000], ["all", 8, 1333], ["static", 8, 1333], ["bba", 4, 1000], ["definition-1", 2, 1053]]'
    refused 1 "two patterns" simulate runs.csv --allocator aware
}

@test "static follows the share of the nodes, and greedy gives each target as many applications" {
    printf '%s\n' nodes,ost_number,bandwidth 2,{1,2,4,8},100 >runs.csv
    # Each has 12 / 4 = 3 targets due, which by ratio is nearer to 4 than to 2.
    stripecast simulate runs.csv --apps 4 --targets 12 --allocator static --format json | holds '.results | all(.mean_count == 4)'
    stripecast simulate runs.csv --apps 6 --targets 12 --allocator all --placement greedy --trials 1 --list list.csv
    [[ $(tail -n +2 list.csv | rev | cut -d, -f2 | rev | tr + '\n' | sort | uniq -c | awk '{ print $1 }' | uniq | xargs) == 4 ]]
}

@test "an application alone on its smallest count takes the duration, with the share that the load gives" {
    stripecast simulate "$ERRATIC" --apps 400 --targets 100 --load 0.4 --allocator one --placement greedy --trials 1 --list list.csv
    awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
        { phases = $at["phases"]; share = 1 - phases * $at["compute_s"] / 5000; sum += share
          bad += phases < 2 || phases > 20 || share < -1e-5 || share > 0.20001 }
        END { exit bad || NR != 401 || (sum / 400 - 0.1) ^ 2 > 1e-4 }' list.csv
}

@test "threads change nothing, the seed does, and the page has Figure 14" {
    simulate=(stripecast simulate "$ERRATIC" --trials 4 --format csv)
    "${simulate[@]}" --threads 1 -o page.html >one
    "${simulate[@]}" --threads 3 -o page.html | cmp - one
    [[ $("${simulate[@]}" --seed 2 -o other.html) != "$(<one)" && $(wc -l <one) == $((1 + 7 * 29)) ]]
    output=$(<page.html)
    has "Figure 14" aware-counts
    browse
}

@test "a learned allocator does not know the pattern that it decides for" {
    # Every pattern gains from more targets but one, which only its own runs would give away.
    awk 'BEGIN { print "nodes,ost_number,bandwidth"
        for (n = 1; n <= 20; n++) for (c = 1; c <= 4; c *= 2) print n "," c "," (n == 10 ? 400 / c : 100 * c) }' >runs.csv
    stripecast simulate runs.csv --apps 100 --targets 10000 --load 0.001 --trials 1 --placement greedy \
        --allocator bba,rf,knn,curve,aware,aware-measured --list list.csv
    [[ $(awk -F, '$5 == 10 { print $2, $(NF - 3) }' list.csv | uniq | xargs) == "bba 1 rf 4 knn 4 curve 4 aware 4 aware-measured 1" ]]
}

@test "on MareNostrum aware reaches 0.78 of the better of bba and static, and never loses" {
    needs_public_data
    stripecast simulate "$PUBLIC/sweeps/marenostrum4.csv" --load 0.05,0.1,0.4,0.8,1 --placement greedy \
        --allocator bba,static,aware --format json |
        holds "$SLOWDOWN"'.results | group_by(.load) | map(slowdown("aware") / ([slowdown("bba"), slowdown("static")] | min))
            | .[2] <= 0.78 and max <= 1'
}

@test "on the example aware and the service beat all that do not know the curves, and with few jobs are as all" {
    example=$BATS_TEST_DIRNAME/../../examples/cephfs-sweep.csv
    stripecast simulate "$example" --trials 30 --allocator one,all,static,rf,knn,curve,aware,aware-online --format json |
        holds '.results | sort_by(.mean_slowdown)[:2] | map(.allocator) == ["aware", "aware-online"]'
    stripecast simulate "$example" --trials 200 --apps 5 --targets 8 --allocator all,aware-online --format json |
        holds "$SLOWDOWN"'.results | slowdown("aware-online") / slowdown("all") < 1.02'
}

@test "where curves cannot be predicted, aware and the service are at least level with all" {
    stripecast simulate "$ERRATIC" --trials 100 --placement greedy,load --format json \
        --allocator one,all,static,rf,knn,curve,aware,aware-online |
        holds "$SLOWDOWN"'.results | (map(select(.placement != "aware").mean_slowdown) | min) as $rival
            | slowdown("aware") < $rival and slowdown("aware-online") < 1.03 * $rival'
}

@test "jobs that cannot fill a target share it at little cost, but not an I/O node" {
    printf '%s\n' nodes,ost_number,bandwidth {1..30},1,1 {31..45},1,100 >targets.csv
    sed 1s/ost_number/io_nodes/ targets.csv >nodes.csv
    for table in targets nodes; do
        stripecast simulate -q $table.csv --apps 2 --targets 1 --load 100 --trials 20 --allocator one --placement greedy --list $table.list
    done
    least() { awk -F, 'NR > 1 { print $NF }' "$1" | sort -g | head -1; }
    awk -v t="$(least targets.list)" -v n="$(least nodes.list)" 'BEGIN { exit !(t < 1.02 && n > 1.9) }'
}

@test "bad options are refused" {
    refused 2 "no load" simulate "$ERRATIC" --load 0
    refused 2 "none of one, all" simulate "$ERRATIC" --allocator best
    refused 1 "limit" simulate "$ERRATIC" --apps 100000 --targets 10000 --trials 100
    refused 1 "--list would overwrite" simulate "$ERRATIC" --list "$ERRATIC"
    printf '%s\n' ost_number,bandwidth 4,1 8,2 >runs.csv
    refused 1 "from 1 to the 2" simulate runs.csv --targets 2
}
