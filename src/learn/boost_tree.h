/* The tree builder behind boosting: XGBoost's gain and leaves, with its default settings. */
#pragma once

#include "learn/binned.h"
#include "learn/tree.h"

enum { BOOST_DEPTH = 6, MAX_BOOST_NODES = 2 << BOOST_DEPTH };

enum { GRADIENT, HESSIAN };
typedef double derivatives __attribute__((vector_size(2 * sizeof(double))));

/* One thread's workspace. */
struct boost_grower {
    const struct binned *data;
    const uint16_t *cells; /* rows × columns: its bin among those of all columns */
    size_t cell_count;
    /* The caller fills these in. Every sum of them must be exact, because the larger child's
     * histogram is its parent's less its sibling's. No Hessian may be 0. */
    derivatives *of_row;
    derivatives *histograms;
    uint32_t *order;
    size_t node_count;
    struct tree_node nodes[MAX_BOOST_NODES];
};

scast_status boost_growers_new(struct boost_grower **out, struct arena *scratch, size_t count,
                               const struct binned *data, scast_error *err);

/* Grows `nodes`, and multiplies each row's odds by the exponential of its leaf's value. */
void boost_grow(struct boost_grower *grower, float *odds);
