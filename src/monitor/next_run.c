#include "monitor/next_run.h"

#include <math.h>
#include <string.h>

#include "learn/linalg.h"
#include "monitor/daily_series.h"

enum input {
    IN_CONSTANT,
    IN_LAST,
    IN_LAST_THREE,
    IN_LONG_RUN,
    IN_HOUR,
    IN_OPERATION,
    IN_STRATEGY,
    IN_HOURS,
    IN_DAYS,
    IN_DROP_HOUR,
    IN_DROP_OPERATION,
    IN_DROP_HOURS,
    IN_DROP_LAST,
    INPUTS
};

_Static_assert((int)INPUTS == (int)NEXT_RUN_INPUTS, "the header has the number of inputs");

/* What the regressions start from, and return to where runs say nothing. */
static const double FIRST_WEIGHTS[INPUTS] = {
    [IN_LAST_THREE] = 0.3, [IN_HOUR] = 0.3, [IN_HOURS] = 0.3, [IN_DROP_HOUR] = 0.4};

static const double HOUR = 3600, HOURS = 3 * 3600, DAYS = 1.5 * DAY_SECONDS;

/* Contention only ever slows a run, so a pattern's level lies somewhat above its median. */
static const double LEVEL_QUANTILE = 0.6;
enum { LEVEL_RUNS = 9 };

static const double ORDINARY = 0.25; /* a larger loss is a drop, and follows other laws */
static const double DEEPEST_DROP = 4;
static const double EXACT_ENOUGH = 0.05;   /* smaller errors all weigh the same */
static const double MEMORY_RUNS = 5000;    /* of the regressions */
static const double MOST_CAUTION = 5;      /* the weight of a far too high prediction */
static const double CAUTION_MARGIN = 0.15; /* the cautious one counts only if it is this far down */
static const double OUTSIDE_SHARE = 0.1;   /* on each side of the range */

static double ordinary_part(double residual)
{
    return larger(smaller(residual, ORDINARY), -ORDINARY);
}

static double drop_part(double residual)
{
    return larger(smaller(residual + ORDINARY, 0), -DEEPEST_DROP);
}

static double fading(const struct fading_mean *mean, double time, double lifetime)
{
    return exp(-larger(time - mean->time, 0) / lifetime);
}

/* It goes to 0 when nothing has run for long. */
static double mean_at(const struct fading_mean *mean, double time, double lifetime)
{
    double left = fading(mean, time, lifetime);
    return mean->sum * left / (mean->weight * left + 0.3);
}

static void mean_add(struct fading_mean *mean, double time, double lifetime, double value)
{
    double left = fading(mean, time, lifetime);
    *mean = (struct fading_mean){mean->sum * left + value, mean->weight * left + 1,
                                 larger(time, mean->time)};
}

static double quantile_of_last(const struct recent_runs *recent, size_t runs, double share)
{
    runs = size_min(runs, recent->count);
    return quantile_of_floats(recent->values + recent->count - runs, runs, share);
}

double recent_level(const struct recent_runs *recent)
{
    return quantile_of_last(recent, LEVEL_RUNS, LEVEL_QUANTILE);
}

double conditions_now(const struct next_run_model *model, double time)
{
    return mean_at(&model->conditions.hours, time, HOURS) +
           mean_at(&model->conditions.drop_hours, time, HOURS);
}

/* A prediction with all that led to it. */
struct workings {
    double inputs[INPUTS];
    double level, usual, cautious, spread;
    struct next_run_guess guess;
};

