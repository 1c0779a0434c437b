#include "study/scorecard.h"

#include "study/parts.h"

_Static_assert(ALGORITHM_COUNT + MAX_GRID_COUNTS + PUBLISHED_RULES + 4 <= MAX_RESULTS,
               "a scorecard must fit");

static uint32_t all_targets(const struct study *s)
{
    uint32_t most = 1;
    for (const struct curve *c = s->set->curves; c < s->set->curves + s->set->count; c++)
        most = (uint32_t)size_max(most, c->points[c->length - 1].striping.count);
    return s->options.all_targets ? s->options.all_targets : most;
}

/* The count of a rule that gives one. False if the pattern lacks a feature that it needs. */
static bool striping_of_rule(struct striping *out, const struct study_result *rule,
                             const struct curve *curve, const struct study *s, uint32_t all)
{
    *out = (struct striping){rule->count, 0};
    if (rule->kind == RESULT_ORACLE)
        *out = curve_best(curve, s->options.training.tolerance)->striping;
    if (rule->kind == RESULT_SITE)
        *out = s->options.site_default.components->striping;
    if (out->count == EVERY_TARGET)
        out->count = all;
    return !rule->published || rule_count(&out->count, rule->published, &curve->pattern, all);
}

static scast_status add_rule(struct study_results *results, struct study *s, const char *name,
                             struct study_result rule, scast_error *err)
{
    const struct splits *splits = results->of->choices.splits;
    rule.name = phrase_of("%s", name);
    TRY(choices_new(&rule.choices, &s->arena, splits, SIZE_MAX, s->options.training.tolerance,
                    err));
    uint32_t all = all_targets(s);
    bool applies = false;
    for (size_t i = 0; i < splits->scored_count; i++) {
        const struct curve *curve = scored_curve(splits, i);
        struct striping striping;
        if (rule.steps && is_known(pattern_file_size(&curve->pattern)))
            choices_set(&rule.choices, i, choice_of_progressive(curve, rule.steps, all));
        else if (!rule.steps && striping_of_rule(&striping, &rule, curve, s, all))
            choices_set(&rule.choices, i, choice_of_striping(curve, striping));
        else
            continue;
        applies = true;
    }
    TRY(results_add(results, s, rule, NULL, err));
    if (results->of[results->count - 1].scores.patterns > 0)
        return SCAST_OK;
    results->count--;
    if (results == &s->scorecard && applies)
        omit_part(s, PART_SCORECARD, name, "no sweep was measured at the counts that it chooses");
    else if (results == &s->scorecard)
        omit_part(s, PART_SCORECARD, name, "it needs %s",
                  rule.published ? rule.published->needs : FILE_SIZE_NEEDS);
    return SCAST_OK;
}

/* Like a trained model, it chooses among the layouts at which the pattern was measured. */
static scast_status ask_priors(const struct choice_table *choices, const struct model *priors,
                               uint32_t targets, scast_error *err)
{
    const struct splits *splits = choices->splits;
    struct question question = question_for(priors);
    question.schema = &splits->set->platform->schema;
    question.tolerance = choices->tolerance;
    question.targets = targets;
    for (size_t i = 0; i < splits->scored_count; i++) {
        question.within = scored_curve(splits, i);
        question.pattern = question.within->pattern;
        struct arena arena = {0};
        struct advice advice;
        scast_status status = advise(&advice, &arena, priors, &question, err);
        if (status == SCAST_OK) {
            struct striping count = {advice.chosen->striping.count, 0};
            choices_set(choices, i, choice_of_striping(question.within, count));
        }
        arena_free(&arena);
        TRY(status);
    }
    return SCAST_OK;
}

