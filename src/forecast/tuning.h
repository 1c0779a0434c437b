/* Proposes settings for a new job, by forecasting it beside the running jobs. The search tries the
 * values that training saw, one setting at a time. */
#pragma once

#include "forecast/predictor.h"

struct tuning_question {
    const struct forecaster *model;
    const struct trace *running; /* of one experiment; or NULL for none */
    double time;                 /* the new job's start; NAN for the last start in `running` */
    struct io_job job;           /* unknown tunable settings are searched; others take medians */
    double mib;                  /* that the job will move; NAN for the median */
    const uint32_t *counts;      /* to choose from; NULL for those of training */
    size_t count_count;
    bool is_placed; /* use the running jobs' targets, and pick the least busy ones */
    double tolerance;
    uint64_t seed;
};

/* Every figure is predicted, over the new job's run. */
struct proposal {
    struct io_job job;
    struct estimate own; /* MiB/s */
    double others_share; /* the share of their bandwidth that the running jobs lose */
    double others_mib;   /* the same loss, in MiB */
    double worst_share;
    const char *worst_job; /* or NULL */
};

struct tuning {
    struct tuning_question question; /* with the defaults filled in */
    size_t running;
    size_t count;
    struct proposal *proposals;    /* the best settings for each stripe count, the fastest first */
    const struct proposal *chosen; /* the least costly within the tolerance of the fastest */
    double random_mib_s;           /* the mean over settings drawn at random */
    struct phrase outside;         /* how the chosen job is unlike training; or "" */
};

scast_status tuning_run(struct tuning *out, struct arena *arena,
                        const struct tuning_question *question, scast_error *err);
