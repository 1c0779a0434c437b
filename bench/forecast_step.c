/* The median seconds of one step through the C API. Usage: forecast-step MODEL JOBS */
#include <stdio.h>
#include <stdlib.h>

#include <stripecast/stripecast.h>

#include "base/clock.h"
#include "base/stats.h"
#include "base/text.h"

enum { STEPS = 41, JOB_TARGETS = 4 };

static void require(scast_status status)
{
    if (status != SCAST_OK)
        abort();
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    scast_forecaster *forecaster;
    scast_forecast *forecast;
    require(scast_forecaster_load(&forecaster, argv[1], NULL));
    require(scast_forecast_new(&forecast, forecaster, NULL));
    uint32_t jobs = (uint32_t)strtoul(argv[2], NULL, 10);
    for (uint32_t j = 0; j < jobs; j++) {
        uint32_t targets[JOB_TARGETS];
        for (uint32_t t = 0; t < JOB_TARGETS; t++)
            targets[t] = (7 * j + t) % jobs;
        scast_job job = SCAST_JOB_INIT;
        job.targets = targets;
        job.n_targets = 1 + j % JOB_TARGETS;
        require(scast_forecast_start(forecast, phrase_of("%u", j).text, 0, &job, NULL));
    }
    double step = scast_forecaster_step(forecaster);
    double seconds[STEPS];
    for (int k = 0; k < STEPS; k++) {
        for (uint32_t j = 0; j < jobs; j++)
            require(scast_forecast_transfer(forecast, phrase_of("%u", j).text, 1 << 20, k * step,
                                            (k + 0.5) * step, NULL));
        size_t count;
        double start = clock_steady();
        require(scast_forecast_step(forecast, (k + 1) * step, &count, NULL));
        seconds[k] = clock_steady() - start;
    }
    printf("%.9f\n", quartiles_of(seconds, STEPS).median);
    scast_forecast_free(forecast);
    scast_forecaster_free(forecaster);
    return 0;
}