static scast_status add_no_model(struct study_results *results, struct study *s, scast_error *err)
{
    struct study_result rule = {.name = {"no-model"},
                                .kind = RESULT_NO_MODEL,
                                .count = (uint32_t)size_min(all_targets(s), EVERY_TARGET - 1)};
    TRY(choices_new(&rule.choices, &s->arena, results->of->choices.splits, SIZE_MAX,
                    s->options.training.tolerance, err));
    struct model *priors;
    TRY(model_by_rule(&priors, rule.count, err));
    scast_status status = ask_priors(&rule.choices, priors, rule.count, err);
    model_free(priors);
    TRY(status);
    return results_add(results, s, rule, NULL, err);
}

scast_status results_add_rules(struct study_results *results, struct study *s, scast_error *err)
{
    struct grid grid;
    TRY(grid_build(&grid, s->set, err));
    for (size_t i = 0; i < grid.counts.length; i++) {
        struct study_result fixed = {.kind = RESULT_FIXED, .count = (uint32_t)grid.counts.value[i]};
        TRY(add_rule(results, s, phrase_of("fixed-%u", fixed.count).text, fixed, err));
    }
    for (size_t i = 0; i < PUBLISHED_RULES; i++) {
        const struct published_rule *r = &RULES_OF_THUMB[i];
        struct study_result rule = {
            .kind = RESULT_RULE, .published = r, .steps = r->steps.count ? &r->steps : NULL};
        TRY(add_rule(results, s, r->name, rule, err));
    }
    if (s->set->platform->resource == RESOURCE_TARGETS)
        TRY(add_no_model(results, s, err));
    const struct layout *own = &s->options.site_default;
    struct study_result site = {.kind = RESULT_SITE, .steps = is_progressive(own) ? own : NULL};
    if (own->count > 0)
        TRY(add_rule(results, s, "site-default", site, err));
    return add_rule(results, s, "oracle", (struct study_result){.kind = RESULT_ORACLE}, err);
}

/* Rules may be scored on different patterns, so they rank by their lead on their own. */
static bool is_better(const struct study_result *a, const struct study_result *b)
{
    if (!b)
        return true;
    double gap = b->versus.more_loss.mean - a->versus.more_loss.mean;
    return gap < -1e-9 || (gap < 1e-9 && a->versus.more_count.mean > b->versus.more_count.mean);
}

scast_status rivals_find(struct rivals *out, struct study_results *results,
                         const struct choice_table *own, scast_error *err)
{
    *out = (struct rivals){0};
    struct study_result *end = results->of + results->count;
    size_t most_patterns = 0;
    for (const struct study_result *r = results->of; r < end; r++)
        if (r->kind == RESULT_FIXED)
            most_patterns = size_max(most_patterns, r->scores.patterns);
    for (struct study_result *r = results->of; r < end; r++) {
        TRY(choices_compare(&r->versus, own, &r->choices, err));
        if (r->kind == RESULT_MODEL || r->kind == RESULT_ORACLE ||
            !is_known(r->versus.more_loss.mean))
            continue;
        if (r->kind == RESULT_SITE)
            out->site = r;
        /* Among so many rules, one would win on a few patterns by chance. */
        if (2 * r->scores.patterns < most_patterns) {
            out->untested++;
            continue;
        }
        if (is_better(r, out->best))
            out->best = r;
        if (r->kind == RESULT_FIXED && is_better(r, out->fastest_fixed))
            out->fastest_fixed = r;
        if (!(r->versus.more_loss.high < 0) && is_better(r, out->unbeaten))
            out->unbeaten = r;
    }
    return SCAST_OK;
}

scast_status study_scorecard(struct study *s, scast_error *err)
{
    TRY(results_add_base(&s->scorecard, s, s->model_count, SIZE_MAX, "", err));
    TRY(results_add_rules(&s->scorecard, s, err));
    if (s->set->platform->resource != RESOURCE_TARGETS)
        omit_part(s, PART_SCORECARD, "no-model", "it advises on storage targets only");
    if (s->options.site_default.count == 0)
        omit_part(s, PART_SCORECARD, "site-default",
                  "it is not known; give it with --current, or in stripecast.conf");
    return rivals_find(&s->rivals, &s->scorecard, &s->base->choices, err);
}
