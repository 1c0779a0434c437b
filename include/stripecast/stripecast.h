/* stripecast: how many storage targets a job should use. See libstripecast(3) and
 * examples/advise.c.
 *
 * The library never prints or exits, and has no global state. Any number of threads may ask one
 * model at the same time. Structures grow only at their end.
 */
#ifndef STRIPECAST_STRIPECAST_H
#define STRIPECAST_STRIPECAST_H

#include <stddef.h>
#include <stdint.h>

#include <stripecast/error.h>
#include <stripecast/forecast.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "2.0.0". */
const char *scast_version(void);

typedef struct scast_model scast_model;

/* Loads a file that `stripecast train` wrote. On failure `*out` is NULL. */
scast_status scast_model_load(scast_model **out, const char *path, scast_error *err);

/* Stands in for a model where nothing was measured, on a file system or pool of that many targets.
 * Its advice is never in range, and has no bandwidths. On failure `*out` is NULL. */
scast_status scast_model_by_rule(scast_model **out, uint32_t targets, scast_error *err);

/* Accepts NULL. No other thread may still be using the model. */
void scast_model_free(scast_model *model);

/* In each of these 0 means "not known", and the advice is then averaged over that feature. */
enum { SCAST_SHARED_FILE = 1, SCAST_FILE_PER_PROCESS = 2 };
enum { SCAST_CONTIGUOUS = 1, SCAST_STRIDED = 2, SCAST_RANDOM = 3 };
enum { SCAST_WRITE = 1, SCAST_READ = 2 };

/* A further feature, as a table would give it: {"api", "hdf5"}, {"cb_buffer_size", "16M"}. */
typedef struct scast_feature {
    const char *name, *value;
} scast_feature;

/* Start from SCAST_REQUEST_INIT, and set what is known. */
typedef struct scast_request {
    uint32_t size;         /* of this structure */
    uint32_t nodes, procs; /* procs is the job's total */
    uint32_t filestrategy, spatiality, operation;
    uint64_t reqsize, totaldata; /* bytes */
    double tolerance;       /* the share of the peak to give up; negative for the model's own */
    uint64_t stripe_size;   /* 0 lets the model choose, if it can */
    const uint32_t *counts; /* to choose from; NULL for those that were measured */
    size_t n_counts;
    const scast_feature *features;
    size_t n_features;
    /* That the file system or pool has; 0 if not known. No count passes it, and without `counts`
     * the advice may go beyond the measured ones, up to it. For a model of I/O nodes it is their
     * number. */
    uint64_t targets;
} scast_request;

#define SCAST_REQUEST_INIT                                                                         \
    {                                                                                              \
        sizeof(scast_request), 0, 0, 0, 0, 0, 0, 0, -1.0, 0, NULL, 0, NULL, 0, 0                   \
    }

enum {
    SCAST_MEASURED = 0,
    SCAST_PREDICTED = 1,
    SCAST_INTERPOLATED = 2,
    SCAST_EXTRAPOLATED = 3,
    SCAST_RULE = 4
};

typedef struct scast_point {
    uint32_t count;
    uint32_t basis;       /* SCAST_MEASURED and so on */
    uint64_t stripe_size; /* 0 if the model knows none */
    /* The median and its 80% range. NaN by rule, from a classifier, and from run times alone. */
    double mib_s, low, high;
    double chance; /* of being near the peak; from a classifier, its share of the votes */
} scast_point;

enum { SCAST_TARGETS = 0, SCAST_IO_NODES = 1 };

/* Made by the library, and independent of the model once made. */
typedef struct scast_advice {
    uint32_t count;
    uint32_t resource;     /* what is counted: SCAST_TARGETS or SCAST_IO_NODES */
    uint64_t stripe_size;  /* 0 if the model knows none */
    uint32_t in_range;     /* 0 if the job is outside what was measured: it is then extrapolated */
    uint32_t could_change; /* 1 if knowing a feature that was left out could change the count */
    const char *outside;   /* why it is not in range; else "" */
    size_t n_points;
    size_t chosen; /* the index of the advised point */
} scast_advice;

/* On failure `*out` is NULL. */
scast_status scast_advise(scast_advice **out, const scast_model *model,
                          const scast_request *request, scast_error *err);

/* The curve, by ascending count. NULL past the end. It lives as long as the advice. */
const scast_point *scast_advice_point(const scast_advice *advice, size_t index);

/* Accepts NULL. */
void scast_advice_free(scast_advice *advice);

/* Made by the library, from a Darshan log. */
typedef struct scast_log {
    uint32_t procs, nodes; /* nodes is 0 if it is not known */
    uint32_t partial;      /* 1 if files or processes are missing from the log */
    double run_seconds;    /* NaN if the job never ended */
    size_t n_patterns;
} scast_log;

/* How sure a feature is, and the places of the paper's six in `sureness`. */
enum { SCAST_EXACT, SCAST_LIKELY, SCAST_AT_LEAST, SCAST_AT_MOST, SCAST_GUESS, SCAST_UNKNOWN };
enum {
    SCAST_NODES,
    SCAST_PROCS,
    SCAST_FILESTRATEGY,
    SCAST_SPATIALITY,
    SCAST_REQSIZE,
    SCAST_TOTALDATA
};

/* Files that behave alike, under one operation. Fields that a request has too mean the same. */
typedef struct scast_pattern {
    uint32_t nodes, procs, filestrategy, spatiality, operation;
    uint32_t stripe_count; /* of most of the data; 0 if the log does not show it */
    uint64_t reqsize, totaldata, stripe_size;
    uint64_t files;
    uint64_t rounds; /* of files that follow one another; ask a model about totaldata / rounds */
    double seconds;  /* measured, for the slowest process */
    const char *name, *directory;  /* printable, but not quoted for a shell */
    const scast_feature *features; /* "api" and "collective" */
    size_t n_features;
    uint32_t sureness[6];
} scast_pattern;

/* `nodes` serves where the log does not show them, and may be 0. On failure `*out` is NULL. */
scast_status scast_log_load(scast_log **out, const char *path, uint32_t nodes, scast_error *err);

/* Most bytes first. NULL past the end. It lives as long as the log. */
const scast_pattern *scast_log_pattern(const scast_log *log, size_t index);

/* Accepts NULL. */
void scast_log_free(scast_log *log);

#ifdef __cplusplus
}
#endif

#endif
