/* A model of the bandwidth of concurrent jobs: the default, or one of the five of He et al. */
#pragma once

#include "base/notes.h"
#include "forecast/combination.h"
#include "forecast/inputs.h"
#include "forecast/job_domain.h"
#include "forecast/simple_models.h"
#include "learn/forest.h"
#include "learn/network.h"
#include "store/container.h"

/* Models store these numbers. */
enum forecast_algorithm {
    FORECAST_NET, /* the default, which --algorithm calls "shared" */
    FORECAST_LSTM,
    FORECAST_RNN,
    FORECAST_DENSE,
    FORECAST_TREE,
    FORECAST_LINEAR,
    FORECAST_ALGORITHMS
};

enum { MAX_NETWORKS = 8, SLOTS = 5, SLOT_INPUTS = 8, WINDOW_STEPS = 20 };

struct forecaster {
    struct arena arena;
    enum forecast_algorithm algorithm;
    enum sampling sampling;
    struct forecast_scale scale;
    struct job_domain domain;
    char release[NAME_SIZE];
    struct phrase sources;

    struct network network;
    size_t network_count; /* whose outputs are averaged; 0 for a tree */
    float *weights[MAX_NETWORKS];
    size_t epochs;

    /* For each knowledge, from the validation data. The margins widen the range on a log scale. */
    struct range_calibration {
        double below, above;
        double mape; /* NAN if no validation sample had this knowledge */
    } calibrations[KNOWLEDGES];

    /* Only for the default model. */
    struct standardizer standardizer;
    struct habits habits;
    double offsets[PLACEMENT_MODELS]; /* the mean log ratio of measured to expected bandwidth */
    struct simple_models simple;
    struct combination combination;

    /* Only for the paper's models. Min-max scaling divides by these, as padding makes minima 0. */
    double max_input[SLOT_INPUTS], max_mib_s;
    struct forest tree;
    size_t depth;
};

struct forecast_options {
    enum forecast_algorithm algorithm;
    uint64_t seed;
    size_t threads;
    size_t targets, epochs;    /* 0 for the defaults */
    double rate;               /* the learning rate; 0 for the default */
    bool grid_search;          /* the paper's grid, for its tree or its dense network */
    bool validates_on_samples; /* validates on single steps, as the paper does */
    const char *checkpoint;    /* the file to resume from and to keep current; or NULL */
    const struct notes *notes;
    /* Called after each epoch with the validation loss, unless it is NULL. */
    void (*on_epoch)(void *context, size_t epoch, double loss);
    void *context;
};

const char *forecast_algorithm_name(enum forecast_algorithm algorithm);

/* Learns from the scorable samples. The caller frees `*out` even after a failure. */
scast_status forecaster_fit(struct forecaster **out, const struct samples *samples,
                            const struct forecast_options *options, scast_error *err);
void forecaster_free(struct forecaster *model);

/* The knowledge that the model can use. */
unsigned forecaster_knows(const struct forecaster *model);

extern const struct container_kind FORECASTER_KIND;

/* On failure `*out` is NULL. */
scast_status forecaster_load(struct forecaster **out, const char *path, scast_error *err);
