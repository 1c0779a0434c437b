#include <string.h>

#include "base/random.h"
#include "support/support.h"

struct fixture {
    struct simulation simulation;
    struct model *model;
    struct question question;
    struct advice advice;
};

static void train(struct fixture *f, enum algorithm algorithm)
{
    f->model = fit_model(&f->simulation.curves, algorithm);
    f->question = question_for(f->model);
}

static void start(struct fixture *f, enum algorithm algorithm, double gaps, double noise)
{
    simulate(&f->simulation, gaps, noise);
    train(f, algorithm);
}

static void finish(struct fixture *f)
{
    model_free(f->model);
    simulation_free(&f->simulation);
}

static uint32_t ask(struct fixture *f, double nodes, double reqsize)
{
    scast_error error;
    f->question.pattern = pattern_of(nodes, reqsize);
    REQUIRE_OK(advise(&f->advice, &f->simulation.arena, f->model, &f->question, &error));
    return f->advice.chosen->striping.count;
}

static void a_measured_pattern_gets_definition_1_at_any_tolerance(void **state)
{
    (void)state;
    struct fixture f;
    start(&f, ALGORITHM_CURVE, 0, 0.1);
    for (size_t i = 0; i < SIMULATED_PATTERNS * 4; i++) {
        const struct curve *curve = &f.simulation.curves.curves[i / 4];
        f.question.tolerance = 0.1 * (double)(i % 4);
        const struct curve_point *best = curve_best(curve, f.question.tolerance);
        const double *value = curve->pattern.value;
        assert_int_equal(ask(&f, value[FEATURE_NODES], value[FEATURE_REQSIZE]),
                         best->striping.count);
        assert_int_equal(f.advice.chosen->basis, BASIS_MEASURED);
        ASSERT_NEAR(f.advice.chosen->mib_s, best->mib_s, 0);
    }
    finish(&f);
}

static void every_algorithm_advises_on_a_pattern_it_has_not_seen(void **state)
{
    (void)state;
    for (unsigned algorithm = 0; algorithm < ALGORITHM_COUNT; algorithm++) {
        struct fixture f;
        start(&f, (enum algorithm)algorithm, 0, 0);
        assert_int_equal(ask(&f, 7, 40 * KIB), 8);
        assert_int_equal(ask(&f, 11, 900 * KIB), 32);
        assert_int_equal(f.advice.chosen->basis, BASIS_PREDICTED);
        assert_int_equal(f.advice.outlier_count, 0);
        f.question.counts = (const uint32_t[]){2, 1};
        f.question.count_count = 2;
        assert_int_equal(ask(&f, 11, 900 * KIB), 2);
        finish(&f);
    }
}

static void more_tolerance_never_asks_for_more_targets(void **state)
{
    (void)state;
    struct fixture f;
    start(&f, ALGORITHM_CURVE, 0.2, 0.1);
    for (unsigned job = 0; job < 48; job++) {
        uint32_t before = MAX_COUNT;
        for (unsigned percent = 0; percent < 100; percent += 5) {
            f.question.tolerance = percent / 100.0;
            uint32_t count = ask(&f, 1 + job % 12, 50 * KIB * (1 + job % 5));
            assert_true(count <= before);
            before = count;
        }
        assert_true(before <= 2);
    }
    finish(&f);
}

static void gaps_in_sweeps_are_predicted(void **state)
{
    (void)state;
    struct fixture f;
    start(&f, ALGORITHM_CURVE, 0.35, 0.02);
    double errors = 0;
    double gaps = 0;
    for (unsigned nodes = 1; nodes <= 12; nodes++) {
        ask(&f, nodes, MIB);
        for (size_t i = 0; i < f.advice.point_count; i++) {
            const struct advice_point *p = &f.advice.points[i];
            assert_true(p->low < p->mib_s && p->mib_s < p->high);
            if (p->basis == BASIS_PREDICTED) {
                errors += fabs(log(p->mib_s / simulated_mib_s(nodes, MIB, p->striping.count)));
                gaps++;
            }
        }
    }
    assert_true(gaps > 15);
    ASSERT_NEAR(errors / gaps, 0, 0.12);
    finish(&f);
}

