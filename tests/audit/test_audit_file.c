#include "support/support.h"

#include <string.h>

#include "audit/merge.h"

/* --encoding does not apply to shards, so the error must not suggest it. */
static void a_shard_that_is_not_utf8_is_refused_plainly(void **state)
{
    (void)state;
    static struct audit_totals totals;
    totals_init(&totals);
    struct phrase path = file_with_text("{\n\"settings\": \"\xff\"}");
    scast_error error;
    assert_int_equal(audit_merge(&totals, (const char *[]){path.text}, 1, &error), SCAST_EINPUT);
    ASSERT_HAS(error.text, path.text);
    ASSERT_HAS(error.text, "line 2");
    ASSERT_HAS(error.text, "UTF-8");
    assert_null(strstr(error.text, "--encoding"));
    totals_free(&totals);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shard_that_is_not_utf8_is_refused_plainly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
