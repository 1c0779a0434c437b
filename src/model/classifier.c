#include "model/classifier.h"

#include <string.h>

scast_status learner_fit(struct learner *out, struct arena *arena, const struct matrix *x,
                         const struct labels *labels, const struct train_options *options,
                         scast_error *err)
{
    out->algorithm = options->algorithm;
    if (options->algorithm == ALGORITHM_GB)
        return boost_fit(&out->boost, arena, x, labels, options->trees, options->threads, err);
    if (options->algorithm == ALGORITHM_KNN)
        return knn_fit(&out->knn, arena, x, labels, options->neighbours, err);
    return forest_fit_classes(&out->forest, arena, x, labels, train_forest_options(options), err);
}

void learner_predict(const struct learner *learner, const float *x, double *probabilities)
{
    if (learner->algorithm == ALGORITHM_GB)
        boost_predict(&learner->boost, x, probabilities);
    else if (learner->algorithm == ALGORITHM_KNN)
        knn_predict(&learner->knn, x, probabilities);
    else
        forest_predict(&learner->forest, x, probabilities);
}

/* Where a layout is, or belongs, among the classes. */
static uint32_t class_of(const struct classifier *classifier, struct striping striping)
{
    uint32_t at = 0;
    while (at < classifier->class_count &&
           striping_compare(&classifier->classes[at], &striping) < 0)
        at++;
    return at;
}

static scast_status add_class(struct classifier *classifier, struct striping striping,
                              scast_error *err)
{
    size_t at = class_of(classifier, striping);
    struct striping *place = classifier->classes + at;
    if (at < classifier->class_count && striping_compare(place, &striping) == 0)
        return SCAST_OK;
    if (classifier->class_count == MAX_CLASSES)
        return FAIL(
            err, SCAST_ELIMIT,
            "the best layouts make more than the limit of %d classes; use --algorithm curve",
            MAX_CLASSES);
    memmove(place + 1, place, (classifier->class_count++ - at) * sizeof *place);
    *place = striping;
    return SCAST_OK;
}

scast_status classifier_fit(struct classifier *out, struct arena *arena, struct arena *scratch,
                            const struct curve_set *set, const struct encoder *encoder,
                            const struct train_options *options, scast_error *err)
{
    struct matrix x = matrix_new(scratch, set->count, encoder->count);
    struct striping *best = ARENA_NEW(scratch, struct striping, set->count);
    struct labels labels = {.of_row = ARENA_NEW(scratch, uint32_t, set->count)};
    TRY_MEMORY(!scratch->failed, err);
    x.rows = out->class_count = 0;
    for (const struct curve *curve = set->curves; curve < set->curves + set->count; curve++) {
        if (!curve_is_sweep(curve))
            continue; /* a single count cannot show which is best */
        encode_pattern(matrix_row(&x, x.rows), encoder, &curve->pattern);
        best[x.rows] = curve_best(curve, options->tolerance)->striping;
        TRY(add_class(out, best[x.rows++], err));
    }
    if (x.rows == 0)
        return FAIL(err, SCAST_EINPUT,
                    "no pattern was measured at two counts, so none has a best count for %s to "
                    "learn; use --algorithm curve",
                    algorithm_name(options->algorithm));
    labels.classes = out->class_count;
    for (size_t row = 0; row < x.rows; row++)
        labels.of_row[row] = class_of(out, best[row]);
    return learner_fit(&out->learner, arena, &x, &labels, options, err);
}

void classifier_codec(struct codec *codec, struct classifier *classifier, enum algorithm algorithm,
                      size_t columns)
{
    codec_size(codec, &classifier->class_count, MAX_CLASSES);
    size_t classes = classifier->class_count;
    codec_require(codec, classes > 0);
    for (size_t k = 0; k < classes; k++)
        striping_codec(codec, &classifier->classes[k]);
    struct learner *learner = &classifier->learner;
    learner->algorithm = algorithm;
    if (algorithm == ALGORITHM_GB)
        boost_codec(codec, &learner->boost, columns, classes);
    else if (algorithm == ALGORITHM_KNN)
        knn_codec(codec, &learner->knn, columns, classes);
    else
        forest_codec(codec, &learner->forest, columns, classes);
}
