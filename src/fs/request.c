#include "fs/request.h"

#include <string.h>
#include <unistd.h>

/* lfs gives a component the count and size that it leaves open from the one before. Where that has
 * them, they are named as files get them now. */
static void close_open_values(struct layout *layout, const struct found_layout *now)
{
    const struct layout *granted = &now->granted;
    if (all_components(granted) != all_components(&now->layout))
        return;
    for (size_t i = 1, same = 0; i < all_components(layout); i++) {
        struct component *c = &layout->components[i];
        /* Both parts of a component that was split stand for the same one. */
        same += c[-1].end == now->layout.components[same].end;
        if (c[-1].kind == COMPONENT_ON_MDT || c->kind == COMPONENT_ON_MDT ||
            same >= all_components(granted))
            continue;
        if (c[-1].striping.count && !c->striping.count)
            c->striping.count = granted->components[same].striping.count;
        if (c[-1].striping.stripe_size && !c->striping.stripe_size)
            c->striping.stripe_size = granted->components[same].striping.stripe_size;
    }
}

struct layout layout_requested(const struct layout_request *request, const struct found_layout *now)
{
    if (!request->whole) {
        struct layout layout = layout_restripe(&now->layout, request->striping, request->file_size);
        struct component *bulk = &layout.components[bulk_component(&layout, request->file_size)];
        if (*request->pool && bulk->kind != COMPONENT_ON_MDT)
            memcpy(bulk->pool, request->pool, POOL_NAME_SIZE);
        close_open_values(&layout, now);
        return layout;
    }
    /* No file leaves its pool unless the user names another. */
    struct layout layout = *request->whole;
    const struct component *last = last_component(&now->layout);
    const char *pool = *last->pool ? last->pool : last_component(&now->granted)->pool;
    for (struct component *c = layout.components; c < layout.components + layout.count; c++)
        if (!*c->pool && c->kind != COMPONENT_ON_MDT)
            memcpy(c->pool, pool, POOL_NAME_SIZE);
    layout.components->is_buddy_mirrored = last->is_buddy_mirrored;
    /* Files that a composite layout has kept out of the root's pool stay out. */
    layout.is_composite =
        now->layout.is_composite && now->root_may_add_pool && !*layout.components->pool;
    return layout;
}

/* A stripe size counts only where both tell it, as a site's command need not. */
bool has_striping(const struct found_layout *found, const struct layout *wanted,
                  const struct filesystem *fs)
{
    bool is_same = !found->has_hidden_components && found->layout.count == wanted->count;
    for (size_t i = 0;
         is_same && i < size_min(all_components(wanted), all_components(&found->layout)); i++) {
        const struct component *a = &found->layout.components[i];
        const struct component *b = &wanted->components[i];
        bool is_untold = !b->striping.stripe_size || b->kind == COMPONENT_ON_MDT ||
                         (fs->driver == &SITE_DRIVER && !a->striping.stripe_size);
        is_same = a->end == b->end && a->kind == b->kind &&
                  a->striping.count == b->striping.count &&
                  (is_untold || a->striping.stripe_size == b->striping.stripe_size);
    }
    return is_same;
}

static bool has_settings(const struct layout *found, const struct layout *wanted, size_t index)
{
    const struct component *a = &found->components[index];
    const struct component *b = &wanted->components[index];
    return strcmp(a->pool, b->pool) == 0 && a->is_buddy_mirrored == b->is_buddy_mirrored &&
           a->extension == b->extension && a->overstripes == b->overstripes &&
           a->flags == b->flags && a->begins_mirror == b->begins_mirror &&
           a->has_first_target == b->has_first_target &&
           (!a->has_first_target || a->first_target == b->first_target) &&
           a->is_listed == b->is_listed &&
           (!a->is_listed ||
            memcmp(found->listed + a->first_listed, wanted->listed + b->first_listed,
                   a->striping.count * sizeof *found->listed) == 0);
}

bool is_as_wanted(const struct found_layout *found, const struct layout *wanted,
                  const struct filesystem *fs)
{
    bool is_same = has_striping(found, wanted, fs) && found->layout.mirrored == wanted->mirrored;
    for (size_t i = 0; is_same && i < all_components(wanted); i++)
        is_same = has_settings(&found->layout, wanted, i);
    return is_same;
}

