/* The options that fill a struct site_request. */
#pragma once

#include "cli/command.h"
#include "site/site.h"

/* --filesystem and --config. */
extern const struct option_row SECTION_OPTIONS[];

/* The same, and how to reach the file system, for commands that work on a directory. */
extern const struct option_row FILE_SYSTEM_OPTIONS[];

#define OPTIONS_FOR_SECTION(at)                                                                    \
    {                                                                                              \
        .title = "Options", .rows = SECTION_OPTIONS, .offset = (at)                                \
    }
#define OPTIONS_FOR_FILE_SYSTEM(at)                                                                \
    {                                                                                              \
        .title = "On the file system", .rows = FILE_SYSTEM_OPTIONS, .offset = (at)                 \
    }

/* For a const char *. */
option_parser option_fs_type;

#define OPTION_MODEL(at)                                                                           \
    OPTION("model", "MODEL", option_text, at, "else $STRIPECAST_MODEL, else stripecast.conf",      \
           .letter = 'm')
#define OPTION_TARGET_COUNT(at)                                                                    \
    OPTION("targets", "N", option_whole, at, "that the file system or pool has", .min = 1,         \
           .max = MAX_TARGET_COUNT)
#define OPTION_DIR(at) OPTION("dir", "DIR", option_text, at, "where the job's files go")
#define OPTION_SHOWN_FS(at)                                                                        \
    OPTION("fs-type", "TYPE", option_fs_type, at, "show only its command: lustre, beegfs7, ...")
#define OPTION_SERVICE(at)                                                                         \
    OPTION("service", "PATH|HOST:PORT", option_text, at,                                           \
           "else $STRIPECAST_SERVICE, else stripecast.conf")
#define OPTION_MONITOR_STATE(at)                                                                   \
    OPTION("state", "DIR", option_text, at, "of the monitor; else from stripecast.conf")
#define OPTION_FORCE(at)                                                                           \
    OPTION("force", NULL, option_switch, at, "overrule a refusal, and say which")
