#include <string.h>

#include "base/random.h"
#include "fs/commands.h"
#include "model/placement.h"
#include "model/rules.h"
#include "report/study_report.h"
#include "study/verdict.h"
#include "support/support.h"

static void the_metrics_are_those_of_the_paper(void **state)
{
    (void)state;
    struct curve_point points[] = {{.striping = {1, 0}, .mib_s = 46},
                                   {.striping = {2, 0}, .mib_s = 92},
                                   {.striping = {4, 0}, .mib_s = 100},
                                   {.striping = {8, 0}, .mib_s = 69}};
    struct curve curve = {.points = points, .length = COUNT_OF(points)};
    /* accuracy, valid, PredictErr, low, high, BdwLost, count */
    static const struct metric_values expected[] = {{{0, 0, 1, 1, 0, 0.5, 1}},
                                                    {{1, 1, 0, 0, 0, 0, 2}},
                                                    {{0, 1, 2, 0, 2, 0, 4}},
                                                    {{0, 0, 6, 0, 6, 0.25, 8}}};
    for (size_t i = 0; i < COUNT_OF(points); i++)
        for (size_t metric = 0; metric < METRICS; metric++)
            ASSERT_NEAR(score_choice(&curve, &points[i], 0.1).of[metric], expected[i].of[metric],
                        1e-12);
}

static struct study *run_study(struct simulation *s, size_t threads, enum protocol protocol,
                               unsigned parts)
{
    scast_error error;
    struct study *study = ARENA_NEW(&s->arena, struct study, 1);
    REQUIRE(study);
    study->set = &s->curves;
    study->runs = &s->runs;
    study->options = (struct study_options){.training = train_defaults(),
                                            .wanted = {true, true, true, true, true},
                                            .protocol = protocol,
                                            .folds = 10,
                                            .repeats = protocol == PROTOCOL_PAPER ? 40 : 2,
                                            .parts = parts};
    study->options.training.threads = threads;
    study->options.training.trees = 30;
    REQUIRE_OK(study_run(study, &error));
    return study;
}

static double accuracy_of(const struct study_result *result)
{
    return result->scores.metrics[METRIC_ACCURACY].mean;
}

static void the_worst_tenth_is_a_tenth_at_any_size(void **state)
{
    (void)state;
    double losses[25] = {0.2, 0.8, 0.5};
    ASSERT_NEAR(worst_tenth_of(losses, 3), 0.8, 1e-12);
    ASSERT_NEAR(worst_tenth_of(losses, 25), (0.8 + 0.5 + 0.2 / 2) / 2.5, 1e-12);
}

static void models_stand_beside_rules_and_the_oracle(void **state)
{
    (void)state;
    struct simulation s;
    simulate(&s, 0, 0);
    struct study *study = run_study(&s, 1, PROTOCOL_HELD_OUT, 0);
    const struct study_result *r = study->scorecard.of;
    char names[512] = "";
    for (size_t i = 0; i < study->scorecard.count; i++)
        text_list(names, sizeof names, r[i].name.text);
    assert_string_equal(names,
                        "curve, rf, et, gb, knn, fixed-1, fixed-2, fixed-4, fixed-8, fixed-16, "
                        "fixed-32, nodes, alcf-nekrs, no-model, oracle");
    ASSERT_NEAR(accuracy_of(&r[5]), 1.0 / SIMULATED_PATTERNS, 1e-12);
    ASSERT_NEAR(mean_loss(&r[10]), 0, 0);
    ASSERT_NEAR(accuracy_of(&r[14]), 1, 0);
    assert_true(mean_loss(r) < 0.03);
    assert_ptr_equal(study->rivals.best, &r[10]);
    ASSERT_NEAR(r[10].versus.more_count.mean, mean_count(r) - 32, 1e-9);
    study_free(study);
    simulation_free(&s);
}

/* Best counts drawn by lot cannot be predicted, so a good score could only come from a leak. */
static void draw_lots(struct simulation *s, unsigned patterns)
{
    scast_error error;
    struct random random = random_stream(5, 0);
    *s = (struct simulation){0};
    measurements_init(&s->runs);
    for (unsigned nodes = 1; nodes <= patterns; nodes++) {
        struct pattern pattern = pattern_of(nodes, MIB);
        uint32_t best = 1 + random_below(&random, 4);
        for (uint32_t run = 0; run < 12; run++)
            REQUIRE_OK(measurements_add(&s->runs, &pattern, (struct striping){1 + run % 4, 0},
                                        1 + run % 4 == best ? 200 : 100, &error));
    }
    simulation_finish(s);
}

