/* STATE/monitor.db: the finished jobs and the recent load of one file system. docs/formats.md
 * describes its tables. */
#pragma once

#include "monitor/finished_job.h"
#include "monitor/meter.h"
#include "monitor/track_record.h"

struct store; /* for one thread at a time */

/* Any number may read, also while a collector runs. Only the collector creates and writes it. */
enum store_access { STORE_READ, STORE_WRITE };

/* Close it even on failure. */
scast_status store_open(struct store **out, const char *state, enum store_access how,
                        scast_error *err);
void store_close(struct store *store); /* accepts NULL */

/* Gives the patterns their meaning. It begins with what schema_add_log_apis makes. */
const struct schema *store_schema(const struct store *store);

/* Starts as {0}, which takes all. */
struct job_filter {
    int64_t after; /* a job's number */
    double since;  /* its end, since 1970 */
    size_t newest; /* only among so many of the jobs that were stored last */
};

/* Jobs are numbered from 1 as they are stored. What it is given lasts only for the call. */
typedef scast_status job_visit(void *context, int64_t number, const struct finished_job *job,
                               scast_error *err);

/* In the order of their numbers, which is that of their ends but for logs that came late. */
scast_status store_each_job(struct store *store, struct job_filter filter, job_visit *visit,
                            void *context, scast_error *err);

/* What all its jobs have taught: the last checkpoint, and the jobs after it. `*last` is the number
 * of the last of them. The caller frees `*out` even on failure. */
scast_status store_track_record(struct track_record **out, int64_t *last, struct store *store,
                                const struct notes *notes, scast_error *err);

/* The bytes that moved between two polls. Idle targets and jobs are left out. Past the
 * MAX_SPAN_PAIRS busiest pairs of job and target, each job has one entry without a target. */
struct span {
    double end, seconds;
    size_t count;
    struct metered_bytes *entries;
};

enum { MAX_SPAN_PAIRS = 4000 };

/* What it is given lasts only for the call. */
typedef scast_status span_visit(void *context, const struct span *span, scast_error *err);

/* Those that ended at `since` or later, the oldest first. */
scast_status store_each_span(struct store *store, double since, span_visit *visit, void *context,
                             scast_error *err);
