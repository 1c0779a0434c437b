/* How long I/O takes alone, at one point of its advice. */
#pragma once

#include "advise/verdict.h"
#include "base/stats.h"

struct duration {
    struct estimate seconds; /* with an 80% range; NAN by rule, from a classifier, without a size */
    double mib;              /* NAN if it or the seconds are not known */
    size_t targets;          /* that its files lie on, at most */
};

struct duration duration_of(const struct model *model, const struct advice *advice,
                            const struct advice_point *point);

/* For all rounds of a group's files. It has no seconds where a layout is not what sets their pace.
 */
struct duration duration_of_group(const struct group_advice *a, const struct advice_point *point);
