#include "study/verdict.h"

/* Shares of the bandwidth, and of the targets, below which a difference is not worth reporting. */
static const double SLIGHT_LOSS = 0.01;
static const double NOTABLE_LOSS = 0.02;
static const double NOTABLE_SAVING = 0.1;

static const double MAX_SUBSTITUTED = 0.25; /* of the best rule's choices */
static const double MIN_COVERAGE = 0.72;    /* of ranges that should hold 80% */

bool loses_clearly_more(const struct paired_scores *first)
{
    return first->more_loss.low > 0 && first->more_loss.mean >= SLIGHT_LOSS;
}

bool loses_clearly_less(const struct paired_scores *first)
{
    return first->more_loss.high < 0 && first->more_loss.mean <= -SLIGHT_LOSS;
}

static enum model_standing find_standing(const struct rivals *rivals)
{
    const struct paired_scores *c = &rivals->best->versus;
    bool saves = c->more_count.high < 0 && -c->more_count.mean >= NOTABLE_SAVING * c->other_count;
    if (loses_clearly_less(c))
        return rivals->unbeaten ? STANDING_UNPROVEN : STANDING_BETTER;
    if (loses_clearly_more(c))
        return saves ? STANDING_SLOWER_ON_FEWER : STANDING_WORSE;
    if (saves)
        return STANDING_LEVEL_ON_FEWER;
    return c->more_loss.mean < -NOTABLE_LOSS ? STANDING_UNPROVEN : STANDING_LEVEL;
}

struct model_verdict study_judge_model(const struct study *s)
{
    const struct study_result *rule = s->rivals.best;
    if (s->options.protocol == PROTOCOL_PAPER)
        return (struct model_verdict){.standing = STANDING_NONE};
    if (!rule || !study_can_judge(s->set))
        return (struct model_verdict){.standing = STANDING_TOO_FEW};
    struct model_verdict verdict = {.standing = find_standing(&s->rivals), .is_judged = true};
    verdict.has_few_patterns = s->splits.scored_count < MIN_FIRM_SWEEPS;
    verdict.lacks_rule_counts = rule->scores.substituted > MAX_SUBSTITUTED;
    verdict.has_narrow_ranges = s->scorecard.of->scores.coverage < MIN_COVERAGE;
    return verdict;
}

enum learning_trend study_judge_learning(const struct study *s)
{
    const struct study_result *all = &s->learning.of[s->learning.count - 1];
    struct estimate gain = all[-1].extra_loss; /* from half of the patterns to all */
    if (mean_loss(all) < SLIGHT_LOSS)
        return TREND_LITTLE_LOST;
    if (gain.low > 0)
        return TREND_MORE_PATTERNS;
    if (s->noise.count > 0 && mean_loss(all) <= mean_loss(s->noise.of))
        return TREND_MORE_REPEATS;
    return gain.high < NOTABLE_LOSS ? TREND_FLAT : TREND_UNCLEAR;
}

struct defaults_verdict study_judge_defaults(const struct study *s)
{
    const struct proposed_defaults *p = s->proposal;
    const struct study_result *fastest = p->rivals.fastest_fixed;
    bool is_faster = fastest && fastest->count != p->defaults.single.count &&
                     loses_clearly_more(&fastest->versus);
    return (struct defaults_verdict){.faster_fixed = is_faster ? fastest : NULL,
                                     .site_is_as_fast = s->rivals.site &&
                                                        p->with_site.more_loss.mean > -SLIGHT_LOSS};
}
