/* Settings for a new job, by forecasts of it beside those that are running. */
#ifndef FORECAST_TUNING_H
#define FORECAST_TUNING_H

#include "forecast/stepper.h"

struct tuning_question {
    const struct forecaster *model;
    const struct trace *running; /* of one experiment; or NULL for none */
    double time;                 /* of the new job's start; NAN for the last start among those */
    struct io_job job;           /* what is not known of it is chosen, or else is the usual */
    double mib;                  /* that it will move; NAN for the usual */
    const uint32_t *counts;      /* to choose from; NULL for those of training */
    size_t count_count;
    bool is_placed; /* it gets the least busy targets, and those of the others count */
    double tolerance;
    uint64_t seed;
};

/* All is predicted, over the new job's run. */
struct proposal {
    struct io_job job;
    struct estimate own; /* MiB/s */
    double others_share; /* of the bandwidth that the others would have had, what they lose */
    double others_mib;   /* and by how much that sets them back in all */
    double worst_share;
    const char *worst_job; /* or NULL */
};

struct tuning {
    struct tuning_question question; /* with the gaps filled */
    size_t running;
    size_t count;
    struct proposal *proposals;    /* the best settings for each stripe count, the fastest first */
    const struct proposal *chosen; /* within the tolerance of the fastest, the least costly */
    double random_mib_s;           /* the mean over settings drawn at random */
    struct phrase outside;         /* how the chosen one is unlike training; or "" */
};

scast_status tune(struct tuning *out, struct arena *arena, const struct tuning_question *question,
                  scast_error *err);

/* rehearsal.c: the running jobs as of the new one's start, from which each proposal is played. */
enum { MAX_ROLLOUT_STEPS = 64 };

struct rollout {
    const struct tuning_question *question;
    struct arena *arena;
    struct stepper *stepper;
    struct job_set job_set;
    struct slot slots[SLOTS];
    size_t running;
    const char **names;  /* of those */
    double *undisturbed; /* steps × those: their MiB/s without the new job */
    double *lost, *had;  /* for each of them */
    uint32_t *targets;   /* the least busy first */
    size_t target_count;
};

/* The caller frees its crowd in any case. */
scast_status rollout_start(struct rollout *out, struct arena *arena,
                           const struct tuning_question *question, scast_error *err);

/* Fills in a proposal for its job. What the others lose takes longer to find. */
scast_status rollout_run(struct proposal *proposal, struct rollout *rollout, bool with_others,
                         scast_error *err);

#endif
