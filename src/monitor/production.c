#include "monitor/production.h"

#include <stdlib.h>
#include <string.h>

#include "model/regret.h"
#include "monitor/daily_series.h"
#include "monitor/production_compare.h"

/* A level counts for a third once it is this much older than the newest run, and a comparison once
 * it is that much. */
static const double LEVEL_SECONDS = 14 * DAY_SECONDS;
static const double SHAPE_SECONDS = 365 * DAY_SECONDS;

/* Of a calibration's bandwidth: a candidate may lose this much more and still be no worse. */
static const double LOSS_SLACK = 0.002;

scast_status production_check_model(const struct model *model, scast_error *err)
{
    const char *why = !model_has_curves(model)       ? "a classifier knows no bandwidths"
                      : model->platform.runtime_only ? "the measurements have only run times"
                      : model->platform.resource != RESOURCE_TARGETS
                          ? "the measurements count I/O nodes"
                          : NULL;
    return why ? FAIL(err, SCAST_EINPUT, "finished jobs cannot teach this model: %s", why)
               : SCAST_OK;
}

/* The pattern under the model's schema. A feature or a level that this lacks is left open. */
static struct pattern pattern_for(const struct model *model, const struct pattern *given,
                                  const struct schema *schema)
{
    struct pattern pattern = pattern_unknown();
    for (size_t f = 0; f < model->platform.schema.count; f++) {
        const struct feature_type *type = &model->platform.schema.features[f];
        int from = f < STANDARD_FEATURES ? (int)f : schema_find(schema, type->name);
        if (from < 0 || schema->features[from].kind != type->kind || !is_known(given->value[from]))
            continue;
        if (type->kind != KIND_CATEGORY)
            pattern.value[f] = given->value[from];
        for (size_t level = 0; level < type->level_count; level++)
            if (strcmp(type->levels[level],
                       schema->features[from].levels[(size_t)given->value[from]]) == 0)
                pattern.value[f] = (double)level;
    }
    return pattern;
}

/* Sets what the model expects of a lesson. A comparison needs `doubt`, for the variance of that. */
static scast_status expect(struct lesson *o, double *doubt, const struct model *model,
                           uint64_t stripe_size, scast_error *err)
{
    struct question question = question_for(model);
    question.pattern = o->pattern;
    question.counts = &o->count;
    question.count_count = 1;
    question.stripe_size = model_varies_stripe_size(model) && stripe_size
                               ? stripe_size
                               : model_stripe_sizes(model)->value[0];
    struct striping more = {o->count, question.stripe_size};
    struct striping fewer = {o->lesser_count, question.stripe_size};
    struct arena arena = {0};
    struct regret_table table;
    scast_status status =
        regret_table_make(&table, &arena, model, &question, model->options.tolerance, err);
    if (status == SCAST_OK)
        o->expected = log(regret_table_point(&table, more).mib_s);
    if (status == SCAST_OK && doubt) {
        o->expected -= log(regret_table_point(&table, fewer).mib_s);
        *doubt = pow(log(regret_table_ratio_spread(&table, more, fewer)) / NORMAL_80, 2);
    }
    arena_free(&arena);
    return status;
}

/* A lesson that may be kept. */
struct candidate {
    const struct run_series *series, *lesser; /* the latter only of a comparison */
    struct count_comparison comparison;
    size_t rank; /* within its application */
};

static int by_rank(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    double newer = b->series->latest->time - a->series->latest->time;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return newer != 0 ? (newer > 0 ? 1 : -1) : (a->series > b->series) - (a->series < b->series);
}

static int by_series(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    return (a->series > b->series) - (a->series < b->series);
}

static int by_application_and_rank(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    return a->series->application == b->series->application ? by_rank(a, b) : by_series(a, b);
}

/* Every application's newest comes before any one's second. Returns how many are kept. */
static size_t keep_fairly(struct candidate *list, size_t count)
{
    qsort(list, count, sizeof *list, by_application_and_rank);
    for (size_t i = 0; i < count; i++)
        list[i].rank = i > 0 && list[i - 1].series->application == list[i].series->application
                           ? list[i - 1].rank + 1
                           : 0;
    qsort(list, count, sizeof *list, by_rank);
    count = size_min(count, MAX_LESSONS);
    qsort(list, count, sizeof *list, by_series);
    return count;
}

