/* Output, built in memory for a program to print. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/memory.h"
#include "base/text.h"

/* In the order of the choices of --format. Only the advice for a log has the last. */
enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_MARKDOWN };

/* Starts as {0}. Running out of memory sets `failed` for good, so writers need no checks. */
struct buffer {
    char *text;
    size_t size, capacity;
    bool failed;
    bool in_row; /* a CSV row has begun, so the next cell needs a comma */
};

void buffer_add(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_add_bytes(struct buffer *buffer, const char *bytes, size_t size);
void buffer_repeat(struct buffer *buffer, const char *text, size_t times);

/* A paragraph, wrapped for a terminal, with every line indented. */
void buffer_paragraph(struct buffer *buffer, size_t indent, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Turns the tabs in the lines from `start` on into aligned columns. `sides` has an 'l' or an 'r'
 * for each column, and its last letter stands for any further ones. */
void buffer_align(struct buffer *buffer, size_t start, const char *sides);

/* The cells of a CSV row. */
void csv_text(struct buffer *buffer, const char *text);         /* stays text in a spreadsheet */
void csv_number(struct buffer *buffer, double value);           /* empty for NaN */
void csv_headings(struct buffer *buffer, const char *headings); /* our own, with commas between */
void csv_end_row(struct buffer *buffer);

/* Rounds to six significant digits, more than any measurement has, but keeps every digit before the
 * decimal point. */
double rounded(double value);

void buffer_free(struct buffer *buffer);
