/* Finds the file system that holds a directory, and works on it through its driver. */
#pragma once

#include "fs/driver.h"

/* What a user may say about a file system. Starts as {0}. The strings are borrowed. */
struct fs_choice {
    const char *type;    /* a driver's key or family, instead of detection */
    const char *command; /* the site's own, instead of any other driver */
    double seconds;      /* that a tool may take; 0 for the default */
};

/* `directory` receives the path without links. The caller calls fs_forget in any case. */
scast_status fs_open(struct filesystem *out, char directory[PATH_MAX], const char *path,
                     struct fs_choice choice, scast_error *err);
void fs_forget(struct filesystem *fs);

/* The driver of that key, or NULL. */
const struct fs_driver *fs_driver_named(const char *key);

/* The mount that holds `directory`, from the text of /proc/self/mountinfo. Returns its type. */
struct phrase mount_find(struct filesystem *out, const char *mountinfo, const char *directory);

scast_status fs_read(struct found_layout *out, struct filesystem *fs, const char *path,
                     bool is_directory, scast_error *err);

/* Sets `found->granted` by making a file in the directory, whose layout is `found`. It fails if the
 * directory takes no file. */
scast_status fs_sample(struct found_layout *found, struct filesystem *fs, const char *directory,
                       scast_error *err);

/* What it does for a driver without a way of its own. */
scast_status fs_sample_empty_file(struct layout *out, struct filesystem *fs, const char *directory,
                                  scast_error *err);

/* Where no file may be made: cuts the counts of `layout` to the targets that can take new files.
 * They stay if the targets cannot be listed. */
void fs_cap_counts(struct layout *layout, struct filesystem *fs, const char *directory);

scast_status fs_targets(struct targets *out, struct filesystem *fs, const char *directory,
                        const struct component *component, scast_error *err);
size_t usable_targets(const struct targets *targets);

/* Targets as a driver's `create` takes them, such as "3,1"; NULL if memory ran out. */
const char *targets_list(struct arena *arena, const uint32_t *targets, size_t count);

/* A plain layout with the pool and the mirroring of the last component of `former`. */
struct layout plain_in_pool(struct striping striping, const struct layout *former);

/* Brings a directory's layout back, and proves it by reading it. */
scast_status fs_restore(struct filesystem *fs, const char *directory,
                        const struct found_layout *former, scast_error *err);

static inline bool found_is_progressive(const struct found_layout *found)
{
    return found->has_hidden_components || is_progressive(&found->layout);
}

/* What new files get: "4 targets with 1 MiB stripes, pool flash (inherited)". */
struct phrase found_shown(const struct found_layout *found);
