/* Every option of every command. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/arguments.h"

enum option_group { GROUP_JOB, GROUP_OWN, GROUP_LIVE, GROUP_TABLES, GROUP_COMMON, GROUP_COUNT };

struct option_row;
typedef scast_status taker(struct arguments *a, const struct option_row *row, const char *text,
                           scast_error *err);

struct option_row {
    const char *name;
    char letter;          /* or 0 */
    const char *argument; /* NULL for a switch */
    unsigned commands;
    enum option_group group;
    taker *take;
    size_t detail; /* for `take`: an offset in struct arguments, or a kind of rule */
    const char *help;
};

/* Ends with a row that has no name. */
extern const struct option_row OPTIONS[];

#endif