static struct workings work_out(const struct next_run_model *model,
                                const struct recent_runs *recent, struct next_run run)
{
    const struct conditions *c = &model->conditions;
    double level = recent_level(recent);
    double last = recent->values[recent->count - 1] - level;
    struct workings w = {
        .level = level,
        .inputs = {[IN_CONSTANT] = 0.1,
                   [IN_LAST] = ordinary_part(last),
                   [IN_LAST_THREE] = quantile_of_last(recent, 3, 0.5) - level,
                   [IN_LONG_RUN] =
                       ordinary_part(quantile_of_last(recent, RECENT_RUNS, LEVEL_QUANTILE) - level),
                   [IN_HOUR] = mean_at(&c->hour, run.time, HOUR),
                   [IN_OPERATION] = mean_at(&c->by_operation[run.is_read], run.time, HOUR),
                   [IN_STRATEGY] = mean_at(&c->by_strategy[run.is_shared], run.time, HOUR),
                   [IN_HOURS] = mean_at(&c->hours, run.time, HOURS),
                   [IN_DAYS] = mean_at(&c->days, run.time, DAYS),
                   [IN_DROP_HOUR] = mean_at(&c->drop_hour, run.time, HOUR),
                   [IN_DROP_OPERATION] =
                       mean_at(&c->drop_by_operation[run.is_read], run.time, HOUR),
                   [IN_DROP_HOURS] = mean_at(&c->drop_hours, run.time, HOURS),
                   [IN_DROP_LAST] = drop_part(last)}};
    w.usual = level + dot(model->usual.weights, w.inputs, INPUTS);
    w.cautious = level + dot(model->cautious.weights, w.inputs, INPUTS);
    /* A pattern with few runs borrows the spread of all, and has an unsure level as well. */
    double own = (double)(recent->count - 1);
    w.spread = (own * recent->spread + 5 * model->spread) / (own + 5) * sqrt(1 + 1 / (own + 1)) +
               larger(w.usual - w.cautious, 0) / 4;
    w.guess.value = w.cautious < w.usual - CAUTION_MARGIN ? w.cautious : w.usual;
    w.guess.low = smaller(w.usual - model->below * w.spread, w.guess.value);
    w.guess.high = w.usual + model->above * w.spread;
    return w;
}

struct next_run_guess next_run_predict(const struct next_run_model *model,
                                       const struct recent_runs *recent, struct next_run run)
{
    return work_out(model, recent, run).guess;
}

static void fit_add(struct running_fit *fit, const double *inputs, double target, double weight)
{
    double factor[INPUTS * INPUTS];
    double solved[INPUTS];
    double kept = 1 - 1 / MEMORY_RUNS;
    for (size_t i = 0; i < INPUTS; i++) {
        for (size_t j = 0; j <= i; j++) {
            double *product = &fit->products[i * INPUTS + j];
            *product = kept * *product + weight * inputs[i] * inputs[j];
            factor[i * INPUTS + j] = factor[j * INPUTS + i] = *product + (i == j);
        }
        fit->targets[i] = kept * fit->targets[i] + weight * inputs[i] * target;
        solved[i] = fit->targets[i] + FIRST_WEIGHTS[i];
    }
    if (!cholesky(factor, INPUTS))
        return;
    cholesky_solve(factor, solved, INPUTS);
    memcpy(fit->weights, solved, sizeof solved);
}

/* Weights of one over the error make least squares find the median. */
static void learn_fits(struct next_run_model *model, const struct workings *w, double value)
{
    fit_add(&model->usual, w->inputs, value - w->level,
            1 / larger(fabs(value - w->usual), EXACT_ENOUGH));
    fit_add(&model->cautious, w->inputs, value - w->level,
            smaller(exp(w->cautious - value), MOST_CAUTION) /
                larger(fabs(value - w->cautious), EXACT_ENOUGH));
}

/* Each end moves out when a run falls beyond it and in when not, and so settles at its share. */
static void learn_range(struct next_run_model *model, struct recent_runs *recent,
                        const struct workings *w, double value)
{
    model->runs++;
    double step = larger(1 / sqrt(model->runs + 10), 0.05);
    model->below *= exp(step * ((value < w->guess.low) - OUTSIDE_SHARE));
    model->above *= exp(step * ((value > w->guess.high) - OUTSIDE_SHARE));
    model->below = smaller(larger(model->below, 0.1), 100);
    model->above = smaller(larger(model->above, 0.1), 100);
    double error = larger(smaller(fabs(value - w->usual), 3 * w->spread), 0.002);
    recent->spread += (float)((error - recent->spread) / smaller((double)recent->count, 15));
    model->spread += (error - model->spread) / smaller(model->runs + 2, 200);
}

