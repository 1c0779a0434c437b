/* The jobs that are running, and what is known of each as a step begins.
 *
 * Events may come early and in any order. A step is shown only what it may use: the jobs that start
 * before it ends, and the ends of jobs and requests up to its start. */
#ifndef FORECAST_JOB_SET_H
#define FORECAST_JOB_SET_H

#include "base/keyset.h"
#include "base/stats.h"
#include "data/trace.h"
#include "forecast/footprint.h"
#include "forecast/steps.h"

enum { MAX_RUNNING_JOBS = 100000 };

/* The yardsticks of one file system. */
struct job_set_scale {
    double step;
    size_t targets;
    double target_mib_s; /* what one gives */
    double job_mib;      /* what a usual job moves */
};

/* Blind, every job is spread over all targets. Placed, it is on its own, where they are known. */
enum view { VIEW_BLIND, VIEW_PLACED, VIEWS };

/* The recent past is summed over a short, a middle and a long time. */
enum { SPANS = 3 };

/* What a job does to each of its targets. Sums of these describe the others in any order. */
enum pressure {
    PRESSURE_JOBS,
    PRESSURE_BUSY,
    PRESSURE_YOUNG,
    PRESSURE_READING,
    PRESSURE_GROWTH,
    PRESSURE_WORN, /* by how much of a usual job it should have done */
    PRESSURE_SEEN, /* from here on, by its finished requests */
    PRESSURE_STALLED,
    PRESSURE_FINISHING,
    PRESSURES
};

enum { QUEUE_MODELS = 3 };

/* What formulas expect of a job. Rates are in units of one target's. */
struct expectation {
    double fair_share;
    double rates[QUEUE_MODELS]; /* the first is the one that a forecast starts from */
    double former_rate;
    double work, recent[SPANS]; /* MiB before this step */
    double others[PRESSURES];   /* the mean over its targets */
    double fewest, most;        /* other jobs on one of them */
};

/* What its finished requests show. */
struct observation {
    bool has_any;
    double mib, recent[SPANS];
    double last_end;
    double weights[SPANS], log_durations[SPANS], durations[SPANS];
    double last_mib_s; /* in the latest step of which any bytes are known */
    /* Over the latest steps in which it had requests under way: their number, the MiB that it
     * moved, and those that the networks had forecast. */
    double busy_steps, busy_mib, raw_forecast_mib;
};

struct running_job {
    size_t tag;  /* the caller's own */
    size_t slot; /* how many joined before it */
    double start, end;
    struct io_job io;
    struct footprint footprint;
    float *memory;    /* for a model; it starts as zeros */
    size_t forecasts; /* made for it so far */
    bool has_left;

    struct request *waiting; /* those that no step has been shown yet */
    size_t waiting_count, waiting_capacity;

    /* As of the current step. */
    double age;      /* in steps; below 0 if it starts within this one */
    double presence; /* the share of the step after its start */
    struct expectation expected[VIEWS];
    struct observation seen;
    struct estimate forecast; /* MiB/s with an 80% range, from a stepper */
    double raw_forecast;      /* its mean before any correction; 0 before the first */
    bool is_drifting;         /* its requests show a speed far from that */
};

/* Starts from job_set_new. */
struct job_set {
    struct job_set_scale scale;
    size_t memory_size;
    int64_t step; /* INT64_MIN before the first */

    struct keyset names; /* numbered as the members are */
    struct running_job *jobs;
    size_t job_capacity, joined;
    uint32_t *staying; /* those that have not left. The first `present` are in this step */
    size_t staying_count, staying_capacity, present;

    struct shares_space *space; /* for shares.c */
};

struct job_set job_set_new(struct job_set_scale scale, size_t memory_size);
void job_set_free(struct job_set *job_set);

/* Without the requests that are waiting. The caller frees it in any case. */
scast_status job_set_copy(struct job_set *out, const struct job_set *job_set, scast_error *err);

/* The job is copied, and was finished with io_job_finish. A name is free once its job has left. */
scast_status job_set_join(struct job_set *job_set, const char *name, double start,
                          const struct io_job *job, size_t tag, scast_error *err);
scast_status job_set_end(struct job_set *job_set, const char *name, double end, scast_error *err);
scast_status job_set_request(struct job_set *job_set, const char *name, double bytes, double start,
                             double end, scast_error *err);

/* To a later step. */
scast_status job_set_advance(struct job_set *job_set, int64_t step, scast_error *err);

/* The first later step that any job touches, or INT64_MAX. */
int64_t job_set_next_step(const struct job_set *job_set);

static inline struct running_job *job_set_at(const struct job_set *job_set, size_t present)
{
    return &job_set->jobs[job_set->staying[present]];
}

static inline const char *job_set_name(const struct job_set *job_set, size_t present)
{
    return (const char *)job_set->names.keys + (size_t)job_set->staying[present] * NAME_SIZE;
}

/* Only a job that was there when the step began gets a forecast. */
static inline bool is_under_way(const struct running_job *running_job)
{
    return running_job->age >= 0;
}

/* observation.c: ages what is known of a job by `elapsed` steps, and adds what has finished. */
extern const double SPAN_STEPS[SPANS];
void job_observe(struct running_job *running_job, const struct job_set *job_set, double elapsed);

/* shares.c: fills in the expectations of the step. */
scast_status shares_expect(struct job_set *job_set, scast_error *err);
void shares_free(struct shares_space *space);

#endif
