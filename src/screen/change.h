/* Whether the file system changed between two spans of time, by the layouts measured in both. */
#pragma once

#include "screen/sessions.h"

/* The sessions from `begin` up to `split`, and those from there up to `end`. */
struct spans {
    size_t begin, split, end;
};

struct change {
    struct log_sums (*sides)[2]; /* of each cell: before the split, and after */
    bool is_real;
    bool keeps_shapes; /* it is known to have changed all counts of a pattern alike */
    double level;      /* the mean logarithm of the ratio of after to before */
};

scast_status change_judge(struct change *out, struct arena *arena, const struct cells *cells,
                          const struct sessions *sessions, struct spans spans, scast_error *err);

/* The level among the cells of one pattern, or that of all if none of them is shared. */
double change_level_of(const struct change *change, const struct cells *cells, size_t pattern);
