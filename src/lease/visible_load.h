/* The part of a load that one user may see by name: measured where the source knows the jobs, and
 * else predicted from their leases. */
#pragma once

#include "lease/lease_table.h"

struct top_question {
    const struct load *load;
    double now;                 /* since 1970 */
    const struct lease *leases; /* by rising id */
    size_t lease_count;
    bool knows_leases; /* so that what they do not explain has none */
    uint32_t user;
    bool sees_all;
    const char *job; /* whose way is asked about; or NULL */
};

/* One job on one target. */
struct job_use {
    const char *job; /* "" for a lease that names none */
    int64_t user;    /* or NO_USER */
    uint64_t lease;  /* 0 if it was measured */
    uint32_t target; /* its place in the load's targets; or NO_TARGET */
    double mib_s;
};

struct visible_load {
    size_t count;
    struct job_use *uses;
    /* For each target, what is predicted of the leases whose targets are not known. Their uses
     * have NO_TARGET. */
    double *unplaced_mib_s;
};

/* The result lives in `arena`, and borrows the texts of the question. */
scast_status visible_load_of(struct visible_load *out, struct arena *arena,
                             const struct top_question *question, scast_error *err);

static inline bool may_see(const struct top_question *question, int64_t owner)
{
    return question->sees_all || owner == question->user;
}