static void a_held_out_pattern_is_really_unseen(void **state)
{
    (void)state;
    struct simulation s;
    draw_lots(&s, 80);
    struct study *study =
        run_study(&s, 2, PROTOCOL_HELD_OUT, 1U << PART_DEFAULTS | 1U << PART_FEATURES);
    for (size_t model = 0; model < ALGORITHM_COUNT; model++) {
        assert_true(accuracy_of(&study->scorecard.of[model]) < 0.45);
        ASSERT_NEAR(study->scorecard.of[model].scores.seen, 0, 0);
    }
    for (size_t i = 0; i < study->proposal->scores.count; i++)
        assert_true(accuracy_of(&study->proposal->scores.of[i]) < 0.4);
    for (size_t i = 0; i < study->features.count; i++)
        assert_true(accuracy_of(&study->features.of[i]) < 0.45);
    study_free(study);
    simulation_free(&s);
}

static void the_papers_protocol_rewards_learning_by_heart(void **state)
{
    (void)state;
    struct simulation s;
    draw_lots(&s, 80);
    struct study *study = run_study(&s, 2, PROTOCOL_PAPER, 0);
    const struct study_result *trees = &study->scorecard.of[ALGORITHM_ET];
    double seen = 1 - pow(0.8, 4); /* that one of its four pairs is among the fifth */
    assert_int_equal(trees->scores.choices, 40 * 8);
    ASSERT_NEAR(trees->scores.seen, seen, 0.06);
    ASSERT_NEAR(accuracy_of(trees), seen + (1 - seen) / 4, 0.07);

    uint32_t rows[80];
    size_t total = 0;
    split_rows(rows, &study->splits, 3, NULL, 1);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        total += rows[i];
    assert_int_equal(total, 80 * 4 / 5);
    study_free(study);
    simulation_free(&s);
}

static void a_large_study_stops_at_enough_tests(void **state)
{
    (void)state;
    scast_error error;
    struct simulation s;
    draw_lots(&s, 1250);
    struct study study = {.set = &s.curves,
                          .runs = &s.runs,
                          .options = {.training = train_defaults(),
                                      .wanted[ALGORITHM_KNN] = true,
                                      .folds = 10,
                                      .parts = 1U << PART_FEATURES | 1U << PART_PROTOCOLS}};
    REQUIRE_OK(study_run(&study, &error));
    assert_int_equal(study.scorecard.of->scores.choices, 1250);
    assert_true(study.features.count > 1);
    for (size_t i = 0; i < study.features.count; i++) /* the baseline too */
        assert_int_equal(study.features.of[i].scores.patterns, 5 * 125);
    assert_int_equal(study.protocols.of[1].scores.choices, 5 * 125);
    study_free(&study);
    simulation_free(&s);
}

static void behaviours_go_by_the_ends_of_a_curve(void **state)
{
    (void)state;
    static const double speeds[BEHAVIOURS][3] = {
        {100, 129, 110}, {100, 130, 120}, {100, 90, 50}, {50, 100, 80}, {100, 50, 95}};
    for (size_t b = 0; b < BEHAVIOURS; b++) {
        struct curve_point points[] = {{.striping = {1, 0}, .mib_s = speeds[b][0]},
                                       {.striping = {2, 0}, .mib_s = speeds[b][1]},
                                       {.striping = {4, 1}, .mib_s = 1},
                                       {.striping = {4, 2}, .mib_s = speeds[b][2]}};
        assert_int_equal(behaviour_of(&(struct curve){.points = points, .length = 4}, 0.1), b);
    }
}

