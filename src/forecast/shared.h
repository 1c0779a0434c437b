/* Our default: a few small recurrent networks, each shared by all jobs, correct what a formula
 * expects. */
#ifndef FORECAST_SHARED_H
#define FORECAST_SHARED_H

#include "forecast/forecaster.h"

enum { OUTPUT_CENTRE, OUTPUT_LOW, OUTPUT_HIGH, SHARED_OUTPUTS };

/* What a unit of output is in logarithms. Less than 1 starts a network near the formula. */
#define OUTPUT_GAIN 0.5

/* The logarithms that one network's outputs stand for. */
static inline struct estimate shared_logs(const struct forecaster *model, const float *outputs,
                                          const struct inputs *inputs, unsigned knows)
{
    enum view view = view_of(knows & inputs->knows);
    double base = (double)inputs->base[view] + model->offsets[view];
    double centre = base + OUTPUT_GAIN * (double)outputs[OUTPUT_CENTRE];
    return (struct estimate){centre, centre + OUTPUT_GAIN * (double)outputs[OUTPUT_LOW],
                             centre + OUTPUT_GAIN * (double)outputs[OUTPUT_HIGH]};
}

/* shared_fit.c */
scast_status shared_fit(struct forecaster *model, struct arena *scratch,
                        const struct samples *samples, const struct forecast_options *options,
                        scast_error *err);

enum { JOBS_AT_ONCE = 96 };

struct shared_space {
    struct pass pass;
    struct inputs inputs[JOBS_AT_ONCE];
    struct running_job *jobs[JOBS_AT_ONCE];
    float *states;
};

bool shared_space_new(struct shared_space *out, struct arena *arena,
                      const struct forecaster *model);

/* Forecasts for the members under way, from the one with that place among those present on. */
void shared_forecast(struct shared_space *space, const struct forecaster *model,
                     const struct job_set *job_set, size_t first);

void shared_codec(struct codec *codec, struct forecaster *model);

#endif
