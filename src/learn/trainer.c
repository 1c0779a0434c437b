#include "learn/trainer.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"

static const double ADAM_BETA_1 = 0.9;
static const double ADAM_BETA_2 = 0.999;
static const float ADAM_EPSILON = 1e-8F;
static const double RATE_CUT = 0.4;
static const double MAX_LOSS = 1e3; /* a loss is a share, or an error in values scaled to 1 */

scast_status trainer_start(struct trainer *trainer, struct arena *arena, scast_error *err)
{
    for (size_t i = 0; i < trainer->count; i++) {
        struct net_state *net = &trainer->net_states[i];
        network_lay_out(&net->network);
        size_t count = net->network.weight_count;
        *net = (struct net_state){.network = net->network,
                                  .split = net->split,
                                  .weights = aligned_floats(arena, count),
                                  .average = aligned_floats(arena, count),
                                  .best = aligned_floats(arena, count),
                                  .mean = aligned_floats(arena, count),
                                  .square = aligned_floats(arena, count),
                                  .rate = trainer->hyperparams.rate,
                                  .best_loss = MAX_LOSS};
        TRY_MEMORY(!arena->failed, err);
        struct random random = random_stream(trainer->seed, i);
        network_initialize(net->weights, &net->network, &random);
    }
    return SCAST_OK;
}

static size_t shard_size(const struct hyperparams *hyperparams)
{
    return (hyperparams->batch + hyperparams->shards - 1) / hyperparams->shards;
}

bool workspace_new(struct workspace *out, struct arena *arena, const struct trainer *trainer,
                   struct net_state *net_state, size_t threads)
{
    *out = (struct workspace){.trainer = trainer,
                              .net_state = net_state,
                              .threads = size_min(threads, trainer->hyperparams.shards)};
    size_t rows = shard_size(&trainer->hyperparams) * trainer->dataset.max_steps;
    for (size_t s = 0; s < trainer->hyperparams.shards; s++) {
        if (s < out->threads) /* only one pass for each thread is needed */
            network_pass_new(&out->shards[s].pass, arena, &net_state->network, rows, true);
        out->shards[s].gradient = aligned_floats(arena, net_state->network.weight_count);
    }
    return !arena->failed;
}

static scast_status shard_gradient(void *context, size_t index, size_t worker, scast_error *err)
{
    (void)err;
    struct workspace *workspace = context;
    const struct dataset_ops *dataset = &workspace->trainer->dataset;
    struct shard *s = &workspace->shards[index];
    struct network_pass *pass = &workspace->shards[worker].pass;
    dataset->load_batch(dataset->context, pass, s->examples, s->count, &s->random);
    const float *outputs = network_forward(pass, workspace->net_state->weights, NULL, 0);
    s->terms = 0;
    s->loss = dataset->loss(dataset->context, pass, s->examples, outputs, network_output_grad(pass),
                            &s->terms);
    memset(s->gradient, 0, pass->network->weight_count * sizeof *s->gradient);
    network_backward(pass, workspace->net_state->weights, s->gradient);
    return SCAST_OK;
}

/* The weights and moments of a dead unit would decay into subnormal numbers, which are slow. */
static float flushed(float value)
{
    return fabsf(value) < 1e-30F ? 0 : value;
}

/* Adam (Kingma and Ba), with PyTorch's constants and decoupled weight decay. */
static void adam_step(struct net_state *net, float *restrict weights,
                      const float *restrict gradient, double decay)
{
    net->steps++;
    float step = (float)(net->rate / (1 - pow(ADAM_BETA_1, (double)net->steps)));
    float correction = (float)(1 / sqrt(1 - pow(ADAM_BETA_2, (double)net->steps)));
    float kept = (float)(1 - net->rate * decay);
    float *restrict mean = net->mean;
    float *restrict square = net->square;
    for (size_t i = 0, count = net->network.weight_count; i < count; i++) {
        mean[i] = flushed(mean[i] + (float)(1 - ADAM_BETA_1) * (gradient[i] - mean[i]));
        square[i] =
            flushed(square[i] + (float)(1 - ADAM_BETA_2) * (gradient[i] * gradient[i] - square[i]));
        weights[i] = flushed(weights[i] * kept -
                             step * mean[i] / (sqrtf(square[i]) * correction + ADAM_EPSILON));
    }
}

static void update(struct net_state *net, const struct hyperparams *hyperparams, float *gradient,
                   double terms)
{
    size_t count = net->network.weight_count;
    double scale = 1 / terms;
    if (hyperparams->max_gradient_norm > 0) {
        float squares[KERNEL_WIDTH] = {0};
        for (size_t i = 0; i < count; i += KERNEL_WIDTH)
            for (size_t lane = 0; lane < KERNEL_WIDTH; lane++)
                squares[lane] += gradient[i + lane] * gradient[i + lane];
        double square = 0;
        for (size_t lane = 0; lane < KERNEL_WIDTH; lane++)
            square += (double)squares[lane];
        scale = fmin(scale, hyperparams->max_gradient_norm / sqrt(square));
    }
    for (size_t i = 0; i < count; i++)
        gradient[i] *= (float)scale;
    adam_step(net, net->weights, gradient, hyperparams->decay);
    /* The average is short at first, so that it soon forgets the random start. */
    double steps = (double)net->steps;
    float memory = (float)fmin(hyperparams->memory, (steps - 1) / (steps + 8));
    for (size_t i = 0; i < count; i++)
        net->average[i] = net->weights[i] + memory * (net->average[i] - net->weights[i]);
}

