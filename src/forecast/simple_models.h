/* The experts that go by the settings of the running jobs alone: fair share, the backbone of the
 * curve model, and Extra Trees. They need far less data than the networks. */
#pragma once

#include "forecast/job_set.h"
#include "forecast/samples.h"
#include "learn/forest.h"
#include "model/backbone.h"

enum { SHARING_TERMS = 5, FORESTS = 2 };

struct simple_models {
    bool is_fitted; /* otherwise there is only fair share */
    struct backbone backbone;
    double sharing[SHARING_TERMS]; /* what the other jobs take from the backbone's bandwidth */
    struct forest forests[FORESTS];
};

/* A stretch of one job's steps in which the running jobs stayed the same. */
struct stretch {
    size_t job, samples;
    double setting[JOB_SETTINGS];
    float inputs[TREE_INPUTS];
    double mean, squares; /* of the samples' logarithms; the squares are about the mean */
};

struct stretches {
    const struct trace *trace;
    struct stretch *list;
    size_t count;
    size_t targets;
};

/* Of a large trace it keeps a random part. */
scast_status stretches_find(struct stretches *out, struct arena *arena,
                            const struct samples *samples, struct forecast_scale scale,
                            const struct habits *habits, bool has_targets, uint64_t seed,
                            scast_error *err);

/* Needs one stretch or more. */
scast_status simple_models_fit(struct simple_models *out, struct arena *arena,
                               const struct stretches *stretches, struct forest_options options,
                               scast_error *err);

/* Sets `experts.simple`, but for fair share, in the active jobs from index `first` on. */
void simple_models_forecast(const struct simple_models *models, const struct job_set *job_set,
                            size_t first);

void simple_models_codec(struct codec *codec, struct simple_models *models);
