/* Traces from the Darshan logs of jobs that ran with DXT. */
#pragma once

#include "base/notes.h"
#include "diagnose/profile.h"
#include "table/trace_writer.h"

/* The caller sets the fields up to `notes`, and calls log_import_free even after a failure. */
struct log_import {
    const struct node_hints *hints;
    const struct trace *settings; /* settings by job id or by the log's name; or NULL */
    struct io_job defaults;       /* for what is in neither `settings` nor the log */
    const char *directory;        /* only files below it count; or NULL for each log's main mount */
    const struct notes *notes;

    struct arena arena;
    struct keyset names;
    struct imported_job {
        struct traced_job job; /* in seconds since 1970 */
        struct transfer_rows rows;
    } * jobs;
    size_t count, capacity, requests, logs, skipped, coarse_logs;
    const char *mount;                    /* of the first log */
    size_t experiments, overlapping_jobs; /* set by log_import_write */
};

/* A log without a usable trace is skipped, with a warning. */
scast_status log_import_add(struct log_import *import, const char *path, scast_error *err);

/* Jobs that overlap, directly or through others, form an experiment. */
scast_status log_import_write(struct trace_text *out, struct log_import *import, scast_error *err);

void log_import_free(struct log_import *import);
