/* From the advice for a log to the commands that set each layout and take it back. */
#ifndef ADVISE_LOG_COMMANDS_H
#define ADVISE_LOG_COMMANDS_H

#include "advise/log_advice.h"

/* Each is "" where there is none. */
struct layout_commands {
    char show[COMMAND_SIZE]; /* prints what the next one replaces */
    char apply[COMMAND_SIZE];
    char undo[COMMAND_SIZE];
    bool moves_data;      /* they act on an input file, and not on a directory */
    bool undo_is_default; /* the log did not show all of the layout, so it drops the new one */
};

void group_commands(struct layout_commands *out, const struct group_advice *advice,
                    unsigned fs_type);

/* Those of the one type that the file system can be; else none. */
void sole_commands(struct layout_commands *out, const struct group_advice *advice);

/* Decides where each layout is set, and notes where groups would get in each other's way. */
void assign_directories(struct log_advice *advice, const struct job_profile *profile,
                        const struct advisors *advisors);

#endif
