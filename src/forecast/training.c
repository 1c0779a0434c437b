#include "forecast/training.h"

#include <unistd.h>

#include "base/clock.h"

static const double SECONDS_BETWEEN_CHECKPOINTS = 1;

scast_status training_split_jobs(struct forecast_fit *fit, scast_error *err)
{
    /* With little data, the default model's networks hold out all of it between them. */
    const struct job_domain *domain = &fit->model->domain;
    bool is_little = domain->samples < 4000 || domain->experiments < 40;
    size_t parts = fit->model->algorithm == FORECAST_NET && is_little ? NETWORKS : VALIDATION_PARTS;
    const struct trace *trace = fit->samples->timeline.trace;
    uint8_t *part_of = fit->part_of = ARENA_NEW(&fit->scratch, uint8_t, trace->job_count);
    uint32_t *order = ARENA_NEW(&fit->scratch, uint32_t, trace->experiment_count);
    TRY_MEMORY(!fit->scratch.failed, err);
    struct random random = random_stream(fit->options->seed, parts);
    random_order(&random, order, trace->experiment_count);
    size_t experiments = 0;
    size_t jobs = 0;
    for (size_t i = 0; i < trace->experiment_count; i++) {
        const struct trace_experiment *e = &trace->experiments[order[i]];
        size_t before = jobs;
        for (size_t job = e->first_job; job < e->first_job + e->job_count; job++) {
            bool counts = samples_scorable_in_job(fit->samples, job) > 0;
            part_of[job] = (uint8_t)(counts ? experiments % parts : VALIDATION_PARTS);
            jobs += counts;
        }
        experiments += jobs > before;
    }
    for (size_t job = 0, rank = 0; job < trace->job_count && experiments < parts; job++)
        if (part_of[job] < parts)
            part_of[job] = (uint8_t)(rank++ * size_min(parts, jobs) / size_max(jobs, 1));
    return SCAST_OK;
}

struct checkpoint {
    uint64_t fingerprint;
    struct trainer *trainer;
};

static void checkpoint_codec(struct codec *codec, void *object)
{
    struct checkpoint *c = object;
    uint64_t fingerprint = c->fingerprint;
    codec_u64(codec, &fingerprint);
    if (codec_require(codec, fingerprint == c->fingerprint))
        trainer_codec(codec, c->trainer);
}

static const struct container_kind CHECKPOINT_KIND = {
    .tag = TAG_CHECKPOINT, .version = 1, .describe = checkpoint_codec};

static uint64_t hashed(uint64_t hash, const void *bytes, size_t size)
{
    return mix_bits(hash + (size > 0 ? hash_bytes(bytes, size) : 0));
}

static uint64_t fingerprint_of(const struct samples *samples, const struct forecast_options *o)
{
    const struct timeline *t = &samples->timeline;
    const double settings[] = {o->algorithm,      (double)o->seed,  (double)o->targets,
                               (double)o->epochs, o->rate,          o->grid_search,
                               t->step,           samples->sampling};
    uint64_t hash = hashed(0, STRIPECAST_VERSION, sizeof STRIPECAST_VERSION);
    hash = hashed(hash, settings, sizeof settings);
    hash = hashed(hash, t->trace->requests, t->trace->request_count * sizeof *t->trace->requests);
    for (const struct traced_job *j = t->trace->jobs; j < t->trace->jobs + t->trace->job_count;
         j++) {
        hash = hashed(hash, (double[]){j->start, j->end, (double)j->slot}, 3 * sizeof(double));
        hash = hashed(hash, j->io.setting, sizeof j->io.setting);
        hash = hashed(hash, j->io.targets, j->io.target_count * sizeof *j->io.targets);
    }
    return hash;
}

static size_t epochs_of(const struct trainer *trainer)
{
    size_t epochs = 0;
    for (size_t i = 0; i < trainer->count; i++)
        epochs = size_max(epochs, trainer->net_states[i].epochs);
    return epochs;
}

