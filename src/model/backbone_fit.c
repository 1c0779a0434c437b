/* Finds the backbone's likeliest terms by Levenberg and Marquardt's method, and draws others from
 * the normal distribution that fits the likelihood there. */
#include <string.h>

#include "base/random.h"
#include "base/stats.h"
#include "learn/linalg.h"
#include "model/backbone.h"

/* So few terms need no more points than this, and training stays quick. */
enum { MAX_POINTS = 256, ROUNDS = 3, MAX_STEPS = 20, N = BACKBONE_TERMS };

/* How far a pattern's whole curve, and one point of it, usually lie from any backbone. */
static const double LEVEL_SPREAD = 0.4;
static const double POINT_SPREAD = 0.2;
static const double DEGREES = 4; /* of Student's t, so that a few wild points count little */

struct backbone_problem {
    struct backbone *backbone;
    enum resource resource;
    size_t curve_count, point_count;
    struct curve *curves;
    double point_spread;
};

static double term_of(size_t t, double deviation)
{
    double term = BACKBONE_PRIORS[t].usual * exp(BACKBONE_PRIORS[t].spread * deviation);
    return smaller(larger(term, 1 / MAX_TERM), MAX_TERM);
}

/* Measured less expected, as logarithms. `deviations` are from the priors, in their spreads. */
static void find_errors(double *errors, const struct backbone_problem *p, const double *deviations)
{
    for (size_t t = 0; t < N; t++)
        p->backbone->terms[0][t] = term_of(t, deviations[t]);
    for (const struct curve *c = p->curves; c < p->curves + p->curve_count; c++) {
        struct backbone_curves expected;
        backbone_curves_of(&expected, p->backbone, false, &c->pattern, p->resource, 0);
        for (size_t i = 0; i < c->length; i++)
            *errors++ =
                log(c->points[i].mib_s) - backbone_at(&expected, c->points[i].striping.count);
    }
}

/* Turns errors into values whose squares add up to the cost, which it returns. What a curve's
 * errors have in common counts less, since the shape is what decides a count. */
static double find_residuals(double *residuals, const struct backbone_problem *p,
                             const double *deviations)
{
    find_errors(residuals, p, deviations);
    double *r = residuals;
    for (const struct curve *c = p->curves; c < p->curves + p->curve_count; r += c++->length) {
        double kept =
            p->point_spread / hypot(p->point_spread, sqrt((double)c->length) * LEVEL_SPREAD);
        double common = (1 - kept) * mean_of(r, c->length);
        for (size_t i = 0; i < c->length; i++) {
            double z = (r[i] - common) / p->point_spread;
            r[i] = copysign(sqrt((DEGREES + 1) * log1p(z * z / DEGREES)), z);
        }
    }
    return dot(residuals, residuals, p->point_count) + dot(deviations, deviations, N);
}

/* What the points show of it, with the usual value as one more. Wild ones count less. */
static double find_point_spread(double *errors, const struct backbone_problem *p,
                                const double *deviations)
{
    double squares = POINT_SPREAD * POINT_SPREAD;
    double degrees = 1;
    find_errors(errors, p, deviations);
    for (const struct curve *c = p->curves; c < p->curves + p->curve_count; errors += c++->length) {
        double mean = mean_of(errors, c->length);
        for (size_t i = 0; i < c->length; i++)
            squares += smaller(pow(errors[i] - mean, 2), pow(2 * p->point_spread, 2));
        degrees += (double)c->length - 1;
    }
    return sqrt(squares / degrees);
}

struct linearized {
    double curvature[N * N], descent[N];
};

/* `slopes` has room for N × the points. */
static void linearize(struct linearized *out, double *slopes, const struct backbone_problem *p,
                      const double *deviations, const double *residuals)
{
    static const double STEP = 1e-4;
    size_t points = p->point_count;
    for (size_t t = 0; t < N; t++) {
        double moved[N];
        double *slope = slopes + t * points;
        memcpy(moved, deviations, sizeof moved);
        moved[t] += STEP;
        (void)find_residuals(slope, p, moved);
        for (size_t i = 0; i < points; i++)
            slope[i] = (slope[i] - residuals[i]) / STEP;
        out->descent[t] = -dot(slope, residuals, points) - deviations[t];
        for (size_t u = 0; u <= t; u++)
            out->curvature[t * N + u] = out->curvature[u * N + t] =
                dot(slope, slopes + u * points, points) + (t == u);
    }
}

/* Takes a step that lowers the cost, with more damping until one does. Returns by how much. */
static double descend(double *deviations, double *damping, double *residuals,
                      const struct linearized *here, const struct backbone_problem *p, double cost)
{
    for (int tries = 0; tries < 8; tries++) {
        struct linearized step = *here;
        for (size_t t = 0; t < N; t++)
            step.curvature[t * N + t] += *damping;
        if (cholesky(step.curvature, N)) {
            cholesky_solve(step.curvature, step.descent, N);
            for (size_t t = 0; t < N; t++)
                step.descent[t] += deviations[t];
            double gain = cost - find_residuals(residuals, p, step.descent);
            if (gain > 0) {
                memcpy(deviations, step.descent, sizeof step.descent);
                *damping /= 4;
                return gain;
            }
        }
        *damping = 4 * *damping + 1;
    }
    return 0;
}

