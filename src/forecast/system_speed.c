/* A hidden Markov model over a grid of speeds. The speed is usually that of training, and seldom
 * jumps. One job that keeps its distance from the baseline says little, because residuals persist;
 * several jobs that agree, or that all move at once, say much. */
#include "forecast/system_speed.h"

#include <math.h>

enum { USUAL_LEVEL = SPEED_LEVELS / 2 };

static const double LEVEL_SPACING = M_LN2 / 6;
static const double USUAL_CHANCE = 0.8;
/* For each step, the chance that the speed is drawn anew. An unusual one lasts long enough to be
 * remembered across a pause between jobs. */
static const double USUAL_JUMPS = 0.04;
static const double OTHER_JUMPS = 0.002;
static const double DEGREES = 5; /* of Student's t, so that one stalled request counts little */

static double speed_of(size_t level)
{
    return ((double)level - USUAL_LEVEL) * LEVEL_SPACING;
}

/* Of the other speeds, near ones can hardly be told from the usual one, and far ones are rare. */
static double prior_chance(size_t level)
{
    static const double SPREAD = 0.5;
    double distance = fabs(speed_of(level));
    return level == USUAL_LEVEL ? USUAL_CHANCE
                                : (1 - USUAL_CHANCE) * LEVEL_SPACING / (2 * SPREAD * SPREAD) *
                                      distance * exp(-distance / SPREAD);
}

/* The log likelihood of the residuals, if the speed has gone from `before` to `now`. */
static double likelihood_of(const struct residual_model *model, const struct residual_pair *pairs,
                            size_t count, double before, double now)
{
    double sum = 0;
    for (const struct residual_pair *p = pairs; p < pairs + count; p++) {
        double deviation = model->deviation * (p->is_alone ? model->alone_share : 1);
        /* No baseline is right to within less than the grid can express. */
        double variance = deviation * deviation + LEVEL_SPACING * LEVEL_SPACING / 4;
        double error = (double)p->now - now;
        if (p->earlier == 0) {
            error -= model->first_mean;
        } else {
            double former = (double)p->before - before - (p->earlier == 1 ? model->first_mean : 0);
            error -= model->persistence * former;
            variance *= 1 - model->persistence * model->persistence;
        }
        sum += log(1 + error * error / variance / (DEGREES - 2));
    }
    return -(DEGREES + 1) / 2 * sum;
}

void system_speed_update(struct shared_experts *shared, const struct residual_model *model,
                         const struct residual_pair *pairs, size_t count, int64_t step)
{
    if (count == 0)
        return;
    double *chances = shared->chances;
    double steps = fmax((double)(step - shared->speed_step), 0);
    double jump = chances[USUAL_LEVEL] > 0 ? 0 : 1;
    for (size_t i = 0; i < SPEED_LEVELS; i++) {
        double leaving = -expm1(-(i == USUAL_LEVEL ? USUAL_JUMPS : OTHER_JUMPS) * steps);
        jump += chances[i] * leaving;
        chances[i] *= 1 - leaving;
    }
    double stayed[SPEED_LEVELS];
    double jumped[SPEED_LEVELS];
    double best = -INFINITY;
    for (size_t i = 0; i < SPEED_LEVELS; i++) {
        stayed[i] = likelihood_of(model, pairs, count, speed_of(i), speed_of(i));
        jumped[i] = likelihood_of(model, pairs, count, shared->speed, speed_of(i));
        best = fmax(best, fmax(stayed[i], jumped[i]));
    }
    double total = 0;
    for (size_t i = 0; i < SPEED_LEVELS; i++) {
        chances[i] = chances[i] * exp(stayed[i] - best) +
                     jump * prior_chance(i) * exp(jumped[i] - best) + 1e-200;
        total += chances[i];
    }
    double mean = 0;
    for (size_t i = 0; i < SPEED_LEVELS; i++) {
        chances[i] /= total;
        mean += chances[i] * speed_of(i);
    }
    /* A small doubt of the usual speed moves no forecast. */
    shared->speed = mean * fmin(fmax(1.5 - 2.5 * chances[USUAL_LEVEL], 0), 1);
    double variance = 0;
    for (size_t i = 0; i < SPEED_LEVELS; i++)
        variance += chances[i] * (speed_of(i) - shared->speed) * (speed_of(i) - shared->speed);
    shared->speed_doubt = sqrt(variance);
    shared->speed_step = step;
}
