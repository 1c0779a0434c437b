/* IOR output as it was printed. Private to the IOR reader, whose steps are:
 *
 *   ior_scan.c       sorts lines into settings, result rows and summaries
 *   ior_settings.c   knows what the labels mean, in text and JSON alike
 *   ior.c            works out each run from its row, its test and its summary
 */
#ifndef IOR_SCAN_H
#define IOR_SCAN_H

#include "base/keyset.h"
#include "ior/ior.h"

enum { MAX_IOR_TESTS = 100000, MAX_IOR_ROWS = 1000000, MAX_IOR_FIELDS = 48 };

/* Every number is NAN until it is seen. */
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
    IOR_TRANSFER, /* these two are exact */
    IOR_BLOCK,
    IOR_ROUGH_TRANSFER,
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
    IOR_MOVED,
    /* Of a summary, which also repeats the test's id and sizes. */
    IOR_MAX,
    IOR_MEAN,
    IOR_MOVED_MIB,
    IOR_NUMBERS
};

struct ior_facts {
    double of[IOR_NUMBERS];
};

struct ior_test {
    struct ior_facts facts;
    struct ior_facts summary[2]; /* by operation */
    const char *version, *command, *api, *file_name;
    size_t first_row, row_count;
    size_t tables; /* of rows. A second is of some other test, whose settings are lost */
};

struct ior_row {
    size_t operation;
    struct ior_facts facts;
};

enum ior_section { IOR_ELSEWHERE, IOR_IN_SETTINGS, IOR_IN_ROWS, IOR_IN_CSV, IOR_IN_SUMMARY };

/* Its strings point into the text. */
struct ior_scan {
    struct ior_test *tests;
    size_t test_count, test_capacity;
    struct ior_row *rows;
    size_t row_count, row_capacity, broken_rows;

    enum ior_section section;
    const char *version, *command; /* of the current launch of IOR */
    size_t first_test_of_launch, label_words;
    double next_test_id;
    struct keyset hosts; /* hashes, from the lines "task 3 on node7" */
    size_t placed_tasks;
    bool in_returned_hints;
    struct ior_facts next_row; /* what is printed ahead of a row */
    struct ior_row summary;    /* the one being read */
    unsigned json_parts;       /* of the current test, a bit for each */
    bool json_row_is_open;
    char *headings[MAX_IOR_FIELDS];
    size_t heading_count;
    char separator; /* of CSV */
};

/* The caller frees `tests`, `rows` and `hosts` even on failure. */
scast_status ior_scan(struct ior_scan *out, char *text, scast_error *err);

struct ior_facts ior_no_facts(void);

/* The number that a text begins with, or NAN. */
double ior_number(const char *text);

void ior_take_setting(struct ior_test *test, const char *label, const char *value);

/* A field of a result row or a summary, by its heading or its JSON key. */
void ior_take_field(struct ior_facts *facts, const char *label, const char *value);

/* What only the command line tells. It never overrides what IOR printed. */
void ior_take_command(struct ior_facts *facts, const struct ior_test *test);

#endif
