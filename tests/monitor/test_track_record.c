/* Levels, changes, the score and the time saved, on seeded simulated histories. */
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "monitor/metrics.h"
#include "support/support.h"

enum { STEP_DAY = 45, TARGETS = 16, WIDTH = 4, SLOW_TARGET = 7, MOVER = 1 };

static const double START = 1.7e9;
static const double MIB_EACH = 1e5;

/* Each factor holds from STEP_DAY on, and 0 stands for 1. */
struct history {
    uint64_t seed;
    size_t days, patterns, rare_patterns, ended_day;
    double all, pattern, target;
    double move; /* if not 0, MOVER goes from 1 target to WIDTH */
    uint32_t advised;
};

static double factor(double given, bool applies)
{
    return given > 0 && applies ? given : 1;
}

/* Patterns run once a day, and the rare ones once in four days. Each runs on neighbouring targets.
 */
static struct track_record *play(struct history h)
{
    scast_error error;
    struct schema schema;
    struct track_record *record;
    schema_init(&schema);
    REQUIRE_OK(track_record_new(&record, &schema, &error));
    struct random random = random_stream(h.seed, 0);
    size_t patterns = h.patterns + h.rare_patterns;
    for (size_t day = 0; day < h.days; day++)
        for (size_t p = 0; p < patterns; p++) {
            if (p >= h.patterns && (p + day) % 4 != 0)
                continue;
            bool is_after = day >= STEP_DAY && (h.ended_day == 0 || day < h.ended_day);
            uint32_t targets[WIDTH];
            uint32_t first = random_below(&random, TARGETS);
            bool is_hit = false;
            for (uint32_t i = 0; i < WIDTH; i++)
                is_hit |= (targets[i] = (first + i) % TARGETS) == SLOW_TARGET;
            struct finished_run run = {
                .time = START + DAY_SECONDS * ((double)day + 0.5 * (double)p / (double)patterns),
                .user = 4242,
                .pattern = pattern_with(pattern_unknown(), FEATURE_OPERATION, OPERATION_WRITE),
                .striping.count = h.move > 0 && p == MOVER && !is_after ? 1 : WIDTH,
                .mib_s = 100 * (double)(p + 1) * exp(0.08 * random_normal(&random)) *
                         factor(h.all, is_after) * factor(h.pattern, is_after && p == 2) *
                         factor(h.target, is_after && is_hit) *
                         factor(h.move, is_after && p == MOVER),
                .targets = targets,
                .target_count = WIDTH};
            text_append(run.application, NAME_SIZE, "app\"\\%zu", p);
            REQUIRE_OK(
                track_record_take(&(struct bandwidth_range){0}, record, &run, MIB_EACH / run.mib_s,
                                  &(struct expectation){{NAN, NAN, NAN}, h.advised}, &error));
        }
    return record;
}

/* The one change, which was found within a week and dated within three days. */
static const struct lasting_change *only_change(const struct track_record *record)
{
    REQUIRE(record->levels.changes.count == 1);
    const struct lasting_change *change = record->levels.changes.items;
    ASSERT_NEAR((change->detected - START) / DAY_SECONDS, STEP_DAY + 4, 3);
    ASSERT_NEAR((change->since - START) / DAY_SECONDS, STEP_DAY, 3);
    return change;
}

static void a_steady_system_has_no_change_and_an_honest_range(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 3; seed++) {
        struct track_record *r = play((struct history){seed, .days = 200, .patterns = 12});
        assert_int_equal(r->levels.changes.count, 0);
        struct accuracy a = score_accuracy(&r->score, BY_LEVELS, SPAN_ALL, r->last_time);
        assert_int_equal(a.runs, 199 * 12);
        ASSERT_NEAR(a.coverage, 0.8, 0.03);
        ASSERT_NEAR(a.median_error, 0.6745 * 0.08, 0.008);
        track_record_free(r);
    }
}

