#include "learn/trainer.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"

static const double RATE_CUT = 0.4;
static const double DIVERGED = 1e3; /* a loss is a share, or an error in values scaled to 1 */

scast_status trainer_start(struct trainer *trainer, struct arena *arena, scast_error *err)
{
    for (size_t i = 0; i < trainer->count; i++) {
        struct net_state *p = &trainer->net_states[i];
        network_lay_out(&p->network);
        size_t count = p->network.weight_count;
        p->weights = aligned_floats(arena, count);
        p->average = aligned_floats(arena, count);
        p->best = aligned_floats(arena, count);
        p->adam = (struct adam){count, aligned_floats(arena, count), aligned_floats(arena, count)};
        if (arena->failed)
            return FAIL_MEMORY(err);
        struct random random = random_stream(trainer->seed, i);
        network_initialize(p->weights, &p->network, &random);
        p->rate = trainer->hyperparams.rate;
        p->best_loss = DIVERGED;
        p->epochs = p->stale = p->cuts = 0;
        p->is_done = false;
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
    *out = (struct workspace){trainer, net_state, size_min(threads, trainer->hyperparams.shards)};
    size_t rows = shard_size(&trainer->hyperparams) * trainer->dataset.most_steps;
    for (size_t s = 0; s < trainer->hyperparams.shards; s++) {
        if (s < out->threads) /* a pass belongs to a thread, and the rest to a shard */
            pass_new(&out->shards[s].pass, arena, &net_state->network, rows, true);
        out->shards[s].gradient = aligned_floats(arena, net_state->network.weight_count);
    }
    return !arena->failed;
}

static scast_status learn_shard(void *context, size_t index, size_t worker, scast_error *err)
{
    (void)err;
    struct workspace *workspace = context;
    const struct dataset_ops *dataset = &workspace->trainer->dataset;
    struct shard *s = &workspace->shards[index];
    struct pass *pass = &workspace->shards[worker].pass;
    dataset->present(dataset->context, pass, s->examples, s->count, &s->random);
    const float *outputs = network_forward(pass, workspace->net_state->weights, NULL, 0);
    s->terms = 0;
    s->loss = dataset->judge(dataset->context, pass, s->examples, s->count, outputs,
                             pass_by_outputs(pass), &s->terms);
    memset(s->gradient, 0, pass->network->weight_count * sizeof *s->gradient);
    network_backward(pass, workspace->net_state->weights, s->gradient);
    return SCAST_OK;
}

static void update(struct net_state *p, const struct hyperparams *hyperparams, float *gradient,
                   double terms)
{
    size_t count = p->network.weight_count;
    double scale = 1 / terms;
    if (hyperparams->longest_gradient > 0) {
        float squares[KERNEL_WIDTH] = {0};
        for (size_t i = 0; i < count; i += KERNEL_WIDTH)
            for (size_t lane = 0; lane < KERNEL_WIDTH; lane++)
                squares[lane] += gradient[i + lane] * gradient[i + lane];
        double square = 0;
        for (size_t lane = 0; lane < KERNEL_WIDTH; lane++)
            square += (double)squares[lane];
        scale = fmin(scale, hyperparams->longest_gradient / sqrt(square));
    }
    for (size_t i = 0; i < count; i++)
        gradient[i] *= (float)scale;
    adam_step(&p->adam, p->weights, gradient, p->rate, hyperparams->decay);
    /* The average is short at first, so that it soon forgets the random start. */
    double steps = (double)p->adam.steps;
    float memory = (float)fmin(hyperparams->memory, (steps - 1) / (steps + 8));
    for (size_t i = 0; i < count; i++)
        p->average[i] = p->weights[i] + memory * (p->average[i] - p->weights[i]);
}

double workspace_learn(struct workspace *workspace, const uint32_t *examples, size_t count,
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
    (void)parallel_for(shards, workspace->threads, learn_shard, workspace,
                       NULL); /* no step can fail */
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
    const struct net_state *p = workspace->net_state;
    struct shard *s = workspace->shards;
    size_t size = shard_size(&workspace->trainer->hyperparams);
    size_t end = size_min(p->held_out_count, workspace->trainer->hyperparams.epoch_examples);
    double loss = 0;
    double terms = 0;
    for (size_t first = 0; first < end; first += size) {
        s->count = size_min(size, end - first);
        memcpy(s->examples, p->held_out + first, s->count * sizeof *s->examples);
        dataset->present(dataset->context, &s->pass, s->examples, s->count, NULL);
        const float *outputs = network_forward(&s->pass, p->average, NULL, 0);
        loss += dataset->judge(dataset->context, &s->pass, s->examples, s->count, outputs, NULL,
                               &terms);
    }
    return loss / fmax(terms, 1);
}

static void take_stock(struct net_state *p, const struct hyperparams *hyperparams, double loss)
{
    p->epochs++;
    p->stale++;
    if (loss < p->best_loss) {
        p->stale = loss < 0.999 * p->best_loss ? 0 : p->stale;
        p->best_loss = loss;
        memcpy(p->best, p->average, p->network.weight_count * sizeof *p->best);
    }
    if (p->stale >= hyperparams->patience) {
        p->stale = 0;
        p->cuts++;
        p->rate *= RATE_CUT;
    }
    p->is_done = p->cuts > hyperparams->most_cuts || p->epochs >= hyperparams->most_epochs;
}

static scast_status run_epoch(const struct trainer *trainer, size_t index, struct arena *scratch,
                              scast_error *err)
{
    const struct hyperparams *hyperparams = &trainer->hyperparams;
    struct net_state *p = &trainer->net_states[index];
    struct workspace *workspace = ARENA_NEW(scratch, struct workspace, 1);
    uint32_t *order = ARENA_NEW(scratch, uint32_t, p->training_count);
    if (scratch->failed || !workspace_new(workspace, scratch, trainer, p,
                                          size_max(trainer->threads / trainer->count, 1)))
        return FAIL_MEMORY(err);
    struct random random = random_stream(mix_bits(trainer->seed) + index, p->epochs);
    random_order(&random, order, p->training_count);
    size_t count = size_min(p->training_count, hyperparams->epoch_examples);
    for (size_t i = 0; i < count; i++)
        order[i] = p->training[order[i]];
    double loss = 0;
    for (size_t first = 0; first < count && loss < DIVERGED; first += hyperparams->batch)
        loss = workspace_learn(workspace, order + first,
                               size_min(hyperparams->batch, count - first), &random);
    loss = loss < DIVERGED ? held_out_loss(workspace) : loss;
    if (!(loss < DIVERGED))
        return FAIL(err, SCAST_EINPUT,
                    "the loss diverged to %g in epoch %zu, as the learning rate of %g is too high "
                    "for these data",
                    fabs(loss), p->epochs + 1, p->rate);
    take_stock(p, hyperparams, loss);
    return SCAST_OK;
}

static scast_status teach_pupil(void *context, size_t index, size_t worker, scast_error *err)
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
    return parallel_for(trainer->count, trainer->threads, teach_pupil, trainer, err);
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
    for (struct net_state *p = trainer->net_states; p < trainer->net_states + trainer->count; p++) {
        float **arrays[] = {&p->weights, &p->average, &p->best, &p->adam.mean, &p->adam.square};
        for (size_t i = 0; i < COUNT_OF(arrays); i++)
            codec_floats(codec, arrays[i], p->network.weight_count);
        codec_u64(codec, &p->adam.steps);
        codec_double(codec, &p->rate);
        codec_double(codec, &p->best_loss);
        codec_size(codec, &p->epochs, UINT32_MAX);
        codec_size(codec, &p->stale, UINT32_MAX);
        codec_size(codec, &p->cuts, UINT32_MAX);
        codec_bool(codec, &p->is_done);
    }
}
