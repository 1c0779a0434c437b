/* How long advised I/O takes, alone and under the present load. */
#pragma once

#include "advise/verdict.h"
#include "output/result.h"

/* What the seconds are for. `group` is that of a log or a history, or NULL. */
struct timed_io {
    const struct model *model;
    const struct present_load *load; /* or NULL */
    const struct advice *advice;
    const struct group_advice *group;
};

/* Null where there are no seconds: by rule, from a classifier, and without a size. */
json_t *json_seconds(const struct timed_io *io, const struct advice_point *point);
void seconds_columns(struct result_writer *writer);

/* A paragraph for the advised layout, and for the current one if that is another. */
void write_seconds(struct buffer *buffer, size_t indent, const struct timed_io *io);

/* The keys are `expected`, `low` and `high`. It is null for NAN. */
json_t *json_seconds_range(struct estimate seconds);

/* Such as "12.5 s (80% range 10.1 to 15.0)". */
struct phrase predicted_seconds_shown(struct estimate seconds);
