#include <stdlib.h>
#include <unistd.h>

#include "monitor/health.h"
#include "support/support.h"

enum { TARGETS = 8, SPAN = 10 };

/* What a target does in one poll. */
struct work {
    double mib_s, request_mib, under_way; /* the last is the mean number of calls */
};

static const struct work USUAL = {10, 1, 0.1};
static const struct work SLOW = {10, 1, 2};
static const struct work IDLE = {0, 1, 0};

struct polls {
    struct arena arena;
    struct load load;
    const struct targets *listed;
};

/* The first `odd_count` targets do the odd work. */
static void poll_with(struct polls *p, size_t odd_count, struct work odd, struct work usual)
{
    struct load load = {.time = larger(p->load.time, 1e9) + SPAN,
                        .seconds = SPAN,
                        .target_count = TARGETS,
                        .targets = ARENA_NEW(&p->arena, struct target_load, TARGETS)};
    for (uint32_t t = 0; t < TARGETS; t++) {
        struct work w = t < odd_count ? odd : usual;
        load.targets[t] = (struct target_load){.index = t,
                                               .name = "ost",
                                               .mib_s = {w.mib_s},
                                               .calls = {w.mib_s * SPAN / w.request_mib},
                                               .busy_seconds = {w.under_way * SPAN}};
    }
    assert_int_equal(health_judge(&load, &p->arena, &p->load, p->listed, NULL), SCAST_OK);
    p->load = load;
}

static size_t count_of(const struct polls *p, enum target_health health)
{
    size_t count = 0;
    for (size_t t = 0; t < p->load.target_count; t++)
        count += p->load.targets[t].health == health;
    return count;
}

static size_t slow_after_polls(size_t odd_count, struct work odd, struct work usual)
{
    struct polls p = {0};
    for (int i = 0; i < 5; i++)
        poll_with(&p, odd_count, odd, usual);
    size_t count = count_of(&p, HEALTH_SLOW);
    arena_free(&p.arena);
    return count;
}

static void only_a_slow_target_is_called_slow(void **state)
{
    (void)state;
    assert_int_equal(slow_after_polls(1, SLOW, USUAL), 1);
    assert_int_equal(slow_after_polls(1, (struct work){10, 1, 50}, (struct work){100, 1, 50}), 1);
    /* A long queue, also beside peers whose caches take all that they get. */
    assert_int_equal(slow_after_polls(1, (struct work){100, 1, 50}, USUAL), 0);
    assert_int_equal(slow_after_polls(1, (struct work){100, 1, 50}, (struct work){10, 1, 1e-3}), 0);
    assert_int_equal(slow_after_polls(1, (struct work){100, 1, 50}, (struct work){100, 1, 2}), 0);
    /* One call at a time, beside peers that serve many at once. */
    assert_int_equal(slow_after_polls(1, USUAL, (struct work){800, 1, 8}), 0);
    /* Small requests, and large ones. */
    assert_int_equal(slow_after_polls(1, (struct work){0.04, 0.004, 0.05}, USUAL), 0);
    assert_int_equal(slow_after_polls(1, (struct work){10, 16, 0.1}, USUAL), 0);
    assert_int_equal(slow_after_polls(1, SLOW, IDLE), 0);
}

static void at_most_a_quarter_is_slow(void **state)
{
    (void)state;
    assert_int_equal(slow_after_polls(3, SLOW, USUAL), 2);
}

static void an_avoided_target_gets_another_chance(void **state)
{
    (void)state;
    struct polls p = {0};
    poll_with(&p, 1, SLOW, USUAL);
    assert_int_equal(count_of(&p, HEALTH_SLOW), 0);
    poll_with(&p, 1, SLOW, USUAL);
    poll_with(&p, 1, SLOW, (struct work){100, 1, 50}); /* its peers' queues are no recovery */
    assert_int_equal(count_of(&p, HEALTH_SLOW), 1);
    poll_with(&p, 1, SLOW, USUAL);
    poll_with(&p, 1, (struct work){10, 1, 0.13}, USUAL);
    for (int i = 0; i < 600 / SPAN; i++) {
        assert_int_equal(count_of(&p, HEALTH_SLOW), 1);
        poll_with(&p, 1, IDLE, USUAL);
    }
    poll_with(&p, 1, IDLE, USUAL);
    assert_int_equal(count_of(&p, HEALTH_SLOW), 0);
    assert_true(p.load.targets[0].peak_mib_s == 10);
    poll_with(&p, 1, SLOW, USUAL);
    assert_int_equal(count_of(&p, HEALTH_SLOW), 1);
    poll_with(&p, 0, USUAL, USUAL);
    poll_with(&p, 0, USUAL, USUAL);
    assert_int_equal(count_of(&p, HEALTH_SLOW), 0);
    arena_free(&p.arena);
}

static void the_driver_tells_down_and_full(void **state)
{
    (void)state;
    struct target list[TARGETS + 1];
    for (uint32_t t = 0; t <= TARGETS; t++)
        list[t] = (struct target){.id = t, .is_usable = t < TARGETS, .size = 100, .free = 50};
    struct polls p = {.listed = &(struct targets){.list = list, .count = TARGETS + 1}};
    static const double FREE[] = {6, 4, 6, 8};
    static const size_t FULL[] = {0, 1, 1, 0};
    for (size_t i = 0; i < COUNT_OF(FREE); i++) {
        list[2].free = FREE[i];
        poll_with(&p, 0, USUAL, USUAL);
        assert_int_equal(count_of(&p, HEALTH_FULL), FULL[i]);
        assert_int_equal(p.load.targets[TARGETS].health, HEALTH_DOWN);
    }
    for (size_t t = 0; t < TARGETS; t++)
        list[t].free = t ? 3 : 0.1;
    poll_with(&p, 0, USUAL, USUAL);
    assert_int_equal(count_of(&p, HEALTH_FULL), 1);
    arena_free(&p.arena);
}

static void a_saved_load_keeps_the_verdicts_and_the_busiest_jobs(void **state)
{
    (void)state;
    struct polls p = {0};
    char folder[] = "/tmp/stripecast-load.XXXXXX";
    assert_non_null(mkdtemp(folder));
    poll_with(&p, 1, SLOW, USUAL);
    p.load.job_count = MAX_LOAD_JOBS + 1;
    p.load.jobs = ARENA_NEW(&p.arena, struct job_load, p.load.job_count);
    for (size_t j = 0; j < p.load.job_count; j++)
        p.load.jobs[j] = (struct job_load){"007", 1000, j % TARGETS, {1, 2}};
    assert_int_equal(load_save(&p.load, folder, NULL), SCAST_OK);
    p.load = (struct load){0};
    assert_int_equal(load_read(&p.load, &p.arena, folder, NULL), SCAST_OK);
    assert_int_equal(p.load.job_count, MAX_LOAD_JOBS);
    assert_string_equal(p.load.jobs[3].job_id, "007");
    assert_true(p.load.jobs[3].target == 3 && p.load.jobs[3].mib_s[1] == 2);
    poll_with(&p, 1, SLOW, USUAL);
    assert_int_equal(p.load.targets[0].health, HEALTH_SLOW);
    assert_int_equal(unlink(phrase_of("%s/load.json", folder).text), 0);
    assert_int_equal(rmdir(folder), 0);
    arena_free(&p.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_slow_target_is_called_slow),
        cmocka_unit_test(at_most_a_quarter_is_slow),
        cmocka_unit_test(an_avoided_target_gets_another_chance),
        cmocka_unit_test(the_driver_tells_down_and_full),
        cmocka_unit_test(a_saved_load_keeps_the_verdicts_and_the_busiest_jobs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
