/* What like jobs at two counts show about the counts, and not about the times when they ran. */
#pragma once

#include "monitor/production_runs.h"

struct count_comparison {
    double gain;     /* the logarithm of the second series' speed over the first's */
    double variance; /* of that */
};

/* False if they show nothing. The other series of `all` tell whether the file system changed. */
bool series_compare(struct count_comparison *out, const struct run_series *first,
                    const struct run_series *second, const struct production_runs *all);

/* The median of at most SERIES_SAMPLES runs, of which there is one at least. */
double median_speed(const struct timed_speed *runs, size_t count);
