#include "forecast/simple_models.h"

#include <string.h>

#include "base/random.h"
#include "forecast/playback.h"
#include "learn/linalg.h"

/* The trees' inputs are the job's settings, and then these. */
enum {
    INPUT_OTHERS = JOB_SETTINGS,
    INPUT_OTHER_NODES,
    INPUT_OTHER_PROCS,
    INPUT_OTHER_STRIPES,
    INPUT_OTHER_OPERATION,
    INPUT_OTHER_API,
    INPUT_OTHER_REQSIZE,
    INPUT_OTHER_STRIPE_SIZE,
    INPUT_NODE_SHARE,
    INPUT_RIVALS, /* on its busiest target */
    INPUT_AMPLIFICATION,
    INPUT_PLACEMENT, /* what its targets gain it over an even spread */
    INPUT_HAS_TARGETS,
    INPUT_BACKBONE,
    OTHERS_SUMS = INPUT_NODE_SHARE - INPUT_OTHERS
};
_Static_assert(INPUT_BACKBONE + 1 == TREE_INPUTS, "the number of the trees' inputs");

/* A leaf holds the mean and the mean square of its logarithms. */
enum { LEAF_MEAN, LEAF_SQUARE, LEAF_VALUES };
enum { MAX_FOREST_TREES = 128, MIN_STRETCHES = 1500, MAX_STRETCHES = 20000 };

static const float UNKNOWN = -1;

/* Coarse, so that one more job among hundreds seldom sends all of them through the trees again. */
static float rounded(double value)
{
    return isfinite(value) ? (float)(rint(value * 64) / 64) : UNKNOWN;
}

static void set_own_inputs(float *inputs, const struct running_job *job)
{
    for (enum job_setting s = 0; s < JOB_SETTINGS; s++)
        inputs[s] = rounded(s == JOB_OPERATION || s == JOB_API ? job->io.setting[s]
                                                               : log(job->io.setting[s]));
    inputs[INPUT_AMPLIFICATION] = rounded(log(job->footprint.amplification));
    inputs[INPUT_HAS_TARGETS] = job->io.target_count > 0 ? 1.0F : 0.0F;
}

/* What a job adds to the sums by which the others see it. */
static void terms_of(double terms[OTHERS_SUMS], const struct running_job *job)
{
    const float *own = job->experts.inputs;
    const double values[OTHERS_SUMS] = {1,
                                        job_nodes(job),
                                        fmax(job->io.setting[JOB_PROCS], 1),
                                        job->footprint.targets,
                                        (double)own[JOB_OPERATION],
                                        (double)own[JOB_API],
                                        (double)own[JOB_REQSIZE],
                                        (double)own[JOB_STRIPE_SIZE]};
    for (size_t i = 0; i < OTHERS_SUMS; i++)
        terms[i] = job->rivalry * values[i];
}

static void sum_jobs(double sums[OTHERS_SUMS], const struct job_set *job_set)
{
    memset(sums, 0, OTHERS_SUMS * sizeof *sums);
    for (size_t j = 0; j < job_set->active; j++) {
        struct running_job *job = job_set_at(job_set, j);
        double terms[OTHERS_SUMS];
        if (!job->experts.has_simple)
            set_own_inputs(job->experts.inputs, job);
        terms_of(terms, job);
        for (size_t i = 0; i < OTHERS_SUMS; i++)
            sums[i] += terms[i];
    }
}

/* Returns whether the inputs differ from those of the job's last step. */
static bool update_inputs(struct running_job *job, const double sums[OTHERS_SUMS])
{
    float *inputs = job->experts.inputs;
    float before[TREE_INPUTS];
    double others[OTHERS_SUMS];
    memcpy(before, inputs, sizeof before);
    terms_of(others, job);
    for (size_t i = 0; i < OTHERS_SUMS; i++) {
        others[i] = sums[i] - others[i];
        inputs[INPUT_OTHERS + i] = INPUT_OTHERS + i < INPUT_OTHER_OPERATION
                                       ? rounded((double)logf(1 + (float)others[i]))
                                   : others[0] > 1e-6 ? rounded(others[i] / others[0])
                                                      : UNKNOWN;
    }
    const struct expectation *e = &job->expected[PLACEMENT_ACTUAL];
    inputs[INPUT_NODE_SHARE] =
        rounded(log(1 + others[INPUT_OTHER_NODES - INPUT_OTHERS] / job_nodes(job)));
    inputs[INPUT_RIVALS] = rounded(log(1 + e->most));
    inputs[INPUT_PLACEMENT] = rounded(log(e->rates[0] / job->expected[PLACEMENT_UNIFORM].rates[0]));
    bool differs = !job->experts.has_simple;
    for (size_t i = 0; i < TREE_INPUTS; i++)
        differs |= before[i] != inputs[i];
    job->experts.has_simple = true;
    return differs;
}

