#include "forecast/evaluation.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"

enum { HELD_OUT_FOLDS = 5, PAPER_FOLDS = 10 };

static void keep_baselines(void *context, const struct job_set *job_set,
                           const struct running_job *job, size_t point)
{
    (void)job_set;
    const struct baseline_values *values = context;
    values->of[BASELINE_CONSTANT][point] = 1;
    /* A file is as slow as its share of its busiest target. */
    values->of[BASELINE_FAIR_SHARE][point] =
        (float)(job->footprint.targets / (1 + job->expected[PLACEMENT_ACTUAL].most));
    values->of[BASELINE_LAST_STEP][point] = (float)job->observed.last_mib_s;
}

scast_status baselines_find(struct baseline_values *out, struct arena *arena,
                            const struct samples *samples, size_t targets, scast_error *err)
{
    const struct timeline *t = &samples->timeline;
    for (size_t b = 0; b < BASELINES; b++)
        out->of[b] = ARENA_NEW(arena, float, t->point_count);
    TRY_MEMORY(!arena->failed, err);
    struct forecast_scale unit = {
        .step = t->step, .targets = targets, .target_mib_s = 1, .job_mib = 1};
    struct job_set job_set = job_set_new(unit, 0);
    struct playback playback = {
        .timeline = t, .knows = KNOWS_ALL, .on_point = keep_baselines, .context = out};
    for (size_t e = 0; e < t->trace->experiment_count; e++)
        TRY(playback_run(&playback, &job_set, &t->trace->experiments[e], err));
    return SCAST_OK;
}

/* The least MAPE comes from the median of the ratios, each weighted by its inverse. */
static double best_factor(double *ratios, const float *values, const struct samples *training)
{
    size_t count = 0;
    double weight = 0;
    for (size_t point = 0; point < training->timeline.point_count; point++)
        if (is_scorable(training, point) && values[point] > 0) {
            ratios[count] = (double)training->mib_s[point] / (double)values[point];
            weight += 1 / ratios[count++];
        }
    sort_doubles(ratios, count);
    weight /= 2;
    for (size_t i = 0; i < count; i++) {
        weight -= 1 / ratios[i];
        if (weight <= 0)
            return ratios[i];
    }
    return 1;
}

/* Forecasts a fold with each baseline, scaled by the factor that fits the training data best. */
static scast_status baselines_fill(const struct forecast_evaluation *e,
                                   const struct baseline_values *values,
                                   const struct samples *training, size_t fold, scast_error *err)
{
    size_t points = training->timeline.point_count;
    double *ratios = malloc(points * sizeof *ratios);
    TRY_MEMORY(ratios, err);
    double factors[BASELINES];
    for (size_t b = 0; b < BASELINES; b++) {
        factors[b] = best_factor(ratios, values->of[b], training);
        for (size_t point = 0; point < points; point++) {
            size_t used = values->of[b][point] > 0 ? b : BASELINE_CONSTANT;
            if (e->fold_of[point] == fold)
                e->methods[b].forecasts[point].mib_s =
                    (float)factors[used] * values->of[used][point];
        }
    }
    free(ratios);
    return SCAST_OK;
}

struct evaluation_work {
    struct forecast_evaluation *e;
    struct baseline_values baselines;
    enum forecast_algorithm algorithms[FORECAST_ALGORITHMS];
    size_t algorithm_count;
    atomic_size_t done;
};

