#include "learn/adam.h"

#include <math.h>

static const double MEAN_MEMORY = 0.9;
static const double SQUARE_MEMORY = 0.999;
static const float EPSILON = 1e-8F;

/* What belongs to a unit that has gone silent would decay into the slow subnormal numbers. */
static float flushed(float value)
{
    return fabsf(value) < 1e-30F ? 0 : value;
}

void adam_step(struct adam *adam, float *restrict weights, const float *restrict gradient,
               double rate, double decay)
{
    adam->steps++;
    float step = (float)(rate / (1 - pow(MEAN_MEMORY, (double)adam->steps)));
    float correction = (float)(1 / sqrt(1 - pow(SQUARE_MEMORY, (double)adam->steps)));
    float kept = (float)(1 - rate * decay);
    float *restrict mean = adam->mean;
    float *restrict square = adam->square;
    for (size_t i = 0, count = adam->count; i < count; i++) {
        mean[i] = flushed(mean[i] + (float)(1 - MEAN_MEMORY) * (gradient[i] - mean[i]));
        square[i] = flushed(square[i] +
                            (float)(1 - SQUARE_MEMORY) * (gradient[i] * gradient[i] - square[i]));
        weights[i] =
            flushed(weights[i] * kept - step * mean[i] / (sqrtf(square[i]) * correction + EPSILON));
    }
}
