/* Runs a forecaster on a set of jobs, step after step. One thread uses a predictor at a time. */
#pragma once

#include "forecast/net.h"
#include "forecast/slots.h"
#include "forecast/step_forecast.h"

struct predictor {
    const struct forecaster *model;
    struct job_set job_set; /* whoever adds jobs to it calls job_set_free */
    struct net_workspace net;
    struct slots_workspace slots;
};

/* NULL if memory ran out. */
struct predictor *predictor_new(struct arena *arena, const struct forecaster *model);

/* Adds a job, or says why the model cannot take it. */
scast_status predictor_add_job(struct predictor *predictor, const char *name, double start,
                               struct io_job job, scast_error *err);

/* Gives each job that is under way its forecast for the job set's step. */
scast_status predictor_forecast(struct predictor *predictor, scast_error *err);

/* The same, but it may pass over the active jobs before index `first`, to save time. */
scast_status predictor_forecast_from(struct predictor *predictor, size_t first, scast_error *err);

/* Advances to the step that holds `time`, and forecasts it and the steps between. */
scast_status predictor_advance_to(struct predictor *predictor, double time, scast_error *err);

/* Whether the job's settings, its speed and the number of jobs are like those of training. */
bool predictor_is_in_range(const struct predictor *predictor, const struct running_job *job);

/* Forecasts one experiment into `forecasts`, which has a place for each point of the timeline. */
scast_status predictor_replay(struct step_forecast *forecasts, struct predictor *predictor,
                              const struct timeline *timeline,
                              const struct trace_experiment *experiment, unsigned knows,
                              scast_error *err);

/* Forecasts all experiments. The result has a place for each point. */
scast_status forecast_timeline(struct step_forecast **out, struct arena *arena,
                               const struct forecaster *model, const struct timeline *timeline,
                               unsigned knows, scast_error *err);

/* Warns of jobs, and of speeds, that are unlike those of training. */
void forecast_warn_out_of_range(const struct forecaster *model, const struct timeline *timeline,
                                const struct step_forecast *forecasts, const struct notes *notes);
