/* A matrix prepared for growing trees: every value replaced by its rank in its column.
 *
 * Benchmarks vary each setting over a few values, so nothing is lost and a split needs no sorting.
 * Only a column with more than MAX_BINS different values has neighbours share a bin.
 */
#pragma once

#include "base/error.h"
#include "learn/matrix.h"

enum { MAX_BINS = 256 };

struct binned_column {
    size_t bins;
    uint8_t *bin_of_row;
    float low[MAX_BINS], high[MAX_BINS]; /* the values in each bin */
};

struct binned {
    size_t rows, columns;
    struct binned_column *column;
    size_t max_bins; /* in any column */
    /* Rows that are equal, label included, are kept once and counted. */
    uint32_t *labels; /* NULL without labels, and then no rows are merged */
    float *copies;
    size_t source_rows;
    uint32_t *row_of_source;
};

/* `labels` may be NULL. */
scast_status binned_build(struct binned *out, struct arena *arena, const struct matrix *x,
                          const struct labels *labels, scast_error *err);
