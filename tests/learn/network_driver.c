/* Runs one of the paper's networks on a batch of made-up windows, for its peers to be held against.
 *
 *   network-driver numbers lstm|rnn FOLDER   writes arrays of floats there
 *   network-driver batch THREADS             prints the median seconds of a training step
 *   network-driver window                    and those of one forecast
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "forecast/slots.h"

enum { BATCH = 120, OPTIMIZER_STEPS = 10, TIMINGS = 1001 };

static struct arena arena;
static struct slot slots[BATCH][SLOTS];
static struct window list[BATCH];
static uint32_t examples[BATCH];
static struct net_state net_state;
static struct trainer trainer;
static struct workspace workspace;

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void prepare(enum layer_kind kind, size_t threads)
{
    struct random random = random_stream(1, 0);
    for (uint32_t i = 0; i < BATCH; i++) {
        examples[i] = i;
        list[i] = (struct window){.slots = slots[i], .step = WINDOW_STEPS - 1};
        for (size_t s = 0; s < SLOTS; s++) {
            slots[i][s].first = random_below(&random, WINDOW_STEPS / 2);
            slots[i][s].end = slots[i][s].first + 5 + random_below(&random, WINDOW_STEPS);
            for (size_t j = 0; j < SLOT_INPUTS; j++)
                slots[i][s].inputs[j] = (float)random_unit(&random);
            list[i].outputs[s] = (float)random_unit(&random);
        }
    }
    net_state.network = slots_recurrent_network(kind);
    trainer = slots_trainer(list, true);
    trainer.seed = 1;
    trainer.threads = threads;
    trainer.count = 1;
    trainer.net_states = &net_state;
    require(trainer_start(&trainer, &arena, NULL) == SCAST_OK &&
            workspace_new(&workspace, &arena, &trainer, &net_state, threads));
}

static void save(const char *folder, const char *name, const float *values, size_t count)
{
    require(file_replace(phrase_of("%s/%s", folder, name).text, values, count * sizeof *values,
                         NULL) == SCAST_OK);
}

static void write_numbers(const char *folder)
{
    static float targets[BATCH][SLOTS];
    for (size_t i = 0; i < BATCH; i++)
        memcpy(targets[i], list[i].outputs, sizeof *targets);
    struct network_pass pass;
    require(
        network_pass_new(&pass, &arena, &net_state.network, (size_t)BATCH * WINDOW_STEPS, false));
    trainer.dataset.load_batch(trainer.dataset.context, &pass, examples, BATCH, NULL);
    size_t count = net_state.network.weight_count;
    save(folder, "inputs", pass.input, (size_t)BATCH * WINDOW_INPUTS);
    save(folder, "targets", (const float *)targets, (size_t)BATCH * SLOTS);
    save(folder, "weights", net_state.weights, count);
    save(folder, "outputs", network_forward(&pass, net_state.weights, NULL, 0),
         BATCH * network_output_stride(&net_state.network));
    for (size_t step = 0; step < OPTIMIZER_STEPS; step++) {
        (void)train_batch(&workspace, examples, BATCH, &(struct random){0});
        if (step == 0)
            save(folder, "gradient", workspace.shards[0].gradient, count);
        save(folder, phrase_of("step-%zu", step).text, net_state.weights, count);
    }
}

static double median_seconds(bool learns)
{
    static struct forecaster model;
    static struct slots_workspace space;
    model = (struct forecaster){.network = net_state.network,
                                .network_count = 1,
                                .weights = {net_state.weights},
                                .max_mib_s = 1};
    require(slots_workspace_new(&space, &arena, &model));
    double seconds[TIMINGS];
    size_t timings = learns ? TIMINGS / 10 : TIMINGS;
    for (size_t i = 0; i < timings; i++) {
        double logs[SLOTS];
        memcpy(space.slots, slots[i % BATCH], sizeof space.slots);
        double start = clock_steady();
        if (learns)
            (void)train_batch(&workspace, examples, BATCH, &(struct random){0});
        else
            slots_predict(logs, &space, &model, WINDOW_STEPS - 1);
        seconds[i] = clock_steady() - start;
    }
    return quartiles_of(seconds, timings).median;
}

int main(int argc, char **argv)
{
    require(argc >= 2);
    prepare(argc == 4 && strcmp(argv[2], "rnn") == 0 ? LAYER_RNN : LAYER_LSTM,
            argc == 3 ? strtoul(argv[2], NULL, 10) : 2);
    if (argc == 4)
        write_numbers(argv[3]);
    else
        printf("%.9f %s\n", median_seconds(argc == 3), kernels_choose()->name);
    arena_free(&arena);
    return 0;
}
