/* The models of He et al.: from 20 steps of five jobs' settings to those jobs' bandwidths. */
#pragma once

#include "forecast/training.h"

enum { STEP_INPUTS = SLOTS * SLOT_INPUTS, WINDOW_INPUTS = WINDOW_STEPS * STEP_INPUTS };

/* Jobs take the slots in the order of their starts. An empty slot is {0}. */
struct slot {
    int64_t first, end;        /* the steps that it touches */
    float inputs[SLOT_INPUTS]; /* scaled */
};

/* Sets the inputs: the seven tunable settings, 0 if unset, and 1 for writing or 2 for reading. */
void slot_fill(struct slot *slot, const struct forecaster *model, const struct io_job *job);

/* Writes the window that ends with `step`, with its steps `stride` floats apart. */
void window_write(float *to, size_t stride, const struct slot slots[SLOTS], int64_t step);

/* Refuses a job for which there is no slot. */
scast_status slot_check(size_t slot, const char *job, scast_error *err);

/* Two recurrent layers of 64, and a dense one on their last step. */
struct network slots_recurrent_network(enum layer_kind kind);

struct slots_workspace {
    struct network_pass pass;
    struct slot slots[SLOTS];
    float window[WINDOW_INPUTS];
};

bool slots_workspace_new(struct slots_workspace *out, struct arena *arena,
                         const struct forecaster *model);

/* The logarithms of the MiB/s in each slot, for the space's slots at that step. */
void slots_predict(double logs[SLOTS], struct slots_workspace *space,
                   const struct forecaster *model, int64_t step);

scast_status slots_forecast(struct slots_workspace *space, const struct forecaster *model,
                            const struct job_set *job_set, scast_error *err);

/* What the models learn from: a window for each step that has a sample. */
struct window {
    const struct slot *slots; /* of its experiment */
    int64_t step;
    float outputs[SLOTS]; /* scaled; 0 in an empty slot */
    bool is_scorable[SLOTS];
};

/* With the paper's learning rate, batch size and loss. An example is an index in `windows`. */
struct trainer slots_trainer(const struct window *windows, bool is_recurrent);

/* Trains one of these models, with the grid searches of section V-C if the options ask. */
scast_status slots_fit(struct forecast_fit *fit, scast_error *err);

void slots_codec(struct codec *codec, struct forecaster *model);
