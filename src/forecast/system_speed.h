/* Tracks how fast the whole file system runs against its speed in training. */
#pragma once

#include "forecast/expert_state.h"

/* How a job's residuals, its rates less their baselines, behave at a constant speed. */
struct residual_model {
    double deviation;
    double persistence; /* the correlation of one with the next */
};

/* A job's new residual, and its one before, which is NAN if there was none. */
struct residual_pair {
    double now, before;
};

/* More jobs than this in one step add little. */
enum { MAX_SPEED_WITNESSES = 32 };

/* Updates `shared->speed` from the residuals that became known in `step`. */
void system_speed_update(struct shared_experts *shared, const struct residual_model *model,
                         const struct residual_pair *pairs, size_t count, int64_t step);
