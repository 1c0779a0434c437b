#include "model/encoder.h"

#include "base/units.h"

/* A site's own number is put on a log scale, like the standard ones, if it spans this factor. */
static const double WIDE_RANGE = 8;
static const double MAX_VALUE = 1e6; /* keeps distances finite for absurd questions */

static double raw_value(const struct encoded_column *column, const struct pattern *pattern)
{
    double value = pattern->value[column->feature];
    if (column->encoding == AS_CONSTANT)
        return 0;
    if (column->feature == FEATURE_REQSIZE || column->feature == FEATURE_TOTALDATA)
        value = size_rounded(value);
    if (column->encoding == AS_LOG_RATIO)
        value /= pattern->value[column->other];
    if (column->encoding == AS_IS || !is_known(value))
        return value;
    if (column->encoding == AS_LEVEL)
        return value == (double)column->other;
    return log2(fmax(value, 1e-30));
}

/* Scales a column, and keeps it if it varies. */
static scast_status add_column(struct encoder *encoder, const struct curve_set *set,
                               enum column_encoding encoding, size_t feature, size_t other,
                               scast_error *err)
{
    struct encoded_column column = {
        .encoding = encoding, .feature = feature, .other = other, .low = HUGE_VAL};
    double high = -HUGE_VAL;
    double sum = 0;
    double known = 0;
    for (size_t i = 0; i < set->count; i++) {
        double value = raw_value(&column, &set->curves[i].pattern);
        if (is_known(value)) {
            column.low = fmin(column.low, value);
            high = fmax(high, value);
            sum += value;
            known++;
        }
    }
    column.span = high - column.low;
    if (!(column.span > 1e-12))
        return SCAST_OK;
    if (encoder->count == MAX_ENCODED)
        return FAIL(
            err, SCAST_ELIMIT,
            "the features and their values make more than the limit of %d inputs; use fewer "
            "of --feature",
            MAX_ENCODED);
    column.usual = (sum / known - column.low) / column.span;
    encoder->columns[encoder->count++] = column;
    return SCAST_OK;
}

static scast_status add_feature(struct encoder *encoder, const struct curve_set *set,
                                const struct extent *extent, size_t feature, scast_error *err)
{
    enum feature_kind kind = set->platform->schema.features[feature].kind;
    if (kind != KIND_CATEGORY) {
        bool is_log =
            kind != KIND_NUMBER || (extent->low > 0 && extent->high >= WIDE_RANGE * extent->low);
        return add_column(encoder, set, is_log ? AS_LOG : AS_IS, feature, 0, err);
    }
    if (__builtin_popcount(extent->levels) == 2)
        return add_column(encoder, set, AS_LEVEL, feature, (size_t)extent->high, err);
    for (size_t level = 0; level < MAX_LEVELS; level++)
        if (extent->levels >> level & 1U)
            TRY(add_column(encoder, set, AS_LEVEL, feature, level, err));
    return SCAST_OK;
}

scast_status encoder_build(struct encoder *out, const struct curve_set *set,
                           const struct domain *domain, bool with_ratios, scast_error *err)
{
    static const size_t ratios[][2] = {{FEATURE_PROCS, FEATURE_NODES},
                                       {FEATURE_TOTALDATA, FEATURE_PROCS}};
    out->count = 0;
    for (size_t f = 0; f < MAX_FEATURES; f++)
        if (domain_varies(domain, f))
            TRY(add_feature(out, set, &domain->all[f], f, err));
    for (size_t i = 0; i < COUNT_OF(ratios) && with_ratios; i++)
        if (domain_varies(domain, ratios[i][0]) && domain_varies(domain, ratios[i][1]))
            TRY(add_column(out, set, AS_LOG_RATIO, ratios[i][0], ratios[i][1], err));
    if (out->count == 0) /* a learner needs a column */
        out->columns[out->count++] = (struct encoded_column){.encoding = AS_CONSTANT, .span = 1};
    return SCAST_OK;
}

void encode_known_features(float *x, const struct encoder *encoder, const struct pattern *pattern)
{
    for (size_t c = 0; c < encoder->count; c++) {
        const struct encoded_column *column = &encoder->columns[c];
        double value = (raw_value(column, pattern) - column->low) / column->span;
        x[c] = (float)(fabs(value) > MAX_VALUE ? copysign(MAX_VALUE, value) : value);
    }
}

void encode_pattern(float *x, const struct encoder *encoder, const struct pattern *pattern)
{
    encode_known_features(x, encoder, pattern);
    for (size_t c = 0; c < encoder->count; c++)
        if (isnan(x[c]))
            x[c] = (float)encoder->columns[c].usual;
}

scast_status encode_curves(struct matrix *out, struct arena *arena, const struct encoder *encoder,
                           const struct curve *curves, size_t count, scast_error *err)
{
    *out = matrix_new(arena, count, encoder->count);
    TRY_MEMORY(out->values, err);
    for (size_t i = 0; i < count; i++)
        encode_pattern(matrix_row(out, i), encoder, &curves[i].pattern);
    return SCAST_OK;
}

void encoder_codec(struct codec *codec, struct encoder *encoder)
{
    codec_size(codec, &encoder->count, MAX_COLUMNS);
    codec_require(codec, encoder->count > 0);
    for (size_t c = 0; c < encoder->count; c++) {
        struct encoded_column *column = &encoder->columns[c];
        column->encoding = codec_enum(codec, column->encoding, AS_CONSTANT);
        codec_size(codec, &column->feature, MAX_FEATURES - 1);
        codec_size(codec, &column->other,
                   column->encoding == AS_LEVEL ? MAX_LEVELS - 1 : MAX_FEATURES - 1);
        codec_double(codec, &column->low);
        codec_double(codec, &column->span);
        codec_double(codec, &column->usual);
        codec_require(codec, column->span > 0);
    }
}