static void the_standing_follows_the_paired_intervals(void **state)
{
    (void)state;
    static const struct {
        double loss, margin, count; /* over the rule's, which uses 10 targets */
        enum model_standing standing;
    } cases[] = {{-0.04, 0.03, 0, STANDING_BETTER},      {-0.025, 0.03, 0, STANDING_UNPROVEN},
                 {-0.01, 0.03, 0, STANDING_LEVEL},       {0, 0.03, -0.9, STANDING_LEVEL},
                 {0, 0.03, -1, STANDING_LEVEL_ON_FEWER}, {0.04, 0.03, -1, STANDING_SLOWER_ON_FEWER},
                 {0.04, 0.03, 0, STANDING_WORSE},        {0, 0, 0, STANDING_LEVEL},
                 {0.003, 0.001, 0, STANDING_LEVEL},      {-0.003, 0.001, 0, STANDING_LEVEL}};
    struct simulation s;
    simulate(&s, 0, 0);
    struct study_result rule = {.versus.other_count = 10};
    struct study study = {.set = &s.curves, .scorecard = {1, &rule}, .rivals.best = &rule};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double loss = cases[i].loss;
        rule.versus.more_loss = (struct estimate){
            .mean = loss, .low = loss - cases[i].margin, .high = loss + cases[i].margin};
        rule.versus.more_count =
            (struct estimate){.mean = cases[i].count, .high = cases[i].count + 0.5};
        assert_int_equal(study_judge_model(&study).standing, cases[i].standing);
    }
    rule.versus.more_loss = (struct estimate){.mean = -0.1, .low = -0.15, .high = -0.05};
    study.rivals.unbeaten = &(struct study_result){0};
    assert_int_equal(study_judge_model(&study).standing, STANDING_UNPROVEN);
    s.curves.count = MIN_JUDGED_SWEEPS - 1;
    assert_int_equal(study_judge_model(&study).standing, STANDING_TOO_FEW);
    simulation_free(&s);
}

static void a_count_is_scored_as_itself_or_not_at_all(void **state)
{
    (void)state;
    struct curve_point points[] = {{.striping = {4, 0}, .mib_s = 40},
                                   {.striping = {9, 0}, .mib_s = 90},
                                   {.striping = {36, 0}, .mib_s = 100}};
    struct curve curve = {.points = points, .length = COUNT_OF(points)};
    for (uint32_t count = 0; count <= 40; count++) {
        struct test_choice choice = choice_of_striping(&curve, (struct striping){count, 0});
        assert_int_equal(choice.is_made, (count >= 4 && count <= 9) || count == 36);
        if (!choice.is_made)
            continue;
        assert_int_equal(choice.chosen.striping.count, count);
        assert_int_equal(choice.is_substituted, count > 4 && count < 9);
        ASSERT_NEAR(choice.chosen.mib_s, count == 36 ? 100 : 10 * count, 1e-9);
    }
}

static void assert_lustre_takes(const struct layout *layout)
{
    scast_error error;
    char text[LAYOUT_TEXT_SIZE];
    char again[LAYOUT_TEXT_SIZE];
    struct layout parsed;
    layout_text(text, layout);
    REQUIRE_OK(layout_parse(&parsed, text, &error));
    layout_text(again, &parsed);
    assert_string_equal(text, again);
    uint64_t size = 0; /* a component without a stripe size inherits one */
    for (const struct component *c = parsed.components; c < parsed.components + parsed.count; c++) {
        size = c->striping.stripe_size ? c->striping.stripe_size : size;
        assert_int_equal(size % (64 << 10), 0);
        assert_true(c->end == TO_END_OF_FILE || c->end % (size ? size : 64 << 10) == 0);
    }
    struct arena arena = {0};
    assert_non_null(fs_command(&arena, FS_TYPES[0], FS_SET, &parsed, "DIR", &error));
    arena_free(&arena);
}

