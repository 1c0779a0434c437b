/* From a pattern to the numbers that learners take: each from 0 to 1 over the training patterns. */
#pragma once

#include "learn/matrix.h"
#include "model/domain.h"

enum { MAX_ENCODED = MAX_COLUMNS - 2 }; /* leaves room for a count and a stripe size */

enum column_encoding { AS_IS, AS_LOG, AS_LOG_RATIO, AS_LEVEL, AS_CONSTANT };

struct encoded_column {
    enum column_encoding encoding;
    size_t feature;
    size_t other; /* the divisor of a ratio, or the level that gives 1 */
    double low, span;
    double usual; /* stands in for an unknown value */
};

struct encoder {
    size_t count;
    struct encoded_column columns[MAX_COLUMNS];
};

/* `with_ratios` adds processes per node and data per process to the paper's features. */
scast_status encoder_build(struct encoder *out, const struct curve_set *set,
                           const struct domain *domain, bool with_ratios, scast_error *err);

void encode_pattern(float *x, const struct encoder *encoder, const struct pattern *pattern);

/* As encode_pattern, but unknown values stay NaN. */
void encode_known_features(float *x, const struct encoder *encoder, const struct pattern *pattern);

scast_status encode_curves(struct matrix *out, struct arena *arena, const struct encoder *encoder,
                           const struct curve *curves, size_t count, scast_error *err);

void encoder_codec(struct codec *codec, struct encoder *encoder);