static scast_status assign_folds(struct forecast_evaluation *e, struct arena *arena,
                                 scast_error *err)
{
    const struct timeline *t = &e->samples->timeline;
    uint32_t *order = ARENA_NEW(arena, uint32_t, t->trace->experiment_count);
    e->fold_of = ARENA_NEW(arena, uint16_t, t->point_count);
    TRY_MEMORY(!arena->failed, err);
    struct random random = random_stream(e->options.training.seed, 0);
    random_order(&random, order, t->trace->experiment_count);
    size_t groups = 0;
    for (size_t i = 0; i < t->trace->experiment_count; i++) {
        const struct trace_experiment *x = &t->trace->experiments[order[i]];
        uint64_t salt = random_bits(&random);
        size_t scorable = 0;
        for (size_t job = x->first_job; job < x->first_job + x->job_count; job++)
            scorable += samples_scorable_in_job(e->samples, job);
        /* A busy machine gives one long experiment. Holding it out whole would leave nothing to
         * train on, so it is split by time. */
        bool is_split = !e->options.by_samples && 3 * scorable > 2 * e->samples->scorable &&
                        x->job_count >= 4 * e->options.folds;
        size_t stretches = is_split ? e->options.folds : 1;
        e->split_experiment = is_split ? x->name : e->split_experiment;
        for (size_t slot = 0; slot < x->job_count; slot++) {
            size_t job = x->first_job + slot;
            size_t group = groups + slot * stretches / x->job_count;
            for (int64_t k = t->spans[job].first; k < t->spans[job].end; k++) {
                uint64_t key = e->options.by_samples ? mix_bits(salt + (uint64_t)k) : group;
                e->fold_of[timeline_point(t, job, k)] = (uint16_t)(key % e->options.folds);
            }
        }
        groups += scorable > 0 ? stretches : 0;
    }
    if (!e->options.by_samples && groups < 2)
        return FAIL(err, SCAST_EINPUT,
                    "holding out whole experiments needs two with samples, and there is one; give "
                    "separate stretches of time their own name in the column experiment");
    if (!e->options.by_samples)
        e->options.folds = size_min(e->options.folds, groups);
    return SCAST_OK;
}

static void list_methods(struct evaluation_work *v, struct arena *arena, bool has_targets)
{
    struct forecast_evaluation *e = v->e;
    static const char *const names[BASELINES] = {"constant", "fair-share", "last-step"};
    for (enum baseline b = 0; b < BASELINES; b++)
        e->methods[e->method_count++] = (struct forecast_method){.name = names[b], .baseline = b};
    e->methods[BASELINE_FAIR_SHARE].knows = has_targets ? KNOWS_TARGETS : 0;
    e->methods[BASELINE_LAST_STEP].knows = KNOWS_REQUESTS;
    for (enum forecast_algorithm a = FORECAST_ALGORITHMS; a-- > 0;) {
        if (!e->options.wanted[a])
            continue;
        v->algorithms[v->algorithm_count++] = a;
        for (unsigned knows = 0; knows < (a == FORECAST_NET ? KNOWLEDGES : 1); knows++)
            if (has_targets || !(knows & KNOWS_TARGETS))
                e->methods[e->method_count++] =
                    (struct forecast_method){.name = forecast_algorithm_name(a),
                                             .baseline = NO_BASELINE,
                                             .algorithm = a,
                                             .knows = knows};
    }
    e->lead = &e->methods[e->method_count - 1];
    for (size_t m = 0; m < e->method_count; m++)
        e->methods[m].forecasts =
            ARENA_NEW(arena, struct step_forecast, e->samples->timeline.point_count);
}

static scast_status withhold(struct samples *out, struct arena *scratch,
                             const struct forecast_evaluation *e, size_t fold, scast_error *err)
{
    *out = *e->samples;
    out->use = arena_copy(scratch, out->use, out->timeline.point_count, sizeof *out->use);
    TRY_MEMORY(out->use, err);
    size_t most = e->options.max_running ? e->options.max_running : SIZE_MAX;
    for (size_t point = 0; point < out->timeline.point_count; point++)
        if (e->fold_of[point] == fold || out->timeline.running[point] > most)
            out->use[point] = POINT_WITHHELD;
    return SCAST_OK;
}

