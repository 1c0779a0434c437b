#include "model/fallback.h"

#include "base/units.h"

/* The model has shown itself better once it leads by this many standard errors. */
static const double CLEAR_LEAD = 2;

enum { FEWEST_SWEEPS = 3 };

static struct pattern with_round_files(const struct pattern *pattern)
{
    double size = pattern_file_size(pattern);
    if (!(size > 0))
        return *pattern;
    double files = round(pattern->value[FEATURE_TOTALDATA] / size);
    return pattern_with(*pattern, FEATURE_TOTALDATA, files * size_rounded(size));
}

bool fallback_count(uint32_t *out, const struct fallback *fallback, const struct pattern *pattern)
{
    struct pattern rounded = with_round_files(pattern);
    *out = fallback->count;
    return !fallback->is_formula ||
           rule_count(out, &RULES_OF_THUMB[fallback->rule], &rounded, fallback->count);
}

/* As prediction_regrets counts it. */
static double regret_of(const struct curve *curve, struct striping striping, double tolerance)
{
    const struct curve_point *chosen = curve_nearest(curve, striping);
    const struct curve_point *best = curve_best(curve, tolerance);
    double excess = excess_doublings(count_position(chosen->striping.count),
                                     count_position(best->striping.count));
    return larger(1 - chosen->mib_s / best->mib_s, 0) + tolerance * larger(excess, 0);
}

/* Definition 1 on the predicted curve, among the layouts that can be scored. */
static struct striping model_choice(const struct curve *curve, const struct grid *grid,
                                    const double *predicted, double tolerance)
{
    double peak = -HUGE_VAL;
    for (size_t i = 0; i < curve->length; i++)
        peak = larger(peak, predicted[grid_nearest(grid, curve->points[i].striping)]);
    const struct curve_point *point = curve->points;
    while (point + 1 < curve->points + curve->length &&
           predicted[grid_nearest(grid, point->striping)] < peak + log1p(-tolerance))
        point++;
    return (struct striping){point->striping.count, 0};
}

/* NAN if it does not apply to the pattern. */
static double rule_regret(const struct fallback *rule, const struct curve *curve, double tolerance)
{
    struct striping striping = {0};
    return fallback_count(&striping.count, rule, &curve->pattern)
               ? regret_of(curve, striping, tolerance)
               : NAN;
}

/* Every count of the grid, and then each published rule. */
static struct fallback candidate(size_t index, const struct axis *counts)
{
    bool is_formula = index >= counts->length;
    return (struct fallback){.count = (uint32_t)counts->value[size_min(index, counts->length - 1)],
                             .is_formula = is_formula,
                             .rule = is_formula ? index - counts->length : 0};
}

static struct fallback best_rule(const struct curve_set *set, const struct axis *counts,
                                 double tolerance)
{
    size_t candidates = counts->length + PUBLISHED_RULES;
    double sums[MAX_GRID_COUNTS + PUBLISHED_RULES] = {0};
    for (const struct curve *curve = set->curves; curve < set->curves + set->count; curve++)
        for (size_t r = 0; r < candidates && curve_is_sweep(curve); r++) {
            struct fallback rule = candidate(r, counts);
            sums[r] += rule_regret(&rule, curve, tolerance);
        }
    size_t best = 0;
    for (size_t r = 1; r < candidates; r++)
        best = sums[r] < sums[best] ? r : best;
    return candidate(best, counts);
}

void fallback_choose(struct fallback *out, const struct curve_set *set, const struct grid *grid,
                     const double *const *held_out, double tolerance)
{
    *out = best_rule(set, &grid->counts, tolerance);
    double sweeps = 0;
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < set->count; i++) {
        const struct curve *curve = &set->curves[i];
        if (!curve_is_sweep(curve))
            continue;
        double lead =
            rule_regret(out, curve, tolerance) -
            regret_of(curve, model_choice(curve, grid, held_out[i], tolerance), tolerance);
        sweeps++;
        sum += lead;
        squares += lead * lead;
    }
    /* So few sweeps can show no lead, and the scenarios are then mostly the broad prior's. Its
     * doubt alone must not outweigh what was measured, so a count has to save a clear amount. */
    if (sweeps < FEWEST_SWEEPS) {
        out->margin = sweeps > 0 ? tolerance : 0;
        return;
    }
    double error = sqrt(larger(squares - sum * sum / sweeps, 0) / (sweeps - 1) / sweeps);
    double lead = sum / sweeps;
    /* From nothing at a clear lead, to more than any choice can save where there is no lead. */
    out->margin = lead > 0 ? smaller(error * larger(CLEAR_LEAD * error / lead - 1, 0), 1) : 1;
}

void fallback_codec(struct codec *codec, struct fallback *fallback)
{
    codec_u32(codec, &fallback->count);
    codec_bool(codec, &fallback->is_formula);
    codec_size(codec, &fallback->rule, PUBLISHED_RULES - 1);
    codec_double(codec, &fallback->margin);
    codec_require(codec, fallback->count <= MAX_COUNT && fallback->margin >= 0);
}
