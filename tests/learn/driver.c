/* Runs one learner on raw matrices, so that Python can set it beside scikit-learn and XGBoost.
 *
 *   learner-driver METHOD COLUMNS TREES THREADS SEED TRAIN TARGETS TEST OUT
 *
 * Files hold float32, row after row; TARGETS has one value a row. OUT gets the outputs for each row
 * of TEST. Prints the seconds that fitting took, then anything that the method chose.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/units.h"
#include "learn/gp.h"
#include "model/classifier.h"

struct problem {
    struct arena arena;
    struct matrix train, targets, test, out;
    struct train_options options;
};

static scast_status load(struct matrix *out, struct arena *arena, const char *path, size_t columns,
                         scast_error *err)
{
    struct content file;
    TRY(file_read(&file, path, SIZE_MAX / 2, NULL, err));
    *out = (struct matrix){file.size / sizeof(float) / columns, columns,
                           arena_copy(arena, file.bytes, file.size, 1)};
    free(file.bytes);
    return out->values ? SCAST_OK : FAIL_MEMORY(err);
}

static scast_status make_output(struct problem *p, size_t columns, scast_error *err)
{
    p->out = matrix_new(&p->arena, p->test.rows, columns);
    return p->arena.failed ? FAIL_MEMORY(err) : SCAST_OK;
}

static scast_status classify(struct problem *p, scast_error *err)
{
    struct labels labels = {0, ARENA_NEW(&p->arena, uint32_t, p->train.rows)};
    if (!labels.of_row)
        return FAIL_MEMORY(err);
    for (size_t row = 0; row < p->train.rows; row++) {
        labels.of_row[row] = (uint32_t)p->targets.values[row];
        labels.classes = size_max(labels.classes, labels.of_row[row] + 1);
    }
    struct learner learner;
    double start = clock_steady();
    TRY(learner_fit(&learner, &p->arena, &p->train, &labels, &p->options, err));
    printf("%.9f", clock_steady() - start);
    if (learner.algorithm == ALGORITHM_RF || learner.algorithm == ALGORITHM_ET) {
        double importances[MAX_COLUMNS];
        struct learner measured;
        p->options.needs_importances = true;
        TRY(learner_fit(&measured, &p->arena, &p->train, &labels, &p->options, err));
        forest_importances(&measured.forest, p->train.columns, importances);
        for (size_t c = 0; c < p->train.columns; c++)
            printf(" %.17g", importances[c]);
    }
    printf("\n");
    TRY(make_output(p, labels.classes, err));
    for (size_t row = 0; row < p->test.rows; row++) {
        double probabilities[MAX_CLASSES];
        learner_predict(&learner, matrix_row(&p->test, row), probabilities);
        for (size_t k = 0; k < labels.classes; k++)
            matrix_row(&p->out, row)[k] = (float)probabilities[k];
    }
    return SCAST_OK;
}

static scast_status regress_by_trees(struct problem *p, scast_error *err)
{
    struct forest forest;
    struct forest_options options = train_forest_options(&p->options);
    double start = clock_steady();
    TRY(forest_fit_values(&forest, &p->arena, &p->train, &p->targets, 1, NULL, options, err));
    printf("%.9f\n", clock_steady() - start);
    TRY(make_output(p, 1, err));
    for (size_t row = 0; row < p->test.rows; row++) {
        double value;
        forest_predict(&forest, matrix_row(&p->test, row), &value);
        p->out.values[row] = (float)value;
    }
    return SCAST_OK;
}

static scast_status regress_by_process(struct problem *p, scast_error *err)
{
    double *y = ARENA_NEW(&p->arena, double, p->train.rows);
    double *held_out = ARENA_NEW(&p->arena, double, p->train.rows);
    TRY(make_output(p, 1, err));
    for (size_t row = 0; row < p->train.rows; row++)
        y[row] = (double)p->targets.values[row];
    struct gp gp;
    double start = clock_steady();
    TRY(gp_fit(&gp, &p->arena, &p->train,
               (struct gp_targets){.outputs = 1, .stride = 1, .y = y, .held_out = held_out},
               p->options.seed, err));
    printf("%.9f %.17g %.17g", clock_steady() - start, held_out[0], gp.noise);
    for (size_t c = 0; c < gp.columns; c++)
        printf(" %.17g", 1 / gp.inverse_lengths[c]);
    printf("\n");
    for (size_t row = 0; row < p->test.rows; row++) {
        double value;
        gp_predict(&gp, matrix_row(&p->test, row), &value);
        p->out.values[row] = (float)value;
    }
    return SCAST_OK;
}

static scast_status run(struct problem *p, char **words, scast_error *err)
{
    double numbers[4];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!whole_parse(&numbers[i], words[1 + i], 1, i == 0 ? MAX_COLUMNS : MAX_TREES))
            return FAIL(err, SCAST_EINVAL, "'%s' is out of range", words[1 + i]);
    p->options = train_defaults();
    p->options.trees = (size_t)numbers[1];
    p->options.threads = (size_t)numbers[2];
    p->options.seed = (uint64_t)numbers[3];
    TRY(load(&p->train, &p->arena, words[5], (size_t)numbers[0], err));
    TRY(load(&p->targets, &p->arena, words[6], 1, err));
    TRY(load(&p->test, &p->arena, words[7], (size_t)numbers[0], err));
    if (strcmp(words[0], "et-values") == 0)
        TRY(regress_by_trees(p, err));
    else if (strcmp(words[0], "gp") == 0)
        TRY(regress_by_process(p, err));
    else if (algorithm_parse(&p->options.algorithm, words[0]))
        TRY(classify(p, err));
    else
        return FAIL(err, SCAST_EINVAL, "'%s' is no method", words[0]);
    return file_replace(words[8], p->out.values, p->out.rows * p->out.columns * sizeof(float), err);
}

int main(int argc, char **argv)
{
    struct problem problem = {0};
    scast_error error = {SCAST_EINVAL, "expected nine arguments"};
    bool done = argc == 10 && run(&problem, argv + 1, &error) == SCAST_OK;
    if (!done)
        (void)fprintf(stderr, "learner-driver: %s\n", error.text);
    arena_free(&problem.arena);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