scast_status check_replaceable(const struct found_layout *now, const struct filesystem *fs,
                               const char *directory, struct guards *guards, scast_error *err)
{
    struct phrase name = shown(directory);
    if (fs->resource != RESOURCE_TARGETS)
        return FAIL(
            err, SCAST_EINPUT,
            "the site's command counts I/O nodes, which are given to a job and not to a directory");
    if (*now->unsupported && !now->is_inherited && !*now->raw)
        return FAIL(err, SCAST_EINPUT,
                    "the layout of %s has '%s', which undo could not bring back, so it stays. "
                    "Apply to a new directory instead",
                    name.text, now->unsupported);
    if (strcmp(directory, fs->root) == 0 && !fs->is_bind_of_subdirectory)
        TRY(guard_refuse(guards, GUARD_MOUNT_ROOT, err,
                         "%s is the root of its mount, so its layout is everyone's default",
                         name.text));
    if (*now->unsupported || now->has_hidden_components)
        TRY(guard_refuse(guards, GUARD_UNUSUAL_LAYOUT, err,
                         "the layout of %s has '%s', which new files would lose", name.text,
                         *now->unsupported ? now->unsupported : "progressive components"));
    return SCAST_OK;
}

struct layout layout_foreseen(const struct layout *wanted, const struct found_layout *now,
                              struct filesystem *fs, const char *directory)
{
    struct layout layout = *wanted;
    struct component *c = layout.components;
    const struct component *present = now->granted.components;
    if (all_components(wanted) == 1 && all_components(&now->granted) == 1) {
        if (!*c->pool || strcmp(c->pool, now->layout.components->pool) == 0)
            memcpy(c->pool, present->pool, POOL_NAME_SIZE);
        if (!c->striping.stripe_size && !now->layout.components->striping.stripe_size)
            c->striping.stripe_size = present->striping.stripe_size;
    }
    fs_cap_counts(&layout, fs, directory);
    return layout;
}

/* Lustre sends the files of a pool that is full to another, so what files got before counts too. */
static bool is_in_right_pool(const struct component *got, const struct component *wanted,
                             const struct found_layout *former)
{
    bool is_right = got->kind == COMPONENT_ON_MDT || strcmp(got->pool, wanted->pool) == 0;
    for (size_t i = 0; i < all_components(&former->granted); i++)
        is_right |= strcmp(got->pool, former->granted.components[i].pool) == 0 &&
                    strcmp(wanted->pool, former->layout.components[i].pool) == 0;
    return is_right;
}

static bool files_follow(const struct layout *granted, const struct layout *wanted,
                         const struct found_layout *former)
{
    /* From the end, as a server may leave out Data-on-MDT. */
    for (size_t g = all_components(granted), w = all_components(wanted); g > 0 && w > 0;) {
        const struct component *got = &granted->components[--g];
        const struct component *c = &wanted->components[--w];
        if (c->kind == COMPONENT_ON_MDT)
            continue;
        if (!is_in_right_pool(got, c, former) || got->is_buddy_mirrored != c->is_buddy_mirrored ||
            (c->striping.count && got->striping.count > c->striping.count) ||
            (c->striping.stripe_size && got->striping.stripe_size &&
             got->striping.stripe_size != c->striping.stripe_size))
            return false;
    }
    return true;
}

scast_status layout_check(struct found_layout *after, struct filesystem *fs, const char *directory,
                          const struct layout *wanted, const struct found_layout *former,
                          scast_error *err)
{
    TRY(fs_read(after, fs, directory, true, err));
    if (!is_as_wanted(after, wanted, fs))
        return FAIL(err, SCAST_EIO, "the file system granted %s (%s) instead",
                    found_shown(after).text, after->recipe);
    if (access(directory, W_OK) != 0) { /* its owner may set a layout all the same */
        fs_cap_counts(&after->granted, fs, directory);
        return SCAST_OK;
    }
    TRY(fs_sample(after, fs, directory, err));
    return files_follow(&after->granted, wanted, former)
               ? SCAST_OK
               : FAIL(err, SCAST_EIO, "the directory took the layout, but a new file got %s",
                      layout_shown(&after->granted).text);
}
