#include "forecast/forecaster.h"

#include <stdlib.h>

#include "forecast/shared.h"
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
    if (!model)
        return FAIL_MEMORY(err);
    model->algorithm = options->algorithm;
    model->sampling = samples->sampling;
    TRY(job_domain_of(&model->domain, samples, err));
    if (options->targets > 0 && options->targets < model->domain.targets)
        return FAIL(err, SCAST_EINPUT, "the jobs use %zu targets, which is more than --targets %zu",
                    model->domain.targets, options->targets);
    model->scale = (struct job_set_scale){samples->timeline.step,
                                          size_max(options->targets, model->domain.targets), 1,
                                          model->domain.job_mib};
    for (size_t knows = 0; knows < KNOWLEDGES; knows++)
        model->calibrations[knows].mape = NAN;
    struct arena scratch = {0};
    scast_status status = options->algorithm == FORECAST_SHARED
                              ? shared_fit(model, &scratch, samples, options, err)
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
    return model->algorithm != FORECAST_SHARED ? 0
           : model->domain.has_targets         ? KNOWS_ALL
                                               : KNOWS_REQUESTS;
}

struct job_set forecaster_job_set(const struct forecaster *model)
{
    bool is_shared = model->algorithm == FORECAST_SHARED;
    return job_set_new(model->scale,
                       is_shared ? model->network_count * model->network.state_size : 0);
}

static void scale_codec(struct codec *codec, struct job_set_scale *scale)
{
    codec_double(codec, &scale->step);
    codec_size(codec, &scale->targets, MAX_COUNT);
    codec_double(codec, &scale->target_mib_s);
    codec_double(codec, &scale->job_mib);
    codec_require(codec, scale->step >= SHORTEST_STEP && scale->step <= LONGEST_STEP &&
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
    for (struct calibration *c = model->calibrations; c < model->calibrations + KNOWLEDGES; c++) {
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
    if (algorithm == FORECAST_SHARED)
        shared_codec(codec, model);
    else
        slots_codec(codec, model);
}

const struct container_kind FORECASTER_KIND = {TAG_FORECAST, 1, forecaster_codec};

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
