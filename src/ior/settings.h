/* What IOR's labels mean, in text and JSON alike. Labels are told apart by their words and not by
 * IOR's version, since builds between releases mix the forms of several. */
#pragma once

#include "data/pattern.h"
#include "ior/options.h"

/* What IOR can print. Every number is NAN until it is seen. */
enum ior_number {
    /* Of a test. */
    IOR_TEST_ID,
    IOR_NODES,
    IOR_TASKS,
    IOR_PER_NODE,
    IOR_FILE_PER_PROCESS,
    IOR_COLLECTIVE,
    IOR_RANDOM,
    IOR_READS_OWN,
    IOR_REPETITIONS,
    IOR_SEGMENTS,
    IOR_TRANSFER,
    IOR_BLOCK,
    IOR_ROUGH_TRANSFER, /* "rough" sizes are as IOR rounds them for people */
    IOR_ROUGH_BLOCK,
    IOR_ROUGH_AGGREGATE,
    IOR_COUNT,
    IOR_STRIPE_SIZE,
    /* Of a row, which may also have the tasks and the layout. */
    IOR_MIB_S,
    IOR_ITERATION,
    IOR_BLOCK_KIB,
    IOR_TRANSFER_KIB,
    IOR_SECONDS,
    IOR_SECONDS_ROUNDING,
    IOR_OPEN_SECONDS,
    IOR_CLOSE_SECONDS,
    IOR_MOVED,
    /* Of a summary, which also repeats the test's id and sizes. */
    IOR_MAX,
    IOR_MEAN,
    IOR_MOVED_MIB,
    IOR_REORDERS,
    IOR_REORDERS_AT_RANDOM,
    IOR_NUMBERS
};

struct ior_facts {
    double of[IOR_NUMBERS];
};

struct ior_test {
    struct ior_facts facts;
    struct ior_facts summary[2]; /* by operation */
    const char *version, *command, *api, *file_name, *began;
    struct ior_options options;
    bool is_excerpt; /* its settings are not there, but at most those in its summary */
    size_t line;
    size_t first_row, row_count;
    size_t tables; /* of result rows. A second table is of a test whose settings were lost */
};

struct ior_facts ior_no_facts(void);

/* The number that a text begins with, or NAN. */
double ior_number(const char *text);

void ior_take_setting(struct ior_test *test, const char *label, const char *value);

/* A field of a result row or a summary, by its heading or its JSON key. */
void ior_take_field(struct ior_facts *facts, const char *label, const char *value);

/* What a summary tells of a test that is an excerpt. */
void ior_take_summary(struct ior_test *test, const struct ior_facts *summary);

/* What only the command line tells. It never overrides what IOR printed. */
void ior_take_command(struct ior_facts *facts, const struct ior_test *test);
