#include "learn/boost.h"

#include <math.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/parallel.h"
#include "learn/boost_tree.h"
#include "learn/vector.h"

static const float MIN_PROBABILITY = 1e-20F; /* so that no product underflows */

struct boosting {
    struct boost *boost;
    struct binned data;
    struct boost_grower *growers;
    struct arena *kept; /* for each thread */
    /* Classes × rows, in proportion to each row's probabilities; and 1 over a row's sum. */
    float *odds, *scales;
    atomic_size_t trees_done, rounds_done;
};

ALSO_FOR_AVX static void find_scales(const struct boosting *b)
{
    size_t rows = b->data.rows;
    float *restrict scales = b->scales;
    for (size_t row = 0; row < rows; row++)
        scales[row] = b->odds[row];
    for (size_t label = 1; label < b->boost->classes; label++)
        for (size_t row = 0; row < rows; row++)
            scales[row] += b->odds[label * rows + row];
    for (size_t row = 0; row < rows; row++)
        scales[row] = 1 / scales[row];
}

/* Also turns the odds into probabilities. Adding and taking away `large` rounds to a multiple of
 * `unit`, and those are so coarse that their sums are exact. */
ALSO_FOR_AVX static void find_derivatives(double *restrict out, float *restrict odds,
                                          const struct boosting *b, uint32_t label)
{
    const struct binned data = b->data;
    const float *scales = b->scales;
    double large = ldexp(6, ilogb((double)data.source_rows));
    double unit = nextafter(large, HUGE_VAL) - large;
    for (size_t row = 0; row < data.rows; row++) {
        float p = odds[row] * scales[row];
        odds[row] = p = p < MIN_PROBABILITY ? MIN_PROBABILITY : p;
        float gradient = data.copies[row] * (p - (data.labels[row] == label ? 1.0F : 0.0F));
        float hessian = data.copies[row] * (2 * p * (1 - p));
        out[2 * row + GRADIENT] = ((double)gradient + large) - large;
        out[2 * row + HESSIAN] = (larger((double)hessian, unit) + large) - large;
    }
}

/* A round is too short to start threads for it, so one loop has all trees, and each waits for the
 * round before its own. Steps begin in order, so all of those are under way. */
static scast_status add_tree(void *context, size_t index, size_t worker, scast_error *err)
{
    struct boosting *b = context;
    size_t classes = b->boost->classes;
    struct boost_grower *g = &b->growers[worker];
    while (atomic_load(&b->rounds_done) < index / classes)
        sched_yield();
    float *odds = b->odds + index % classes * b->data.rows;
    find_derivatives((double *)g->of_row, odds, b, (uint32_t)(index % classes));
    boost_grow(g, odds);
    if ((atomic_fetch_add(&b->trees_done, 1) + 1) % classes == 0) {
        find_scales(b);
        atomic_fetch_add(&b->rounds_done, 1);
    }
    struct tree *tree = &b->boost->trees[index];
    tree->node_count = g->node_count;
    tree->nodes = arena_copy(&b->kept[worker], g->nodes, g->node_count, sizeof *g->nodes);
    return tree->nodes ? SCAST_OK : FAIL_MEMORY(err);
}

static scast_status fit(struct boost *out, struct arena *arena, struct arena *scratch,
                        const struct matrix *x, const struct labels *labels, size_t threads,
                        scast_error *err)
{
    struct boosting b = {.boost = out, .kept = ARENA_NEW(scratch, struct arena, threads)};
    TRY(binned_build(&b.data, scratch, x, labels, err));
    out->trees = ARENA_NEW(arena, struct tree, (out->rounds * out->classes));
    b.odds = ARENA_NEW(scratch, float, (out->classes * b.data.rows));
    b.scales = ARENA_NEW(scratch, float, b.data.rows);
    TRY_MEMORY(!arena->failed && !scratch->failed, err);
    TRY(boost_growers_new(&b.growers, scratch, threads, &b.data, err));
    for (size_t i = 0; i < out->classes * b.data.rows; i++)
        b.odds[i] = 1;
    find_scales(&b);
    scast_status status = parallel_for(out->rounds * out->classes, threads, add_tree, &b, err);
    for (size_t i = 0; i < threads; i++)
        arena_adopt(arena, &b.kept[i]);
    return status;
}

scast_status boost_fit(struct boost *out, struct arena *arena, const struct matrix *x,
                       const struct labels *labels, size_t rounds, size_t threads, scast_error *err)
{
    *out = (struct boost){.classes = labels->classes, .rounds = rounds};
    struct arena scratch = {0};
    scast_status status =
        fit(out, arena, &scratch, x, labels, size_min(threads, labels->classes), err);
    arena_free(&scratch);
    return status;
}

void boost_predict(const struct boost *boost, const float *x, double *probabilities)
{
    double highest = -HUGE_VAL;
    for (size_t k = 0; k < boost->classes; k++) {
        probabilities[k] = 0;
        for (size_t round = 0; round < boost->rounds; round++)
            probabilities[k] +=
                (double)tree_leaf(&boost->trees[round * boost->classes + k], x).value;
        highest = fmax(highest, probabilities[k]);
    }
    double sum = 0;
    for (size_t k = 0; k < boost->classes; k++) {
        probabilities[k] = exp(probabilities[k] - highest);
        sum += probabilities[k];
    }
    for (size_t k = 0; k < boost->classes; k++)
        probabilities[k] /= sum;
}

void boost_codec(struct codec *codec, struct boost *boost, size_t columns, size_t classes)
{
    boost->classes = classes;
    codec_size(codec, &boost->rounds, MAX_TREES);
    codec_items(codec, &boost->trees, boost->rounds * classes, sizeof *boost->trees);
    for (size_t t = 0; t < boost->rounds * classes && codec_ok(codec); t++)
        tree_codec(codec, &boost->trees[t], columns, 1);
}
