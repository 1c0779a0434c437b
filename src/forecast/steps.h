/* Time in steps: step k covers [k step, (k + 1) step). */
#ifndef FORECAST_STEPS_H
#define FORECAST_STEPS_H

#include <math.h>
#include <stdint.h>

#define SHORTEST_STEP 0.001
#define LONGEST_STEP 86400.0

/* Times are decimals, so 0.3 must be the start of step 3 of 0.1, whatever division makes of it. */
static inline double in_steps(double time, double step)
{
    double steps = time / step;
    double nearest = round(steps);
    return fabs(steps - nearest) <= 1e-15 * fabs(steps) ? nearest : steps;
}

/* The step that holds a finite time. */
static inline int64_t step_holding(double time, double step)
{
    return (int64_t)floor(in_steps(time, step));
}

/* The first step that begins at or after it. */
static inline int64_t step_from(double time, double step)
{
    return (int64_t)ceil(in_steps(time, step));
}

#endif
