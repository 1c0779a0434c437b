#include "forecast/evaluation.h"

#include <stdatomic.h>

#include "base/parallel.h"

struct evaluating {
    struct evaluation *e;
    struct baseline_values baselines;
    enum forecast_algorithm algorithms[FORECAST_ALGORITHMS];
    size_t algorithm_count;
    atomic_size_t done;
};

static scast_status deal_folds(struct evaluation *e, struct arena *arena, scast_error *err)
{
    const struct timeline *t = &e->samples->timeline;
    uint32_t *order = ARENA_NEW(arena, uint32_t, t->trace->experiment_count);
    e->fold_of = ARENA_NEW(arena, uint16_t, t->cell_count);
    if (arena->failed)
        return FAIL_MEMORY(err);
    struct random random = random_stream(e->options.training.seed, 0);
    random_order(&random, order, t->trace->experiment_count);
    size_t dealt = 0;
    size_t all = e->samples->counts[CELL_SAMPLE] - e->samples->idle;
    for (size_t i = 0; i < t->trace->experiment_count; i++) {
        const struct trace_experiment *x = &t->trace->experiments[order[i]];
        uint64_t salt = random_bits(&random);
        size_t scorable = 0;
        for (size_t job = x->first_job; job < x->first_job + x->job_count; job++)
            scorable += scorable_of_job(e->samples, job);
        /* A busy machine gives one long experiment. Held out whole, it would leave nothing to learn
         * from. */
        bool is_cut = !e->options.by_samples && 3 * scorable > 2 * all &&
                      x->job_count >= 4 * e->options.folds;
        size_t stretches = is_cut ? e->options.folds : 1;
        e->cut_experiment = is_cut ? x->name : e->cut_experiment;
        for (size_t slot = 0; slot < x->job_count; slot++) {
            size_t job = x->first_job + slot;
            for (int64_t k = t->spans[job].first; k < t->spans[job].end; k++)
                e->fold_of[cell_of(t, job, k)] =
                    (uint16_t)((e->options.by_samples ? mix_bits(salt + (uint64_t)k)
                                                      : dealt + slot * stretches / x->job_count) %
                               e->options.folds);
        }
        dealt += scorable > 0 ? stretches : 0;
    }
    if (!e->options.by_samples && dealt < 2)
        return FAIL(err, SCAST_EINPUT,
                    "holding out whole experiments needs two with samples, and there is one; give "
                    "separate stretches of time their own name in the column experiment");
    if (!e->options.by_samples)
        e->options.folds = size_min(e->options.folds, dealt);
    return SCAST_OK;
}

static void list_methods(struct evaluating *v, struct arena *arena, bool has_targets)
{
    struct evaluation *e = v->e;
    unsigned placed = has_targets ? KNOWS_TARGETS : 0;
    e->methods[BASELINE_CONSTANT] = (struct method){"constant", BASELINE_CONSTANT};
    e->methods[BASELINE_FAIR_SHARE] =
        (struct method){"fair-share", BASELINE_FAIR_SHARE, .knows = placed};
    e->methods[BASELINE_LAST_STEP] =
        (struct method){"last-step", BASELINE_LAST_STEP, .knows = KNOWS_REQUESTS};
    e->method_count = BASELINES;
    for (enum forecast_algorithm a = FORECAST_ALGORITHMS; a-- > 0;) {
        if (!e->options.wanted[a])
            continue;
        v->algorithms[v->algorithm_count++] = a;
        for (unsigned knows = 0; knows < (a == FORECAST_SHARED ? KNOWLEDGES : 1); knows++)
            if (has_targets || !(knows & KNOWS_TARGETS))
                e->methods[e->method_count++] =
                    (struct method){forecast_algorithm_name(a), NO_BASELINE, a, knows};
    }
    for (size_t m = 0; m < e->method_count; m++)
        e->methods[m].cells =
            ARENA_NEW(arena, struct cell_forecast, e->samples->timeline.cell_count);
}

static scast_status withhold(struct samples *out, struct arena *scratch, const struct evaluation *e,
                             size_t fold, scast_error *err)
{
    *out = *e->samples;
    out->use = arena_copy(scratch, out->use, out->timeline.cell_count, sizeof *out->use);
    if (!out->use)
        return FAIL_MEMORY(err);
    size_t most = e->options.most_running ? e->options.most_running : SIZE_MAX;
    for (size_t cell = 0; cell < out->timeline.cell_count; cell++)
        if (e->fold_of[cell] == fold || out->timeline.running[cell] > most)
            out->use[cell] = CELL_WITHHELD;
    return SCAST_OK;
}

