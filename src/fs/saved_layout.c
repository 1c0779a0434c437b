#include "fs/saved_layout.h"

#include "output/json.h"

/* An end or a first target of -1 stands for none. */
#define COMPONENT_FORM "{s:I, s:i, s:I, s:s, s:b, s:b, s:b, s:I, s:i, s:i, s:i, s:o}"

static json_t *component_json(const struct component *c, const uint16_t *listed)
{
    json_t *targets = json_array();
    for (size_t i = 0; c->is_listed && i < c->striping.count; i++)
        targets = json_then(targets, json_integer(listed[c->first_listed + i]));
    return json_pack(COMPONENT_FORM, "end", c->end == TO_END_OF_FILE ? -1 : (json_int_t)c->end,
                     "count", (int)c->striping.count, "stripe_size",
                     (json_int_t)c->striping.stripe_size, "pool", c->pool, "on_mdt",
                     c->kind == COMPONENT_ON_MDT, "buddy_mirrored", c->is_buddy_mirrored,
                     "begins_mirror", c->begins_mirror, "extension", (json_int_t)c->extension,
                     "overstripes", (int)c->overstripes, "flags", (int)c->flags, "first_target",
                     c->has_first_target ? c->first_target : -1, "targets", targets);
}

json_t *saved_layout_json(const struct layout *layout)
{
    const struct component *last = last_component(layout);
    bool uses_all = last->striping.count == EVERY_TARGET;
    char text[LAYOUT_TEXT_SIZE];
    layout_text(text, layout);
    json_t *json = json_pack("{s:I, s:I, s:s, s:b}", "count",
                             (json_int_t)(uses_all ? 0 : last->striping.count), "stripe_size",
                             (json_int_t)last->striping.stripe_size, "pool", last->pool,
                             "all_targets", uses_all);
    if (is_progressive(layout))
        json = json_with(json, "layout", json_string(text));
    if (!has_further_settings(layout))
        return json;
    json_t *components = json_array();
    for (size_t i = 0; i < all_components(layout); i++)
        components = json_then(components, component_json(&layout->components[i], layout->listed));
    return json_with(json_with(json, "composite", json_boolean(layout->is_composite)), "components",
                     components);
}

/* `*listed` counts the targets in the lists of the layout's components so far. */
static bool add_component(struct layout *layout, size_t *listed, json_t *json)
{
    json_int_t end = 0;
    json_int_t size = 0;
    json_int_t extension = 0;
    struct {
        int count, on_mdt, buddy_mirrored, begins_mirror, overstripes, flags, first_target;
    } n = {0};
    const char *pool = "";
    json_t *targets = NULL;
    if (all_components(layout) == MAX_COMPONENTS ||
        json_unpack(json, COMPONENT_FORM, "end", &end, "count", &n.count, "stripe_size", &size,
                    "pool", &pool, "on_mdt", &n.on_mdt, "buddy_mirrored", &n.buddy_mirrored,
                    "begins_mirror", &n.begins_mirror, "extension", &extension, "overstripes",
                    &n.overstripes, "flags", &n.flags, "first_target", &n.first_target, "targets",
                    &targets) != 0)
        return false;
    size_t length = json_array_size(targets);
    if (n.count < 0 || n.count > MAX_COUNT || n.overstripes < -MAX_COUNT ||
        (length > 0 && length != (size_t)n.count) || length > MAX_LISTED_TARGETS - *listed ||
        (n.begins_mirror && layout->count == 0))
        return false;
    struct component *c = &layout->components[all_components(layout)];
    *c = (struct component){.end = end < 0 ? TO_END_OF_FILE : (uint64_t)end,
                            .striping = {(uint32_t)n.count, (uint64_t)size},
                            .kind = n.on_mdt ? COMPONENT_ON_MDT : COMPONENT_STRIPED,
                            .is_buddy_mirrored = n.buddy_mirrored,
                            .extension = (uint64_t)extension,
                            .overstripes = n.overstripes,
                            .flags = (uint32_t)n.flags,
                            .begins_mirror = n.begins_mirror,
                            .has_first_target = n.first_target >= 0,
                            .first_target = n.first_target >= 0 ? (uint16_t)n.first_target : 0,
                            .is_listed = length > 0,
                            .first_listed = (uint16_t)*listed};
    for (size_t i = 0; i < length; i++)
        layout->listed[(*listed)++] = (uint16_t)json_integer_value(json_array_get(targets, i));
    *(c->begins_mirror || layout->mirrored > 0 ? &layout->mirrored : &layout->count) += 1;
    return text_copy(c->pool, POOL_NAME_SIZE, shown(pool).text);
}

static bool read_components(struct layout *out, json_t *json)
{
    const json_t *components = json_object_get(json, "components");
    *out = (struct layout){.is_composite = json_is_true(json_object_get(json, "composite"))};
    for (size_t i = 0, listed = 0; i < json_array_size(components); i++)
        if (!add_component(out, &listed, json_array_get(components, i)))
            return false;
    return out->count > 0;
}

bool saved_layout_read(struct layout *out, json_t *json)
{
    json_int_t count = json_integer_value(json_object_get(json, "count"));
    json_int_t size = json_integer_value(json_object_get(json, "stripe_size"));
    const char *text = json_string_value(json_object_get(json, "layout"));
    const char *pool = json_string_value(json_object_get(json, "pool"));
    if (read_components(out, json) || (text && layout_parse_saved(out, text)))
        return true;
    if (json_is_true(json_object_get(json, "all_targets")))
        count = EVERY_TARGET;
    *out = plain_layout((struct striping){(uint32_t)count, (uint64_t)size});
    return json_is_integer(json_object_get(json, "count")) &&
           text_copy(out->components->pool, POOL_NAME_SIZE, shown(pool ? pool : "").text);
}
