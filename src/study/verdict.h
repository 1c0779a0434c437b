/* The conclusions that a finished study supports. */
#pragma once

#include "study/study.h"

/* The first model against the best rule of thumb. */
enum model_standing {
    STANDING_NONE, /* the paper's protocol tests on training patterns, and proves nothing */
    STANDING_TOO_FEW,
    STANDING_BETTER,
    STANDING_SLOWER_ON_FEWER, /* it loses more bandwidth, but on fewer targets */
    STANDING_WORSE,
    STANDING_LEVEL_ON_FEWER,
    STANDING_UNPROVEN, /* it seems better, but the interval includes no gain */
    STANDING_LEVEL,
};

struct model_verdict {
    enum model_standing standing;
    bool is_judged; /* the caveats below are set only if this is */
    bool has_few_patterns, lacks_rule_counts, has_narrow_ranges;
};

/* Whether more measurements would help. */
enum learning_trend {
    TREND_LITTLE_LOST,
    TREND_MORE_PATTERNS,
    TREND_MORE_REPEATS,
    TREND_FLAT,
    TREND_UNCLEAR,
};

struct defaults_verdict {
    const struct study_result *faster_fixed; /* clearly faster than the single default, or NULL */
    bool site_is_as_fast;                    /* as the layout to set, for all that the runs show */
};

static inline bool study_can_judge(const struct curve_set *set)
{
    return curves_count_sweeps(set) >= MIN_JUDGED_SWEEPS;
}

/* By more than chance, and by enough to be worth saying. */
bool loses_clearly_more(const struct paired_scores *first);
bool loses_clearly_less(const struct paired_scores *first);

struct model_verdict study_judge_model(const struct study *s);
enum learning_trend study_judge_learning(const struct study *s);     /* needs a learning curve */
struct defaults_verdict study_judge_defaults(const struct study *s); /* needs the defaults */
