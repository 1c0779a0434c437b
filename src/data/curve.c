#include "data/curve.h"

#include <stdlib.h>

#include "base/stats.h"

struct run_sample {
    struct striping striping;
    double mib_s;
};

static int compare_samples(const void *left, const void *right)
{
    const struct run_sample *a = left;
    const struct run_sample *b = right;
    int order = striping_compare(a, b);
    return order ? order : (a->mib_s > b->mib_s) - (a->mib_s < b->mib_s);
}

static int compare_curves(const void *left, const void *right)
{
    return pattern_compare(&((const struct curve *)left)->pattern,
                           &((const struct curve *)right)->pattern);
}

/* `repeats` are sorted by bandwidth. */
static struct curve_point summarize_repeats(const struct run_sample *repeats, size_t count,
                                            double *logs)
{
    for (size_t i = 0; i < count; i++)
        logs[i] = log(repeats[i].mib_s);
    return (struct curve_point){
        .striping = repeats->striping,
        .mib_s = (repeats[(count - 1) / 2].mib_s + repeats[count / 2].mib_s) / 2,
        .spread = deviation_of(logs, count),
        .runs = count,
    };
}

/* Sorts the runs by pattern, layout and bandwidth; pattern p ends at ends[p]. Returns the number of
 * points that they make. */
static size_t sort_runs(struct run_sample *samples, size_t *ends, const struct measurements *runs)
{
    for (size_t i = 0; i < runs->run_count; i++)
        ends[runs->runs[i].pattern + 1]++;
    for (size_t p = 0; p < runs->patterns.count; p++)
        ends[p + 1] += ends[p];
    for (size_t i = 0; i < runs->run_count; i++) {
        const struct run *run = &runs->runs[i];
        samples[ends[run->pattern]++] = (struct run_sample){run->striping, run->mib_s};
    }
    size_t points = 0;
    for (size_t p = 0, begin = 0; p < runs->patterns.count; begin = ends[p++]) {
        qsort(samples + begin, ends[p] - begin, sizeof *samples, compare_samples);
        for (size_t i = begin; i < ends[p]; i++)
            points += i == begin || striping_compare(&samples[i - 1], &samples[i]) != 0;
    }
    return points;
}

static void note_failure(struct curve *curve, uint32_t count)
{
    if (curve_nearest(curve, (struct striping){count, 0})->striping.count == count)
        return;
    for (size_t i = 0; i < curve->failed_count; i++)
        if (count < curve->failed[i]) {
            uint32_t larger = curve->failed[i];
            curve->failed[i] = count;
            count = larger;
        }
    if (curve->failed_count < MAX_FAILED_COUNTS)
        curve->failed[curve->failed_count++] = count;
}

static scast_status build(struct curve_set *out, struct arena *arena, struct arena *scratch,
                          const struct measurements *runs, scast_error *err)
{
    struct run_sample *samples = ARENA_NEW(scratch, struct run_sample, runs->run_count);
    size_t *ends = ARENA_NEW(scratch, size_t, runs->patterns.count + 1);
    double *logs = ARENA_NEW(scratch, double, runs->run_count);
    TRY_MEMORY(!scratch->failed, err);
    struct curve_point *point =
        ARENA_NEW(arena, struct curve_point, sort_runs(samples, ends, runs));
    out->curves = ARENA_NEW(arena, struct curve, out->count);
    TRY_MEMORY(!arena->failed, err);

    for (size_t p = 0, first = 0; p < out->count; p++) {
        struct curve *curve = &out->curves[p];
        *curve = (struct curve){.pattern = *measurements_pattern(runs, p), .points = point};
        while (first < ends[p]) {
            size_t end = first + 1;
            while (end < ends[p] && striping_compare(&samples[first], &samples[end]) == 0)
                end++;
            *point++ = summarize_repeats(samples + first, end - first, logs);
            curve->length++;
            first = end;
        }
        if (curve->length > MAX_CURVE_POINTS)
            return FAIL(err, SCAST_ELIMIT,
                        "one pattern has %zu different layouts, past the limit of %d; is the "
                        "count taken from the right column?",
                        curve->length, MAX_CURVE_POINTS);
    }
    qsort(out->curves, out->count, sizeof *out->curves, compare_curves);
    const struct failed_run *failures = runs->failures.keys;
    for (size_t i = 0; i < runs->failures.count; i++) {
        struct curve *curve = curves_find(out->curves, out->count, &failures[i].pattern);
        if (curve)
            note_failure(curve, (uint32_t)failures[i].count);
    }
    return SCAST_OK;
}

