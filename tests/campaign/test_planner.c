#include "campaign/replay.h"
#include "support/support.h"

static const struct plan_options OPTIONS = {
    .tolerance = DEFAULT_TOLERANCE, .seed = 1, .repeats = 10, .launch_seconds = HUGE_VAL};

/* The mean bandwidth lost on every pattern, by a model of the runs that a campaign drew. */
static double lost_after(size_t runs, uint64_t seed)
{
    scast_error error;
    struct simulation all;
    struct simulation drawn = {0};
    struct replay replay;
    simulate(&all, 0, 0.03);
    REQUIRE_OK(replay_campaign(
        &replay, &all.arena, &all.runs, &all.curves,
        (struct plan_options){.tolerance = DEFAULT_TOLERANCE, .seed = seed, .repeats = SIZE_MAX},
        (struct budget){.runs = (double)runs, .seconds = HUGE_VAL, .bytes = HUGE_VAL}, &error));
    measurements_init(&drawn.runs);
    for (size_t i = 0; i < replay.count; i++)
        REQUIRE_OK(measurements_add(&drawn.runs,
                                    measurements_pattern(&all.runs, replay.runs[i]->pattern),
                                    replay.runs[i]->striping, replay.runs[i]->mib_s, &error));
    simulation_finish(&drawn);
    struct model *model = fit_model(&drawn.curves, ALGORITHM_CURVE);
    double lost = 0;
    for (size_t i = 0; i < all.curves.count; i++) {
        struct question question = question_for(model);
        struct advice advice;
        question.pattern = all.curves.curves[i].pattern;
        REQUIRE_OK(advise(&advice, &all.arena, model, &question, &error));
        assert_true(advice.outlier_count == 0);
        const double *value = question.pattern.value;
        lost += 1 - simulated_mib_s(value[FEATURE_NODES], value[FEATURE_REQSIZE],
                                    advice.chosen->striping.count) /
                        simulated_mib_s(value[FEATURE_NODES], value[FEATURE_REQSIZE], 32);
    }
    model_free(model);
    simulation_free(&drawn);
    simulation_free(&all);
    return lost / SIMULATED_PATTERNS;
}

static void a_third_of_the_cells_covers_the_range_and_loses_little(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 3; seed++)
        ASSERT_NEAR(lost_after(48, seed), 0, 0.06);
}

static void repeats_go_where_noise_decides(void **state)
{
    (void)state;
    scast_error error;
    struct simulation space;
    struct planner planner;
    simulate(&space, 0, 0);
    space.curves.count = 2;
    REQUIRE_OK(planner_start(&planner, &space.curves, OPTIONS, &error));
    /* The first curve doubles throughout. In the second, 16 is just about within the tolerance. */
    for (size_t run = 0; run < 20; run++) {
        struct plan_cell *cell;
        REQUIRE_OK(planner_next(&cell, &planner, &error));
        REQUIRE(cell);
        double most = cell->curve == space.curves.curves ? 32 : 17.8;
        REQUIRE_OK(planner_record(&planner, cell, smaller(cell->striping.count, most), &error));
    }
    for (const struct plan_cell *cell = planner.cells; cell < planner.cells + planner.cell_count;
         cell++)
        assert_int_equal(cell->runs > 1,
                         cell->curve != space.curves.curves && cell->striping.count >= 16);
    planner_free(&planner);
    simulation_free(&space);
}

static void slow_counts_are_left_out_unless_the_runs_contradict_that(void **state)
{
    (void)state;
    scast_error error;
    struct simulation space;
    struct planner planner;
    simulate(&space, 0, 0);
    REQUIRE_OK(planner_start(&planner, &space.curves, OPTIONS, &error));
    /* The first eight curves double throughout, and the ninth is flat. */
    const struct curve *seen[10] = {NULL};
    for (size_t patterns = 0; patterns < 10;) {
        struct plan_cell *cell;
        REQUIRE_OK(planner_next(&cell, &planner, &error));
        REQUIRE(cell);
        if (!planner_has_tried(&planner, (size_t)(cell->curve - space.curves.curves)))
            seen[patterns++] = cell->curve;
        REQUIRE_OK(planner_record(&planner, cell,
                                  cell->curve == seen[8] ? 32 : cell->striping.count, &error));
    }
    assert_int_equal(planner_cells(&planner, (size_t)(seen[7] - space.curves.curves))->runs, 0);
    assert_true(planner_cells(&planner, (size_t)(seen[8] - space.curves.curves))->runs > 0);
    planner_free(&planner);
    simulation_free(&space);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_third_of_the_cells_covers_the_range_and_loses_little),
        cmocka_unit_test(repeats_go_where_noise_decides),
        cmocka_unit_test(slow_counts_are_left_out_unless_the_runs_contradict_that),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
