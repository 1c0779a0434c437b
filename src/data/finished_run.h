/* What one group of a production job's files got: a measurement that nobody planned. */
#pragma once

#include "data/layout.h"
#include "data/pattern.h"

enum { NO_USER = -1 };

/* In the column `source` of a table, it tells these from benchmark runs. */
#define PRODUCTION_SOURCE "production"

struct finished_run {
    double time; /* of its end, since 1970 */
    char application[NAME_SIZE];
    int64_t user;
    struct pattern pattern;
    struct striping striping; /* a count of 0 if it is not known */
    double mib_s;
    const uint32_t *targets; /* that its files lay on; borrowed, and NULL if they are not known */
    size_t target_count;
};

/* A bandwidth and its 80% range; all NAN if nothing can be said. */
struct bandwidth_range {
    double mib_s, low, high;
};
