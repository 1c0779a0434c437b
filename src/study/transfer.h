/* Trains on one table and tests on another, as Table III of Bandet et al. does. */
#pragma once

#include "study/study.h"
#include "table/table.h"

struct transfer_case {
    const char *name;                         /* "" if it has none */
    struct pattern pattern;                   /* in the transfer's schema */
    const struct curve *measured;             /* NULL if the second table has no results */
    bool was_seen;                            /* in the first table */
    struct phrase outside;                    /* the features that are out of range; "" if none */
    struct striping advised[ALGORITHM_COUNT]; /* by each model, in the order of `results` */
};

/* Starts as {0}, and the caller frees `runs` in any case. The schema is the first table's, with any
 * further levels. Case i is curve i of `set`, which is NULL if nothing was measured. */
struct transfer_study {
    struct schema schema;
    const struct curve_set *set;
    size_t count;
    struct transfer_case *cases;

    struct measurements runs;
    struct curve_set curves;
    struct splits splits;
    struct study_results results; /* the models */
};

/* Reads the second table, which may have runs or only patterns. */
scast_status transfer_load(struct transfer_study *t, struct study *s, const char *path,
                           const struct table_options *options, const struct notes *notes,
                           scast_error *err);

/* Trains each wanted model on the study's whole table, and advises every case. It uses only the
 * study's set, options and arena. */
scast_status transfer_run(struct transfer_study *transfer, struct study *study, scast_error *err);
