#include "study/scorecard.h"

#include "base/parallel.h"
#include "study/parts.h"

_Static_assert(ALGORITHM_COUNT + MAX_GRID_COUNTS + PUBLISHED_RULES + 2 <= MAX_RESULTS,
               "a scorecard must fit");

static uint32_t all_targets(const struct study *s)
{
    uint32_t most = 1;
    for (const struct curve *c = s->set->curves; c < s->set->curves + s->set->count; c++)
        most = (uint32_t)size_max(most, c->points[c->length - 1].striping.count);
    return s->options.all_targets ? s->options.all_targets : most;
}

/* No choice is made if the pattern lacks a feature that the rule needs. */
static struct test_choice choice_of_rule(const struct study_result *rule, const struct curve *curve,
                                         const struct study *s, uint32_t all)
{
    if (rule->steps)
        return choice_of_progressive(curve, rule->steps, all);
    struct striping striping = {rule->count, 0};
    if (rule->kind == RESULT_ORACLE)
        striping = curve_best(curve, s->options.training.tolerance)->striping;
    if (rule->kind == RESULT_SITE)
        striping = s->options.site_default.components->striping;
    if (striping.count == EVERY_TARGET)
        striping.count = all;
    if (rule->published && !rule_count(&striping.count, rule->published, &curve->pattern, all))
        return (struct test_choice){0};
    return choice_of_striping(curve, striping);
}

scast_status rule_on_splits(struct study_result *rule, struct study *s, const struct splits *splits,
                            scast_error *err)
{
    TRY(choices_new(&rule->choices, &s->arena, splits, SIZE_MAX, s->options.training.tolerance,
                    err));
    uint32_t all = all_targets(s);
    for (size_t i = 0; i < splits->scored_count && rule->choices.repeats > 0; i++) {
        struct test_choice choice = choice_of_rule(rule, scored_curve(splits, i), s, all);
        choices_set(&rule->choices, i, choice);
        if (!choice.is_made)
            rule->choices.repeats = 0;
    }
    return SCAST_OK;
}

static scast_status add_rule(struct study *s, const char *name, struct study_result rule,
                             scast_error *err)
{
    rule.name = phrase_of("%s", name);
    TRY(rule_on_splits(&rule, s, &s->splits, err));
    if (rule.choices.repeats > 0)
        return results_add(&s->scorecard, s, rule, NULL, err);
    omit_part(s, PART_SCORECARD, name, "it needs %s for every pattern",
              rule.published ? rule.published->needs : FILE_SIZE_NEEDS);
    return SCAST_OK;
}

static scast_status add_rules(struct study *s, scast_error *err)
{
    struct grid grid;
    TRY(grid_build(&grid, s->set, err));
    for (size_t i = 0; i < grid.counts.length; i++) {
        struct study_result fixed = {.kind = RESULT_FIXED, .count = (uint32_t)grid.counts.value[i]};
        TRY(add_rule(s, phrase_of("fixed-%u", fixed.count).text, fixed, err));
    }
    for (size_t i = 0; i < PUBLISHED_RULES; i++) {
        const struct published_rule *r = &RULES_OF_THUMB[i];
        struct study_result rule = {
            .kind = RESULT_RULE, .published = r, .steps = r->steps.count ? &r->steps : NULL};
        TRY(add_rule(s, r->name, rule, err));
    }
    const struct layout *own = &s->options.site_default;
    struct study_result site = {.kind = RESULT_SITE, .steps = is_progressive(own) ? own : NULL};
    if (own->count > 0)
        TRY(add_rule(s, "site-default", site, err));
    else
        omit_part(s, PART_SCORECARD, "site-default",
                  "it is not known; give it with --current, or in stripecast.conf");
    return add_rule(s, "oracle", (struct study_result){.kind = RESULT_ORACLE}, err);
}

static scast_status compare_with_rule(struct rule_comparison *comparison, const struct study *s,
                                      scast_error *err)
{
    if (!comparison->rule)
        return SCAST_OK;
    const struct choice_table *model = &s->base->choices;
    TRY(choices_difference(&comparison->loss, model, &comparison->rule->choices, METRIC_BDW_LOST,
                           err));
    return choices_difference(&comparison->count, model, &comparison->rule->choices,
                              METRIC_MEAN_COUNT, err);
}

static bool is_better(const struct study_result *a, const struct study_result *b)
{
    double gap = mean_loss(a) - mean_loss(b);
    return gap < -1e-9 || (gap < 1e-9 && mean_count(a) < mean_count(b));
}

