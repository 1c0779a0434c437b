/* Teaching from a simulated site, whose history is confounded. docs/figures.md has what it prints.
 */
#include "support/support.h"

#include <stdlib.h>

#include "base/random.h"
#include "base/units.h"
#include "monitor/daily_series.h"
#include "monitor/production.h"

enum { TARGETS = 64, COUNTS = 7, APPLICATIONS = 30, DAYS = 120, CHANGE_DAY = 60, SEEDS = 5 };

static const double START = 1.7e9;
static scast_error error;

/* The targets that one node can feed: as the rule expects, or four times as many. */
static const double USUAL_NODES = 0.5;
static const double STRONG_NODES = 2;
static double node_strength = 2;

/* It is not the backbone's formula. */
static double true_mib_s(double nodes, double count)
{
    double pushed = 500 * node_strength * pow(nodes, 0.8);
    double taken = 500 * count;
    return 1 / hypot(1 / pushed, 1 / taken) / (1 + 0.004 * count);
}

static struct pattern job_of(double nodes)
{
    struct pattern pattern = pattern_unknown();
    pattern.value[FEATURE_NODES] = nodes;
    pattern.value[FEATURE_PROCS] = 16 * nodes;
    pattern.value[FEATURE_FILESTRATEGY] = SHARED_FILE;
    pattern.value[FEATURE_OPERATION] = OPERATION_WRITE;
    pattern.value[FEATURE_REQSIZE] = MIB;
    pattern.value[FEATURE_TOTALDATA] = 8192 * MIB * nodes;
    return pattern;
}

enum habits {
    FIXED,       /* no application changes its count */
    STRADDLING,  /* a third of them widen on the day that the file system slows down */
    SWITCHING,   /* a third widen on a day on which nothing else happens */
    ALTERNATING, /* a third go back and forth */
};

struct site {
    struct production_runs runs;
    struct simulation calibration, pooled; /* the latter has the finished runs too */
};

static double nodes_of(size_t application)
{
    static const double NODES[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32};
    return NODES[application % COUNT_OF(NODES)];
}

static void add_run(struct production_runs *runs, size_t application, double nodes, uint32_t count,
                    double day, double mib_s)
{
    struct finished_run run = {.time = START + day * DAY_SECONDS,
                               .pattern = job_of(nodes),
                               .striping = {.count = count},
                               .mib_s = mib_s};
    text_append(run.application, NAME_SIZE, "app%zu", application);
    REQUIRE_OK(production_runs_add(runs, &run, 1, &error));
}

static void calibrate(struct measurements *set, uint64_t seed)
{
    struct random random = random_stream(seed, 0);
    for (int nodes = 1; nodes <= 4; nodes *= 2)
        for (uint32_t run = 0; run < 3 * COUNTS; run++) {
            struct pattern pattern = job_of(nodes);
            uint32_t count = 1U << run % COUNTS;
            REQUIRE_OK(measurements_add(
                set, &pattern, (struct striping){.count = count},
                true_mib_s(nodes, count) * exp(0.05 * random_normal(&random)), &error));
        }
}

/* Large jobs choose large counts. Those that choose more than others of their size are the ones
 * that are slow for reasons of their own. Loads vary by the day, and on CHANGE_DAY the speed falls
 * to 0.5. */
static void simulate_site(struct site *site, enum habits habits, bool is_calibrated, uint64_t seed)
{
    *site = (struct site){0};
    REQUIRE_OK(production_runs_init(&site->runs, &error));
    measurements_init(&site->calibration.runs);
    measurements_init(&site->pooled.runs);
    if (is_calibrated) {
        calibrate(&site->calibration.runs, seed);
        calibrate(&site->pooled.runs, seed);
        simulation_finish(&site->calibration);
    }
    struct random random = random_stream(seed, 1);
    double load[DAYS];
    for (size_t day = 0; day < DAYS; day++)
        load[day] = exp(0.1 * random_normal(&random)) * (day < CHANGE_DAY ? 1 : 0.5);
    for (size_t a = 0; a < APPLICATIONS; a++) {
        double nodes = nodes_of(a);
        double leaning = (double)random_below(&random, 4) - 1;
        double usual = exp2(fmax(round(log2(nodes)) + leaning - 1, 0));
        double own = exp(-0.4 * leaning + 0.1 * random_normal(&random));
        for (size_t day = 0; day < DAYS; day++) {
            bool widens = a < APPLICATIONS / 3 && (habits == STRADDLING  ? day >= CHANGE_DAY
                                                   : habits == SWITCHING ? day >= 90
                                                   : habits == FIXED     ? false
                                                                     : random_unit(&random) < 0.5);
            uint32_t count = (uint32_t)fmin(widens ? 8 * usual : usual, TARGETS);
            double mib_s =
                true_mib_s(nodes, count) * own * load[day] * exp(0.2 * random_normal(&random));
            struct pattern pattern = job_of(nodes);
            add_run(&site->runs, a, nodes, count, (double)day + random_unit(&random), mib_s);
            REQUIRE_OK(measurements_add(&site->pooled.runs, &pattern,
                                        (struct striping){.count = count}, mib_s, &error));
        }
    }
    production_runs_finish(&site->runs);
    simulation_finish(&site->pooled);
}

