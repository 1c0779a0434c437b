/* jobs.csv and transfers.csv. */
#pragma once

#include "base/notes.h"
#include "data/trace.h"
#include "table/table_options.h"

/* `transfers` may be NULL. Of the options, `encoding`, `decimal` and `all_targets` are used. The
 * caller frees the trace in any case. */
scast_status trace_load(struct trace *out, const char *jobs, const char *transfers,
                        const struct table_options *options, const struct notes *notes,
                        scast_error *err);

/* A table with a column `job` and any of the settings, which become jobs without times. */
scast_status trace_load_settings(struct trace *out, const char *path,
                                 const struct table_options *options, const struct notes *notes,
                                 scast_error *err);
