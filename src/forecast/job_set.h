/* The jobs that are running, and what is known of each as a step begins.
 *
 * Events may come early and in any order. To keep the future out of a forecast, a step sees only
 * the jobs that start before it ends, and the ends of jobs and requests up to its start. */
#pragma once

#include "base/keyset.h"
#include "base/stats.h"
#include "forecast/activity.h"
#include "forecast/expert_state.h"
#include "forecast/footprint.h"
#include "forecast/habits.h"
#include "forecast/timeline.h"

enum { MAX_RUNNING_JOBS = 100000, QUEUE_MODELS = 3 };

/* A job that moves data in this share of its steps is busy: its silences are taken for stalls. */
#define BUSY_SHARE 0.75

/* The units in which a model of one file system measures its inputs. */
struct forecast_scale {
    double step;
    size_t targets;
    double target_mib_s; /* the bandwidth of one target */
    double job_mib;      /* what the median job moves */
    double stripe_count; /* of the median job, for one whose own is not known; or NAN */
};

/* Uniform: every job is spread over all targets. Actual: a job is on the targets that it names. */
enum placement_model { PLACEMENT_UNIFORM, PLACEMENT_ACTUAL, PLACEMENT_MODELS };

/* The recent past is summed with exponential decay, at three time constants. */
enum { DECAYS = 3 };
extern const double DECAY_STEPS[DECAYS];

/* The load that a job puts on each of its targets. Sums of these describe any number of jobs. */
enum load_kind {
    LOAD_JOBS,
    LOAD_BUSY,     /* the share of its targets that one round reaches */
    LOAD_STARTING, /* 1 at its start, and then decaying */
    LOAD_READING,
    LOAD_AMPLIFICATION,
    LOAD_DUE_TO_FINISH, /* whether it is near its end, by the bytes that were expected of it */
    LOAD_OBSERVED,      /* the recent bandwidth of its finished requests */
    LOAD_STALLED,       /* grows with the time since its last request ended */
    LOAD_FINISHING,     /* whether it is near its end, by the bytes of its finished requests */
    LOAD_KINDS
};

/* What the analytic models of contention.c expect of a job, in units of one target's bandwidth. */
struct expectation {
    double fair_share;
    double rates[QUEUE_MODELS];  /* the networks correct rates[0] */
    double former_rate;          /* rates[0] of the step before */
    double work, recent[DECAYS]; /* MiB before this step: in all, and with decay */
    double own[LOAD_KINDS];      /* the load that it puts on each of its targets */
    double others[LOAD_KINDS];   /* the other jobs' load, as the mean over the job's targets */
    double fewest, most;         /* other jobs on any one of its targets */
};

/* The bytes of a job's latest finished requests, over the time that they cover. */
struct rate {
    double mib_s;
    double from, to;            /* in steps */
    bool is_new;                /* in this step */
    double next_mib, next_from; /* of the requests that cover too little time as yet */
};

/* What a job's finished requests show. */
struct observation {
    bool has_any;
    double mib, recent[DECAYS];
    double last_end;
    double weights[DECAYS], log_durations[DECAYS], durations[DECAYS]; /* decayed geometric means */
    double last_mib_s; /* in the latest step of which any bytes are known */
    struct rate rate;
};

struct running_job {
    size_t tag;  /* for the caller's use */
    size_t slot; /* how many jobs were added before it */
    double start, end;
    struct io_job io;
    struct footprint footprint;
    float *state;     /* of a recurrent model; it starts as zeros */
    size_t forecasts; /* made for the job so far */
    bool is_removed;
    const struct habit *habit; /* NULL if the job is taken to move data in every step */
    struct activity activity;  /* only with a habit */

    struct request *pending; /* requests that no step has seen yet */
    size_t pending_count, pending_capacity;

