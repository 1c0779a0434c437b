#include "study/survey.h"

#include <stdlib.h>

#include "learn/pca.h"

static const double NEUTRAL_RATIO = 1.3;

const char *behaviour_name(enum behaviour behaviour)
{
    static const char *const names[] = {"neutral", "rising", "falling", "peaked", "dipped"};
    return names[behaviour];
}

const struct curve_point *fastest_at_count(const struct curve *curve, size_t *next)
{
    const struct curve_point *best = &curve->points[*next];
    while (++*next < curve->length && curve->points[*next].striping.count == best->striping.count)
        best = curve->points[*next].mib_s > best->mib_s ? &curve->points[*next] : best;
    return best;
}

enum behaviour behaviour_of(const struct curve *curve, double tolerance)
{
    double peak = curve_peak(curve)->mib_s;
    size_t next = 0;
    double first = fastest_at_count(curve, &next)->mib_s;
    double last = first;
    double lowest = first;
    while (next < curve->length) {
        last = fastest_at_count(curve, &next)->mib_s;
        lowest = smaller(lowest, last);
    }
    if (peak < NEUTRAL_RATIO * lowest)
        return BEHAVIOUR_NEUTRAL;
    if (is_near_peak(last, peak, tolerance))
        return is_near_peak(first, peak, tolerance) ? BEHAVIOUR_DIPPED : BEHAVIOUR_RISING;
    return is_near_peak(first, peak, tolerance) ? BEHAVIOUR_FALLING : BEHAVIOUR_PEAKED;
}

static scast_status sort_runs(struct survey *out, struct arena *arena,
                              const struct measurements *runs, const struct curve_set *set,
                              scast_error *err)
{
    out->runs = ARENA_NEW(arena, double *, set->count);
    double *next = ARENA_NEW(arena, double, runs->run_count);
    double ***ends = ARENA_NEW(arena, double **, set->count); /* by pattern number, and point */
    const struct curve **curves = ARENA_NEW(arena, const struct curve *, set->count);
    for (size_t p = 0; p < set->count && !arena->failed; p++) {
        curves[p] = curves_find(set->curves, set->count, measurements_pattern(runs, p));
        out->runs[curves[p] - set->curves] = next;
        ends[p] = ARENA_NEW(arena, double *, curves[p]->length);
        for (size_t i = 0; ends[p] && i < curves[p]->length; next += curves[p]->points[i++].runs)
            ends[p][i] = next;
    }
    TRY_MEMORY(!arena->failed, err);
    for (const struct run *run = runs->runs; run < runs->runs + runs->run_count; run++) {
        const struct curve *curve = curves[run->pattern];
        const struct curve_point *point =
            bsearch(&run->striping, curve->points, curve->length, sizeof *point, striping_compare);
        *ends[run->pattern][point - curve->points]++ = run->mib_s;
    }
    for (size_t p = 0; p < set->count; p++)
        for (size_t i = 0; i < curves[p]->length; i++)
            sort_doubles(ends[p][i] - curves[p]->points[i].runs, curves[p]->points[i].runs);
    return SCAST_OK;
}

struct survey_point {
    struct striping striping;
    bool is_best;
    double variability; /* NaN for a single run */
};

static size_t list_points(struct survey_point *points, const struct survey *survey,
                          const struct curve_set *set, double tolerance)
{
    size_t count = 0;
    for (size_t c = 0; c < set->count; c++) {
        const struct curve *curve = &set->curves[c];
        const struct curve_point *best =
            curve_is_sweep(curve) ? curve_best(curve, tolerance) : NULL;
        const double *runs = survey->runs[c];
        for (const struct curve_point *p = curve->points; p < curve->points + curve->length; p++) {
            points[count++] = (struct survey_point){
                .striping = p->striping,
                .is_best = p == best,
                .variability = p->runs > 1 ? deviation_of(runs, p->runs) / p->mib_s : NAN};
            runs += p->runs;
        }
    }
    qsort(points, count, sizeof *points, striping_compare);
    return count;
}