scast_status study_scorecard(struct study *s, scast_error *err)
{
    struct study_results *card = &s->scorecard;
    TRY(results_add_base(card, s, s->model_count, SIZE_MAX, "", err));
    TRY(add_rules(s, err));
    /* The best rule is picked with hindsight, which favours it over the model. */
    for (const struct study_result *r = card->of + s->model_count; r + 1 < card->of + card->count;
         r++) {
        if (!s->with_best_rule.rule || is_better(r, s->with_best_rule.rule))
            s->with_best_rule.rule = r;
        if (r->kind == RESULT_FIXED &&
            (!s->fastest_fixed || mean_loss(r) < mean_loss(s->fastest_fixed)))
            s->fastest_fixed = r;
        if (r->kind == RESULT_SITE)
            s->with_site.rule = r;
    }
    TRY(compare_with_rule(&s->with_best_rule, s, err));
    return compare_with_rule(&s->with_site, s, err);
}

enum { SINGLE, PROGRESSIVE, GUIDE, KINDS };

struct default_scoring {
    const struct study *study;
    struct choice_table choices[KINDS];
};

static scast_status try_split(void *context, size_t split, size_t worker, scast_error *err)
{
    (void)worker;
    const struct default_scoring *scoring = context;
    const struct study *s = scoring->study;
    if (!s->base->models[split])
        return SCAST_OK;
    struct defaults defaults;
    TRY(defaults_design(&defaults, s->base->models[split], s->options.max_count, err));
    for (size_t i = 0; i < s->splits.scored_count; i++) {
        const struct curve *curve = scored_curve(&s->splits, i);
        if (!split_tests(&s->splits, split, i))
            continue;
        *choice_at(&scoring->choices[SINGLE], split, i) =
            choice_of_striping(curve, defaults.single);
        *choice_at(&scoring->choices[GUIDE], split, i) =
            choice_of_striping(curve, guide_find(&defaults, &curve->pattern)->striping);
        if (defaults.progressive.count > 0)
            *choice_at(&scoring->choices[PROGRESSIVE], split, i) =
                choice_of_progressive(curve, &defaults.progressive, EVERY_TARGET);
    }
    return SCAST_OK;
}

static scast_status design_on_all(struct study *s, scast_error *err)
{
    s->defaults = ARENA_NEW(&s->arena, struct defaults, 1);
    TRY_MEMORY(s->defaults, err);
    struct train_options options = s->options.training;
    options.algorithm = ALGORITHM_CURVE;
    struct model *model = NULL;
    TRY(model_fit(&model, s->set, &options, err));
    scast_status status = defaults_design(s->defaults, model, s->options.max_count, err);
    model_free(model);
    return status;
}

scast_status study_defaults(struct study *s, scast_error *err)
{
    static const char *const names[KINDS] = {"single", "progressive", "guide"};
    static const enum result_kind kinds[KINDS] = {RESULT_SINGLE, RESULT_PROGRESSIVE, RESULT_GUIDE};
    if (!has_curve_model(s, PART_DEFAULTS))
        return SCAST_OK;
    TRY(design_on_all(s, err));
    struct default_scoring scoring = {.study = s};
    size_t repeats = s->base->kept / s->splits.folds;
    for (size_t kind = 0; kind < KINDS; kind++)
        TRY(choices_new(&scoring.choices[kind], &s->arena, &s->splits, repeats,
                        s->options.training.tolerance, err));
    TRY(parallel_for(s->base->kept, s->options.training.threads, try_split, &scoring, err));
    for (size_t kind = 0; kind < KINDS; kind++) {
        if (kind == PROGRESSIVE && s->defaults->progressive.count == 0) {
            omit_part(s, PART_DEFAULTS, names[kind], "%s",
                      s->set->platform->resource == RESOURCE_TARGETS
                          ? "it needs " FILE_SIZE_NEEDS " for every pattern"
                          : "the table counts I/O nodes, which no layout sets");
            continue;
        }
        struct study_result result = {.name = phrase_of("%s", names[kind]),
                                      .kind = kinds[kind],
                                      .choices = scoring.choices[kind]};
        result.steps = kind == PROGRESSIVE ? &s->defaults->progressive : NULL;
        TRY(results_add(&s->default_scores, s, result, &s->base->choices, err));
    }
    return results_add_base(&s->default_scores, s, 1, repeats, "", err);
}
