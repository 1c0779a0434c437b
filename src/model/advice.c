#include "model/advice.h"

#include <stdlib.h>

#include "base/random.h"
#include "base/stats.h"
#include "base/units.h"
#include "model/regret.h"

const char *basis_name(enum basis basis)
{
    static const char *const names[] = {"measured", "predicted", "interpolated", "extrapolated",
                                        "rule"};
    return names[basis];
}

static size_t choose_among(const struct regret_table *table, size_t begin, size_t end)
{
    return regret_table_choose(table, begin, end, MAX_FEATURES, NAN);
}

/* Of the layouts of one count, the one with most bandwidth or votes. */
static size_t best_of_count(const struct regret_table *table, size_t begin, size_t end)
{
    if (!table->predictions || end - begin == 1)
        return choose_among(table, begin, end);
    size_t best = begin;
    double best_mib_s = 0;
    for (size_t j = begin; j < end; j++) {
        double mib_s = regret_table_point(table, table->stripings[j]).mib_s;
        if (mib_s > best_mib_s) {
            best_mib_s = mib_s;
            best = j;
        }
    }
    return best;
}

static scast_status list_points(struct advice *advice, struct arena *arena,
                                const struct regret_table *table, scast_error *err)
{
    advice->points = ARENA_NEW(arena, struct advice_point, table->layout_count);
    TRY_MEMORY(advice->points, err);
    size_t chosen = choose_among(table, 0, table->useful_layouts);
    advice->chosen = advice->points;
    for (size_t begin = 0, end = 0; begin < table->layout_count; begin = end) {
        while (end < table->layout_count &&
               table->stripings[end].count == table->stripings[begin].count)
            end++;
        size_t j = chosen >= begin && chosen < end ? chosen : best_of_count(table, begin, end);
        struct advice_point *point = &advice->points[advice->point_count++];
        *point = regret_table_point(table, table->stripings[j]);
        point->chance = 0;
        for (size_t g = 0; g < table->imputation_count; g++)
            point->chance +=
                table->imputations[g].weight * table->chance[g * table->layout_count + j];
        if (j == chosen)
            advice->chosen = point;
    }
    return SCAST_OK;
}

static void weigh_doubt(struct advice *advice, const struct regret_table *table)
{
    const struct advice_point *widest = &advice->points[advice->point_count - 1];
    while (widest > advice->chosen && widest->basis >= BASIS_EXTRAPOLATED)
        widest--;
    for (struct advice_point *p = advice->points; p < widest; p++)
        p->doubt = regret_table_ratio_doubt(table, p, widest);
}

static struct advice_point point_at_best_size(const struct regret_table *table,
                                              const struct model *model, struct striping wanted)
{
    struct striping stripings[MAX_GRID_SIZES];
    size_t count = stripings_of_count(stripings, &model->grid, wanted);
    struct advice_point best = regret_table_point(table, stripings[0]);
    for (size_t i = 1; i < count; i++) {
        struct advice_point point = regret_table_point(table, stripings[i]);
        if (point.mib_s > best.mib_s)
            best = point;
    }
    return best;
}

static void find_best_disallowed(struct advice *advice, const struct regret_table *table,
                                 const struct model *model, const struct question *question)
{
    const struct axis *counts = &model->grid.counts;
    double best_mib_s = advice->chosen->mib_s / (1 - advice->tolerance);
    for (size_t c = 0, p = 0; c < counts->length && !question->within; c++) {
        if (question->targets && counts->value[c] > question->targets)
            break;
        while (p < advice->point_count && advice->points[p].striping.count < counts->value[c])
            p++;
        if (p < advice->point_count && advice->points[p].striping.count == counts->value[c])
            continue;
        advice->is_restricted = true;
        struct advice_point point = point_at_best_size(
            table, model, (struct striping){(uint32_t)counts->value[c], question->stripe_size});
        if (point.mib_s > best_mib_s) {
            best_mib_s = point.mib_s;
            advice->barred = point;
            advice->has_barred = true;
        }
    }
}

static void compare_with_current(struct advice *advice, const struct regret_table *table,
                                 const struct model *model, const struct question *question)
{
    struct striping wanted = question->current;
    if (!wanted.stripe_size)
        wanted.stripe_size = question->stripe_size;
    advice->current_size_is_open = !wanted.stripe_size && model_varies_stripe_size(model);
    if (!wanted.stripe_size && wanted.count == advice->chosen->striping.count)
        wanted = advice->chosen->striping;
    advice->current = point_at_best_size(table, model, wanted);
    advice->has_current = true;
    advice->gain = advice->chosen->mib_s / advice->current.mib_s;
    double spread = table->predictions ? regret_table_ratio_spread(table, advice->chosen->striping,
                                                                   advice->current.striping)
                                       : 1;
    advice->gain_low = advice->gain / spread;
    advice->gain_high = advice->gain * spread;
}

