/* The one tree builder behind forests, Extra Trees and boosting.
 *
 * Each row has a weight and a vector of sums. A split maximizes, over both sides, the squared sums
 * divided by the weight. With one sum a class that is the Gini criterion; with targets it is the
 * squared error; with a gradient as the sum and a Hessian as the weight it is XGBoost's gain.
 */
#pragma once

#include "base/random.h"
#include "learn/binned.h"
#include "learn/tree.h"

struct tree_params {
    size_t columns_tried;    /* at each node, drawn at random; 0 for all, in order */
    bool random_cuts;        /* one random threshold a column, as in Extra Trees */
    size_t max_depth;        /* 0 for no limit */
    double min_child_weight; /* of a child */
    double min_gain;         /* 0 splits even for no gain, which may uncover an interaction */
    double ridge;            /* added to the weight */
};

struct node_rows {
    uint32_t begin, end, depth;
};

/* One thread's workspace. The caller fills in `weights` and `sums`, grows, and reads the leaves. */
struct grower {
    const struct binned *data;
    struct tree_params params;
    size_t outputs;
    float *weights; /* a row with none is left out */
    float *sums;    /* rows × outputs; NULL if a row's weight goes to the output of its label */

    struct tree tree;        /* leaves are blank */
    struct node_rows *spans; /* for each node, its part of `order` */
    uint32_t *order;         /* rows */
    double *gains;           /* by how much each column's splits raised the score */

    struct arena kept; /* for what the caller keeps of each tree */
    uint32_t *spare;
    uint16_t *columns; /* each once; shuffled as far as needed */
    double *histogram, *total, *left;
    uint8_t *cells; /* rows × columns: its bin among those of all columns; or NULL */
};

/* One grower a thread. With `by_label`, `outputs` is the number of classes. */
scast_status growers_new(struct grower **out, struct arena *scratch, size_t count,
                         const struct binned *data, struct tree_params params, size_t outputs,
                         bool by_label, scast_error *err);

/* Hands what the growers kept over to `arena`. */
void growers_finish(struct grower *growers, size_t count, struct arena *arena);

void grow_tree(struct grower *grower, struct random *random);

/* Copies the tree just grown into the grower's `kept` memory. */
scast_status grower_keep(struct tree *out, struct grower *grower, scast_error *err);
