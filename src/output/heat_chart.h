/* A grid of values as shades of one colour. */
#pragma once

#include "output/chart.h"

/* The first row is at the bottom. `start` is 0 unless the columns are on a SCALE_TIME. */
struct heat_grid {
    size_t rows, columns;
    const double *cells; /* row by row; one that is 0 stays blank */
    double start, column_width;
    size_t row_height,
        last_row_end; /* the rows stand for whole numbers, and the last may be short */
    struct phrase (*value_shown)(double value);
};

/* `chart` gives only the titles. This frees it, and writes nothing if all cells are 0. */
void draw_heat(struct buffer *buffer, struct chart *chart, const struct heat_grid *grid);
