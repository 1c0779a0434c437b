/* Traces from Darshan logs: from their DXT data, or else from their heat maps. */
#pragma once

#include "darshan/log_paths.h"
#include "diagnose/profile.h"
#include "forecast/trace_import.h"

struct log_import_options {
    const struct node_hints *hints;
    const char *directory; /* only files below it count; or NULL for each log's main mount */
    void (*on_progress)(void *context, size_t logs_read);
    void *context;
};

/* A job whose log cannot serve is skipped, with a warning. */
scast_status logs_import(struct trace_import *import, const struct log_paths *logs,
                         const struct log_import_options *options, scast_error *err);
