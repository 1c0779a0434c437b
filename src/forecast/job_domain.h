/* The range of the training jobs, by which a forecaster detects extrapolation and proposes
 * settings. */
#pragma once

#include "forecast/samples.h"

enum { MAX_CHOICES = 16 };

struct job_domain {
    /* For each setting, up to MAX_CHOICES values that occurred, ascending, with both extremes. */
    struct setting_values {
        size_t count;
        double values[MAX_CHOICES];
        double median; /* NAN if no job had the setting */
    } choices[JOB_SETTINGS];
    double thresholds[MAX_CHOICES]; /* an alignment threshold seen with each boundary */
    size_t max_running;
    size_t targets;    /* the number that jobs name, or else the largest stripe count */
    bool lacks_counts; /* some job had neither a stripe count nor targets */
    bool has_targets;
    size_t named_count;
    uint32_t named[MAX_JOB_TARGETS]; /* the named targets' ids, as far as they fit */
    double job_mib, job_steps;       /* medians */
    size_t experiments, jobs, samples;
};

/* Describes the jobs that have a scorable sample. */
scast_status job_domain_of(struct job_domain *out, struct arena *scratch,
                           const struct samples *samples, scast_error *err);

/* Says how the job, as one of `running` at a time, is outside the range of training; or "". */
struct phrase job_domain_outside(const struct job_domain *domain, const struct io_job *job,
                                 size_t running);

void job_domain_codec(struct codec *codec, struct job_domain *domain);
