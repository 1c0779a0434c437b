/* How much longer I/O takes beside other jobs. docs/when.md has the method. */
#pragma once

#include "base/memory.h"
#include "base/stats.h"

/* Each estimate here is an expected value with an 80% range. */

/* The others' load on the busiest of `count` targets that are drawn at random from `all`. Each
 * array has a value for every target, and is sorted by the call. They may be the same. */
struct estimate busiest_load(double *means, double *lows, double *highs, size_t all, size_t count);

/* The factor on the time of I/O that alone would take `demand` of each of its targets, where others
 * take `load` of the busiest. Both are shares of a target's bandwidth. */
struct estimate slowdown_under(struct estimate load, double demand);

/* The product of two estimates whose errors are independent. */
struct estimate estimate_product(struct estimate a, struct estimate b);

/* What other jobs put on each target now. */
struct present_load {
    bool is_measured;    /* in MiB/s; else it is predicted from leases, in shares of a target */
    double target_mib_s; /* the most that a target is known to give; or 0 */
    size_t count;
    double *loads; /* ascending */
};

/* The seconds under that load, for I/O that alone takes `alone`, at `mib_s` on `count` targets. */
struct estimate seconds_under_load(struct estimate alone, double mib_s, size_t count,
                                   const struct present_load *load);
