#include "model/explanation.h"

#include <stdlib.h>

#include "base/random.h"
#include "model/regret.h"

/* A question with features left out costs many times as much to answer. */
enum { PERMUTATIONS = 128, PERMUTATIONS_IF_OPEN = 24, MAX_VALUES_TRIED = 64 };

struct explainer {
    const struct model *model;
    const struct question *question;
    double tolerance;
    size_t feature_count; /* those that the job gives, and that vary in the measurements */
    size_t features[MAX_FEATURES];
    bool is_open;
};

static scast_status advise_pattern(struct striping *out, const struct explainer *e,
                                   struct pattern pattern, scast_error *err)
{
    struct question question = *e->question;
    question.pattern = pattern;
    struct arena arena = {0};
    struct regret_table table;
    scast_status status = regret_table_make(&table, &arena, e->model, &question, e->tolerance, err);
    if (status == SCAST_OK)
        *out =
            table.stripings[regret_table_choose(&table, 0, table.layout_count, MAX_FEATURES, NAN)];
    arena_free(&arena);
    return status;
}

/* Changes a measured pattern into the job's, a feature at a time in the given order, and credits
 * each feature with the change of count that it causes. */
static scast_status add_permutation(struct explanation *sums, const struct explainer *e,
                                    const struct pattern *start, const uint32_t *order,
                                    scast_error *err)
{
    const struct pattern *job = &e->question->pattern;
    struct pattern here = *job;
    for (size_t i = 0; i < e->feature_count; i++)
        here = pattern_with(here, e->features[i], start->value[e->features[i]]);
    struct striping before;
    TRY(advise_pattern(&before, e, here, err));
    sums->usual_count += before.count;
    for (size_t i = 0; i < e->feature_count; i++) {
        size_t feature = e->features[order[i]];
        struct striping after;
        here = i + 1 < e->feature_count ? pattern_with(here, feature, job->value[feature]) : *job;
        TRY(advise_pattern(&after, e, here, err));
        sums->influences[order[i]].counts += (double)after.count - (double)before.count;
        before = after;
    }
    return SCAST_OK;
}

static int compare_influences(const void *left, const void *right)
{
    const struct influence *a = left;
    const struct influence *b = right;
    double gap = fabs(b->counts) - fabs(a->counts);
    return gap != 0 ? (gap > 0) - (gap < 0) : (a->feature > b->feature) - (a->feature < b->feature);
}

/* Shapley values, estimated from random permutations of the features and their reverses. */
static scast_status estimate_influences(struct explanation *out, const struct explainer *e,
                                        scast_error *err)
{
    const struct evidence *evidence = &e->model->evidence;
    size_t starts = e->is_open ? PERMUTATIONS_IF_OPEN : PERMUTATIONS;
    if (evidence->count < starts)
        starts -= starts % evidence->count;
    uint32_t shuffled[MAX_EVIDENCE_CURVES];
    struct random random = random_stream(0, 0);
    random_order(&random, shuffled, evidence->count);
    for (size_t s = 0; s < starts; s++) {
        const struct pattern *start = &evidence->curves[shuffled[s % evidence->count]].pattern;
        uint32_t order[MAX_FEATURES];
        uint32_t reverse[MAX_FEATURES];
        random_order(&random, order, e->feature_count);
        for (size_t i = 0; i < e->feature_count; i++)
            reverse[i] = order[e->feature_count - 1 - i];
        TRY(add_permutation(out, e, start, order, err));
        TRY(add_permutation(out, e, start, reverse, err));
    }
    out->usual_count /= (double)(2 * starts);
    out->influence_count = e->feature_count;
    for (size_t i = 0; i < e->feature_count; i++)
        out->influences[i] =
            (struct influence){e->features[i], out->influences[i].counts / (double)(2 * starts)};
    qsort(out->influences, out->influence_count, sizeof *out->influences, compare_influences);
    return SCAST_OK;
}

/* The next value beyond `from` that was measured, or a doubling if that is nearer. NaN if none. */
static double next_value(const struct model *model, size_t feature, double from, int direction)
{
    double next = NAN;
    for (size_t i = 0; i < model->evidence.count; i++) {
        double value = model->evidence.curves[i].pattern.value[feature];
        if ((value - from) * direction > 0 && !((value - next) * direction >= 0))
            next = value;
    }
    enum feature_kind kind = model->platform.schema.features[feature].kind;
    const struct extent *range = &model->domain.all[feature];
    double step = direction > 0 ? 2 * from : floor(from / 2);
    bool may_step = (kind == KIND_WHOLE || kind == KIND_SIZE) && step >= range->low &&
                    step <= range->high && (step - next) * direction < 0;
    return may_step ? step : next;
}

static double distance_between(const struct model *model, size_t feature, double from, double to)
{
    enum feature_kind kind = model->platform.schema.features[feature].kind;
    const struct extent *range = &model->domain.all[feature];
    if (kind == KIND_CATEGORY)
        return 1;
    if (from > 0 && to > 0)
        return fabs(log2(to / from));
    return fabs(to - from) / (range->high - range->low);
}

/* Moves one feature up or down until the count changes. It skips patterns that are impossible, or
 * that have more outliers than the job's. */
static scast_status find_turning_point(struct explanation *out, const struct explainer *e,
                                       size_t feature, int direction, uint32_t advised,
                                       scast_error *err)
{
    const struct model *model = e->model;
    const struct pattern *job = &e->question->pattern;
    size_t outliers = domain_check(NULL, &model->domain, e->question->schema, job);
    struct pattern other = *job;
    double *value = &other.value[feature];
    for (size_t tried = 0; tried < MAX_VALUES_TRIED; tried++) {
        *value = next_value(model, feature, *value, direction);
        if (!is_known(*value))
            break;
        if (pattern_check(&other, NULL) != SCAST_OK ||
            domain_check(NULL, &model->domain, e->question->schema, &other) > outliers)
            continue;
        struct striping striping;
        TRY(advise_pattern(&striping, e, other, err));
        if (striping.count == advised)
            continue;
        double distance = distance_between(model, feature, job->value[feature], *value);
        size_t at = out->turn_count++;
        for (; at > 0 && out->turns[at - 1].distance > distance; at--)
            out->turns[at] = out->turns[at - 1];
        out->turns[at] = (struct turning_point){
            .feature = feature, .value = *value, .striping = striping, .distance = distance};
        break;
    }
    return SCAST_OK;
}

scast_status explanation_make(struct explanation *out, const struct model *model,
                              const struct question *question, double tolerance, uint32_t advised,
                              scast_error *err)
{
    *out = (struct explanation){0};
    struct explainer e = {.model = model, .question = question, .tolerance = tolerance};
    for (size_t f = 0; f < MAX_FEATURES; f++) {
        bool is_given = is_known(question->pattern.value[f]);
        if (domain_varies(&model->domain, f) && is_given)
            e.features[e.feature_count++] = f;
        e.is_open |= domain_varies(&model->domain, f) && !is_given;
    }
    TRY(estimate_influences(out, &e, err));
    for (size_t i = 0; i < out->influence_count; i++)
        for (int direction = -1; direction <= 1; direction += 2)
            TRY(find_turning_point(out, &e, out->influences[i].feature, direction, advised, err));
    return SCAST_OK;
}