static scast_status try_model(const struct forecast_evaluation *e, const struct forecaster *model,
                              struct arena *scratch, size_t fold, scast_error *err)
{
    const struct timeline *t = &e->samples->timeline;
    struct predictor *predictor = predictor_new(scratch, model);
    struct step_forecast *forecasts = ARENA_NEW(scratch, struct step_forecast, t->point_count);
    TRY_MEMORY(predictor && forecasts, err);
    for (const struct forecast_method *m = e->methods + BASELINES; m <= e->lead; m++) {
        if (m->algorithm != model->algorithm)
            continue;
        for (size_t i = 0; i < t->trace->experiment_count; i++) {
            const struct trace_experiment *x = &t->trace->experiments[i];
            size_t point = t->spans[x->first_job].first_point;
            if (e->options.by_samples || x->name == e->split_experiment ||
                (point < t->point_count && e->fold_of[point] == fold))
                TRY(predictor_replay(forecasts, predictor, t, x, m->knows, err));
        }
        for (size_t point = 0; point < t->point_count; point++)
            if (e->fold_of[point] == fold)
                m->forecasts[point] = forecasts[point];
    }
    return SCAST_OK;
}

static scast_status run_fit(void *context, size_t index, size_t worker, scast_error *err)
{
    (void)worker;
    struct evaluation_work *v = context;
    const struct forecast_evaluation *e = v->e;
    size_t fold = index % e->options.folds;
    struct forecast_options options = e->options.training;
    options.algorithm = v->algorithms[v->algorithm_count - 1 - index / e->options.folds];
    options.threads = 1;
    options.validates_on_samples = e->options.by_samples;
    struct arena scratch = {0};
    struct samples training;
    struct forecaster *model = NULL;
    scast_status status = withhold(&training, &scratch, e, fold, err);
    if (status == SCAST_OK)
        status = forecaster_fit(&model, &training, &options, err);
    if (status == SCAST_OK)
        status = try_model(e, model, &scratch, fold, err);
    if (status == SCAST_OK && index < e->options.folds)
        status = baselines_fill(e, &v->baselines, &training, fold, err);
    forecaster_free(model);
    arena_free(&scratch);
    const char *stage = e->options.by_samples ? "Folds of samples" : "Folds of experiments";
    if (e->options.progress.tell)
        e->options.progress.tell(e->options.progress.context, stage, ++v->done,
                                 v->algorithm_count * e->options.folds);
    return status;
}

struct error_sum {
    double sum, count;
};

static void add_error(struct error_sum *to, double error)
{
    to->sum += error;
    to->count++;
}

static double mean_error(struct error_sum errors)
{
    return errors.count > 0 ? errors.sum / errors.count : NAN;
}

/* The mean with its 95% interval. The steps of one experiment are correlated, so the standard error
 * is clustered by experiment. */
static struct estimate over_experiments(const struct error_sum *sums, size_t count)
{
    struct error_sum all = {0};
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        all = (struct error_sum){all.sum + sums[i].sum, all.count + sums[i].count};
        used += sums[i].count > 0;
    }
    double mean = mean_error(all);
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += pow(sums[i].sum - mean * sums[i].count, 2);
    if (used < 2)
        return (struct estimate){mean, NAN, NAN};
    double margin =
        student_95(used - 1) * sqrt(squares * (double)used / (double)(used - 1)) / all.count;
    return (struct estimate){mean, larger(mean - margin, 0), mean + margin};
}

static void score(struct forecast_method *m, const struct samples *samples,
                  struct error_sum *by_experiment)
{
    const struct timeline *t = &samples->timeline;
    struct error_sum by_slot[SLOTS + 1] = {0};
    struct error_sum by_running[RUNNING_CLASSES] = {0};
    struct error_sum covered = {0};
    for (size_t job = 0, experiments = 0; job < t->trace->job_count; job++) {
        size_t slot = t->trace->jobs[job].slot;
        if (slot == 0)
            by_experiment[experiments++] = (struct error_sum){0};
        for (size_t point = t->spans[job].first_point; point < t->spans[job].end_point; point++) {
            if (!is_scorable(samples, point))
                continue;
            struct step_forecast f = m->forecasts[point];
            float measured = samples->mib_s[point];
            double error = fabs((double)(m->baseline == NO_BASELINE ? f.moving_mib_s : f.mib_s) /
                                    (double)measured -
                                1);
            add_error(&by_experiment[experiments - 1], error);
            add_error(&by_slot[size_min(slot, SLOTS)], error);
            add_error(&by_running[size_min(t->running[point], RUNNING_CLASSES) - 1], error);
            add_error(&covered, measured >= f.low && measured <= f.high);
        }
    }
    m->error = over_experiments(by_experiment, t->trace->experiment_count);
    m->coverage = m->baseline == NO_BASELINE ? mean_error(covered) : NAN;
    for (size_t s = 0; s < SLOTS; s++)
        m->by_slot[s] = mean_error(by_slot[s]);
    for (size_t r = 0; r < RUNNING_CLASSES; r++)
        m->by_running[r] = mean_error(by_running[r]);
}

