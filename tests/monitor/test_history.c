#include <string.h>

#include "base/child.h"
#include "monitor/daily_series.h"
#include "monitor/history_match.h"
#include "support/support.h"

static scast_error error;

static scast_status job_of(struct coming_job *job, const char *command)
{
    struct arena arena = {0};
    struct words words = {.arena = &arena};
    REQUIRE(words_split(&words, command));
    *job = (struct coming_job){.nodes = 8, .procs = 64};
    scast_status status = coming_job_of_command(job, words.list, &error);
    arena_free(&arena);
    return status;
}

static void the_application_is_found_behind_launchers(void **state)
{
    (void)state;
    static const struct {
        const char *command, *application;
        double nodes, procs;
    } CASES[] = {
        {"./app -n 3 in", "app", 8, 64},
        {"srun -l -u /opt/bin/lmp -in x", "lmp", 8, 64},
        {"/usr/bin/srun -N2 -n 16 --cpu-bind cores -p test app", "app", 2, 16},
        {"srun --ntasks=4 --exclusive -- app", "app", 4, 4},
        {"srun -c 4 app", "app", 8, 64},
        {"env -u X A=/b time -p mpirun -np 32 --mca btl self -x Y app", "app", 8, 32},
        {"mpiexec -genv A B -ppn 4 ./a=b/app", "app", 8, 64},
        {"aprun -n 128 -N 16 app", "app", 8, 128},
        {"srun env OMP_NUM_THREADS=1 python3 -u dir/train.py 7", "python3 train.py", 8, 64}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct coming_job job;
        REQUIRE_OK(job_of(&job, CASES[i].command));
        assert_string_equal(job.application.text, CASES[i].application);
        ASSERT_NEAR(job.nodes, CASES[i].nodes, 0);
        ASSERT_NEAR(job.procs, CASES[i].procs, 0);
    }
}

static void an_ambiguous_command_is_refused(void **state)
{
    (void)state;
    static const char *const COMMANDS[] = {"bash job",
                                           "srun ./wrap.sh app",
                                           "sh -c 'app; other'",
                                           "srun -n",
                                           "mpirun -n 1 app : -n 2 other",
                                           "srun --multi-prog list app",
                                           "python3 -c 'pass'",
                                           "srun python3"};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        struct coming_job job;
        assert_int_equal(job_of(&job, COMMANDS[i]), SCAST_EINPUT);
    }
}

static struct past_job past_of(struct past_group *group, double nodes, double strategy, double day,
                               const char *directory)
{
    *group = (struct past_group){.files = {.pattern = pattern_unknown(), .directory = directory}};
    double *value = group->files.pattern.value;
    value[FEATURE_NODES] = nodes;
    value[FEATURE_PROCS] = 4 * nodes;
    value[FEATURE_FILESTRATEGY] = strategy;
    value[FEATURE_TOTALDATA] = 1000;
    return (struct past_job){.end = day * DAY_SECONDS,
                             .nodes = nodes,
                             .procs = 4 * nodes,
                             .runs = 1,
                             .group_count = 1,
                             .groups = group};
}

static void the_most_like_run_is_scaled_with_care(void **state)
{
    (void)state;
    struct past_group groups[3];
    struct past_job jobs[] = {past_of(&groups[0], 2, SHARED_FILE, 9, "/a"),
                              past_of(&groups[1], 2, SHARED_FILE, 5, "/b/out"),
                              past_of(&groups[2], 64, FILE_PER_PROCESS, 1, "/a")};
    struct coming_job job = {.nodes = 2, .procs = 8, .directory = "/b", .time = 10 * DAY_SECONDS};
    struct past_job *match;
    REQUIRE_OK(history_match(&match, jobs, 3, &job, &error));
    assert_true(match == &jobs[1] && !match->is_scaled);
    assert_null(history_directory(match, jobs, 3, "/b"));
    assert_string_equal(history_directory(match, match, 1, "/b"), "/b/out");
    assert_null(history_directory(match, match, 1, "/c"));

    job = (struct coming_job){.nodes = 4, .procs = NAN, .time = job.time};
    REQUIRE_OK(history_match(&match, jobs, 3, &job, &error));
    assert_true(match == &jobs[0] && match->is_scaled);
    ASSERT_NEAR(groups[0].files.pattern.value[FEATURE_PROCS], 16, 0);
    ASSERT_NEAR(group_bytes(&groups[0].files), 1000, 0);
    job.nodes = 128;
    REQUIRE_OK(history_match(&match, jobs, 3, &job, &error));
    ASSERT_NEAR(group_bytes(&groups[2].files), 2000, 0);

    job.nodes = 512;
    assert_int_equal(history_match(&match, jobs, 3, &job, &error), SCAST_EINPUT);
    jobs[0].nodes = NAN;
    assert_int_equal(history_match(&match, jobs, 1, &job, &error), SCAST_EINPUT);
    job = (struct coming_job){.nodes = 2, .procs = 8, .time = 200 * DAY_SECONDS};
    assert_int_equal(history_match(&match, jobs, 3, &job, &error), SCAST_EINPUT);
    ASSERT_HAS(error.text, "180 days");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_application_is_found_behind_launchers),
                                       cmocka_unit_test(an_ambiguous_command_is_refused),
                                       cmocka_unit_test(the_most_like_run_is_scaled_with_care)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
