/* What to tell the owner of a job as a whole, above all when no cause was found. */
#pragma once

#include "advise/log_advice.h"

struct conclusion {
    const char *code; /* causes_found, nothing_to_fix, no_cause_found or partial_log */
    struct phrase headline;
    char reason[512]; /* "" if there are causes */
};

struct conclusion conclude(const struct job_profile *profile, const struct log_advice *advice);

struct notable {
    enum finding code;
    const char *text;
    const struct file_group *group; /* NULL for the job as a whole */
};

/* The findings that are worth a reader's time, but for the warning of a partial log: the job's
 * first, and then each group's. Returns how many there are. */
size_t notable_findings(struct notable out[FINDING_COUNT], const struct job_profile *profile,
                        const struct diagnosis *diagnosis);

#define NOTABLE_HEADING "Also seen, but not among the causes"
