#include "fs/lustre_layout.h"

#include <string.h>

#include "fs/lustre_options.h"
#include "fs/tool.h"

enum { SETTING_FLAGS = FLAG_PREFER_READ | FLAG_PREFER_WRITE | FLAG_NO_SYNC };

void lustre_layout_lacks(struct found_layout *found, const char *feature)
{
    if (!*found->unsupported)
        name_copy(found->unsupported, feature);
}

static void take_list(struct component *c, struct found_layout *found, size_t listed)
{
    if (listed != c->striping.count || found->target_count > MAX_LISTED_TARGETS) {
        lustre_layout_lacks(found, "a long list of targets");
        return;
    }
    c->is_listed = true;
    c->overstripes = 0; /* the list says so, by naming a target twice */
    c->first_listed = (uint16_t)(found->target_count - listed);
    for (size_t i = c->first_listed; i < found->target_count; i++)
        found->layout.listed[i] = (uint16_t)found->targets[i];
    c->has_first_target &= c->first_target != found->targets[c->first_listed];
}

void lustre_layout_add(struct found_layout *found, const struct lustre_component *next)
{
    struct layout *layout = &found->layout;
    size_t index = all_components(layout);
    uint32_t unknown =
        next->flags & ~(uint32_t)(SETTING_FLAGS | FLAG_STALE | FLAG_HAS_OBJECTS | FLAG_EXTENSION);
    if (unknown)
        lustre_layout_lacks(found, phrase_of("the component flag %#x", unknown).text);
    /* A self-extending component is stored as two: the part in use, and the space to grow into. */
    if (index > 0 && next->flags & FLAG_EXTENSION) {
        layout->components[index - 1].end = next->end;
        layout->components[index - 1].extension = next->size;
        return;
    }
    struct component c = {
        .end = next->end,
        .striping = {next->count < 0 ? EVERY_TARGET : (uint32_t)next->count, next->size},
        .kind = next->is_on_mdt ? COMPONENT_ON_MDT : COMPONENT_STRIPED,
        .overstripes = next->is_overstriped ? next->count : 0,
        .flags = next->flags & SETTING_FLAGS,
        .begins_mirror = index > 0 && next->start == 0,
        .has_first_target = !next->is_on_mdt && next->first_target >= 0};
    c.first_target = c.has_first_target ? (uint16_t)next->first_target : 0;
    if (!next->is_on_mdt) /* 2.15 may give it a pool, which lfs setstripe refuses there */
        name_copy(c.pool, next->pool);
    if (next->listed > 0)
        take_list(&c, found, next->listed);
    if (index == MAX_COMPONENTS)
        lustre_layout_lacks(found, "more than 16 components");
    else if (c.begins_mirror || layout->mirrored > 0)
        layout->mirrored++;
    else
        layout->count++;
    layout->components[all_components(layout) - 1] = c;
}

scast_status lustre_layout_end(struct found_layout *found, scast_error *err)
{
    TRY(lfs_recipe_write(found->recipe, &found->layout, err));
    /* Layouts are compared by their recipes, and this one is not the layout that it looks like. */
    if (*found->unsupported)
        text_append(found->recipe, RECIPE_SIZE, " (and %s)", found->unsupported);
    return SCAST_OK;
}