static struct advice advice_for(struct arena *arena, const struct model *model, double nodes)
{
    static const uint32_t DOUBLINGS[COUNTS] = {1, 2, 4, 8, 16, 32, 64};
    struct question question = question_for(model);
    question.pattern = job_of(nodes);
    question.targets = TARGETS;
    question.counts = DOUBLINGS;
    question.count_count = COUNTS;
    struct advice advice;
    REQUIRE_OK(advise(&advice, arena, model, &question, &error));
    return advice;
}

/* The bandwidth lost against the best count, and the factor by which today's is missed. */
struct marks {
    double loss, level;
};

static void add_marks(struct marks *sum, const struct model *model)
{
    struct arena arena = {0};
    for (size_t a = 0; a < 10; a++) {
        double nodes = nodes_of(a);
        double peak = 0;
        for (int count = 1; count <= TARGETS; count *= 2)
            peak = fmax(peak, true_mib_s(nodes, count));
        int best = 1;
        while (!is_near_peak(true_mib_s(nodes, best), peak, DEFAULT_TOLERANCE))
            best *= 2;
        const struct advice_point *chosen = advice_for(&arena, model, nodes).chosen;
        double got = true_mib_s(nodes, chosen->striping.count);
        sum->loss += fmax(1 - got / true_mib_s(nodes, best), 0) / (10 * SEEDS);
        sum->level += fabs(log(chosen->mib_s / (0.5 * got))) / (10 * SEEDS);
    }
    arena_free(&arena);
}

static struct model *new_rule(void)
{
    struct model *model;
    REQUIRE_OK(model_by_rule(&model, TARGETS, &error));
    return model;
}

struct outcome {
    struct marks alone, taught, pooled;
    size_t comparisons;
};

static struct outcome try_habits(enum habits habits, bool is_calibrated, double strength)
{
    static const char *const NAMES[] = {"fixed", "straddling", "switching", "alternating"};
    struct outcome out = {0};
    node_strength = strength;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct site site;
        simulate_site(&site, habits, is_calibrated, seed);
        struct model *model =
            is_calibrated ? fit_model(&site.calibration.curves, ALGORITHM_CURVE) : new_rule();
        struct model *pooled = fit_model(&site.pooled.curves, ALGORITHM_CURVE);
        add_marks(&out.alone, model);
        REQUIRE_OK(production_teach(model, &site.runs, &error));
        add_marks(&out.taught, model);
        add_marks(&out.pooled, pooled);
        out.comparisons += model->production.comparisons.count;
        model_free(model);
        model_free(pooled);
        production_runs_free(&site.runs);
        simulation_free(&site.calibration);
        simulation_free(&site.pooled);
    }
    print_message(
        "%g, %s, %s: lost %.1f%% alone, %.1f%% taught, %.1f%% pooled; off by %.2f, %.2f and "
        "%.2f times; %zu comparisons\n",
        strength, NAMES[habits], is_calibrated ? "calibration" : "rule", 100 * out.alone.loss,
        100 * out.taught.loss, 100 * out.pooled.loss, exp(out.alone.level), exp(out.taught.level),
        exp(out.pooled.level), out.comparisons);
    return out;
}

static void a_confounded_history_moves_levels_and_no_advice(void **state)
{
    (void)state;
    for (enum habits habits = FIXED; habits <= STRADDLING; habits++)
        for (int kind = 0; kind < 4; kind++) {
            bool is_calibrated = kind % 2;
            struct outcome out =
                try_habits(habits, is_calibrated, kind < 2 ? USUAL_NODES : STRONG_NODES);
            assert_int_equal(out.comparisons, 0);
            ASSERT_NEAR(out.taught.loss, out.alone.loss, 1e-12);
            /* Where the rule is far off, pooling may beat it by luck. */
            assert_true(kind == 2 || out.pooled.loss > out.taught.loss + 0.02);
            assert_true(!is_calibrated || out.taught.level < out.alone.level / 2);
        }
}

static void like_jobs_at_two_counts_mend_the_advice(void **state)
{
    (void)state;
    for (enum habits habits = SWITCHING; habits <= ALTERNATING; habits++) {
        for (int kind = 0; kind < 4; kind++) {
            struct outcome out =
                try_habits(habits, kind % 2, kind < 2 ? USUAL_NODES : STRONG_NODES);
            assert_true(out.taught.loss <=
                        (kind == 2 ? out.alone.loss / 4 : out.alone.loss + 0.005));
        }
    }
}

