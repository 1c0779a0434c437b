/* What to change for each cause, in the terms of the job's own library. */
#pragma once

#include "advise/log_advice.h"

enum { MAX_REMEDY_STEPS = 6 };

enum snippet_kind { SNIPPET_NONE, SNIPPET_SHELL, SNIPPET_C, SNIPPET_PYTHON };

/* One way to mend a cause. */
struct remedy_step {
    const char *text;    /* plain sentences, with no name from the log */
    const char *snippet; /* lines to paste, which may hold paths as shell words; or NULL */
    enum snippet_kind kind;
    bool changes_code; /* of the program; the steps that do not come first */
};

struct remedy {
    size_t count; /* at least 1 */
    struct remedy_step steps[MAX_REMEDY_STEPS];
    /* The largest file of each group whose stripe count the steps change; else NULL. */
    const struct log_file *restriped[MAX_CAUSE_GROUPS];
};

/* The texts live in `arena`, in which a lack of memory sticks. */
struct remedy cause_remedy(struct arena *arena, const struct cause *cause,
                           const struct job_profile *profile, const struct log_advice *advice);

/* The steps to a group's advised layout, for where that is no cause's remedy. It has none if no
 * layout is advised. */
struct remedy layout_remedy(struct arena *arena, const struct group_advice *advice);

/* All steps as one text of several lines, or NULL without memory. */
const char *remedy_text(struct arena *arena, const struct remedy *remedy);
