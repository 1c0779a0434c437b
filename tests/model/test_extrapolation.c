/* Advice beyond the measurements, on simulated file systems whose right answers are known. */
#include <string.h>

#include "base/random.h"
#include "base/units.h"
#include "support/support.h"

struct trained {
    struct simulation table;
    struct model *model;
    struct question question;
    struct advice advice;
};

static void train_on_table(struct trained *t)
{
    t->model = fit_model(&t->table.curves, ALGORITHM_CURVE);
    t->question = question_for(t->model);
}

/* Sweeps of 1 to 8 nodes over 1 to 32 targets, three times each with 5% of noise. */
static void train(struct trained *t, double (*mib_s)(double nodes, double count))
{
    scast_error error;
    struct random random = random_stream(1, 0);
    *t = (struct trained){0};
    measurements_init(&t->table.runs);
    for (uint32_t nodes = 1; nodes <= 8; nodes *= 2)
        for (uint32_t count = 1; count <= 32; count *= 2)
            for (int repeat = 0; repeat < 3; repeat++) {
                struct pattern pattern = pattern_of(nodes, MIB);
                REQUIRE_OK(measurements_add(
                    &t->table.runs, &pattern, (struct striping){count, 0},
                    mib_s(nodes, count) * exp(0.05 * random_normal(&random)), &error));
            }
    simulation_finish(&t->table);
    train_on_table(t);
}

static void finish(struct trained *t)
{
    model_free(t->model);
    simulation_free(&t->table);
}

static uint32_t ask(struct trained *t, struct pattern pattern)
{
    scast_error error;
    t->question.pattern = pattern;
    REQUIRE_OK(advise(&t->advice, &t->table.arena, t->model, &t->question, &error));
    return t->advice.chosen->striping.count;
}

static double width(const struct advice_point *point)
{
    return point->high / point->low;
}

static double two_targets_a_node(double nodes, double count)
{
    return fmin(200 * nodes, 100 * count);
}

static double servers_pass_four_targets(double nodes, double count)
{
    return fmin(two_targets_a_node(nodes, count), 400);
}

static void a_larger_job_gets_more_targets_than_were_measured_with_a_wider_range(void **state)
{
    (void)state;
    struct trained t;
    train(&t, two_targets_a_node);
    t.question.targets = 1000;
    double narrower = 1;
    for (uint32_t nodes = 8; nodes <= 128; nodes *= 4) {
        uint32_t count = ask(&t, pattern_of(nodes, MIB));
        const struct advice_point *point = t.advice.chosen;
        assert_in_range(count, 2 * nodes, 4 * nodes);
        assert_int_equal(point->basis, nodes > 8 ? BASIS_EXTRAPOLATED : BASIS_MEASURED);
        assert_true(point->low < 200 * nodes && point->high > 200 * nodes &&
                    width(point) > narrower);
        narrower = width(point);
    }
    t.question.max_count = 48;
    assert_int_equal(ask(&t, pattern_of(3000, MIB)), 48);
    t.question.targets = 6;
    assert_int_equal(ask(&t, pattern_of(3000, MIB)), 6);
    t.question.targets = t.question.max_count = 0;
    assert_int_equal(ask(&t, pattern_of(3000, MIB)), 32);
    finish(&t);
}

static void a_limit_of_the_servers_holds_for_larger_jobs_too(void **state)
{
    (void)state;
    struct trained t;
    train(&t, servers_pass_four_targets);
    t.question.targets = 1000;
    assert_in_range(ask(&t, pattern_of(512, MIB)), 4, 16);
    finish(&t);
}

static void a_byte_more_changes_nothing(void **state)
{
    (void)state;
    struct trained t = {0};
    simulate(&t.table, 0.1, 0.3);
    train_on_table(&t);
    for (size_t i = 0; i < t.table.curves.count; i++) {
        struct pattern pattern = t.table.curves.curves[i].pattern;
        uint32_t count = ask(&t, pattern);
        struct advice exact = t.advice;
        for (int step = -1; step <= 1; step += 2) {
            double request = pattern.value[FEATURE_REQSIZE] + step;
            assert_int_equal(ask(&t, pattern_with(pattern, FEATURE_REQSIZE, request)), count);
            assert_int_equal(t.advice.outlier_count, exact.outlier_count);
            ASSERT_NEAR(t.advice.chosen->mib_s / exact.chosen->mib_s, 1, 1e-3);
            ASSERT_NEAR(width(t.advice.chosen) / width(exact.chosen), 1, 1e-3);
        }
    }
    finish(&t);
}

