/* A mounted file system, and the one table of operations that every kind of them fills in. */
#ifndef FS_DRIVER_H
#define FS_DRIVER_H

#include "base/child.h"
#include "data/measurement.h"
#include "fs/fs.h"

enum { RESTORE_ARGS_SIZE = 2048, MAX_FILE_TARGETS = 2048 };

struct target {
    uint32_t id;
    bool is_usable;         /* for new files */
    char state[NAME_SIZE];  /* in the file system's words */
    char server[NAME_SIZE]; /* "" if not known */
    double size, free;      /* bytes; both 0 if not known */
};

/* Starts as {0}. `list` is malloc'ed. */
struct targets {
    struct target *list;
    size_t count, capacity;
};

/* A layout as it was read from a file or a directory. */
struct found_layout {
    struct striping striping; /* of the last component; a 0 leaves it to the file system */
    bool uses_all;            /* targets, whatever their number */
    bool is_progressive, is_inherited;
    char pool[NAME_SIZE];
    char restore_args[RESTORE_ARGS_SIZE]; /* all that the driver needs to bring it back */
    char unsupported[NAME_SIZE];          /* what the recipe would lose; or "" */
    size_t target_count;                  /* of a file, where the file system tells */
    uint32_t targets[MAX_FILE_TARGETS];
};

struct filesystem;

/* Paths are absolute. An operation is NULL where the file system has none. */
struct fs_driver {
    const char *key, *title;
    const char *mount_types; /* as the kernel names them */
    /* May improve on the name, and say what is counted. */
    scast_status (*identify)(struct filesystem *fs, const char *directory, scast_error *err);
    /* Those of the pool, unless that is "". */
    scast_status (*list_targets)(struct targets *out, struct filesystem *fs, const char *directory,
                                 const char *pool, scast_error *err);
    scast_status (*read)(struct found_layout *out, struct filesystem *fs, const char *path,
                         bool is_directory, scast_error *err);
    /* Keeps the pool of `former`, the directory's layout until now. */
    scast_status (*set)(struct filesystem *fs, const char *directory, struct striping striping,
                        const struct found_layout *former, scast_error *err);
    /* Without a recipe, the directory inherits again. */
    scast_status (*restore)(struct filesystem *fs, const char *directory, const char *restore_args,
                            scast_error *err);
    /* A new, empty file on the targets of a list such as "3,1", or on any if that is NULL. */
    scast_status (*create)(struct filesystem *fs, const char *path, struct striping striping,
                           const char *targets, scast_error *err);
};

extern const struct fs_driver LUSTRE_DRIVER, BEEGFS7_DRIVER, BEEGFS8_DRIVER, CEPHFS_DRIVER,
    ORANGEFS_DRIVER, SITE_DRIVER;

/* What a user may say about a file system. Starts as {0}. The strings are borrowed. */
struct fs_choice {
    const char *type;    /* a driver's key, instead of detection */
    const char *command; /* the site's own, instead of any other driver */
    double seconds;      /* that a tool may take; 0 for the default */
};

struct filesystem {
    const struct fs_driver *driver;
    const char *command;
    char root[PATH_MAX]; /* where it is mounted */
    char source[PATH_MAX];
    char name[NAME_SIZE]; /* the same on every client, as far as can be */
    enum resource resource;
    struct child_limits limits;
    bool can_create;

    bool is_dry;         /* changes are listed in `actions`, and not made */
    char *actions;       /* the changes so far as shell commands, one a line; or NULL */
    struct arena memory; /* for `actions` and tools' output; fs_forget frees it */
};

/* detect.c. `directory` receives the path without links. The caller calls fs_forget in any case. */
scast_status fs_open(struct filesystem *out, char directory[PATH_MAX], const char *path,
                     struct fs_choice choice, scast_error *err);
void fs_forget(struct filesystem *fs);

/* The driver of that key, or NULL. */
const struct fs_driver *fs_driver_named(const char *key);

/* The mount that holds `directory`, from the text of /proc/self/mountinfo. Returns its type. */
struct phrase mount_find(struct filesystem *out, const char *mountinfo, const char *directory);

/* How layouts were set, as a table records it. */
const char *fs_mechanism(const struct filesystem *fs, bool is_placed);

/* operations.c: what callers use. */
scast_status fs_read(struct found_layout *out, struct filesystem *fs, const char *path,
                     bool is_directory, scast_error *err);
scast_status fs_targets(struct targets *out, struct filesystem *fs, const char *directory,
                        const char *pool, scast_error *err);
size_t usable_targets(const struct targets *targets);

/* Brings a directory's layout back, and proves it by reading it. */
scast_status fs_bring_back(struct filesystem *fs, const char *directory,
                           const struct found_layout *former, scast_error *err);

/* "4 targets with 1 MiB stripes, pool flash (inherited)". */
struct phrase found_shown(const struct found_layout *found);

#endif
