#include "model/advice.h"

#include "base/stats.h"
#include "base/units.h"
#include "model/regret.h"

const char *basis_name(enum basis basis)
{
    static const char *const names[] = {"measured", "predicted", "interpolated", "extrapolated"};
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
    size_t chosen = choose_among(table, 0, table->layout_count);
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

static scast_status find_outliers(struct advice *advice, struct arena *arena,
                                  const struct model *model, const struct question *question,
                                  scast_error *err)
{
    struct outlier *outliers = ARENA_NEW(arena, struct outlier, MAX_OUTLIERS);
    TRY_MEMORY(outliers, err);
    size_t count = domain_check(outliers, &model->domain, question->schema, &question->pattern);
    const struct axis *counts = &model->grid.counts;
    const struct axis *sizes = &model->grid.sizes;
    struct striping striping = advice->chosen->striping;
    if (grid_stencil(&model->grid, (struct striping){striping.count, sizes->value[0]}).beyond > 0)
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
    advice->outliers = outliers;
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
        size_t j = regret_table_choose(table, 0, table->layout_count, open->feature, values[i]);
        open->answers[open->answer_count++] = (struct answer){values[i], table->stripings[j]};
        open->matters |= striping_compare(&table->stripings[j], &advised) != 0;
    }
    return SCAST_OK;
}

static void find_nearest(struct advice *advice, const struct model *model)
{
    float x[MAX_COLUMNS];
    struct neighbour nearest[NEAREST_SHOWN];
    encode_known_features(x, &model->encoder, &advice->pattern);
    advice->nearest_count = neighbours_find(nearest, NEAREST_SHOWN, &model->evidence.x, x);
    for (size_t i = 0; i < advice->nearest_count; i++)
        advice->nearest[i] = &model->evidence.curves[nearest[i].row];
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
    out->measured = table.imputation_count == 1
                        ? evidence_find(&model->evidence, &table.imputations->pattern)
                        : NULL;
    find_best_disallowed(out, &table, model, question);
    TRY(find_outliers(out, arena, model, question, err));
    if (question->has_current)
        compare_with_current(out, &table, model, question);
    for (size_t f = 0; f < MAX_FEATURES; f++)
        if (domain_varies(&model->domain, f) && !is_known(question->pattern.value[f])) {
            struct open_feature *open = &out->open[out->open_count++];
            open->feature = f;
            TRY(answer_each_value(open, arena, &table, out->chosen->striping, err));
        }
    for (size_t i = 0; i < out->open_count && out->open_count > 1; i++)
        out->open[i].answer_count = 0;
    find_nearest(out, model);
    out->more_may_help = out->chosen->striping.count == model_max_count(model);
    if (!question->explains)
        return SCAST_OK;
    out->explanation = ARENA_NEW(arena, struct explanation, 1);
    return out->explanation ? explanation_make(out->explanation, model, question, out->tolerance,
                                               out->chosen->striping.count, err)
                            : FAIL_MEMORY(err);
}
