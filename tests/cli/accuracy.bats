#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq expands them
# shellcheck source=tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

TRACES=$ROOT/examples/traces

# The model's inputs and constants were chosen on these folds, so the bounds catch a regression.
# They do not estimate the error on new traces.
@test "regression pin: the default keeps its scores on the folds that it was developed on" {
    stripecast forecast evaluate "$TRACES" --step 0.5 --algorithm shared -q --format json >scores
    holds '[.results[] | select(.name == "shared")] as $ours | ($ours | length) == 4
        and ($ours | all(.coverage >= 0.72 and .coverage <= 0.88))
        and $ours[0].mape <= 0.325 and $ours[1].mape <= 0.235 and $ours[3].mape <= 0.22
        and (.results[:3] | all(.mape > 0.4)) and .samples == 10309' <scores
}

@test "trained with at most four jobs running, it beats fair share with five" {
    stripecast forecast evaluate "$TRACES" --step 0.5 --algorithm shared --max-jobs 4 -q --format json |
        holds '.by_running | .[1].name == "fair-share" and (.[1].mape_running_5) as $fair | .[3:] | all(.mape_running_5 < $fair)'
}
