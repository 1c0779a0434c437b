/* An earlier run of an application, with as much of its log as the verdicts on layouts need. */
#pragma once

#include "data/finished_run.h"
#include "diagnose/profile.h"

struct past_group {
    struct file_group files;     /* without the parts that point into a log */
    double mib_s;                /* that they got; NAN if not known */
    struct bandwidth_range next; /* for another such run, with the same layout */
};

/* All that it points to lives in an arena. */
struct past_job {
    struct phrase application;
    double end;          /* since 1970 */
    double nodes, procs; /* the nodes are NAN if not known */
    bool is_partial;
    bool is_scaled; /* the groups were brought to the size of another job */
    size_t runs;    /* of this size and directory, of which it is the last */
    size_t group_count;
    struct past_group *groups; /* outputs first, and the costliest first */
};
