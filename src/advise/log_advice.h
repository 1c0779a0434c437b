/* Advice for a job, from its log: a verdict for each group of files that matters. */
#pragma once

#include "advise/verdict.h"
#include "fs/commands.h"

struct log_advice {
    struct findings findings; /* of the job as a whole */
    size_t count;
    struct group_advice *groups; /* most bytes first */
};

/* With `skips_needless`, no model is asked where its answer could not change the verdict. The
 * advice lives in `arena`, and points into the profile and the advisors. */
scast_status advise_log(struct log_advice *out, struct arena *arena,
                        const struct job_profile *profile, const struct advisors *advisors,
                        bool skips_needless, scast_error *err);

/* The pattern of one round of a group's files, which is what a benchmark run measures. The known
 * features of `given` overrule the log's. */
struct pattern group_round_pattern(const struct file_group *group, const struct question *given);