static void the_taught_rule_keeps_its_shape_and_admits_its_doubt(void **state)
{
    (void)state;
    struct production_runs runs;
    REQUIRE_OK(production_runs_init(&runs, &error));
    for (int day = 0; day < 50; day++)
        add_run(&runs, 0, 16, 1, day, 77);
    production_runs_finish(&runs);
    struct model *rule = new_rule();
    struct model *taught = new_rule();
    struct model *stored;
    struct model *wider;
    REQUIRE_OK(production_teach(taught, &runs, &error));
    unsigned char *bytes;
    size_t size;
    REQUIRE_OK(container_pack(&bytes, &size, &MODEL_KIND, taught, &error));
    REQUIRE_OK(model_load(&stored, file_with(bytes, size).text, &error));
    REQUIRE_OK(model_by_rule_like(&wider, stored, 500, &error));
    struct arena arena = {0};
    struct advice plain = advice_for(&arena, rule, 16);
    struct advice advice = advice_for(&arena, stored, 16);
    assert_int_equal(advice.chosen->striping.count, plain.chosen->striping.count);
    assert_int_equal(advice.most_compared, 0);
    ASSERT_NEAR(advice.points->mib_s, 77, 1e-6);
    ASSERT_NEAR(advice_for(&arena, wider, 16).points->mib_s, 77, 1e-6);
    for (size_t i = 0; i < COUNTS; i++) {
        assert_int_equal(advice.points[i].basis, BASIS_RULE);
        ASSERT_NEAR(advice.points[i].chance, plain.points[i].chance, 1e-9);
        assert_true(advice.points[i].high > 3 * advice.points[i].low);
    }
    assert_true(advice.chosen->high / advice.chosen->low >
                advice.points->high / advice.points->low);
    arena_free(&arena);
    free(bytes);
    model_free(rule);
    model_free(taught);
    model_free(stored);
    model_free(wider);
    production_runs_free(&runs);
}

static void one_application_drowns_neither_the_others_nor_the_memory(void **state)
{
    (void)state;
    struct production_runs runs;
    REQUIRE_OK(production_runs_init(&runs, &error));
    for (size_t a = 1; a <= 4; a++)
        add_run(&runs, a, 8, 4, 0, 1000);
    for (int i = 0; i < 1000000; i++)
        add_run(&runs, 0, i % 50 ? 8 : 9 + i / 50, 4, i * 1e-6, 10);
    assert_true(runs.capacity <= 2 * (size_t)MAX_SERIES);
    production_runs_finish(&runs);
    struct model *model = new_rule();
    REQUIRE_OK(production_teach(model, &runs, &error));
    assert_int_equal(model->production.applications, 5);
    struct arena arena = {0};
    assert_true(advice_for(&arena, model, 8).points[2].mib_s > 150);
    arena_free(&arena);
    model_free(model);
    production_runs_free(&runs);
}

static void a_candidate_wins_only_beyond_noise(void **state)
{
    (void)state;
    struct site site;
    simulate_site(&site, FIXED, true, 0);
    struct production_runs recent;
    struct production_runs of_one;
    REQUIRE_OK(production_runs_init(&recent, &error));
    REQUIRE_OK(production_runs_init(&of_one, &error));
    for (size_t a = 0; a < 10; a++) {
        add_run(&recent, a, nodes_of(a), 4, DAYS, 0.5 * true_mib_s(nodes_of(a), 4));
        add_run(&of_one, 0, nodes_of(a), 4, DAYS, 0.5 * true_mib_s(nodes_of(a), 4));
    }
    production_runs_finish(&recent);
    production_runs_finish(&of_one);
    struct model *old = fit_model(&site.calibration.curves, ALGORITHM_CURVE);
    struct model *new = fit_model(&site.calibration.curves, ALGORITHM_CURVE);
    REQUIRE_OK(production_teach(new, &site.runs, &error));
    struct model_contest contest;
    REQUIRE_OK(production_contest(&contest, old, new, &recent, &error));
    assert_true(contest.is_better && contest.is_no_worse);
    REQUIRE_OK(production_contest(&contest, new, old, &recent, &error));
    assert_false(contest.is_better);
    REQUIRE_OK(production_contest(&contest, new, new, &recent, &error));
    assert_false(contest.is_better);
    REQUIRE_OK(production_contest(&contest, old, new, &of_one, &error));
    assert_false(contest.is_better);
    model_free(old);
    model_free(new);
    production_runs_free(&recent);
    production_runs_free(&of_one);
    production_runs_free(&site.runs);
    simulation_free(&site.calibration);
    simulation_free(&site.pooled);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_confounded_history_moves_levels_and_no_advice),
        cmocka_unit_test(like_jobs_at_two_counts_mend_the_advice),
        cmocka_unit_test(the_taught_rule_keeps_its_shape_and_admits_its_doubt),
        cmocka_unit_test(one_application_drowns_neither_the_others_nor_the_memory),
        cmocka_unit_test(a_candidate_wins_only_beyond_noise)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
