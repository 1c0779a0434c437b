/* The jobs that a forecaster was trained on, so that it can tell a stranger and propose settings.
 */
#ifndef FORECAST_JOB_DOMAIN_H
#define FORECAST_JOB_DOMAIN_H

#include "forecast/timeline.h"

enum { MAX_CHOICES = 16 };

struct job_domain {
    /* The values of each setting, ascending, with its least and its most among them. */
    struct choices {
        size_t count;
        double values[MAX_CHOICES];
        double usual; /* the median; NAN if no job had one */
    } choices[JOB_SETTINGS];
    double thresholds[MAX_CHOICES]; /* one that went with each choice of alignment boundary */
    size_t most_running;
    size_t targets; /* that are named, or else the largest stripe count */
    bool has_targets;
    size_t named_count;
    uint32_t named[MAX_JOB_TARGETS]; /* the ids of those, or the first so many */
    double job_mib, job_steps;       /* medians */
    size_t experiments, jobs, samples;
};

/* Of the jobs that have a sample to score. */
scast_status job_domain_of(struct job_domain *out, const struct samples *samples, scast_error *err);

/* Whether a job, among that many, is like those of training. */
bool job_domain_covers(const struct job_domain *domain, const struct io_job *job, size_t running);

/* How it is not; else "". */
struct phrase job_domain_outside(const struct job_domain *domain, const struct io_job *job,
                                 size_t running);

void job_domain_codec(struct codec *codec, struct job_domain *domain);

/* The samples to score that a job has. */
size_t scorable_of_job(const struct samples *samples, size_t job);

#endif
