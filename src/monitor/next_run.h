/* Predicts a pattern's next run from its own last runs and from how the others fared just now. All
 * values are logarithms of speeds. README.md has the method. */
#pragma once

#include "base/codec.h"

enum { RECENT_RUNS = 30, NEXT_RUN_INPUTS = 13 };

/* Of one pattern. Starts as {0}. */
struct recent_runs {
    size_t count;
    float values[RECENT_RUNS]; /* the oldest first */
    float spread;              /* the usual size of its errors */
};

/* A mean whose parts count less as they age. */
struct fading_mean {
    double sum, weight, time;
};

/* A regression that is updated with each run. */
struct running_fit {
    double products[NEXT_RUN_INPUTS * NEXT_RUN_INPUTS], targets[NEXT_RUN_INPUTS];
    double weights[NEXT_RUN_INPUTS];
};

/* How other runs fared against their patterns' levels: by a little, and by a lot. */
struct conditions {
    struct fading_mean hour, hours, days, by_operation[2], by_strategy[2];
    struct fading_mean drop_hour, drop_hours, drop_by_operation[2];
};

/* Of one file system. */
struct next_run_model {
    struct conditions conditions;
    struct running_fit usual, cautious;
    double spread;       /* over all patterns */
    double below, above; /* the ends of the range, in spreads */
    double runs;
};

/* A run to come. */
struct next_run {
    double time;
    bool is_read, is_shared;
};

struct next_run_guess {
    double value, low, high;
};

void next_run_model_init(struct next_run_model *model);

/* The pattern has run before. */
struct next_run_guess next_run_predict(const struct next_run_model *model,
                                       const struct recent_runs *recent, struct next_run run);

/* Returns what it would have predicted, which is NAN for a pattern's first run. */
struct next_run_guess next_run_learn(struct next_run_model *model, struct recent_runs *recent,
                                     struct next_run run, double value);

/* What the pattern usually gets now. */
double recent_level(const struct recent_runs *recent);

/* How much faster than their levels the runs of the last hours were. */
double conditions_now(const struct next_run_model *model, double time);

void next_run_model_codec(struct codec *codec, struct next_run_model *model);
void recent_runs_codec(struct codec *codec, struct recent_runs *recent);
