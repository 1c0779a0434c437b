/* Plays an experiment into a crowd, step by step. */
#ifndef FORECAST_PLAYBACK_H
#define FORECAST_PLAYBACK_H

#include "forecast/job_set.h"
#include "forecast/timeline.h"

/* What a forecast knows beyond the settings, as bits. */
enum knowledge { KNOWS_TARGETS = 1, KNOWS_REQUESTS = 2, KNOWS_ALL = 3, KNOWLEDGES = 4 };

/* A member's tag is the number of its job in the trace. */
typedef scast_status step_visit(void *context, struct job_set *job_set, scast_error *err);

struct playback {
    const struct timeline *timeline;
    unsigned knows;
    step_visit *visit;
    void *context;
};

/* Visits each step before `end` that a job touches. The crowd starts empty. */
scast_status playback_until(struct job_set *job_set, const struct playback *playback,
                            const struct trace_experiment *experiment, int64_t end,
                            scast_error *err);

/* All of it, into a crowd of its own that is like `blank`. */
scast_status playback_whole(const struct playback *playback, const struct job_set *blank,
                            const struct trace_experiment *experiment, scast_error *err);

/* The cell of a member in the crowd's step. */
static inline size_t cell_now(const struct timeline *timeline, const struct job_set *job_set,
                              size_t present)
{
    return cell_of(timeline, job_set_at(job_set, present)->tag, job_set->step);
}

#endif
