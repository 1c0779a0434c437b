/* The paper's four models, which learn the count of Definition 1 as a class. */
#pragma once

#include "learn/boost.h"
#include "learn/forest.h"
#include "learn/neighbours.h"
#include "model/encoder.h"
#include "model/training.h"

/* A trained classifier of any of the four algorithms. */
struct learner {
    enum algorithm algorithm;
    union {
        struct forest forest;
        struct boost boost;
        struct knn knn;
    };
};

scast_status learner_fit(struct learner *out, struct arena *arena, const struct matrix *x,
                         const struct labels *labels, const struct train_options *options,
                         scast_error *err);
void learner_predict(const struct learner *learner, const float *x, double *probabilities);

struct classifier {
    size_t class_count;
    struct striping classes[MAX_CLASSES]; /* in the order of striping_compare */
    struct learner learner;
};

scast_status classifier_fit(struct classifier *out, struct arena *arena, struct arena *scratch,
                            const struct curve_set *set, const struct encoder *encoder,
                            const struct train_options *options, scast_error *err);

void classifier_codec(struct codec *codec, struct classifier *classifier, enum algorithm algorithm,
                      size_t columns);
