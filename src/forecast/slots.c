#include "forecast/slots.h"

#include <string.h>

#include "forecast/training.h"

/* Of the largest bandwidth. These models can give 0 or less, which has no logarithm. */
static const double LEAST_OUTPUT = 1e-4;

double slot_input(const struct io_job *job, size_t input)
{
    double value = input + 1 < SLOT_INPUTS ? job->setting[FIRST_TUNABLE + input]
                                           : job->setting[JOB_OPERATION] + 1;
    return is_known(value) ? value : 0;
}

void slot_fill(struct slot *slot, const struct forecaster *model, const struct io_job *job)
{
    for (size_t i = 0; i < SLOT_INPUTS; i++)
        slot->inputs[i] =
            model->most_input[i] > 0 ? (float)(slot_input(job, i) / model->most_input[i]) : 0;
}

void window_write(float *to, size_t stride, const struct slot slots[SLOTS], int64_t step)
{
    static const float PADDING[SLOT_INPUTS] = {0};
    for (int64_t k = step + 1 - WINDOW_STEPS; k <= step; k++, to += stride)
        for (size_t s = 0; s < SLOTS; s++)
            memcpy(to + s * SLOT_INPUTS,
                   k >= slots[s].first && k < slots[s].end ? slots[s].inputs : PADDING,
                   sizeof PADDING);
}

scast_status check_slot(size_t slot, const char *job, scast_error *err)
{
    if (slot < SLOTS)
        return SCAST_OK;
    return FAIL(err, SCAST_EINPUT,
                "job '%s' is a sixth job, and the paper's models have five slots. The default "
                "model takes any number; train it without --algorithm",
                job);
}

struct network recurrent_slots_network(enum layer_kind kind)
{
    struct network network = {
        STEP_INPUTS, 3, {{kind, 64}, {kind, 64}, {LAYER_DENSE, SLOTS, .takes_last_step = true}}};
    network_lay_out(&network);
    return network;
}

bool slots_space_new(struct slots_space *out, struct arena *arena, const struct forecaster *model)
{
    if (model->network_count == 0)
        return true;
    pass_new(&out->pass, arena, &model->network, WINDOW_STEPS, false);
    out->pass.packing.steps = WINDOW_INPUTS / model->network.inputs;
    for (size_t t = 0; t < out->pass.packing.steps; t++)
        out->pass.packing.rows[t] = 1;
    return !arena->failed;
}

void slots_predict(double logs[SLOTS], struct slots_space *space, const struct forecaster *model,
                   int64_t step)
{
    if (model->network_count == 0) {
        window_write(space->window, STEP_INPUTS, space->slots, step);
        forest_predict(&model->tree, space->window, logs);
    } else {
        window_write(space->pass.input, STEP_INPUTS, space->slots, step);
        const float *outputs = network_forward(&space->pass, model->weights[0], NULL, 0);
        for (size_t s = 0; s < SLOTS; s++)
            logs[s] = (double)outputs[s];
    }
    for (size_t s = 0; s < SLOTS; s++)
        logs[s] = log(fmax(logs[s], LEAST_OUTPUT) * model->most_mib_s);
}

scast_status slots_forecast(struct slots_space *space, const struct forecaster *model,
                            const struct job_set *job_set, scast_error *err)
{
    for (size_t i = 0; i < job_set->present; i++) {
        const struct running_job *m = job_set_at(job_set, i);
        TRY(check_slot(m->slot, job_set_name(job_set, i), err));
        struct slot *slot = &space->slots[m->slot];
        slot_fill(slot, model, &m->io);
        slot->first = step_holding(m->start, model->scale.step);
        slot->end = job_set->step + 1;
    }
    double logs[SLOTS];
    slots_predict(logs, space, model, job_set->step);
    for (size_t i = 0; i < job_set->present; i++) {
        struct running_job *m = job_set_at(job_set, i);
        double value = logs[m->slot];
        m->forecast = calibrated((struct estimate){value, value, value}, model->calibrations);
    }
    return SCAST_OK;
}

void slots_codec(struct codec *codec, struct forecaster *model)
{
    for (size_t i = 0; i < SLOT_INPUTS; i++)
        codec_double(codec, &model->most_input[i]);
    codec_double(codec, &model->most_mib_s);
    codec_size(codec, &model->depth, UINT8_MAX);
    codec_require(codec, model->most_mib_s > 0);
    const struct network *n = &model->network;
    if (model->network_count == 0)
        forest_codec(codec, &model->tree, WINDOW_INPUTS, SLOTS);
    else
        codec_require(codec, codec_ok(codec) &&
                                 (n->inputs == STEP_INPUTS || n->inputs == WINDOW_INPUTS) &&
                                 n->layers[n->layer_count - 1].outputs == SLOTS);
}
