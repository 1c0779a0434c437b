/* A fold is the model as it would be without one part of the jobs. Replaying those jobs through it
 * gives held-out forecasts, with all that adapts online at work. Each stage of the combination
 * changes what the next one sees, so each has its own replay. */
#include "forecast/stacking.h"

#include <string.h>

#include "base/parallel.h"
#include "forecast/mixture_fit.h"
#include "forecast/predictor.h"

enum { TREES = 64, FOLD_TREES = 24, FOLD_ROWS = 8000 /* for each knowledge */ };

/* With less, the networks' held-out error is too flattering: it also stopped their training. */
enum { MIN_NETWORK_JOBS = 12, MIN_NETWORK_SAMPLES = 200 };

static const double LEARNING_RATES[] = {0.25, 0.5, 1};

struct fold {
    const struct stacking *stacking;
    size_t part;
    struct forecaster model;
    struct predictor *predictor;
    struct held_out_row *rows;
    size_t count, limit;
    unsigned knows;
};

struct stacking {
    struct forecast_fit *fit;
    struct stretches stretches;
    struct fold *folds;
    size_t fold_count, fold_rows;
    unsigned least_knows; /* a replay has each knowledge that includes this */
    const struct held_out_row **selected;
};

static scast_status fit_fold(void *context, size_t index, size_t worker, scast_error *err)
{
    (void)worker;
    const struct stacking *s = context;
    const struct forecaster *whole = s->fit->model;
    struct fold *fold = &s->folds[index];
    *fold = (struct fold){.stacking = s, .part = index, .model = *whole};
    struct arena *arena = &fold->model.arena;
    *arena = (struct arena){0};
    fold->model.network_count = 1;
    fold->model.weights[0] = whole->weights[index];
    fold->predictor = predictor_new(arena, &fold->model);
    fold->rows = ARENA_NEW(arena, struct held_out_row, (KNOWLEDGES * s->fold_rows));
    struct stretches others = s->stretches;
    others.list = ARENA_NEW(arena, struct stretch, others.count);
    TRY_MEMORY(!arena->failed, err);
    others.count = 0;
    for (size_t i = 0; i < s->stretches.count; i++)
        if (s->fit->part_of[s->stretches.list[i].job] != index)
            others.list[others.count++] = s->stretches.list[i];
    struct forest_options options = {
        .trees = FOLD_TREES, .threads = 1, .seed = s->fit->options->seed};
    return simple_models_fit(&fold->model.simple, arena, others.count > 0 ? &others : &s->stretches,
                             options, err);
}

static scast_status forecast_step(void *context, scast_error *err)
{
    struct fold *fold = context;
    const struct job_set *job_set = &fold->predictor->job_set;
    /* One long experiment has the jobs of all parts, so most of its steps can be passed over. */
    for (size_t i = 0; i < job_set->active && fold->count < fold->limit; i++)
        if (fold->stacking->fit->part_of[job_set_at(job_set, i)->tag] == fold->part)
            return predictor_forecast(fold->predictor, err);
    return SCAST_OK;
}

static void add_row(void *context, const struct job_set *job_set, const struct running_job *job,
                    size_t point)
{
    struct fold *fold = context;
    const struct forecast_fit *fit = fold->stacking->fit;
    const struct job_experts *e = &job->experts;
    if (fit->part_of[job->tag] != fold->part || fold->count == fold->limit)
        return;
    if (!is_scorable(fit->samples, point) || !is_under_way(job))
        return;
    struct held_out_row *row = &fold->rows[fold->count++];
    *row = (struct held_out_row){.measured = logf(fit->samples->mib_s[point]),
                                 .forecast = e->steps[0].values[STEP_FORECAST],
                                 .below = (float)log(job->forecast.mean / job->forecast.low),
                                 .above = (float)log(job->forecast.high / job->forecast.mean),
                                 .residuals = job->observed.rate.is_new
                                                  ? residual_pair_of(e)
                                                  : (struct residual_pair){.now = NAN},
                                 .knows = (uint8_t)fold->knows,
                                 .placement = (uint8_t)job_placement(job),
                                 .situation = (uint8_t)e->steps[0].situation};
    memcpy(row->experts, e->steps[0].values, sizeof row->experts);
    combination_penalties(row->penalties, job, job_set);
}

