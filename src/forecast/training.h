/* What the training of every forecaster shares. */
#ifndef FORECAST_TRAINING_H
#define FORECAST_TRAINING_H

#include "forecast/forecaster.h"
#include "learn/trainer.h"

/* The share that lies on each side of a range. */
#define TAIL 0.1

/* Deals the jobs that have samples into `parts`, by whole experiments, or by stretches of time
 * where those are too few. Jobs without samples get `parts`. NULL if memory ran out. */
uint8_t *deal_jobs(struct arena *arena, const struct samples *samples, size_t parts, uint64_t seed);

/* Runs a course to its end, from the options' checkpoint if that is of the same data and options.
 * The caller removes the checkpoint once the model is safe. */
scast_status teach(struct trainer *trainer, struct arena *arena, const struct samples *samples,
                   const struct forecast_options *options, scast_error *err);

/* Held-out forecasts, from which a calibration follows. Starts with room for all of them. */
struct misses {
    double *below, *above; /* by how much the logarithm fell outside each end of its range */
    size_t count;
    double error;
};

bool misses_new(struct misses *out, struct arena *arena, size_t room);

/* All are logarithms. */
void misses_add(struct misses *misses, struct estimate forecast, double measured);
struct calibration calibration_of(struct misses *misses);

/* From logarithms to MiB/s. */
struct estimate calibrated(struct estimate forecast, const struct calibration *calibration);

#endif
