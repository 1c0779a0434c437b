#include "learn/forest.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "learn/grow.h"

enum { HELD_OUT_PARTS = 10, TREES_AT_ONCE = 128 };

struct forest_fit {
    struct forest *forest;
    struct forest_options options;
    struct arena scratch;
    struct binned data;
    struct grower *growers;
    size_t split_outputs;
    uint32_t *ranks; /* or NULL: a shuffle of the rows for each HELD_OUT_PARTS trees */
};

static bool is_held_out(const struct forest_fit *fit, size_t tree, size_t row)
{
    return fit->ranks && fit->data.rows > 1 &&
           fit->ranks[tree / HELD_OUT_PARTS * fit->data.rows + row] % HELD_OUT_PARTS ==
               tree % HELD_OUT_PARTS;
}

static void set_row_weights(struct grower *g, const struct forest_fit *fit, size_t tree,
                            struct random *random)
{
    const struct binned *data = &fit->data;
    if (fit->options.kind == RANDOM_FOREST) {
        memset(g->weights, 0, data->rows * sizeof *g->weights);
        for (size_t draw = 0; draw < data->source_rows; draw++)
            g->weights[data->row_of_source[random_below(random, data->source_rows)]]++;
    } else {
        memcpy(g->weights, data->copies, data->rows * sizeof *g->weights);
    }
    for (size_t row = 0; g->sums && row < data->rows; row++) {
        if (is_held_out(fit, tree, row))
            g->weights[row] = 0;
        const float *target = fit->forest->prototypes + row * fit->forest->outputs;
        for (size_t k = 0; k < fit->split_outputs; k++)
            g->sums[row * g->vectors * VECTOR_LENGTH + k] = (double)(g->weights[row] * target[k]);
    }
}

static uint32_t prototype_at(const struct grower *g, size_t position)
{
    uint32_t row = g->order[position];
    return g->data->labels ? g->data->labels[row] : row;
}

static void average_leaf(float *mixture, const struct forest *forest, const struct grower *g,
                         struct node_rows span)
{
    float total = 0;
    for (size_t i = span.begin; i < span.end; i++)
        total += g->weights[g->order[i]];
    for (size_t i = span.begin; i < span.end; i++) {
        const float *prototype = forest->prototypes + prototype_at(g, i) * forest->outputs;
        for (size_t k = 0; k < forest->outputs; k++)
            mixture[k] += g->weights[g->order[i]] / total * prototype[k];
    }
}

static scast_status fit_tree(void *context, size_t index, size_t worker, scast_error *err)
{
    const struct forest_fit *fit = context;
    const struct forest *forest = fit->forest;
    struct forest_tree *out = &forest->trees[index];
    struct grower *g = &fit->growers[worker];
    struct random random = random_stream(fit->options.seed, index);
    set_row_weights(g, fit, index, &random);
    grow_tree(g, &random);

    out->mixture_count = g->mixed_count;
    out->mixtures = ARENA_NEW(&g->kept, float, (g->mixed_count * forest->outputs));
    TRY_MEMORY(out->mixtures, err);
    for (size_t m = 0; m < g->mixed_count; m++) {
        uint32_t node = g->mixed_leaves[m];
        g->tree.nodes[node] = node_make(LEAF_COLUMN, forest->prototype_count + m, 0);
        average_leaf(out->mixtures + m * forest->outputs, forest, g, g->spans[node]);
    }
    out->gains = arena_copy(&g->kept, g->gains, fit->data.columns, sizeof *g->gains);
    out->tree.node_count = g->tree.node_count;
    out->tree.nodes =
        arena_copy(&g->kept, g->tree.nodes, g->tree.node_count, sizeof *g->tree.nodes);
    return g->kept.failed ? FAIL_MEMORY(err) : SCAST_OK;
}

static const float *leaf_values(const struct forest *forest, size_t index, struct tree_node node)
{
    size_t link = node_link(node);
    return link < forest->prototype_count
               ? forest->prototypes + link * forest->outputs
               : forest->trees[index].mixtures + (link - forest->prototype_count) * forest->outputs;
}

