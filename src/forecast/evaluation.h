/* Scores forecasters and baselines on samples that they were not trained on. */
#pragma once

#include "forecast/predictor.h"

enum baseline {
    BASELINE_CONSTANT,
    BASELINE_FAIR_SHARE,
    BASELINE_LAST_STEP,
    BASELINES,
    NO_BASELINE = BASELINES
};

enum {
    MAX_METHODS = BASELINES + KNOWLEDGES + FORECAST_ALGORITHMS,
    RUNNING_CLASSES = 6 /* 1 to 5 jobs, and more */
};

struct evaluation_options {
    struct forecast_options training; /* its algorithm is not used */
    bool wanted[FORECAST_ALGORITHMS];
    bool by_samples;    /* the paper's folds, over single steps */
    size_t folds;       /* 0 for the default */
    size_t max_running; /* steps with more jobs are kept out of training; 0 for none */
    struct progress progress;
};

/* Errors are MAPE as a share, and NAN without a sample. */
struct forecast_method {
    const char *name;
    enum baseline baseline;
    enum forecast_algorithm algorithm;
    unsigned knows;
    struct step_forecast *forecasts;

    struct estimate error; /* with its 95% interval, from the spread between experiments */
    double by_slot[SLOTS], by_running[RUNNING_CLASSES];
    double brier;    /* of the chance of moving data, over idle samples too; NAN if it gives none */
    double coverage; /* NAN for a baseline */
};

struct forecast_evaluation {
    const struct samples *samples;
    struct evaluation_options options;
    uint16_t *fold_of;            /* for each point */
    const char *split_experiment; /* an experiment that was split by time; or NULL */
    size_t method_count;
    struct forecast_method methods[MAX_METHODS]; /* the baselines come first */
    /* `lead` is the last method: the default model with all knowledge, if that was wanted. */
    const struct forecast_method *lead, *best_baseline;
    enum { WINNER_UNCLEAR, WINNER_MODEL, WINNER_BASELINE } winner; /* by the 95% intervals */
};

scast_status evaluation_run(struct forecast_evaluation *out, struct arena *arena,
                            const struct samples *samples, const struct evaluation_options *options,
                            scast_error *err);

/* If no algorithm is wanted, wants all that can take the trace's experiments. */
void evaluation_default_algorithms(struct evaluation_options *options, const struct trace *trace,
                                   const struct notes *notes);

/* The simple forecasts that an administrator would try before a model. */
struct baseline_values {
    float *of[BASELINES]; /* for each point, before scaling; 0 where there is none */
};

scast_status baselines_find(struct baseline_values *out, struct arena *arena,
                            const struct samples *samples, size_t targets, scast_error *err);