static scast_status replay_fold(void *context, size_t index, size_t worker, scast_error *err)
{
    (void)worker;
    const struct stacking *s = context;
    const struct trace *trace = s->stretches.trace;
    struct fold *fold = &s->folds[index];
    fold->model.combination = s->fit->model->combination;
    fold->count = 0;
    for (fold->knows = 0; fold->knows < KNOWLEDGES; fold->knows++) {
        if ((fold->knows & ~forecaster_knows(&fold->model)) || (s->least_knows & ~fold->knows))
            continue;
        struct playback playback = {.timeline = &s->fit->samples->timeline,
                                    .knows = fold->knows,
                                    .on_step = forecast_step,
                                    .on_point = add_row,
                                    .context = fold};
        fold->limit = fold->count + s->fold_rows;
        for (size_t i = 0; i < trace->experiment_count && fold->count < fold->limit; i++) {
            const struct trace_experiment *e = &trace->experiments[i];
            if (memchr(s->fit->part_of + e->first_job, (int)index, e->job_count))
                TRY(playback_run(&playback, &fold->predictor->job_set, e, err));
        }
    }
    return SCAST_OK;
}

static scast_status replay(struct stacking *s, unsigned least_knows, scast_error *err)
{
    s->least_knows = least_knows;
    return parallel_for(s->fold_count, s->fit->options->threads, replay_fold, s, err);
}

/* The rows of one placement, in one situation or with SITUATIONS in all. */
static struct held_out_rows rows_of(const struct stacking *s, size_t placement, size_t situation)
{
    struct held_out_rows rows = {.list = s->selected};
    for (const struct fold *f = s->folds; f < s->folds + s->fold_count; f++)
        for (const struct held_out_row *r = f->rows; r < f->rows + f->count; r++)
            if (r->placement == placement && (r->situation == situation || situation == SITUATIONS))
                rows.list[rows.count++] = r;
    return rows;
}

static scast_status fit_baseline(struct settings_baseline *out, struct held_out_rows rows,
                                 scast_error *err)
{
    static const double PRIOR[EXPERTS] = {1, 1, 1, 1};
    struct mixture mixture;
    double error;
    TRY(mixture_fit_weights(&mixture, &error, PRIOR, rows, 0, err));
    memcpy(out->weights, mixture.weights, sizeof out->weights);
    /* It is centred on the logarithms, so that residuals at the usual speed add up to 0. */
    for (size_t i = 0; i < rows.count; i++) {
        double residual = (double)rows.list[i]->measured;
        for (size_t e = 0; e < SIMPLE_EXPERTS; e++)
            residual -= out->weights[e] * (double)rows.list[i]->experts[e];
        out->bias += residual / (double)(rows.count + 1);
    }
    return SCAST_OK;
}

static void fit_residuals(struct settings_baseline *out, struct held_out_rows rows)
{
    static const double PRIOR_ROWS = 4;
    static const double PRIOR_ALONE_ROWS = 20; /* more, as one job may supply them all */
    static const struct residual_model PRIOR = {.deviation = 0.4, .persistence = 0.8};
    struct covariation first = {0};
    struct covariation later = {0};
    struct covariation alone = {0};
    struct covariation pairs = {0};
    for (size_t i = 0; i < rows.count; i++) {
        const struct residual_pair *r = &rows.list[i]->residuals;
        if (!isfinite(r->now))
            continue;
        covariation_add(r->earlier == 0 ? &first : &later, (double)r->now, 0);
        if (r->earlier > 0 && r->is_alone)
            covariation_add(&alone, (double)r->now, 0);
        if (r->earlier > 1)
            covariation_add(&pairs, (double)r->now, (double)r->before);
    }
    double squares = PRIOR_ROWS * PRIOR.deviation * PRIOR.deviation;
    double persistence =
        (pairs.xy + PRIOR.persistence * squares) / (sqrt(pairs.xx * pairs.yy) + squares);
    double mean = later.mean_x * later.count / (later.count + PRIOR_ROWS);
    double variance = (later.xx + squares) / (later.count + PRIOR_ROWS);
    double alone_squares = alone.xx + alone.count * (alone.mean_x - mean) * (alone.mean_x - mean);
    out->bias += mean;
    out->residuals = (struct residual_model){
        .deviation = sqrt(variance),
        .persistence = smaller(larger(persistence, 0.3), 0.95),
        .first_mean = (first.mean_x - mean) * first.count / (first.count + PRIOR_ROWS),
        .alone_share =
            sqrt((alone_squares / variance + PRIOR_ALONE_ROWS) / (alone.count + PRIOR_ALONE_ROWS))};
}

