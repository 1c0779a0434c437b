/* From the advice for a log to the commands that set each layout and take it back. */
#pragma once

#include "advise/log_advice.h"

/* Each is NULL where there is none. */
struct layout_commands {
    const char *show; /* prints what the next one replaces */
    const char *apply, *undo;
    bool moves_data;      /* they act on an input file, and not on a directory */
    bool undo_is_default; /* the log did not show all of the layout, so it drops the new one */
};

/* The commands live in `arena`, in which a lack of memory sticks. */
struct layout_commands group_commands(struct arena *arena, const struct group_advice *advice,
                                      unsigned fs_type);

/* Those of the one type that the file system can be; else none. */
struct layout_commands sole_commands(struct arena *arena, const struct group_advice *advice);

/* Decides where each layout is set, and notes where groups would get in each other's way. */
void assign_directories(struct log_advice *advice, const struct job_profile *profile,
                        const struct advisors *advisors);
