/* What a command is, and what every command is given. Each has a file with its own options and
 * state. The program runs one command and ends, so those are static. */
#pragma once

#include "base/notes.h"
#include "options/options.h"
#include "options/outputs.h"

enum { EXIT_USAGE = 2, MAX_FOLDS = 100 };

/* The first member of each command's options. */
struct context {
    struct command_line line;
    const char *typed; /* the whole command, for a refusal to add flags to; or NULL */
    enum format format;
    size_t seed, threads;
    bool quiet;
    bool logs_stages;     /* progress is shown also where there is no terminal */
    bool is_stdout_taken; /* by a file, so the result goes to standard error */
    struct notes notes;
    struct buffer output; /* printed if the command succeeds */
    struct arena arena;
};

struct command {
    const char *name, *usage, *summary, *details, *examples;
    const char *program;     /* that has the command, if this one has only its name and summary */
    struct context *context; /* the groups' offsets count from here */
    struct option_group groups[MAX_OPTION_GROUPS + 1];
    void (*init)(void); /* sets what no preset can, before the parsing; may be NULL */
    scast_status (*run)(scast_error *err);
    void (*release)(void); /* frees the command's state; may be NULL */
    /* Instead of `run` if a job's command follows "--". It must start the job even if `mistake`
     * says that the options were wrong, and returns the exit status. */
    int (*start_job)(const scast_error *mistake);
};

/* --format, and the rows that `run` has too. */
extern const struct option_row CONTEXT_OPTIONS[];
#define COMMON_OPTIONS                                                                             \
    {                                                                                              \
        .title = "Common options", .rows = CONTEXT_OPTIONS                                         \
    }
#define COMMON_OPTIONS_BUT_FORMAT                                                                  \
    {                                                                                              \
        .title = "Common options", .rows = CONTEXT_OPTIONS + 1                                     \
    }

#define OPTION_OUTPUT(at, value, ...)                                                              \
    OPTION("output", value, option_text, at, __VA_ARGS__, .letter = 'o')
#define OPTION_DRY_RUN(at, help) OPTION("dry-run", NULL, option_switch, at, help, .letter = 'n')
#define OPTION_ENCODING(at)                                                                        \
    OPTION("encoding", "NAME", option_text, at,                                                    \
           "of text files, such as windows-1252 (default UTF-8)")

void command_write_help(struct buffer *buffer, const struct command *command);

/* The last names of the first few operands, for a model or a page to record. */
struct phrase operands_shown(const struct context *context);

/* Does output_check, and also refuses an output that is an operand, or is or lies in `input`. That
 * may be NULL, and is needed only for an input that may be of the output's kind. */
scast_status check_output(struct context *context, const char *path, enum output_kind kind,
                          const char *flag, const char *input, scast_error *err);

/* Frees the buffer. */
scast_status save_buffer(struct buffer *buffer, const char *path, scast_error *err);
