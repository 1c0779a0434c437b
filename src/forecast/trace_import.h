/* Gathers jobs from whichever source, and writes them as traces. */
#pragma once

#include "base/keyset.h"
#include "base/notes.h"
#include "table/trace_writer.h"

/* The caller sets the fields up to `notes`, and calls trace_import_free even after a failure. */
struct trace_import {
    const struct trace *settings; /* by job id or by the log's name; or NULL */
    struct io_job defaults;       /* for what is in neither `settings` nor the source */
    const struct notes *notes;

    struct arena arena;
    struct keyset names;
    struct imported_job {
        struct traced_job job; /* in seconds since 1970 */
        struct transfer_rows rows;
        const char *filesystem; /* its mount; "" if all jobs are on one */
    } * jobs;
    size_t count, capacity, requests;
    size_t logs, dumps, skipped; /* files */
    size_t unlisted;             /* jobs that `settings` lacks */

    /* Set by trace_import_write. */
    size_t experiments, overlapping_jobs;
    double resolution; /* the coarsest; 0 if each request is known */
};

/* Adds a job with a copy of `io`, for the caller to give its times and rows. `path` is its log, or
 * NULL. `*out` lasts until the next is added. */
scast_status trace_import_add(struct imported_job **out, struct trace_import *import,
                              const char *id, const char *path, struct io_job io, scast_error *err);

scast_status trace_import_add_row(struct trace_import *import, struct imported_job *job,
                                  struct transfer_row row, scast_error *err);

/* Whether an operation has enough of a job's bytes to count, unlike the reading of an input file.
 */
bool operation_matters(const double bytes[2], size_t operation);

/* The setting `operation` for a job whose reads and writes are counted together. */
double main_operation(const double bytes[2]);

/* Jobs of one file system that overlap, directly or through others, form an experiment. */
scast_status trace_import_write(struct trace_text *out, struct trace_import *import,
                                scast_error *err);

void trace_import_free(struct trace_import *import);