double train_batch(struct workspace *workspace, const uint32_t *examples, size_t count,
                   struct random *random)
{
    size_t size = shard_size(&workspace->trainer->hyperparams);
    size_t shards = (count + size - 1) / size;
    for (size_t i = 0; i < shards; i++) {
        struct shard *s = &workspace->shards[i];
        s->count = size_min(size, count - i * size);
        s->random = random_stream(random_bits(random), 0);
        memcpy(s->examples, examples + i * size, s->count * sizeof *examples);
    }
    /* No shard can fail. */
    (void)parallel_for(shards, workspace->threads, shard_gradient, workspace, NULL);
    struct shard *sum = workspace->shards;
    for (const struct shard *s = sum + 1; s < sum + shards; s++) {
        sum->loss += s->loss;
        sum->terms += s->terms;
        for (size_t i = 0; i < workspace->net_state->network.weight_count; i++)
            sum->gradient[i] += s->gradient[i];
    }
    if (sum->terms > 0)
        update(workspace->net_state, &workspace->trainer->hyperparams, sum->gradient, sum->terms);
    return sum->loss / fmax(sum->terms, 1);
}

static double held_out_loss(struct workspace *workspace)
{
    const struct dataset_ops *dataset = &workspace->trainer->dataset;
    const struct net_state *net = workspace->net_state;
    struct shard *s = workspace->shards;
    size_t size = shard_size(&workspace->trainer->hyperparams);
    size_t end =
        size_min(net->split.held_out_count, workspace->trainer->hyperparams.epoch_examples);
    double loss = 0;
    double terms = 0;
    for (size_t first = 0; first < end; first += size) {
        s->count = size_min(size, end - first);
        memcpy(s->examples, net->split.held_out + first, s->count * sizeof *s->examples);
        dataset->load_batch(dataset->context, &s->pass, s->examples, s->count, NULL);
        const float *outputs = network_forward(&s->pass, net->average, NULL, 0);
        loss += dataset->loss(dataset->context, &s->pass, s->examples, outputs, NULL, &terms);
    }
    return loss / fmax(terms, 1);
}

static void update_schedule(struct net_state *net, const struct hyperparams *hyperparams,
                            double loss)
{
    net->epochs++;
    net->stale_epochs++;
    if (loss < net->best_loss) {
        net->stale_epochs = loss < 0.999 * net->best_loss ? 0 : net->stale_epochs;
        net->best_loss = loss;
        memcpy(net->best, net->average, net->network.weight_count * sizeof *net->best);
    }
    if (net->stale_epochs >= hyperparams->patience) {
        net->stale_epochs = 0;
        net->rate_cuts++;
        net->rate *= RATE_CUT;
    }
    net->is_done =
        net->rate_cuts > hyperparams->max_rate_cuts || net->epochs >= hyperparams->max_epochs;
}

static scast_status run_epoch(const struct trainer *trainer, size_t index, struct arena *scratch,
                              scast_error *err)
{
    const struct hyperparams *hyperparams = &trainer->hyperparams;
    struct net_state *net = &trainer->net_states[index];
    struct workspace *workspace = ARENA_NEW(scratch, struct workspace, 1);
    uint32_t *order = ARENA_NEW(scratch, uint32_t, net->split.training_count);
    if (scratch->failed || !workspace_new(workspace, scratch, trainer, net,
                                          size_max(trainer->threads / trainer->count, 1)))
        return FAIL_MEMORY(err);
    struct random random = random_stream(mix_bits(trainer->seed) + index, net->epochs);
    random_order(&random, order, net->split.training_count);
    size_t count = size_min(net->split.training_count, hyperparams->epoch_examples);
    for (size_t i = 0; i < count; i++)
        order[i] = net->split.training[order[i]];
    double loss = 0;
    for (size_t first = 0; first < count && loss < MAX_LOSS; first += hyperparams->batch)
        loss = train_batch(workspace, order + first, size_min(hyperparams->batch, count - first),
                           &random);
    loss = loss < MAX_LOSS ? held_out_loss(workspace) : loss;
    if (!(loss < MAX_LOSS))
        return FAIL(err, SCAST_EINPUT,
                    "the loss diverged to %g in epoch %zu, as the learning rate of %g is too high "
                    "for these data",
                    fabs(loss), net->epochs + 1, net->rate);
    update_schedule(net, hyperparams, loss);
    return SCAST_OK;
}

static scast_status train_network(void *context, size_t index, size_t worker, scast_error *err)
{
    (void)worker;
    const struct trainer *trainer = context;
    struct arena scratch = {0};
    scast_status status =
        trainer->net_states[index].is_done ? SCAST_OK : run_epoch(trainer, index, &scratch, err);
    arena_free(&scratch);
    return status;
}

scast_status trainer_epoch(struct trainer *trainer, scast_error *err)
{
    return parallel_for(trainer->count, trainer->threads, train_network, trainer, err);
}

bool trainer_is_done(const struct trainer *trainer)
{
    for (size_t i = 0; i < trainer->count; i++)
        if (!trainer->net_states[i].is_done)
            return false;
    return true;
}

void trainer_codec(struct codec *codec, struct trainer *trainer)
{
    for (struct net_state *net = trainer->net_states; net < trainer->net_states + trainer->count;
         net++) {
        float **arrays[] = {&net->weights, &net->average, &net->best, &net->mean, &net->square};
        for (size_t i = 0; i < COUNT_OF(arrays); i++)
            codec_floats(codec, arrays[i], net->network.weight_count);
        codec_u64(codec, &net->steps);
        codec_double(codec, &net->rate);
        codec_double(codec, &net->best_loss);
        codec_size(codec, &net->epochs, UINT32_MAX);
        codec_size(codec, &net->stale_epochs, UINT32_MAX);
        codec_size(codec, &net->rate_cuts, UINT32_MAX);
        codec_bool(codec, &net->is_done);
    }
}