/* The features that the question gives and the table lacks, where they could change the answer. */
static size_t find_unrecorded(struct outlier *out, const struct regret_table *table,
                              const struct model *model, const struct question *question)
{
    struct pattern assumed = pattern_unknown();
    assumed = backbone_complete(&assumed);
    bool matters = table->predictions && table->predictions->onward.trust < NEARLY_WHOLE_TRUST;
    const struct axis *counts = &model->grid.counts;
    bool is_small = question_useful_count(question, model) < counts->value[counts->length - 1];
    size_t count = 0;
    for (size_t f = 0; f < STANDARD_FEATURES; f++) {
        double value = question->pattern.value[f];
        bool decides = f == FEATURE_NODES || f == FEATURE_PROCS || f == FEATURE_FILESTRATEGY ||
                       (f == FEATURE_OPERATION && value == OPERATION_READ) ||
                       (f == FEATURE_TOTALDATA && is_small) ||
                       (matters && islessgreater(value, assumed.value[f]));
        const char *name = question->schema->features[f].name;
        if (is_known(value) && !domain_has(&model->domain, f) && decides)
            out[count++] = (struct outlier){
                name, phrase_of("%s is %s; the measurements do not record it", name,
                                feature_shown(question->schema, f, value).text)};
    }
    return count;
}

static scast_status find_outliers(struct advice *advice, struct arena *arena,
                                  const struct regret_table *table, const struct model *model,
                                  const struct question *question, scast_error *err)
{
    struct outlier *outliers = advice->outliers = ARENA_NEW(arena, struct outlier, MAX_OUTLIERS);
    TRY_MEMORY(outliers, err);
    size_t count = domain_check(outliers, &model->domain, question->schema, &question->pattern);
    count += find_unrecorded(outliers + count, table, model, question);
    const struct axis *counts = &model->grid.counts;
    const struct axis *sizes = &model->grid.sizes;
    struct striping striping = advice->chosen->striping;
    if (grid_stencil(&model->grid, (struct striping){striping.count, sizes->value[0]}).basis ==
        BASIS_EXTRAPOLATED)
        outliers[count++] = (struct outlier){
            "count", phrase_of("the count is %u; the measurements cover %u to %u", striping.count,
                               (unsigned)counts->value[counts->length > 1 && counts->value[0] == 0],
                               (unsigned)counts->value[counts->length - 1])};
    else if (advice->measured && curve_failed_at(advice->measured, striping.count))
        outliers[count++] =
            (struct outlier){"count", phrase_of("every run of this pattern at a count of %u failed",
                                                striping.count)};
    uint64_t largest = sizes->value[sizes->length - 1];
    if (striping.stripe_size < sizes->value[0] || striping.stripe_size > largest)
        outliers[count++] = (struct outlier){
            "stripe_size",
            phrase_of("stripe_size is %s; the measurements cover %s to %s",
                      size_shown((double)striping.stripe_size).text,
                      size_shown((double)sizes->value[0]).text, size_shown((double)largest).text)};
    advice->outlier_count = count;
    return SCAST_OK;
}

static scast_status answer_each_value(struct open_feature *open, struct arena *arena,
                                      const struct regret_table *table, struct striping advised,
                                      scast_error *err)
{
    double values[MAX_IMPUTATIONS];
    size_t count = 0;
    for (size_t g = 0; g < table->imputation_count; g++)
        if (is_known(table->imputations[g].pattern.value[open->feature]))
            values[count++] = table->imputations[g].pattern.value[open->feature];
    sort_doubles(values, count);
    open->answers = ARENA_NEW(arena, struct answer, count);
    TRY_MEMORY(open->answers, err);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && values[i] == values[i - 1])
            continue;
        size_t j = regret_table_choose(table, 0, table->useful_layouts, open->feature, values[i]);
        open->answers[open->answer_count++] = (struct answer){values[i], table->stripings[j]};
        open->matters |= striping_compare(&table->stripings[j], &advised) != 0;
    }
    return SCAST_OK;
}

size_t advice_nearest(const struct curve *out[NEAREST_SHOWN], const struct advice *advice,
                      const struct model *model)
{
    if (model_is_rule(model))
        return 0;
    float x[MAX_COLUMNS];
    struct neighbour nearest[NEAREST_SHOWN];
    encode_known_features(x, &model->encoder, &advice->pattern);
    size_t count = neighbours_find(nearest, NEAREST_SHOWN, &model->evidence.patterns, x);
    for (size_t i = 0; i < count; i++)
        out[i] = &model->evidence.curves[nearest[i].row];
    return count;
}

