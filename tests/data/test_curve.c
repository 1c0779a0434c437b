#include "support/support.h"

static void medians_are_taken_over_repeats(void **state)
{
    (void)state;
    static const struct {
        uint32_t count;
        double mib_s;
    } runs[] = {{2, 40}, {1, 9000}, {2, 10}, {1, 5}, {2, 20}, {1, 7}, {2, 30}};
    scast_error error;
    struct simulation s = {0};
    struct pattern pattern = pattern_of(1, MIB);
    measurements_init(&s.runs);
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        REQUIRE_OK(measurements_add(&s.runs, &pattern, (struct striping){runs[i].count, 0},
                                    runs[i].mib_s, &error));
    simulation_finish(&s);
    assert_int_equal(s.curves.count, 1);
    assert_int_equal(s.curves.curves[0].length, 2);
    ASSERT_NEAR(s.curves.curves[0].points[0].mib_s, 7, 0);
    ASSERT_NEAR(s.curves.curves[0].points[1].mib_s, 25, 0);
    assert_int_equal(s.curves.curves[0].points[1].runs, 4);
    simulation_free(&s);
}

static void the_best_count_is_the_smallest_valid_one(void **state)
{
    (void)state;
    struct curve_point points[] = {{.striping = {0, 0}, .mib_s = 10},
                                   {.striping = {1, 0}, .mib_s = 55},
                                   {.striping = {2, 0}, .mib_s = 99},
                                   {.striping = {4, 0}, .mib_s = 80},
                                   {.striping = {8, 0}, .mib_s = 110}};
    struct curve curve = {.points = points, .length = COUNT_OF(points)};
    assert_int_equal(curve_peak(&curve)->striping.count, 8);
    assert_int_equal(curve_best(&curve, 0.1)->striping.count, 2); /* 99 is exactly 90% */
    assert_int_equal(curve_best(&curve, 0.09)->striping.count, 8);
    assert_int_equal(curve_best(&curve, 0)->striping.count, 8);
    assert_int_equal(curve_best(&curve, 0.5)->striping.count, 1);
    assert_int_equal(curve_best(&curve, 0.95)->striping.count, 0);
    assert_int_equal(curve_nearest(&curve, (struct striping){3, 0})->striping.count, 4);
}

static void the_best_count_comes_with_its_best_stripe_size(void **state)
{
    (void)state;
    struct curve_point points[] = {{.striping = {1, 64}, .mib_s = 50},
                                   {.striping = {2, 64}, .mib_s = 91},
                                   {.striping = {2, 128}, .mib_s = 95},
                                   {.striping = {4, 64}, .mib_s = 100}};
    struct curve curve = {.points = points, .length = COUNT_OF(points)};
    assert_ptr_equal(curve_best(&curve, 0.1), &points[2]);
    assert_ptr_equal(curve_nearest(&curve, (struct striping){2, 64}), &points[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(medians_are_taken_over_repeats),
        cmocka_unit_test(the_best_count_is_the_smallest_valid_one),
        cmocka_unit_test(the_best_count_comes_with_its_best_stripe_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