static void a_proposal_keeps_pools_and_data_on_mdt(void **state)
{
    (void)state;
    static const struct {
        const char *proposed, *present, *measured_pool, *placed;
    } cases[] = {
        {"64M=1,8", "4", "", "64M=1,8"},
        {"64M=1,8", "4M=2,1G=4,all", "", "64M=1,8"},
        {"64M=1,8", "4:2M@disk", "", "64M=1:2M@disk,8:2M@disk"},
        {"8:4M", "1M=mdt,4", "", "1M=mdt,8:4M"},
        {"1M=1:1M,8:1M", "1M=mdt,4", "", "1M=mdt,8:1M"},
        {"4M=1,1G=4,16", "1M=mdt,64M=2@flash,4@disk", "", "1M=mdt,64M=2@flash,1G=4@disk,16@disk"},
        {"4M=1,1G=4,16", "1M=mdt,64M=2@flash,4@disk", "flash",
         "1M=mdt,4M=1@flash,64M=4@flash,4@disk"},
        {"4M=1,8", "1:16M", "", "16M=1:16M,8:16M"},
        {"8:4M", "6M=1@flash,2@disk", "flash", "6M=8:2M@flash,2@disk"},
        {"8:4M", "4M=1@a,5M=1@b,2@a", "a", "4M=8:4M@a,5M=1:1M@b,8:4M@a"},
        {"20M=1,24M=2,28M=3,8",
         "1M=1@a,2M=2@a,3M=3@a,4M=4@a,5M=5@a,6M=6@a,7M=7@a,8M=8@a,9M=9@a,10M=1@a,11M=2@a,12M=3@a,"
         "13M=4@a,14M=5@a,1",
         "",
         "1M=1@a,2M=2@a,3M=3@a,4M=4@a,5M=5@a,6M=6@a,7M=7@a,8M=8@a,9M=9@a,10M=1@a,11M=2@a,12M=3@a,"
         "13M=4@a,14M=5@a,20M=1,8"}};
    scast_error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (size_t j = 0; j < COUNT_OF(cases); j++) {
            struct layout proposed;
            struct layout present;
            REQUIRE_OK(layout_parse(&proposed, cases[j].proposed, &error));
            REQUIRE_OK(layout_parse(&present, cases[i].present, &error));
            struct layout placed = layout_placed(
                &proposed, &present, pool_to_restripe(&present, cases[i].measured_pool));
            assert_lustre_takes(&placed);
            char text[LAYOUT_TEXT_SIZE];
            layout_text(text, &placed);
            if (i == j)
                assert_string_equal(text, cases[i].placed);
        }
}

static void the_learning_trend_weighs_the_gain_against_the_noise(void **state)
{
    (void)state;
    struct study_result half_and_all[2] = {{.extra_loss = {.low = -0.01, .high = 0.05}}};
    struct study_result noise = {.scores.metrics[METRIC_BDW_LOST].mean = 0.03};
    struct study study = {.learning = {2, half_and_all}, .noise = {1, &noise}};
    double *loss = &half_and_all[1].scores.metrics[METRIC_BDW_LOST].mean;
    assert_int_equal(study_judge_learning(&study), TREND_LITTLE_LOST);
    *loss = 0.02;
    assert_int_equal(study_judge_learning(&study), TREND_MORE_REPEATS);
    *loss = 0.04;
    assert_int_equal(study_judge_learning(&study), TREND_UNCLEAR);
    half_and_all->extra_loss.high = 0.015;
    assert_int_equal(study_judge_learning(&study), TREND_FLAT);
    half_and_all->extra_loss.low = 0.001;
    assert_int_equal(study_judge_learning(&study), TREND_MORE_PATTERNS);
}