static void a_step_of_one_pattern_names_it_alone(void **state)
{
    (void)state;
    struct track_record *r = play((struct history){.days = 70, .patterns = 12, .pattern = 0.6});
    const struct lasting_change *change = only_change(r);
    assert_int_equal(change->part_count, 1);
    assert_string_equal(change->parts->application, "app\"\\2");
    ASSERT_NEAR(change->parts->ratio, 0.6, 0.08);
    assert_true(change_holds(change));
    track_record_free(r);
}

static void a_step_of_all_is_one_change_though_rare_patterns_show_it_late(void **state)
{
    (void)state;
    struct track_record *r =
        play((struct history){.days = 120, .patterns = 6, .rare_patterns = 40, .all = 0.5});
    const struct lasting_change *change = only_change(r);
    assert_true(change->part_count > MAX_CHANGE_PARTS);
    size_t wide = 0;
    for (size_t i = 0; i < parts_kept(change); i++) {
        wide += change->parts[i].kind == PART_OPERATION;
        assert_int_not_equal(change->parts[i].kind, PART_TARGET);
        ASSERT_NEAR(change->parts[i].ratio, 0.5, 0.1);
    }
    assert_int_equal(wide, 1);
    track_record_free(r);
}

static void a_slow_target_is_named_and_its_neighbours_are_not(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 3; seed++) {
        struct track_record *r =
            play((struct history){seed, .days = 60, .patterns = 60, .target = 0.5});
        size_t named = 0;
        const struct change_list *list = &r->levels.changes;
        for (const struct lasting_change *c = list->items; c < list->items + list->count; c++)
            for (const struct change_part *p = c->parts; p < c->parts + parts_kept(c); p++) {
                if (p->kind != PART_TARGET)
                    continue;
                named++;
                assert_int_equal(p->series, SLOW_TARGET);
                ASSERT_NEAR(p->ratio, 0.55, 0.1);
                ASSERT_NEAR((c->detected - START) / DAY_SECONDS, STEP_DAY + 4, 3);
            }
        assert_int_equal(named, 1);
        track_record_free(r);
    }
}

static void a_change_that_went_back_no_longer_holds(void **state)
{
    (void)state;
    struct track_record *r =
        play((struct history){.days = 90, .patterns = 12, .pattern = 0.5, .ended_day = 65});
    const struct change_list *list = &r->levels.changes;
    REQUIRE(list->count == 2);
    ASSERT_NEAR((list->items->parts->ended - START) / DAY_SECONDS, 65, 2);
    assert_true(list->items[1].is_recovery);
    assert_false(change_holds(&list->items[0]) || change_holds(&list->items[1]));
    track_record_free(r);
}

static void a_way_back_that_is_too_small_for_a_step_is_seen_too(void **state)
{
    (void)state;
    struct daily_series series = {0};
    struct series_step step;
    size_t steps = 0;
    for (int day = 0; day < 50; day++) {
        double value = day < 20 ? 0 : day < 30 ? -0.3 : -0.08;
        if (daily_series_add(&step, &series, START + day * DAY_SECONDS, value, 0.25, 8))
            assert_int_equal(step.is_only_return, steps++);
    }
    assert_int_equal(steps, 2);
    ASSERT_NEAR((step.since - START) / DAY_SECONDS, 30, 0);
}

static void the_score_is_that_of_the_errors_and_forgets_after_30_days(void **state)
{
    (void)state;
    static struct score score;
    for (int day = 0; day < 101; day++) {
        double guess = 100 + day;
        score_add(&score, BY_MODEL, &(struct finished_run){.time = day * DAY_SECONDS, .mib_s = 100},
                  (struct bandwidth_range){guess, guess - 79, guess + 1});
    }
    /* One that comes late counts for all time, and takes no recent day's place. */
    score_add(&score, BY_LEVELS, &(struct finished_run){.time = 10 * DAY_SECONDS, .mib_s = 100},
              (struct bandwidth_range){50, NAN, NAN});
    double now = 100 * DAY_SECONDS;
    struct accuracy all = score_accuracy(&score, BY_MODEL, SPAN_ALL, now);
    ASSERT_NEAR(all.median_error, 0.5, 0.01);
    ASSERT_NEAR(all.mean_error, 0.5, 1e-9);
    ASSERT_NEAR(all.coverage, 80.0 / 101, 1e-9);
    struct accuracy recent = score_accuracy(&score, BY_MODEL, SPAN_RECENT, now);
    assert_int_equal(recent.runs, 30);
    ASSERT_NEAR(recent.mean_error, 0.855, 1e-9);
    assert_int_equal(score_accuracy(&score, BY_MODEL, SPAN_RECENT, 130 * DAY_SECONDS).runs, 0);
    assert_int_equal(score_accuracy(&score, BY_LEVELS, SPAN_RECENT, now).runs, 0);
    assert_false(is_known(score_accuracy(&score, BY_LEVELS, SPAN_ALL, now).coverage));
}

