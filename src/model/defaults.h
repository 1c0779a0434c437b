/* What a site can set or publish for jobs that do not ask: the best that a model supports. */
#pragma once

#include "model/job_mix.h"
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
    /* What to set where the file system has components, and where it has none. Like `progressive`,
     * they keep the pools and the Data-on-MDT of the present default. */
    struct layout to_set, to_set_plain;
    double smallest_file, largest_file;
    size_t guide_rows; /* every pattern fits exactly one */
    struct guide_row guide[MAX_GUIDE_ROWS];
};

/* What the site asks of a default. */
struct default_terms {
    uint32_t max_count;           /* 0 for no cap */
    const struct layout *present; /* of no components if it is not known */
    const struct job_mix *jobs;   /* NULL if every measured pattern weighs the same */
};

/* Designs each default for the least mean regret over the measured patterns. It needs a model of
 * curves. */
scast_status defaults_design(struct defaults *out, const struct model *model,
                             const struct default_terms *terms, scast_error *err);

const struct guide_row *guide_find(const struct defaults *defaults, const struct pattern *pattern);

/* The bandwidth of a file that passes through the components in turn, each at its own. `*reached`
 * gets the last that it touches. A first stripe, and the start of a file on the MDT, move at the
 * speed of the next component if the file goes on. */
double progressive_mib_s(size_t *reached, const struct layout *layout, const double *mib_s,
                         double file_size);
