#include "forecast/windows.h"

#include "forecast/training.h"

const struct hyperparams PAPER_HYPERPARAMS = {.batch = 120,
                                              .shards = 2,
                                              .rate = 0.01,
                                              .epoch_examples = 60000,
                                              .max_epochs = 60,
                                              .patience = 15};

static void find_largest(struct forecaster *model, const struct samples *samples)
{
    for (size_t i = 0; i + 1 < SLOT_INPUTS; i++) {
        const struct setting_values *seen = &model->domain.choices[FIRST_TUNABLE + i];
        model->max_input[i] = seen->count > 0 ? seen->values[seen->count - 1] : 0;
    }
    const struct setting_values *operations = &model->domain.choices[JOB_OPERATION];
    model->max_input[SLOT_INPUTS - 1] = operations->values[operations->count - 1] + 1;
    for (size_t point = 0; point < samples->timeline.point_count; point++)
        if (is_scorable(samples, point))
            model->max_mib_s = larger(model->max_mib_s, (double)samples->mib_s[point]);
}

/* Fills in the window's outputs. Returns whether `owner` is the first slot with a sample in the
 * step, so that each step gives one window. */
static bool read_step(struct window *w, const struct forecaster *model,
                      const struct samples *samples, const struct trace_experiment *e, size_t owner)
{
    size_t first = SLOTS;
    for (size_t s = e->job_count; s-- > 0;) {
        size_t point = timeline_point(&samples->timeline, e->first_job + s, w->step);
        if (point == SIZE_MAX)
            continue;
        w->outputs[s] = (float)((double)samples->mib_s[point] / model->max_mib_s);
        w->is_scorable[s] = is_scorable(samples, point);
        first = w->is_scorable[s] ? s : first;
    }
    return first == owner;
}

static void add_experiment(struct windows *out, struct slot *slots, const struct forecaster *model,
                           const struct samples *samples, const struct trace_experiment *e,
                           const uint8_t *part_of, struct random *by_samples)
{
    for (size_t s = 0; s < e->job_count; s++) {
        size_t job = e->first_job + s;
        slot_fill(&slots[s], model, &samples->timeline.trace->jobs[job].io);
        slots[s].first = samples->timeline.spans[job].first;
        slots[s].end = samples->timeline.spans[job].end;
        for (int64_t k = slots[s].first; k < slots[s].end; k++) {
            struct window w = {.slots = slots, .step = k};
            if (!read_step(&w, model, samples, e, s))
                continue;
            if ((by_samples ? random_below(by_samples, VALIDATION_PARTS) : part_of[job]) == 0)
                out->held_out[out->held_out_count++] = (uint32_t)out->count;
            else
                out->training[out->training_count++] = (uint32_t)out->count;
            out->list[out->count++] = w;
        }
    }
}

scast_status windows_build(struct windows *out, struct arena *scratch, struct forecaster *model,
                           const struct samples *samples, const struct forecast_options *options,
                           scast_error *err)
{
    const struct trace *trace = samples->timeline.trace;
    size_t capacity = model->domain.samples;
    *out = (struct windows){.list = ARENA_NEW(scratch, struct window, capacity),
                            .count = 0,
                            .training = ARENA_NEW(scratch, uint32_t, capacity),
                            .held_out = ARENA_NEW(scratch, uint32_t, capacity)};
    struct slot *slots = ARENA_NEW(scratch, struct slot, (trace->experiment_count * SLOTS));
    const uint8_t *part_of = training_split_jobs(scratch, samples, options->seed);
    TRY_MEMORY(!scratch->failed, err);
    find_largest(model, samples);
    struct random random = random_stream(options->seed, 0);
    for (size_t i = 0; i < trace->experiment_count; i++) {
        const struct trace_experiment *e = &trace->experiments[i];
        size_t last = size_min(e->job_count - 1, SLOTS);
        if (slot_check(last, trace->jobs[e->first_job + last].name, err) != SCAST_OK) {
            error_prefix(err, "experiment '%s': ", e->name);
            return SCAST_EINPUT;
        }
        add_experiment(out, slots + i * SLOTS, model, samples, e, part_of,
                       options->validates_on_samples ? &random : NULL);
    }
    if (out->training_count == 0 || out->held_out_count == 0) { /* too few to hold any out */
        out->training = out->held_out = out->training_count > 0 ? out->training : out->held_out;
        out->training_count = out->held_out_count = out->count;
    }
    return SCAST_OK;
}

static void fill_batch(const void *context, struct network_pass *pass, uint32_t *examples,
                       size_t count, struct random *random)
{
    (void)random;
    const struct windows *windows = context;
    size_t width = pass->network->inputs;
    pass->packing.steps = WINDOW_INPUTS / width;
    for (size_t t = 0; t < pass->packing.steps; t++)
        pass->packing.rows[t] = count;
    for (size_t i = 0; i < count; i++) {
        const struct window *w = &windows->list[examples[i]];
        window_write(pass->input + i * width, width == STEP_INPUTS ? count * width : STEP_INPUTS,
                     w->slots, w->step);
    }
}

static double batch_loss(const void *context, const struct network_pass *pass,
                         const uint32_t *examples, size_t count, const float *outputs,
                         float *by_outputs, double *terms)
{
    const struct windows *windows = context;
    double loss = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t s = 0, at = i * network_output_stride(pass->network); s < SLOTS; s++, at++) {
            float residual = outputs[at] - windows->list[examples[i]].outputs[s];
            loss += (double)fabsf(residual);
            if (by_outputs)
                by_outputs[at] = (float)((residual > 0) - (residual < 0));
        }
    *terms += (double)(count * SLOTS);
    return loss;
}

struct dataset_ops windows_dataset(const struct windows *windows, bool is_recurrent)
{
    return (struct dataset_ops){.context = windows,
                                .load_batch = fill_batch,
                                .loss = batch_loss,
                                .max_steps = is_recurrent ? WINDOW_STEPS : 1};
}
