#include "model/regret.h"

#include <stdlib.h>

#include "base/random.h"
#include "base/stats.h"
#include "learn/linalg.h"
#include "learn/vector.h"

static struct pattern fill_from(const struct pattern *known, const struct pattern *donor)
{
    struct pattern whole = *known;
    for (size_t f = 0; f < MAX_FEATURES; f++)
        if (!is_known(whole.value[f]))
            whole.value[f] = donor->value[f];
    /* What carries over from a job of another size is its processes per node. */
    double procs =
        known->value[FEATURE_NODES] * donor->value[FEATURE_PROCS] / donor->value[FEATURE_NODES];
    if (!is_known(known->value[FEATURE_PROCS]) && is_known(procs))
        whole.value[FEATURE_PROCS] = round(procs);
    if (whole.value[FEATURE_NODES] > whole.value[FEATURE_PROCS])
        whole.value[FEATURE_NODES] = whole.value[FEATURE_PROCS];
    return whole;
}

static size_t levels_differing(const struct schema *schema, const struct pattern *a,
                               const struct pattern *b)
{
    size_t count = 0;
    for (size_t f = 0; f < schema->count; f++)
        count +=
            schema->features[f].kind == KIND_CATEGORY && islessgreater(a->value[f], b->value[f]);
    return count;
}

/* Fills the pattern from each measured one, and counts the distinct results. Only those are kept
 * that have the fewest outliers and, among them, whose donor differs in the fewest categories. */
static bool count_imputations(struct keyset *distinct, double *counts, const struct model *model,
                              const struct schema *schema, const struct pattern *known)
{
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < model->evidence.count; i++) {
        const struct pattern *donor = &model->evidence.curves[i].pattern;
        struct pattern whole = fill_from(known, donor);
        size_t mismatches = MAX_FEATURES * domain_check(NULL, &model->domain, schema, &whole) +
                            levels_differing(schema, known, donor);
        if (mismatches > fewest)
            continue;
        if (mismatches < fewest)
            keyset_free(distinct);
        fewest = mismatches;
        size_t before = distinct->count;
        uint32_t number;
        if (!keyset_add(distinct, &whole, &number))
            return false;
        counts[number] = number == before ? 1 : counts[number] + 1;
    }
    return true;
}

/* Adds at most `room` imputations, whose weights add up to 1. */
static bool sample_imputations(struct regret_table *out, struct arena *arena, size_t room,
                               const struct keyset *distinct, const double *counts)
{
    const struct pattern *patterns = distinct->keys;
    size_t taken = size_min(distinct->count, room);
    uint32_t *order = ARENA_NEW(arena, uint32_t, distinct->count);
    if (!order)
        return false;
    struct random random = random_stream(0, 0);
    random_order(&random, order, distinct->count);
    double total = 0;
    for (size_t i = 0; i < taken; i++)
        total += counts[order[i]];
    for (size_t i = 0; i < taken; i++)
        out->imputations[out->imputation_count++] =
            (struct imputation){patterns[order[i]], counts[order[i]] / total};
    return true;
}

/* Fills what is left out with the values of measured patterns, each as often as it was measured. A
 * whole pattern gives one imputation. */
static bool impute_within(struct regret_table *out, struct arena *arena, size_t room,
                          const struct model *model, const struct schema *schema,
                          struct pattern pattern)
{
    const struct domain *domain = &model->domain;
    bool is_whole = true;
    for (size_t f = 0; f < MAX_FEATURES; f++) {
        double *value = &pattern.value[f];
        if (!is_known(*value) && domain_has(domain, f) && !domain_varies(domain, f))
            *value = domain->all[f].low;
        is_whole = is_whole && (is_known(*value) || !domain_has(domain, f));
    }
    if (is_whole) {
        out->imputations[out->imputation_count++] = (struct imputation){pattern, 1};
        return true;
    }
    struct keyset distinct = {.key_size = sizeof(struct pattern)};
    double *counts = ARENA_NEW(arena, double, model->evidence.count);
    bool has_memory = counts && count_imputations(&distinct, counts, model, schema, &pattern) &&
                      sample_imputations(out, arena, room, &distinct, counts);
    keyset_free(&distinct);
    return has_memory;
}

/* A job that is larger than any measured is filled in at their size, and then scaled up again.
 * `job` is one of so many equally likely `guesses`. */
static bool impute_guess(struct regret_table *out, struct arena *arena, const struct model *model,
                         const struct schema *schema, const struct pattern *job, size_t guesses)
{
    struct pattern given = domain_comparable(&model->domain, job);
    double excess = model_has_curves(model) ? domain_excess(model->domain.all, &given) : 1;
    size_t first = out->imputation_count;
    if (!impute_within(out, arena, MAX_IMPUTATIONS / guesses, model, schema,
                       pattern_scaled(&given, 1 / excess)))
        return false;
    for (size_t g = first; g < out->imputation_count; g++) {
        struct pattern *pattern = &out->imputations[g].pattern;
        out->imputations[g].weight /= (double)guesses;
        *pattern = pattern_scaled(pattern, excess);
        for (size_t f = 0; f < MAX_FEATURES && excess > 1; f++)
            pattern->value[f] = is_known(given.value[f]) ? given.value[f]
                                : is_known(pattern->value[f]) && f < STANDARD_FEATURES
                                    ? round(pattern->value[f])
                                    : pattern->value[f];
    }
    return true;
}

