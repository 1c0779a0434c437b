/* Combines the experts' forecasts by their held-out and their recent errors, and gives the result
 * its range and its mean. stacking.h fits it. */
#pragma once

#include "base/codec.h"
#include "forecast/job_set.h"
#include "forecast/system_speed.h"

/* Half the width of an 80% range, in mean absolute errors of a normal distribution. */
#define WIDTH_PER_ERROR 1.6

/* The forecast from the settings alone, against which changes and speeds are measured. */
struct settings_baseline {
    double weights[SIMPLE_EXPERTS], bias;
    struct residual_model residuals;
};

/* For one situation. All but the weights are in logarithms. */
struct mixture {
    double weights[EXPERTS]; /* before the recent errors */
    double bias;
    double width;        /* half that of the range, where the networks do not give it */
    double below, above; /* factors for the two halves of the range */
    double mean_gain;    /* by which the mean lies above the forecast, for each unit of width */
};

struct combination {
    struct settings_baseline baselines[PLACEMENT_MODELS];
    struct mixture mixtures[PLACEMENT_MODELS][SITUATIONS];
    double learning_rate; /* how far the recent errors move the weights */
};

/* Trusts the networks, until a job's history has shown that it does better. */
struct combination combination_of_networks(void);

/* How badly each expert has done lately, on this job and on all jobs in its situation. An expert's
 * weight is multiplied by exp(-learning_rate × penalty). */
void combination_penalties(float penalties[EXPERTS], const struct running_job *job,
                           const struct job_set *job_set);

/* Sets the forecasts of the active jobs that are under way, from index `first` on. */
void combination_forecast(const struct combination *combination, const struct job_set *job_set,
                          size_t first);

void combination_codec(struct codec *codec, struct combination *combination);
