/* Rows of IOR's two tables that people copy without the lines above them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MAX_IOR_FIELDS = 48 };

enum ior_row_kind { IOR_NO_ROW, IOR_RESULT_ROW, IOR_SUMMARY_ROW };

struct ior_line {
    enum ior_row_kind kind;
    const char *headings; /* with commas between */
};

/* Tells by its fields which table of which version a line is from. */
struct ior_line ior_line_kind(const char *line);

/* The length of the "FILE:" that grep puts before a row; else 0. */
size_t ior_grep_prefix(const char *line);

/* Launchers label lines with the rank, as "0: " or "[1,0]<stream>:", and mail quotes them. */
size_t ior_label_length(const char *line);

bool ior_has_rows(const char *text);