static void learn_conditions(struct conditions *c, struct next_run run, double residual)
{
    double ordinary = ordinary_part(residual);
    double drop = drop_part(residual);
    mean_add(&c->hour, run.time, HOUR, ordinary);
    mean_add(&c->hours, run.time, HOURS, ordinary);
    mean_add(&c->days, run.time, DAYS, ordinary);
    mean_add(&c->by_operation[run.is_read], run.time, HOUR, ordinary);
    mean_add(&c->by_strategy[run.is_shared], run.time, HOUR, ordinary);
    mean_add(&c->drop_hour, run.time, HOUR, drop);
    mean_add(&c->drop_hours, run.time, HOURS, drop);
    mean_add(&c->drop_by_operation[run.is_read], run.time, HOUR, drop);
}

struct next_run_guess next_run_learn(struct next_run_model *model, struct recent_runs *recent,
                                     struct next_run run, double value)
{
    struct next_run_guess guess = {NAN, NAN, NAN};
    if (recent->count > 0) {
        struct workings w = work_out(model, recent, run);
        learn_fits(model, &w, value);
        learn_range(model, recent, &w, value);
        learn_conditions(&model->conditions, run, value - w.level);
        guess = w.guess;
    }
    if (recent->count == RECENT_RUNS)
        memmove(recent->values, recent->values + 1, --recent->count * sizeof *recent->values);
    recent->values[recent->count++] = (float)value;
    return guess;
}

void next_run_model_init(struct next_run_model *model)
{
    *model = (struct next_run_model){.spread = 0.15, .below = 2, .above = 1.3};
    memcpy(model->usual.weights, FIRST_WEIGHTS, sizeof FIRST_WEIGHTS);
    memcpy(model->cautious.weights, FIRST_WEIGHTS, sizeof FIRST_WEIGHTS);
}

static void doubles_codec(struct codec *codec, double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        codec_double(codec, &values[i]);
}

static void mean_codec(struct codec *codec, struct fading_mean *mean)
{
    codec_double(codec, &mean->sum);
    codec_double(codec, &mean->weight);
    codec_double(codec, &mean->time);
}

static void fit_codec(struct codec *codec, struct running_fit *fit)
{
    doubles_codec(codec, fit->products, COUNT_OF(fit->products));
    doubles_codec(codec, fit->targets, INPUTS);
    doubles_codec(codec, fit->weights, INPUTS);
}

void next_run_model_codec(struct codec *codec, struct next_run_model *model)
{
    struct conditions *c = &model->conditions;
    mean_codec(codec, &c->hour);
    mean_codec(codec, &c->hours);
    mean_codec(codec, &c->days);
    mean_codec(codec, &c->by_operation[0]);
    mean_codec(codec, &c->by_operation[1]);
    mean_codec(codec, &c->by_strategy[0]);
    mean_codec(codec, &c->by_strategy[1]);
    mean_codec(codec, &c->drop_hour);
    mean_codec(codec, &c->drop_hours);
    mean_codec(codec, &c->drop_by_operation[0]);
    mean_codec(codec, &c->drop_by_operation[1]);
    fit_codec(codec, &model->usual);
    fit_codec(codec, &model->cautious);
    codec_double(codec, &model->spread);
    codec_double(codec, &model->below);
    codec_double(codec, &model->above);
    codec_double(codec, &model->runs);
}

void recent_runs_codec(struct codec *codec, struct recent_runs *recent)
{
    codec_size(codec, &recent->count, RECENT_RUNS);
    codec_floats_in_place(codec, recent->values, recent->count);
    codec_floats_in_place(codec, &recent->spread, 1);
}