/* Whole curves at random, as many as fit. One that is too long by itself is thinned. */
static scast_status sample_curves(struct backbone_problem *p, struct arena *scratch,
                                  const struct curve_set *set, struct random *random,
                                  scast_error *err)
{
    enum { MAX_LENGTH = MAX_POINTS / 4 };
    uint32_t *order = ARENA_NEW(scratch, uint32_t, set->count);
    struct curve_point *points = ARENA_NEW(scratch, struct curve_point, MAX_POINTS + MAX_LENGTH);
    p->curves = ARENA_NEW(scratch, struct curve, MAX_POINTS);
    TRY_MEMORY(!scratch->failed, err);
    random_order(random, order, set->count);
    for (int sweeps = 1; sweeps >= 0; sweeps--)
        for (size_t i = 0; i < set->count && p->point_count < MAX_POINTS; i++) {
            const struct curve *whole = &set->curves[order[i]];
            if (curve_is_sweep(whole) != sweeps)
                continue;
            struct curve *kept = &p->curves[p->curve_count++];
            *kept = (struct curve){.pattern = whole->pattern,
                                   .points = points + p->point_count,
                                   .length = size_min(whole->length, MAX_LENGTH)};
            for (size_t j = 0; j < kept->length; j++)
                points[p->point_count++] = whole->points[j * whole->length / kept->length];
        }
    return SCAST_OK;
}

/* In pairs of opposites, so that a few draws lean to no side. */
static void draw_terms(struct backbone *out, const double *deviations, double *curvature,
                       struct random *random)
{
    bool is_definite = cholesky(curvature, N); /* it is, unless the slopes were not finite */
    double servers[N] = {[TERM_SERVERS] = 1};
    if (is_definite)
        cholesky_solve(curvature, servers, N);
    out->servers_doubt = smaller(servers[TERM_SERVERS], 1);
    for (size_t draw = 1; draw <= BACKBONE_DRAWS; draw += 2) {
        double normal[N];
        double step[N];
        for (size_t t = 0; t < N; t++) {
            normal[t] = random_normal(random);
            step[t] = is_definite ? dot(curvature + t * N, normal, t + 1) : normal[t];
        }
        if (is_definite)
            cholesky_solve(curvature, step, N);
        for (size_t t = 0; t < N; t++) {
            out->terms[draw][t] = term_of(t, deviations[t] + step[t]);
            out->terms[draw + 1][t] = term_of(t, deviations[t] - step[t]);
        }
    }
}

scast_status backbone_fit(struct backbone *out, struct arena *scratch, const struct curve_set *set,
                          uint32_t targets, uint64_t seed, scast_error *err)
{
    *out = (struct backbone){.targets = larger(targets, 1)};
    struct backbone_problem p = {
        .backbone = out, .resource = set->platform->resource, .point_spread = POINT_SPREAD};
    struct random random = random_stream(seed, BACKBONE_DRAWS);
    TRY(sample_curves(&p, scratch, set, &random, err));
    double *residuals = ARENA_NEW(scratch, double, p.point_count);
    double *slopes = ARENA_NEW(scratch, double, (N * p.point_count));
    TRY_MEMORY(!scratch->failed, err);

    /* It starts at the runs' own level, which may be any. */
    double deviations[N] = {0};
    find_errors(residuals, &p, deviations);
    if (p.point_count > 0)
        deviations[TERM_TARGET] =
            quartiles_of(residuals, p.point_count).median / BACKBONE_PRIORS[TERM_TARGET].spread;
    struct linearized here;
    for (int round = 0; round < ROUNDS; round++) {
        if (round > 0)
            p.point_spread = find_point_spread(residuals, &p, deviations);
        double damping = 1;
        for (size_t step = 0; step < MAX_STEPS; step++) {
            double cost = find_residuals(residuals, &p, deviations);
            linearize(&here, slopes, &p, deviations, residuals);
            if (descend(deviations, &damping, residuals, &here, &p, cost) < 0.01 + cost / 1000)
                break;
        }
    }
    out->shape_misfit = p.point_spread;
    find_errors(residuals, &p, deviations);
    /* The prior counts as a few points, or a small table would seem to fit perfectly. */
    double variance = LEVEL_SPREAD * LEVEL_SPREAD + POINT_SPREAD * POINT_SPREAD;
    out->misfit = sqrt((dot(residuals, residuals, p.point_count) + DEGREES * variance) /
                       ((double)p.point_count + DEGREES));
    draw_terms(out, deviations, here.curvature, &random);
    return SCAST_OK;
}
