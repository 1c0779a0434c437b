/* Cases that can be solved on paper. */
#include <math.h>

#include "allocate/sharing.h"
#include "allocate/simulator.h"
#include "base/random.h"
#include "support/support.h"

static const uint32_t TARGETS[] = {0, 1, 2};

static struct simulated_totals simulate_trial(struct simulated_job *jobs, size_t count,
                                              size_t targets)
{
    struct simulated_totals totals;
    scast_error error;
    REQUIRE_OK(simulate_jobs(&totals, jobs, count, targets, &error));
    return totals;
}

static void a_job_alone_takes_its_own_time(void **state)
{
    (void)state;
    struct simulated_job job = {.phases = 3,
                                .compute = 8,
                                .io = 2,
                                .backlog = ENDLESS_BACKLOG,
                                .count = 2,
                                .targets = TARGETS};
    struct simulated_totals totals = simulate_trial(&job, 1, 4);
    ASSERT_NEAR(job.waited, 6, 1e-9);
    ASSERT_NEAR(totals.end, 30, 1e-9);
    ASSERT_NEAR(totals.occupation, 2 * 6 / (4 * 30.0), 1e-9);
}

/* The first is alone from 1 to 2. Both share until the second has had its 1 s, at 4. */
static void active_jobs_share_a_target_equally(void **state)
{
    (void)state;
    struct simulated_job jobs[] = {{.phases = 1,
                                    .compute = 1,
                                    .io = 4,
                                    .backlog = ENDLESS_BACKLOG,
                                    .count = 1,
                                    .targets = TARGETS},
                                   {.phases = 1,
                                    .compute = 2,
                                    .io = 1,
                                    .backlog = ENDLESS_BACKLOG,
                                    .count = 1,
                                    .targets = TARGETS}};
    ASSERT_NEAR(simulate_trial(jobs, 2, 1).end, 6, 1e-9);
    ASSERT_NEAR(jobs[0].waited, 5, 1e-9);
    ASSERT_NEAR(jobs[1].waited, 2, 1e-9);
}

/* The wide job is done with target 1 at 1 s, so the third has that one to itself. */
static void a_phase_ends_with_its_slowest_target(void **state)
{
    (void)state;
    struct simulated_job jobs[] = {{.phases = 1,
                                    .compute = 0,
                                    .io = 1,
                                    .backlog = ENDLESS_BACKLOG,
                                    .count = 2,
                                    .targets = TARGETS},
                                   {.phases = 1,
                                    .compute = 0,
                                    .io = 3,
                                    .backlog = ENDLESS_BACKLOG,
                                    .count = 1,
                                    .targets = TARGETS},
                                   {.phases = 1,
                                    .compute = 1,
                                    .io = 1,
                                    .backlog = ENDLESS_BACKLOG,
                                    .count = 1,
                                    .targets = TARGETS + 1}};
    (void)simulate_trial(jobs, 3, 2);
    ASSERT_NEAR(jobs[0].waited, 2, 1e-9);
    ASSERT_NEAR(jobs[1].waited, 4, 1e-9);
    ASSERT_NEAR(jobs[2].waited, 1, 1e-9);
}

/* While both are active, each takes (1 + 9 + 1) / (1 + its own backlog) times as long. */
static void a_target_serves_jobs_by_their_requests_in_flight(void **state)
{
    (void)state;
    struct simulated_job jobs[] = {
        {.phases = 1, .io = 10, .backlog = 9, .count = 1, .targets = TARGETS},
        {.phases = 1, .io = 2, .backlog = 1, .count = 1, .targets = TARGETS}};
    (void)simulate_trial(jobs, 2, 1);
    ASSERT_NEAR(jobs[0].waited, 11, 1e-9);
    ASSERT_NEAR(jobs[1].waited, 11, 1e-9);
    assert_true(backlog_of(0.1) < 0.11 && backlog_of(1) > 10);
}

static void random_jobs_keep_the_targets_as_busy_as_their_work(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 50; seed++) {
        struct random random = random_stream(seed, 0);
        struct simulated_job jobs[9];
        double work = 0;
        for (struct simulated_job *j = jobs; j < jobs + COUNT_OF(jobs); j++) {
            uint32_t first = random_below(&random, 3);
            j->phases = 1 + random_below(&random, 5);
            j->compute = random_below(&random, 3); /* whole, so that events coincide */
            j->io = 1 + random_below(&random, 3);
            j->count = 1 + random_below(&random, 3 - first);
            j->targets = TARGETS + first;
            j->backlog = ENDLESS_BACKLOG;
            work += (double)j->phases * j->io * j->count;
        }
        struct simulated_totals totals = simulate_trial(jobs, COUNT_OF(jobs), 3);
        ASSERT_NEAR(totals.occupation * totals.end * 3, work, 1e-9);
        for (const struct simulated_job *j = jobs; j < jobs + COUNT_OF(jobs); j++)
            assert_true(j->waited > (double)j->phases * j->io - 1e-9 &&
                        j->waited < (double)j->phases * j->io * 9 + 1e-9);
    }
}

static void a_job_is_spread_over_servers_and_avoids_closed_targets(void **state)
{
    (void)state;
    static const uint32_t servers[] = {0, 0, CLOSED_TARGET, 1, 1, 2, 2};
    struct arena arena = {0};
    struct sharing sharing;
    REQUIRE(sharing_new(&sharing, &arena, servers, COUNT_OF(servers)));
    unsigned used = 0;
    for (size_t job = 0; job < 2; job++) {
        uint32_t room[3];
        struct target_usage usage = usage_of_candidate(
            &(struct candidate_count){.count = 3, .time = 1, .duty = 0.5, .demand = 1}, room);
        ASSERT_NEAR(sharing_place(&sharing, &usage), 0, 0);
        sharing_account(&sharing, &usage, 1);
        assert_int_equal(1U << servers[room[0]] | 1U << servers[room[1]] | 1U << servers[room[2]],
                         7);
        used |= 1U << room[0] | 1U << room[1] | 1U << room[2];
    }
    assert_int_equal(used, 0x7B);
    arena_free(&arena);
}

