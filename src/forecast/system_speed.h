/* Tracks how fast the whole file system runs against its speed in training. */
#pragma once

#include "forecast/expert_state.h"

/* How a job's residuals, its rates less their baselines, behave at a constant speed. */
struct residual_model {
    double deviation;
    double persistence; /* the correlation of one with the next */
    double first_mean;  /* of a job's first residual, which is high where a cache takes the data */
    double alone_share; /* of the deviation that remains while a job has no rival */
};

/* A job's new residual, with the one before it. */
struct residual_pair {
    float now, before;
    size_t earlier; /* how many the job has had before `now` */
    bool is_alone;
};

static inline struct residual_pair residual_pair_of(const struct job_experts *e)
{
    return (struct residual_pair){e->residual, e->former_residual, e->rate_count - 1,
                                  e->crowd < 0.1F};
}

/* More jobs than this in one step add little. */
enum { MAX_SPEED_WITNESSES = 32 };

/* Updates `shared->speed` from the residuals that became known in `step`. */
void system_speed_update(struct shared_experts *shared, const struct residual_model *model,
                         const struct residual_pair *pairs, size_t count, int64_t step);
