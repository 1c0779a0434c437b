/* Forecasts two jobs that share targets, for four steps. Usage: forecast MODEL */
#include <stdio.h>

#include <stripecast/stripecast.h>

static scast_status follow(scast_forecast *forecast, double step, scast_error *err)
{
    static const uint32_t targets[] = {0, 1, 2};
    scast_job job = SCAST_JOB_INIT;
    job.targets = targets;
    job.n_targets = 3;
    scast_status status = scast_forecast_start(forecast, "first", 0, &job, err);
    job.n_targets = 1;
    if (status == SCAST_OK)
        status = scast_forecast_start(forecast, "second", 2 * step, &job, err);
    if (status == SCAST_OK)
        status = scast_forecast_transfer(forecast, "first", 8 << 20, 0, step, err);
    for (int k = 0; k < 4 && status == SCAST_OK; k++) {
        size_t count = 0;
        status = scast_forecast_step(forecast, k * step, &count, err);
        for (size_t i = 0; i < count; i++) {
            const scast_bandwidth *b = scast_forecast_job(forecast, i);
            printf("%g s, %s: predicted %.1f MiB/s (%.1f to %.1f)\n", k * step, b->name, b->mib_s,
                   b->low, b->high);
        }
    }
    return status;
}

int main(int argc, char **argv)
{
    scast_error error;
    scast_forecaster *forecaster = NULL;
    scast_forecast *forecast = NULL;
    scast_status status =
        scast_forecaster_load(&forecaster, argc > 1 ? argv[1] : "forecast.model", &error);
    if (status == SCAST_OK)
        status = scast_forecast_new(&forecast, forecaster, &error);
    if (status == SCAST_OK)
        status = follow(forecast, scast_forecaster_step(forecaster), &error);
    if (status != SCAST_OK)
        (void)fprintf(stderr, "%s\n", error.text);
    scast_forecast_free(forecast);
    scast_forecaster_free(forecaster);
    return status != SCAST_OK;
}
