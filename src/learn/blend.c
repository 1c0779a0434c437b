#include "learn/blend.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "base/stats.h"
#include "learn/complete.h"

enum { MAX_PRINCIPAL_COMPONENTS = 12, MAX_SCORES = 1 + MAX_PRINCIPAL_COMPONENTS };

/* The processes predict scores: the level, then the shape's components. Process p starts at p. */
static size_t process_outputs(const struct blend *blend, size_t process)
{
    size_t scores = 1 + blend->shapes.components;
    if (process >= scores)
        return 0;
    return process + 1 < BLEND_PROCESSES ? 1 : scores - process;
}

/* Turns scores into the form of the forest's outputs: the shape, then the level. */
static void unpack_scores(const struct blend *blend, const double *scores, double *parts)
{
    pca_restore(&blend->shapes, scores + 1, parts);
    parts[blend->width] = scores[0];
}

static void combine(const struct blend *blend, const double *by_forest, const double *scores,
                    double *y)
{
    size_t width = blend->width;
    double parts[MAX_WIDTH + 1];
    unpack_scores(blend, scores, parts);
    for (size_t k = 0; k <= width && !isnan(by_forest[0]); k++)
        parts[k] += (by_forest[k] - parts[k]) *
                    (k < width ? blend->forest_share_of_shape : blend->forest_share_of_level);
    for (size_t k = 0; k < width; k++)
        y[k] = parts[k] + parts[width];
}

struct blend_training {
    struct blend *blend;
    const struct matrix *x;
    struct matrix parts; /* rows × (width + 1) */
    uint64_t seed;
    double *scores, *held_out_scores; /* rows × MAX_SCORES */
    double *held_out_parts, *trial_parts;
    struct arena kept[BLEND_PROCESSES], kept_forest;
};

static scast_status fit_process(void *context, size_t process, size_t worker, scast_error *err)
{
    (void)worker;
    struct blend_training *b = context;
    struct gp_targets targets = {.outputs = process_outputs(b->blend, process),
                                 .stride = MAX_SCORES,
                                 .y = b->scores + process,
                                 .held_out = b->held_out_scores + process};
    if (targets.outputs == 0)
        return SCAST_OK;
    return gp_fit(&b->blend->processes[process], &b->kept[process], b->x, targets, b->seed, err);
}

static void set_shares(const struct blend_training *b)
{
    struct blend *blend = b->blend;
    size_t width = blend->width;
    double forest_error[2] = {1e-12, 1e-12}; /* of the shape, of the level */
    double process_error[2] = {1e-12, 1e-12};
    for (size_t row = 0; row < b->x->rows; row++) {
        const double *by_forest = b->held_out_parts + row * (width + 1);
        double by_process[MAX_WIDTH + 1];
        unpack_scores(blend, b->held_out_scores + row * MAX_SCORES, by_process);
        for (size_t k = 0; k <= width && !isnan(by_forest[0]); k++) {
            double truth = (double)matrix_row(&b->parts, row)[k];
            forest_error[k == width] += (by_forest[k] - truth) * (by_forest[k] - truth);
            process_error[k == width] += (by_process[k] - truth) * (by_process[k] - truth);
        }
    }
    blend->forest_share_of_shape = process_error[0] / (process_error[0] + forest_error[0]);
    blend->forest_share_of_level = process_error[1] / (process_error[1] + forest_error[1]);
}

static double shape_error(const struct blend_training *b, const double *held_out_parts)
{
    size_t width = b->blend->width;
    double error = 0;
    for (size_t row = 0; row < b->x->rows; row++)
        for (size_t k = 0; k < width; k++) {
            double miss =
                held_out_parts[row * (width + 1) + k] - (double)matrix_row(&b->parts, row)[k];
            error += isnan(miss) ? 0 : miss * miss;
        }
    return error;
}

/* Trees that are grown in full follow the noise of single rows. This keeps the forest with the
 * largest leaves whose held-out error is about the least. */
