/* The measured bandwidth of each job in each step, from the requests of a trace. */
#pragma once

#include "base/notes.h"
#include "forecast/timeline.h"

/* Models store these numbers. */
enum sampling {
    SAMPLING_STEPS, /* the bytes moved in a step, over its length */
    SAMPLING_PAPER, /* the speeds of the requests in flight at its start, cleaned (IV-B) */
    SAMPLINGS
};

enum point_use {
    POINT_SAMPLE,
    POINT_PARTIAL,    /* the job starts or ends within the step */
    POINT_REDUNDANT,  /* the paper's cleaning: an earlier step had the same requests in flight */
    POINT_INACCURATE, /* the paper's cleaning: a job starts or ends during a request in flight */
    POINT_WITHHELD,   /* from training, by an evaluation */
    POINT_COARSE,     /* its source summed the bytes over a longer time than a step */
    POINT_USES
};

struct samples {
    struct timeline timeline;
    enum sampling sampling;
    float *mib_s; /* for each point */
    uint8_t *use; /* for each point, an enum point_use */
    size_t counts[POINT_USES];
    size_t idle, scorable; /* samples in which no byte moved, and the others */
};

/* A relative error needs a bandwidth above 0. */
static inline bool is_scorable(const struct samples *samples, size_t point)
{
    return samples->use[point] == POINT_SAMPLE && samples->mib_s[point] > 0;
}

/* Fails if no sample is scorable. */
scast_status samples_take(struct samples *out, struct arena *arena, const struct trace *trace,
                          double step, enum sampling sampling, scast_error *err);

size_t samples_scorable_in_job(const struct samples *samples, size_t job);

/* Warns if the samples are a poor basis for a model. */
void samples_warn(const struct samples *samples, const struct notes *notes);