/* `constant` gives the share of samples that moved data, and `last-step` what the step before did.
 */
static double brier_of(const struct forecast_method *m, const struct samples *samples)
{
    const struct timeline *t = &samples->timeline;
    double share = (double)samples->scorable / (double)(samples->scorable + samples->idle);
    struct error_sum errors = {0};
    for (size_t job = 0; job < t->trace->job_count && m->baseline != BASELINE_FAIR_SHARE; job++)
        for (size_t first = t->spans[job].first_point, point = first;
             point < t->spans[job].end_point; point++) {
            double chance = m->baseline == NO_BASELINE ? (double)m->forecasts[point].chance : share;
            if (m->baseline == BASELINE_LAST_STEP && point > first)
                chance = samples->mib_s[point - 1] > 0;
            if (samples->use[point] == POINT_SAMPLE)
                add_error(&errors, pow(chance - (samples->mib_s[point] > 0), 2));
        }
    return mean_error(errors);
}

scast_status evaluation_run(struct forecast_evaluation *out, struct arena *arena,
                            const struct samples *samples, const struct evaluation_options *options,
                            scast_error *err)
{
    *out = (struct forecast_evaluation){.samples = samples, .options = *options};
    if (!options->folds)
        out->options.folds = options->by_samples ? PAPER_FOLDS : HELD_OUT_FOLDS;
    struct evaluation_work v = {.e = out};
    struct job_domain all;
    TRY(job_domain_of(&all, arena, samples, err));
    TRY(assign_folds(out, arena, err));
    list_methods(&v, arena, all.has_targets);
    struct error_sum *sums =
        ARENA_NEW(arena, struct error_sum, samples->timeline.trace->experiment_count);
    TRY_MEMORY(!arena->failed, err);
    TRY(baselines_find(&v.baselines, arena, samples,
                       size_max(all.targets, options->training.targets), err));
    TRY(parallel_for(v.algorithm_count * out->options.folds, options->training.threads, run_fit, &v,
                     err));
    for (struct forecast_method *m = out->methods; m < out->methods + out->method_count; m++) {
        score(m, samples, sums);
        m->brier = brier_of(m, samples);
        if (out->split_experiment) /* its stretches are not independent, so there is no interval */
            m->error.low = m->error.high = NAN;
        if (m < out->methods + BASELINES &&
            (!out->best_baseline || m->error.mean < out->best_baseline->error.mean))
            out->best_baseline = m;
    }
    out->winner = out->lead->error.high < out->best_baseline->error.low   ? WINNER_MODEL
                  : out->lead->error.low > out->best_baseline->error.high ? WINNER_BASELINE
                                                                          : WINNER_UNCLEAR;
    return SCAST_OK;
}

void evaluation_default_algorithms(struct evaluation_options *options, const struct trace *trace,
                                   const struct notes *notes)
{
    if (memchr(options->wanted, true, sizeof options->wanted))
        return;
    size_t jobs = 0;
    for (size_t e = 0; e < trace->experiment_count; e++)
        jobs = size_max(jobs, trace->experiments[e].job_count);
    for (size_t i = 0; i < FORECAST_ALGORITHMS; i++)
        options->wanted[i] = i == FORECAST_NET || jobs <= SLOTS;
    if (jobs > SLOTS)
        note(
            notes, NOTE_NOTICE,
            "the paper's models are left out: they have five slots, and an experiment has %zu jobs",
            jobs);
}
