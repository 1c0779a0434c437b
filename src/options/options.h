/* Command lines of the three programs. One row describes an option for parsing, for its default and
 * for --help. This is no part of the library, because getopt_long keeps global state. */
#pragma once

#include "output/buffer.h"

enum { MAX_OPTION_GROUPS = 12, MAX_OPTIONS = 96 };

struct option_row;

/* Reads `text` into the row's field. The caller adds the option's name to an error. */
typedef scast_status option_parser(void *field, const struct option_row *row, const char *text,
                                   scast_error *err);

struct option_row {
    const char *name;
    const char *value; /* as the help shows it, such as "SIZE"; NULL for a switch */
    option_parser *parse;
    size_t offset; /* of the field, in the structure of the row's group */
    const char *help;
    char letter;        /* of a short form; or 0 */
    double min, max;    /* for the parser */
    const char *preset; /* the default, as one would type it; or NULL */
};

/* A row. The help may be followed by further fields, such as `.min = 1`. */
#define OPTION(name_, value_, parse_, offset_, ...)                                                \
    {                                                                                              \
        .name = (name_), .value = (value_), .parse = (parse_), .offset = (offset_),                \
        .help = __VA_ARGS__                                                                        \
    }

/* Rows that fill one structure. The help joins the groups that have the same title. */
struct option_group {
    const char *title;
    const struct option_row *rows; /* they end with {0} */
    size_t offset;                 /* of that structure, in the state that is parsed into */
};

struct command_line {
    char **operands; /* the words that are no options, with a NULL after them */
    size_t operand_count;
    size_t before_dashes;                 /* how many of them stood before a "--" */
    const char *given[MAX_OPTION_GROUPS]; /* for each group, the name of one that was given */
    bool wants_help;                      /* -h or --help, which every command line has */
};

/* Sets the presets in `state`, and then the options among the words after `argv[0]`. The groups end
 * with {0}. A wrong option does not end the parsing, so that a --dry-run behind it still counts;
 * the first error is returned. Names are never abbreviated, so that a new option cannot break a
 * script. The operands are moved to the front of the words. */
scast_status options_parse(struct command_line *out, void *state, const struct option_group *groups,
                           char **argv, scast_error *err);

/* The options under their titles, with --help in the last group. */
void options_write_help(struct buffer *buffer, const struct option_group *groups);

option_parser option_switch; /* bool */
option_parser option_text;   /* const char *, which points into the command line */
option_parser option_input;  /* the same for data to read, of which a second would be ignored */
option_parser option_whole;  /* size_t, from `min` to `max` */
option_parser option_size;   /* uint64_t bytes, 1 or more */
option_parser option_time;   /* double seconds: 1 ms or more, or from 0 if `min` is negative */
option_parser option_share;  /* double below 1: from 0, or above 0 if `min` is positive */
option_parser option_choice; /* an enum: the place of the text in `value`, such as "text|json" */