/* As a random search leaves them: more patterns than a model keeps, each run once at one count. */
static void the_curve_is_learned_from_single_runs(void **state)
{
    (void)state;
    scast_error error;
    for (unsigned runs = 300; runs <= 3000; runs *= 10) {
        struct fixture f = {0};
        struct random random = random_stream(3, 0);
        measurements_init(&f.simulation.runs);
        for (unsigned i = 0; i < runs; i++) {
            struct pattern pattern = pattern_of(1 + random_below(&random, 16), MIB + 1000 * i);
            struct striping striping = {1U << random_below(&random, 6), 0};
            double mib_s = simulated_mib_s(pattern.value[FEATURE_NODES], MIB, striping.count);
            REQUIRE_OK(measurements_add(&f.simulation.runs, &pattern, striping, mib_s, &error));
        }
        simulation_finish(&f.simulation);
        train(&f, ALGORITHM_CURVE);
        assert_in_range(ask(&f, 2, MIB + 150500), 4, 8);
        assert_int_equal(ask(&f, 15, MIB + 150500), 32);
        finish(&f);
    }
}

static void counts_between_and_beyond_the_measured_say_so(void **state)
{
    (void)state;
    struct fixture f;
    start(&f, ALGORITHM_CURVE, 0, 0);
    f.question.counts = (const uint32_t[]){3, 6, 64};
    f.question.count_count = 2;
    assert_int_equal(ask(&f, 12, MIB), 6);
    assert_int_equal(f.advice.chosen->basis, BASIS_INTERPOLATED);
    ASSERT_NEAR(f.advice.points[0].mib_s, 300, 1e-6);
    assert_int_equal(f.advice.outlier_count, 0);
    f.question.count_count = 3;
    assert_int_equal(ask(&f, 12, MIB), 64);
    assert_int_equal(f.advice.chosen->basis, BASIS_EXTRAPOLATED);
    assert_int_equal(f.advice.outlier_count, 1);
    assert_string_equal(f.advice.outliers[0].feature, "count");
    finish(&f);
}

static void the_gain_is_against_the_current_count(void **state)
{
    (void)state;
    struct fixture f;
    start(&f, ALGORITHM_CURVE, 0, 0);
    f.question.has_current = true;
    f.question.current.count = 2;
    assert_int_equal(ask(&f, 4, MIB), 8);
    ASSERT_NEAR(f.advice.gain, 4, 1e-9);
    assert_true(f.advice.gain_low < 4 && f.advice.gain_low > 3 && f.advice.gain_high > 4);
    f.question.max_count = 5;
    assert_int_equal(ask(&f, 4, MIB), 4);
    finish(&f);
}

static void a_feature_left_out_says_whether_it_matters(void **state)
{
    (void)state;
    struct fixture f;
    start(&f, ALGORITHM_CURVE, 0, 0);
    ask(&f, 4, NAN);
    assert_int_equal(f.advice.open_count, 1);
    const struct open_feature *open = &f.advice.open[0];
    assert_true(open->feature == FEATURE_REQSIZE && open->matters && open->answer_count == 2);
    assert_true(open->answers[0].striping.count == 4 && open->answers[1].striping.count == 8);
    ASSERT_NEAR(f.advice.points[5].mib_s, sqrt(400 * 800), 1e-6);
    assert_int_equal(f.advice.chosen->basis, BASIS_PREDICTED);
    f.question.max_count = 2;
    assert_int_equal(ask(&f, 4, NAN), 2);
    assert_false(f.advice.open[0].matters);
    finish(&f);
}

