/* Any number of finished runs, gathered in bounded memory into series: one for each application,
 * user, pattern and layout. */
#pragma once

#include "base/keyset.h"
#include "monitor/finished_job.h"

/* Past MAX_SERIES, the applications that have most forget those that ran longest ago. */
enum { MAX_SERIES = 16384, SERIES_SAMPLES = 64, SERIES_LATEST = 8 };

struct timed_speed {
    double time, value; /* the logarithm of MiB/s */
};

struct run_series {
    uint64_t application;   /* a hash; 0 if the runs name none */
    uint64_t kind;          /* the same for like jobs, which differ only in their count */
    struct pattern pattern; /* of its latest run */
    struct striping striping;
    size_t runs, rank; /* the latter among its application's series, the newest first */
    size_t sample_count, latest_count;
    struct timed_speed samples[SERIES_SAMPLES]; /* drawn evenly from all its runs */
    struct timed_speed latest[SERIES_LATEST];   /* the newest first */
};

struct production_runs {
    struct schema schema; /* of the patterns: the standard one, with every API of a log */
    struct keyset keys;
    struct keyset targets; /* that the runs name */
    struct run_series *series;
    size_t count, capacity;
    size_t runs;
    double newest;
    uint32_t targets_seen; /* the least that the file system has */
    /* Those that teach nothing. */
    size_t held_back, without_count;
};

/* The caller frees it in any case. */
scast_status production_runs_init(struct production_runs *runs, scast_error *err);
void production_runs_free(struct production_runs *runs);

/* Of `rounds` files that follow one another, a model is asked about one. */
scast_status production_runs_add(struct production_runs *runs, const struct finished_run *whole,
                                 double rounds, scast_error *err);

/* Adds those of its runs that no other cause held back. */
scast_status production_runs_add_job(struct production_runs *runs, const struct finished_job *job,
                                     scast_error *err);

/* After the last run: ranks the series and orders them by application, kind and count, and their
 * samples by time. */
void production_runs_finish(struct production_runs *runs);
