/* A cell for each job and each step that it touches, and the bandwidth that was measured there. */
#ifndef FORECAST_TIMELINE_H
#define FORECAST_TIMELINE_H

#include "data/trace.h"
#include "forecast/steps.h"

enum { MAX_JOB_STEPS = 20000000 };

/* Models store these numbers. */
enum sampling {
    SAMPLING_STEPS, /* the bytes moved in a step, over its length */
    SAMPLING_PAPER, /* the speeds of the requests in flight at its start, cleaned (IV-B) */
    SAMPLINGS
};

struct job_span {
    int64_t first, end;             /* the steps that it touches */
    int64_t first_whole, end_whole; /* those that lie wholly within it */
    size_t cell;                    /* of the first */
};

struct timeline {
    const struct trace *trace;
    double step;
    struct job_span *spans; /* for each job */
    size_t cell_count;
    uint16_t *running; /* for each cell, the jobs that touch its step */
};

/* A job that has not ended is followed to the step after its experiment's last event, or to the
 * step that holds `until` if that is later; it may be NAN. */
scast_status timeline_make(struct timeline *out, struct arena *arena, const struct trace *trace,
                           double step, double until, scast_error *err);

/* The steps that an experiment's jobs touch lie from `first` to before `end`. */
struct job_span experiment_span(const struct timeline *timeline, const struct trace_experiment *e);

/* SIZE_MAX if the job does not touch the step. */
static inline size_t cell_of(const struct timeline *timeline, size_t job, int64_t step)
{
    const struct job_span *span = &timeline->spans[job];
    return step >= span->first && step < span->end ? span->cell + (size_t)(step - span->first)
                                                   : SIZE_MAX;
}

enum cell_use {
    CELL_SAMPLE,
    CELL_PARTIAL,    /* the job starts or ends within the step */
    CELL_REDUNDANT,  /* the paper's first rule */
    CELL_INACCURATE, /* and its second */
    CELL_WITHHELD,   /* from training, by an evaluation */
    CELL_USES
};

struct samples {
    struct timeline timeline;
    enum sampling sampling;
    float *mib_s;
    uint8_t *use;
    size_t counts[CELL_USES];
    size_t idle; /* samples in which no byte moved */
};

/* A relative error needs a bandwidth above 0. */
static inline bool is_scorable(const struct samples *samples, size_t cell)
{
    return samples->use[cell] == CELL_SAMPLE && samples->mib_s[cell] > 0;
}

/* samples.c. It fails if there is none to score. */
scast_status samples_take(struct samples *out, struct arena *arena, const struct trace *trace,
                          double step, enum sampling sampling, scast_error *err);

/* cleaning.c, for samples_take. */
scast_status samples_clean(struct samples *samples, const struct trace_experiment *experiment,
                           scast_error *err);

#endif
