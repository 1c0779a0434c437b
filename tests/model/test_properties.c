/* What must hold for any table, on seeded random ones. */
#include <math.h>

#include "base/random.h"
#include "support/support.h"

enum { SEEDS = 40 };

/* Curves of any shape, with gaps, and bandwidths times `scale`. */
static void draw_table(struct simulation *out, uint64_t seed, double scale)
{
    struct random random = random_stream(seed, 0);
    scast_error error;
    *out = (struct simulation){0};
    measurements_init(&out->runs);
    for (uint32_t nodes = 1, most = 2 + random_below(&random, 12); nodes <= most; nodes++) {
        struct pattern pattern = pattern_of(nodes, 1 << (12 + random_below(&random, 12)));
        for (uint32_t count = 1; count <= 64; count *= 2)
            for (size_t runs = (count <= 2) + random_below(&random, 3); runs > 0; runs--)
                REQUIRE_OK(measurements_add(&out->runs, &pattern, (struct striping){count, 0},
                                            scale * exp(4 + random_normal(&random)), &error));
    }
    simulation_finish(out);
}

static void advice_is_allowed_finite_and_within_its_range(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct simulation table;
        draw_table(&table, seed, 1);
        struct model *model = fit_model(&table.curves, (enum algorithm)(seed % ALGORITHM_COUNT));
        struct random random = random_stream(seed, 1);
        uint32_t counts[] = {1 + random_below(&random, 9), 10 + random_below(&random, 200)};
        struct question question = question_for(model);
        question.pattern =
            pattern_of(1 + random_below(&random, 40), 1 << random_below(&random, 30));
        question.counts = counts;
        question.count_count = COUNT_OF(counts);
        question.max_count = 9 + random_below(&random, 200);
        struct advice advice;
        scast_error error;
        REQUIRE_OK(advise(&advice, &table.arena, model, &question, &error));
        uint32_t count = advice.chosen->striping.count;
        assert_true(count <= question.max_count && (count == counts[0] || count == counts[1]));
        for (const struct advice_point *p = advice.points; p < advice.points + advice.point_count;
             p++) {
            assert_true(p->chance >= 0 && p->chance <= 1 + 1e-9);
            assert_true(!model_has_curves(model) || (p->low > 0 && p->low <= p->mib_s &&
                                                     p->mib_s <= p->high && isfinite(p->high)));
        }
        model_free(model);
        simulation_free(&table);
    }
}

static void the_best_count_is_the_smallest_near_the_peak_in_any_unit(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct simulation table;
        struct simulation scaled;
        draw_table(&table, seed, 1);
        draw_table(&scaled, seed, 1024);
        double tolerance = (double)seed / (2 * SEEDS);
        for (size_t i = 0; i < table.curves.count; i++) {
            const struct curve *curve = &table.curves.curves[i];
            const struct curve_point *best = curve_best(curve, tolerance);
            double floor = (1 - tolerance) * curve_peak(curve)->mib_s;
            assert_true(best->mib_s >= floor);
            for (const struct curve_point *p = curve->points; p < best; p++)
                assert_true(p->mib_s < floor);
            assert_int_equal(curve_best(&scaled.curves.curves[i], tolerance)->striping.count,
                             best->striping.count);
        }
        simulation_free(&table);
        simulation_free(&scaled);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(advice_is_allowed_finite_and_within_its_range),
        cmocka_unit_test(the_best_count_is_the_smallest_near_the_peak_in_any_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
