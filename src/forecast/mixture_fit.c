#include "forecast/mixture_fit.h"

#include <stdlib.h>

#include "forecast/training.h"
#include "learn/minimize.h"

enum { MAX_FITTED_ROWS = 1500, BIAS = EXPERTS, VARIABLES };

/* The defaults count as this many rows. */
static const double PRIOR_ROWS = 2;
static const double BIAS_PRIOR_ROWS = 8;
static const double RANGE_PRIOR_ROWS = 10;

/* Every expert keeps this share of its prior weight, from which its recent errors can raise it. */
static const double KEPT_SHARE = 0.02;

struct fitted_row {
    float errors[EXPERTS];  /* of each expert's logarithm */
    float factors[EXPERTS]; /* for its weight; 0 if it gave no forecast */
};

struct weights_problem {
    struct fitted_row *rows;
    size_t count;
    double prior[EXPERTS];
    double unit; /* the usual error, so that the priors weigh the same at any level of noise */
    double error, absolute; /* sums at the latest weights: relative, and of the logarithms */
};

static void softmax(double weights[EXPERTS], const double *x, const double *prior)
{
    double total = 0;
    for (size_t e = 0; e < EXPERTS; e++)
        total += weights[e] = prior[e] * exp(fmin(fmax(x[e], -30), 30));
    for (size_t e = 0; e < EXPERTS; e++)
        weights[e] /= total;
}

/* The relative error, rounded at 0, and growing only as the logarithm beyond a factor of e. */
static double loss_of(double residual, double kink, double *slope)
{
    double ratio = (double)expf((float)smaller(residual, 1));
    double error = ratio - 1 + ratio * larger(residual - 1, 0);
    double loss = sqrt(error * error + kink * kink);
    *slope = ratio * error / loss;
    return loss;
}

static double cost_of(void *context, const double *x, double *gradient)
{
    struct weights_problem *p = context;
    double fitted[EXPERTS];
    double weights[EXPERTS];
    double by_weight[EXPERTS] = {0};
    softmax(fitted, x, p->prior);
    for (size_t e = 0; e < EXPERTS; e++)
        weights[e] = (1 - KEPT_SHARE) * fitted[e] + KEPT_SHARE * p->prior[e];
    double by_bias = 0;
    p->error = p->absolute = 0;
    for (const struct fitted_row *r = p->rows; r < p->rows + p->count; r++) {
        double sum = 0;
        double total = 1e-300;
        for (size_t e = 0; e < EXPERTS; e++) {
            sum += weights[e] * (double)(r->factors[e] * r->errors[e]);
            total += weights[e] * (double)r->factors[e];
        }
        double slope;
        double mean = sum / total;
        p->error += loss_of(mean + x[BIAS] * p->unit, p->unit / 5, &slope);
        p->absolute += smaller(fabs(mean + x[BIAS] * p->unit), 2);
        by_bias += slope;
        slope /= total;
        for (size_t e = 0; e < EXPERTS; e++)
            by_weight[e] += slope * (double)r->factors[e] * ((double)r->errors[e] - mean);
    }
    double cost = p->error / p->unit + BIAS_PRIOR_ROWS * x[BIAS] * x[BIAS] / 2;
    gradient[BIAS] = by_bias + BIAS_PRIOR_ROWS * x[BIAS];
    double mean_slope = 0;
    for (size_t e = 0; e < EXPERTS; e++)
        mean_slope += fitted[e] * by_weight[e];
    for (size_t e = 0; e < EXPERTS; e++) {
        cost -= p->prior[e] > 0 ? PRIOR_ROWS * p->prior[e] * log(fitted[e]) : 0;
        gradient[e] = (1 - KEPT_SHARE) * fitted[e] * (by_weight[e] - mean_slope) / p->unit +
                      PRIOR_ROWS * (fitted[e] - p->prior[e]);
    }
    return cost;
}

scast_status mixture_fit_weights(struct mixture *out, double *error, const double prior[EXPERTS],
                                 struct held_out_rows rows, double learning_rate, scast_error *err)
{
    struct weights_problem p = {.count = size_min(rows.count, MAX_FITTED_ROWS), .unit = 0.1};
    p.rows = calloc(p.count + 1, sizeof *p.rows);
    TRY_MEMORY(p.rows, err);
    for (size_t i = 0; i < p.count; i++) {
        const struct held_out_row *row = rows.list[i * rows.count / p.count];
        for (size_t e = 0; e < EXPERTS; e++)
            if (isfinite(row->experts[e])) {
                p.rows[i].errors[e] = row->experts[e] - row->measured;
                p.rows[i].factors[e] = expf(-(float)learning_rate * row->penalties[e]);
            }
    }
    double x[VARIABLES] = {0};
    double gradient[VARIABLES];
    softmax(p.prior, x, prior);
    (void)cost_of(&p, x, gradient);
    p.unit = larger((p.absolute + p.unit) / (double)(p.count + 1), 1e-3);
    lbfgs_minimize(x, VARIABLES, cost_of, &p, 50, 0.01);
    (void)cost_of(&p, x, gradient);
    free(p.rows);
    *out = (struct mixture){.bias = x[BIAS] * p.unit,
                            .width = WIDTH_PER_ERROR * (p.absolute + 0.3) / (double)(p.count + 1),
                            .below = 1,
                            .above = 1};
    softmax(out->weights, x, p.prior);
    for (size_t e = 0; e < EXPERTS; e++)
        out->weights[e] = smaller((1 - KEPT_SHARE) * out->weights[e] + KEPT_SHARE * p.prior[e], 1);
    *error = p.count > 0 ? p.absolute * (double)rows.count / (double)p.count : 0;
    return SCAST_OK;
}

scast_status mixture_fit_range(struct mixture *out, struct held_out_rows rows, scast_error *err)
{
    double *widths = calloc(rows.count + 1, sizeof *widths);
    TRY_MEMORY(widths, err);
    double missing = 0;
    double spread = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const struct held_out_row *r = rows.list[i];
        float error = r->measured - r->forecast;
        widths[i] = (double)(error / fmaxf(error < 0 ? r->below : r->above, 1e-6F));
        missing += exp((double)r->measured) - exp((double)r->forecast);
        spread += exp((double)r->forecast) * (double)(r->below + r->above) / 2;
    }
    sort_doubles(widths, rows.count);
    size_t count = size_max(rows.count, 1);
    double trust = (double)rows.count / ((double)rows.count + RANGE_PRIOR_ROWS);
    out->below = 1 - trust + trust * larger(-quantile_of_sorted(widths, count, TAIL), 0);
    out->above = 1 - trust + trust * larger(quantile_of_sorted(widths, count, 1 - TAIL), 0);
    out->mean_gain =
        (1 - trust) * out->width / 2 + (spread > 0 ? trust * larger(missing / spread, 0) : 0);
    free(widths);
    return SCAST_OK;
}