static void published_rules_give_their_counts(void **state)
{
    (void)state;
    /* archer2, nersc, sqrt, nodes, sqrt128, alcf-nekrs, scorpio, tacc, with 64 targets */
    static const struct {
        double strategy, gib;
        uint32_t counts[8];
    } cases[] = {{SHARED_FILE, 0.5, {64, 1, 1, 10, 3, 5, 40, 1}},
                 {SHARED_FILE, 9.5, {64, 8, 4, 10, 9, 5, 40, 1}},
                 {SHARED_FILE, 50, {64, 24, 8, 10, 21, 5, 40, 1}},
                 {SHARED_FILE, 9000, {64, 64, 64, 10, 64, 5, 40, 48}},
                 {FILE_PER_PROCESS, 4040, {1, 1, 11, 10, 29, 5, 40, 2}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (size_t rule = 0; rule < COUNT_OF(cases->counts); rule++) {
            struct pattern pattern = pattern_of(10, MIB);
            pattern.value[FEATURE_PROCS] = 40;
            pattern.value[FEATURE_FILESTRATEGY] = cases[i].strategy;
            pattern.value[FEATURE_TOTALDATA] = cases[i].gib * 1024 * MIB;
            uint32_t count = 0;
            assert_true(rule_count(&count, &RULES_OF_THUMB[rule], &pattern, 64));
            assert_int_equal(count, cases[i].counts[rule]);
        }
}

static void a_site_default_may_name_all_targets_or_the_mdt(void **state)
{
    (void)state;
    static const struct {
        const char *layout, *summary;
        uint32_t all_targets;
        double count; /* for files of 1 GiB */
    } cases[] = {
        {"all", "always all", 0, 32},
        {"all", "always all", 8, 8},
        {"1M=mdt,64M=1@flash,all", "the MDT up to 1 MiB, 1 in flash up to 64 MiB, then all", 8, 8},
        {"2G=all,4", "all up to 2 GiB, then 4", 0, 32},
        {"2G=mdt,4", NULL, 0, 0}};
    scast_error error;
    struct simulation s;
    simulate(&s, 0, 0);
    for (size_t i = 0; i < s.curves.count; i++) {
        s.curves.curves[i].pattern.value[FEATURE_FILESTRATEGY] = SHARED_FILE;
        s.curves.curves[i].pattern.value[FEATURE_TOTALDATA] = 1024 * MIB;
    }
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct study study = {.set = &s.curves,
                              .options = {.training = train_defaults(),
                                          .wanted[ALGORITHM_KNN] = true,
                                          .folds = 2,
                                          .all_targets = cases[i].all_targets}};
        REQUIRE_OK(layout_parse(&study.options.site_default, cases[i].layout, &error));
        REQUIRE_OK(study_run(&study, &error));
        if (!cases[i].summary) { /* the files lie on the MDT, which was not measured */
            assert_null(study.rivals.site);
            study_free(&study);
            continue;
        }
        REQUIRE(study.rivals.site);
        ASSERT_NEAR(mean_count(study.rivals.site), cases[i].count, 1e-9);
        ASSERT_NEAR(study.rivals.site->scores.substituted, 0, 0);
        struct buffer text = {0};
        report_study(&text, FORMAT_CSV, &study, 1U << PART_SCORECARD);
        const char *row = strstr(text.text, "site-default");
        REQUIRE(row);
        assert_non_null(strstr(row, cases[i].summary));
        buffer_free(&text);
        study_free(&study);
    }
    simulation_free(&s);
}

static void a_file_passes_through_every_component(void **state)
{
    (void)state;
    struct layout steps = {.count = 3,
                           .components = {{.end = 1, .striping = {1, 1}},
                                          {.end = 40, .striping = {2, 1}},
                                          {.end = TO_END_OF_FILE, .striping = {4, 1}}}};
    const double mib_s[] = {10, 20, 40};
    size_t reached;
    ASSERT_NEAR(progressive_mib_s(&reached, &steps, mib_s, 1), 10, 1e-12);
    assert_int_equal(reached, 0);
    ASSERT_NEAR(progressive_mib_s(&reached, &steps, mib_s, 40), 20, 1e-12);
    assert_int_equal(reached, 1);
    ASSERT_NEAR(progressive_mib_s(&reached, &steps, mib_s, 120), 120 / (2.0 + 2.0), 1e-12);
    assert_int_equal(reached, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_metrics_are_those_of_the_paper),
        cmocka_unit_test(the_worst_tenth_is_a_tenth_at_any_size),
        cmocka_unit_test(models_stand_beside_rules_and_the_oracle),
        cmocka_unit_test(a_held_out_pattern_is_really_unseen),
        cmocka_unit_test(the_papers_protocol_rewards_learning_by_heart),
        cmocka_unit_test(a_large_study_stops_at_enough_tests),
        cmocka_unit_test(behaviours_go_by_the_ends_of_a_curve),
        cmocka_unit_test(the_standing_follows_the_paired_intervals),
        cmocka_unit_test(a_count_is_scored_as_itself_or_not_at_all),
        cmocka_unit_test(a_proposal_keeps_pools_and_data_on_mdt),
        cmocka_unit_test(the_learning_trend_weighs_the_gain_against_the_noise),
        cmocka_unit_test(published_rules_give_their_counts),
        cmocka_unit_test(a_site_default_may_name_all_targets_or_the_mdt),
        cmocka_unit_test(a_file_passes_through_every_component),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