struct stretch_search {
    struct stretches *found;
    const struct samples *samples;
    const struct job_set *job_set;
    double sums[OTHERS_SUMS];
    size_t capacity, seen;
    size_t *place_of; /* of each job's present stretch; SIZE_MAX until that has a sample */
    struct random random;
};

static scast_status sum_step(void *context, scast_error *err)
{
    (void)err;
    struct stretch_search *s = context;
    sum_jobs(s->sums, s->job_set);
    return SCAST_OK;
}

/* Keeps stretches by reservoir sampling. */
static void add_sample(void *context, const struct job_set *job_set,
                       const struct running_job *running, size_t point)
{
    struct stretch_search *s = context;
    struct running_job *job = &job_set->jobs[running - job_set->jobs];
    size_t *place = &s->place_of[job->tag];
    if (update_inputs(job, s->sums))
        *place = SIZE_MAX;
    if (!is_scorable(s->samples, point))
        return;
    if (*place == SIZE_MAX) {
        *place = s->seen < s->capacity ? s->seen : random_below(&s->random, s->seen + 1);
        s->found->count = size_min(++s->seen, s->capacity);
        if (*place < s->capacity) {
            s->found->list[*place] = (struct stretch){.job = job->tag};
            memcpy(s->found->list[*place].setting, job->io.setting, sizeof job->io.setting);
            memcpy(s->found->list[*place].inputs, job->experts.inputs, sizeof job->experts.inputs);
        }
    }
    if (*place >= s->capacity || s->found->list[*place].job != job->tag)
        return;
    struct stretch *stretch = &s->found->list[*place];
    double value = log((double)s->samples->mib_s[point]);
    double deviation = value - stretch->mean;
    stretch->mean += deviation / (double)++stretch->samples;
    stretch->squares += deviation * (value - stretch->mean);
}

scast_status stretches_find(struct stretches *out, struct arena *arena,
                            const struct samples *samples, struct forecast_scale scale,
                            const struct habits *habits, bool has_targets, uint64_t seed,
                            scast_error *err)
{
    const struct trace *trace = samples->timeline.trace;
    struct job_set job_set = job_set_new(scale, 0);
    job_set.habits = habits;
    struct stretch_search search = {
        .found = out,
        .samples = samples,
        .job_set = &job_set,
        .capacity = size_min(size_max(2 * trace->job_count, MIN_STRETCHES), MAX_STRETCHES),
        .place_of = ARENA_NEW(arena, size_t, trace->job_count),
        .random = random_stream(seed, TREE_INPUTS)};
    *out = (struct stretches){.trace = trace,
                              .list = ARENA_NEW(arena, struct stretch, search.capacity),
                              .targets = scale.targets};
    TRY_MEMORY(!arena->failed, err);
    struct playback playback = {.timeline = &samples->timeline,
                                .on_step = sum_step,
                                .on_point = add_sample,
                                .context = &search};
    for (; playback.knows <= (has_targets ? KNOWS_TARGETS : 0U); playback.knows++)
        for (size_t e = 0; e < trace->experiment_count; e++)
            TRY(playback_run(&playback, &job_set, &trace->experiments[e], err));
    return SCAST_OK;
}

static struct pattern pattern_of(const double *setting)
{
    struct pattern pattern = pattern_unknown();
    pattern.value[FEATURE_NODES] = setting[JOB_NODES];
    pattern.value[FEATURE_PROCS] = setting[JOB_PROCS];
    pattern.value[FEATURE_REQSIZE] = setting[JOB_REQSIZE];
    pattern.value[FEATURE_OPERATION] = setting[JOB_OPERATION];
    return pattern;
}

static uint32_t stripes_of(const double *setting)
{
    return (uint32_t)smaller(larger(setting[JOB_STRIPE_COUNT], 1), MAX_COUNT);
}

static double alone_of(const struct backbone *backbone, const double *setting)
{
    struct backbone_curves curves;
    struct pattern pattern = pattern_of(setting);
    backbone_curves_of(&curves, backbone, false, &pattern, RESOURCE_TARGETS, 0);
    return backbone_at(&curves, stripes_of(setting));
}

