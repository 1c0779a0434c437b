/* What a site can set or publish for jobs that do not ask: the best that a model supports. */
#pragma once

#include "model/model.h"

enum { MAX_GUIDE_ROWS = 6 };

struct guide_row {
    /* A feature is above `above` and at most `up_to`; a category has none of the barred levels. */
    struct bounds {
        double above, up_to;
        uint32_t barred;
    } bounds[MAX_FEATURES];
    struct striping striping;
    size_t patterns;
};

struct defaults {
    struct striping single;
    struct layout progressive; /* empty if the patterns do not tell their files' sizes */
    double smallest_file, largest_file;
    size_t guide_rows; /* every pattern fits exactly one */
    struct guide_row guide[MAX_GUIDE_ROWS];
};

/* Designs each default for the least mean regret over the measured patterns. It needs a model of
 * curves. `max_count` is 0 for no cap. */
scast_status defaults_design(struct defaults *out, const struct model *model, uint32_t max_count,
                             scast_error *err);

const struct guide_row *guide_find(const struct defaults *defaults, const struct pattern *pattern);

/* The bandwidth of a file that passes through the components in turn, each at its own. `*reached`
 * gets the last that it touches. */
double progressive_mib_s(size_t *reached, const struct layout *layout, const double *mib_s,
                         double file_size);
