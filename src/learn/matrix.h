/* The input of every learner: one row an example, one column a feature. */
#pragma once

#include <stdint.h>

#include "base/memory.h"

enum { MAX_COLUMNS = 128, MAX_CLASSES = 256 };

struct matrix {
    size_t rows, columns;
    float *values; /* finite, row after row */
};

/* The class of each row of a matrix. */
struct labels {
    size_t classes;
    uint32_t *of_row;
};

/* Zeroed. If memory ran out, `values` is NULL and the arena has failed. */
static inline struct matrix matrix_new(struct arena *arena, size_t rows, size_t columns)
{
    return (struct matrix){
        .rows = rows, .columns = columns, .values = ARENA_NEW(arena, float, (rows * columns))};
}

static inline float *matrix_row(const struct matrix *matrix, size_t row)
{
    return matrix->values + row * matrix->columns;
}
