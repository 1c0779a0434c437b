/* Traces from saved monitoring data: dumps of counters, answers of Prometheus, or LDMS's calls. */
#pragma once

#include "forecast/trace_import.h"
#include "monitor/meter.h"

struct dump_import_options {
    struct meter_options meter;
    double interval; /* between dumps, or of the bins for calls; 0 for the default */
};

/* `paths` are files, or folders in which what is no dump is skipped with a warning. */
scast_status dumps_import(struct trace_import *import, char *const *paths, size_t count,
                          const struct dump_import_options *options, scast_error *err);
