/* The default model's networks: an ensemble of small recurrent ones corrects the bandwidth that the
 * analytic model expects. All jobs use the same weights, so their number is free. */
#pragma once

#include "forecast/training.h"

scast_status net_fit(struct forecast_fit *fit, scast_error *err);

enum { MAX_JOBS_IN_BATCH = 96 };

struct net_workspace {
    struct network_pass pass;
    struct net_inputs inputs[MAX_JOBS_IN_BATCH];
    struct running_job *jobs[MAX_JOBS_IN_BATCH];
    struct estimate logs[MAX_JOBS_IN_BATCH];
    float *states; /* for each job of a batch, the state of one network */
};

/* Gives the networks' forecast to the experts of the active jobs that are under way, from index
 * `first` on. */
void net_forecast(struct net_workspace *space, const struct forecaster *model,
                  const struct job_set *job_set, size_t first);

void net_codec(struct codec *codec, struct forecaster *model);