/* Where the job gives only its nodes and the table has only processes, or the reverse, the one
 * still says roughly what the other is. */
static bool impute(struct regret_table *out, struct arena *arena, const struct model *model,
                   const struct question *question)
{
    static const double USUAL_PPNS[] = {4, 16, 64};
    const struct domain *domain = &model->domain;
    double nodes = question->pattern.value[FEATURE_NODES];
    double procs = question->pattern.value[FEATURE_PROCS];
    bool needs_ppn = is_known(nodes) != is_known(procs) &&
                     domain_has(domain, FEATURE_NODES) != is_known(nodes) &&
                     domain_has(domain, FEATURE_PROCS) != is_known(procs);
    size_t guesses = needs_ppn ? COUNT_OF(USUAL_PPNS) : 1;
    out->imputations = ARENA_NEW(arena, struct imputation, MAX_IMPUTATIONS);
    bool has_memory = out->imputations != NULL;
    for (size_t i = 0; i < guesses && has_memory; i++) {
        struct pattern job = question->pattern;
        if (needs_ppn && is_known(nodes))
            job.value[FEATURE_PROCS] = nodes * USUAL_PPNS[i];
        else if (needs_ppn)
            job.value[FEATURE_NODES] = ceil(procs / USUAL_PPNS[i]);
        has_memory = impute_guess(out, arena, model, question->schema, &job, guesses);
    }
    return has_memory;
}

/* The votes for a class that is not allowed go to the nearest layout that is. */
static void count_votes(double *regret, double *share, const struct regret_table *table,
                        const struct model *model, const struct pattern *pattern)
{
    const struct classifier *classifier = &model->classifier;
    float x[MAX_COLUMNS];
    double votes[MAX_CLASSES];
    encode_pattern(x, &model->encoder, pattern);
    learner_predict(&classifier->learner, x, votes);
    for (size_t k = 0; k < classifier->class_count; k++) {
        size_t nearest = 0;
        double least = HUGE_VAL;
        for (size_t j = 0; j < table->useful_layouts && votes[k] > 0; j++) {
            double distance = striping_distance(table->stripings[j], classifier->classes[k]);
            if (distance < least - 1e-12) {
                least = distance;
                nearest = j;
            }
        }
        share[nearest] += votes[k];
        regret[nearest] -= votes[k];
    }
}

/* Up to the first count that is enough, with all of its stripe sizes. */
static size_t count_useful(const struct regret_table *table, uint32_t enough)
{
    size_t end = 1;
    while (end < table->layout_count &&
           (table->stripings[end - 1].count < enough ||
            table->stripings[end].count == table->stripings[end - 1].count))
        end++;
    return end;
}

scast_status regret_table_make(struct regret_table *out, struct arena *arena,
                               const struct model *model, const struct question *question,
                               double tolerance, scast_error *err)
{
    *out = (struct regret_table){0};
    TRY(question_stripings(&out->stripings, &out->layout_count, arena, question, model, err));
    out->useful_layouts = count_useful(out, question_useful_count(question, model));
    TRY_MEMORY(impute(out, arena, model, question), err);
    size_t count = out->layout_count;
    out->regret = ARENA_NEW(arena, double, (out->imputation_count * count));
    out->chance = ARENA_NEW(arena, double, (out->imputation_count * count));
    TRY_MEMORY(!arena->failed, err);
    if (!model_has_curves(model)) {
        for (size_t g = 0; g < out->imputation_count; g++)
            count_votes(out->regret + g * count, out->chance + g * count, out, model,
                        &out->imputations[g].pattern);
        return SCAST_OK;
    }

    out->predictions = ARENA_NEW(arena, struct curve_prediction, out->imputation_count);
    out->points = ARENA_NEW(arena, struct point_prediction, (out->imputation_count * count));
    double *work = ARENA_NEW(arena, double, (count * model->curve.scenarios));
    TRY_MEMORY(!arena->failed, err);
    for (size_t g = 0; g < out->imputation_count; g++) {
        struct point_prediction *points = out->points + g * count;
        predict_curve(&out->predictions[g], model, &out->imputations[g].pattern,
                      question_targets(question));
        for (size_t j = 0; j < count; j++)
            prediction_at(&points[j], &out->predictions[g], out->stripings[j]);
        prediction_regrets(out->regret + g * count, out->chance + g * count, points, count,
                           &out->predictions[g], tolerance, work);
    }
    return SCAST_OK;
}