static void another_api_gets_the_nearest_curve_with_a_wider_range(void **state)
{
    (void)state;
    struct trained t = {0};
    simulate(&t.table, 0, 0.05);
    for (size_t i = 0; i < t.table.curves.count; i++)
        t.table.curves.curves[i].pattern.value[FEATURE_API] = standard_level(FEATURE_API, "mpiio");
    train_on_table(&t);
    uint32_t count = ask(&t, pattern_of(4, MIB));
    struct advice_point measured = *t.advice.chosen;
    double hdf5 = standard_level(FEATURE_API, "hdf5");
    assert_int_equal(ask(&t, pattern_with(pattern_of(4, MIB), FEATURE_API, hdf5)), count);
    ASSERT_NEAR(t.advice.chosen->mib_s, measured.mib_s, 1e-6);
    assert_true(width(t.advice.chosen) > 1.2 * width(&measured));
    assert_int_equal(t.advice.chosen->basis, BASIS_EXTRAPOLATED);
    finish(&t);
}

static struct pattern small_files(double nodes)
{
    struct pattern pattern = pattern_of(nodes, MIB);
    pattern.value[FEATURE_PROCS] = 4096;
    pattern.value[FEATURE_FILESTRATEGY] = FILE_PER_PROCESS;
    pattern.value[FEATURE_TOTALDATA] = 4096 * MIB;
    return pattern;
}

static void what_the_table_does_not_record_is_not_in_range(void **state)
{
    (void)state;
    struct trained t;
    train(&t, two_targets_a_node);
    assert_int_equal(ask(&t, small_files(8)), 1);
    bool is_named = false;
    for (size_t i = 0; i < t.advice.outlier_count; i++)
        is_named |= strcmp(t.advice.outliers[i].feature, "filestrategy") == 0;
    assert_true(is_named);
    finish(&t);
}

/* Sweeps from `least` to 32 targets, of a table that has only one `feature`: 2 to 32 nodes, or 16
 * processes for each. With `last` below 32, the largest job ran only up to that count. */
static void measure_by(struct trained *t, enum feature feature, uint32_t least, uint32_t last)
{
    scast_error error;
    *t = (struct trained){0};
    measurements_init(&t->table.runs);
    for (uint32_t nodes = 2; nodes <= 32; nodes *= 2)
        for (uint32_t count = least; count <= (nodes < 32 ? 32 : last); count *= 2) {
            struct pattern pattern = pattern_unknown();
            pattern.value[FEATURE_OPERATION] = OPERATION_WRITE;
            pattern.value[feature] = nodes * (feature == FEATURE_NODES   ? 1
                                              : feature == FEATURE_PROCS ? 16
                                                                         : 1024 * MIB);
            REQUIRE_OK(measurements_add(&t->table.runs, &pattern, (struct striping){count, 0},
                                        two_targets_a_node(nodes, count), &error));
        }
    simulation_finish(&t->table);
}

static void no_table_or_algorithm_gives_small_files_stripes_that_they_cannot_reach(void **state)
{
    (void)state;
    static const enum feature ONLY[] = {FEATURE_NODES, FEATURE_PROCS, FEATURE_TOTALDATA};
    for (size_t i = 0; i < 2 * COUNT_OF(ONLY); i++)
        for (uint32_t least = 1; least <= 4; least *= 4) {
            struct trained t;
            measure_by(&t, ONLY[i / 2], least, 32);
            t.model = fit_model(&t.table.curves, i % 2 ? ALGORITHM_RF : ALGORITHM_CURVE);
            t.question = question_for(t.model);
            assert_int_equal(ask(&t, small_files(16)), 1);
            struct pattern shared =
                pattern_with(small_files(16), FEATURE_FILESTRATEGY, SHARED_FILE);
            assert_true(ask(&t, shared) >= 4);
            assert_int_equal(ask(&t, pattern_with(shared, FEATURE_TOTALDATA, MIB + 1)), 1);
            if (i % 2) /* large files too, where each process has one */
                assert_int_equal(ask(&t, pattern_with(small_files(16), FEATURE_TOTALDATA, 0x1p44)),
                                 1);
            finish(&t);
        }
}

