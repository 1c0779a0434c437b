/* Advice for a job, from its log: a verdict for each group of files that matters. */
#ifndef ADVISE_LOG_ADVICE_H
#define ADVISE_LOG_ADVICE_H

#include "advise/advisors.h"
#include "diagnose/findings.h"
#include "fs/fs.h"
#include "model/advice.h"

enum verdict {
    VERDICT_CHANGE, /* clearly faster, and within what was measured */
    VERDICT_TRY,    /* it may be faster */
    VERDICT_FEWER,  /* as fast on fewer targets */
    VERDICT_KEEP,
    VERDICT_NOT_STRIPING, /* the time goes elsewhere */
    VERDICT_NO_ADVICE,    /* nothing that was measured applies */
};

struct group_advice {
    const struct file_group *group;
    const struct advisor *advisor; /* NULL if no model was asked, and `answer` is then empty */
    struct advice answer;
    size_t pattern_outliers; /* the first so many of the answer's; the others are of the logged
                                layout */
    struct findings findings;
    enum verdict verdict;

    const char *current_from;    /* "log", "flag" or "default"; NULL if it is not known */
    const struct layout *layout; /* the current one; NULL likewise */
    struct striping current;     /* of its component with most of the data */
    bool has_advised;            /* a layout to change to */
    struct striping advised;
    double saved, saved_low, saved_high; /* seconds; NAN if there is no prediction */

    unsigned fs_types;     /* to give commands for */
    const char *directory; /* for those; NULL if the user must choose one */
    bool is_migrated;      /* they act on an input itself, where the file system can */
};

struct log_advice {
    struct findings findings; /* of the job as a whole */
    size_t count;
    struct group_advice *groups; /* most bytes first */
};

/* With `skips_moot`, no model is asked where its answer could not change the verdict. The advice
 * lives in `arena`, and points into the profile and the advisors. */
scast_status advise_log(struct log_advice *out, struct arena *arena,
                        const struct job_profile *profile, const struct advisors *advisors,
                        bool skips_moot, scast_error *err);

/* The pattern of one round of a group's files, which is what a benchmark run measures. The known
 * features of `given` overrule the log's. */
struct pattern group_round_pattern(const struct file_group *group, const struct question *given);

static inline bool counts_targets(const struct group_advice *a)
{
    return !a->advisor || a->advisor->model->platform.resource == RESOURCE_TARGETS;
}

static inline bool is_progressive_now(const struct group_advice *a)
{
    return counts_targets(a) && a->layout && is_progressive(a->layout);
}

/* verdict.c: sets the verdict and the advised layout, once the findings and the answer are there.
 */
void reach_verdict(struct group_advice *a, bool is_partial, uint32_t min_count);

/* Whether no layout could save time that anyone would notice. */
bool time_is_moot(const struct group_advice *a);

const char *verdict_key(enum verdict verdict);

/* The verdict in one sentence, with no name from the log. */
struct phrase verdict_shown(const struct group_advice *advice);

/* log_commands.c. Each is "" where there is none. */
struct layout_commands {
    char show[COMMAND_SIZE]; /* prints what the next one replaces */
    char apply[COMMAND_SIZE];
    char undo[COMMAND_SIZE];
    bool moves_data;      /* they act on an input file, and not on a directory */
    bool undo_is_default; /* the log did not show all of the layout, so it drops the new one */
};

void group_commands(struct layout_commands *out, const struct group_advice *advice,
                    unsigned fs_type);

/* Those of the one type that the file system can be; else none. */
void sole_commands(struct layout_commands *out, const struct group_advice *advice);

/* Decides where each layout is set, and notes where groups would get in each other's way. */
void place_layouts(struct log_advice *advice, const struct job_profile *profile,
                   const struct advisors *advisors);

#endif
