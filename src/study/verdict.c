#include "study/verdict.h"

/* Shares of the bandwidth, and of the targets, below which a difference is not worth reporting. */
static const double SLIGHT_LOSS = 0.01;
static const double NOTABLE_LOSS = 0.02;
static const double NOTABLE_SAVING = 0.1;

static const double MAX_SUBSTITUTED = 0.25; /* of the best rule's choices */
static const double MIN_COVERAGE = 0.72;    /* of ranges that should hold 80% */

static enum model_standing find_standing(const struct rule_comparison *c)
{
    bool saves = c->count.high < 0 && -c->count.mean >= NOTABLE_SAVING * mean_count(c->rule);
    if (c->loss.high < 0)
        return STANDING_BETTER;
    if (c->loss.low > 0)
        return saves ? STANDING_SLOWER_ON_FEWER : STANDING_WORSE;
    if (saves)
        return STANDING_LEVEL_ON_FEWER;
    return c->loss.mean < -NOTABLE_LOSS ? STANDING_UNPROVEN : STANDING_LEVEL;
}

struct model_verdict study_judge_model(const struct study *s)
{
    const struct study_result *rule = s->with_best_rule.rule;
    if (s->options.protocol == PROTOCOL_PAPER)
        return (struct model_verdict){.standing = STANDING_NONE};
    if (!rule || !study_can_judge(s->set))
        return (struct model_verdict){.standing = STANDING_TOO_FEW};
    struct model_verdict verdict = {.standing = find_standing(&s->with_best_rule),
                                    .is_judged = true};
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
    const struct study_result *single = s->default_scores.of;
    const struct study_result *progressive =
        single[1].kind == RESULT_PROGRESSIVE ? single + 1 : single;
    const struct study_result *site = s->with_site.rule;
    const struct study_result *fastest = s->fastest_fixed;
    bool is_faster = fastest->count != s->defaults->single.count &&
                     mean_loss(fastest) < mean_loss(single) - SLIGHT_LOSS;
    return (struct defaults_verdict){
        .faster_fixed = is_faster ? fastest : NULL,
        .site_is_as_fast =
            site && mean_loss(site) <= fmin(mean_loss(single), mean_loss(progressive))};
}
