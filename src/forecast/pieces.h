/* What the shared model learns from: each job's steps in order, cut into pieces if they are many.
 */
#ifndef FORECAST_PIECES_H
#define FORECAST_PIECES_H

#include "forecast/forecaster.h"

struct piece {
    size_t job;
    size_t first_row, length; /* up to its last sample; 0 if it has none, or was not drawn */
};

struct pieces {
    const struct samples *samples;
    struct piece *list;
    size_t count, row_count;
    size_t *first_of_job;
    struct inputs *inputs; /* for each row, standardized */
    float *logs;           /* of the measured MiB/s; NAN where there is no sample to score */
};

/* Also settles the model's scale, offsets and standardizer. */
scast_status pieces_cut(struct pieces *out, struct arena *scratch, struct forecaster *model,
                        const struct samples *samples, uint64_t seed, scast_error *err);

#endif
