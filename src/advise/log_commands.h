/* From the advice for a log to the commands that set each layout and take it back. */
#pragma once

#include "advise/log_advice.h"

/* Each is NULL where there is none. */
struct layout_commands {
    const char *show; /* prints what the next one replaces */
    const char *apply, *undo;
    bool moves_data; /* they act on an input file, and not on a directory */
};

/* The file system's own commands, or stripecast's where those could drop a part of the layout. They
 * have an undo only where it is exact. They live in `arena`, in which a lack of memory sticks. */
struct layout_commands group_commands(struct arena *arena, const struct group_advice *advice,
                                      unsigned fs_type);

/* The ones to give first. For a directory they are stripecast's, which read its real layout, keep
 * the rest of it, and put it back exactly. */
struct layout_commands sole_commands(struct arena *arena, const struct group_advice *advice);

/* Lines that make a new directory with the advised layout, for each type that the file system can
 * be; or NULL. */
const char *new_directory_commands(struct arena *arena, const struct group_advice *advice);

/* The group's directory, or NULL if a command must not name it. */
const char *safe_directory(const struct file_group *group);

/* Takes the directory from the advice if its layout would harm the job's other files there. */
void check_other_files(struct group_advice *a, const struct log_advice *advice,
                       const struct job_profile *profile);

/* Decides where each layout is set, and notes where groups would get in each other's way. */
void assign_directories(struct log_advice *advice, const struct job_profile *profile,
                        const struct advisors *advisors);
