#include "learn/boost.h"

#include <math.h>

#include "base/parallel.h"
#include "learn/grow.h"

static const double LEARNING_RATE = 0.3;
static const struct tree_params PARAMS = {
    .max_depth = 6, .min_child_weight = 1, .min_gain = 1e-6, .ridge = 1};

struct boosting {
    struct binned data;
    struct grower *growers;
    struct tree *round_trees;
    float *scores, *probabilities; /* classes × rows, so that each thread has its own stretch */
};

static void update_probabilities(struct boosting *b, size_t classes)
{
    size_t rows = b->data.rows;
    for (size_t row = 0; row < rows; row++) {
        float highest = b->scores[row];
        for (size_t at = row; at < classes * rows; at += rows)
            highest = b->scores[at] > highest ? b->scores[at] : highest;
        float sum = 0;
        for (size_t at = row; at < classes * rows; at += rows) {
            b->probabilities[at] = expf(b->scores[at] - highest);
            sum += b->probabilities[at];
        }
        for (size_t at = row; at < classes * rows; at += rows)
            b->probabilities[at] /= sum;
    }
}

static scast_status boost_class(void *context, size_t label, size_t worker, scast_error *err)
{
    const struct boosting *b = context;
    const struct binned *data = &b->data;
    struct grower *g = &b->growers[worker];
    for (size_t row = 0; row < data->rows; row++) {
        float p = b->probabilities[label * data->rows + row];
        float hessian = 2 * p * (1 - p);
        g->sums[row] = data->copies[row] * (p - (float)(data->labels[row] == label));
        g->weights[row] = data->copies[row] * (hessian > 1e-16F ? hessian : 1e-16F);
    }
    struct random unused = {0};
    grow_tree(g, &unused);

    for (size_t node = 0; node < g->tree.node_count; node++) {
        if (node_column(g->tree.nodes[node]) != LEAF_COLUMN)
            continue;
        struct node_rows span = g->spans[node];
        double gradient = 0;
        double hessian = 0;
        for (size_t i = span.begin; i < span.end; i++) {
            gradient += (double)g->sums[g->order[i]];
            hessian += (double)g->weights[g->order[i]];
        }
        float step = hessian < PARAMS.min_child_weight
                         ? 0
                         : (float)(-LEARNING_RATE * gradient / (hessian + PARAMS.ridge));
        g->tree.nodes[node].value = step;
        for (size_t i = span.begin; i < span.end; i++)
            b->scores[label * data->rows + g->order[i]] += step;
    }
    return grower_keep(&b->round_trees[label], g, err);
}

static scast_status fit(struct boost *out, struct arena *arena, struct arena *scratch,
                        const struct matrix *x, const struct labels *labels, size_t threads,
                        scast_error *err)
{
    struct boosting b;
    TRY(binned_build(&b.data, scratch, x, labels, err));
    out->trees = ARENA_NEW(arena, struct tree, (out->rounds * out->classes));
    b.scores = ARENA_NEW(scratch, float, (out->classes * b.data.rows));
    b.probabilities = ARENA_NEW(scratch, float, (out->classes * b.data.rows));
    TRY_MEMORY(!arena->failed && !scratch->failed, err);
    TRY(growers_new(&b.growers, scratch, threads, &b.data, PARAMS, 1, false, err));

    scast_status status = SCAST_OK;
    for (size_t round = 0; round < out->rounds && status == SCAST_OK; round++) {
        update_probabilities(&b, out->classes);
        b.round_trees = out->trees + round * out->classes;
        status = parallel_for(out->classes, threads, boost_class, &b, err);
    }
    growers_finish(b.growers, threads, arena);
    return status;
}

scast_status boost_fit(struct boost *out, struct arena *arena, const struct matrix *x,
                       const struct labels *labels, size_t rounds, size_t threads, scast_error *err)
{
    *out = (struct boost){.classes = labels->classes, .rounds = rounds};
    struct arena scratch = {0};
    scast_status status = fit(out, arena, &scratch, x, labels, threads, err);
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