static void nodes_say_roughly_what_a_table_of_processes_needs_and_the_reverse(void **state)
{
    (void)state;
    for (int of_nodes = 0; of_nodes < 2; of_nodes++) {
        struct trained t;
        measure_by(&t, of_nodes ? FEATURE_NODES : FEATURE_PROCS, 1, 32);
        train_on_table(&t);
        t.question.targets = 500;
        enum feature given = of_nodes ? FEATURE_PROCS : FEATURE_NODES;
        double unit = of_nodes ? 16 : 1;
        assert_true(ask(&t, pattern_with(pattern_unknown(), given, 3000 * unit)) >= 256);
        assert_in_range(ask(&t, pattern_with(pattern_unknown(), given, 2 * unit)), 2, 16);
        assert_true(t.advice.outlier_count > 0 && t.advice.open_count == 1 &&
                    t.advice.open->matters);
        finish(&t);
    }
}

static void a_byte_more_changes_nothing_beside_a_single_run_or_at_a_step_of_a_rule(void **state)
{
    (void)state;
    struct trained t;
    measure_by(&t, FEATURE_TOTALDATA, 1, 1);
    train_on_table(&t);
    struct pattern job = t.table.curves.curves[t.table.curves.count - 1].pattern;
    uint32_t count = ask(&t, job);
    struct advice exact = t.advice;
    job.value[FEATURE_TOTALDATA]--;
    assert_int_equal(ask(&t, job), count);
    for (size_t i = 0; i < exact.point_count; i++)
        ASSERT_NEAR(t.advice.points[i].mib_s / exact.points[i].mib_s, 1, 1e-3);
    finish(&t);

    static const double STEPS_IN_GIB[] = {0.125, 1, 4, 10, 100};
    struct fallback rule = {.count = 100, .is_formula = true};
    for (; rule.rule < PUBLISHED_RULES; rule.rule++)
        for (size_t i = 0; i < COUNT_OF(STEPS_IN_GIB); i++) {
            uint32_t counts[3];
            for (int step = -1; step <= 1; step++) {
                job = pattern_with(pattern_of(8, MIB), FEATURE_TOTALDATA,
                                   STEPS_IN_GIB[i] * 1024 * MIB + step);
                job.value[FEATURE_FILESTRATEGY] = SHARED_FILE;
                (void)fallback_count(&counts[step + 1], &rule, &job);
            }
            assert_true(counts[0] == counts[1] && counts[1] == counts[2]);
        }
}

static void one_curve_gives_its_count_to_the_others_but_no_certainty(void **state)
{
    (void)state;
    static const double RUNS[][3] = {{1, 1, 500},  {2, 1, 800},  {3, 1, 870}, {4, 1, 1000},
                                     {4, 4, 2000}, {4, 8, 1950}, {6, 1, 880}, {8, 1, 860}};
    scast_error error;
    struct trained t = {0};
    measurements_init(&t.table.runs);
    for (size_t i = 0; i < COUNT_OF(RUNS); i++) {
        struct pattern pattern = pattern_of(RUNS[i][0], MIB);
        REQUIRE_OK(measurements_add(&t.table.runs, &pattern,
                                    (struct striping){(uint32_t)RUNS[i][1], 0}, RUNS[i][2],
                                    &error));
    }
    simulation_finish(&t.table);
    train_on_table(&t);
    assert_int_equal(ask(&t, pattern_of(6, MIB)), 4);
    assert_true(t.advice.chosen->chance < 0.8 && width(t.advice.chosen) > 3);
    finish(&t);
}

