#include "study/score.h"

const char *metric_key(enum metric metric)
{
    static const char *const keys[METRICS] = {
        "accuracy",         "valid",    "predict_err", "low_predict_err",
        "high_predict_err", "bdw_lost", "mean_count"};
    return keys[metric];
}

struct metric_values score_choice(const struct curve *curve, const struct curve_point *chosen,
                                  double tolerance)
{
    const struct curve_point *best = curve_best(curve, tolerance);
    double excess = (double)chosen->striping.count - (double)best->striping.count;
    return (struct metric_values){{
        [METRIC_ACCURACY] = excess == 0,
        [METRIC_VALID] = is_near_peak(chosen->mib_s, curve_peak(curve)->mib_s, tolerance),
        [METRIC_PREDICT_ERR] = fabs(excess),
        [METRIC_LOW_ERR] = excess < 0 ? -excess : 0,
        [METRIC_HIGH_ERR] = excess > 0 ? excess : 0,
        [METRIC_BDW_LOST] = fmax(1 - chosen->mib_s / best->mib_s, 0),
        [METRIC_MEAN_COUNT] = chosen->striping.count,
    }};
}

void score_summarize(struct estimate out[METRICS], const struct metric_values *values, size_t count,
                     double *scratch)
{
    for (size_t metric = 0; metric < METRICS; metric++) {
        for (size_t i = 0; i < count; i++)
            scratch[i] = values[i].of[metric];
        bool is_share = metric == METRIC_ACCURACY || metric == METRIC_VALID;
        out[metric] = count == 0 ? NO_ESTIMATE
                      : is_share ? estimate_share(scratch, count)
                                 : estimate_mean(scratch, count);
    }
    if (out[METRIC_BDW_LOST].high > 1)
        out[METRIC_BDW_LOST].high = 1;
}

/* The loss at the boundary of the tenth is weighted, so that duplicating all losses gives the same
 * result. */
double worst_tenth_of(double *losses, size_t count)
{
    double tenth = (double)count / 10;
    double sum = 0;
    sort_doubles(losses, count);
    for (size_t i = 0; (double)i < tenth; i++)
        sum += losses[count - 1 - i] * fmin(tenth - (double)i, 1);
    return count > 0 ? sum / tenth : NAN;
}
