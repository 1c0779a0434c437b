#include "study/proposal.h"

#include "base/parallel.h"
#include "study/parts.h"
#include "study/scorecard.h"

enum { SINGLE, PROGRESSIVE, GUIDE, KINDS };

struct default_scoring {
    const struct study *study;
    struct default_terms terms;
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
    TRY(defaults_design(&defaults, s->base->models[split], &scoring->terms, err));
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

static scast_status design_on_all(struct study *s, const struct default_terms *terms,
                                  scast_error *err)
{
    struct train_options options = s->options.training;
    options.algorithm = ALGORITHM_CURVE;
    struct model *model = NULL;
    TRY(model_fit(&model, s->set, &options, err));
    scast_status status = defaults_design(&s->proposal->defaults, model, terms, err);
    model_free(model);
    return status;
}

static scast_status add_scores(struct study *s, const struct default_scoring *scoring,
                               scast_error *err)
{
    static const char *const names[KINDS] = {"single", "progressive", "guide"};
    static const enum result_kind kinds[KINDS] = {RESULT_SINGLE, RESULT_PROGRESSIVE, RESULT_GUIDE};
    struct proposed_defaults *p = s->proposal;
    for (size_t kind = 0; kind < KINDS; kind++) {
        if (kind == PROGRESSIVE && p->defaults.progressive.count == 0) {
            omit_part(s, PART_DEFAULTS, names[kind], "%s",
                      s->set->platform->resource == RESOURCE_TARGETS
                          ? "it needs " FILE_SIZE_NEEDS " for every pattern"
                          : "the table counts I/O nodes, which no layout sets");
            continue;
        }
        struct study_result result = {.name = phrase_of("%s", names[kind]),
                                      .kind = kinds[kind],
                                      .choices = scoring->choices[kind]};
        result.steps = kind == PROGRESSIVE ? &p->defaults.progressive : NULL;
        TRY(results_add(&p->scores, s, result, &s->base->choices, err));
    }
    struct study_result model = result_of_model(s->base, scoring->choices->tried, "");
    model.choices.weights = scoring->choices->weights;
    return results_add(&p->scores, s, model, NULL, err);
}

static scast_status compare_with_rules(struct study *s, const struct default_scoring *scoring,
                                       scast_error *err)
{
    struct proposed_defaults *p = s->proposal;
    p->rules.count = s->scorecard.count;
    p->rules.of = arena_copy(&s->arena, s->scorecard.of, p->rules.count, sizeof *p->rules.of);
    TRY_MEMORY(p->rules.of, err);
    TRY(rivals_find(&p->rivals, &p->rules, &scoring->choices[SINGLE], err));
    size_t to_set = p->defaults.progressive.count > 0 ? PROGRESSIVE : SINGLE;
    return s->rivals.site ? choices_compare(&p->with_site, &scoring->choices[to_set],
                                            &s->rivals.site->choices, err)
                          : SCAST_OK;
}

scast_status study_defaults(struct study *s, scast_error *err)
{
    if (!has_curve_model(s, PART_DEFAULTS))
        return SCAST_OK;
    const struct study_options *o = &s->options;
    s->proposal = ARENA_NEW(&s->arena, struct proposed_defaults, 1);
    double *weights = ARENA_NEW(&s->arena, double, s->set->count);
    TRY_MEMORY(!s->arena.failed, err);
    struct default_scoring scoring = {
        .study = s,
        .terms = {.max_count = o->max_count, .present = &o->site_default, .jobs = o->jobs}};
    TRY(design_on_all(s, &scoring.terms, err));
    if (o->jobs) {
        job_mix_weigh(weights, o->jobs, s->set);
        s->proposal->outside = job_mix_outside(o->jobs, &s->domain, &s->set->platform->schema);
    }
    for (size_t kind = 0; kind < KINDS; kind++) {
        TRY(choices_new(&scoring.choices[kind], &s->arena, &s->splits,
                        s->base->kept / s->splits.folds, o->training.tolerance, err));
        scoring.choices[kind].weights = o->jobs ? weights : NULL;
    }
    TRY(parallel_for(s->base->kept, o->training.threads, try_split, &scoring, err));
    TRY(add_scores(s, &scoring, err));
    return compare_with_rules(s, &scoring, err);
}
