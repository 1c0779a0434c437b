#include "model/production.h"

#include <string.h>

/* The weight of the usual level against that of an application with the very same pattern. */
static const double USUAL_WEIGHT = 0.2;

/* A comparison with less weight than this changes nothing, and is not worth a mention. */
static const double LEAST_WEIGHT = 0.05;

static const double MAX_LOG = 400; /* of what a model stores */

static double surprise_of(const struct lesson *o)
{
    return o->seen - o->expected;
}

static bool reads(const struct pattern *pattern)
{
    return pattern->value[FEATURE_OPERATION] == OPERATION_READ;
}

static bool ends_application(const struct lessons *list, size_t i)
{
    return i + 1 == list->count || list->items[i + 1].application != list->items[i].application;
}

static void expect_by_rule(struct lessons *list, const struct backbone *rule)
{
    for (size_t i = 0; i < list->count; i++) {
        struct lesson *o = &list->items[i];
        struct backbone_curves curves;
        backbone_curves_of(&curves, rule, false, &o->pattern, RESOURCE_TARGETS, 0);
        o->expected = backbone_at(&curves, o->count) -
                      (o->lesser_count ? backbone_at(&curves, o->lesser_count) : 0);
    }
}

/* NAN if nothing has weight. Between two equal halves it takes the middle. */
static double weighted_median(const double *values, const double *weights, size_t count)
{
    double low = NAN;
    double high = NAN;
    for (size_t i = 0; i < count; i++) {
        double below = 0;
        double above = 0;
        double total = 0;
        for (size_t k = 0; k < count && weights[i] > 0; k++) {
            below += values[k] < values[i] ? weights[k] : 0;
            above += values[k] > values[i] ? weights[k] : 0;
            total += weights[k];
        }
        if (total > 0 && larger(below, above) <= total * (0.5 + 1e-9)) {
            low = fmin(low, values[i]);
            high = fmax(high, values[i]);
        }
    }
    return (low + high) / 2;
}

/* An application weighs as much as its weightiest level, however many it has. */
static void share_weights(double *weights, const struct lessons *list)
{
    double sum = 0;
    double most = 0;
    for (size_t i = 0, first = 0; i < list->count; i++) {
        sum += weights[i];
        most = larger(most, weights[i]);
        if (!ends_application(list, i))
            continue;
        for (; first <= i; first++)
            weights[first] *= sum > 0 ? most / sum : 0;
        sum = most = 0;
    }
}

void production_settle(struct production *production, const struct backbone *rule)
{
    static const double SPREAD_PER_MEDIAN_GAP = 1.4826; /* in a normal distribution */
    const struct lessons *levels = &production->levels;
    if (rule) {
        expect_by_rule(&production->levels, rule);
        expect_by_rule(&production->comparisons, rule);
    }
    double values[MAX_LESSONS];
    double weights[MAX_LESSONS];
    double *usual = production->usual_level;
    for (size_t operation = 0; operation < 2; operation++) {
        for (size_t i = 0; i < levels->count; i++) {
            const struct lesson *o = &levels->items[i];
            values[i] = surprise_of(o);
            weights[i] = reads(&o->pattern) == (operation == OPERATION_READ) ? o->weight : 0;
        }
        share_weights(weights, levels);
        usual[operation] = weighted_median(values, weights, levels->count);
    }
    /* A calibration knows the speed of an operation that no job has shown, and the rule does not.
     */
    for (size_t operation = 0; operation < 2; operation++)
        if (!is_known(usual[operation]))
            usual[operation] = rule && is_known(usual[!operation]) ? usual[!operation] : 0;
    for (size_t i = 0; i < levels->count; i++) {
        values[i] = fabs(values[i] - usual[reads(&levels->items[i].pattern)]);
        weights[i] = levels->items[i].weight;
    }
    share_weights(weights, levels);
    production->level_spread =
        fmax(SPREAD_PER_MEDIAN_GAP * weighted_median(values, weights, levels->count), 0);
}

/* 1 for the same pattern, and next to nothing from three doublings away. */
static double likeness(const struct schema *schema, const struct pattern *job,
                       const struct pattern *other)
{
    if (reads(job) != reads(other) ||
        islessgreater(job->value[FEATURE_FILESTRATEGY], other->value[FEATURE_FILESTRATEGY]))
        return 0;
    return exp(-pow(pattern_distance(schema, job, other), 2) / 2);
}

static void find_level(struct production_effect *out, const struct production *production,
                       const struct schema *schema, const struct pattern *job)
{
    const struct lessons *levels = &production->levels;
    double weights[MAX_LESSONS];
    size_t nearest = 0;
    for (size_t i = 0; i < levels->count; i++) {
        weights[i] = levels->items[i].weight * likeness(schema, job, &levels->items[i].pattern);
        nearest = weights[i] > weights[nearest] ? i : nearest;
    }
    share_weights(weights, levels);
    double sum = USUAL_WEIGHT * production->usual_level[reads(job)];
    double total = USUAL_WEIGHT;
    for (size_t i = 0; i < levels->count; i++) {
        sum += weights[i] * surprise_of(&levels->items[i]);
        total += weights[i];
    }
    out->level = sum / total;
    out->level_spread = production->level_spread;
    out->nearest = &levels->items[nearest];
}

static double step_of(uint32_t count)
{
    return smaller(larger(count_position(count), 0) * SHAPE_STEPS_PER_DOUBLING, SHAPE_STEPS);
}

