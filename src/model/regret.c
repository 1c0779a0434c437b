#include "model/regret.h"

#include "base/stats.h"

/* The votes for a class that is not allowed go to the nearest layout that is. */
static void count_votes(double *regret, double *share, const struct regret_table *w,
                        const struct model *model, const struct pattern *pattern)
{
    const struct classifier *classifier = &model->classifier;
    float x[MAX_COLUMNS];
    double votes[MAX_CLASSES];
    encode(x, &model->encoder, pattern);
    learner_predict(&classifier->learner, x, votes);
    for (size_t k = 0; k < classifier->class_count; k++) {
        size_t nearest = 0;
        double least = HUGE_VAL;
        for (size_t j = 0; j < w->layout_count && votes[k] > 0; j++) {
            double distance = striping_distance(w->stripings[j], classifier->classes[k]);
            if (distance < least - 1e-12) {
                least = distance;
                nearest = j;
            }
        }
        share[nearest] += votes[k];
        regret[nearest] -= votes[k];
    }
}

scast_status regret_table_make(struct regret_table *out, struct arena *arena,
                               const struct model *model, const struct question *question,
                               double tolerance, scast_error *err)
{
    *out = (struct regret_table){0};
    TRY(question_stripings(&out->stripings, &out->layout_count, arena, question, model, err));
    TRY(guesses_make(&out->guesses, &out->guess_count, arena, model, question->schema,
                     &question->pattern, err));
    size_t count = out->layout_count;
    out->regret = ARENA_NEW(arena, double, (out->guess_count * count));
    out->chance = ARENA_NEW(arena, double, (out->guess_count * count));
    if (arena->failed)
        return FAIL_MEMORY(err);
    if (!model_has_curves(model)) {
        for (size_t g = 0; g < out->guess_count; g++)
            count_votes(out->regret + g * count, out->chance + g * count, out, model,
                        &out->guesses[g].pattern);
        return SCAST_OK;
    }

    out->predictions = ARENA_NEW(arena, struct curve_prediction, out->guess_count);
    struct point_prediction *prospects = ARENA_NEW(arena, struct point_prediction, count);
    double *work = ARENA_NEW(arena, double, (count * model->curve.scenarios));
    if (arena->failed)
        return FAIL_MEMORY(err);
    for (size_t g = 0; g < out->guess_count; g++) {
        predict_curve(&out->predictions[g], model, &out->guesses[g].pattern);
        for (size_t j = 0; j < count; j++)
            prediction_at(&prospects[j], &out->predictions[g], out->stripings[j]);
        prospects_judge(out->regret + g * count, out->chance + g * count, prospects, count,
                        &out->predictions[g], tolerance, work);
    }
    return SCAST_OK;
}

size_t regret_table_choose(const struct regret_table *w, size_t begin, size_t end, size_t feature,
                           double value)
{
    size_t best = begin;
    double least = HUGE_VAL;
    for (size_t j = begin; j < end; j++) {
        double regret = 0;
        for (size_t g = 0; g < w->guess_count; g++)
            if (feature >= MAX_FEATURES || w->guesses[g].pattern.value[feature] == value)
                regret += w->guesses[g].weight * w->regret[g * w->layout_count + j];
        if (regret < least - 1e-13) {
            least = regret;
            best = j;
        }
    }
    return best;
}

/* The mean and variance of a mixture. */
struct moments {
    double mean, square;
};

static void mix_in(struct moments *moments, double weight, double mean, double deviation)
{
    moments->mean += weight * mean;
    moments->square += weight * (mean * mean + deviation * deviation);
}

static double spread_of(struct moments moments)
{
    return exp(NORMAL_80 * sqrt(fmax(moments.square - moments.mean * moments.mean, 0)));
}

struct advice_point regret_table_point(const struct regret_table *w, struct striping striping)
{
    struct advice_point point = {striping, NAN, NAN, NAN, NAN, BASIS_PREDICTED};
    if (!w->predictions)
        return point;
    struct moments moments = {0, 0};
    struct point_prediction prospect = {0};
    for (size_t g = 0; g < w->guess_count; g++) {
        prediction_at(&prospect, &w->predictions[g], striping);
        mix_in(&moments, w->guesses[g].weight, log(prospect.mib_s), prospect.margin / NORMAL_80);
    }
    /* An average over guesses is no measurement, even if each of them is. */
    bool single = w->guess_count == 1;
    point.basis =
        single ? prospect.error.basis : grid_stencil(&w->predictions->model->grid, striping).basis;
    point.mib_s = single ? prospect.mib_s : exp(moments.mean);
    point.low = point.mib_s / spread_of(moments);
    point.high = point.mib_s * spread_of(moments);
    return point;
}

/* What the scenarios leave out: the noise of a measurement, and the step beyond the grid. */
static double own_margin(const struct point_prediction *prospect)
{
    return prospect->error.basis == BASIS_MEASURED ? prospect->margin : prospect->error.beyond;
}

double regret_table_ratio_spread(const struct regret_table *w, struct striping a, struct striping b)
{
    struct moments moments = {0, 0};
    for (size_t g = 0; g < w->guess_count && striping_compare(&a, &b) != 0; g++) {
        const struct curve_prediction *prediction = &w->predictions[g];
        const struct curve_model *model = &prediction->model->curve;
        struct point_prediction at[2];
        double errors[2][MAX_SCENARIOS];
        for (size_t side = 0; side < 2; side++) {
            prediction_at(&at[side], prediction, side ? b : a);
            prospect_errors(errors[side], &at[side], model);
        }
        for (size_t s = 0; s < model->scenarios; s++)
            errors[0][s] = fabs(errors[0][s] - errors[1][s]);
        sort_doubles(errors[0], model->scenarios);
        double margin = hypot(prediction->widening *
                                  quantile_of_sorted(errors[0], model->scenarios, RANGE_COVERAGE),
                              hypot(own_margin(&at[0]), own_margin(&at[1])));
        mix_in(&moments, w->guesses[g].weight, log(at[0].mib_s / at[1].mib_s), margin / NORMAL_80);
    }
    return spread_of(moments);
}