static void add_leaf(const struct forest *forest, size_t index, struct tree_node node,
                     double *outputs)
{
    const float *leaf = leaf_values(forest, index, node);
    for (size_t k = 0; k < forest->outputs; k++)
        outputs[k] += (double)leaf[k];
}

static void predict_held_out(double *held_out, const struct forest_fit *fit, const struct matrix *x)
{
    const struct forest *forest = fit->forest;
    for (size_t row = 0; row < x->rows; row++) {
        double *outputs = held_out + row * forest->outputs;
        memset(outputs, 0, forest->outputs * sizeof *outputs);
        double votes = 0;
        for (size_t tree = 0; tree < forest->tree_count; tree++)
            if (is_held_out(fit, tree, row)) {
                add_leaf(forest, tree, tree_leaf(&forest->trees[tree].tree, matrix_row(x, row)),
                         outputs);
                votes++;
            }
        for (size_t k = 0; k < forest->outputs; k++)
            outputs[k] = votes > 0 ? outputs[k] / votes : NAN;
    }
}

/* Bins the rows and grows the trees. `labels` is NULL for a forest of values. */
static scast_status fit_trees(struct forest_fit *fit, struct arena *arena, const struct matrix *x,
                              const struct labels *labels, scast_error *err)
{
    struct forest_options options = fit->options;
    fit->forest->tree_count = options.trees;
    fit->forest->trees = ARENA_NEW(arena, struct forest_tree, options.trees);
    TRY_MEMORY(!arena->failed, err);
    TRY(binned_build(&fit->data, &fit->scratch, x, labels, err));
    /* Even all columns are tried in random order, so that none wins every tie. */
    struct tree_params params = {.columns_tried =
                                     labels ? (size_t)sqrt((double)x->columns) : x->columns,
                                 .max_depth = options.max_depth,
                                 .needs_gains = options.needs_importances,
                                 .random_cuts = options.kind == EXTRA_TREES,
                                 .min_child_weight = (double)options.min_leaf};
    TRY(growers_new(&fit->growers, &fit->scratch, options.threads, &fit->data, params,
                    fit->split_outputs, err));
    scast_status status = parallel_for(options.trees, options.threads, fit_tree, fit, err);
    for (size_t i = 0; i < options.threads; i++)
        arena_adopt(arena, &fit->growers[i].kept);
    return status;
}

scast_status forest_fit_classes(struct forest *out, struct arena *arena, const struct matrix *x,
                                const struct labels *labels, struct forest_options options,
                                scast_error *err)
{
    size_t classes = labels->classes;
    *out = (struct forest){.outputs = classes, .prototype_count = classes};
    out->prototypes = ARENA_NEW(arena, float, (classes * classes));
    TRY_MEMORY(out->prototypes, err);
    for (size_t k = 0; k < classes; k++)
        out->prototypes[k * classes + k] = 1;

    struct forest_fit fit = {.forest = out, .options = options, .split_outputs = classes};
    scast_status status = fit_trees(&fit, arena, x, labels, err);
    arena_free(&fit.scratch);
    return status;
}

scast_status forest_fit_values(struct forest *out, struct arena *arena, const struct matrix *x,
                               const struct matrix *y, size_t split_outputs, double *held_out,
                               struct forest_options options, scast_error *err)
{
    *out = (struct forest){.outputs = y->columns, .prototype_count = y->rows};
    out->prototypes = arena_copy(arena, y->values, y->rows * y->columns, sizeof *y->values);
    TRY_MEMORY(out->prototypes, err);

