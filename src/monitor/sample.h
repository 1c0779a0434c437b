/* One reading of one counter, from whichever source. Every reader makes these. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

#define NO_TARGET UINT32_MAX

/* The texts last only for the call that is given the sample. They are printable, and are never
 * taken for numbers. */
struct sample {
    const char *target; /* as the source names it, such as "fs-OST000a" or "osd.3"; or NULL */
    const char *job_id; /* NULL for a target's total */
    const char *origin; /* tells apart counters of one target, such as an exporter's instance; or NULL */
    uint32_t index;     /* of the target, as layouts number it; or NO_TARGET */
    int64_t user;       /* or NO_USER */

    bool is_increment; /* the values are of one call or interval, and not sums since a start */
    uint64_t bytes[2]; /* by operation */
    bool has_bytes[2]; /* a source may give the two operations as separate samples */
    double calls[2], busy_seconds[2]; /* that the target served, and spent on them; or NAN */

    double time;    /* of the reading, since 1970; NAN if the source does not say */
    double started; /* changes when the counter starts anew; or NAN */
};

typedef scast_status sample_taker(void *context, const struct sample *sample, scast_error *err);
