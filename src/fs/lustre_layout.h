/* Puts a layout together from Lustre's components, whether lfs printed them or the kernel gave
 * them. */
#pragma once

#include "fs/driver.h"

/* Lustre's flags of a component. The first three are settings, and the next two only say what
 * state a file is in. */
enum {
    FLAG_PREFER_READ = 0x2,
    FLAG_PREFER_WRITE = 0x4,
    FLAG_NO_SYNC = 0x20,
    FLAG_STALE = 0x1,
    FLAG_HAS_OBJECTS = 0x10,
    FLAG_EXTENSION = 0x40
};

/* The name of a pool that keeps files out of the root's pool. */
#define NO_POOL "ignore"

/* A component as Lustre stores it. */
struct lustre_component {
    uint64_t start, end;
    int32_t count;        /* -1 for every target, and less for several stripes on each */
    uint64_t size;        /* of a stripe, or with FLAG_EXTENSION of a step of growth */
    int32_t first_target; /* -1 for any */
    uint32_t flags;
    bool is_on_mdt, is_overstriped;
    char pool[POOL_NAME_SIZE];
    size_t listed; /* how many of the last of `targets` in the found_layout are its list; or 0 */
};

void lustre_layout_add(struct found_layout *found, const struct lustre_component *next);

/* Keeps the first feature that is named. */
void lustre_layout_lacks(struct found_layout *found, const char *feature);

/* After the last component. Writes the recipe. */
scast_status lustre_layout_end(struct found_layout *found, scast_error *err);
