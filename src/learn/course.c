#include "learn/course.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"

static const double RATE_CUT = 0.4;
static const double DIVERGED = 1e3; /* a loss is a share, or an error in values scaled to 1 */

scast_status course_start(struct course *course, struct arena *arena, scast_error *err)
{
    for (size_t i = 0; i < course->count; i++) {
        struct pupil *p = &course->pupils[i];
        network_lay_out(&p->network);
        size_t count = p->network.weight_count;
        p->weights = aligned_floats(arena, count);
        p->average = aligned_floats(arena, count);
        p->best = aligned_floats(arena, count);
        p->adam = (struct adam){count, aligned_floats(arena, count), aligned_floats(arena, count)};
        if (arena->failed)
            return FAIL_MEMORY(err);
        struct random random = random_stream(course->seed, i);
        network_initialize(p->weights, &p->network, &random);
        p->rate = course->syllabus.rate;
        p->best_loss = DIVERGED;
        p->epochs = p->stale = p->cuts = 0;
        p->is_done = false;
    }
    return SCAST_OK;
}

static size_t shard_size(const struct syllabus *syllabus)
{
    return (syllabus->batch + syllabus->shards - 1) / syllabus->shards;
}

bool desk_new(struct desk *out, struct arena *arena, const struct course *course,
              struct pupil *pupil, size_t threads)
{
    *out = (struct desk){course, pupil, size_min(threads, course->syllabus.shards)};
    size_t rows = shard_size(&course->syllabus) * course->lesson.most_steps;
    for (size_t s = 0; s < course->syllabus.shards; s++) {
        if (s < out->threads) /* a pass belongs to a thread, and the rest to a shard */
            pass_new(&out->shards[s].pass, arena, &pupil->network, rows, true);
        out->shards[s].gradient = aligned_floats(arena, pupil->network.weight_count);
    }
    return !arena->failed;
}

static scast_status learn_shard(void *context, size_t index, size_t worker, scast_error *err)
{
    (void)err;
    struct desk *desk = context;
    const struct lesson *lesson = &desk->course->lesson;
    struct shard *s = &desk->shards[index];
    struct pass *pass = &desk->shards[worker].pass;
    lesson->present(lesson->context, pass, s->examples, s->count, &s->random);
    const float *outputs = network_forward(pass, desk->pupil->weights, NULL, 0);
    s->terms = 0;
    s->loss = lesson->judge(lesson->context, pass, s->examples, s->count, outputs,
                            pass_by_outputs(pass), &s->terms);
    memset(s->gradient, 0, pass->network->weight_count * sizeof *s->gradient);
    network_backward(pass, desk->pupil->weights, s->gradient);
    return SCAST_OK;
}

static void update(struct pupil *p, const struct syllabus *syllabus, float *gradient, double terms)
{
    size_t count = p->network.weight_count;
    double scale = 1 / terms;
    if (syllabus->longest_gradient > 0) {
        float squares[KERNEL_WIDTH] = {0};
        for (size_t i = 0; i < count; i += KERNEL_WIDTH)
            for (size_t lane = 0; lane < KERNEL_WIDTH; lane++)
                squares[lane] += gradient[i + lane] * gradient[i + lane];
        double square = 0;
        for (size_t lane = 0; lane < KERNEL_WIDTH; lane++)
            square += (double)squares[lane];
        scale = fmin(scale, syllabus->longest_gradient / sqrt(square));
    }
    for (size_t i = 0; i < count; i++)
        gradient[i] *= (float)scale;
    adam_step(&p->adam, p->weights, gradient, p->rate, syllabus->decay);
    /* The average is short at first, so that it soon forgets the random start. */
    double steps = (double)p->adam.steps;
    float memory = (float)fmin(syllabus->memory, (steps - 1) / (steps + 8));
    for (size_t i = 0; i < count; i++)
        p->average[i] = p->weights[i] + memory * (p->average[i] - p->weights[i]);
}

