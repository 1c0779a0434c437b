#include "forecast/forecaster.h"

#include <stdlib.h>

#include "forecast/net.h"
#include "forecast/slots.h"

const char *forecast_algorithm_name(enum forecast_algorithm algorithm)
{
    static const char *const names[FORECAST_ALGORITHMS] = {"shared", "lstm", "rnn",
                                                           "dense",  "tree", "linear"};
    return names[algorithm];
}

scast_status forecaster_fit(struct forecaster **out, const struct samples *samples,
                            const struct forecast_options *options, scast_error *err)
{
    struct forecaster *model = *out = calloc(1, sizeof *model);
    TRY_MEMORY(model, err);
    model->algorithm = options->algorithm;
    model->sampling = samples->sampling;
    struct arena scratch = {0};
    scast_status status = job_domain_of(&model->domain, &scratch, samples, err);
    arena_free(&scratch);
    TRY(status);
    if (options->targets > 0 && options->targets < model->domain.targets)
        return FAIL(err, SCAST_EINPUT, "the jobs use %zu targets, which is more than --targets %zu",
                    model->domain.targets, options->targets);
    model->scale =
        (struct forecast_scale){.step = samples->timeline.step,
                                .targets = size_max(options->targets, model->domain.targets),
                                .target_mib_s = 1,
                                .job_mib = model->domain.job_mib};
    text_append(model->release, sizeof model->release, "%s", STRIPECAST_VERSION);
    for (size_t knows = 0; knows < KNOWLEDGES; knows++)
        model->calibrations[knows].mape = NAN;
    status = options->algorithm == FORECAST_NET ? net_fit(model, &scratch, samples, options, err)
                                                : slots_fit(model, &scratch, samples, options, err);
    arena_free(&scratch);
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
    size_t algorithm = model->algorithm;
    size_t sampling = model->sampling;
    codec_size(codec, &algorithm, FORECAST_ALGORITHMS - 1);
    codec_size(codec, &sampling, SAMPLINGS - 1);
    model->algorithm = (enum forecast_algorithm)algorithm;
    model->sampling = (enum sampling)sampling;
    codec_text(codec, model->release, sizeof model->release);
    codec_text(codec, model->sources.text, sizeof model->sources.text);
    scale_codec(codec, &model->scale);
    job_domain_codec(codec, &model->domain);
    for (struct range_calibration *c = model->calibrations; c < model->calibrations + KNOWLEDGES;
         c++) {
        codec_double(codec, &c->below);
        codec_double(codec, &c->above);
        codec_double_or_nan(codec, &c->mape);
    }
    codec_size(codec, &model->epochs, UINT32_MAX);
    codec_size(codec, &model->network_count, MAX_NETWORKS);
    codec_require(codec, (model->network_count == 0) == (algorithm == FORECAST_TREE));
    if (model->network_count > 0)
        network_codec(codec, &model->network);
    for (size_t i = 0; i < model->network_count; i++)
        codec_floats(codec, &model->weights[i], model->network.weight_count);
    if (algorithm == FORECAST_NET)
        net_codec(codec, model);
    else
        slots_codec(codec, model);
}

const struct container_kind FORECASTER_KIND = {
    .tag = TAG_FORECAST, .version = 1, .describe = forecaster_codec};

scast_status forecaster_save(struct forecaster *model, const char *path, scast_error *err)
{
    return container_save(path, &FORECASTER_KIND, model, err);
}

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
