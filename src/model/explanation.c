#include "model/explanation.h"

#include <stdlib.h>

#include "base/random.h"
#include "model/regret.h"

/* A question with features left out costs many times as much to answer. */
enum { WALKS = 128, WALKS_IF_OPEN = 24, MAX_VALUES_TRIED = 64 };

struct inquiry {
    const struct model *model;
    const struct question *question;
    double tolerance;
    size_t feature_count; /* those that the job gives, and that vary in the measurements */
    size_t features[MAX_FEATURES];
    bool is_open;
};

static scast_status answer(struct striping *out, const struct inquiry *q, struct pattern pattern,
                           scast_error *err)
{
    struct question question = *q->question;
    question.pattern = pattern;
    struct arena arena = {0};
    struct regret_table w;
    scast_status status = regret_table_make(&w, &arena, q->model, &question, q->tolerance, err);
    if (status == SCAST_OK)
        *out = w.stripings[regret_table_choose(&w, 0, w.layout_count, MAX_FEATURES, NAN)];
    arena_free(&arena);
    return status;
}

/* From a measured pattern to the job, a feature at a time. Each is credited with its step. */
static scast_status walk(struct explanation *sums, const struct inquiry *q,
                         const struct pattern *start, const uint32_t *order, scast_error *err)
{
    const struct pattern *job = &q->question->pattern;
    struct pattern here = *job;
    for (size_t i = 0; i < q->feature_count; i++)
        here = pattern_with(here, q->features[i], start->value[q->features[i]]);
    struct striping before;
    TRY(answer(&before, q, here, err));
    sums->usual_count += before.count;
    for (size_t i = 0; i < q->feature_count; i++) {
        size_t feature = q->features[order[i]];
        struct striping after;
        here = i + 1 < q->feature_count ? pattern_with(here, feature, job->value[feature]) : *job;
        TRY(answer(&after, q, here, err));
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

/* Shapley values, estimated from walks in random order and their reverses. */
static scast_status weigh_features(struct explanation *out, const struct inquiry *q,
                                   scast_error *err)
{
    const struct evidence *evidence = &q->model->evidence;
    size_t starts = q->is_open ? WALKS_IF_OPEN : WALKS;
    if (evidence->count < starts)
        starts -= starts % evidence->count;
    uint32_t shuffled[MAX_EVIDENCE_CURVES];
    struct random random = random_stream(0, 0);
    random_order(&random, shuffled, evidence->count);
    for (size_t s = 0; s < starts; s++) {
        const struct pattern *start = &evidence->curves[shuffled[s % evidence->count]].pattern;
        uint32_t order[MAX_FEATURES];
        uint32_t reverse[MAX_FEATURES];
        random_order(&random, order, q->feature_count);
        for (size_t i = 0; i < q->feature_count; i++)
            reverse[i] = order[q->feature_count - 1 - i];
        TRY(walk(out, q, start, order, err));
        TRY(walk(out, q, start, reverse, err));
    }
    out->usual_count /= (double)(2 * starts);
    out->influence_count = q->feature_count;
    for (size_t i = 0; i < q->feature_count; i++)
        out->influences[i] =
            (struct influence){q->features[i], out->influences[i].counts / (double)(2 * starts)};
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

/* It keeps to jobs that are possible, and no further outside the measurements than this one. */
static scast_status find_turn(struct explanation *out, const struct inquiry *q, size_t feature,
                              int direction, uint32_t advised, scast_error *err)
{
    const struct model *model = q->model;
    const struct pattern *job = &q->question->pattern;
    size_t outliers = domain_check(NULL, &model->domain, q->question->schema, job);
    struct pattern other = *job;
    double *value = &other.value[feature];
    for (size_t tried = 0; tried < MAX_VALUES_TRIED; tried++) {
        *value = next_value(model, feature, *value, direction);
        if (!is_known(*value))
            break;
        if (pattern_check(&other, NULL) != SCAST_OK ||
            domain_check(NULL, &model->domain, q->question->schema, &other) > outliers)
            continue;
        struct striping striping;
        TRY(answer(&striping, q, other, err));
        if (striping.count == advised)
            continue;
        double distance = distance_between(model, feature, job->value[feature], *value);
        size_t at = out->turn_count++;
        for (; at > 0 && out->turns[at - 1].distance > distance; at--)
            out->turns[at] = out->turns[at - 1];
        out->turns[at] = (struct turning_point){feature, *value, striping, distance};
        break;
    }
    return SCAST_OK;
}

scast_status explain(struct explanation *out, const struct model *model,
                     const struct question *question, double tolerance, uint32_t advised,
                     scast_error *err)
{
    *out = (struct explanation){0};
    struct inquiry q = {model, question, tolerance};
    for (size_t f = 0; f < MAX_FEATURES; f++) {
        bool is_given = is_known(question->pattern.value[f]);
        if (domain_varies(&model->domain, f) && is_given)
            q.features[q.feature_count++] = f;
        q.is_open |= domain_varies(&model->domain, f) && !is_given;
    }
    TRY(weigh_features(out, &q, err));
    for (size_t i = 0; i < out->influence_count; i++)
        for (int direction = -1; direction <= 1; direction += 2)
            TRY(find_turn(out, &q, out->influences[i].feature, direction, advised, err));
    return SCAST_OK;
}