double desk_learn(struct desk *desk, const uint32_t *examples, size_t count, struct random *random)
{
    size_t size = shard_size(&desk->course->syllabus);
    size_t shards = (count + size - 1) / size;
    for (size_t i = 0; i < shards; i++) {
        struct shard *s = &desk->shards[i];
        s->count = size_min(size, count - i * size);
        s->random = random_stream(random_bits(random), 0);
        memcpy(s->examples, examples + i * size, s->count * sizeof *examples);
    }
    (void)parallel_for(shards, desk->threads, learn_shard, desk, NULL); /* no step can fail */
    struct shard *sum = desk->shards;
    for (const struct shard *s = sum + 1; s < sum + shards; s++) {
        sum->loss += s->loss;
        sum->terms += s->terms;
        for (size_t i = 0; i < desk->pupil->network.weight_count; i++)
            sum->gradient[i] += s->gradient[i];
    }
    if (sum->terms > 0)
        update(desk->pupil, &desk->course->syllabus, sum->gradient, sum->terms);
    return sum->loss / fmax(sum->terms, 1);
}

static double held_out_loss(struct desk *desk)
{
    const struct lesson *lesson = &desk->course->lesson;
    const struct pupil *p = desk->pupil;
    struct shard *s = desk->shards;
    size_t size = shard_size(&desk->course->syllabus);
    size_t end = size_min(p->held_out_count, desk->course->syllabus.epoch_examples);
    double loss = 0;
    double terms = 0;
    for (size_t first = 0; first < end; first += size) {
        s->count = size_min(size, end - first);
        memcpy(s->examples, p->held_out + first, s->count * sizeof *s->examples);
        lesson->present(lesson->context, &s->pass, s->examples, s->count, NULL);
        const float *outputs = network_forward(&s->pass, p->average, NULL, 0);
        loss +=
            lesson->judge(lesson->context, &s->pass, s->examples, s->count, outputs, NULL, &terms);
    }
    return loss / fmax(terms, 1);
}

static void take_stock(struct pupil *p, const struct syllabus *syllabus, double loss)
{
    p->epochs++;
    p->stale++;
    if (loss < p->best_loss) {
        p->stale = loss < 0.999 * p->best_loss ? 0 : p->stale;
        p->best_loss = loss;
        memcpy(p->best, p->average, p->network.weight_count * sizeof *p->best);
    }
    if (p->stale >= syllabus->patience) {
        p->stale = 0;
        p->cuts++;
        p->rate *= RATE_CUT;
    }
    p->is_done = p->cuts > syllabus->most_cuts || p->epochs >= syllabus->most_epochs;
}

static scast_status run_epoch(const struct course *course, size_t index, struct arena *scratch,
                              scast_error *err)
{
    const struct syllabus *syllabus = &course->syllabus;
    struct pupil *p = &course->pupils[index];
    struct desk *desk = ARENA_NEW(scratch, struct desk, 1);
    uint32_t *order = ARENA_NEW(scratch, uint32_t, p->training_count);
    if (scratch->failed ||
        !desk_new(desk, scratch, course, p, size_max(course->threads / course->count, 1)))
        return FAIL_MEMORY(err);
    struct random random = random_stream(mix_bits(course->seed) + index, p->epochs);
    random_order(&random, order, p->training_count);
    size_t count = size_min(p->training_count, syllabus->epoch_examples);
    for (size_t i = 0; i < count; i++)
        order[i] = p->training[order[i]];
    double loss = 0;
    for (size_t first = 0; first < count && loss < DIVERGED; first += syllabus->batch)
        loss = desk_learn(desk, order + first, size_min(syllabus->batch, count - first), &random);
    loss = loss < DIVERGED ? held_out_loss(desk) : loss;
    if (!(loss < DIVERGED))
        return FAIL(err, SCAST_EINPUT,
                    "the loss diverged to %g in epoch %zu, as the learning rate of %g is too high "
                    "for these data",
                    fabs(loss), p->epochs + 1, p->rate);
    take_stock(p, syllabus, loss);
    return SCAST_OK;
}

static scast_status teach_pupil(void *context, size_t index, size_t worker, scast_error *err)
{
    (void)worker;
    const struct course *course = context;
    struct arena scratch = {0};
    scast_status status =
        course->pupils[index].is_done ? SCAST_OK : run_epoch(course, index, &scratch, err);
    arena_free(&scratch);
    return status;
}

scast_status course_epoch(struct course *course, scast_error *err)
{
    return parallel_for(course->count, course->threads, teach_pupil, course, err);
}

bool course_is_done(const struct course *course)
{
    for (size_t i = 0; i < course->count; i++)
        if (!course->pupils[i].is_done)
            return false;
    return true;
}

void course_codec(struct codec *codec, struct course *course)
{
    for (struct pupil *p = course->pupils; p < course->pupils + course->count; p++) {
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
