/* A speed from day to day, and the test for a lasting step in it. README.md has the method. */
#pragma once

#include "base/codec.h"

#define DAY_SECONDS 86400.0

/* Somewhat under 24 hours, so that a daily job that starts early still begins a new day. */
#define NEW_DAY_AFTER (18 * 3600.0)

enum { SERIES_DAYS = 40, DAY_SAMPLES = 15 };

/* The values are logarithms. Starts as {0}. */
struct daily_series {
    size_t days;                  /* the last of them is still open */
    float values[SERIES_DAYS];    /* the oldest first */
    uint32_t starts[SERIES_DAYS]; /* of each day's first run, since 1970 */
    uint32_t runs_today, runs_before;
    float samples[DAY_SAMPLES]; /* today's first runs */
    uint32_t settled;         /* a step is sought only after this time, at which the last one was */
    float former, last_shift; /* the level before that step, and the step until it is undone */
};

struct series_step {
    double since, earliest; /* a few days of runs before that, as ordinary days may look slow */
    double shift;
    bool is_only_return; /* to the level before the last step, which is no news and no shift */
};

/* Adds a run, and returns whether the series has now shown a step of `least_shift` or more. The
 * older days are then shifted by it. The more `series_watched`, the more evidence a step needs. */
bool daily_series_add(struct series_step *step, struct daily_series *series, double time,
                      double value, double least_shift, size_t series_watched);

/* Whether the last day has about as many runs as a day has, and so is as sure as the others. */
bool daily_series_counts_today(const struct daily_series *series);

/* The value of its last day; 0 if it is empty. */
double daily_series_latest(const struct daily_series *series);

void daily_series_codec(struct codec *codec, struct daily_series *series);

/* The value below which that share of the first 64 or fewer lies. */
double quantile_of_floats(const float *values, size_t count, double share);
