/* The tree builder behind forests and Extra Trees.
 *
 * Each row has a weight and a vector of sums. A split maximizes, over both sides, the squared sums
 * divided by the weight. With one sum a class that is the Gini criterion; with targets it is the
 * squared error.
 */
#pragma once

#include "base/random.h"
#include "learn/binned.h"
#include "learn/tree.h"
#include "learn/vector.h"

struct tree_params {
    size_t columns_tried;    /* at each node, drawn at random */
    bool random_cuts;        /* one random threshold a column, as in Extra Trees */
    size_t max_depth;        /* 0 for no limit */
    double min_child_weight; /* of a child */
    bool needs_gains;
};

struct node_rows {
    uint32_t begin, end, depth;
};

/* One thread's workspace. The caller fills in `weights` and `sums`, grows, and reads the leaves. */
struct grower {
    const struct binned *data;
    struct tree_params params;
    size_t vectors; /* that hold one sum for each output */
    float *weights; /* a row with none is left out */
    double *sums;   /* rows × vectors; NULL if a row's weight goes to the output of its label */

    /* A leaf of one label, or without labels of one row, links to that. The others are mixed. */
    struct tree tree;
    uint32_t *mixed_leaves;
    size_t mixed_count;
    struct node_rows *spans; /* for each node, its part of `order` */
    uint32_t *order;         /* rows */
    double *gains;           /* by how much each column's splits raised the score, if needed */

    struct arena kept; /* for what the caller keeps of each tree */
    uint16_t *columns; /* each once; shuffled as far as needed */
    double_vector *histogram, *total, *left;
    double *bin_weights;
    uint8_t *filled_bins;
    size_t row_size;
    const uint8_t *row_bins; /* rows × row_size: a row's bin in each column, and then its label */
    uint8_t *ranges;         /* this and `cuts` are for the nodes that are being split */
    struct tree_split *cuts;
};

/* One grower a thread. If the data has labels, `outputs` is the number of classes. */
scast_status growers_new(struct grower **out, struct arena *scratch, size_t count,
                         const struct binned *data, struct tree_params params, size_t outputs,
                         scast_error *err);

void grow_tree(struct grower *grower, struct random *random);