static struct time_saved saved_in(struct history h)
{
    struct track_record *r = play(h);
    struct time_saved saved = savings_total(&r->savings);
    track_record_free(r);
    return saved;
}

static void the_time_saved_is_the_true_one_with_losses_and_without_the_systems_change(void **state)
{
    (void)state;
    static const double CASES[][2] = {{2, 1}, {0.5, 1}, {1, 2}, {1, 0.5}, {2, 0.5}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        double move = CASES[i][0];
        double all = CASES[i][1];
        struct time_saved saved = saved_in((struct history){
            i, .days = STEP_DAY + 20, .patterns = 12, .move = move, .all = all, .advised = WIDTH});
        double otherwise = 20 * MIB_EACH / (200 * all);
        double truth = otherwise * (1 - 1 / move);
        assert_int_equal(saved.runs, 20);
        assert_true(saved.seconds.low < truth && truth < saved.seconds.high);
        assert_true(saved.seconds.high - saved.seconds.low < 0.35 * otherwise);
        if (move != 1)
            assert_int_equal(saved.slower_moves, move < 1);
    }
}

static void nothing_is_credited_that_cannot_be_known(void **state)
{
    (void)state;
    struct history h = {.days = STEP_DAY + 20, .patterns = 12, .move = 2, .advised = 2 * WIDTH};
    assert_int_equal(saved_in(h).moves, 0); /* it moved, but not as advised */
    h.advised = WIDTH;
    h.patterns = 2; /* too few others to tell the file system's speed */
    struct time_saved alone = saved_in(h);
    assert_true(alone.moves == 0 && alone.seconds.mean == 0 && alone.unmeasured_runs == 20);
    h.patterns = 12;
    h.days = STEP_DAY + 130;
    assert_int_equal(saved_in(h).runs, 90);
}

static const struct history EVENTFUL = {
    .days = 60, .patterns = 6, .pattern = 0.5, .move = 2, .advised = WIDTH};

static char *metrics_of(const struct track_record *record, const struct load *load, bool names)
{
    struct buffer buffer = {0};
    metrics_write(&buffer,
                  &(struct summary){"fs", record->last_time, record, load, .shows_names = names});
    REQUIRE(!buffer.failed);
    return buffer.text;
}

static void a_stored_record_goes_on_as_the_original_does(void **state)
{
    (void)state;
    scast_error error;
    struct track_record *records[2] = {play(EVENTFUL)};
    unsigned char *bytes[2];
    size_t sizes[2];
    REQUIRE_OK(track_record_pack(&bytes[0], &sizes[0], records[0], &error));
    REQUIRE_OK(track_record_unpack(&records[1], bytes[0], sizes[0], &error));
    free(bytes[0]);
    char *metrics[2];
    for (size_t i = 0; i < 2; i++) {
        struct finished_run run = records[i]->main.items[MOVER].last;
        run.targets = (const uint32_t[]){3};
        run.target_count = 1;
        for (int day = 0; day < 12; day++) {
            run.time += DAY_SECONDS;
            run.mib_s = 50 + day;
            REQUIRE_OK(track_record_take(&(struct bandwidth_range){0}, records[i], &run, 9,
                                         &(struct expectation){{90, 80, 99}, WIDTH}, &error));
        }
        REQUIRE_OK(track_record_pack(&bytes[i], &sizes[i], records[i], &error));
        metrics[i] = metrics_of(records[i], NULL, true);
    }
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(bytes[0], bytes[1], sizes[0]);
    assert_string_equal(metrics[0], metrics[1]);
    for (size_t i = 0; i < 2; i++) {
        free(bytes[i]);
        free(metrics[i]);
        track_record_free(records[i]);
    }
}

