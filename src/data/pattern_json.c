#include "data/pattern_json.h"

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
