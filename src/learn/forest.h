/* Random Forests (Breiman) and Extra Trees (Geurts et al.), grown in full as scikit-learn does. */
#pragma once

#include "learn/matrix.h"
#include "learn/tree.h"

enum forest_kind {
    RANDOM_FOREST,
    EXTRA_TREES,
    PLAIN_TREES /* all rows and the best cuts, so one is enough */
};

struct forest_options {
    enum forest_kind kind;
    size_t trees, threads;
    uint64_t seed;
    size_t min_leaf;        /* rows; 0 grows the trees in full */
    size_t max_depth;       /* 0 for no limit */
    bool needs_importances; /* it changes no tree, but takes longer */
};

struct forest_tree {
    struct tree tree;
    size_t mixture_count;
    float *mixtures; /* the values of leaves that hold several prototypes */
    double *gains;   /* of each column; they are not stored */
};

/* Nearly every leaf holds one class or one row, so it links to a prototype that all trees share.
 * Higher links are the tree's own mixtures. */
struct forest {
    size_t outputs, tree_count, prototype_count;
    struct forest_tree *trees;
    float *prototypes;
};

/* Tries the square root of the columns at each node. The outputs are the classes' probabilities. */
scast_status forest_fit_classes(struct forest *out, struct arena *arena, const struct matrix *x,
                                const struct labels *labels, struct forest_options options,
                                scast_error *err);

/* Tries every column, of which there may be up to LEAF_COLUMN. Only the first `split_outputs`
 * columns of `y` choose the splits.
 *
 * If `held_out` is not NULL, each tree leaves a tenth of the rows out, and it receives, shaped like
 * `y`, each row's prediction by the trees that did not see it (NaN if there is none).
 */
scast_status forest_fit_values(struct forest *out, struct arena *arena, const struct matrix *x,
                               const struct matrix *y, size_t split_outputs, double *held_out,
                               struct forest_options options, scast_error *err);

void forest_predict(const struct forest *forest, const float *x, double *outputs);

/* For each tree, the outputs of the leaf that `x` reaches. */
void forest_leaves(const struct forest *forest, const float *x, const float **values);

/* The mean decrease in impurity (MDI) by each column. They add up to 1, or are all 0 if no tree has
 * a split. Only for a forest just grown with `needs_importances`. */
void forest_importances(const struct forest *forest, size_t columns, double *importances);

void forest_codec(struct codec *codec, struct forest *forest, size_t columns, size_t outputs);
