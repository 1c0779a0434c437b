/* Replays an experiment of a trace into a job set, step by step. */
#pragma once

#include "forecast/job_set.h"

/* What a forecast knows beyond the settings, as bits. */
enum knowledge { KNOWS_TARGETS = 1, KNOWS_REQUESTS = 2, KNOWS_ALL = 3, KNOWLEDGES = 4 };

struct playback {
    const struct timeline *timeline;
    unsigned knows;
    /* At each step that a job touches, `on_step` is called unless it is NULL, and then `on_point`
     * for each such job. A job's tag is its index in the trace. */
    scast_status (*on_step)(void *context, scast_error *err);
    void (*on_point)(void *context, const struct job_set *job_set, const struct running_job *job,
                     size_t point);
    void *context;
};

/* The job set is empty before and after. */
scast_status playback_run(const struct playback *playback, struct job_set *job_set,
                          const struct trace_experiment *experiment, scast_error *err);
