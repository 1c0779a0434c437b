/* Trains networks side by side, an epoch at a time, each until held-out examples stop improving. */
#pragma once

#include "learn/network.h"

enum { MAX_TRAINED_NETWORKS = 64, MAX_BATCH = 128, MAX_BATCH_SHARDS = 4 };

/* An example is a number that the dataset's functions interpret. */
struct example_split {
    uint32_t *training, *held_out;
    size_t training_count, held_out_count;
};

struct net_state {
    /* Set by the caller. */
    struct network network;
    struct example_split split;

    /* Set by trainer_start. */
    float *weights, *average;
    float *best;          /* the result: the average at the least held-out loss */
    float *mean, *square; /* Adam's moments of the gradient */
    uint64_t steps;       /* of the optimizer */
    double rate, best_loss;
    size_t epochs, stale_epochs, rate_cuts;
    bool is_done;
};

struct dataset_ops {
    const void *context;
    /* Fills in the packing and the input, and may reorder the examples. `random` is NULL for
     * held-out ones. */
    void (*load_batch)(const void *context, struct network_pass *pass, uint32_t *examples,
                       size_t count, struct random *random);
    /* Returns the sum of the losses, and adds their number to `*terms`. Unless `output_grad` is
     * NULL, it gets the gradient of the sum. */
    double (*loss)(const void *context, const struct network_pass *pass, const uint32_t *examples,
                   const float *outputs, float *output_grad, double *terms);
    size_t max_steps; /* of an example */
};

struct hyperparams {
    size_t batch;
    size_t shards; /* of a batch; fixed, so that the number of threads changes no result */
    double rate, decay;
    double max_gradient_norm; /* the norm at which it is clipped; 0 for no limit */
    double memory;         /* of the running average of the weights, for each batch; 0 for none */
    size_t epoch_examples; /* at most */
    size_t max_epochs;
    size_t patience;      /* the epochs without improvement after which the rate is cut */
    size_t max_rate_cuts; /* training ends at the next cut after these */
};

/* The caller sets every field. */
struct trainer {
    struct dataset_ops dataset;
    struct hyperparams hyperparams;
    uint64_t seed;
    size_t threads, count;
    struct net_state *net_states;
};

/* Gives the networks their initial weights, in `arena`. */
scast_status trainer_start(struct trainer *trainer, struct arena *arena, scast_error *err);

/* One more epoch for each network that is not done. It fails if a loss diverges. */
scast_status trainer_epoch(struct trainer *trainer, scast_error *err);

bool trainer_is_done(const struct trainer *trainer);

/* Stores all that training changes, for a checkpoint. Call trainer_start before reading. */
void trainer_codec(struct codec *codec, struct trainer *trainer);

/* The buffers for training one network. */
struct workspace {
    const struct trainer *trainer;
    struct net_state *net_state;
    size_t threads;
    struct shard {
        struct network_pass pass;
        float *gradient;
        uint32_t examples[MAX_BATCH];
        size_t count;
        struct random random;
        double loss, terms;
    } shards[MAX_BATCH_SHARDS];
};

bool workspace_new(struct workspace *out, struct arena *arena, const struct trainer *trainer,
                   struct net_state *net_state, size_t threads);

/* One optimizer step. Returns the mean loss. */
double train_batch(struct workspace *workspace, const uint32_t *examples, size_t count,
                   struct random *random);
