/* Gives the rows of IOR's two tables of text to their tests, or makes tests of rows that have none.
 */
#pragma once

#include "ior/scan.h"

enum { NO_OPERATION = 2 };

scast_status ior_take_table_line(struct ior_scan *s, char *line, struct ior_line known,
                                 scast_error *err);
struct ior_test *ior_test_of_summary(const struct ior_scan *s);

/* What that needs of scan.c. */
size_t ior_operation_named(const char *word);
size_t ior_split_words(char *fields[MAX_IOR_FIELDS], char *line);
struct ior_test *ior_current_test(const struct ior_scan *s);
void ior_begin_launch(struct ior_scan *s, const char *command);
scast_status ior_begin_test(struct ior_scan *s, enum ior_section section, scast_error *err);
scast_status ior_add_row(struct ior_scan *s, struct ior_row row, scast_error *err);