/* Where nothing is known, a job's last rates are trusted, with the change after a change. */
static void prior_weights(double prior[EXPERTS], enum situation situation, bool has_networks)
{
    for (size_t e = 0; e < EXPERTS; e++)
        prior[e] = e < SIMPLE_EXPERTS                       ? 1
                   : e <= EXPERT_CORRECTED_NETWORKS         ? has_networks
                   : situation <= SITUATION_UNMEASURED      ? 1
                   : e == EXPERT_CORRECTED_BASELINE         ? 1
                   : situation == SITUATION_CHANGED         ? (e >= EXPERT_LAST_CHANGED ? 4 : 1)
                   : e == EXPERT_LAST || e == EXPERT_MEDIAN ? 8
                                                            : 1;
}

static scast_status fit_weights(const struct stacking *s, scast_error *err)
{
    struct forecaster *model = s->fit->model;
    bool has_networks =
        model->domain.jobs >= MIN_NETWORK_JOBS && model->domain.samples >= MIN_NETWORK_SAMPLES;
    struct combination tried = model->combination;
    double least = INFINITY;
    for (size_t i = 0; i < COUNT_OF(LEARNING_RATES); i++) {
        tried.learning_rate = LEARNING_RATES[i];
        double sum = 0;
        for (size_t p = 0; p < PLACEMENT_MODELS; p++)
            for (enum situation k = 0; k < SITUATIONS; k++) {
                double prior[EXPERTS];
                double error;
                prior_weights(prior, k, has_networks);
                TRY(mixture_fit_weights(&tried.mixtures[p][k], &error, prior, rows_of(s, p, k),
                                        tried.learning_rate, err));
                sum += error;
            }
        if (i == 0 || sum < least) {
            least = sum;
            model->combination = tried;
        }
    }
    return SCAST_OK;
}

static void note_errors(const struct stacking *s)
{
    struct covariation errors[KNOWLEDGES] = {0};
    for (const struct fold *f = s->folds; f < s->folds + s->fold_count; f++)
        for (const struct held_out_row *r = f->rows; r < f->rows + f->count; r++)
            covariation_add(&errors[r->knows],
                            fabs(expm1(smaller((double)(r->forecast - r->measured), 30))), 0);
    for (size_t knows = 0; knows < KNOWLEDGES; knows++)
        s->fit->model->calibrations[knows].mape =
            errors[knows].count > 0 ? errors[knows].mean_x : NAN;
}

static scast_status fit_combination(struct stacking *s, scast_error *err)
{
    struct combination *c = &s->fit->model->combination;
    TRY(parallel_for(s->fold_count, s->fit->options->threads, fit_fold, s, err));
    for (size_t p = 0; p < PLACEMENT_MODELS; p++)
        c->baselines[p].residuals.deviation = 1e3; /* holds the speed until these are known */
    TRY(replay(s, KNOWS_REQUESTS, err));
    for (size_t p = 0; p < PLACEMENT_MODELS; p++)
        TRY(fit_baseline(&c->baselines[p], rows_of(s, p, SITUATIONS), err));
    TRY(replay(s, KNOWS_REQUESTS, err));
    for (size_t p = 0; p < PLACEMENT_MODELS; p++)
        fit_residuals(&c->baselines[p], rows_of(s, p, SITUATIONS));
    TRY(replay(s, 0, err));
    TRY(fit_weights(s, err));
    TRY(replay(s, 0, err));
    for (size_t p = 0; p < PLACEMENT_MODELS; p++)
        for (enum situation k = 0; k < SITUATIONS; k++)
            TRY(mixture_fit_range(&c->mixtures[p][k], rows_of(s, p, k), err));
    note_errors(s);
    return SCAST_OK;
}

scast_status stacking_fit(struct forecast_fit *fit, scast_error *err)
{
    struct forecaster *model = fit->model;
    struct stacking s = {.fit = fit,
                         .fold_count = model->network_count,
                         .fold_rows = size_min(FOLD_ROWS, fit->samples->timeline.point_count)};
    s.folds = ARENA_NEW(&fit->scratch, struct fold, s.fold_count);
    s.selected = ARENA_NEW(&fit->scratch, const struct held_out_row *,
                           (s.fold_count * KNOWLEDGES * s.fold_rows));
    TRY_MEMORY(!fit->scratch.failed, err);
    TRY(stretches_find(&s.stretches, &fit->scratch, fit->samples, model->scale, &model->habits,
                       model->domain.has_targets, fit->options->seed, err));
    struct forest_options options = {
        .trees = TREES, .threads = size_max(fit->options->threads, 1), .seed = fit->options->seed};
    TRY(simple_models_fit(&model->simple, &model->arena, &s.stretches, options, err));
    model->combination = combination_of_networks();
    scast_status status = fit_combination(&s, err);
    for (size_t i = 0; i < s.fold_count; i++)
        arena_free(&s.folds[i].model.arena);
    return status;
}