static scast_status try_model(const struct evaluation *e, const struct forecaster *model,
                              struct arena *scratch, size_t fold, scast_error *err)
{
    const struct timeline *t = &e->samples->timeline;
    struct stepper *stepper = stepper_new(scratch, model);
    struct cell_forecast *cells = ARENA_NEW(scratch, struct cell_forecast, t->cell_count);
    if (!stepper || !cells)
        return FAIL_MEMORY(err);
    for (const struct method *m = e->methods + BASELINES; m < e->methods + e->method_count; m++) {
        if (m->algorithm != model->algorithm)
            continue;
        for (size_t i = 0; i < t->trace->experiment_count; i++) {
            const struct trace_experiment *x = &t->trace->experiments[i];
            size_t cell = t->spans[x->first_job].cell;
            if (e->options.by_samples || x->name == e->cut_experiment ||
                (cell < t->cell_count && e->fold_of[cell] == fold))
                TRY(stepper_play(cells, stepper, t, x, m->knows, err));
        }
        for (size_t cell = 0; cell < t->cell_count; cell++)
            if (e->fold_of[cell] == fold)
                m->cells[cell] = cells[cell];
    }
    return SCAST_OK;
}

static scast_status run_fit(void *context, size_t index, size_t worker, scast_error *err)
{
    (void)worker;
    struct evaluating *v = context;
    const struct evaluation *e = v->e;
    size_t fold = index % e->options.folds;
    struct forecast_options options = e->options.training;
    options.algorithm = v->algorithms[v->algorithm_count - 1 - index / e->options.folds];
    options.threads = 1;
    options.stops_on_samples = e->options.by_samples;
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
    if (e->options.progress.tell)
        e->options.progress.tell(e->options.progress.context,
                                 e->options.by_samples ? "Folds of samples"
                                                       : "Folds of experiments",
                                 ++v->done, v->algorithm_count * e->options.folds);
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

/* Steps of one experiment are alike, so the experiments are the independent draws. */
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
    double reach =
        student_95(used - 1) * sqrt(squares * (double)used / (double)(used - 1)) / all.count;
    return (struct estimate){mean, larger(mean - reach, 0), mean + reach};
}

static void score(struct method *m, const struct samples *samples, struct error_sum *by_experiment)
{
    const struct timeline *t = &samples->timeline;
    struct error_sum by_slot[SLOTS + 1] = {0};
    struct error_sum by_running[RUNNING_CLASSES] = {0};
    struct error_sum covered = {0};
    for (size_t job = 0, experiments = 0; job < t->trace->job_count; job++) {
        size_t slot = t->trace->jobs[job].slot;
        if (slot == 0)
            by_experiment[experiments++] = (struct error_sum){0};
        for (int64_t k = t->spans[job].first; k < t->spans[job].end; k++) {
            size_t cell = cell_of(t, job, k);
            if (!is_scorable(samples, cell))
                continue;
            struct cell_forecast f = m->cells[cell];
            float measured = samples->mib_s[cell];
            double error = fabs((double)f.mib_s / (double)measured - 1);
            add_error(&by_experiment[experiments - 1], error);
            add_error(&by_slot[size_min(slot, SLOTS)], error);
            add_error(&by_running[size_min(t->running[cell], RUNNING_CLASSES) - 1], error);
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

scast_status evaluation_run(struct evaluation *out, struct arena *arena,
                            const struct samples *samples, const struct evaluation_options *options,
                            scast_error *err)
{
    *out = (struct evaluation){samples, *options,
                               .scored = samples->counts[CELL_SAMPLE] - samples->idle};
    struct evaluating v = {out};
    struct job_domain all;
    TRY(job_domain_of(&all, samples, err));
    TRY(deal_folds(out, arena, err));
    list_methods(&v, arena, all.has_targets);
    struct error_sum *sums =
        ARENA_NEW(arena, struct error_sum, samples->timeline.trace->experiment_count);
    if (arena->failed)
        return FAIL_MEMORY(err);
    TRY(baselines_find(&v.baselines, arena, samples,
                       size_max(all.targets, options->training.targets), err));
    TRY(parallel_for(v.algorithm_count * out->options.folds, options->training.threads, run_fit, &v,
                     err));
    for (struct method *m = out->methods; m < out->methods + out->method_count; m++) {
        score(m, samples, sums);
        if (out->cut_experiment) /* the spread between experiments then says nothing */
            m->error.low = m->error.high = NAN;
    }
    return SCAST_OK;
}