static void sharing_terms(double terms[SHARING_TERMS], const float *inputs)
{
    terms[0] = 1;
    terms[1] = (double)inputs[INPUT_RIVALS];
    terms[2] = (double)inputs[INPUT_NODE_SHARE];
    terms[3] = (double)inputs[INPUT_AMPLIFICATION];
    terms[4] = (double)inputs[INPUT_PLACEMENT];
}

static double sharing_at(const struct simple_models *models, const float *inputs)
{
    double terms[SHARING_TERMS];
    sharing_terms(terms, inputs);
    return dot(terms, models->sharing, SHARING_TERMS);
}

/* Fits the backbone to what the jobs would have got alone, by the present terms of sharing. */
static scast_status fit_backbone(struct simple_models *out, struct arena *scratch,
                                 const struct stretches *all, uint64_t seed, scast_error *err)
{
    enum { MAX_CURVES = 128 };
    struct platform *platform = ARENA_NEW(scratch, struct platform, 1);
    struct curve_point *points = ARENA_NEW(scratch, struct curve_point, MAX_CURVES);
    struct curve_set set = {.platform = platform,
                            .curves = ARENA_NEW(scratch, struct curve, MAX_CURVES),
                            .count = size_min(all->count, MAX_CURVES)};
    TRY_MEMORY(!scratch->failed, err);
    platform->resource = RESOURCE_TARGETS;
    for (size_t i = 0; i < set.count; i++) {
        const struct stretch *s = &all->list[i * all->count / set.count];
        points[i].striping.count = stripes_of(s->setting);
        points[i].mib_s = exp(s->mean - sharing_at(out, s->inputs));
        set.curves[i] =
            (struct curve){.pattern = pattern_of(s->setting), .points = &points[i], .length = 1};
    }
    return backbone_fit(&out->backbone, scratch, &set, (uint32_t)all->targets, seed, err);
}

/* Least squares, drawn a little towards the present terms. */
static void fit_sharing(struct simple_models *out, const struct stretches *all)
{
    enum { N = SHARING_TERMS };
    double products[N * N] = {0};
    double change[N] = {0};
    for (const struct stretch *s = all->list; s < all->list + all->count; s++) {
        double terms[N];
        sharing_terms(terms, s->inputs);
        double error = s->mean - alone_of(&out->backbone, s->setting) - sharing_at(out, s->inputs);
        for (size_t i = 0; i < N; i++) {
            change[i] += terms[i] * error;
            for (size_t j = 0; j < N; j++)
                products[i * N + j] += terms[i] * terms[j];
        }
    }
    for (size_t i = 0; i < N; i++)
        products[i * N + i] += 0.5;
    if (!cholesky(products, N))
        return;
    cholesky_solve(products, change, N);
    for (size_t i = 0; i < N; i++)
        out->sharing[i] += change[i];
}

/* The first forest predicts the bandwidth itself, and the second what the backbone misses. */
static double forest_origin(size_t forest, const float *inputs)
{
    return forest == 0 ? 0 : (double)inputs[INPUT_BACKBONE];
}

static scast_status fit_models(struct simple_models *out, struct arena *arena,
                               struct arena *scratch, const struct stretches *all,
                               struct forest_options options, scast_error *err)
{
    *out = (struct simple_models){.is_fitted = true, .sharing = {0, -0.3, -0.3, -1, 1}};
    for (int round = 0; round < 2; round++) {
        TRY(fit_backbone(out, scratch, all, options.seed, err));
        fit_sharing(out, all);
    }
    struct matrix x = matrix_new(scratch, all->count, TREE_INPUTS);
    struct matrix y = matrix_new(scratch, all->count, LEAF_VALUES);
    TRY_MEMORY(!scratch->failed, err);
    for (size_t i = 0; i < all->count; i++) {
        const struct stretch *s = &all->list[i];
        memcpy(matrix_row(&x, i), s->inputs, sizeof s->inputs);
        matrix_row(&x, i)[INPUT_BACKBONE] =
            (float)(alone_of(&out->backbone, s->setting) + sharing_at(out, s->inputs));
    }
    options.kind = EXTRA_TREES;
    options.trees = size_min(options.trees, MAX_FOREST_TREES);
    for (size_t f = 0; f < FORESTS; f++) {
        for (size_t i = 0; i < all->count; i++) {
            const struct stretch *s = &all->list[i];
            double mean = s->mean - forest_origin(f, matrix_row(&x, i));
            matrix_row(&y, i)[LEAF_MEAN] = (float)mean;
            matrix_row(&y, i)[LEAF_SQUARE] = (float)(mean * mean + s->squares / (double)s->samples);
        }
        options.min_leaf = f == 0 ? 0 : 3;
        TRY(forest_fit_values(&out->forests[f], arena, &x, &y, 1, NULL, options, err));
        options.seed++;
    }
    return SCAST_OK;
}

