/* Time in steps, where step k covers [k step, (k + 1) step). A point is one job in one step that it
 * touches. Points are numbered job by job, and index the arrays of samples and forecasts. */
#pragma once

#include "data/trace.h"

#define MIN_STEP_SECONDS 0.001
#define MAX_STEP_SECONDS 86400.0

/* A time in units of steps. Rounding errors are removed, so that 0.3 s is exactly the start of step
 * 3 when a step is 0.1 s. */
static inline double in_steps(double time, double step)
{
    double steps = time / step;
    double nearest = round(steps);
    return fabs(steps - nearest) <= 1e-15 * fabs(steps) ? nearest : steps;
}

/* The step that holds a finite time. */
static inline int64_t step_holding(double time, double step)
{
    return (int64_t)floor(in_steps(time, step));
}

/* The first step that begins at or after a time. */
static inline int64_t step_from(double time, double step)
{
    return (int64_t)ceil(in_steps(time, step));
}

/* The time at which a step begins, rounded so that it prints as a short decimal. */
static inline double time_of_step(int64_t step, double length)
{
    double time = (double)step * length;
    return fabs(time) < 1e6 ? round(time * 1e9) / 1e9 : round(time * 1e5) / 1e5;
}

enum { MAX_TIMELINE_POINTS = 20000000 };

struct job_span {
    int64_t first, end;             /* the steps that the job touches */
    int64_t first_whole, end_whole; /* the steps that lie wholly within the job */
    size_t first_point, end_point;
};

struct timeline {
    const struct trace *trace;
    double step;
    struct job_span *spans; /* for each job */
    size_t point_count;
    uint16_t *running; /* for each point, the number of jobs that touch its step */
};

/* A job that has not ended is followed to the step after its experiment's last event, or to the
 * step that holds `until` if that is later; it may be NAN. */
scast_status timeline_make(struct timeline *out, struct arena *arena, const struct trace *trace,
                           double step, double until, scast_error *err);

/* The steps that an experiment's jobs touch lie from `first` to before `end`. */
struct job_span timeline_experiment_span(const struct timeline *timeline,
                                         const struct trace_experiment *e);

/* SIZE_MAX if the job does not touch the step. */
static inline size_t timeline_point(const struct timeline *timeline, size_t job, int64_t step)
{
    const struct job_span *span = &timeline->spans[job];
    bool touches = step >= span->first && step < span->end;
    return touches ? span->first_point + (size_t)(step - span->first) : SIZE_MAX;
}