    /* As of the current step. */
    double age;      /* in steps; below 0 if the job starts within this one */
    double presence; /* the share of the step after the job's start */
    double rivalry;  /* the share of the step in which it is expected to compete with others */
    struct expectation expected[PLACEMENT_MODELS];
    struct observation observed;
    struct estimate forecast; /* MiB/s with an 80% range, set by a predictor */
    double mean_mib_s;        /* unlike the forecast, it adds up to the bytes that are moved */
    bool is_drifting; /* it, or the file system, runs at a speed far from that of training */
    struct job_experts experts;
};

/* A value for each queue model, so that one pass solves them all. The last lane is spare. */
typedef float queue_lanes __attribute__((vector_size(4 * sizeof(float))));

/* The arrays of contention.c, which are kept from step to step. */
struct contention_workspace {
    struct target_queue *targets; /* by id */
    queue_lanes *queues; /* for each job and each of its targets, the job's queue length there */
    size_t target_count, target_capacity, queue_count, queue_capacity;
    /* The load on every target, from the jobs that are taken to use them all. */
    double spread[PLACEMENT_MODELS][LOAD_KINDS];
};

/* Starts from job_set_new. */
struct job_set {
    struct forecast_scale scale;
    size_t state_size; /* floats for each job */
    int64_t step;      /* INT64_MIN before the first */

    const struct habits *habits; /* borrowed; or NULL */
    bool has_all_requests;       /* so that a job which has shown none has finished none */

    struct keyset names; /* a name's number is its job's index in `jobs` */
    struct running_job *jobs;
    size_t job_capacity, added;
    uint32_t *live; /* the jobs that are not removed, of which the first `active` touch the step */
    size_t live_count, live_capacity, active;

    double since_ends; /* the mean share of the last step that the jobs just removed missed */

    struct contention_workspace contention;
    struct shared_experts experts;
};

struct job_set job_set_new(struct forecast_scale scale, size_t state_size);

/* Leaves the set empty, and ready for use again. */
void job_set_free(struct job_set *job_set);

/* Leaves out the pending requests. The caller frees `to` even after a failure. */
scast_status job_set_copy(struct job_set *to, const struct job_set *from, scast_error *err);

/* Copies `io`, which has been through io_job_finish. The name of a removed job may be used again.
 */
scast_status job_set_add(struct job_set *job_set, const char *name, double start,
                         const struct io_job *io, size_t tag, scast_error *err);
scast_status job_set_end(struct job_set *job_set, const char *name, double end, scast_error *err);
scast_status job_set_request(struct job_set *job_set, const char *name, double bytes, double start,
                             double end, scast_error *err);

/* Moves to a later step: removes the jobs that have ended, and updates the others. */
scast_status job_set_advance(struct job_set *job_set, int64_t step, scast_error *err);

/* Restates what was lately expected of the jobs, after the file system's speed was found to be
 * `factor` times what was thought. */
void job_set_rescale(struct job_set *job_set, double factor);

/* The bandwidth of one target, at the file system's present speed. */
static inline double job_set_target_mib_s(const struct job_set *job_set)
{
    return job_set->scale.target_mib_s * exp(job_set->experts.speed);
}

/* The chance that the job moves data in this step, and the share of its steps in which it does. */
void job_activity(double *chance, double *share, const struct job_set *job_set,
                  const struct running_job *job);

/* The first later step that any job touches, or INT64_MAX. */
int64_t job_set_next_step(const struct job_set *job_set);

static inline struct running_job *job_set_at(const struct job_set *job_set, size_t index)
{
    return &job_set->jobs[job_set->live[index]];
}

static inline const char *job_set_name(const struct job_set *job_set, size_t index)
{
    return (const char *)job_set->names.keys + (size_t)job_set->live[index] * NAME_SIZE;
}

/* Only a job that had started when the step began gets a forecast. */
static inline bool is_under_way(const struct running_job *job)
{
    return job->age >= 0;
}

static inline enum placement_model job_placement(const struct running_job *job)
{
    return job->io.target_count > 0 ? PLACEMENT_ACTUAL : PLACEMENT_UNIFORM;
}

/* 1 if their number is not known. */
static inline double job_nodes(const struct running_job *job)
{
    return job->io.setting[JOB_NODES] > 1 ? job->io.setting[JOB_NODES] : 1;
}
