/* Tells finished jobs from benchmark runs among the files that `train` is given, and reads them. */
#pragma once

#include <limits.h>

#include "monitor/production_logs.h"
#include "table/table_options.h"

/* Whether the path is a collector's folder or its database. `out` gets the folder. */
bool find_state(char out[PATH_MAX], const char *path);

/* A folder may hold both. */
struct source_kinds {
    bool has_benchmarks, has_finished_jobs;
};

/* What cannot be looked into counts as benchmark runs, whose reader then says what is wrong. */
struct source_kinds source_kinds_at(const char *path);

/* A Darshan log, a folder of them, a collector's folder or its database, or a table. */
scast_status gather_finished(struct log_gathering *g, const char *path,
                             const struct table_options *table, scast_error *err);