scast_status curves_build(struct curve_set *out, struct arena *arena,
                          const struct measurements *runs, scast_error *err)
{
    *out = (struct curve_set){.platform = &runs->platform, .count = runs->patterns.count};
    struct arena scratch = {0};
    scast_status status = build(out, arena, &scratch, runs, err);
    arena_free(&scratch);
    return status;
}

bool curve_is_sweep(const struct curve *curve)
{
    return curve->points[0].striping.count != curve->points[curve->length - 1].striping.count;
}

size_t curves_count_sweeps(const struct curve_set *set)
{
    size_t sweeps = 0;
    for (size_t i = 0; i < set->count; i++)
        sweeps += curve_is_sweep(&set->curves[i]);
    return sweeps;
}

bool curve_failed_at(const struct curve *curve, uint32_t count)
{
    for (size_t i = 0; i < curve->failed_count; i++)
        if (curve->failed[i] == count)
            return true;
    return false;
}

struct curve *curves_find(struct curve *curves, size_t count, const struct pattern *pattern)
{
    struct curve wanted = {.pattern = *pattern};
    return count > 0 ? bsearch(&wanted, curves, count, sizeof *curves, compare_curves) : NULL;
}

const struct curve_point *curve_peak(const struct curve *curve)
{
    const struct curve_point *peak = curve->points;
    for (size_t i = 1; i < curve->length; i++)
        if (curve->points[i].mib_s > peak->mib_s)
            peak = &curve->points[i];
    return peak;
}

const struct curve_point *curve_best(const struct curve *curve, double tolerance)
{
    const struct curve_point *peak = curve_peak(curve);
    const struct curve_point *first = curve->points;
    while (first < peak && !is_near_peak(first->mib_s, peak->mib_s, tolerance))
        first++;
    return curve_nearest(curve, (struct striping){.count = first->striping.count});
}

const struct curve_point *curve_nearest(const struct curve *curve, struct striping striping)
{
    const struct curve_point *end = curve->points + curve->length;
    const struct curve_point *nearest = curve->points;
    while (nearest < end && nearest->striping.count != striping.count)
        nearest++;
    bool has_count = nearest < end; /* then no other count can be nearer */
    nearest = has_count ? nearest : curve->points;
    double least = striping_distance(nearest->striping, striping);
    for (const struct curve_point *point = nearest + 1;
         point < end && (!has_count || point->striping.count == striping.count); point++) {
        double distance = striping_distance(point->striping, striping);
        if (distance < least - 1e-12 ||
            (distance <= least && point->striping.count == nearest->striping.count &&
             point->mib_s > nearest->mib_s)) {
            nearest = point;
            least = distance;
        }
    }
    return nearest;
}

void curve_codec(struct codec *codec, const struct schema *schema, struct curve *curve)
{
    pattern_codec(codec, schema, &curve->pattern);
    codec_size(codec, &curve->failed_count, MAX_FAILED_COUNTS);
    for (size_t i = 0; i < curve->failed_count; i++)
        codec_u32(codec, &curve->failed[i]);
    codec_size(codec, &curve->length, MAX_CURVE_POINTS);
    codec_require(codec, curve->length > 0);
    codec_items(codec, &curve->points, curve->length, sizeof *curve->points);
    for (size_t i = 0; i < curve->length && codec_ok(codec); i++) {
        struct curve_point *point = &curve->points[i];
        striping_codec(codec, &point->striping);
        codec_double(codec, &point->mib_s);
        codec_double(codec, &point->spread);
        codec_size(codec, &point->runs, MAX_RUNS);
        codec_require(codec, point->mib_s > 0 && point->runs > 0 &&
                                 (i == 0 || striping_compare(point - 1, point) < 0));
    }
}
