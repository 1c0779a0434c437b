#include "model/domain.h"

static const struct extent EMPTY = {.low = NAN, .high = NAN};

static void widen(struct extent *extent, double value, bool is_level)
{
    extent->low = fmin(extent->low, value); /* fmin and fmax pass over NaN */
    extent->high = fmax(extent->high, value);
    if (is_level && is_known(value))
        extent->levels |= 1U << (unsigned)value;
}

/* The bits of all kinds of access that agree with what is known of a pattern. */
static uint32_t kinds_of_access(const struct pattern *pattern)
{
    const double *value = pattern->value;
    uint32_t kinds = 0;
    for (unsigned kind = 0; kind < 2 * 2 * 3; kind++) {
        unsigned strategy = kind % 2;
        unsigned operation = kind / 2 % 2;
        unsigned spatiality = kind / 4;
        if (!islessgreater(value[FEATURE_FILESTRATEGY], (double)strategy) &&
            !islessgreater(value[FEATURE_OPERATION], (double)operation) &&
            !islessgreater(value[FEATURE_SPATIALITY], (double)spatiality))
            kinds |= 1U << kind;
    }
    return kinds;
}

static double procs_per_node(const struct pattern *pattern)
{
    return pattern->value[FEATURE_PROCS] / pattern->value[FEATURE_NODES];
}

bool curves_are_mostly_sweeps(const struct curve_set *set)
{
    return 2 * curves_count_sweeps(set) >= set->count;
}

void domain_build(struct domain *out, const struct curve_set *set)
{
    const struct schema *schema = &set->platform->schema;
    *out = (struct domain){.procs_per_node = EMPTY};
    for (size_t f = 0; f < MAX_FEATURES; f++)
        out->all[f] = out->covered[f] = EMPTY;
    bool sweeps_only = curves_are_mostly_sweeps(set);
    for (size_t i = 0; i < set->count; i++) {
        const struct pattern *pattern = &set->curves[i].pattern;
        bool covers = !sweeps_only || curve_is_sweep(&set->curves[i]);
        for (size_t f = 0; f < schema->count; f++) {
            bool is_level = schema->features[f].kind == KIND_CATEGORY;
            widen(&out->all[f], pattern->value[f], is_level);
            if (covers)
                widen(&out->covered[f], pattern->value[f], is_level);
        }
        if (covers) {
            widen(&out->procs_per_node, procs_per_node(pattern), false);
            out->kinds_of_access |= kinds_of_access(pattern);
        }
    }
}

struct pattern domain_comparable(const struct domain *domain, const struct pattern *pattern)
{
    struct pattern out = *pattern;
    bool has_any = false;
    for (size_t f = 0; f < MAX_FEATURES; f++)
        has_any |= domain_has(domain, f);
    for (size_t f = 0; f < MAX_FEATURES && has_any; f++)
        if (!domain_has(domain, f) && (f == FEATURE_NODES || f == FEATURE_PROCS ||
                                       f == FEATURE_API || f >= STANDARD_FEATURES))
            out.value[f] = NAN;
    return out;
}

double domain_excess(const struct extent *extents, const struct pattern *pattern)
{
    return fmax(1, fmax(pattern->value[FEATURE_NODES] / extents[FEATURE_NODES].high,
                        pattern->value[FEATURE_PROCS] / extents[FEATURE_PROCS].high));
}

struct pattern pattern_scaled(const struct pattern *pattern, double factor)
{
    static const enum feature SIZES[] = {FEATURE_NODES, FEATURE_PROCS, FEATURE_TOTALDATA};
    struct pattern out = *pattern;
    for (size_t i = 0; i < COUNT_OF(SIZES); i++)
        if (is_known(out.value[SIZES[i]]))
            out.value[SIZES[i]] *= factor;
    return out;
}

/* The standard levels stand in an order of kinship: POSIX, MPI-IO and the libraries above it;
 * contiguous, strided and random. So the nearest is the next one down, if any. */
static double nearest_level(const struct extent *extent, size_t feature, double value)
{
    bool is_stdio = feature == FEATURE_API && value == standard_level(FEATURE_API, "stdio");
    if (extent->levels >> (unsigned)value & 1U)
        return value;
    for (unsigned level = (unsigned)value; !is_stdio && level-- > 0;)
        if (extent->levels >> level & 1U &&
            !(feature == FEATURE_API && level == standard_level(FEATURE_API, "stdio")))
            return level;
    return extent->low;
}