static void a_pattern_outside_names_the_feature_and_widens_the_range(void **state)
{
    (void)state;
    struct fixture f;
    start(&f, ALGORITHM_CURVE, 0, 0.05);
    ask(&f, 4, 40 * KIB);
    double width = f.advice.points[3].high / f.advice.points[3].low;
    ask(&f, 4, 13);
    assert_int_equal(f.advice.outlier_count, 1);
    assert_string_equal(f.advice.outliers[0].feature, "reqsize");
    ASSERT_HAS(f.advice.outliers[0].reason.text, "13 B; the measurements cover 32 KiB to 1 MiB");
    assert_true(f.advice.points[3].high / f.advice.points[3].low > width);
    const struct curve *nearest[NEAREST_SHOWN];
    assert_int_equal(advice_nearest(nearest, &f.advice, f.model), NEAREST_SHOWN);
    assert_int_equal(
        pattern_compare(&nearest[0]->pattern, (struct pattern[]){pattern_of(4, 32 * KIB)}), 0);
    finish(&f);
}

static void the_stripe_size_is_advised_where_it_varies(void **state)
{
    (void)state;
    scast_error error;
    struct fixture f = {0};
    measurements_init(&f.simulation.runs);
    for (unsigned i = 0; i < 8 * 2 * 4 * 2;
         i++) { /* a stripe that differs from the request halves it */
        struct pattern pattern = pattern_of(1 + i % 8, i / 8 % 2 ? 4 * MIB : MIB);
        struct striping striping = {1U << (i / 16 % 4), i / 64 ? 4 << 20 : 1 << 20};
        double fit = (double)striping.stripe_size == pattern.value[FEATURE_REQSIZE] ? 1 : 0.5;
        if (i % 8 != 5)
            REQUIRE_OK(measurements_add(&f.simulation.runs, &pattern, striping,
                                        fit * simulated_mib_s(1 + i % 8, MIB, striping.count),
                                        &error));
    }
    simulation_finish(&f.simulation);
    for (unsigned algorithm = ALGORITHM_CURVE; algorithm <= ALGORITHM_RF; algorithm++) {
        model_free(f.model);
        train(&f, (enum algorithm)algorithm);
        for (uint64_t size = 1 << 20; size <= 4 << 20; size *= 4) {
            assert_int_equal(ask(&f, 6, (double)size), 8);
            assert_int_equal(f.advice.chosen->striping.stripe_size, size);
            assert_int_equal(f.advice.point_count, 4);
        }
        f.question.stripe_size = 1 << 20;
        ask(&f, 6, 4 * MIB);
        assert_int_equal(f.advice.chosen->striping.stripe_size, 1 << 20);
    }
    finish(&f);
}

static void a_classifier_refuses_a_tolerance_that_it_did_not_learn(void **state)
{
    (void)state;
    scast_error error;
    struct fixture f;
    start(&f, ALGORITHM_RF, 0, 0);
    f.question.tolerance = 0.2;
    assert_int_equal(advise(&f.advice, &f.simulation.arena, f.model, &f.question, &error),
                     SCAST_EINPUT);
    ASSERT_HAS(error.text, "--tolerance 0.2");
    finish(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_measured_pattern_gets_definition_1_at_any_tolerance),
        cmocka_unit_test(every_algorithm_advises_on_a_pattern_it_has_not_seen),
        cmocka_unit_test(more_tolerance_never_asks_for_more_targets),
        cmocka_unit_test(gaps_in_sweeps_are_predicted),
        cmocka_unit_test(the_curve_is_learned_from_single_runs),
        cmocka_unit_test(counts_between_and_beyond_the_measured_say_so),
        cmocka_unit_test(the_gain_is_against_the_current_count),
        cmocka_unit_test(a_feature_left_out_says_whether_it_matters),
        cmocka_unit_test(a_pattern_outside_names_the_feature_and_widens_the_range),
        cmocka_unit_test(the_stripe_size_is_advised_where_it_varies),
        cmocka_unit_test(a_classifier_refuses_a_tolerance_that_it_did_not_learn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
