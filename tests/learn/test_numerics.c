/* The learners' parts that have exact answers. test_oracles.py has those that need a peer. */
#include <string.h>

#include "learn/cluster.h"
#include "learn/complete.h"
#include "learn/inverse.h"
#include "learn/linalg.h"
#include "learn/minimize.h"
#include "learn/vector.h"
#include "support/support.h"

enum { N = 19 };

static void fill_positive_definite(double *a)
{
    for (size_t i = 0; i < N; i++)
        for (size_t j = 0; j < N; j++)
            a[i * N + j] = exp(-fabs((double)i - (double)j) / 3) + (i == j ? 0.1 * (double)i : 0);
}

static void a_matrix_times_its_inverse_is_the_identity(void **state)
{
    (void)state;
    double a[N * N];
    double factor[N * N];
    double inverse[N * N];
    double diagonal[N];
    double work[N * INVERSE_BLOCK];
    fill_positive_definite(a);
    fill_positive_definite(factor);
    REQUIRE(cholesky_blocked(factor, work, N));
    cholesky_inverse(inverse, factor, work, N);
    cholesky_inverse_diagonal(diagonal, factor, work, N);
    for (size_t i = 0; i < N; i++) {
        ASSERT_NEAR(diagonal[i], inverse[i * N + i], 1e-12);
        for (size_t j = 0; j < i; j++)
            inverse[j * N + i] = inverse[i * N + j];
    }
    for (size_t i = 0; i < N; i++)
        for (size_t j = 0; j < N; j++)
            ASSERT_NEAR(dot(a + i * N, inverse + j * N, N), i == j, 1e-12);
    assert_false(cholesky((double[]){1, 2, 2, 1}, 2));
    assert_false(cholesky_blocked((double[]){1, 2, 2, 1}, work, 2));
}

static void the_rough_exponential_is_close(void **state)
{
    (void)state;
    assert_true(rough_exp(0) == 1);
    for (int i = -7000; i <= 7000; i++)
        ASSERT_NEAR(rough_exp(i / 10.0) / exp(i / 10.0), 1, 1e-11);
}

static void eigenvectors_are_only_stretched(void **state)
{
    (void)state;
    double a[N * N];
    double vectors[N * N];
    double values[N];
    fill_positive_definite(a);
    symmetric_eigen(values, vectors, a, N);
    fill_positive_definite(a);
    for (size_t v = 0; v < N; v++) {
        assert_true(v == 0 || values[v] <= values[v - 1]);
        ASSERT_NEAR(dot(vectors + v * N, vectors + v * N, N), 1, 1e-12);
        for (size_t i = 0; i < N; i++)
            ASSERT_NEAR(dot(a + i * N, vectors + v * N, N), values[v] * vectors[v * N + i], 1e-10);
    }
}

static double rosenbrock(void *context, const double *x, double *gradient)
{
    (void)context;
    double valley = x[1] - x[0] * x[0];
    gradient[0] = -400 * valley * x[0] - 2 * (1 - x[0]);
    gradient[1] = 200 * valley;
    return 100 * valley * valley + (1 - x[0]) * (1 - x[0]);
}

static void the_minimizer_follows_a_curved_valley(void **state)
{
    (void)state;
    double x[2] = {0, 0};
    lbfgs_minimize(x, 2, rosenbrock, NULL, 200, 1e-14);
    ASSERT_NEAR(x[0], 1, 1e-4);
    ASSERT_NEAR(x[1], 1, 1e-4);
}

static void gaps_take_the_level_of_their_row(void **state)
{
    (void)state;
    enum { ROWS = 30, WIDTH = 3 };
    static const double shape[WIDTH] = {0, 2, 1};
    static const double prior[WIDTH * WIDTH] = {2, 1, 1, 1, 2, 1, 1, 1, 2};
    double observed[ROWS * WIDTH];

    for (size_t row = 0; row < ROWS; row++)
        for (size_t k = 0; k < WIDTH; k++) /* no row is whole, and their levels are far apart */
            observed[row * WIDTH + k] = row % WIDTH == k ? NAN : (double)(row % 7) + shape[k];
    scast_error error;
    struct arena arena = {0};
    struct completion c = {
        .rows = ROWS, .width = WIDTH, .observed = observed, .prior = prior, .free_offset = true};
    REQUIRE_OK(completion_start(&c, &arena, &error));
    for (size_t i = 0; i < (size_t)ROWS * WIDTH; i++) /* right but for the level */
        c.expected[i] = shape[i % WIDTH];
    completion_update(&c);
    for (size_t row = 0; row < ROWS; row++)
        for (size_t k = 0; k < WIDTH; k++)
            ASSERT_NEAR(c.filled[row * WIDTH + k], (double)(row % 7) + shape[k], 0.02);
    arena_free(&arena);
}

static void held_out_predictions_never_see_their_own_row(void **state)
{
    (void)state;
    enum { ROWS = 40, ODD_ONE = 17 };
    float x[ROWS];
    float y[ROWS] = {[ODD_ONE] = 100};
    double held_out[ROWS];
    for (size_t row = 0; row < ROWS; row++)
        x[row] = (float)row;
    scast_error error;
    struct arena arena = {0};
    struct forest forest;
    REQUIRE_OK(forest_fit_values(
        &forest, &arena, &(struct matrix){ROWS, 1, x}, &(struct matrix){ROWS, 1, y}, 1, held_out,
        (struct forest_options){.kind = EXTRA_TREES, .trees = 100, .threads = 2, .seed = 1},
        &error));
    double seen;
    forest_predict(&forest, &x[ODD_ONE], &seen);
    ASSERT_NEAR(held_out[ODD_ONE], 0, 0);
    ASSERT_NEAR(seen, 90, 1e-9); /* a tenth of the trees left it out */
    arena_free(&arena);
}

static void clusters_keep_close_rows_together(void **state)
{
    (void)state;
    float x[] = {0, 10, 0.1F, 20, 10.1F, 20, 0};
    uint32_t group[COUNT_OF(x)];
    size_t groups;
    scast_error error;
    REQUIRE_OK(cluster_rows(group, &groups, &(struct matrix){COUNT_OF(x), 1, x}, 3, &error));
    assert_int_equal(groups, 3);
    assert_true(group[0] == group[2] && group[0] == group[6] && group[1] == group[4]);
    assert_true(group[3] == group[5] && group[3] != group[1] && group[1] != group[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_matrix_times_its_inverse_is_the_identity),
        cmocka_unit_test(the_rough_exponential_is_close),
        cmocka_unit_test(eigenvectors_are_only_stretched),
        cmocka_unit_test(the_minimizer_follows_a_curved_valley),
        cmocka_unit_test(gaps_take_the_level_of_their_row),
        cmocka_unit_test(held_out_predictions_never_see_their_own_row),
        cmocka_unit_test(clusters_keep_close_rows_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