struct pattern domain_nearest(const struct extent *extents, const struct schema *schema,
                              const struct pattern *pattern)
{
    struct pattern out = pattern_scaled(pattern, 1 / domain_excess(extents, pattern));
    for (size_t f = 0; f < MAX_FEATURES; f++) {
        double *value = &out.value[f];
        if (!is_known(*value) || !is_known(extents[f].low))
            *value = NAN;
        else if (schema->features[f].kind == KIND_CATEGORY)
            *value = nearest_level(&extents[f], f, *value);
        else
            *value = fmin(fmax(*value, extents[f].low), extents[f].high);
    }
    return out;
}

struct phrase extent_shown(const struct extent *extent, const struct schema *schema, size_t feature)
{
    struct phrase text = feature_shown(schema, feature, extent->low);
    if (schema->features[feature].kind != KIND_CATEGORY) {
        if (extent->high > extent->low)
            text_append(text.text, sizeof text.text, " to %s",
                        feature_shown(schema, feature, extent->high).text);
        return text;
    }
    for (unsigned level = 0; level < schema->features[feature].level_count; level++)
        if (level > extent->low && extent->levels >> level & 1U)
            text_list(text.text, sizeof text.text, feature_shown(schema, feature, level).text);
    return text;
}

static bool lies_outside(const struct extent *extent, double value, bool is_level)
{
    if (!is_known(value) || !is_known(extent->low))
        return false;
    if (is_level)
        return !(extent->levels >> (unsigned)value & 1U);
    double slack = exp2(RANGE_SLACK) - 1;
    return value < extent->low - slack * fabs(extent->low) ||
           value > extent->high + slack * fabs(extent->high);
}

static struct outlier unmeasured_access(const struct schema *schema, const struct pattern *pattern)
{
    struct pattern access = pattern_unknown();
    static const size_t features[] = {FEATURE_OPERATION, FEATURE_FILESTRATEGY, FEATURE_SPATIALITY};
    const char *name = "";
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        access.value[features[i]] = pattern->value[features[i]];
        if (is_known(pattern->value[features[i]]))
            name = schema->features[features[i]].name;
    }
    return (struct outlier){
        name, phrase_of("%s: never measured together", pattern_shown(schema, &access).text)};
}

size_t domain_check(struct outlier *out, const struct domain *domain, const struct schema *schema,
                    const struct pattern *pattern)
{
    size_t count = 0;
    bool size_is_out = false;
    bool level_is_out = false;
    for (size_t f = 0; f < schema->count; f++) {
        bool is_level = schema->features[f].kind == KIND_CATEGORY;
        if (!lies_outside(&domain->covered[f], pattern->value[f], is_level))
            continue;
        size_is_out |= f == FEATURE_NODES || f == FEATURE_PROCS;
        level_is_out |= is_level;
        const char *name = schema->features[f].name;
        if (out)
            out[count] = (struct outlier){
                name, phrase_of("%s is %s; the measurements%s cover %s", name,
                                feature_shown(schema, f, pattern->value[f]).text,
                                lies_outside(&domain->all[f], pattern->value[f], is_level)
                                    ? ""
                                    : " at several counts",
                                extent_shown(&domain->covered[f], schema, f).text)};
        count++;
    }
    /* Each feature may be in range while their combination is not. */
    if (!size_is_out && lies_outside(&domain->procs_per_node, procs_per_node(pattern), false)) {
        if (out)
            out[count] = (struct outlier){
                "ppn",
                phrase_of("procs per node (ppn) is %.4g; the measurements cover %s",
                          procs_per_node(pattern),
                          extent_shown(&domain->procs_per_node, schema, FEATURE_PROCS).text)};
        count++;
    }
    if (!level_is_out && !(kinds_of_access(pattern) & domain->kinds_of_access)) {
        if (out)
            out[count] = unmeasured_access(schema, pattern);
        count++;
    }
    return count;
}

static void extent_codec(struct codec *codec, struct extent *extent,
                         const struct feature_type *type)
{
    codec_double_or_nan(codec, &extent->low);
    codec_double_or_nan(codec, &extent->high);
    codec_u32(codec, &extent->levels);
    if (is_known(extent->low)) {
        codec_require(codec, extent->low <= extent->high &&
                                 (type->kind == KIND_NUMBER || extent->low >= 0));
        if (type->kind == KIND_CATEGORY)
            codec_require(codec, extent->high < (double)type->level_count);
        else
            codec_require(codec, extent->high <= 1e18);
    }
}

void domain_codec(struct codec *codec, struct domain *domain, const struct schema *schema)
{
    for (size_t f = 0; f < MAX_FEATURES; f++)
        if (f < schema->count) {
            extent_codec(codec, &domain->all[f], &schema->features[f]);
            extent_codec(codec, &domain->covered[f], &schema->features[f]);
        } else {
            domain->all[f] = domain->covered[f] = EMPTY;
        }
    extent_codec(codec, &domain->procs_per_node, &schema->features[FEATURE_PROCS]);
    codec_u32(codec, &domain->kinds_of_access);
}
