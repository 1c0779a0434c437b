/* The one table that each kind of file system fills in, and what its operations work on. The same
 * argument lists serve the commands that advice prints and those that apply runs. */
#pragma once

#include <limits.h>

#include "base/child.h"
#include "data/measurement.h"

enum { RECIPE_SIZE = 2048, RAW_SIZE = 16384, MAX_FILE_TARGETS = 2048 };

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

/* What reading the layout of a file or a directory gave. */
struct found_layout {
    struct layout layout; /* as it is stored: a 0, or no pool, leaves a value to the file system */
    /* The same components as a new file gets them, as far as that is known. A directory stores any
     * count, so only fs_sample makes the counts certain. */
    struct layout granted;
    bool is_sampled; /* `granted` is what a file got */
    bool is_inherited;
    bool root_may_add_pool;     /* to a plain layout that names none, as on Lustre */
    bool has_hidden_components; /* it is progressive, and only the last component is known */
    /* The driver's own exact record, from which it restores the layout. Saved layouts store it, so
     * its form never changes. */
    char recipe[RECIPE_SIZE];
    char unsupported[NAME_SIZE]; /* a feature that neither the layout nor the recipe holds; or "" */
    char raw[RAW_SIZE];  /* the kernel's own record in hexadecimal, which restores all; or "" */
    size_t target_count; /* of a file, where the file system tells */
    uint32_t targets[MAX_FILE_TARGETS];
};

enum fs_verb {
    FS_SET,     /* a directory's layout, for the files made in it later */
    FS_MIGRATE, /* copies a file's data to a new layout */
    FS_SHOW,
    FS_SHOW_FILE,
    FS_DROP, /* a directory's own layout */
    FS_VERB_COUNT
};

struct filesystem;
struct quota;

/* Paths are absolute. An operation is NULL where the file system has none. */
struct fs_driver {
    const char *key, *title;
    const char *family;      /* the key without a version */
    const char *mount_types; /* as the kernel names them */
    bool has_components;     /* a layout that is set may be progressive */

    /* The words of its tool before the options and the path; NULL where it has no such command. */
    const char *verbs[FS_VERB_COUNT][4];
    /* Adds the options of FS_SET and FS_MIGRATE, or says why the layout cannot be set. */
    scast_status (*add_options)(struct words *words, const struct layout *layout, scast_error *err);
    /* Ends a printed command with its path, where that takes more than one word. */
    void (*add_path)(struct words *words, const char *path);

    /* May improve on the name, and say what is counted. */
    scast_status (*identify)(struct filesystem *fs, const char *directory, scast_error *err);
    /* Those that the component can lie on: its pool's, and under buddy mirroring the groups. */
    scast_status (*list_targets)(struct targets *out, struct filesystem *fs, const char *directory,
                                 const struct component *component, scast_error *err);
    /* Adds the size and the free space to targets that were just listed without them. */
    scast_status (*read_space)(struct targets *targets, struct filesystem *fs,
                               const char *directory, const struct component *component,
                               scast_error *err);
    /* Narrows `out` to each quota that counts a new file in the component's pool. */
    scast_status (*read_quota)(struct quota *out, struct filesystem *fs, const char *directory,
                               const struct component *component, scast_error *err);
    /* It may leave `granted` empty, for the same as `layout`. */
    scast_status (*read)(struct found_layout *out, struct filesystem *fs, const char *path,
                         bool is_directory, scast_error *err);
    /* Gives what a new file in the directory gets, and leaves none behind. Where this is NULL, an
     * empty file is made and read. */
    scast_status (*sample)(struct layout *out, struct filesystem *fs, const char *directory,
                           const struct found_layout *found, scast_error *err);
    /* `former` is the directory's layout until now. */
    scast_status (*set)(struct filesystem *fs, const char *directory, const struct layout *layout,
                        const struct layout *former, scast_error *err);
    /* From the recipe or the raw record of `former`. With NULL, the directory inherits again. */
    scast_status (*restore)(struct filesystem *fs, const char *directory,
                            const struct found_layout *former, scast_error *err);
    /* A new, empty file with a plain layout, on the targets of a list such as "3,1", or on any if
     * that is NULL. It has the mode and the group that open() would give it. */
    scast_status (*create)(struct filesystem *fs, const char *path, const struct layout *layout,
                           const char *targets, scast_error *err);
};

/* Each is defined in the file of its name. */
extern const struct fs_driver LUSTRE_DRIVER, BEEGFS7_DRIVER, BEEGFS8_DRIVER, CEPHFS_DRIVER,
    ORANGEFS_DRIVER, SITE_DRIVER;

/* One mounted file system. */
struct filesystem {
    const struct fs_driver *driver;
    const char *command;          /* the site's own; or NULL */
    char root[PATH_MAX];          /* where it is mounted */
    bool is_bind_of_subdirectory; /* so `root` is not the file system's own */
    char source[PATH_MAX];
    char name[NAME_SIZE]; /* the same on every client, as far as can be */
    enum resource resource;
    struct child_limits limits;
    bool can_create; /* this user can create a file with a layout of its own */
    bool can_place;  /* and name its targets */

    bool is_dry; /* changes are listed in `actions`, and not made */
    struct fs_action {
        struct fs_action *next;
        const char *command; /* as one would type it */
    } * actions;             /* the changes so far, in order */
    struct arena memory;     /* for `actions` and tools' output; fs_forget frees it */
    void *cache;             /* the driver's own, in `memory`; or NULL */
};
