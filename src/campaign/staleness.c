#include "campaign/staleness.h"

enum { CHECKED_PATTERNS = 8 };

/* Keeps a point for each band, among the counts that can be set here. Returns a number that is
 * proportional to the time of running each once. */
static double keep_points(struct curve *out, const struct curve *measured,
                          const struct platform *platform, const struct resources *resources)
{
    size_t length = 0;
    while (length < measured->length &&
           count_is_possible(measured->points[length].striping.count, resources) &&
           objects_are_allowed(&out->pattern, measured->points[length].striping.count, platform,
                               resources))
        length++;
    out->length = size_min(length, TARGET_BANDS);
    double seconds = 0;
    for (size_t i = 0; i < out->length && length > 1; i++) {
        out->points[i] = measured->points[i * (length - 1) / (out->length - 1)];
        seconds += out->pattern.value[FEATURE_TOTALDATA] / out->points[i].mib_s;
    }
    return seconds;
}

scast_status staleness_space(struct curve_set *out, struct arena *arena, const struct model *model,
                             const struct resources *resources, scast_error *err)
{
    struct curve_set measured = model_measured_curves(model);
    struct curve *curves = ARENA_NEW(arena, struct curve, measured.count);
    struct curve_point *points =
        ARENA_NEW(arena, struct curve_point, (measured.count * TARGET_BANDS));
    double *seconds = ARENA_NEW(arena, double, measured.count);
    double *sorted = ARENA_NEW(arena, double, measured.count);
    TRY_MEMORY(!arena->failed, err);
    if (model_is_rule(model))
        return FAIL(err, SCAST_EINPUT,
                    "the model is from finished jobs alone, so it has no runs to repeat");
    if (model->platform.schema.count > STANDARD_FEATURES)
        return FAIL(err, SCAST_EINPUT,
                    "the model has features of its own, which the probe cannot set");
    size_t count = 0;
    for (size_t i = 0; i < measured.count; i++) {
        struct curve *curve = &curves[count];
        curve->points = points + count * TARGET_BANDS;
        curve->pattern = measured.curves[i].pattern;
        if (pattern_obstacle(&curve->pattern, &model->platform.schema, resources))
            continue;
        sorted[count] = seconds[count] =
            keep_points(curve, &measured.curves[i], &model->platform, resources);
        count += curve->length > 1 &&
                 (count == 0 || pattern_compare(&curve[-1].pattern, &curve->pattern) < 0);
    }
    if (count == 0)
        return FAIL(err, SCAST_EINPUT,
                    "none of the model's patterns can be run here; they need nodes, procs, reqsize "
                    "and totaldata, two counts, and no more nodes than --nodes");
    /* The patterns are taken at even steps from the half that runs quickest. */
    sort_doubles(sorted, count);
    size_t quick = size_max(count / 2, size_min(count, CHECKED_PATTERNS));
    *out = (struct curve_set){.platform = &model->platform, .curves = curves};
    for (size_t i = 0, seen = 0; i < count && seen < quick; i++)
        if (seconds[i] <= sorted[quick - 1] && seen++ * CHECKED_PATTERNS >= out->count * quick)
            curves[out->count++] = curves[i];
    return SCAST_OK;
}

/* Each pattern gives one ratio, so the interval covers the noise of the old runs and of the new. */
static struct staleness_band judge_band(const struct planner *planner, size_t band)
{
    double logs[CHECKED_PATTERNS];
    struct staleness_band out = {0};
    for (size_t i = 0; i < planner->space->count; i++) {
        const struct curve *curve = &planner->space->curves[i];
        size_t at = band == BAND_MOST ? curve->length - 1 : band;
        const struct plan_cell *cell = &planner_cells(planner, i)[at];
        if (cell->runs > 0 && (band != BAND_MIDDLE || curve->length == TARGET_BANDS))
            logs[out.cells++] = cell->mean - log(curve->points[at].mib_s);
    }
    double mean = out.cells > 0 ? mean_of(logs, out.cells) : NAN;
    double margin = out.cells > 1 ? student_95(out.cells - 1) * deviation_of(logs, out.cells) /
                                        sqrt((double)out.cells)
                                  : NAN;
    out.ratio =
        (struct estimate){.mean = exp(mean), .low = exp(mean - margin), .high = exp(mean + margin)};
    return out;
}

void staleness_judge(struct staleness *out, const struct planner *planner)
{
    *out = (struct staleness){.verdict = MODEL_FRESH, .runs = planner->results.run_count};
    double least = 1 - planner->options.tolerance;
    for (size_t band = 0; band < TARGET_BANDS; band++) {
        out->bands[band] = judge_band(planner, band);
        struct estimate ratio = out->bands[band].ratio;
        bool is_close = ratio.low > 1 / FRESH_WITHIN && ratio.high < FRESH_WITHIN;
        if (ratio.high < least || ratio.low > 1 / least)
            out->verdict = MODEL_STALE;
        else if (!is_close && out->verdict == MODEL_FRESH &&
                 (band != BAND_MIDDLE || out->bands[band].cells > 0))
            out->verdict = MODEL_UNDECIDED;
    }
}
