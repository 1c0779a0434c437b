/* Advice for a job, from its log: the causes, and a verdict for each group of files that matters.
 */
#pragma once

#include "advise/past_job.h"
#include "advise/verdict.h"
#include "diagnose/causes.h"
#include "fs/commands.h"

struct log_advice {
    struct diagnosis diagnosis; /* with a change of layout at its rank among the causes */
    size_t count;
    struct group_advice *groups; /* most bytes first */
    /* For each of them, NULL or a copy with a count by rule, where a cause calls for more stripes
     * and the verdict gives none. */
    struct group_advice **by_rule;
};

/* With `skips_needless`, no model is asked where its answer could not change the verdict. The
 * advice lives in `arena`, and points into the profile and the advisors. */
scast_status advise_log(struct log_advice *out, struct arena *arena,
                        const struct job_profile *profile, const struct advisors *advisors,
                        bool skips_needless, scast_error *err);

/* The same verdicts from a history. Of the diagnosis it has only whether the log was partial. */
scast_status advise_past_job(struct log_advice *out, struct arena *arena,
                             const struct past_job *job, const struct advisors *advisors,
                             scast_error *err);

/* NULL if the group is too slight to have any. */
const struct group_advice *advice_of_group(const struct log_advice *advice,
                                           const struct file_group *group);

/* The same, or its copy in `by_rule` if it has one. */
const struct group_advice *layout_advice_of_group(const struct log_advice *advice,
                                                  const struct file_group *group);

/* The pattern of one round of a group's files, which is what a benchmark run measures. The known
 * features of `given` overrule the log's. */
struct pattern group_round_pattern(const struct file_group *group, const struct question *given);
