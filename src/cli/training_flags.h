/* The options that say how models are trained and judged. */
#pragma once

#include "cli/command.h"
#include "model/model.h"

struct training_flags {
    struct train_options training;
    bool wanted[ALGORITHM_COUNT]; /* none, if --algorithm was not given */
    size_t folds;
};

/* Fills a struct training_flags. */
extern const struct option_row TRAINING_OPTIONS[];
#define OPTIONS_FOR_TRAINING(at)                                                                   \
    {                                                                                              \
        .title = "Options", .rows = TRAINING_OPTIONS, .offset = (at)                               \
    }

/* For a struct training_flags. With a `max` above 1 it takes a list. */
option_parser option_algorithms;

/* The options, with the context's seed and threads. */
struct train_options training_in(const struct context *context, struct train_options options);

/* Fits a model to the operands' runs, records where it came from, and scores it on held-out
 * patterns. The caller frees it in any case. */
scast_status fit_calibration(struct model **out, struct context *context,
                             const struct measurements *runs, const struct curve_set *curves,
                             const struct train_options *training, size_t folds, scast_error *err);
