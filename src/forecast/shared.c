#include "forecast/shared.h"

#include <string.h>

#include "forecast/training.h"

bool shared_space_new(struct shared_space *out, struct arena *arena, const struct forecaster *model)
{
    out->states = aligned_floats(arena, JOBS_AT_ONCE * model->network.state_size);
    return pass_new(&out->pass, arena, &model->network, JOBS_AT_ONCE, false);
}

static void add_network(struct shared_space *s, const struct forecaster *model, size_t network,
                        size_t count)
{
    size_t size = model->network.state_size;
    for (size_t i = 0; i < count; i++)
        memcpy(s->states + i * size, s->jobs[i]->memory + network * size, size * sizeof(float));
    const float *outputs = network_forward(&s->pass, model->weights[network], s->states, size);
    for (size_t i = 0; i < count; i++) {
        struct running_job *m = s->jobs[i];
        memcpy(m->memory + network * size, s->states + i * size, size * sizeof(float));
        struct estimate logs =
            shared_logs(model, outputs + i * output_row(&model->network), &s->inputs[i], KNOWS_ALL);
        m->forecast.mean += logs.mean / (double)model->network_count;
        m->forecast.low += logs.low / (double)model->network_count;
        m->forecast.high += logs.high / (double)model->network_count;
    }
}

/* The networks know only the speeds of training. If a job's own requests show a file system that is
 * much slower or faster by now, its forecast follows them: from a ratio of 1.5, and wholly from its
 * square. */
static void follow_requests(struct running_job *m)
{
    static const double USUAL_RATIO = 1.5;
    static const double DRIFT_RATIO = 2;
    static const double FEWEST_STEPS = 3;
    const struct observation *seen = &m->seen;
    bool has_evidence =
        seen->busy_steps >= FEWEST_STEPS && seen->busy_mib > 0 && seen->raw_forecast_mib > 0;
    double drift = has_evidence ? log(seen->busy_mib / seen->raw_forecast_mib) : 0;
    double factor =
        exp(copysign(smaller(fabs(drift), 2 * larger(fabs(drift) - log(USUAL_RATIO), 0)), drift));
    m->raw_forecast = m->forecast.mean;
    m->is_drifting = fabs(drift) > log(DRIFT_RATIO);
    m->forecast = (struct estimate){m->forecast.mean * factor, m->forecast.low * factor,
                                    m->forecast.high * factor};
}

static void forecast_batch(struct shared_space *s, const struct forecaster *model,
                           const struct job_set *job_set, size_t count)
{
    s->pass.packing.steps = 1;
    s->pass.packing.rows[0] = count;
    for (size_t i = 0; i < count; i++) {
        struct running_job *m = s->jobs[i];
        if (m->forecasts++ % MAX_SEQUENCE_STEPS == 0) /* where training cuts a job, too */
            memset(m->memory, 0, job_set->memory_size * sizeof *m->memory);
        m->forecast = (struct estimate){0};
        inputs_of(&s->inputs[i], m, job_set);
        s->inputs[i].knows &= forecaster_knows(model);
        inputs_standardize(&s->inputs[i], &model->standardizer);
        inputs_show(s->pass.input + i * SHOWN_INPUTS, &s->inputs[i], KNOWS_ALL);
    }
    for (size_t network = 0; network < model->network_count; network++)
        add_network(s, model, network, count);
    for (size_t i = 0; i < count; i++) {
        s->jobs[i]->forecast =
            calibrated(s->jobs[i]->forecast, &model->calibrations[s->inputs[i].knows]);
        follow_requests(s->jobs[i]);
    }
}

void shared_forecast(struct shared_space *space, const struct forecaster *model,
                     const struct job_set *job_set, size_t first)
{
    size_t count = 0;
    for (size_t i = first; i < job_set->present; i++) {
        if (is_under_way(job_set_at(job_set, i)))
            space->jobs[count++] = job_set_at(job_set, i);
        if (count == JOBS_AT_ONCE || (i + 1 == job_set->present && count > 0)) {
            forecast_batch(space, model, job_set, count);
            count = 0;
        }
    }
}

void shared_codec(struct codec *codec, struct forecaster *model)
{
    codec_floats(codec, &model->standardizer.mean, INPUTS);
    codec_floats(codec, &model->standardizer.factor, INPUTS);
    for (size_t view = 0; view < VIEWS; view++)
        codec_double(codec, &model->offsets[view]);
    const struct network *n = &model->network;
    codec_require(codec, codec_ok(codec) && n->inputs == SHOWN_INPUTS &&
                             n->layers[n->layer_count - 1].outputs == SHARED_OUTPUTS);
}
