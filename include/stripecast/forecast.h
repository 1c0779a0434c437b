/* stripecast: each job's bandwidth beside the others, step by step. stripecast.h includes this.
 *
 * Any number of threads may share a forecaster. A forecast is for one thread at a time.
 */
#ifndef STRIPECAST_FORECAST_H
#define STRIPECAST_FORECAST_H

#include <stddef.h>
#include <stdint.h>

#include <stripecast/error.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scast_forecaster scast_forecaster;

/* Loads a file that `stripecast forecast train` wrote. On failure `*out` is NULL. */
scast_status scast_forecaster_load(scast_forecaster **out, const char *path, scast_error *err);

/* The length of its steps, in seconds. */
double scast_forecaster_step(const scast_forecaster *forecaster);

/* Accepts NULL. Its forecasts must be freed first. */
void scast_forecaster_free(scast_forecaster *forecaster);

/* The jobs on one file system, and what is known of them so far. */
typedef struct scast_forecast scast_forecast;

/* On failure `*out` is NULL. */
scast_status scast_forecast_new(scast_forecast **out, const scast_forecaster *forecaster,
                                scast_error *err);

/* Accepts NULL. */
void scast_forecast_free(scast_forecast *forecast);

enum { SCAST_POSIX = 1, SCAST_MPIIO = 2, SCAST_HDF5 = 3 };

/* A row of jobs.csv. Start from SCAST_JOB_INIT; 0 is "not set". It needs a stripe count or targets,
 * if all jobs had them in training. */
typedef struct scast_job {
    uint32_t size;      /* of this structure */
    uint32_t operation; /* SCAST_WRITE, which 0 means too, or SCAST_READ */
    uint32_t api, nodes, procs, stripe_count, cb_nodes;
    uint64_t reqsize, stripe_size, cb_buffer_size, align_threshold, align_boundary, chunk_size;
    const uint32_t *targets;
    size_t n_targets;
    const char *application; /* whose earlier runs tell when it moves data; or NULL. Since 2.0 */
} scast_job;

#define SCAST_JOB_INIT                                                                             \
    {                                                                                              \
        sizeof(scast_job), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, NULL, 0, NULL                       \
    }

/* Events. Times are seconds from any fixed moment. They may come early: a step uses only what lies
 * before it. The name and the job are copied, and a failure changes nothing. */
scast_status scast_forecast_start(scast_forecast *forecast, const char *name, double start_s,
                                  const scast_job *job, scast_error *err);
scast_status scast_forecast_transfer(scast_forecast *forecast, const char *name, uint64_t bytes,
                                     double start_s, double end_s, scast_error *err);
scast_status scast_forecast_end(scast_forecast *forecast, const char *name, double end_s,
                                scast_error *err);

/* Forecasts the step that holds `time_s`, which is never before the last one. Call it as each step
 * begins. `*n_jobs` gets the number of jobs that had started by then, and not ended. */
scast_status scast_forecast_step(scast_forecast *forecast, double time_s, size_t *n_jobs,
                                 scast_error *err);

typedef struct scast_bandwidth {
    char name[64];
    double mib_s, low, high; /* predicted, with an 80% range */
    uint32_t in_range;       /* 0 if the job, its speed or the crowd is unlike those of training */
    double mean_mib_s;       /* for sums, which mib_s underrates. Since 2.0 */
    double chance;           /* that it moves any data in the step. Since 2.0 */
    double moving_mib_s;     /* its speed if it does. Since 2.0 */
} scast_bandwidth;

/* NULL past the end. It lives until the next step. */
const scast_bandwidth *scast_forecast_job(const scast_forecast *forecast, size_t index);

/* A write that could start later. Start from SCAST_WRITE_INIT. */
typedef struct scast_write {
    uint32_t size; /* of this structure */
    uint32_t stripe_count;
    uint64_t bytes;
    double within_s;         /* the latest start, from now */
    double alone_s;          /* what it takes undisturbed; 0 to go by the targets' peak */
    double timeout_s;        /* the call takes no longer */
    const char *directory;   /* chooses the section of stripecast.conf; or NULL */
    const char *job;         /* whose own load is left out; NULL for $SLURM_JOB_ID */
    const uint32_t *targets; /* `stripe_count` of them; NULL if the file system chooses */
} scast_write;

#define SCAST_WRITE_INIT                                                                           \
    {                                                                                              \
        sizeof(scast_write), 0, 0, 600.0, 0.0, 0.5, NULL, NULL, NULL                               \
    }

/* Predicted, with an 80% range. NaN if it cannot be told. */
typedef struct scast_seconds {
    double expected, low, high;
} scast_seconds;

/* All but the first say why a later start is not expected to be faster. */
enum { SCAST_WAIT = 0, SCAST_QUIET = 1, SCAST_NO_RHYTHM = 2, SCAST_IN_DOUBT = 3, SCAST_STALE = 4 };

/* Start from SCAST_START_INIT. */
typedef struct scast_start {
    uint32_t size; /* of this structure */
    uint32_t verdict;
    double wait_s; /* 0 unless the verdict is SCAST_WAIT */
    /* With the other verdicts, a drawn delay that keeps apart jobs which ask at the same moment. It
     * gains a lone job nothing, and is 0 if no others use the targets. */
    double stagger_s;
    scast_seconds now, then, gain; /* the write's time if it starts now, or after the wait */
} scast_start;

#define SCAST_START_INIT                                                                           \
    {                                                                                              \
        sizeof(scast_start), SCAST_STALE, 0.0, 0.0, {0, 0, 0}, {0, 0, 0},                          \
        {                                                                                          \
            0, 0, 0                                                                                \
        }                                                                                          \
    }

/* Asks the site's monitor or service for the best start. It needs no forecaster, and makes nobody
 * wait. After a failure the wait is 0. */
scast_status scast_when(scast_start *out, const scast_write *write, scast_error *err);

#ifdef __cplusplus
}
#endif

#endif
