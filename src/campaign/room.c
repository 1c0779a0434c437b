#include "campaign/room.h"

#include <stdlib.h>
#include <sys/statvfs.h>

#include "base/units.h"

enum { SECONDS_BETWEEN_READINGS = 300 };

/* A run takes at most this share of what is left of a quota or on a target, since other jobs write
 * there meanwhile. */
static const double MOST_OF_WHAT_IS_LEFT = 0.5;

struct run_size run_size_of_layout(const struct campaign *c, const struct pattern *pattern,
                                   const struct layout *layout)
{
    struct run_size out = {.moved = launcher_bytes(c->launcher, pattern),
                           .stored = pattern->value[FEATURE_TOTALDATA],
                           .files = pattern_files(pattern)};
    if (c->fs->resource != RESOURCE_TARGETS)
        return out;
    double targets = c->resources.targets ? (double)c->resources.targets : HUGE_VAL;
    double size = out.stored / out.files;
    double start = 0;
    for (const struct component *part = layout->components;
         part < layout->components + all_components(layout); part++) {
        start = part->begins_mirror ? 0 : start;
        double bytes = smaller((double)part->end, size) - start;
        start = (double)part->end;
        if (bytes <= 0 || part->kind == COMPONENT_ON_MDT)
            continue;
        double count = smaller(larger(part->striping.count, 1), targets);
        out.objects += out.files * count;
        out.on_one_target += larger(ceil(out.files * count / targets), 1) * bytes / count;
    }
    return out;
}

struct run_size run_size_of(const struct campaign *c, const struct pattern *pattern, uint32_t count)
{
    struct layout plain = plain_layout((struct striping){.count = count});
    return run_size_of_layout(c, pattern, &plain);
}

scast_status room_check(const struct campaign *c, scast_error *err)
{
    struct statvfs info;
    if (statvfs(c->directory, &info) == 0 && info.f_blocks > 0)
        return SCAST_OK;
    if (is_known(c->request->min_free))
        return FAIL(err, SCAST_EINPUT,
                    "the file system does not tell its free space, so --min-free cannot be kept");
    note(c->notes, NOTE_NOTICE, "the file system does not tell its free space, so none is kept");
    return SCAST_OK;
}

double room_on_target(const struct target *target)
{
    return target->size > 0 ? MOST_OF_WHAT_IS_LEFT * target->free : HUGE_VAL;
}

static double free_above_floor(double min_free, double size, double free)
{
    return free - (isnan(min_free) ? size / 20 : min_free);
}

/* The bytes that may be written before only --min-free are left, in the file system and on the
 * usable targets of the pool. */
static double writable_bytes(const struct campaign *c)
{
    double min_free = c->request->min_free;
    struct statvfs info;
    if (statvfs(c->directory, &info) != 0 || info.f_blocks == 0)
        return isnan(min_free) ? HUGE_VAL : 0;
    double block = (double)info.f_frsize;
    double available =
        free_above_floor(min_free, (double)info.f_blocks * block, (double)info.f_bavail * block);
    double size = 0;
    double free = 0;
    for (size_t i = 0; i < c->targets.count; i++)
        if (c->targets.list[i].is_usable) {
            size += c->targets.list[i].size;
            free += c->targets.list[i].free;
        }
    return size > 0 ? smaller(available, free_above_floor(min_free, size, free)) : available;
}

/* Where a target's space cannot be read now, its last figures stay. */
static void read_space_of_targets(struct campaign *c, bool is_first)
{
    const struct fs_driver *driver = c->fs->driver;
    struct targets now = {0};
    if (!is_first && c->targets.count > 0)
        (void)fs_targets(&now, c->fs, c->directory, &c->pool, NULL);
    struct targets *listed = is_first ? &c->targets : &now;
    if (driver->read_space && listed->count > 0)
        (void)driver->read_space(listed, c->fs, c->directory, &c->pool, NULL);
    for (struct target *t = c->targets.list; t < c->targets.list + c->targets.count; t++)
        for (size_t i = 0; i < now.count; i++)
            if (now.list[i].id == t->id && now.list[i].size > 0) {
                t->size = now.list[i].size;
                t->free = now.list[i].free;
            }
    free(now.list);
}

