/* A campaign's temporary folder in the directory that is measured, and a run of the probe in it. */
#pragma once

#include "campaign/launch.h"
#include "fs/request.h"

enum { SCRATCH_NAME_SIZE = 32, CAUSE_SIZE = 640 };

/* The caller sets the fields before `folder`. */
struct scratch_dir {
    struct filesystem *fs;
    const struct launcher *launcher;
    const struct schema *schema;
    const struct notes *notes;
    const volatile sig_atomic_t *stop;
    char folder[PATH_MAX];
    struct found_layout inherited;
    bool is_changed;    /* its layout may no longer be the inherited one */
    bool creates_files; /* its layout cannot be set, so each file is created with its own */
    double budget_end;  /* on the steady clock */
    struct child_limits usual_limits; /* of the file system's tools, outside a run */
};

/* A name that no other campaign has. */
void scratch_dir_name(char name[SCRATCH_NAME_SIZE]);
bool scratch_dir_name_is_valid(const char *name);

/* Creates the folder, after removing what a killed campaign left of it, and sees what a new file in
 * it gets. */
scast_status scratch_dir_open(struct scratch_dir *scratch_dir, const char *directory,
                              const char *name, scast_error *err);

/* Removes the folder and our files in it, and warns of anything else. */
void scratch_dir_close(struct scratch_dir *scratch_dir);

/* What the folder needs so that files get `whole`, without leaving the pool that they get now. */
struct layout scratch_dir_layout(const struct scratch_dir *scratch_dir, const struct layout *whole);

/* Sets the folder's layout, or `creates_files` if this user may only create files with one. That
 * is no failure, but `err` then has the refusal. */
scast_status scratch_dir_set(struct scratch_dir *scratch_dir, const struct layout *layout,
                             scast_error *err);

/* As an ordinary user on BeeGFS, who may not be allowed to set a directory's layout. */
static inline bool is_unprivileged(const struct filesystem *fs)
{
    return fs->can_create && !fs->can_place;
}

/* Begins a run that has to end within `seconds_left`. */
void scratch_dir_begin_run(struct scratch_dir *scratch_dir, double seconds_left);

/* Limits for a program that may take `seconds`, shortened so that it ends within the budget. */
struct child_limits scratch_dir_limits(const struct scratch_dir *scratch_dir, double seconds,
                                       const volatile sig_atomic_t *stop);

/* Reads a file's layout, and fails unless it is a plain one in the pool that is measured. A file
 * that was placed on that pool's targets need not name it. */
scast_status scratch_dir_read_layout(struct found_layout *out, struct scratch_dir *scratch_dir,
                                     const char *path, bool is_placed, scast_error *err);

/* Removes the run's files. True if a signal or the end of the budget may have cut the run off. */
bool scratch_dir_end_run(struct scratch_dir *scratch_dir);

/* One run of the probe: what was asked for, and its outcome. */
struct trial {
    enum trial_kind { TRIAL_MEASURE, TRIAL_REFERENCE, TRIAL_SCAN, TRIAL_LAYOUT } kind;
    struct pattern pattern;
    struct striping asked;
    uint32_t target;    /* of a scan */
    const char *layout; /* the name of a compared layout, which stands instead of `asked` */

    enum trial_end { TRIAL_OK, TRIAL_FAILED, TRIAL_HUNG, TRIAL_CUT_OFF } end;
    bool was_launched; /* its layout could be set; the journal does not store this */
    struct striping granted;
    const char *granted_layout; /* as text, instead of `granted`, for a compared layout */
    struct probe_result result;
    double time;       /* of its start, since 1970 */
    const char *cause; /* of a failure */

    bool is_busy;        /* a reference run that found the file system busy */
    size_t withdraws;    /* the trials before such a run that the load may have slowed */
    size_t withdrawn_by; /* the number, from 1, of the trial that withdrew it; or 0 */
};

/* Whether other load may have slowed it, so that nothing may be learned from it. */
static inline bool trial_is_disturbed(const struct trial *trial)
{
    return trial->is_busy || trial->withdrawn_by > 0;
}

/* Whether it measures a plain count, and so belongs in the table. */
static inline bool trial_is_plain(const struct trial *trial)
{
    return trial->kind == TRIAL_MEASURE || trial->kind == TRIAL_REFERENCE;
}

/* Holds the texts of a trial's outcome. */
struct trial_texts {
    char cause[CAUSE_SIZE];
    char granted_layout[LAYOUT_TEXT_SIZE];
};

struct trial_options {
    const struct layout *layout; /* NULL for the one that the folder inherited */
    /* A list such as "3,1", "" for any, or NULL to set the directory's layout. */
    const char *targets;
    double deadline;
    double seconds_left; /* of the budget */
    uint64_t seed;
};

/* Sets the trial's outcome. It leaves no file behind. */
void scratch_dir_run(struct scratch_dir *scratch_dir, struct trial *trial,
                     struct trial_options options, struct trial_texts *texts);