scast_status simple_models_fit(struct simple_models *out, struct arena *arena,
                               const struct stretches *stretches, struct forest_options options,
                               scast_error *err)
{
    struct arena scratch = {0};
    scast_status status = fit_models(out, arena, &scratch, stretches, options, err);
    arena_free(&scratch);
    return status;
}

/* The least relative error lies at the median of the leaves' values, each weighted by its inverse.
 * This is a smooth form of it (Huber's), by iterated means. A leaf stands for two values, one
 * standard deviation to either side of its mean. */
static double least_relative_error(const struct forest *forest, const float *inputs)
{
    static const float KINK = 0.1F;
    const float *leaves[MAX_FOREST_TREES];
    float values[2 * MAX_FOREST_TREES];
    float weights[2 * MAX_FOREST_TREES];
    forest_leaves(forest, inputs, leaves);
    size_t count = 2 * forest->tree_count;
    float centre = 0;
    for (size_t t = 0; t < forest->tree_count; t++) {
        float mean = leaves[t][LEAF_MEAN];
        float variance = leaves[t][LEAF_SQUARE] - mean * mean;
        float deviation = variance > 0 ? sqrtf(variance) : 0;
        values[2 * t] = mean - deviation;
        values[2 * t + 1] = mean + deviation;
        centre += mean / (float)forest->tree_count;
    }
    for (size_t i = 0; i < count; i++)
        weights[i] = expf((float)larger(smaller((double)(centre - values[i]), 1.5), -10));
    for (int round = 0; round < 6; round++) {
        float sum = 0;
        float total = 1e-30F;
        for (size_t i = 0; i < count; i++) {
            float distance = fabsf(values[i] - centre);
            float weight = weights[i] / (distance > KINK ? distance : KINK);
            sum += weight * values[i];
            total += weight;
        }
        centre = sum / total;
    }
    return (double)centre;
}

/* Among jobs that pause, the inputs change in every step. So that a step stays quick, those
 * that are all but sure to be idle go through the trees in turns where there are many jobs. */
static bool is_due(const struct job_set *job_set, size_t index)
{
    enum { JOBS_IN_TURN = 128 };
    static const double IDLE_CHANCE = 0.05;
    const struct running_job *job = job_set_at(job_set, index);
    size_t turns = 1 + job_set->active / JOBS_IN_TURN;
    return !job->experts.has_simple || job->rivalry >= IDLE_CHANCE * job->presence ||
           (job->slot + (size_t)job_set->step) % turns == 0;
}

void simple_models_forecast(const struct simple_models *models, const struct job_set *job_set,
                            size_t first)
{
    double sums[OTHERS_SUMS];
    sum_jobs(sums, job_set);
    for (size_t j = first; j < job_set->active; j++) {
        struct running_job *job = job_set_at(job_set, j);
        struct job_experts *e = &job->experts;
        if (!models->is_fitted) {
            e->simple[EXPERT_BACKBONE] = e->simple[EXPERT_TREES] = NAN;
            e->simple[EXPERT_BACKBONE_TREES] = NAN;
            e->has_simple = true;
            continue;
        }
        if (!e->has_simple)
            e->alone = alone_of(&models->backbone, job->io.setting);
        if (!is_due(job_set, j) || !update_inputs(job, sums))
            continue;
        e->simple[EXPERT_BACKBONE] = e->inputs[INPUT_BACKBONE] =
            (float)(e->alone + sharing_at(models, e->inputs));
        for (size_t f = 0; f < FORESTS; f++)
            e->simple[EXPERT_TREES + f] =
                (float)(forest_origin(f, e->inputs) +
                        least_relative_error(&models->forests[f], e->inputs));
    }
}

void simple_models_codec(struct codec *codec, struct simple_models *models)
{
    codec_bool(codec, &models->is_fitted);
    if (!models->is_fitted)
        return;
    backbone_codec(codec, &models->backbone);
    for (size_t i = 0; i < SHARING_TERMS; i++)
        codec_double(codec, &models->sharing[i]);
    for (struct forest *f = models->forests; f < models->forests + FORESTS; f++) {
        forest_codec(codec, f, TREE_INPUTS, LEAF_VALUES);
        codec_require(codec, f->tree_count <= MAX_FOREST_TREES);
    }
}