/* A comparison corrects the slope between its two counts, and no other. */
static void find_shape(struct production_effect *out, const struct lessons *comparisons,
                       const struct schema *schema, const struct pattern *job, double share)
{
    double of_job[MAX_LESSONS];
    for (size_t i = 0; i < comparisons->count; i++) {
        const struct lesson *o = &comparisons->items[i];
        of_job[i] = o->weight * likeness(schema, job, &o->pattern);
        if (share * of_job[i] < LEAST_WEIGHT)
            continue;
        out->most_compared = (uint32_t)size_max(out->most_compared, o->count);
        out->least_compared = (uint32_t)size_min(
            out->least_compared ? out->least_compared : MAX_COUNT, o->lesser_count);
    }
    double from[MAX_LESSONS];
    double to[MAX_LESSONS];
    for (size_t i = 0; i < comparisons->count && out->most_compared; i++) {
        from[i] = step_of(comparisons->items[i].lesser_count);
        to[i] = step_of(comparisons->items[i].count);
    }
    double lowest = 0;
    double highest = 0;
    for (size_t step = 0; step < SHAPE_STEPS && out->most_compared; step++) {
        double weights[MAX_LESSONS];
        double overlap[MAX_LESSONS];
        for (size_t i = 0; i < comparisons->count; i++) {
            overlap[i] = smaller(to[i], (double)step + 1) - larger(from[i], (double)step);
            weights[i] = overlap[i] > 0 && share * of_job[i] >= LEAST_WEIGHT ? of_job[i] : 0;
        }
        share_weights(weights, comparisons);
        double sum = 0;
        double total = 1; /* what was expected */
        for (size_t i = 0; i < comparisons->count; i++)
            if (weights[i] > 0) {
                sum += weights[i] * overlap[i] * surprise_of(&comparisons->items[i]) /
                       (to[i] - from[i]);
                total += weights[i] * overlap[i];
            }
        out->shape[step + 1] = out->shape[step] + share * sum / total;
        lowest = smaller(lowest, out->shape[step + 1]);
        highest = larger(highest, out->shape[step + 1]);
    }
    out->shape_size = highest - lowest;
}

void production_effect_of(struct production_effect *out, const struct production *production,
                          const struct schema *schema, const struct pattern *pattern,
                          double shape_share)
{
    memset(out, 0, sizeof *out);
    if (production->levels.count == 0)
        return;
    /* A job of which little is said must not be like every other. */
    struct pattern job = *pattern;
    struct pattern assumed = backbone_complete(pattern);
    job.value[FEATURE_FILESTRATEGY] = assumed.value[FEATURE_FILESTRATEGY];
    job.value[FEATURE_PROCS] = assumed.value[FEATURE_PROCS];
    find_level(out, production, schema, &job);
    find_shape(out, &production->comparisons, schema, &job, shape_share);
}

double production_shape_at(const struct production_effect *effect, uint32_t count)
{
    if (!effect->most_compared)
        return 0;
    double step = step_of(count);
    size_t below = size_min((size_t)step, SHAPE_STEPS - 1);
    return effect->shape[below] +
           (step - (double)below) * (effect->shape[below + 1] - effect->shape[below]);
}

scast_status production_copy(struct production *out, struct arena *arena,
                             const struct production *production, scast_error *err)
{
    *out = *production;
    out->levels.items =
        arena_copy(arena, out->levels.items, out->levels.count, sizeof(struct lesson));
    out->comparisons.items =
        arena_copy(arena, out->comparisons.items, out->comparisons.count, sizeof(struct lesson));
    return arena->failed ? FAIL_MEMORY(err) : SCAST_OK;
}

static void log_codec(struct codec *codec, double *logarithm)
{
    codec_double(codec, logarithm);
    codec_require(codec, fabs(*logarithm) <= MAX_LOG);
}

static void lessons_codec(struct codec *codec, struct lessons *list, const struct schema *schema,
                          bool are_comparisons)
{
    codec_size(codec, &list->count, MAX_LESSONS);
    if (!codec_items(codec, &list->items, list->count, sizeof *list->items))
        return;
    for (size_t i = 0; i < list->count; i++) {
        struct lesson *o = &list->items[i];
        pattern_codec(codec, schema, &o->pattern);
        codec_u64(codec, &o->application);
        codec_u32(codec, &o->count);
        codec_u32(codec, &o->lesser_count);
        log_codec(codec, &o->seen);
        log_codec(codec, &o->expected);
        codec_double(codec, &o->weight);
        codec_require(codec, o->lesser_count < o->count && o->count <= MAX_COUNT &&
                                 (o->lesser_count > 0) == are_comparisons && o->weight >= 0);
    }
}

void production_codec(struct codec *codec, struct production *production,
                      const struct schema *schema)
{
    codec_size(codec, &production->runs, UINT32_MAX);
    codec_size(codec, &production->applications, UINT32_MAX);
    codec_double(codec, &production->newest);
    codec_require(codec, production->newest >= 0 && production->newest < 0x1p36);
    lessons_codec(codec, &production->levels, schema, false);
    lessons_codec(codec, &production->comparisons, schema, true);
    log_codec(codec, &production->usual_level[OPERATION_WRITE]);
    log_codec(codec, &production->usual_level[OPERATION_READ]);
    log_codec(codec, &production->level_spread);
}