static struct lesson lesson_of(const struct model *model, const struct run_series *series,
                               const struct production_runs *runs)
{
    return (struct lesson){.pattern = pattern_for(model, &series->pattern, &runs->schema),
                           .application = series->application,
                           .count = series->striping.count};
}

/* Each count is compared with the next smaller one that shows something. */
static scast_status find_comparisons(struct lessons *out, struct candidate *list,
                                     const struct model *model, const struct production_runs *runs,
                                     scast_error *err)
{
    size_t count = 0;
    for (const struct run_series *s = runs->series; s < runs->series + runs->count; s++)
        for (const struct run_series *lesser = s;
             lesser > runs->series && lesser[-1].kind == s->kind;) {
            list[count] = (struct candidate){.series = s, .lesser = --lesser};
            if (series_compare(&list[count].comparison, lesser, s, runs)) {
                count++;
                break;
            }
        }
    out->count = keep_fairly(list, count);
    for (size_t i = 0; i < out->count; i++) {
        const struct candidate *c = &list[i];
        struct lesson *o = &out->items[i];
        double age = runs->newest - smaller(c->series->latest->time, c->lesser->latest->time);
        double doubt = 0;
        *o = lesson_of(model, c->series, runs);
        o->lesser_count = c->lesser->striping.count;
        o->seen = c->comparison.gain;
        TRY(expect(o, &doubt, model, c->series->striping.stripe_size, err));
        o->weight = exp(-age / SHAPE_SECONDS) * doubt / c->comparison.variance;
    }
    return SCAST_OK;
}

static scast_status find_levels(struct production *out, struct candidate *list,
                                const struct model *model, const struct production_runs *runs,
                                scast_error *err)
{
    for (size_t i = 0; i < runs->count; i++)
        list[i] = (struct candidate){.series = &runs->series[i]};
    out->levels.count = keep_fairly(list, runs->count);
    for (size_t i = 0; i < out->levels.count; i++) {
        const struct run_series *s = list[i].series;
        struct lesson *o = &out->levels.items[i];
        size_t recent = 1;
        while (recent < s->latest_count && s->latest->time - s->latest[recent].time < LEVEL_SECONDS)
            recent++;
        *o = lesson_of(model, s, runs);
        o->seen = median_speed(s->latest, recent);
        /* The floor lets the old runs of an operation speak where it has no new ones. */
        o->weight = larger(exp((s->latest->time - runs->newest) / LEVEL_SECONDS), 1e-6) *
                    (double)recent / ((double)recent + 1);
        TRY(expect(o, NULL, model, s->striping.stripe_size, err));
    }
    return SCAST_OK;
}

/* What the comparisons explain of a level must not be added twice. */
static void take_out_shapes(struct model *model)
{
    struct lessons *levels = &model->production.levels;
    for (struct lesson *o = levels->items; o < levels->items + levels->count; o++) {
        struct curve_prediction prediction;
        predict_curve(&prediction, model, &o->pattern, 0);
        o->seen -= production_shape_at(&prediction.of_jobs, o->count);
    }
}

scast_status production_teach(struct model *model, const struct production_runs *runs,
                              scast_error *err)
{
    TRY(production_check_model(model, err));
    model->production = (struct production){0};
    if (runs->count == 0)
        return SCAST_OK;
    struct production taught = {
        .runs = size_min(runs->runs, UINT32_MAX),
        .newest = runs->newest,
        .levels.items = ARENA_NEW(&model->arena, struct lesson, MAX_LESSONS),
        .comparisons.items = ARENA_NEW(&model->arena, struct lesson, MAX_LESSONS)};
    TRY_MEMORY(!model->arena.failed, err);
    for (size_t i = 0; i < runs->count; i++)
        taught.applications += runs->series[i].rank == 0;
    struct candidate *list = calloc(runs->count + 1, sizeof *list);
    TRY_MEMORY(list, err);
    scast_status status = find_comparisons(&taught.comparisons, list, model, runs, err);
    if (status == SCAST_OK)
        status = find_levels(&taught, list, model, runs, err);
    free(list);
    TRY(status);
    model->production = taught;
    const struct backbone *rule = model_is_rule(model) ? &model->backbone : NULL;
    production_settle(&model->production, rule);
    take_out_shapes(model);
    production_settle(&model->production, rule);
    return SCAST_OK;
}

