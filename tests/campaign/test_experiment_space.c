#include "campaign/experiment_space.h"
#include "support/support.h"

static void a_section_is_refused_with_the_list_of_all_keys(void **state)
{
    (void)state;
    static struct experiment_space space;
    scast_error error;
    struct phrase path = file_with_text("[small]\nnodes = 1\n");
    assert_int_equal(experiment_space_load(&space, path.text, &(struct resources){0}, &error),
                     SCAST_EINPUT);
    ASSERT_HAS(error.text, "the keys are nodes, procs");
    ASSERT_HAS(error.text, "jobs, requests, gap");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_section_is_refused_with_the_list_of_all_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
