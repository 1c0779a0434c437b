/* Runs a forecaster over a crowd, step after step. One thread uses a stepper at a time. */
#ifndef FORECAST_STEPPER_H
#define FORECAST_STEPPER_H

#include "forecast/shared.h"
#include "forecast/slots.h"

struct stepper {
    const struct forecaster *model;
    struct shared_space shared;
    struct slots_space slots;
};

/* NULL if memory ran out. */
struct stepper *stepper_new(struct arena *arena, const struct forecaster *model);

/* Gives each member that is under way its forecast for the crowd's step. */
scast_status stepper_forecast(struct stepper *stepper, const struct job_set *job_set,
                              scast_error *err);

/* For a live crowd: goes to the step that holds `time`, through those between. */
scast_status stepper_go_to(struct stepper *stepper, struct job_set *job_set, double time,
                           scast_error *err);

/* Joins a job to a live crowd, or says why the model cannot take it. */
scast_status stepper_join(const struct stepper *stepper, struct job_set *job_set, const char *name,
                          double start, struct io_job job, scast_error *err);

struct cell_forecast {
    float mib_s, low, high;
    bool is_drifting;
};

/* Writes the cells in which the experiment's jobs are under way. */
scast_status stepper_play(struct cell_forecast *cells, struct stepper *stepper,
                          const struct timeline *timeline,
                          const struct trace_experiment *experiment, unsigned knows,
                          scast_error *err);

/* All experiments. The result has a place for each cell. */
scast_status forecast_timeline(struct cell_forecast **out, struct arena *arena,
                               const struct forecaster *model, const struct timeline *timeline,
                               unsigned knows, scast_error *err);

/* Warns of jobs, and of speeds, that are unlike those of training. */
void warn_of_strangers(const struct forecaster *model, const struct timeline *timeline,
                       const struct cell_forecast *cells, const struct notes *notes);

#endif
