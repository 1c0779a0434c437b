/* The files that a user names for a program to write. Each replaces only a file of its own kind. */
#pragma once

#include "base/error.h"

enum output_kind {
    OUTPUT_MODEL,
    OUTPUT_FORECASTER,
    OUTPUT_CHECKPOINT,
    OUTPUT_PAGE,
    OUTPUT_IMPORTED_RUNS,
    OUTPUT_DRAWN_RUNS,
    OUTPUT_APPLICATIONS,
    OUTPUT_HINTS,
    OUTPUT_METRICS,
    OUTPUT_REQUESTS,
};

/* Call it before the long work. It refuses a path that cannot be written, or that holds anything
 * but a file of this kind. `flag` names the output in the error. */
scast_status output_check(const char *path, enum output_kind kind, const char *flag,
                          scast_error *err);
