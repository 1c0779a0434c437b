#include "learn/minimize.h"

#include <math.h>
#include <string.h>

#include "learn/linalg.h"

enum { HISTORY_LENGTH = 8 };

static const double MAX_STEP = 2; /* in any one variable */

/* The latest steps, newest first, and how each changed the gradient. */
struct lbfgs_history {
    size_t count;
    struct lbfgs_update {
        double step[MAX_VARIABLES], change[MAX_VARIABLES];
        double curvature;
    } past[HISTORY_LENGTH];
};

static void add_scaled(double *sum, double scale, const double *x, size_t n)
{
    for (size_t i = 0; i < n; i++)
        sum[i] += scale * x[i];
}

static void find_direction(double *direction, const struct lbfgs_history *h, const double *gradient,
                           size_t n)
{
    double shares[HISTORY_LENGTH];
    for (size_t i = 0; i < n; i++)
        direction[i] = -gradient[i];
    for (size_t m = 0; m < h->count; m++) {
        shares[m] = dot(h->past[m].step, direction, n) / h->past[m].curvature;
        add_scaled(direction, -shares[m], h->past[m].change, n);
    }
    if (h->count > 0) {
        double scale = h->past[0].curvature / dot(h->past[0].change, h->past[0].change, n);
        for (size_t i = 0; i < n; i++)
            direction[i] *= scale;
    }
    for (size_t m = h->count; m-- > 0;) {
        double back = dot(h->past[m].change, direction, n) / h->past[m].curvature;
        add_scaled(direction, shares[m] - back, h->past[m].step, n);
    }
}

static void add_update(struct lbfgs_history *h, const struct lbfgs_update *latest)
{
    if (!(latest->curvature > 1e-10))
        return; /* it would make the next direction point uphill */
    memmove(h->past + 1, h->past, (HISTORY_LENGTH - 1) * sizeof *h->past);
    h->past[0] = *latest;
    h->count += h->count < HISTORY_LENGTH;
}

void lbfgs_minimize(double *x, size_t n, objective *f, void *context, size_t max_calls,
                    double min_gain)
{
    struct lbfgs_history history = {0};
    double gradient[MAX_VARIABLES] = {0};
    double direction[MAX_VARIABLES] = {0};
    double value = f(context, x, gradient);
    double length = 0; /* 0 asks for a new direction */
    for (size_t calls = 1; calls < max_calls && isfinite(value); calls++) {
        if (length == 0) {
            find_direction(direction, &history, gradient, n);
            length = 1;
            for (size_t i = 0; i < n; i++)
                if (length * fabs(direction[i]) > MAX_STEP)
                    length = MAX_STEP / fabs(direction[i]);
        }
        double trial[MAX_VARIABLES];
        double trial_gradient[MAX_VARIABLES];
        struct lbfgs_update latest = {0};
        add_scaled(latest.step, length, direction, n);
        for (size_t i = 0; i < n; i++)
            trial[i] = x[i] + latest.step[i];
        double gain = value - f(context, trial, trial_gradient);
        if (!(gain >= -1e-4 * dot(gradient, latest.step, n))) {
            length /= 3;
            continue;
        }
        for (size_t i = 0; i < n; i++) {
            latest.change[i] = trial_gradient[i] - gradient[i];
            gradient[i] = trial_gradient[i];
            x[i] = trial[i];
        }
        if (gain < min_gain)
            return;
        latest.curvature = dot(latest.step, latest.change, n);
        add_update(&history, &latest);
        value -= gain;
        length = 0;
    }
}
