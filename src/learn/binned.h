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
    /* Rows that are equal, label included, are kept once and counted. */
    uint32_t *labels; /* NULL without labels, and then no rows are merged */
    float *copies;
    size_t source_rows;
    uint32_t *row_of_source;
};

/* `labels` may be NULL. */
scast_status binned_build(struct binned *out, struct arena *arena, const struct matrix *x,
                          const struct labels *labels, scast_error *err);

/* A threshold from `wanted` that separates two bins whatever the rounding. */
static inline float binned_threshold(const struct binned_column *column, double wanted,
                                     size_t below, size_t above)
{
    float threshold = (float)wanted;
    return threshold >= column->high[below] && threshold < column->low[above] ? threshold
                                                                              : column->high[below];
}

/* Moves the rows up to a bin to the front, and returns their number. It has no branch to
 * mispredict. */
static inline uint32_t binned_partition(uint32_t *rows, size_t count,
                                        const struct binned_column *column, size_t last_left_bin)
{
    const uint8_t *bin_of_row = column->bin_of_row;
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = rows[i];
        rows[i] = rows[left];
        rows[left] = row;
        left += bin_of_row[row] <= last_left_bin;
    }
    return (uint32_t)left;
}
