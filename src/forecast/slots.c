#include "forecast/slots.h"

#include <string.h>

#include "learn/linear.h"

enum { MAX_MATRIX_ROWS = 60000, PAPER_DEPTH = 7, MAX_TREE_DEPTH = 19 };

/* As a share of the largest bandwidth. These models can give 0 or less, which has no logarithm. */
static const double MIN_OUTPUT = 1e-4;

void slot_fill(struct slot *slot, const struct forecaster *model, const struct io_job *job)
{
    for (size_t i = 0; i < SLOT_INPUTS; i++) {
        double value =
            i + 1 < SLOT_INPUTS ? job->setting[FIRST_TUNABLE + i] : job->setting[JOB_OPERATION] + 1;
        bool is_set = is_known(value) && model->max_input[i] > 0;
        slot->inputs[i] = is_set ? (float)(value / model->max_input[i]) : 0;
    }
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

scast_status slot_check(size_t slot, const char *job, scast_error *err)
{
    if (slot < SLOTS)
        return SCAST_OK;
    return FAIL(err, SCAST_EINPUT,
                "job '%s' is a sixth job, and the paper's models have five slots. The default "
                "model takes any number; train it without --algorithm",
                job);
}

struct network slots_recurrent_network(enum layer_kind kind)
{
    struct network network = {
        .inputs = STEP_INPUTS,
        .layer_count = 3,
        .layers = {{.kind = kind, .width = 64},
                   {.kind = kind, .width = 64},
                   {.kind = LAYER_DENSE, .width = SLOTS, .takes_last_step = true}}};
    network_lay_out(&network);
    return network;
}

/* A recurrent network takes a window step by step, and a dense one all at once. */
static void pack_windows(struct network_pass *pass, size_t count)
{
    pass->packing.steps = WINDOW_INPUTS / pass->network->inputs;
    for (size_t t = 0; t < pass->packing.steps; t++)
        pass->packing.rows[t] = count;
}

bool slots_workspace_new(struct slots_workspace *out, struct arena *arena,
                         const struct forecaster *model)
{
    return model->network_count == 0 ||
           network_pass_new(&out->pass, arena, &model->network, WINDOW_STEPS, false);
}

void slots_predict(double logs[SLOTS], struct slots_workspace *space,
                   const struct forecaster *model, int64_t step)
{
    if (model->network_count == 0) {
        window_write(space->window, STEP_INPUTS, space->slots, step);
        forest_predict(&model->tree, space->window, logs);
    } else {
        pack_windows(&space->pass, 1);
        window_write(space->pass.input, STEP_INPUTS, space->slots, step);
        const float *outputs = network_forward(&space->pass, model->weights[0], NULL, 0);
        for (size_t s = 0; s < SLOTS; s++)
            logs[s] = (double)outputs[s];
    }
    for (size_t s = 0; s < SLOTS; s++)
        logs[s] = log(fmax(logs[s], MIN_OUTPUT) * model->max_mib_s);
}

scast_status slots_forecast(struct slots_workspace *space, const struct forecaster *model,
                            const struct job_set *job_set, scast_error *err)
{
    for (size_t i = 0; i < job_set->active; i++) {
        const struct running_job *job = job_set_at(job_set, i);
        TRY(slot_check(job->slot, job_set_name(job_set, i), err));
        struct slot *slot = &space->slots[job->slot];
        slot_fill(slot, model, &job->io);
        slot->first = step_holding(job->start, model->scale.step);
        slot->end = job_set->step + 1;
    }
    double logs[SLOTS];
    slots_predict(logs, space, model, job_set->step);
    for (size_t i = 0; i < job_set->active; i++) {
        struct running_job *job = job_set_at(job_set, i);
        double value = logs[job->slot];
        job->forecast =
            range_calibration_apply((struct estimate){value, value, value}, model->calibrations);
    }
    return SCAST_OK;
}

void slots_codec(struct codec *codec, struct forecaster *model)
{
    for (size_t i = 0; i < SLOT_INPUTS; i++)
        codec_double(codec, &model->max_input[i]);
    codec_double(codec, &model->max_mib_s);
    codec_size(codec, &model->depth, UINT8_MAX);
    codec_require(codec, model->max_mib_s > 0);
    const struct network *n = &model->network;
    if (model->network_count == 0)
        forest_codec(codec, &model->tree, WINDOW_INPUTS, SLOTS);
    else
        codec_require(codec, codec_ok(codec) &&
                                 (n->inputs == STEP_INPUTS || n->inputs == WINDOW_INPUTS) &&
                                 n->layers[n->layer_count - 1].outputs == SLOTS);
}

struct windows {
    struct window *list;
    uint32_t count;
    struct example_split split;
    struct random random; /* draws the held-out windows, if single steps are held out */
};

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

static scast_status add_experiment(struct windows *out, struct forecast_fit *fit,
                                   const struct trace_experiment *e, scast_error *err)
{
    const struct timeline *t = &fit->samples->timeline;
    struct slot *slots = ARENA_NEW(&fit->scratch, struct slot, SLOTS);
    TRY_MEMORY(slots, err);
    for (size_t s = 0, job = e->first_job; s < e->job_count; s++, job++) {
        slots[s] = (struct slot){.first = t->spans[job].first, .end = t->spans[job].end};
        slot_fill(&slots[s], fit->model, &t->trace->jobs[job].io);
        for (int64_t k = slots[s].first; k < slots[s].end; k++) {
            struct window w = {.slots = slots, .step = k};
            if (!read_step(&w, fit->model, fit->samples, e, s))
                continue;
            size_t part = fit->options->validates_on_samples
                              ? random_below(&out->random, VALIDATION_PARTS)
                              : fit->part_of[job];
            if (part == 0)
                out->split.held_out[out->split.held_out_count++] = out->count;
            else
                out->split.training[out->split.training_count++] = out->count;
            out->list[out->count++] = w;
        }
    }
    return SCAST_OK;
}

static scast_status build_windows(struct windows *out, struct forecast_fit *fit, scast_error *err)
{
    const struct trace *trace = fit->samples->timeline.trace;
    size_t capacity = fit->model->domain.samples;
    *out = (struct windows){.list = ARENA_NEW(&fit->scratch, struct window, capacity),
                            .split.training = ARENA_NEW(&fit->scratch, uint32_t, capacity),
                            .split.held_out = ARENA_NEW(&fit->scratch, uint32_t, capacity),
                            .random = random_stream(fit->options->seed, 0)};
    TRY_MEMORY(!fit->scratch.failed, err);
    for (size_t i = 0; i < trace->experiment_count; i++) {
        const struct trace_experiment *e = &trace->experiments[i];
        size_t last = size_min(e->job_count - 1, SLOTS);
        if (slot_check(last, trace->jobs[e->first_job + last].name, err) != SCAST_OK) {
            error_prefix(err, "experiment '%s': ", e->name);
            return SCAST_EINPUT;
        }
        TRY(add_experiment(out, fit, e, err));
    }
    struct example_split *s = &out->split;
    if (s->training_count == 0 || s->held_out_count == 0) { /* too few to hold any out */
        s->training = s->held_out = s->training_count > 0 ? s->training : s->held_out;
        s->training_count = s->held_out_count = out->count;
    }
    return SCAST_OK;
}

static void fill_batch(const void *context, struct network_pass *pass, uint32_t *examples,
                       size_t count, struct random *random)
{
    (void)random;
    const struct window *windows = context;
    size_t width = pass->network->inputs;
    pack_windows(pass, count);
    for (size_t i = 0; i < count; i++)
        window_write(pass->input + i * width, width == STEP_INPUTS ? count * width : STEP_INPUTS,
                     windows[examples[i]].slots, windows[examples[i]].step);
}

/* The absolute error. */
static double batch_loss(const void *context, const struct network_pass *pass,
                         const uint32_t *examples, const float *outputs, float *by_outputs,
                         double *terms)
{
    const struct window *windows = context;
    double loss = 0;
    for (size_t i = 0; i < pass->packing.rows[0]; i++)
        for (size_t s = 0, at = i * network_output_stride(pass->network); s < SLOTS; s++, at++) {
            float residual = outputs[at] - windows[examples[i]].outputs[s];
            loss += (double)fabsf(residual);
            if (by_outputs)
                by_outputs[at] = (float)((residual > 0) - (residual < 0));
        }
    *terms += (double)(pass->packing.rows[0] * SLOTS);
    return loss;
}

struct trainer slots_trainer(const struct window *windows, bool is_recurrent)
{
    return (struct trainer){
        .dataset = {.context = windows,
                    .load_batch = fill_batch,
                    .loss = batch_loss,
                    .max_steps = is_recurrent ? WINDOW_STEPS : 1},
        .hyperparams = {.batch = 120,
                        .shards = 2,
                        .rate = 0.01,
                        .epoch_examples = 60000,
                        .max_epochs = 60,
                        .patience = 15}}; /* the paper gives no rule for stopping */
}

static struct network dense_network(size_t layers, size_t width, enum activation activation)
{
    struct network network = {.inputs = WINDOW_INPUTS, .layer_count = layers + 1};
    for (size_t i = 0; i < layers; i++)
        network.layers[i] =
            (struct layer){.kind = LAYER_DENSE, .width = width, .activation = activation};
    network.layers[layers] = (struct layer){.kind = LAYER_DENSE, .width = SLOTS};
    return network;
}

static size_t list_networks(struct net_state *net_states, const struct forecast_options *o)
{
    net_states[0].network = o->algorithm == FORECAST_DENSE ? dense_network(2, 100, ACTIVATION_TANH)
                            : o->algorithm == FORECAST_RNN ? slots_recurrent_network(LAYER_RNN)
                                                           : slots_recurrent_network(LAYER_LSTM);
    if (o->algorithm != FORECAST_DENSE || !o->grid_search)
        return 1;
    size_t count = 0;
    for (size_t layers = 2; layers <= 4; layers++)
        for (size_t width = 50; width <= 150; width += 25)
            for (enum activation a = ACTIVATION_RELU; a < ACTIVATIONS; a++)
                net_states[count++].network = dense_network(layers, width, a);
    return count;
}

static scast_status fit_network(struct forecast_fit *fit, const struct windows *windows,
                                scast_error *err)
{
    struct trainer trainer = slots_trainer(windows->list, fit->model->algorithm != FORECAST_DENSE);
    trainer.net_states = ARENA_NEW(&fit->scratch, struct net_state, MAX_TRAINED_NETWORKS);
    TRY_MEMORY(trainer.net_states, err);
    trainer.count = list_networks(trainer.net_states, fit->options);
    for (size_t i = 0; i < trainer.count; i++)
        trainer.net_states[i].split = windows->split;
    TRY(training_run(&trainer, fit, err));
    const struct net_state *best = trainer.net_states;
    for (const struct net_state *p = best; p < trainer.net_states + trainer.count; p++)
        best = p->best_loss < best->best_loss ? p : best;
    return training_keep_network(fit->model, best, err);
}

static double held_out_error(const struct forest *tree, const struct windows *windows)
{
    double error = 0;
    for (size_t i = 0; i < windows->split.held_out_count; i++) {
        const struct window *w = &windows->list[windows->split.held_out[i]];
        float inputs[WINDOW_INPUTS];
        double outputs[SLOTS];
        window_write(inputs, STEP_INPUTS, w->slots, w->step);
        forest_predict(tree, inputs, outputs);
        for (size_t s = 0; s < SLOTS; s++)
            error += fabs(outputs[s] - (double)w->outputs[s]);
    }
    return error;
}

static scast_status fit_tree(struct forecast_fit *fit, const struct windows *windows,
                             const struct matrix *x, const struct matrix *y, scast_error *err)
{
    size_t first = fit->options->grid_search ? 1 : PAPER_DEPTH;
    size_t last = fit->options->grid_search ? MAX_TREE_DEPTH : PAPER_DEPTH;
    struct forest_options options = {.kind = PLAIN_TREES, .trees = 1, .threads = 1};
    double least = INFINITY;
    for (options.max_depth = first; options.max_depth <= last; options.max_depth += 2) {
        struct forest tree;
        TRY(forest_fit_values(&tree, &fit->model->arena, x, y, SLOTS, NULL, options, err));
        double error = held_out_error(&tree, windows);
        if (error < least) {
            least = error;
            fit->model->tree = tree;
            fit->model->depth = options.max_depth;
        }
    }
    return SCAST_OK;
}

static scast_status fit_to_matrix(struct forecast_fit *fit, const struct windows *windows,
                                  scast_error *err)
{
    struct forecaster *model = fit->model;
    const struct example_split *split = &windows->split;
    size_t rows = size_min(split->training_count, MAX_MATRIX_ROWS);
    struct matrix x = matrix_new(&fit->scratch, rows, WINDOW_INPUTS);
    struct matrix y = matrix_new(&fit->scratch, rows, SLOTS);
    TRY_MEMORY(!fit->scratch.failed, err);
    for (size_t row = 0; row < rows; row++) {
        const struct window *w =
            &windows->list[split->training[row * split->training_count / rows]];
        window_write(matrix_row(&x, row), STEP_INPUTS, w->slots, w->step);
        memcpy(matrix_row(&y, row), w->outputs, sizeof w->outputs);
    }
    if (model->algorithm == FORECAST_TREE)
        return fit_tree(fit, windows, &x, &y, err);
    model->network_count = 1;
    return linear_fit(&model->network, model->weights, &model->arena, &fit->scratch, &x, &y, err);
}

/* The paper's models give no range, so every forecast gets the same relative one. */
static scast_status calibrate(struct forecast_fit *fit, const struct windows *windows,
                              scast_error *err)
{
    struct slots_workspace space;
    struct residuals residuals =
        residuals_new(&fit->scratch, windows->split.held_out_count * SLOTS);
    TRY_MEMORY(!fit->scratch.failed && slots_workspace_new(&space, &fit->scratch, fit->model), err);
    for (size_t i = 0; i < windows->split.held_out_count; i++) {
        const struct window *w = &windows->list[windows->split.held_out[i]];
        double logs[SLOTS];
        memcpy(space.slots, w->slots, sizeof space.slots);
        slots_predict(logs, &space, fit->model, w->step);
        for (size_t s = 0; s < SLOTS; s++)
            if (w->is_scorable[s])
                residuals_add(&residuals, (struct estimate){logs[s], logs[s], logs[s]},
                              log((double)w->outputs[s] * fit->model->max_mib_s));
    }
    fit->model->calibrations[0] = range_calibration_of(&residuals);
    return SCAST_OK;
}

scast_status slots_fit(struct forecast_fit *fit, scast_error *err)
{
    find_largest(fit->model, fit->samples);
    struct windows windows;
    TRY(build_windows(&windows, fit, err));
    if (fit->model->algorithm == FORECAST_TREE || fit->model->algorithm == FORECAST_LINEAR)
        TRY(fit_to_matrix(fit, &windows, err));
    else
        TRY(fit_network(fit, &windows, err));
    return calibrate(fit, &windows, err);
}