static void read_quota(struct campaign *c, bool is_first)
{
    struct quota quota;
    scast_error why;
    bool is_read = fs_quota(&quota, c->fs, c->directory, &c->pool, &why) == SCAST_OK;
    if (is_read || is_first)
        c->room.quota = quota;
    if (!is_read && is_first)
        note(c->notes, NOTE_NOTICE, "a quota cannot be read, so it is not kept: %s", why.text);
}

void room_update(struct campaign *c)
{
    struct room *room = &c->room;
    bool is_first = room->read_at == 0;
    if (is_first || clock_steady() - room->read_at > SECONDS_BETWEEN_READINGS) {
        struct child_limits usual = c->fs->limits;
        c->fs->limits.stop = c->stop;
        c->fs->limits.seconds = smaller(usual.seconds, larger(campaign_time_left(c) / 10, 2));
        read_space_of_targets(c, is_first);
        read_quota(c, is_first);
        c->fs->limits = usual;
        room->read_at = clock_steady();
    }
    room->writable = writable_bytes(c);
    room->fullest = NULL;
    for (const struct target *t = c->targets.list; t < c->targets.list + c->targets.count; t++)
        if (t->is_usable && (!room->fullest || room_on_target(t) < room_on_target(room->fullest)))
            room->fullest = t;
}

/* The quota that the run would take too much of, or NULL. */
static const struct allowance *tight_quota(const struct quota *quota, struct run_size run)
{
    return run.stored > MOST_OF_WHAT_IS_LEFT * quota->bytes.left      ? &quota->bytes
           : run.files > MOST_OF_WHAT_IS_LEFT * quota->files.left     ? &quota->files
           : run.objects > MOST_OF_WHAT_IS_LEFT * quota->objects.left ? &quota->objects
                                                                      : NULL;
}

/* The file system chooses the targets, so any run may get the fullest. */
enum stop_reason room_limit(const struct campaign *c, struct run_size run)
{
    const struct room *room = &c->room;
    if (c->journal.bytes + run.moved > c->budget.bytes)
        return STOP_BYTES;
    if (run.stored > room->writable)
        return STOP_FREE_SPACE;
    if (tight_quota(&room->quota, run))
        return STOP_QUOTA;
    if (room->fullest && run.on_one_target > room_on_target(room->fullest))
        return STOP_TARGET_SPACE;
    return run.objects > (double)c->resources.max_objects ? STOP_OBJECTS : STOP_NONE;
}

static void warn_of_limit(const struct campaign *c, enum stop_reason limit, struct run_size run)
{
    const struct room *room = &c->room;
    const struct allowance *quota = tight_quota(&room->quota, run);
    if (limit == STOP_FREE_SPACE)
        note(c->notes, NOTE_WARNING,
             "runs of more than %s are left out, to keep free space; see --min-free",
             size_shown(larger(room->writable, 0)).text);
    else if (limit == STOP_QUOTA && quota)
        note(c->notes, NOTE_WARNING,
             "the %s's quota has %s left, and runs that need more than half of that are left out",
             quota->owner,
             quota == &room->quota.bytes
                 ? size_shown(quota->left).text
                 : phrase_of("%.0f %s", quota->left,
                             quota == &room->quota.files ? "files" : "chunk files")
                       .text);
    else if (limit == STOP_TARGET_SPACE && room->fullest)
        note(c->notes, NOTE_WARNING,
             "target %u has %s free, and runs that could take more than half of that are left out",
             room->fullest->id, size_shown(room->fullest->free).text);
    else if (limit == STOP_OBJECTS)
        note(c->notes, NOTE_NOTICE, "runs of more than %zu objects are left out; see --max-objects",
             c->resources.max_objects);
}

bool room_refuses(struct campaign *c, struct run_size run)
{
    enum stop_reason limit = room_limit(c, run);
    if (limit == STOP_NONE)
        return false;
    if (!(c->room.warned >> limit & 1U))
        warn_of_limit(c, limit, run);
    c->room.warned |= 1U << limit;
    c->size_limit = limit;
    return true;
}
