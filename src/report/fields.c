#include "report/fields.h"

#include "base/units.h"

json_t *json_feature(const struct schema *schema, size_t feature, double value)
{
    bool is_word = is_known(value) && schema->features[feature].kind == KIND_CATEGORY &&
                   feature != FEATURE_COLLECTIVE;
    return is_word ? json_string(feature_shown(schema, feature, value).text) : json_exact(value);
}

json_t *json_pattern(const struct schema *schema, const struct pattern *pattern)
{
    json_t *object = json_object();
    for (size_t f = 0; f < schema->count; f++)
        object =
            json_with(object, schema->features[f].name, json_feature(schema, f, pattern->value[f]));
    return object;
}

void pattern_columns(struct result_writer *writer, const struct schema *schema)
{
    for (size_t f = 0; f < schema->count; f++) {
        const char *name = schema->features[f].name;
        result_column(writer, name, (struct key_path){.depth = 2, .keys = {"pattern", name}});
    }
}

json_t *json_striping(struct striping striping)
{
    json_t *object = json_with(json_object(), "count", json_integer(striping.count));
    return json_with(object, "stripe_size", json_unless_zero(striping.stripe_size));
}

json_t *json_with_result(json_t *object, const struct platform *platform, double mib_s)
{
    if (!platform->runtime_only)
        return json_with(object, "mib_s", json_figure(mib_s));
    return json_with(json_with(object, "mib_s", json_null()), "runtime_s", json_figure(1 / mib_s));
}

struct phrase striping_shown(const struct platform *platform, struct striping striping)
{
    struct phrase text =
        phrase_of("%u %s", striping.count, resource_word(platform->resource, striping.count));
    if (striping.count == 0)
        text = phrase_of("direct access (0 I/O nodes)");
    if (striping.stripe_size)
        text_append(text.text, sizeof text.text, " with %s stripes",
                    size_shown((double)striping.stripe_size).text);
    return text;
}
