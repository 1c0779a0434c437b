#include "forecast/forecaster.h"

#include <stdlib.h>

#include "forecast/net.h"
#include "forecast/slots.h"
#include "forecast/stacking.h"

const char *forecast_algorithm_name(enum forecast_algorithm algorithm)
{
    static const char *const names[FORECAST_ALGORITHMS] = {"shared", "lstm", "rnn",
                                                           "dense",  "tree", "linear"};
    return names[algorithm];
}

static scast_status fit_model(struct forecast_fit *fit, scast_error *err)
{
    struct forecaster *model = fit->model;
    const struct forecast_options *options = fit->options;
    TRY(job_domain_of(&model->domain, &fit->scratch, fit->samples, err));
    if (options->targets > 0 && options->targets < model->domain.targets)
        return FAIL(err, SCAST_EINPUT, "the jobs use %zu targets, which is more than --targets %zu",
                    model->domain.targets, options->targets);
    model->scale =
        (struct forecast_scale){.step = fit->samples->timeline.step,
                                .targets = size_max(options->targets, model->domain.targets),
                                .target_mib_s = 1,
                                .stripe_count = model->domain.choices[JOB_STRIPE_COUNT].median,
                                .job_mib = model->domain.job_mib};
    for (size_t knows = 0; knows < KNOWLEDGES; knows++)
        model->calibrations[knows].mape = NAN;
    TRY(training_split_jobs(fit, err));
    if (model->algorithm != FORECAST_NET)
        return slots_fit(fit, err);
    TRY(habits_learn(&model->habits, &model->arena, fit->samples, err));
    TRY(net_fit(fit, err));
    return stacking_fit(fit, err);
}

scast_status forecaster_fit(struct forecaster **out, const struct samples *samples,
                            const struct forecast_options *options, scast_error *err)
{
    *out = malloc(sizeof **out);
    TRY_MEMORY(*out, err);
    **out = (struct forecaster){.algorithm = options->algorithm,
                                .sampling = samples->sampling,
                                .release = STRIPECAST_VERSION};
    struct forecast_fit fit = {.model = *out, .samples = samples, .options = options};
    scast_status status = fit_model(&fit, err);
    arena_free(&fit.scratch);
    return status;
}

void forecaster_free(struct forecaster *model)
{
    if (model)
        arena_free(&model->arena);
    free(model);
}

unsigned forecaster_knows(const struct forecaster *model)
{
    return model->algorithm != FORECAST_NET ? 0
           : model->domain.has_targets      ? KNOWS_ALL
                                            : KNOWS_REQUESTS;
}

static void scale_codec(struct codec *codec, struct forecast_scale *scale)
{
    codec_double(codec, &scale->step);
    codec_size(codec, &scale->targets, MAX_COUNT);
    codec_double(codec, &scale->target_mib_s);
    codec_double(codec, &scale->job_mib);
    codec_require(codec, scale->step >= MIN_STEP_SECONDS && scale->step <= MAX_STEP_SECONDS &&
                             scale->targets > 0 && scale->target_mib_s > 0 && scale->job_mib > 0);
}

static void forecaster_codec(struct codec *codec, void *object)
{
    struct forecaster *model = object;
    model->algorithm = codec_enum(codec, model->algorithm, FORECAST_ALGORITHMS - 1);
    model->sampling = codec_enum(codec, model->sampling, SAMPLINGS - 1);
    codec_text(codec, model->release, sizeof model->release);
    codec_text(codec, model->sources.text, sizeof model->sources.text);
    scale_codec(codec, &model->scale);
    job_domain_codec(codec, &model->domain);
    model->scale.stripe_count = model->domain.choices[JOB_STRIPE_COUNT].median;
    for (struct range_calibration *c = model->calibrations; c < model->calibrations + KNOWLEDGES;
         c++) {
        codec_double(codec, &c->below);
        codec_double(codec, &c->above);
        codec_double_or_nan(codec, &c->mape);
    }
    codec_size(codec, &model->epochs, UINT32_MAX);
    codec_size(codec, &model->network_count, MAX_NETWORKS);
    codec_require(codec, (model->network_count == 0) == (model->algorithm == FORECAST_TREE));
    if (model->network_count > 0)
        network_codec(codec, &model->network);
    for (size_t i = 0; i < model->network_count; i++)
        codec_floats(codec, &model->weights[i], model->network.weight_count);
    if (model->algorithm == FORECAST_NET)
        net_codec(codec, model);
    else
        slots_codec(codec, model);
    if (model->algorithm == FORECAST_NET && codec->version >= 2) {
        simple_models_codec(codec, &model->simple);
        combination_codec(codec, &model->combination);
        habits_codec(codec, &model->habits);
    }
}

static scast_status migrate(void *object, uint32_t from, struct arena *arena, scast_error *err)
{
    (void)arena;
    (void)err;
    struct combination *combination = &((struct forecaster *)object)->combination;
    if (from == 1)
        *combination = combination_of_networks();
    for (size_t p = 0; p < PLACEMENT_MODELS && from == 2; p++)
        combination->baselines[p].residuals.alone_share = 1;
    return SCAST_OK;
}

const struct container_kind FORECASTER_KIND = {
    .tag = TAG_FORECAST, .version = 3, .describe = forecaster_codec, .migrate = migrate};

scast_status forecaster_load(struct forecaster **out, const char *path, scast_error *err)
{
    struct forecaster *model = calloc(1, sizeof *model);
    scast_status status = model ? container_load(model, &model->arena, &FORECASTER_KIND, path, err)
                                : FAIL_MEMORY(err);
    if (status != SCAST_OK)
        forecaster_free(model);
    *out = status == SCAST_OK ? model : NULL;
    return status;
}
