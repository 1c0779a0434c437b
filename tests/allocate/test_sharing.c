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
    struct simulated_job job = {.phases = 3, .compute = 8, .io = 2, .count = 2, .targets = TARGETS};
    struct simulated_totals totals = simulate_trial(&job, 1, 4);
    ASSERT_NEAR(job.waited, 6, 1e-12);
    ASSERT_NEAR(totals.end, 30, 1e-12);
    ASSERT_NEAR(totals.occupation, 2 * 6 / (4 * 30.0), 1e-12);
}

/* The first is alone from 1 to 2. Both share until the second has had its 1 s, at 4. */
static void active_jobs_share_a_target_equally(void **state)
{
    (void)state;
    struct simulated_job jobs[] = {
        {.phases = 1, .compute = 1, .io = 4, .count = 1, .targets = TARGETS},
        {.phases = 1, .compute = 2, .io = 1, .count = 1, .targets = TARGETS}};
    ASSERT_NEAR(simulate_trial(jobs, 2, 1).end, 6, 1e-12);
    ASSERT_NEAR(jobs[0].waited, 5, 1e-12);
    ASSERT_NEAR(jobs[1].waited, 2, 1e-12);
}

/* The wide job is done with target 1 at 1 s, so the third has that one to itself. */
static void a_phase_ends_with_its_slowest_target(void **state)
{
    (void)state;
    struct simulated_job jobs[] = {
        {.phases = 1, .compute = 0, .io = 1, .count = 2, .targets = TARGETS},
        {.phases = 1, .compute = 0, .io = 3, .count = 1, .targets = TARGETS},
        {.phases = 1, .compute = 1, .io = 1, .count = 1, .targets = TARGETS + 1}};
    (void)simulate_trial(jobs, 3, 2);
    ASSERT_NEAR(jobs[0].waited, 2, 1e-12);
    ASSERT_NEAR(jobs[1].waited, 4, 1e-12);
    ASSERT_NEAR(jobs[2].waited, 1, 1e-12);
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
        struct target_usage usage =
            usage_of_candidate(&(struct candidate_count){.count = 3, .time = 1, .duty = 0.5}, room);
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
    struct candidate_count items[] = {{.count = 1, .time = 11}, {.count = 2, .time = 10}};
    struct candidate_list candidates = {2, items};
    candidates_normalize(&candidates, 1, 0.5);
    ASSERT_NEAR(items[0].duty, 11 / 21.0, 1e-12);
    struct arena arena = {0};
    struct sharing sharing;
    REQUIRE(sharing_new(&sharing, &arena, TARGETS, 2));
    uint32_t room[2];
    uint32_t first = 0;
    struct target_usage usage;
    struct target_usage other =
        usage_of_candidate(&(struct candidate_count){.count = 1, .time = 1, .duty = 0.5}, &first);
    assert_int_equal(sharing_choose(&usage, &sharing, &candidates, room), 1);
    sharing_account(&sharing, &other, 1);
    assert_int_equal(sharing_choose(&usage, &sharing, &candidates, room), 0);
    assert_int_equal(room[0], 1);
    sharing_account(&sharing, &other, -1);
    assert_int_equal(sharing_choose(&usage, &sharing, &candidates, NULL), 1);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_alone_takes_its_own_time),
        cmocka_unit_test(active_jobs_share_a_target_equally),
        cmocka_unit_test(a_phase_ends_with_its_slowest_target),
        cmocka_unit_test(random_jobs_keep_the_targets_as_busy_as_their_work),
        cmocka_unit_test(a_job_is_spread_over_servers_and_avoids_closed_targets),
        cmocka_unit_test(a_small_gain_is_given_up_where_others_would_pay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
