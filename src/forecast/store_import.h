/* Traces from a monitor's store, through the two tables that `monitor export` prints. */
#pragma once

#include "forecast/trace_import.h"

/* The bytes are those of `load`, and a job's settings those of its first row in `runs`.
 * `jobid_name` may be NULL. */
scast_status store_import(struct trace_import *import, const char *load, const char *runs,
                          const char *jobid_name, scast_error *err);
