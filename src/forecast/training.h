/* What the training of all forecasters has in common. */
#pragma once

#include "forecast/forecaster.h"
#include "learn/trainer.h"

/* The share of samples on each side of the 80% range. */
#define TAIL 0.1

enum { VALIDATION_PARTS = 10, NETWORKS = 4 /* of the default model */ };

/* What a model is trained from, and memory that lasts as long as the training. */
struct forecast_fit {
    struct forecaster *model;
    const struct samples *samples;
    const struct forecast_options *options;
    struct arena scratch;
    uint8_t *part_of; /* for each job, set by training_split_jobs */
};

/* Assigns each job to one of up to VALIDATION_PARTS parts, by whole experiments, or by stretches of
 * time if there are too few. A job without samples is in no part. */
scast_status training_split_jobs(struct forecast_fit *fit, scast_error *err);

/* Trains to the end, resuming from the options' checkpoint if that has the same data and options.
 * The caller removes the checkpoint once the model is saved. */
scast_status training_run(struct trainer *trainer, struct forecast_fit *fit, scast_error *err);

/* Adds the best weights of a trained network to the model. */
scast_status training_keep_network(struct forecaster *model, const struct net_state *trained,
                                   scast_error *err);

/* The errors on validation samples, from which the ranges are calibrated. */
struct residuals {
    double *below, *above; /* by how much the logarithm fell outside each end of its range */
    size_t count;
    double error;
};

/* If memory ran out, the arena has failed. */
struct residuals residuals_new(struct arena *arena, size_t capacity);

/* The forecast and the measurement are logarithms. */
void residuals_add(struct residuals *residuals, struct estimate forecast, double measured);
struct range_calibration range_calibration_of(struct residuals *residuals);

/* Widens a forecast in logarithms by the margins, and converts it to MiB/s. */
struct estimate range_calibration_apply(struct estimate forecast,
                                        const struct range_calibration *calibration);
