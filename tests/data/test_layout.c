#include "support/support.h"

#include "base/units.h"

static struct phrase text_of(const struct layout *layout)
{
    char text[LAYOUT_TEXT_SIZE];
    layout_text(text, layout);
    return phrase_of("%s", text);
}

static void the_text_form_reads_and_writes_alike(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"4", "4"},
        {"4:1048576", "4:1M"},
        {"-1", "all"},
        {"2@flash", "2@flash"},
        {"4 MiB=1, 64M=4, 16", "4M=1,64M=4,16"},
        {"1M=MDT,1G=1@flash,all:4M@disk", "1M=mdt,1G=1@flash,all:4M@disk"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        scast_error error;
        struct layout layout;
        REQUIRE_OK(layout_parse(&layout, CASES[i][0], &error));
        assert_string_equal(text_of(&layout).text, CASES[i][1]);
    }
    static const char *const WRONG[] = {"",
                                        "x",
                                        "4M=1",
                                        "4,8",
                                        "8M=1,4M=2,4",
                                        "4M=0,2",
                                        "mdt",
                                        "1M=1,2M=mdt,4",
                                        "1M=mdt@flash,4",
                                        "4@",
                                        "4:0",
                                        "=4,2",
                                        "1.5"};
    for (size_t i = 0; i < COUNT_OF(WRONG); i++) {
        struct layout layout;
        assert_int_equal(layout_parse(&layout, WRONG[i], NULL), SCAST_EINVAL);
    }
}

static void a_new_count_goes_to_the_component_with_most_of_the_data(void **state)
{
    (void)state;
    static const struct {
        const char *before;
        struct striping striping;
        double file_mib;
        const char *after;
    } CASES[] = {
        {"2:4M@flash", {8, 0}, 1024, "8:4M@flash"},
        {"1M=mdt,64M=1@flash,4@disk", {8, 0}, 1024, "1M=mdt,64M=1@flash,8@disk"},
        {"1M=mdt,64M=1@flash,4@disk", {2, 0}, NAN, "1M=mdt,64M=1@flash,2@disk"},
        /* Larger files get no fewer targets than the job's, and keep more. */
        {"4M=1,1G=2,10G=4,all", {8, 0}, 512, "4M=1,1G=8,10G=8,all"},
        /* Small files keep the start of the first component. */
        {"128G=1:1M,8:1M", {16, 0}, 16384, "64M=1:1M,128G=16:1M,16:1M"},
        {"1G=1:1M,4:1M", {4, 0}, 64, "4M=1:1M,1G=4:1M,4:1M"},
        {"1G=4,8", {1, 0}, 64, "1G=1,8"},
        {"1M=mdt,4", {8, 0}, 0.5, "1M=mdt,4"},
        {"4M=1,4", {8, 0}, 2, "4M=1,4"},
        /* A component must end between two stripes. */
        {"4M=1:1M,64M=2:1M,4:1M", {4, 2 << 20}, 32, "4M=1:1M,64M=4:2M,4:1M"},
        {"4M=1:1M,64M=2:1M,4:1M", {4, 3 << 20}, 32, "4M=1:1M,64M=4:1M,4:1M"},
        {"4M=1,64M=2,4", {4, 2 << 20}, 32, "4M=1,64M=4:2M,4:2M"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        scast_error error;
        struct layout layout;
        REQUIRE_OK(layout_parse(&layout, CASES[i].before, &error));
        /* A job script does it again and again, and the layout must not creep. */
        for (int times = 0; times < 2; times++) {
            layout = layout_restripe(&layout, CASES[i].striping, CASES[i].file_mib * MIB);
            assert_string_equal(text_of(&layout).text, CASES[i].after);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_text_form_reads_and_writes_alike),
        cmocka_unit_test(a_new_count_goes_to_the_component_with_most_of_the_data)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