static void a_small_gain_is_given_up_where_others_would_pay(void **state)
{
    (void)state;
    struct candidate_count items[] = {{.count = 1, .time = 11, .demand = 1},
                                      {.count = 2, .time = 10, .demand = 1}};
    struct candidate_list candidates = {.count = 2, .preferred = 1, .items = items};
    candidates_normalize(&candidates, 1, 0.5);
    ASSERT_NEAR(items[0].duty, 11 / 21.0, 1e-9);
    struct arena arena = {0};
    struct sharing sharing;
    REQUIRE(sharing_new(&sharing, &arena, TARGETS, 2));
    uint32_t room[2];
    uint32_t first = 0;
    struct target_usage usage;
    struct target_usage other = usage_of_candidate(
        &(struct candidate_count){.count = 1, .time = 1, .duty = 0.5, .demand = 1}, &first);
    assert_int_equal(sharing_choose(&usage, &sharing, &candidates, room), 1);
    sharing_account(&sharing, &other, 1);
    assert_int_equal(sharing_choose(&usage, &sharing, &candidates, room), 0);
    assert_int_equal(room[0], 1);
    sharing_account(&sharing, &other, -1);
    assert_int_equal(sharing_choose(&usage, &sharing, &candidates, NULL), 1);
    arena_free(&arena);
}

static size_t choose_beside(double demand, double narrow_time)
{
    struct candidate_count items[] = {{1, narrow_time, 0.5, 1, 0}, {2, 1, 0.5, 1, 0}};
    struct arena arena = {0};
    struct sharing sharing;
    REQUIRE(sharing_new(&sharing, &arena, TARGETS, 2));
    uint32_t room[2] = {0};
    struct target_usage usage =
        usage_of_candidate(&(struct candidate_count){1, 1, 0.1, demand, 0}, room);
    usage.sensitivity = usage.burst_sensitivity = 0;
    sharing_account(&sharing, &usage, 1);
    size_t chosen =
        sharing_choose(&usage, &sharing,
                       &(struct candidate_list){.count = 2, .preferred = 1, .items = items}, room);
    arena_free(&arena);
    return chosen;
}

static void targets_are_given_up_only_for_a_clear_saving(void **state)
{
    (void)state;
    assert_int_equal(choose_beside(1, 1), 0);
    assert_int_equal(choose_beside(1, 1.07), 1); /* 1.07 against 1.1 */
    assert_int_equal(choose_beside(0.1, 1), 1);  /* the other job hardly loads its target */
}

static void doubt_lengthens_the_expected_time_but_not_the_duty(void **state)
{
    (void)state;
    struct advice_point narrow = {.striping.count = 4, .mib_s = 100, .doubt = 0.5};
    struct advice_point wide = {.striping.count = 8, .mib_s = 100};
    struct candidate_count items[] = {candidate_of(&narrow, 50), candidate_of(&wide, 0)};
    candidates_normalize(&(struct candidate_list){.count = 2, .items = items}, 1, 0.2);
    ASSERT_NEAR(items[0].time, 1.5, 1e-12);
    ASSERT_NEAR(items[0].duty, 0.2, 1e-12);
    ASSERT_NEAR(items[0].demand, 0.5, 1e-12);
    ASSERT_NEAR(items[1].time, 1, 1e-12);
    ASSERT_NEAR(items[1].demand, 1, 0);
}

/* Target 0 has one job with long bursts, and target 1 a little more load from ten with short ones.
 */
static uint32_t target_chosen(double demand)
{
    struct arena arena = {0};
    struct sharing sharing;
    REQUIRE(sharing_new(&sharing, &arena, TARGETS, 2));
    uint32_t target;
    for (size_t job = 0; job <= 10; job++) {
        target = job > 0;
        sharing_account(&sharing, &(struct target_usage){1, job > 0 ? 0.021 : 0.2, 0, 0, &target},
                        1);
    }
    struct target_usage usage =
        usage_of_candidate(&(struct candidate_count){1, 1, 0.02, demand, 0}, &target);
    (void)sharing_place(&sharing, &usage);
    arena_free(&arena);
    return target;
}

static void a_job_that_cannot_fill_a_target_avoids_long_bursts(void **state)
{
    (void)state;
    assert_int_equal(target_chosen(1), 0);
    assert_int_equal(target_chosen(0.2), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_alone_takes_its_own_time),
        cmocka_unit_test(active_jobs_share_a_target_equally),
        cmocka_unit_test(a_phase_ends_with_its_slowest_target),
        cmocka_unit_test(a_target_serves_jobs_by_their_requests_in_flight),
        cmocka_unit_test(random_jobs_keep_the_targets_as_busy_as_their_work),
        cmocka_unit_test(a_job_is_spread_over_servers_and_avoids_closed_targets),
        cmocka_unit_test(a_small_gain_is_given_up_where_others_would_pay),
        cmocka_unit_test(targets_are_given_up_only_for_a_clear_saving),
        cmocka_unit_test(doubt_lengthens_the_expected_time_but_not_the_duty),
        cmocka_unit_test(a_job_that_cannot_fill_a_target_avoids_long_bursts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
