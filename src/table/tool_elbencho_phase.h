/* One phase of elbencho, as any form of its output shows it, and the run that it makes. */
#pragma once

#include "table/tool_runs.h"

enum field {
    PHASE,
    DATE,
    LABEL,
    COMMAND,
    PATH_TYPE,
    PATHS,
    HOSTS,
    THREADS,
    DIRS,
    FILES,
    FILE_SIZE,
    BLOCK,
    DIRECT,
    RANDOM,
    DEPTH,
    SHARED,
    TRUNCATE,
    MIB_S,
    MIB_MOVED,
    FIELDS
};

enum { MAX_COMMAND_WORDS = 200 };

struct phase {
    struct phrase field[FIELDS];
    size_t word_count;
    const char *words[MAX_COMMAND_WORDS]; /* of the command, in `command` */
    char command[sizeof(struct text_line)];
};

void elbencho_set_command(struct phase *p, const char *command);

/* The word after the last of these flags, "" if there is none, and NULL without the flag. */
const char *elbencho_flag(const struct phase *p, const char *flags);

/* Returns how many paths the command names, and the last of them. */
size_t elbencho_paths(const char **last, const struct phase *p);

/* Completes `run` and adds it, if the phase only wrote or only read. */
scast_status elbencho_add_phase(struct tool_runs *runs, const struct phase *p, struct tool_run run,
                                scast_error *err);