/* A question with features left out costs many times as much to answer. */
enum { PERMUTATIONS = 128, PERMUTATIONS_IF_OPEN = 24, MAX_VALUES_TRIED = 64 };

struct explainer {
    const struct model *model;
    const struct question *question;
    const struct advice *advice;
    size_t feature_count; /* those that the job gives, and that vary in the measurements */
    size_t features[MAX_FEATURES];
};

static scast_status advise_pattern(struct striping *out, const struct explainer *e,
                                   struct pattern pattern, scast_error *err)
{
    struct question question = *e->question;
    question.pattern = pattern;
    struct arena arena = {0};
    struct regret_table table;
    scast_status status =
        regret_table_make(&table, &arena, e->model, &question, e->advice->tolerance, err);
    if (status == SCAST_OK)
        *out = table.stripings[choose_among(&table, 0, table.useful_layouts)];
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
    size_t starts = e->advice->open_count > 0 ? PERMUTATIONS_IF_OPEN : PERMUTATIONS;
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
                                       size_t feature, int direction, scast_error *err)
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
        if (striping.count == e->advice->chosen->striping.count)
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

static scast_status explain(struct advice *advice, struct arena *arena, const struct model *model,
                            const struct question *question, scast_error *err)
{
    struct explanation *out = advice->explanation = ARENA_NEW(arena, struct explanation, 1);
    TRY_MEMORY(out, err);
    struct explainer e = {.model = model, .question = question, .advice = advice};
    for (size_t f = 0; f < MAX_FEATURES; f++)
        if (domain_varies(&model->domain, f) && is_known(question->pattern.value[f]))
            e.features[e.feature_count++] = f;
    TRY(estimate_influences(out, &e, err));
    for (size_t i = 0; i < out->influence_count; i++)
        for (int direction = -1; direction <= 1; direction += 2)
            TRY(find_turning_point(out, &e, out->influences[i].feature, direction, err));
    return SCAST_OK;
}

/* The priors say how counts compare, but next to nothing of how fast a file system is. */
static void withhold_bandwidths(struct advice *advice)
{
    for (struct advice_point *p = advice->points; p < advice->points + advice->point_count; p++)
        p->mib_s = p->low = p->high = NAN;
    advice->current.mib_s = advice->current.low = advice->current.high = NAN;
}

scast_status advise(struct advice *out, struct arena *arena, const struct model *model,
                    const struct question *question, scast_error *err)
{
    TRY(question_check(question, model, err));
    *out = (struct advice){.pattern = question->pattern,
                           .tolerance = isnan(question->tolerance) ? model->options.tolerance
                                                                   : question->tolerance};
    struct regret_table table;
    TRY(regret_table_make(&table, arena, model, question, out->tolerance, err));
    TRY(list_points(out, arena, &table, err));
    if (question->weighs_doubt && table.predictions)
        weigh_doubt(out, &table);
    if (table.imputation_count == 1) {
        struct pattern recorded =
            domain_nearest(model->domain.all, question->schema, &table.imputations->pattern);
        bool is_same =
            pattern_distance(question->schema, &recorded, &table.imputations->pattern) == 0;
        out->measured = table.predictions ? table.predictions->measured
                        : is_same
                            ? curves_find(model->evidence.curves, model->evidence.count, &recorded)
                            : NULL;
    }
    if (question->has_current)
        compare_with_current(out, &table, model, question);
    for (size_t g = 0; g < table.imputation_count && table.predictions; g++)
        if (table.predictions[g].of_jobs.most_compared > out->most_compared) {
            out->least_compared = table.predictions[g].of_jobs.least_compared;
            out->most_compared = table.predictions[g].of_jobs.most_compared;
        }
    if (!model_has_runs(model))
        withhold_bandwidths(out);
    if (model_is_rule(model))
        return SCAST_OK;
    find_best_disallowed(out, &table, model, question);
    TRY(find_outliers(out, arena, &table, model, question, err));
    for (size_t f = 0; f < MAX_FEATURES; f++)
        if (domain_varies(&model->domain, f) && !is_known(question->pattern.value[f])) {
            struct open_feature *open = &out->open[out->open_count++];
            open->feature = f;
            TRY(answer_each_value(open, arena, &table, out->chosen->striping, err));
        }
    for (size_t i = 0; i < out->open_count && out->open_count > 1; i++)
        out->open[i].answer_count = 0;
    const struct axis *counts = &model->grid.counts;
    out->more_may_help =
        out->chosen->striping.count == counts->value[counts->length - 1] && !question->targets;
    return question->explains ? explain(out, arena, model, question, err) : SCAST_OK;
}