size_t regret_table_choose(const struct regret_table *table, size_t begin, size_t end,
                           size_t feature, double value)
{
    size_t best = begin;
    double least = HUGE_VAL;
    for (size_t j = begin; j < end; j++) {
        double regret = 0;
        for (size_t g = 0; g < table->imputation_count; g++)
            if (feature >= MAX_FEATURES || table->imputations[g].pattern.value[feature] == value)
                regret += table->imputations[g].weight * table->regret[g * table->layout_count + j];
        if (regret < least - 1e-13) {
            least = regret;
            best = j;
        }
    }
    return best;
}

/* The mean and the mean square of a mixture of normal distributions. */
struct moments {
    double mean, square;
};

static void mix_in(struct moments *moments, double weight, double mean, double deviation)
{
    moments->mean += weight * mean;
    moments->square += weight * (mean * mean + deviation * deviation);
}

static double spread_of(struct moments moments)
{
    return exp(NORMAL_80 * sqrt(fmax(moments.square - moments.mean * moments.mean, 0)));
}

/* From the table where the layout is one of its own. */
static struct point_prediction point_of(const struct regret_table *table, size_t imputation,
                                        struct striping striping)
{
    const struct striping *listed = bsearch(&striping, table->stripings, table->layout_count,
                                            sizeof striping, striping_compare);
    if (listed)
        return table
            ->points[imputation * table->layout_count + (size_t)(listed - table->stripings)];
    struct point_prediction point;
    prediction_at(&point, &table->predictions[imputation], striping);
    return point;
}

struct advice_point regret_table_point(const struct regret_table *table, struct striping striping)
{
    struct advice_point point = {.striping = striping,
                                 .mib_s = NAN,
                                 .low = NAN,
                                 .high = NAN,
                                 .chance = NAN,
                                 .basis = BASIS_PREDICTED};
    if (!table->predictions)
        return point;
    struct moments moments = {0, 0};
    struct point_prediction predicted = {0};
    for (size_t g = 0; g < table->imputation_count; g++) {
        predicted = point_of(table, g, striping);
        mix_in(&moments, table->imputations[g].weight, log(predicted.mib_s),
               predicted.margin / NORMAL_80);
    }
    /* An average over imputations is no measurement, even if each of them is. */
    bool single = table->imputation_count == 1;
    point.basis =
        single || predicted.error.basis != BASIS_MEASURED ? predicted.error.basis : BASIS_PREDICTED;
    point.mib_s = single ? predicted.mib_s : exp(moments.mean);
    point.low = point.mib_s / spread_of(moments);
    point.high = point.mib_s * spread_of(moments);
    return point;
}

double regret_table_ratio_spread(const struct regret_table *table, struct striping a,
                                 struct striping b)
{
    struct moments moments = {0, 0};
    for (size_t g = 0; g < table->imputation_count && striping_compare(&a, &b) != 0; g++) {
        const struct curve_prediction *prediction = &table->predictions[g];
        const struct curve_model *model = &prediction->model->curve;
        struct point_prediction at[2];
        double errors[2][MAX_SCENARIOS];
        for (size_t side = 0; side < 2; side++) {
            at[side] = point_of(table, g, side ? b : a);
            scenario_errors(errors[side], &at[side], model);
        }
        for (size_t s = 0; s < model->scenarios; s++)
            errors[0][s] = fabs(errors[0][s] - errors[1][s]);
        sort_doubles(errors[0], model->scenarios);
        double margin = hypot((1 + prediction->onward.trust * (prediction->widening - 1)) *
                                  quantile_of_sorted(errors[0], model->scenarios, RANGE_COVERAGE),
                              hypot(at[0].own_margin, at[1].own_margin));
        mix_in(&moments, table->imputations[g].weight, log(at[0].mib_s / at[1].mib_s),
               margin / NORMAL_80);
    }
    return spread_of(moments);
}

ALSO_FOR_AVX double regret_table_ratio_doubt(const struct regret_table *table,
                                             const struct advice_point *a,
                                             const struct advice_point *b)
{
    static const double MAX_LOG_ERROR = 10; /* keeps the result finite */
    double mean = 0;
    for (size_t g = 0; g < table->imputation_count; g++) {
        const struct curve_prediction *prediction = &table->predictions[g];
        const struct curve_model *model = &prediction->model->curve;
        struct point_prediction at[] = {point_of(table, g, a->striping),
                                        point_of(table, g, b->striping)};
        double errors[2][MAX_SCENARIOS];
        scenario_errors(errors[0], &at[0], model);
        scenario_errors(errors[1], &at[1], model);
        double shift = log(at[0].mib_s / a->mib_s * b->mib_s / at[1].mib_s);
        for (size_t s = 0; s < model->scenarios; s++) {
            double factor =
                rough_exp(smaller(fabs(shift + errors[0][s] - errors[1][s]), MAX_LOG_ERROR));
            errors[0][s] = (factor + 1 / factor) / 2;
        }
        double sum = dot(prediction->weight, errors[0], model->scenarios);
        double noise = hypot(at[0].own_margin, at[1].own_margin) / NORMAL_80;
        mean += table->imputations[g].weight * sum * exp(smaller(noise * noise / 2, MAX_LOG_ERROR));
    }
    return larger(mean - 1, 0);
}
