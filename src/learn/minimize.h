/* Minimizes a smooth function of a few variables (L-BFGS). */
#pragma once

#include "learn/matrix.h"

enum { MAX_VARIABLES = MAX_COLUMNS + 1 };

/* Returns the value, or infinity where there is none. */
typedef double objective(void *context, const double *x, double *gradient);

/* Improves `x` until a step gains less than `min_gain`, or `f` has been called `max_calls` times.
 */
void lbfgs_minimize(double *x, size_t n, objective *f, void *context, size_t max_calls,
                    double min_gain);
