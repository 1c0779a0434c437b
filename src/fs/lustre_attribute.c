#include "fs/lustre_attribute.h"

#include <string.h>

#include "fs/lustre_layout.h"
#include "fs/tool.h"

enum {
    MAGIC_PLAIN = 0x0BD10BD0,
    MAGIC_WITH_POOL = 0x0BD30BD0,
    MAGIC_WITH_LIST = 0x0BD50BD0,
    MAGIC_COMPOSITE = 0x0BD60BD0
};
enum { PATTERN_RAID0 = 0x1, PATTERN_MDT = 0x100, PATTERN_OVERSTRIPED = 0x200 };

/* Counts from here up stand for -32 to -1. */
enum { FIRST_NEGATIVE = 0xFFE0, ANY_TARGET = 0xFFFF };

/* These four are laid out as Lustre's lustre_user.h lays them out. */
struct lov_plain {
    uint32_t magic, pattern;
    uint64_t object_id[2];
    uint32_t stripe_size;
    uint16_t stripe_count, first_target;
    char pool[16]; /* not with MAGIC_PLAIN */
};
struct lov_object {
    uint32_t unused[5], target;
};
struct lov_composite {
    uint32_t magic, size, generation;
    uint16_t flags, entry_count, unused[8];
};
struct lov_entry {
    uint32_t id, flags;
    uint64_t start, end;
    uint32_t offset, size, unused[4];
};
_Static_assert(sizeof(struct lov_plain) == LOV_PLAIN_SIZE && sizeof(struct lov_object) == 24 &&
                   sizeof(struct lov_composite) == 32 && sizeof(struct lov_entry) == 48,
               "no padding");

struct bytes {
    const unsigned char *start;
    size_t size;
};

/* Copies what there is of it, and returns whether that is all. */
static bool take(void *out, size_t size, struct bytes from, size_t offset)
{
    size_t there = offset < from.size ? size_min(size, from.size - offset) : 0;
    memset(out, 0, size);
    if (there > 0)
        memcpy(out, from.start + offset, there);
    return there == size;
}

static size_t header_size(const struct lov_plain *plain)
{
    return plain->magic == MAGIC_PLAIN ? offsetof(struct lov_plain, pool) : sizeof *plain;
}

size_t lov_size(const unsigned char *bytes, size_t available)
{
    struct bytes all = {bytes, available};
    struct lov_plain plain;
    struct lov_composite composite;
    (void)take(&plain, sizeof plain, all, 0);
    (void)take(&composite, sizeof composite, all, 0);
    size_t objects = plain.magic == MAGIC_WITH_LIST ? plain.stripe_count : 0;
    return size_min(available, plain.magic == MAGIC_COMPOSITE
                                   ? composite.size
                                   : header_size(&plain) + objects * sizeof(struct lov_object));
}

static scast_status damaged(scast_error *err)
{
    return FAIL(err, SCAST_EINPUT, "its attribute lustre.lov is of a form that is not known");
}

static scast_status add_component(struct found_layout *out, struct bytes bytes,
                                  const struct lov_entry *entry, bool is_directory,
                                  scast_error *err)
{
    struct lov_plain plain;
    (void)take(&plain, sizeof plain, bytes, 0);
    if ((plain.magic != MAGIC_PLAIN && plain.magic != MAGIC_WITH_POOL &&
         plain.magic != MAGIC_WITH_LIST) ||
        bytes.size < header_size(&plain))
        return damaged(err);
    if (plain.pattern & ~(uint32_t)(PATTERN_RAID0 | PATTERN_MDT | PATTERN_OVERSTRIPED))
        lustre_layout_lacks(out, phrase_of("the pattern %#x", plain.pattern).text);
    bool is_negative = plain.stripe_count >= FIRST_NEGATIVE;
    bool is_extension = entry->flags & FLAG_EXTENSION;
    struct lustre_component next = {
        .start = entry->start,
        .end = entry->end,
        .count = plain.stripe_count - (is_negative ? 0x10000 : 0),
        .size = (uint64_t)plain.stripe_size << (is_extension ? 10 : 0),
        .first_target = is_directory && plain.first_target != ANY_TARGET ? plain.first_target : -1,
        .flags = entry->flags,
        .is_on_mdt = plain.pattern & PATTERN_MDT,
        .is_overstriped = plain.pattern & PATTERN_OVERSTRIPED};
    if (plain.magic != MAGIC_PLAIN)
        name_copy(next.pool, phrase_of("%.*s", (int)sizeof plain.pool, plain.pool).text);
    bool has_objects =
        is_directory ? plain.magic == MAGIC_WITH_LIST : (entry->flags & FLAG_HAS_OBJECTS) != 0;
    for (size_t i = 0; has_objects && !is_extension && !is_negative && i < plain.stripe_count;
         i++) {
        struct lov_object object;
        if (!take(&object, sizeof object, bytes, header_size(&plain) + i * sizeof object))
            break;
        found_add_target(out, phrase_of("%u", object.target).text);
        next.listed += is_directory;
    }
    lustre_layout_add(out, &next);
    return SCAST_OK;
}

scast_status lov_parse(struct found_layout *out, const unsigned char *bytes, size_t size,
                       bool is_directory, scast_error *err)
{
    struct bytes all = {bytes, size};
    struct lov_composite composite;
    struct lov_entry entry = {.flags = FLAG_HAS_OBJECTS, .end = TO_END_OF_FILE};
    if (!take(&composite, sizeof composite, all, 0))
        return damaged(err);
    out->layout.is_composite = composite.magic == MAGIC_COMPOSITE;
    if (!out->layout.is_composite)
        TRY(add_component(out, all, &entry, is_directory, err));
    for (size_t i = 0; out->layout.is_composite && i < composite.entry_count; i++) {
        if (!take(&entry, sizeof entry, all, sizeof composite + i * sizeof entry) ||
            entry.offset > size || entry.size > size - entry.offset)
            return damaged(err);
        TRY(add_component(out, (struct bytes){bytes + entry.offset, entry.size}, &entry,
                          is_directory, err));
    }
    return out->layout.count > 0 ? lustre_layout_end(out, err) : damaged(err);
}

void lov_write_plain(unsigned char out[LOV_PLAIN_SIZE], const struct component *c)
{
    struct lov_plain plain = {.magic = MAGIC_WITH_POOL,
                              .pattern = PATTERN_RAID0 | (c->overstripes ? PATTERN_OVERSTRIPED : 0),
                              .stripe_count = (uint16_t)(c->overstripes ? c->overstripes
                                                         : c->striping.count == EVERY_TARGET
                                                             ? -1
                                                             : (int32_t)c->striping.count),
                              .first_target = ANY_TARGET};
    /* Without a name, the file would get the pool of its directory's first component. */
    text_append(plain.pool, sizeof plain.pool, "%s", *c->pool ? c->pool : NO_POOL);
    memcpy(out, &plain, sizeof plain);
}
