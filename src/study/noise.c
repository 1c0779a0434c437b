/* The noise floor: how well the best count of one measurement does on another. */
#include "base/random.h"
#include "study/parts.h"

enum { NOISE_DRAWS = 40, MAX_RUNS_DRAWN = 256 };

struct drawing {
    struct random random;
    struct curve first, second; /* scratch copies of one curve */
};

static double median_of(double *values, size_t count)
{
    return quartiles_of(values, count).median;
}

static void measure_again(struct drawing *d, size_t point, const double *runs, size_t count)
{
    double drawn[MAX_RUNS_DRAWN];
    size_t size = size_min(count, MAX_RUNS_DRAWN);
    for (size_t i = 0; i < size; i++)
        drawn[i] = runs[random_below(&d->random, count)];
    d->second.points[point].mib_s = median_of(drawn, size);
}

static void halve(struct drawing *d, size_t point, const double *runs, size_t count)
{
    uint32_t order[MAX_RUNS_DRAWN];
    double drawn[MAX_RUNS_DRAWN];
    size_t size = size_min(count, MAX_RUNS_DRAWN);
    random_order(&d->random, order, size);
    for (size_t i = 0; i < size; i++)
        drawn[i] = runs[order[i] * count / size];
    d->first.points[point].mib_s = median_of(drawn, size / 2);
    d->second.points[point].mib_s = median_of(drawn + size / 2, size - size / 2);
}

typedef void point_drawer(struct drawing *d, size_t point, const double *runs, size_t count);

/* Only points with repeats take part. False if that leaves no sweep. */
static bool draw(struct drawing *d, const struct curve *curve, const double *runs,
                 point_drawer *drawer)
{
    size_t kept = 0;
    for (const struct curve_point *p = curve->points; p < curve->points + curve->length;
         runs += p++->runs)
        if (p->runs > 1) {
            d->first.points[kept] = d->second.points[kept] = *p;
            drawer(d, kept++, runs, p->runs);
        }
    d->first.length = d->second.length = kept;
    return kept > 0 && curve_is_sweep(&d->first);
}

static scast_status add_floor(struct study *s, const char *name, point_drawer *drawer,
                              scast_error *err)
{
    size_t scored = s->splits.scored_count;
    double tolerance = s->options.training.tolerance;
    struct drawing d = {random_stream(s->splits.seed, s->noise.count)};
    d.first.points = ARENA_NEW(&s->arena, struct curve_point, MAX_CURVE_POINTS);
    d.second.points = ARENA_NEW(&s->arena, struct curve_point, MAX_CURVE_POINTS);
    struct marks *marks = ARENA_NEW(&s->arena, struct marks, scored);
    double *losses = ARENA_NEW(&s->arena, double, (scored * NOISE_DRAWS));
    if (s->arena.failed)
        return FAIL_MEMORY(err);
    size_t patterns = 0;
    struct scores scores = {.coverage = NAN};
    for (size_t i = 0; i < scored; i++) {
        const double *runs = s->survey->runs[s->splits.scored[i]];
        size_t made = 0;
        for (; made < NOISE_DRAWS && draw(&d, scored_curve(&s->splits, i), runs, drawer); made++) {
            struct striping chosen = curve_best(&d.second, tolerance)->striping;
            struct marks own = score_choice(&d.first, curve_nearest(&d.first, chosen), tolerance);
            for (size_t metric = 0; metric < METRICS; metric++)
                marks[patterns].of[metric] += own.of[metric] / NOISE_DRAWS;
            losses[scores.attempts++] = own.of[METRIC_BDW_LOST];
        }
        patterns += made > 0;
    }
    if (2 * patterns < scored)
        return SCAST_OK;
    scores.worst_tenth = worst_tenth_of(losses, scores.attempts);
    score_summarize(scores.metrics, marks, patterns, losses);
    s->noise.of[s->noise.count++] =
        (struct result){phrase_of("%s", name), RESULT_REPEAT, .scores = scores};
    return SCAST_OK;
}

scast_status study_noise(struct study *s, scast_error *err)
{
    TRY(results_new(&s->noise, s, 2, err));
    TRY(add_floor(s, "second-measurement", measure_again, err));
    TRY(add_floor(s, "half-against-half", halve, err));
    if (s->noise.count == 0)
        omit(s, PART_NOISE, "noise", "most patterns lack repeated runs at two counts");
    return SCAST_OK;
}
