#include "model/training.h"

#include "data/curve.h"

static const char *const NAMES[ALGORITHM_COUNT] = {"curve", "rf", "et", "gb", "knn"};

struct train_options train_defaults(void)
{
    return (struct train_options){
        .tolerance = DEFAULT_TOLERANCE, .trees = 100, .neighbours = 5, .threads = 1, .seed = 1};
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
