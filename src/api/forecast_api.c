#include <stripecast/stripecast.h>

#include <stdlib.h>

#include "forecast/predictor.h"

/* The size of the job in the first release. An older program passes no more. */
enum { FIRST_JOB_SIZE = offsetof(scast_job, n_targets) + sizeof(size_t) };

struct scast_forecast {
    struct arena arena;
    struct predictor *predictor;
    scast_bandwidth *results;
    size_t count, capacity;
    uint32_t targets[MAX_JOB_TARGETS];
};

static scast_status need(bool is_given, const char *function, scast_error *err)
{
    return is_given ? SCAST_OK : FAIL(err, SCAST_EINVAL, "%s was given NULL", function);
}

scast_status scast_forecaster_load(scast_forecaster **out, const char *path, scast_error *err)
{
    if (out)
        *out = NULL;
    TRY(need(out && path, __func__, err));
    struct forecaster *model;
    scast_status status = forecaster_load(&model, path, err);
    *out = (scast_forecaster *)model;
    return status;
}

double scast_forecaster_step(const scast_forecaster *forecaster)
{
    return forecaster ? ((const struct forecaster *)forecaster)->scale.step : NAN;
}

void scast_forecaster_free(scast_forecaster *forecaster)
{
    forecaster_free((struct forecaster *)forecaster);
}

scast_status scast_forecast_new(scast_forecast **out, const scast_forecaster *forecaster,
                                scast_error *err)
{
    if (out)
        *out = NULL;
    TRY(need(out && forecaster, __func__, err));
    scast_forecast *f = calloc(1, sizeof *f);
    TRY_MEMORY(f, err);
    f->predictor = predictor_new(&f->arena, (const struct forecaster *)forecaster);
    if (!f->predictor) {
        scast_forecast_free(f);
        return FAIL_MEMORY(err);
    }
    *out = f;
    return SCAST_OK;
}

void scast_forecast_free(scast_forecast *forecast)
{
    if (!forecast)
        return;
    if (forecast->predictor)
        job_set_free(&forecast->predictor->job_set);
    arena_free(&forecast->arena);
    free(forecast->results);
    free(forecast);
}

static scast_status read_job(struct io_job *out, uint32_t *targets, const scast_job *job,
                             scast_error *err)
{
    if (job->size < FIRST_JOB_SIZE)
        return FAIL(err, SCAST_EINVAL, "start the job from SCAST_JOB_INIT");
    if (job->operation > SCAST_READ || job->api > SCAST_HDF5 ||
        (job->n_targets > 0 && !job->targets))
        return FAIL(err, SCAST_EINVAL, "the job's operation, api or targets have no such value");
    const uint64_t given[JOB_SETTINGS] = {[JOB_NODES] = job->nodes,
                                          [JOB_PROCS] = job->procs,
                                          [JOB_REQSIZE] = job->reqsize,
                                          [JOB_STRIPE_COUNT] = job->stripe_count,
                                          [JOB_STRIPE_SIZE] = job->stripe_size,
                                          [JOB_CB_NODES] = job->cb_nodes,
                                          [JOB_CB_BUFFER_SIZE] = job->cb_buffer_size,
                                          [JOB_ALIGN_THRESHOLD] = job->align_threshold,
                                          [JOB_ALIGN_BOUNDARY] = job->align_boundary,
                                          [JOB_CHUNK_SIZE] = job->chunk_size};
    *out = io_job_blank();
    for (enum job_setting s = 0; s < JOB_SETTINGS; s++)
        TRY(io_job_set_number(out, s, (double)given[s], err));
    out->setting[JOB_OPERATION] = job->operation == SCAST_READ ? OPERATION_READ : OPERATION_WRITE;
    out->setting[JOB_API] = job->api ? (double)job->api - 1 : NAN;
    if (job->size >= offsetof(scast_job, application) + sizeof job->application && job->application)
        io_job_set_application(out, job->application);
    for (size_t t = 0; t < job->n_targets; t++)
        TRY(io_job_add_target(out, targets, job->targets[t], err));
    return SCAST_OK;
}

scast_status scast_forecast_start(scast_forecast *forecast, const char *name, double start_s,
                                  const scast_job *job, scast_error *err)
{
    TRY(need(forecast && name && job, __func__, err));
    struct io_job io;
    TRY(read_job(&io, forecast->targets, job, err));
    return predictor_add_job(forecast->predictor, name, start_s, io, err);
}

scast_status scast_forecast_transfer(scast_forecast *forecast, const char *name, uint64_t bytes,
                                     double start_s, double end_s, scast_error *err)
{
    TRY(need(forecast && name, __func__, err));
    return job_set_request(&forecast->predictor->job_set, name, (double)bytes, start_s, end_s, err);
}

scast_status scast_forecast_end(scast_forecast *forecast, const char *name, double end_s,
                                scast_error *err)
{
    TRY(need(forecast && name, __func__, err));
    return job_set_end(&forecast->predictor->job_set, name, end_s, err);
}

scast_status scast_forecast_step(scast_forecast *f, double time_s, size_t *n_jobs, scast_error *err)
{
    TRY(need(f && n_jobs, __func__, err));
    *n_jobs = f->count = 0;
    TRY(predictor_advance_to(f->predictor, time_s, err));
    const struct job_set *job_set = &f->predictor->job_set;
    TRY_MEMORY(array_reserve(&f->results, &f->capacity, job_set->active + 1, sizeof *f->results),
               err);
    for (size_t i = 0; i < job_set->active; i++) {
        const struct running_job *job = job_set_at(job_set, i);
        if (!is_under_way(job))
            continue;
        scast_bandwidth *result = &f->results[f->count++];
        struct step_forecast next = step_forecast_of(job_set, job);
        *result = (scast_bandwidth){.mib_s = (double)next.mib_s,
                                    .low = (double)next.low,
                                    .high = (double)next.high,
                                    .mean_mib_s = (double)next.mean_mib_s,
                                    .chance = (double)next.chance,
                                    .moving_mib_s = (double)next.moving_mib_s,
                                    .in_range = predictor_is_in_range(f->predictor, job)};
        text_copy(result->name, sizeof result->name, job_set_name(job_set, i));
    }
    *n_jobs = f->count;
    return SCAST_OK;
}

const scast_bandwidth *scast_forecast_job(const scast_forecast *forecast, size_t index)
{
    return forecast && index < forecast->count ? &forecast->results[index] : NULL;
}
