/* What to train, and how. */
#pragma once

#include "learn/forest.h"

/* Models store these numbers. */
enum algorithm {
    ALGORITHM_CURVE,
    ALGORITHM_RF,
    ALGORITHM_ET,
    ALGORITHM_GB,
    ALGORITHM_KNN,
    ALGORITHM_COUNT
};

struct train_options {
    enum algorithm algorithm;
    double tolerance;
    size_t trees; /* for boosting, rounds */
    size_t neighbours;
    size_t threads; /* changes no result */
    uint64_t seed;
    bool needs_importances; /* of a classifying forest */
};

/* The defaults of scikit-learn and XGBoost, which the paper used, on one thread. */
struct train_options train_defaults(void);

struct forest_options train_forest_options(const struct train_options *options);

const char *algorithm_name(enum algorithm algorithm);
bool algorithm_parse(enum algorithm *out, const char *name);