static scast_status fit_forest(struct blend_training *b, struct forest_options options,
                               scast_error *err)
{
    static const size_t SIZES[] = {1, 2, 3, 5};
    size_t max_leaf = size_max(size_min(options.min_leaf, b->x->rows / 5), 1);
    double min_error = HUGE_VAL;
    for (size_t i = 0; i < COUNT_OF(SIZES) && SIZES[i] <= max_leaf; i++) {
        struct arena arena = {0};
        struct forest forest;
        options.min_leaf = SIZES[i];
        scast_status status = forest_fit_values(&forest, &arena, b->x, &b->parts, b->blend->width,
                                                b->trial_parts, options, err);
        double error = shape_error(b, b->trial_parts);
        min_error = smaller(min_error, error);
        if (status == SCAST_OK && (i == 0 || error <= 1.1 * min_error)) {
            arena_free(&b->kept_forest);
            arena_adopt(&b->kept_forest, &arena);
            b->blend->forest = forest;
            memcpy(b->held_out_parts, b->trial_parts,
                   b->x->rows * b->parts.columns * sizeof *b->trial_parts);
        }
        arena_free(&arena);
        TRY(status);
    }
    return SCAST_OK;
}

static scast_status fit(struct blend_training *b, struct arena *arena, const double *y,
                        double *held_out, struct forest_options options, scast_error *err)
{
    struct blend *blend = b->blend;
    size_t rows = b->x->rows;
    size_t width = blend->width;
    for (size_t row = 0; row < rows; row++) {
        double level = mean_of(y + row * width, width);
        for (size_t k = 0; k < width; k++)
            matrix_row(&b->parts, row)[k] = (float)(y[row * width + k] - level);
        matrix_row(&b->parts, row)[width] = (float)level;
        b->scores[row * MAX_SCORES] = level;
    }
    TRY(fit_forest(b, options, err));
    TRY(pca_fit(&blend->shapes, arena, &b->parts, width, MAX_PRINCIPAL_COMPONENTS, err));
    for (size_t row = 0; row < rows; row++)
        pca_project(&blend->shapes, matrix_row(&b->parts, row), b->scores + row * MAX_SCORES + 1);
    TRY(parallel_for(BLEND_PROCESSES, options.threads, fit_process, b, err));

    set_shares(b);
    for (size_t row = 0; row < rows; row++)
        combine(blend, b->held_out_parts + row * (width + 1), b->held_out_scores + row * MAX_SCORES,
                held_out + row * width);
    return SCAST_OK;
}

scast_status blend_fit(struct blend *out, struct arena *arena, const struct matrix *x,
                       const double *y, size_t width, double *held_out,
                       struct forest_options options, scast_error *err)
{
    *out = (struct blend){.width = width};
    struct arena scratch = {0};
    struct blend_training b = {
        .blend = out,
        .x = x,
        .parts = matrix_new(&scratch, x->rows, width + 1),
        .seed = options.seed,
        .scores = ARENA_NEW(&scratch, double, (x->rows * MAX_SCORES)),
        .held_out_scores = ARENA_NEW(&scratch, double, (x->rows * MAX_SCORES)),
        .held_out_parts = ARENA_NEW(&scratch, double, (x->rows * (width + 1))),
        .trial_parts = ARENA_NEW(&scratch, double, (x->rows * (width + 1))),
    };
    scast_status status =
        scratch.failed ? FAIL_MEMORY(err) : fit(&b, arena, y, held_out, options, err);
    for (size_t p = 0; p < BLEND_PROCESSES; p++)
        arena_adopt(arena, &b.kept[p]);
    arena_adopt(arena, &b.kept_forest);
    arena_free(&scratch);
    return status;
}

void blend_predict(const struct blend *blend, const float *x, double *y)
{
    double by_forest[MAX_WIDTH + 1];
    double scores[MAX_SCORES] = {0};
    forest_predict(&blend->forest, x, by_forest);
    for (size_t p = 0; p < BLEND_PROCESSES && process_outputs(blend, p) > 0; p++)
        gp_predict(&blend->processes[p], x, scores + p);
    combine(blend, by_forest, scores, y);
}

void blend_codec(struct codec *codec, struct blend *blend, size_t columns, size_t width)
{
    blend->width = width;
    codec_double(codec, &blend->forest_share_of_shape);
    codec_double(codec, &blend->forest_share_of_level);
    forest_codec(codec, &blend->forest, columns, width + 1);
    pca_codec(codec, &blend->shapes, width);
    if (!codec_require(codec, blend->shapes.components <= MAX_PRINCIPAL_COMPONENTS))
        return;
    for (size_t p = 0; p < BLEND_PROCESSES && process_outputs(blend, p) > 0; p++)
        gp_codec(codec, &blend->processes[p], columns, process_outputs(blend, p));
}