/* The model's mean error on the series of one application, each of which counts alike. */
static scast_status error_on(double *out, const struct model *model,
                             const struct run_series *series, size_t count,
                             const struct production_runs *runs, scast_error *err)
{
    enum { MAX_SCORED_SERIES = 32 };
    *out = 0;
    for (const struct run_series *s = series; s < series + count; s++) {
        if (s->rank >= MAX_SCORED_SERIES)
            continue;
        struct lesson o = lesson_of(model, s, runs);
        TRY(expect(&o, NULL, model, s->striping.stripe_size, err));
        for (size_t i = 0; i < s->sample_count; i++)
            *out += fabs(s->samples[i].value - o.expected) /
                    (double)(s->sample_count * size_min(count, MAX_SCORED_SERIES));
    }
    return SCAST_OK;
}

/* The mean share of the best count's bandwidth that the model's choices lose. The curves are those
 * of `measured`. */
static scast_status loss_on(double *out, const struct model *model, const struct model *measured,
                            scast_error *err)
{
    struct curve_set set = model_measured_curves(measured);
    size_t sweeps = curves_count_sweeps(&set);
    *out = sweeps ? 0 : NAN;
    for (const struct curve *curve = set.curves; curve < set.curves + set.count; curve++) {
        if (!curve_is_sweep(curve))
            continue;
        struct question question = question_for(model);
        question.pattern = pattern_for(model, &curve->pattern, &measured->platform.schema);
        question.within = curve;
        struct arena arena = {0};
        struct advice advice;
        scast_status status = advise(&advice, &arena, model, &question, err);
        if (status == SCAST_OK)
            *out += larger(1 - curve_nearest(curve, advice.chosen->striping)->mib_s /
                                   curve_best(curve, measured->options.tolerance)->mib_s,
                           0) /
                    (double)sweeps;
        arena_free(&arena);
        TRY(status);
    }
    return SCAST_OK;
}

static scast_status score_runs(struct model_contest *out, double *leads,
                               const struct model *present, const struct model *candidate,
                               const struct production_runs *recent, scast_error *err)
{
    for (size_t first = 0, end = 0; first < recent->count; first = end) {
        const struct run_series *series = &recent->series[first];
        while (end < recent->count && recent->series[end].application == series->application)
            end++;
        double before;
        double after;
        TRY(error_on(&before, present, series, end - first, recent, err));
        TRY(error_on(&after, candidate, series, end - first, recent, err));
        out->present_error += before;
        out->candidate_error += after;
        leads[out->applications++] = before - after;
    }
    out->present_error /= (double)out->applications;
    out->candidate_error /= (double)out->applications;
    out->lead = out->applications ? estimate_signed_mean(leads, out->applications)
                                  : (struct estimate){NAN, NAN, NAN};
    return SCAST_OK;
}

scast_status production_contest(struct model_contest *out, const struct model *present,
                                const struct model *candidate, const struct production_runs *recent,
                                scast_error *err)
{
    *out = (struct model_contest){.runs = recent->runs};
    double *leads = calloc(recent->count + 1, sizeof *leads);
    TRY_MEMORY(leads, err);
    scast_status status = score_runs(out, leads, present, candidate, recent, err);
    free(leads);
    TRY(status);
    TRY(loss_on(&out->present_loss, present, candidate, err));
    TRY(loss_on(&out->candidate_loss, candidate, candidate, err));
    out->is_better = out->lead.low > 0;
    out->is_no_worse = !(out->candidate_loss > out->present_loss + LOSS_SLACK);
    return SCAST_OK;
}