static void damaged_levels_and_records_are_refused(void **state)
{
    (void)state;
    scast_error error;
    struct track_record *record = play(EVENTFUL);
    struct codec written = {0};
    levels_codec(&written, &record->levels, &record->schema);
    REQUIRE(codec_ok(&written));
    for (size_t size = written.output_size % 97;; size += 97) {
        struct arena arena = {0};
        struct codec codec = {.arena = &arena, .input = written.output, .input_left = size};
        struct levels levels;
        levels_init(&levels);
        levels_codec(&codec, &levels, &record->schema);
        levels_free(&levels);
        assert_int_equal(codec_ok(&codec), size == written.output_size);
        if (size == written.output_size)
            break;
    }
    free(written.output);

    unsigned char *bytes;
    size_t size;
    REQUIRE_OK(track_record_pack(&bytes, &size, record, &error));
    track_record_free(record);
    bytes[size / 2] ^= 1;
    assert_int_equal(track_record_unpack(&record, bytes, size, &error), SCAST_EINPUT);
    assert_null(record);
    ASSERT_HAS(error.text, "damaged");
    bytes[12] = 2; /* the version */
    assert_int_equal(track_record_unpack(&record, bytes, size, &error), SCAST_EVERSION);
    free(bytes);
}

static size_t count_in(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void metrics_name_nobody_unasked_and_stay_few(void **state)
{
    (void)state;
    struct track_record *record =
        play((struct history){.days = 60, .patterns = 40, .pattern = 0.5});
    struct target_load target = {.name = "t\n\"0", .mib_s = {2, NAN}, .health = HEALTH_SLOW};
    static struct job_load jobs[1000];
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        jobs[i] = (struct job_load){.job_id = "secret", .user = (int64_t)i};
    struct load load = {.time = record->last_time,
                        .stale_after = 60,
                        .target_count = 1,
                        .targets = &target,
                        .job_count = COUNT_OF(jobs),
                        .jobs = jobs};
    char *text = metrics_of(record, &load, false);
    assert_int_equal(count_in(text, "secret") + count_in(text, "app") + count_in(text, "user="), 0);
    ASSERT_HAS(text, "{filesystem=\"fs\",target=\"t?\\\"0\",operation=\"write\"} 2097152\n");
    ASSERT_HAS(text, "state=\"slow\"} 1\n");
    assert_int_equal(count_in(text, "nan"), 0);
    assert_int_equal(count_in(text, "\nstripecast_pattern_bytes"), 3 * MAIN_PATTERNS);
    free(text);
    text = metrics_of(record, &load, true);
    ASSERT_HAS(text, "application=\"app\\\"\\\\2\",user=\"4242\"");
    assert_int_equal(count_in(text, "secret"), 50);
    free(text);
    load.time -= 61;
    text = metrics_of(record, &load, true);
    assert_int_equal(count_in(text, "stripecast_target_"), 0);
    free(text);
    track_record_free(record);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_system_has_no_change_and_an_honest_range),
        cmocka_unit_test(a_step_of_one_pattern_names_it_alone),
        cmocka_unit_test(a_step_of_all_is_one_change_though_rare_patterns_show_it_late),
        cmocka_unit_test(a_slow_target_is_named_and_its_neighbours_are_not),
        cmocka_unit_test(a_change_that_went_back_no_longer_holds),
        cmocka_unit_test(a_way_back_that_is_too_small_for_a_step_is_seen_too),
        cmocka_unit_test(the_score_is_that_of_the_errors_and_forgets_after_30_days),
        cmocka_unit_test(the_time_saved_is_the_true_one_with_losses_and_without_the_systems_change),
        cmocka_unit_test(nothing_is_credited_that_cannot_be_known),
        cmocka_unit_test(a_stored_record_goes_on_as_the_original_does),
        cmocka_unit_test(damaged_levels_and_records_are_refused),
        cmocka_unit_test(metrics_name_nobody_unasked_and_stay_few),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
