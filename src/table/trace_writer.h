/* Rows for jobs.csv and transfers.csv. */
#pragma once

#include "base/file.h"
#include "data/trace.h"

enum trace_table { JOBS_TABLE, TRANSFERS_TABLE, TRACE_TABLES };

extern const char *const TRACE_TABLE_NAMES[TRACE_TABLES];

/* Starts as {0}. Running out of memory sticks in `failed`. */
struct trace_text {
    struct content tables[TRACE_TABLES];
    size_t capacities[TRACE_TABLES];
    bool is_imported; /* jobs.csv then has the application and the resolution too */
    bool failed;
};

/* A row of transfers.csv. Unlike a struct request it has the rank, and exact bytes. */
struct transfer_row {
    double start, end;
    uint64_t bytes;
    uint32_t rank;
};

/* Starts as {0}. `list` is malloc'ed. */
struct transfer_rows {
    struct transfer_row *list;
    size_t count, capacity;
};

scast_status transfer_rows_add(struct transfer_rows *rows, struct transfer_row row,
                               scast_error *err);

/* Makes a job last from the first start of its requests to their last end. */
void traced_job_span(struct traced_job *job, const struct transfer_rows *rows);

void trace_text_add_headers(struct trace_text *text);

/* A user's text as a name that needs no quotes, that no spreadsheet takes for a formula, and that
 * is read back as it is. */
struct phrase trace_name_of(const char *text);

/* Times are written from `origin` on. The names of the job and its experiment need no quotes. */
void trace_text_add_job(struct trace_text *text, const struct traced_job *job,
                        const struct transfer_rows *rows, double origin);
void trace_text_free(struct trace_text *text);
