#include "fs/request.h"

#include <string.h>

struct layout layout_requested(const struct layout_request *request, const struct found_layout *now)
{
    const struct component *last = last_component(&now->layout);
    struct layout layout = plain_in_pool(last->striping, &now->layout);
    if (!request->whole) {
        layout = layout_restripe(*now->unsupported ? &layout : &now->layout, request->striping,
                                 request->file_size);
        struct component *bulk = &layout.components[bulk_component(&layout, request->file_size)];
        if (*request->pool && bulk->kind != COMPONENT_ON_MDT)
            memcpy(bulk->pool, request->pool, POOL_NAME_SIZE);
        return layout;
    }
    /* No file leaves its pool unless the user names another. */
    layout = *request->whole;
    for (struct component *c = layout.components; c < layout.components + layout.count; c++)
        if (!*c->pool && c->kind != COMPONENT_ON_MDT)
            memcpy(c->pool, last->pool, POOL_NAME_SIZE);
    layout.components->is_buddy_mirrored = last->is_buddy_mirrored;
    return layout;
}

/* A stripe size counts only where both tell it, as a site's command need not. */
bool has_striping(const struct found_layout *found, const struct layout *wanted,
                  const struct filesystem *fs)
{
    bool is_same = !found->has_hidden_components && found->layout.count == wanted->count;
    for (size_t i = 0; is_same && i < wanted->count; i++) {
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

bool is_as_wanted(const struct found_layout *found, const struct layout *wanted,
                  const struct filesystem *fs)
{
    if (!has_striping(found, wanted, fs))
        return false;
    for (size_t i = 0; i < wanted->count; i++) {
        const struct component *a = &found->layout.components[i];
        const struct component *b = &wanted->components[i];
        if (strcmp(a->pool, b->pool) != 0 || a->extension != b->extension ||
            a->overstripes != b->overstripes || a->is_buddy_mirrored != b->is_buddy_mirrored)
            return false;
    }
    return true;
}

scast_status check_replaceable(const struct found_layout *now, const struct filesystem *fs,
                               const char *directory, struct guards *guards, scast_error *err)
{
    struct phrase name = shown(directory);
    if (fs->resource != RESOURCE_TARGETS)
        return FAIL(
            err, SCAST_EINPUT,
            "the site's command counts I/O nodes, which are given to a job and not to a directory");
    if (*now->unsupported && !now->is_inherited)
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
    (void)now;
    struct layout layout = *wanted;
    fs_cap_counts(&layout, fs, directory);
    return layout;
}

scast_status layout_check(struct found_layout *after, struct filesystem *fs, const char *directory,
                          const struct layout *wanted, const struct found_layout *former,
                          scast_error *err)
{
    (void)former;
    TRY(fs_read(after, fs, directory, true, err));
    if (!is_as_wanted(after, wanted, fs))
        return FAIL(err, SCAST_EIO, "the file system granted %s (%s) instead",
                    found_shown(after).text, after->recipe);
    return fs_sample(after, fs, directory, err);
}