static scast_status survey_counts(struct survey *out, struct arena *arena,
                                  const struct curve_set *set, double tolerance, scast_error *err)
{
    size_t total = 0;
    for (size_t c = 0; c < set->count; c++)
        total += set->curves[c].length;
    struct survey_point *points = ARENA_NEW(arena, struct survey_point, total);
    double *values = ARENA_NEW(arena, double, total);
    out->counts = ARENA_NEW(arena, struct count_facts, size_min(total, MAX_COUNT + 1));
    TRY_MEMORY(!arena->failed, err);
    const struct survey_point *end = points + list_points(points, out, set, tolerance);
    while (points < end) {
        struct count_facts *facts = &out->counts[out->count_count++];
        for (facts->count = points->striping.count;
             points < end && points->striping.count == facts->count; points++) {
            facts->best += points->is_best;
            if (is_known(points->variability))
                values[facts->repeated++] = points->variability;
        }
        facts->variability = quartiles_of(values, facts->repeated);
    }
    return SCAST_OK;
}

static void correlate(struct behaviour_facts *facts, const struct curve *curve, const double *runs,
                      size_t features)
{
    facts->patterns++;
    for (const struct curve_point *p = curve->points; p < curve->points + curve->length; p++)
        for (const double *end = runs + p->runs; runs < end; runs++) {
            for (size_t f = 0; f < features; f++)
                if (is_known(curve->pattern.value[f]))
                    covariation_add(&facts->with_bandwidth[f], curve->pattern.value[f], *runs);
            covariation_add(&facts->with_bandwidth[MAX_FEATURES], p->striping.count, *runs);
        }
}

static void standardize(const struct matrix *x)
{
    for (size_t c = 0; c < x->columns; c++) {
        struct covariation sums = {0};
        for (size_t row = 0; row < x->rows; row++)
            covariation_add(&sums, (double)matrix_row(x, row)[c], 0);
        for (size_t row = 0; row < x->rows && sums.xx > 0; row++)
            matrix_row(x, row)[c] =
                (float)(((double)matrix_row(x, row)[c] - sums.mean_x) / sqrt(sums.xx / sums.count));
    }
}

static scast_status find_components(struct survey *out, struct arena *arena,
                                    const struct curve_set *set, scast_error *err)
{
    struct domain domain;
    struct matrix x;
    struct pca pca;
    domain_build(&domain, set);
    TRY(encoder_build(&out->encoder, set, &domain, false, err));
    TRY(encode_curves(&x, arena, &out->encoder, set->curves, set->count, err));
    standardize(&x);
    TRY(pca_fit(&pca, arena, &x, x.columns, SHOWN_COMPONENTS, err));
    out->components = x.columns > 1 ? pca.components : 0;
    double variances[SHOWN_COMPONENTS] = {0};
    for (size_t row = 0; row < x.rows; row++) {
        double scores[SHOWN_COMPONENTS] = {0};
        pca_project(&pca, matrix_row(&x, row), scores);
        for (size_t k = 0; k < out->components; k++)
            variances[k] += scores[k] * scores[k] / (double)x.rows;
    }
    for (size_t k = 0; k < out->components; k++) {
        const double *axis = pca.axes + k * x.columns;
        size_t longest = 0; /* a component's sign is arbitrary, so this weight is made positive */
        for (size_t c = 1; c < x.columns; c++)
            longest = fabs(axis[c]) > fabs(axis[longest]) + 1e-9 ? c : longest;
        out->explained[k] = variances[k] / (double)x.columns;
        for (size_t c = 0; c < x.columns; c++)
            out->loadings[c][k] = axis[c] * copysign(sqrt(variances[k]), axis[longest]);
    }
    return SCAST_OK;
}

scast_status survey_make(struct survey *out, struct arena *arena, const struct measurements *runs,
                         const struct curve_set *set, double tolerance, scast_error *err)
{
    *out = (struct survey){.sweeps = curves_count_sweeps(set)};
    TRY(sort_runs(out, arena, runs, set, err));
    TRY(survey_counts(out, arena, set, tolerance, err));
    size_t features = set->platform->schema.count;
    for (size_t c = 0; c < set->count; c++) {
        const struct curve *curve = &set->curves[c];
        correlate(out->behaviours, curve, out->runs[c], features);
        if (curve_is_sweep(curve))
            correlate(&out->behaviours[1 + behaviour_of(curve, tolerance)], curve, out->runs[c],
                      features);
    }
    return find_components(out, arena, set, err);
}
