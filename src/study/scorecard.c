#include "study/scorecard.h"

#include "base/parallel.h"
#include "study/parts.h"

static uint32_t all_targets(const struct study *s)
{
    uint32_t most = 1;
    for (const struct curve *c = s->set->curves; c < s->set->curves + s->set->count; c++)
        most = (uint32_t)size_max(most, c->points[c->length - 1].striping.count);
    return s->options.all_targets ? s->options.all_targets : most;
}

/* Returns false if some pattern lacks a feature that the rule needs. */
static bool apply_rule(const struct study_result *result, const struct study *s)
{
    const struct splits *splits = result->choices.splits;
    const struct published_rule *rule = result->published;
    const struct component *site = s->options.site_default.components;

    uint32_t all = all_targets(s);
    for (size_t i = 0; i < splits->scored_count; i++) {
        const struct curve *curve = scored_curve(splits, i);
        struct striping striping = {result->count, 0};
        if (result->steps) {
            if (!is_known(pattern_file_size(&curve->pattern)))
                return false;
            choices_set(&result->choices, i, choice_of_progressive(curve, result->steps, all));
            continue;
        }
        if (result->kind == RESULT_ORACLE)
            striping = curve_best(curve, result->choices.tolerance)->striping;
        if (result->kind == RESULT_SITE)
            striping = site->striping;
        if (rule && !rule_count(&striping.count, rule, &curve->pattern, all))
            return false;
        choices_set(&result->choices, i, choice_of_striping(curve, striping));
    }
    return true;
}

scast_status rule_on_splits(struct study_result *out, struct study *s,
                            const struct study_result *rule, const struct splits *splits,
                            scast_error *err)
{
    *out = *rule;
    TRY(choices_new(&out->choices, &s->arena, splits, SIZE_MAX, s->options.training.tolerance,
                    err));
    if (!apply_rule(out, s))
        out->choices.repeats = 0;
    return SCAST_OK;
}

static scast_status add_rule(struct study *s, struct study_result rule, scast_error *err)
{
    struct study_result tried;
    TRY(rule_on_splits(&tried, s, &rule, &s->splits, err));
    if (tried.choices.repeats > 0)
        return results_add(&s->scorecard, tried, err);
    omit_part(s, PART_SCORECARD, rule.name.text, "it needs %s for every pattern",
              rule.published ? rule.published->needs : FILE_SIZE_NEEDS);
    return SCAST_OK;
}

static scast_status add_rules(struct study *s, const struct grid *grid, scast_error *err)
{
    for (size_t i = 0; i < grid->counts.length; i++) {
        uint32_t count = (uint32_t)grid->counts.value[i];
        TRY(add_rule(
            s, (struct study_result){phrase_of("fixed-%u", count), RESULT_FIXED, .count = count},
            err));
    }
    for (const struct published_rule *r = RULES_OF_THUMB; r < RULES_OF_THUMB + PUBLISHED_RULES; r++)
        TRY(add_rule(s,
                     (struct study_result){phrase_of("%s", r->name), RESULT_RULE, .published = r,
                                           .steps = r->count ? NULL : &r->steps},
                     err));
    const struct layout *own = &s->options.site_default;
    if (own->count > 0)
        TRY(add_rule(s,
                     (struct study_result){phrase_of("site-default"), RESULT_SITE,
                                           .steps = is_progressive(own) ? own : NULL},
                     err));
    else
        omit_part(s, PART_SCORECARD, "site-default",
                  "it is not known; give it with --current, or in stripecast.conf");
    return add_rule(s, (struct study_result){.name = phrase_of("oracle"), .kind = RESULT_ORACLE},
                    err);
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
    struct grid grid;
    struct study_results *card = &s->scorecard;
    TRY(grid_build(&grid, s->set, err));
    TRY(results_new(card, s, s->model_count + grid.counts.length + PUBLISHED_RULES + 2, err));
    TRY(results_add_base(card, s, s->model_count, SIZE_MAX, "", err));
    TRY(add_rules(s, &grid, err));
    /* The best rule is picked with hindsight, which favours it over the model. */
    for (const struct study_result *r = card->of + s->model_count; r + 1 < card->of + card->count;
         r++) {
        if (!s->with_best_rule.rule || is_better(r, s->with_best_rule.rule))
            s->with_best_rule.rule = r;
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
        if (defaults.progressive.count > 0 && is_known(pattern_file_size(&curve->pattern)))
            *choice_at(&scoring->choices[PROGRESSIVE], split, i) =
                choice_of_progressive(curve, &defaults.progressive, MAX_COUNT);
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
    struct study_results *results = &s->default_scores;
    TRY(results_new(results, s, KINDS + 1, err));
    for (size_t kind = 0; kind < KINDS; kind++) {
        if (kind == PROGRESSIVE && s->defaults->progressive.count == 0) {
            omit_part(s, PART_DEFAULTS, names[kind], "%s",
                      s->set->platform->resource == RESOURCE_TARGETS
                          ? "it needs totaldata, filestrategy and procs for every pattern"
                          : "the table counts I/O nodes, which no layout sets");
            continue;
        }
        struct study_result result = {.name = phrase_of("%s", names[kind]),
                                      .kind = kinds[kind],
                                      .steps =
                                          kind == PROGRESSIVE ? &s->defaults->progressive : NULL,
                                      .choices = scoring.choices[kind]};
        TRY(results_add(results, result, err));
        TRY(choices_difference(&results->of[results->count - 1].extra_loss, &result.choices,
                               &s->base->choices, METRIC_BDW_LOST, err));
    }
    return results_add_base(results, s, 1, repeats, "", err);
}
