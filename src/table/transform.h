/* What a heading says was done to its values, as in "perf_LOG10" or "normalized bandwidth". */
#pragma once

#include "base/text.h"

enum transform {
    NOT_TRANSFORMED,
    TRANSFORM_LOG10,
    TRANSFORM_LOG2,
    TRANSFORM_LN,
    TRANSFORM_LOG1P,
    TRANSFORM_SOME_LOG, /* of a base that it does not name */
    TRANSFORM_RESCALED, /* by figures that the table does not hold */
};

/* `rest` gets the heading without the word for it, and without that word's brackets. */
enum transform transform_read(struct phrase *rest, const char *heading);

static inline bool transform_can_be_undone(enum transform transform)
{
    return transform != NOT_TRANSFORMED && transform < TRANSFORM_SOME_LOG;
}

double transform_undo(enum transform transform, double value);
