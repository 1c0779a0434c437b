#include "diagnose/grouping.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "diagnose/spatiality.h"

/* With fewer requests than this, similar files can seem to differ in spatiality by chance. */
enum { MIN_REQUESTS = 64 };

/* Sizes that are more doublings apart than this, with none between, go into separate groups. */
enum { MAX_GAP_DOUBLINGS = 3 };

const struct mount *log_mount_of(const struct darshan_log *log, const char *path)
{
    const struct mount *found = NULL;
    size_t longest = 0;
    for (const struct mount *mount = log->mounts; mount < log->mounts + log->mount_count; mount++) {
        size_t length = path_prefix_length(mount->path, path);
        if (length > longest) {
            found = mount;
            longest = length;
        }
    }
    return found;
}

/* Ignores digits, so that "step_9/" and "step_10/" on one file system hash alike. */
static uint64_t directory_hash(const struct darshan_log *log, const char *name, size_t length)
{
    const struct mount *mount = log_mount_of(log, name);
    uint64_t hash = mount ? (uint64_t)(mount - log->mounts) + 1 : 0;
    for (size_t i = 0; i < length; i++)
        if (!is_digit(name[i]))
            hash = hash * 1099511628211U + (unsigned char)name[i];
    return hash;
}

static uint64_t behaviour_key(const struct file_use *use, const struct darshan_log *log)
{
    struct layout layout;
    log_file_layout(&layout, log, use->file);
    uint64_t count =
        layout.count
            ? layout.components[bulk_component(&layout, file_use_extent(use))].striping.count + 1
            : 0;
    uint64_t spatiality = 0;
    if (use->issued->bulk_calls >= MIN_REQUESTS) {
        struct spatial_evidence evidence = {.requests = 0};
        enum sureness unused;
        spatial_evidence_add(&evidence, use, log);
        spatiality = spatiality_of(&unused, &evidence);
    }
    return count << 8 | spatiality << 6 | (uint64_t)use->api << 3 |
           (uint64_t)use->is_collective << 2 | (uint64_t)(use->ranks > 1) << 1 | use->operation;
}

static bool group_by_kind(uint32_t *group_of, size_t *group_count, const struct file_use *uses,
                          size_t use_count, const struct darshan_log *log)
{
    struct keyset kinds = {.key_size = 2 * sizeof(uint64_t)};
    uint64_t key[2] = {0, 0};
    const char *last = "";
    size_t last_length = SIZE_MAX;
    bool has_room = true;
    for (size_t i = 0; i < use_count && has_room; i++) {
        const char *name = log_file_name(log, uses[i].file);
        size_t length = (size_t)(file_base_name(name) - name);
        if (length != last_length || strncmp(name, last, length) != 0)
            key[0] = directory_hash(log, name, length);
        last = name;
        last_length = length;
        key[1] = behaviour_key(&uses[i], log);
        has_room = keyset_add(&kinds, key, &group_of[i]);
    }
    *group_count = kinds.count;
    keyset_free(&kinds);
    return has_room;
}

static unsigned doublings(const struct file_use *use, bool of_request)
{
    enum sureness unused;
    return (unsigned)smaller(
        ilogb(of_request ? request_size(&unused, use->issued) : use->issued->bytes), 63);
}

/* Splits groups only at gaps, since a fixed boundary would separate files of nearly equal size. */
static bool split_at_gaps(uint32_t *group_of, size_t *group_count, const struct file_use *uses,
                          size_t use_count, bool of_request)
{
    uint64_t *occupied = calloc(*group_count + 1, sizeof *occupied);
    struct keyset parts = {.key_size = 2 * sizeof(uint32_t)};
    bool has_room = occupied != NULL;
    for (size_t i = 0; i < use_count && has_room; i++)
        occupied[group_of[i]] |= (uint64_t)1 << doublings(&uses[i], of_request);
    for (size_t i = 0; i < use_count && has_room; i++) {
        uint32_t key[2] = {group_of[i], doublings(&uses[i], of_request)};
        for (uint32_t below = key[1]; below-- > 0 && key[1] - below <= MAX_GAP_DOUBLINGS;)
            if (occupied[key[0]] >> below & 1U)
                key[1] = below;
        has_room = keyset_add(&parts, key, &group_of[i]);
    }
    *group_count = parts.count;
    keyset_free(&parts);
    free(occupied);
    return has_room;
}

scast_status group_uses(uint32_t *group_of, size_t *group_count, const struct file_use *uses,
                        size_t use_count, const struct darshan_log *log, scast_error *err)
{
    return group_by_kind(group_of, group_count, uses, use_count, log) &&
                   split_at_gaps(group_of, group_count, uses, use_count, true) &&
                   split_at_gaps(group_of, group_count, uses, use_count, false)
               ? SCAST_OK
               : FAIL_MEMORY(err);
}
