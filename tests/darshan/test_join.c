#include "darshan/join.h"
#include "data/pattern.h"
#include "support/support.h"

static struct darshan_log *load_processes(struct log_options options)
{
    struct arena arena = {0};
    struct job_logs job;
    struct darshan_log *log = NULL;
    REQUIRE(folder_job(&job, &arena, "tests/fixtures/processes", NULL) == SCAST_OK);
    REQUIRE(darshan_load_job(&log, job, options, NULL) == SCAST_OK);
    arena_free(&arena);
    return log;
}

/* The workers write 12 MiB between 1.0 and 1.8 s into the job, and again from 2.9 s. */
static void heat_maps_are_joined_in_the_time_of_the_job(void **state)
{
    (void)state;
    struct darshan_log *log = load_processes((struct log_options){.keeps_heat = true});
    const struct heat_map *heat = &log->heat;
    double by_second[5] = {0};
    assert_int_equal(heat->bands, log->procs);
    ASSERT_NEAR(heat->bin_seconds * (double)heat->bins, log->run_seconds, 0.2);
    for (size_t band = 0; band < heat->bands; band++)
        for (size_t bin = 0; bin < heat->bins; bin++)
            by_second[(size_t)(heat->bin_seconds * (double)bin + 0.55)] +=
                heat_bytes(heat, MODULE_POSIX, OPERATION_WRITE, band, bin) / (1 << 20);
    ASSERT_NEAR(by_second[0], 0, 0.01);
    ASSERT_NEAR(by_second[1] + by_second[2], 12, 0.01);
    ASSERT_NEAR(by_second[3] + by_second[4], 12, 0.01);
    darshan_free(log);
}

static void the_heat_map_is_kept_only_on_request(void **state)
{
    (void)state;
    struct darshan_log *log = load_processes(WITH_TRACES);
    assert_int_equal(log->heat.bins, 0);
    assert_null(log->heat.bytes[MODULE_POSIX][OPERATION_WRITE]);
    darshan_free(log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heat_maps_are_joined_in_the_time_of_the_job),
        cmocka_unit_test(the_heat_map_is_kept_only_on_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
