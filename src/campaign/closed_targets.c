#include "campaign/closed_targets.h"

#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "fs/tool.h"

/* One file tries this many targets at once. Every Lustre allows a file 160 stripes. */
enum { MAX_GROUP = 128 };

struct target_search {
    struct filesystem *fs;
    const char *directory;
    const struct found_layout *found;
    double end; /* on the steady clock */
    size_t open, closed;
    scast_error last_failure;
};

static bool is_over(const struct target_search *s)
{
    return clock_steady() >= s->end || (s->fs->limits.stop && *s->fs->limits.stop);
}

static scast_status create_on(const struct target_search *s, const uint32_t *ids, size_t count,
                              scast_error *err)
{
    struct filesystem *fs = s->fs;
    struct striping striping = {(uint32_t)count,
                                last_component(&s->found->granted)->striping.stripe_size};
    struct layout layout = plain_in_pool(striping, &s->found->granted);
    const char *list = targets_list(&fs->memory, ids, count);
    TRY_MEMORY(list, err);
    char path[PATH_MAX];
    TRY(sample_file_make(path, s->directory, 0, err)); /* only for a name that no file has */
    unlink(path);
    struct child_limits usual = fs->limits;
    fs->limits.seconds = smaller(usual.seconds, s->end - clock_steady());
    scast_status status = fs->driver->create(fs, path, &layout, list, err);
    fs->limits = usual;
    unlink(path);
    return status;
}

/* A driver's message goes from the general to the particular, so its last part is the cause. */
static void mark_closed(struct target *target, const char *message)
{
    for (const char *colon; (colon = strstr(message, ": "));)
        message = colon + 2;
    target->is_usable = false;
    name_copy(target->state, message);
}

/* A creation fails if any of its targets is closed, so a group that fails is halved. */
static void try_groups(struct target_search *s, struct target *usable, const uint32_t *ids,
                       size_t count)
{
    /* A site's command may have to search for a file that lies on just the given targets. */
    size_t most = s->fs->driver == &SITE_DRIVER ? 1 : MAX_GROUP;
    for (size_t at = 0, group = most; at < count && !is_over(s);) {
        group = size_min(group, count - at);
        if (create_on(s, ids + at, group, &s->last_failure) == SCAST_OK) {
            s->open += group;
            at += group;
            group = size_min(2 * group, most);
        } else if (group > 1) {
            group /= 2;
        } else if (!is_over(s)) {
            mark_closed(&usable[at++], s->last_failure.text);
            s->closed++;
        }
    }
}

scast_status closed_targets_find(struct targets *targets, size_t *untried, struct filesystem *fs,
                                 const char *directory, const struct found_layout *found,
                                 double seconds, scast_error *err)
{
    struct target *usable = ARENA_NEW(&fs->memory, struct target, targets->count);
    uint32_t *ids = ARENA_NEW(&fs->memory, uint32_t, targets->count);
    TRY_MEMORY(!fs->memory.failed, err);
    size_t count = 0;
    for (size_t i = 0; i < targets->count; i++)
        if (targets->list[i].is_usable) {
            ids[count] = targets->list[i].id;
            usable[count++] = targets->list[i];
        }
    struct target_search search = {
        .fs = fs, .directory = directory, .found = found, .end = clock_steady() + seconds};
    try_groups(&search, usable, ids, count);
    TRY_MEMORY(!fs->memory.failed, err);
    *untried = count - search.open - search.closed;
    if (search.open == 0 && search.closed > 0)
        return FAIL(err, SCAST_EIO, "no file could be put on a chosen target: %s",
                    search.last_failure.text);
    for (size_t i = 0, next = 0; i < targets->count; i++)
        if (targets->list[i].is_usable)
            targets->list[i] = usable[next++];
    return SCAST_OK;
}
