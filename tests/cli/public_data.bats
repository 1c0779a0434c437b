#!/usr/bin/env bats
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

@test "curve reaches its targets on MareNostrum 4" {
    needs_public_data
    stripecast evaluate "$PUBLIC/sweeps/marenostrum4.csv" --algorithm curve,rf --repeats 3 --format json >scores.json
    holds '.results[0] | .bdw_lost <= 0.03 and .valid >= 0.86 and .mean_count <= 3.35' <scores.json
    holds '.results[0].coverage | . > 0.72 and . < 0.88' <scores.json
    holds '.results[0].bdw_lost < .results[1].bdw_lost' <scores.json
    holds '.results[] | select(.name == "fixed-8") | (.bdw_lost * 1000 | round) == 225' <scores.json
}

@test "a campaign of 250 runs reaches its target on MareNostrum 4" {
    needs_public_data
    table=$PUBLIC/sweeps/marenostrum4.csv
    stripecast summarize "$table" --format csv >medians.csv
    awk -F, 'NR == 1 || $NF == 1' medians.csv >best.csv
    for seed in 1 2 3 4 5 6 7 8; do
        stripecast calibrate --replay "$table" --max-runs 250 --seed $seed -o drawn.csv >/dev/null
        stripecast train drawn.csv --folds 2 -o m >/dev/null
        stripecast advise -q -m m --patterns best.csv --format csv | tail -n +2
    done >advice.csv
    awk -F, '{ key = $1 FS $2 FS $3 FS $4 FS $5 }
        NR == FNR { speed[key, $10] = $12; if ($NF == 1) best[key] = $12; next }
        { share = speed[key, $10] / best[key]; lost += share < 1 ? 1 - share : 0; count += $10 }
        END { print lost / FNR, count / FNR; exit !(FNR == 8 * 189 && lost / FNR <= 0.045 && count / FNR <= 3.5) }' \
        medians.csv advice.csv
}

@test "each public table loads whole, or is refused with the flag that settles it" {
    needs_public_data
    runs() {
        stripecast summarize "$PUBLIC/$2" "${@:3}" --format json | holds ".runs == $1"
    }
    runs 330 sweeps/polaris.csv
    runs 5039 sweeps/marenostrum4.csv
    runs 290 sweeps/tianhe.csv # without the reads, and 1 GiB written to one target
    runs 600 sweeps/tianhe.csv --keep cached
    refused 1 "--targets N" summarize "$PUBLIC/sweeps/cosma6.csv"
    runs 695 sweeps/cosma6.csv --targets 60
    refused 1 "--targets N" summarize "$PUBLIC/sweeps-as-saved/cirrus.dat"
    has ":GiB/s"
    runs 111 sweeps-as-saved/cirrus.dat --targets 20 --column bandwidth=bandwidth:GiB/s
    runs 45 sweeps-as-saved/g5k-bandwidth.csv --feature scenario
    runs 230 sweeps-as-saved/g5k-runtime.csv
    refused 1 "no header" summarize "$PUBLIC/sweeps-as-saved/viking-no-header.csv"
    runs 108 sweeps-as-saved/viking-no-header.csv --header nodes,ost_number,stripe_size,operation,,,bandwidth
    refused 1 "--set ost_number=N" summarize "$PUBLIC/sweeps-as-saved/mahti-stripe-4.txt"
    runs 4 sweeps-as-saved/mahti-stripe-4.txt --set ost_number=4 --column bandwidth=MedianBandwidth
}

@test "the FORGE files as saved give the same curves as the clean table" {
    needs_public_data
    refused 1 "--value filestrategy:0=" summarize "$PUBLIC"/sweeps-as-saved/forge-*.csv
    has "--value spatiality:1=" "--column reqsize=request:KiB"
    stripecast summarize "$PUBLIC"/sweeps-as-saved/forge-*.csv --format csv --ignore total \
        --value filestrategy:0=file-per-process --value filestrategy:1=shared-file \
        --value spatiality:0=contiguous --value spatiality:1=strided --column reqsize=request:KiB >saved.csv
    stripecast summarize "$PUBLIC/sweeps/marenostrum4.csv" --format csv | cmp - saved.csv
}

@test "the paper's protocol flatters a forest on MareNostrum 4 as it does scikit-learn's" {
    needs_public_data
    accuracy() {
        stripecast evaluate "$PUBLIC/sweeps/marenostrum4.csv" --algorithm rf --format json "$@"
    }
    accuracy --protocol paper --repeats 100 |
        holds '(.results[0].accuracy - 0.91 | fabs) < 0.025 and (.seen_in_training - 0.67 | fabs) < 0.03'
    accuracy | holds '(.results[0].accuracy - 0.77 | fabs) < 0.035 and .seen_in_training == 0'
}
