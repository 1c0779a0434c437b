/* Sorts the lines of IOR's output into settings, result rows and summaries, as they were printed.
 * ior.c then works out each run from its row, its test and its summary. */
#pragma once

#include "base/keyset.h"
#include "ior/excerpt.h"
#include "ior/settings.h"

enum { MAX_IOR_TESTS = 100000, MAX_IOR_ROWS = 1000000 };

struct ior_row {
    size_t operation;
    struct ior_facts facts;
    size_t line;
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
    const char *began;             /* of the launch, or of the test that comes next */
    size_t line;
    size_t first_test_of_launch, label_words;
    double next_test_id;
    struct keyset hosts; /* hashes, from the lines "task 3 on node7" */
    size_t placed_tasks;
    bool in_passed_hints, in_returned_hints;
    const char *grepped_file;  /* that grep put before the current line; or "" */
    struct ior_facts next_row; /* what is printed ahead of a row */
    struct ior_row summary;    /* the one being read */
    unsigned json_parts;       /* of the current test, a bit for each */
    bool json_row_is_open;
    char *headings[MAX_IOR_FIELDS]; /* of the current text table */
    size_t heading_count;
    struct ior_csv *csv; /* NULL before the first CSV heading */
};

/* Whether there is output of IOR somewhere in a text. */
bool ior_recognizes(const char *text);

/* Whether all that there is of it are rows of its tables. */
bool ior_is_excerpt(const char *text);

/* `text` is overwritten. The caller frees the scan even on failure. */
scast_status ior_scan(struct ior_scan *out, char *text, scast_error *err);
void ior_scan_free(struct ior_scan *scan);
