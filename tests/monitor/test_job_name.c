#include "monitor/job_name.h"
#include "support/support.h"

static void ids_give_their_job_and_user(void **state)
{
    (void)state;
    static const struct {
        const char *form, *id, *job;
        int64_t user;
    } CASES[] = {
        {"%j:%u:%H", "11317854:17627127:r01c01", "11317854", 17627127},
        {"%j:%u:%H", ":988:ds88", ":988:ds88", 988},
        {"%j:%u:%H", "113178544", "113178544", NO_USER}, /* torn */
        {"%j:%u:%H", "7:0:2002:n1", "7:0", 2002},        /* the user's own text has a colon */
        {"%j:%u:%H", "node_exporter:989:es-2-virt3-co", "node_exporter", 989},
        {"%j:%u:%H", "a-job-with-a-very-long-name:200", "a-job-with-a-very-long-name", NO_USER},
        {"%j:%u:%H", "1:99999999999:n1", "1", NO_USER},
        {"%j@%.8h", "42@n1.hpc", "42", NO_USER},
        {"%u-%j?%H", "2001-77", "77", 2001},
        {"%e.%u", "kworker/86:1.0", "kworker/86:1.0", 0},
        {"%e.%u", "4101", "4101", NO_USER},
        {NULL, "Albion Pool 352.5366", "Albion Pool 352.5366", 5366},
        {NULL, "123.1000", "123.1000", NO_USER},
        {NULL, "9:2001:n7", "9", 2001},
        {NULL, "", "", NO_USER},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct job_name name = job_name_of(CASES[i].id, CASES[i].form);
        assert_string_equal(name.job, CASES[i].job);
        assert_int_equal(name.user, CASES[i].user);
    }
}

static void templates_that_cannot_be_split_are_refused(void **state)
{
    (void)state;
    scast_error error;
    REQUIRE(jobid_name_check("%j%u", &error) == SCAST_EINPUT);
    ASSERT_HAS(error.text, "a mark between");
    REQUIRE(jobid_name_check("%j:%x", NULL) == SCAST_EINPUT);
    REQUIRE(jobid_name_check("%j:%", NULL) == SCAST_EINPUT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_give_their_job_and_user),
        cmocka_unit_test(templates_that_cannot_be_split_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
