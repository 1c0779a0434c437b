/* The models beside what costs nothing: fixed counts, published rules and the site's default. */
#include <string.h>

#include "model/rules.h"
#include "study/parts.h"

static uint32_t all_targets(const struct study *s)
{
    uint32_t most = 1;
    for (const struct curve *c = s->set->curves; c < s->set->curves + s->set->count; c++)
        most = (uint32_t)size_max(most, c->points[c->length - 1].striping.count);
    return s->options.all_targets ? s->options.all_targets : most;
}

static const struct published_rule *published(const struct result *result)
{
    for (size_t i = 0; i < PUBLISHED_RULES; i++)
        if (strcmp(RULES_OF_THUMB[i].name, result->name.text) == 0)
            return &RULES_OF_THUMB[i];
    return NULL;
}

/* False if some pattern lacks what the rule goes by. */
static bool apply_rule(const struct result *result, const struct study *s)
{
    const struct splits *splits = result->attempts.splits;
    const struct published_rule *rule = published(result);
    const struct component *site = s->options.site_default.components;

    uint32_t all = all_targets(s);
    for (size_t i = 0; i < splits->scored_count; i++) {
        const struct curve *curve = scored_curve(splits, i);
        struct striping striping = {result->count, 0};
        if (result->steps) {
            if (!is_known(pattern_file_size(&curve->pattern)))
                return false;
            attempts_set(&result->attempts, i, attempt_of_steps(curve, result->steps, all));
            continue;
        }
        if (result->kind == RESULT_ORACLE)
            striping = curve_best(curve, result->attempts.tolerance)->striping;
        if (result->kind == RESULT_SITE)
            striping = (struct striping){site->striping.count, site->striping.stripe_size};
        if (rule && !rule_count(&striping.count, rule, &curve->pattern, all))
            return false;
        attempts_set(&result->attempts, i, attempt_of_layout(curve, striping));
    }
    return true;
}

scast_status rule_on_splits(struct result *out, struct study *s, const struct result *rule,
                            const struct splits *splits, scast_error *err)
{

    *out = *rule;

    if (!attempts_new(&out->attempts, &s->arena, splits, SIZE_MAX, s->options.training.tolerance))
        return FAIL_MEMORY(err);
    if (!apply_rule(out, s))
        out->attempts.repeats = 0;
    return SCAST_OK;
}

static scast_status add_rule(struct study *s, struct result rule, scast_error *err)
{
    struct result tried;
    TRY(rule_on_splits(&tried, s, &rule, &s->splits, err));
    if (tried.attempts.repeats > 0)
        return results_add(&s->scorecard, tried, err);
    omit(s, PART_SCORECARD, rule.name.text, "it needs %s for every pattern",
         published(&rule) ? published(&rule)->needs : FILE_SIZE_NEEDS);
    return SCAST_OK;
}

static scast_status add_rules(struct study *s, const struct grid *grid, scast_error *err)
{
    for (size_t i = 0; i < grid->counts.length; i++) {
        uint32_t count = (uint32_t)grid->counts.value[i];
        TRY(add_rule(s, (struct result){phrase_of("fixed-%u", count), RESULT_FIXED, .count = count},
                     err));
    }
    for (const struct published_rule *r = RULES_OF_THUMB; r < RULES_OF_THUMB + PUBLISHED_RULES; r++)
        TRY(add_rule(s,
                     (struct result){phrase_of("%s", r->name), RESULT_RULE, r->summary,
                                     .steps = r->count ? NULL : &r->steps},
                     err));
    const struct layout *own = &s->options.site_default;
    if (own->count > 0)
        TRY(add_rule(s,
                     (struct result){phrase_of("site-default"), RESULT_SITE,
                                     .steps = is_progressive(own) ? own : NULL},
                     err));
    else
        omit(s, PART_SCORECARD, "site-default",
             "it is not known; give it with --current, or in stripecast.conf");
    return add_rule(s, (struct result){phrase_of("oracle"), RESULT_ORACLE}, err);
}

static scast_status hold_contest(struct contest *contest, const struct study *s, scast_error *err)
{
    if (!contest->rule)
        return SCAST_OK;
    const struct attempts *model = &s->base->attempts;
    TRY(attempts_difference(&contest->loss, model, &contest->rule->attempts, METRIC_BDW_LOST, err));
    return attempts_difference(&contest->count, model, &contest->rule->attempts, METRIC_MEAN_COUNT,
                               err);
}

static bool is_better(const struct result *a, const struct result *b)
{
    double gap = lost_by(a) - lost_by(b);
    return gap < -1e-9 || (gap < 1e-9 && count_of(a) < count_of(b));
}

scast_status study_scorecard(struct study *s, scast_error *err)
{
    struct grid grid;
    struct results *card = &s->scorecard;
    TRY(grid_build(&grid, s->set, err));
    TRY(results_new(card, s, s->model_count + grid.counts.length + PUBLISHED_RULES + 2, err));
    TRY(results_add_base(card, s, s->model_count, SIZE_MAX, "", err));
    TRY(add_rules(s, &grid, err));
    /* The best rule is picked with hindsight, which is in its favour. */
    for (const struct result *r = card->of + s->model_count; r + 1 < card->of + card->count; r++) {
        if (!s->with_best_rule.rule || is_better(r, s->with_best_rule.rule))
            s->with_best_rule.rule = r;
        if (r->kind == RESULT_SITE)
            s->with_site.rule = r;
    }
    TRY(hold_contest(&s->with_best_rule, s, err));
    return hold_contest(&s->with_site, s, err);
}
