#include "model/training.h"

#include "data/curve.h"

static const char *const NAMES[ALGORITHM_COUNT] = {"curve", "rf", "et", "gb", "knn"};

struct train_options train_defaults(void)
{
    return (struct train_options){
        .tolerance = DEFAULT_TOLERANCE, .trees = 100, .neighbours = 5, .threads = 1, .seed = 1};
}

struct forest_options train_forest_options(const struct train_options *options)
{
    enum forest_kind kind = options->algorithm == ALGORITHM_RF ? RANDOM_FOREST : EXTRA_TREES;
    return (struct forest_options){.kind = kind,
                                   .trees = options->trees,
                                   .threads = options->threads,
                                   .seed = options->seed,
                                   .needs_importances = options->needs_importances};
}

const char *algorithm_name(enum algorithm algorithm)
{
    return NAMES[algorithm];
}

bool algorithm_parse(enum algorithm *out, const char *name)
{
    for (size_t i = 0; i < ALGORITHM_COUNT; i++)
        if (text_same_but_for_case(name, NAMES[i])) {
            *out = (enum algorithm)i;
            return true;
        }
    return false;
}
