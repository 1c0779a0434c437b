#include "forecast/slots.h"

#include <string.h>

#include "forecast/training.h"
#include "forecast/windows.h"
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

bool slots_workspace_new(struct slots_workspace *out, struct arena *arena,
                         const struct forecaster *model)
{
    if (model->network_count == 0)
        return true;
    network_pass_new(&out->pass, arena, &model->network, WINDOW_STEPS, false);
    out->pass.packing.steps = WINDOW_INPUTS / model->network.inputs;
    for (size_t t = 0; t < out->pass.packing.steps; t++)
        out->pass.packing.rows[t] = 1;
    return !arena->failed;
}

void slots_predict(double logs[SLOTS], struct slots_workspace *space,
                   const struct forecaster *model, int64_t step)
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

static scast_status fit_network(struct forecaster *model, struct arena *scratch,
                                const struct windows *w, const struct samples *samples,
                                const struct forecast_options *options, scast_error *err)
{
    struct net_state *net_states = ARENA_NEW(scratch, struct net_state, MAX_TRAINED_NETWORKS);
    TRY_MEMORY(net_states, err);
    struct trainer trainer = {.dataset = windows_dataset(w, options->algorithm != FORECAST_DENSE),
                              .hyperparams = PAPER_HYPERPARAMS,
                              .count = list_networks(net_states, options),
                              .net_states = net_states};
    for (struct net_state *p = net_states; p < net_states + trainer.count; p++)
        *p = (struct net_state){.network = p->network,
                                .training = w->training,
                                .held_out = w->held_out,
                                .training_count = w->training_count,
                                .held_out_count = w->held_out_count};
    TRY(training_run(&trainer, scratch, samples, options, err));
    const struct net_state *best = net_states;
    for (const struct net_state *p = net_states; p < net_states + trainer.count; p++)
        best = p->best_loss < best->best_loss ? p : best;
    return training_keep_network(model, best, err);
}

static double held_out_error(const struct forest *tree, const struct windows *windows)
{
    double error = 0;
    for (size_t i = 0; i < windows->held_out_count; i++) {
        const struct window *w = &windows->list[windows->held_out[i]];
        float inputs[WINDOW_INPUTS];
        double outputs[SLOTS];
        window_write(inputs, STEP_INPUTS, w->slots, w->step);
        forest_predict(tree, inputs, outputs);
        for (size_t s = 0; s < SLOTS; s++)
            error += fabs(outputs[s] - (double)w->outputs[s]);
    }
    return error;
}

static scast_status fit_tree(struct forecaster *model, const struct windows *windows,
                             const struct matrix *x, const struct matrix *y, bool grid_search,
                             scast_error *err)
{
    double least = INFINITY;
    for (size_t depth = grid_search ? 1 : PAPER_DEPTH;
         depth <= (grid_search ? MAX_TREE_DEPTH : PAPER_DEPTH); depth += 2) {
        struct forest tree;
        struct forest_options options = {
            .kind = PLAIN_TREES, .trees = 1, .threads = 1, .max_depth = depth};
        TRY(forest_fit_values(&tree, &model->arena, x, y, SLOTS, NULL, options, err));
        double error = held_out_error(&tree, windows);
        if (error < least) {
            least = error;
            model->tree = tree;
            model->depth = depth;
        }
    }
    return SCAST_OK;
}

static scast_status fit_to_matrix(struct forecaster *model, struct arena *scratch,
                                  const struct windows *windows, bool grid_search, scast_error *err)
{
    size_t rows = size_min(windows->training_count, MAX_MATRIX_ROWS);
    struct matrix x = {.rows = rows,
                       .columns = WINDOW_INPUTS,
                       .values = ARENA_NEW(scratch, float, (rows * WINDOW_INPUTS))};
    struct matrix y = {
        .rows = rows, .columns = SLOTS, .values = ARENA_NEW(scratch, float, (rows * SLOTS))};
    TRY_MEMORY(!scratch->failed, err);
    for (size_t row = 0; row < rows; row++) {
        const struct window *w =
            &windows->list[windows->training[row * windows->training_count / rows]];
        window_write(matrix_row(&x, row), STEP_INPUTS, w->slots, w->step);
        memcpy(matrix_row(&y, row), w->outputs, sizeof w->outputs);
    }
    if (model->algorithm == FORECAST_TREE)
        return fit_tree(model, windows, &x, &y, grid_search, err);
    model->network_count = 1;
    return linear_fit(&model->network, model->weights, &model->arena, &x, &y, err);
}

/* The paper's models give no range, so every forecast gets the same relative one. */
static scast_status calibrate(struct forecaster *model, struct arena *scratch,
                              const struct windows *windows, scast_error *err)
{
    struct slots_workspace space;
    struct residuals residuals;
    if (!slots_workspace_new(&space, scratch, model) ||
        !residuals_new(&residuals, scratch, windows->held_out_count * SLOTS))
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < windows->held_out_count; i++) {
        const struct window *w = &windows->list[windows->held_out[i]];
        double logs[SLOTS];
        memcpy(space.slots, w->slots, sizeof space.slots);
        slots_predict(logs, &space, model, w->step);
        for (size_t s = 0; s < SLOTS; s++)
            if (w->is_scorable[s])
                residuals_add(&residuals, (struct estimate){logs[s], logs[s], logs[s]},
                              log((double)w->outputs[s] * model->max_mib_s));
    }
    model->calibrations[0] = range_calibration_of(&residuals);
    return SCAST_OK;
}

scast_status slots_fit(struct forecaster *model, struct arena *scratch,
                       const struct samples *samples, const struct forecast_options *options,
                       scast_error *err)
{
    struct windows windows;
    TRY(windows_build(&windows, scratch, model, samples, options, err));
    if (model->algorithm == FORECAST_TREE || model->algorithm == FORECAST_LINEAR)
        TRY(fit_to_matrix(model, scratch, &windows, options->grid_search, err));
    else
        TRY(fit_network(model, scratch, &windows, samples, options, err));
    return calibrate(model, scratch, &windows, err);
}
