/* What the training of all forecasters has in common. */
#pragma once

#include "forecast/forecaster.h"
#include "learn/trainer.h"

/* The share of samples on each side of the 80% range. */
#define TAIL 0.1

enum { VALIDATION_PARTS = 10 };

/* Assigns each job to one of VALIDATION_PARTS parts, by whole experiments, or by stretches of time
 * if there are too few. A job without samples is in no part. NULL if memory ran out. */
uint8_t *training_split_jobs(struct arena *arena, const struct samples *samples, uint64_t seed);

/* Trains to the end, resuming from the options' checkpoint if that has the same data and options.
 * The caller removes the checkpoint once the model is saved. */
scast_status training_run(struct trainer *trainer, struct arena *arena,
                          const struct samples *samples, const struct forecast_options *options,
                          scast_error *err);

/* Adds the best weights of a trained network to the model. */
scast_status training_keep_network(struct forecaster *model, const struct net_state *trained,
                                   scast_error *err);

/* The errors on validation samples, from which the ranges are calibrated. */
struct residuals {
    double *below, *above; /* by how much the logarithm fell outside each end of its range */
    size_t count;
    double error;
};

bool residuals_new(struct residuals *out, struct arena *arena, size_t capacity);

/* The forecast and the measurement are logarithms. */
void residuals_add(struct residuals *residuals, struct estimate forecast, double measured);
struct range_calibration range_calibration_of(struct residuals *residuals);

/* Widens a forecast in logarithms by the margins, and converts it to MiB/s. */
struct estimate range_calibration_apply(struct estimate forecast,
                                        const struct range_calibration *calibration);
