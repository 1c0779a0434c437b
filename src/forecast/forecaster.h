/* A model of jobs' bandwidth side by side: ours, or one of the five of He et al. */
#ifndef FORECAST_FORECASTER_H
#define FORECAST_FORECASTER_H

#include "base/notes.h"
#include "forecast/inputs.h"
#include "forecast/job_domain.h"
#include "learn/forest.h"
#include "learn/network.h"
#include "store/container.h"

/* Models store these numbers. */
enum forecast_algorithm {
    FORECAST_SHARED,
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
    struct job_set_scale scale;
    struct job_domain domain;
    char release[NAME_SIZE];
    struct phrase sources;

    struct network network;
    size_t network_count; /* whose outputs are averaged; 0 for a tree */
    float *weights[MAX_NETWORKS];
    size_t epochs;

    /* For each knowledge, as seen on the experiments that stopped training. The margins move the
     * logarithms of a range's two ends outwards. */
    struct calibration {
        double below, above;
        double mape; /* NAN if it was never met */
    } calibrations[KNOWLEDGES];

    /* The shared model's. */
    struct standardizer standardizer;
    double offsets[VIEWS]; /* from an input's base to the usual logarithm */

    /* The paper's. Padding makes every minimum 0, so min-max scaling divides by these. */
    double most_input[SLOT_INPUTS], most_mib_s;
    struct forest tree;
    size_t depth;
};

struct forecast_options {
    enum forecast_algorithm algorithm;
    uint64_t seed;
    size_t threads;
    size_t targets, epochs; /* each is 0 for the default, */
    double rate;            /* as is the learning rate */
    bool searches;          /* the paper's grid, for its tree or its dense network */
    bool stops_on_samples;  /* holds out single steps instead of experiments, as the paper would */
    const char *checkpoint; /* the file to resume from and to keep current; or NULL */
    const struct notes *notes;
    /* After each epoch, with the held-out loss. It may be NULL. */
    void (*tell)(void *context, size_t epoch, double loss);
    void *context;
};

const char *forecast_algorithm_name(enum forecast_algorithm algorithm);

/* It learns from the samples that can be scored. The caller frees `*out` in any case. */
scast_status forecaster_fit(struct forecaster **out, const struct samples *samples,
                            const struct forecast_options *options, scast_error *err);
void forecaster_free(struct forecaster *model);

/* What it can use of what a caller has. */
unsigned forecaster_knows(const struct forecaster *model);

/* An empty one that suits the model. */
struct job_set forecaster_job_set(const struct forecaster *model);

extern const struct container_kind FORECASTER_KIND;

scast_status forecaster_save(struct forecaster *model, const char *path, scast_error *err);

/* On failure `*out` is NULL. */
scast_status forecaster_load(struct forecaster **out, const char *path, scast_error *err);

#endif
