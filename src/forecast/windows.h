/* What the paper's models learn from: a window for each step that has a sample. */
#pragma once

#include "forecast/slots.h"
#include "learn/trainer.h"

struct window {
    const struct slot *slots; /* of its experiment */
    int64_t step;
    float outputs[SLOTS]; /* scaled; 0 in an empty slot */
    bool is_scorable[SLOTS];
};

struct windows {
    struct window *list;
    size_t count;
    uint32_t *training, *held_out;
    size_t training_count, held_out_count;
};

/* Also sets the model's scaling. */
scast_status windows_build(struct windows *out, struct arena *scratch, struct forecaster *model,
                           const struct samples *samples, const struct forecast_options *options,
                           scast_error *err);

/* The windows as a training set, with the mean absolute error as the loss. */
struct dataset_ops windows_dataset(const struct windows *windows, bool is_recurrent);

/* The paper's learning rate and batch size. It gives no rule for stopping, so we add one. */
extern const struct hyperparams PAPER_HYPERPARAMS;
