#include "report/fields.h"

#include "base/units.h"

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
