/* Trains the paper's models, with its grid searches (section V-C). */
#include <string.h>

#include "forecast/training.h"
#include "forecast/windows.h"
#include "learn/linear.h"

enum { MAX_MATRIX_ROWS = 60000, PAPER_DEPTH = 7, DEEPEST = 19 };

static struct network dense_network(size_t layers, size_t width, enum activation activation)
{
    struct network network = {WINDOW_INPUTS, layers + 1};
    for (size_t i = 0; i < layers; i++)
        network.layers[i] = (struct layer){LAYER_DENSE, width, activation};
    network.layers[layers] = (struct layer){LAYER_DENSE, SLOTS};
    return network;
}

static size_t list_networks(struct net_state *net_states, const struct forecast_options *o)
{
    net_states[0].network = o->algorithm == FORECAST_DENSE ? dense_network(2, 100, ACTIVATION_TANH)
                            : o->algorithm == FORECAST_RNN ? recurrent_slots_network(LAYER_RNN)
                                                           : recurrent_slots_network(LAYER_LSTM);
    if (o->algorithm != FORECAST_DENSE || !o->searches)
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
    if (!net_states)
        return FAIL_MEMORY(err);
    struct trainer trainer = {windows_lesson(w, options->algorithm != FORECAST_DENSE),
                              PAPER_HYPERPARAMS, .count = list_networks(net_states, options),
                              net_states};
    for (struct net_state *p = net_states; p < net_states + trainer.count; p++)
        *p = (struct net_state){p->network, w->training, w->held_out, w->training_count,
                                w->held_out_count};
    TRY(teach(&trainer, scratch, samples, options, err));
    const struct net_state *best = net_states;
    for (const struct net_state *p = net_states; p < net_states + trainer.count; p++)
        best = p->best_loss < best->best_loss ? p : best;
    model->network = best->network;
    model->network_count = 1;
    model->epochs = best->epochs;
    model->weights[0] =
        arena_copy(&model->arena, best->best, best->network.weight_count, sizeof(float));
    return model->weights[0] ? SCAST_OK : FAIL_MEMORY(err);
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
                             const struct matrix *x, const struct matrix *y, bool searches,
                             scast_error *err)
{
    double least = INFINITY;
    for (size_t depth = searches ? 1 : PAPER_DEPTH; depth <= (searches ? DEEPEST : PAPER_DEPTH);
         depth += 2) {
        struct forest tree;
        struct forest_options options = {PLAIN_TREES, 1, 1, .max_depth = depth};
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
                                  const struct windows *windows, bool searches, scast_error *err)
{
    size_t rows = size_min(windows->training_count, MAX_MATRIX_ROWS);
    struct matrix x = {rows, WINDOW_INPUTS, ARENA_NEW(scratch, float, (rows * WINDOW_INPUTS))};
    struct matrix y = {rows, SLOTS, ARENA_NEW(scratch, float, (rows * SLOTS))};
    if (scratch->failed)
        return FAIL_MEMORY(err);
    for (size_t row = 0; row < rows; row++) {
        const struct window *w =
            &windows->list[windows->training[row * windows->training_count / rows]];
        window_write(matrix_row(&x, row), STEP_INPUTS, w->slots, w->step);
        memcpy(matrix_row(&y, row), w->outputs, sizeof w->outputs);
    }
    if (model->algorithm == FORECAST_TREE)
        return fit_tree(model, windows, &x, &y, searches, err);
    model->network_count = 1;
    return linear_fit(&model->network, model->weights, &model->arena, &x, &y, err);
}

/* The paper gives no range, so this one is the same ratio for every forecast. */
static scast_status calibrate(struct forecaster *model, struct arena *scratch,
                              const struct windows *windows, scast_error *err)
{
    struct slots_space space;
    struct misses misses;
    if (!slots_space_new(&space, scratch, model) ||
        !misses_new(&misses, scratch, windows->held_out_count * SLOTS))
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < windows->held_out_count; i++) {
        const struct window *w = &windows->list[windows->held_out[i]];
        double logs[SLOTS];
        memcpy(space.slots, w->slots, sizeof space.slots);
        slots_predict(logs, &space, model, w->step);
        for (size_t s = 0; s < SLOTS; s++)
            if (w->is_scorable[s])
                misses_add(&misses, (struct estimate){logs[s], logs[s], logs[s]},
                           log((double)w->outputs[s] * model->most_mib_s));
    }
    model->calibrations[0] = calibration_of(&misses);
    return SCAST_OK;
}

scast_status slots_fit(struct forecaster *model, struct arena *scratch,
                       const struct samples *samples, const struct forecast_options *options,
                       scast_error *err)
{
    struct windows windows;
    TRY(windows_cut(&windows, scratch, model, samples, options, err));
    if (model->algorithm == FORECAST_TREE || model->algorithm == FORECAST_LINEAR)
        TRY(fit_to_matrix(model, scratch, &windows, options->searches, err));
    else
        TRY(fit_network(model, scratch, &windows, samples, options, err));
    return calibrate(model, scratch, &windows, err);
}
