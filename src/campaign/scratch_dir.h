/* A folder of our own in the directory that is measured, and one run in it from start to end. */
#pragma once

#include "campaign/launch.h"
#include "fs/filesystem.h"

enum { SCRATCH_NAME_SIZE = 32, CAUSE_SIZE = 640 };

/* Starts as {fs, launcher, schema}. */
struct scratch_dir {
    struct filesystem *fs;
    const struct launcher *launcher;
    const struct schema *schema;
    const struct notes *notes;
    char folder[PATH_MAX];
    struct found_layout start; /* what the folder inherited */
};

/* A name that no other campaign has. */
void scratch_dir_name(char name[SCRATCH_NAME_SIZE]);
bool scratch_dir_name_is_valid(const char *name);

/* Makes the folder, or empties it of what a killed campaign left. */
scast_status scratch_dir_open(struct scratch_dir *scratch_dir, const char *directory,
                              const char *name, scast_error *err);

/* Removes the folder and our files in it, and warns of anything else. */
void scratch_dir_close(struct scratch_dir *scratch_dir);

void scratch_dir_clear(const struct scratch_dir *scratch_dir);

/* So that tools and the launcher together stay within a budget that lasts until `end`. */
struct child_limits limits_until(double end, double seconds, const volatile sig_atomic_t *stop);

/* One run: what is asked, and what came of it. */
struct trial {
    enum trial_kind { TRIAL_MEASURE, TRIAL_REFERENCE, TRIAL_SCAN } kind;
    struct pattern pattern;
    struct striping asked;
    uint32_t target; /* of a scan */

    enum trial_end { TRIAL_OK, TRIAL_FAILED, TRIAL_HUNG, TRIAL_CUT_OFF } end;
    struct striping granted;
    struct probe_result result;
    double time;       /* of its start, since 1970 */
    const char *cause; /* of a failure */
};

struct trial_options {
    const char
        *targets; /* a list such as "3,1", "" for any, or NULL to set the directory's layout */
    double deadline;
    double seconds_left; /* of the budget */
    uint64_t seed;
    const volatile sig_atomic_t *stop;
};

/* Whatever goes wrong is the trial's end, with `cause` as its cause. It leaves no file behind. */
void scratch_dir_run(struct scratch_dir *scratch_dir, struct trial *trial,
                     struct trial_options options, char cause[CAUSE_SIZE]);