    struct forest_fit fit = {.forest = out, .options = options, .split_outputs = split_outputs};
    if (held_out) {
        size_t shuffles = (options.trees + HELD_OUT_PARTS - 1) / HELD_OUT_PARTS;
        fit.ranks = ARENA_NEW(&fit.scratch, uint32_t, (shuffles * x->rows));
        TRY_MEMORY(fit.ranks, err);
        struct random random = random_stream(options.seed, MAX_TREES);
        for (size_t s = 0; s < shuffles; s++)
            random_order(&random, fit.ranks + s * x->rows, x->rows);
    }
    scast_status status = fit_trees(&fit, arena, x, NULL, err);
    if (status == SCAST_OK && held_out)
        predict_held_out(held_out, &fit, x);
    arena_free(&fit.scratch);
    return status;
}

/* A level of all trees at a time, so that their cache misses overlap. */
static void find_leaves(struct tree_node *leaves, const struct forest_tree *trees, size_t count,
                        const float *x)
{
    const struct tree_node *next[TREES_AT_ONCE];
    size_t walking[TREES_AT_ONCE];
    for (size_t t = 0; t < count; t++) {
        next[t] = trees[t].tree.nodes;
        walking[t] = t;
    }
    for (size_t left; count > 0; count = left) {
        left = 0;
        for (size_t i = 0; i < count; i++) {
            size_t t = walking[left] = walking[i];
            leaves[t] = *next[t];
            left += node_column(leaves[t]) != LEAF_COLUMN;
        }
        for (size_t i = 0; i < left; i++) {
            size_t t = walking[i];
            next[t] = tree_child(&trees[t].tree, leaves[t], x);
            __builtin_prefetch(next[t]);
        }
    }
}

ALSO_FOR_AVX void forest_predict(const struct forest *forest, const float *x, double *outputs)
{
    memset(outputs, 0, forest->outputs * sizeof *outputs);
    for (size_t first = 0; first < forest->tree_count; first += TREES_AT_ONCE) {
        size_t count = size_min(TREES_AT_ONCE, forest->tree_count - first);
        struct tree_node leaves[TREES_AT_ONCE];
        find_leaves(leaves, forest->trees + first, count, x);
        for (size_t t = 0; t < count; t++)
            add_leaf(forest, first + t, leaves[t], outputs);
    }
    for (size_t k = 0; k < forest->outputs; k++)
        outputs[k] /= (double)forest->tree_count;
}

void forest_leaves(const struct forest *forest, const float *x, const float **values)
{
    for (size_t first = 0; first < forest->tree_count; first += TREES_AT_ONCE) {
        size_t count = size_min(TREES_AT_ONCE, forest->tree_count - first);
        struct tree_node leaves[TREES_AT_ONCE];
        find_leaves(leaves, forest->trees + first, count, x);
        for (size_t t = 0; t < count; t++)
            values[first + t] = leaf_values(forest, first + t, leaves[t]);
    }
}

static void add_shares(double *sums, const double *values, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i];
    for (size_t i = 0; i < count && total > 1e-9; i++)
        sums[i] += larger(values[i], 0) / total;
}

void forest_importances(const struct forest *forest, size_t columns, double *importances)
{
    double sums[MAX_COLUMNS] = {0};
    for (size_t t = 0; t < forest->tree_count; t++)
        add_shares(sums, forest->trees[t].gains, columns);
    memset(importances, 0, columns * sizeof *importances);
    add_shares(importances, sums, columns);
}

void forest_codec(struct codec *codec, struct forest *forest, size_t columns, size_t outputs)
{
    forest->outputs = outputs;
    codec_size(codec, &forest->prototype_count, MAX_TREE_NODES);
    codec_floats(codec, &forest->prototypes, forest->prototype_count * outputs);
    codec_size(codec, &forest->tree_count, MAX_TREES);
    codec_require(codec, forest->tree_count > 0);
    codec_items(codec, &forest->trees, forest->tree_count, sizeof *forest->trees);
    for (size_t t = 0; t < forest->tree_count && codec_ok(codec); t++) {
        struct forest_tree *tree = &forest->trees[t];
        codec_size(codec, &tree->mixture_count, MAX_TREE_NODES);
        codec_floats(codec, &tree->mixtures, tree->mixture_count * outputs);
        tree_codec(codec, &tree->tree, columns, forest->prototype_count + tree->mixture_count);
    }
}
