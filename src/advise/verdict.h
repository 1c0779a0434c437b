/* From the findings on a group of files and the model's answer to what the job's owner should do.
 */
#pragma once

#include "advise/advisors.h"
#include "diagnose/findings.h"
#include "model/advice.h"

enum verdict {
    VERDICT_CHANGE, /* clearly faster, and within what was measured */
    VERDICT_TRY,    /* it may be faster */
    VERDICT_FEWER,  /* as fast on fewer targets */
    VERDICT_KEEP,
    VERDICT_NOT_STRIPING, /* the time goes elsewhere */
    VERDICT_NO_ADVICE,    /* neither a model nor the rule can tell */
};

/* Who says what layout the files have now. */
enum current_source { CURRENT_UNKNOWN, CURRENT_FROM_LOG, CURRENT_FROM_FLAG, CURRENT_FROM_DEFAULT };

struct group_advice {
    const struct file_group *group;
    const struct advisor *advisor; /* NULL if no model was asked, and `answer` is then empty */
    struct advice answer;
    size_t pattern_outliers; /* the first so many of the answer's; the others are of the logged
                                layout */
    bool is_other_system;    /* the model is of another kind of file system than the files */
    bool is_scaled; /* the group was brought to another size, at which its time was not taken */
    struct findings findings;
    enum verdict verdict;

    enum current_source current_from;
    const struct layout *layout; /* the current one; NULL if it is not known */
    struct striping current;     /* of its component with most of the data */
    bool has_advised;            /* a layout to change to */
    struct striping advised;
    double saved, saved_low, saved_high; /* seconds; NAN if there is no prediction */

    unsigned fs_types;     /* to give commands for */
    const char *directory; /* for those; NULL if the user must choose one */
    bool is_migrated;      /* they act on an input itself, where the file system can */
};

static inline bool counts_targets(const struct group_advice *a)
{
    return !a->advisor || !a->advisor->model ||
           a->advisor->model->platform.resource == RESOURCE_TARGETS;
}

static inline bool is_progressive_now(const struct group_advice *a)
{
    return counts_targets(a) && a->layout && is_progressive(a->layout);
}

/* Sets the verdict and the advised striping, once the findings and the answer are there.
 * `min_count` is the least that the site's policy allows. */
void reach_verdict(struct group_advice *a, bool is_partial, uint32_t min_count);

/* Whether no layout could save time that anyone would notice. */
bool gain_is_negligible(const struct group_advice *a);

/* Whether the model was measured on jobs with what holds this one back. It needs an advisor. */
bool model_knows_obstacles(const struct group_advice *a);

const char *verdict_key(enum verdict verdict);

/* The verdict in one sentence, with no name from the log. */
struct phrase verdict_shown(const struct group_advice *advice);
