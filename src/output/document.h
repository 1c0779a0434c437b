/* Tables with a few sentences each, described once and written as text, JSON, CSV or HTML. */
#pragma once

#include "base/stats.h"
#include "base/text.h"
#include "output/json.h"

enum { MAX_DOCUMENT_SECTIONS = 32, MAX_SECTION_COLUMNS = 40 };

enum style {
    STYLE_TEXT,
    STYLE_FLAG,
    STYLE_WHOLE,
    STYLE_DECIMAL,      /* 3.16 */
    STYLE_FIGURE,       /* three significant digits */
    STYLE_PERCENT,      /* of a share: 23% */
    STYLE_FINE_PERCENT, /* 2.3% */
};

enum remark_kind { REMARK_BEFORE, REMARK_AFTER, REMARK_COMMAND };

/* A column. JSON and CSV use its key, and text and HTML its heading. It is left out of the formats
 * whose name is NULL. */
struct doc_column {
    const char *key, *heading;
    enum style style;
};

static inline struct doc_column doc_column_of(const char *key, const char *heading,
                                              enum style style)
{
    return (struct doc_column){.key = key, .heading = heading, .style = style};
}

struct doc_row {
    struct doc_row *next;
    bool stands_out;
    struct doc_cell {
        bool is_set;
        const char *text;
        struct estimate number;
    } cells[MAX_SECTION_COLUMNS];
};

struct remark {
    struct remark *next;
    enum remark_kind kind;
    char text[];
};

struct doc_section {
    struct arena *arena;
    const char *key, *title; /* used like a column's key and heading */
    bool is_single;          /* JSON has its one row as an object */
    size_t column_count;
    struct doc_column columns[MAX_SECTION_COLUMNS];
    bool has_interval[MAX_SECTION_COLUMNS];
    struct doc_row *first, *last;
    struct remark *remarks;
};

/* Starts as {0}. Running out of memory is recorded in the arena, and later fails the buffer that
 * the document is written to, so builders need no checks. */
struct document {
    struct arena arena;
    size_t count;
    struct doc_section sections[MAX_DOCUMENT_SECTIONS];
};

/* A document is too large for the stack. Without memory, this fails the buffer and gives NULL. */
struct document *document_new(struct buffer *buffer);
void document_free(struct buffer *buffer, struct document *document);

struct doc_section *section_begin(struct document *document, const char *key, const char *title);

/* Finds a section by its key, or by its title if it has no key. NULL if there is none. */
const struct doc_section *section_find(const struct document *document, const char *name);

void section_say(struct doc_section *section, enum remark_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The put_ functions fill the row that was begun last. A column appears with its first value. */
void row_begin(struct doc_section *section, bool stands_out);
void put_text(struct doc_section *section, const char *key, const char *heading, const char *text);
void put_whole(struct doc_section *section, const char *key, const char *heading, double number);
void put_percent(struct doc_section *section, const char *key, const char *heading, double share);
void put_decimal(struct doc_section *section, const char *key, const char *heading, double number);
void put_number(struct doc_section *section, struct doc_column field, double number);
void put_estimate(struct doc_section *section, struct doc_column field, struct estimate estimate);

/* A number, a cell, and a cell's interval such as "(1.3 to 3.2)", for people; "" if unknown. */
struct phrase number_shown(enum style style, double number);
struct phrase doc_cell_shown(enum style style, const struct doc_cell *cell);
struct phrase doc_interval_shown(enum style style, const struct doc_cell *cell);

/* Writes the document as text, JSON or CSV, and frees it. JSON adds the sections to `head`, whose
 * reference is taken over. CSV has one header line: the columns of several sections are joined,
 * after a column 'table'. */
void document_finish(struct buffer *buffer, enum format format, struct document *document,
                     json_t *head);