static size_t count_departures(struct trained *t)
{
    size_t departures = 0;
    for (uint32_t nodes = 3; nodes < 40; nodes += 2) {
        struct pattern pattern = pattern_of(nodes, MIB);
        uint32_t rule;
        assert_true(fallback_count(&rule, &t->model->curve.fallback, &pattern));
        departures += fabs(count_position(ask(t, pattern)) - count_position(rule)) > 0.5;
    }
    return departures;
}

/* All patterns have one curve, which noise hides. */
static void where_the_model_has_no_clear_lead_it_leans_on_the_best_rule(void **state)
{
    (void)state;
    scast_error error;
    struct random random = random_stream(1, 0);
    struct trained t = {0};
    measurements_init(&t.table.runs);
    for (uint32_t nodes = 2; nodes <= 40; nodes += 2)
        for (uint32_t count = 1; count <= 16; count *= 2) {
            struct pattern pattern = pattern_of(nodes, MIB);
            double mib_s = 100 * fmin(count, 8) * exp(0.5 * random_normal(&random));
            REQUIRE_OK(measurements_add(&t.table.runs, &pattern, (struct striping){count, 0}, mib_s,
                                        &error));
        }
    simulation_finish(&t.table);
    train_on_table(&t);
    size_t with_margin = count_departures(&t);
    t.model->curve.fallback.margin = 0;
    assert_true(with_margin < count_departures(&t));
    finish(&t);
    simulate(&t.table, 0, 0.02);
    train_on_table(&t);
    ASSERT_NEAR(t.model->curve.fallback.margin, 0, 0);
    finish(&t);
}

static void without_measurements_it_goes_by_rule_and_names_no_bandwidth(void **state)
{
    (void)state;
    scast_error error;
    struct trained t = {0};
    REQUIRE_OK(model_by_rule(&t.model, 248, &error));
    t.question = question_for(t.model);
    t.question.has_current = true;
    t.question.current.count = 1;
    for (uint32_t nodes = 4; nodes <= 128; nodes *= 2) {
        /* Sites advise from one stripe for every two nodes to one for each. */
        assert_in_range(ask(&t, pattern_of(nodes, MIB)), nodes / 2, nodes);
        assert_int_equal(t.advice.chosen->basis, BASIS_RULE);
        assert_true(isnan(t.advice.chosen->mib_s) && t.advice.gain > 1);
    }
    assert_in_range(ask(&t, pattern_of(3000, MIB)), 128, 248);
    assert_int_equal(ask(&t, small_files(256)), 1);
    assert_int_equal(ask(&t, pattern_with(pattern_of(64, MIB), FEATURE_TOTALDATA, MIB)), 1);
    model_free(t.model);
    REQUIRE_OK(model_by_rule(&t.model, 4, &error));
    t.question = question_for(t.model);
    assert_int_equal(ask(&t, pattern_of(8, MIB)), 4);
    model_free(t.model);
    arena_free(&t.table.arena);
    assert_int_equal(model_by_rule(&t.model, 0, NULL), SCAST_EINVAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_larger_job_gets_more_targets_than_were_measured_with_a_wider_range),
        cmocka_unit_test(a_limit_of_the_servers_holds_for_larger_jobs_too),
        cmocka_unit_test(a_byte_more_changes_nothing),
        cmocka_unit_test(another_api_gets_the_nearest_curve_with_a_wider_range),
        cmocka_unit_test(what_the_table_does_not_record_is_not_in_range),
        cmocka_unit_test(no_table_or_algorithm_gives_small_files_stripes_that_they_cannot_reach),
        cmocka_unit_test(nodes_say_roughly_what_a_table_of_processes_needs_and_the_reverse),
        cmocka_unit_test(a_byte_more_changes_nothing_beside_a_single_run_or_at_a_step_of_a_rule),
        cmocka_unit_test(one_curve_gives_its_count_to_the_others_but_no_certainty),
        cmocka_unit_test(where_the_model_has_no_clear_lead_it_leans_on_the_best_rule),
        cmocka_unit_test(without_measurements_it_goes_by_rule_and_names_no_bandwidth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