static scast_status resume(struct checkpoint *c, struct arena *arena,
                           const struct forecast_options *o, scast_error *err)
{
    if (access(o->checkpoint, F_OK) != 0)
        return SCAST_OK;
    scast_status status = container_load(c, arena, &CHECKPOINT_KIND, o->checkpoint, err);
    if (status == SCAST_ENOMEM || status == SCAST_EIO)
        return status;
    if (status == SCAST_OK) {
        note(o->notes, NOTE_NOTICE, "resuming after epoch %zu, from %s", epochs_of(c->trainer),
             shown(o->checkpoint).text);
        return SCAST_OK;
    }
    note(o->notes, NOTE_WARNING, "%s is of other traces or options, or damaged; starting anew",
         shown(o->checkpoint).text);
    return trainer_start(c->trainer, arena, err);
}

scast_status training_run(struct trainer *trainer, struct forecast_fit *fit, scast_error *err)
{
    const struct forecast_options *o = fit->options;
    trainer->seed = o->seed;
    trainer->threads = o->threads;
    trainer->hyperparams.rate = o->rate > 0 ? o->rate : trainer->hyperparams.rate;
    trainer->hyperparams.max_epochs = o->epochs ? o->epochs : trainer->hyperparams.max_epochs;
    TRY(trainer_start(trainer, &fit->scratch, err));
    struct checkpoint checkpoint = {o->checkpoint ? fingerprint_of(fit->samples, o) : 0, trainer};
    if (o->checkpoint)
        TRY(resume(&checkpoint, &fit->scratch, o, err));
    for (double saved = -INFINITY; !trainer_is_done(trainer);) {
        TRY(trainer_epoch(trainer, err));
        if (o->checkpoint && clock_steady() - saved >= SECONDS_BETWEEN_CHECKPOINTS) {
            TRY(container_save(o->checkpoint, &CHECKPOINT_KIND, &checkpoint, err));
            saved = clock_steady();
        }
        double loss = 0;
        for (size_t i = 0; i < trainer->count; i++)
            loss += trainer->net_states[i].best_loss / (double)trainer->count;
        if (o->on_epoch)
            o->on_epoch(o->context, epochs_of(trainer), loss);
    }
    return SCAST_OK;
}

scast_status training_keep_network(struct forecaster *model, const struct net_state *trained,
                                   scast_error *err)
{
    model->network = trained->network;
    model->epochs = size_max(model->epochs, trained->epochs);
    model->weights[model->network_count++] =
        arena_copy(&model->arena, trained->best, trained->network.weight_count, sizeof(float));
    return model->arena.failed ? FAIL_MEMORY(err) : SCAST_OK;
}

struct residuals residuals_new(struct arena *arena, size_t capacity)
{
    return (struct residuals){.below = ARENA_NEW(arena, double, capacity),
                              .above = ARENA_NEW(arena, double, capacity)};
}

void residuals_add(struct residuals *residuals, struct estimate forecast, double measured)
{
    residuals->below[residuals->count] = forecast.low - measured;
    residuals->above[residuals->count++] = measured - forecast.high;
    residuals->error += fabs(expm1(smaller(forecast.mean - measured, 30)));
}

struct range_calibration range_calibration_of(struct residuals *residuals)
{
    if (residuals->count == 0)
        return (struct range_calibration){.below = 0, .above = 0, .mape = NAN};
    sort_doubles(residuals->below, residuals->count);
    sort_doubles(residuals->above, residuals->count);
    return (struct range_calibration){
        .below = quantile_of_sorted(residuals->below, residuals->count, 1 - TAIL),
        .above = quantile_of_sorted(residuals->above, residuals->count, 1 - TAIL),
        .mape = residuals->error / (double)residuals->count};
}

static double bounded_exp(double value)
{
    return exp(fmin(fmax(value, -40), 40));
}

struct estimate range_calibration_apply(struct estimate forecast,
                                        const struct range_calibration *calibration)
{
    double centre = bounded_exp(forecast.mean);
    return (struct estimate){centre,
                             smaller(bounded_exp(forecast.low - calibration->below), centre),
                             larger(bounded_exp(forecast.high + calibration->above), centre)};
}
