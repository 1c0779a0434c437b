/* Scores forecasters and baselines on samples that they were not trained on. */
#ifndef FORECAST_EVALUATION_H
#define FORECAST_EVALUATION_H

#include "forecast/stepper.h"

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
    bool by_samples; /* the paper's folds, over single steps */
    size_t folds;
    size_t most_running; /* steps with more jobs are kept out of training; 0 for none */
    struct progress progress;
};

/* Errors are MAPE as a share, and NAN without a sample. */
struct method {
    const char *name;
    enum baseline baseline;
    enum forecast_algorithm algorithm;
    unsigned knows;
    struct cell_forecast *cells;

    struct estimate error; /* with its 95% interval, from the spread between experiments */
    double by_slot[SLOTS], by_running[RUNNING_CLASSES];
    double coverage; /* NAN for a baseline */
};

struct evaluation {
    const struct samples *samples;
    struct evaluation_options options;
    uint16_t *fold_of;          /* each cell */
    const char *cut_experiment; /* the name of one that was cut into stretches of time; or NULL */
    size_t method_count, scored;
    struct method methods[MAX_METHODS];
};

scast_status evaluation_run(struct evaluation *out, struct arena *arena,
                            const struct samples *samples, const struct evaluation_options *options,
                            scast_error *err);

/* baselines.c: fills the cells of a fold for the baselines, which are the first methods. Each is
 * scaled by the factor that suits training best. */
struct baseline_values {
    float *of[BASELINES]; /* for each cell, before scaling; 0 where it has none */
};

scast_status baselines_find(struct baseline_values *out, struct arena *arena,
                            const struct samples *samples, size_t targets, scast_error *err);
scast_status baselines_fill(const struct evaluation *evaluation,
                            const struct baseline_values *values, const struct samples *training,
                            size_t fold, scast_error *err);

#endif
