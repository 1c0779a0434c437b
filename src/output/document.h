/* Tables with a few sentences each, described once and written as text, JSON, CSV or HTML. */
#ifndef OUTPUT_DOCUMENT_H
#define OUTPUT_DOCUMENT_H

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

/* The key is for machines and the heading for people; either may be NULL. */
struct field {
    const char *key, *heading;
    enum style style;
};

struct entry {
    struct entry *next;
    bool stands_out;
    struct value {
        bool is_set;
        const char *text;
        struct estimate number;
    } values[MAX_SECTION_COLUMNS];
};

struct remark {
    struct remark *next;
    enum remark_kind kind;
    char text[];
};

struct section {
    struct arena *arena;
    const char *key, *title; /* as in a field */
    bool is_single;          /* JSON has its one row as an object */
    size_t column_count;
    struct field columns[MAX_SECTION_COLUMNS];
    bool has_interval[MAX_SECTION_COLUMNS];
    struct entry *first, *last;
    struct remark *remarks;
};

/* Starts as {0}. Running out of memory sticks in the arena, and fails the page that it is written
 * to, so builders need no checks. */
struct document {
    struct arena arena;
    size_t count;
    struct section sections[MAX_DOCUMENT_SECTIONS];
};

/* On the heap, as it is large. NULL fails the page. */
struct document *document_new(struct buffer *buffer);
void document_free(struct buffer *buffer, struct document *document);

struct section *section_begin(struct document *document, const char *key, const char *title);

/* By its key, or else its title; NULL if there is none. */
const struct section *section_find(const struct document *document, const char *name);

void section_say(struct section *section, enum remark_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* A value goes into the last row. A column appears when it first gets one. */
void row_begin(struct section *section, bool stands_out);
void put_text(struct section *section, const char *key, const char *heading, const char *text);
void put_number(struct section *section, struct field field, double number);
void put_estimate(struct section *section, struct field field, struct estimate estimate);

/* For people: "" if it has none. The interval is such as "(1.3 to 3.2)". */
struct phrase number_shown(enum style style, double number);
struct phrase value_shown(enum style style, const struct value *value);
struct phrase interval_shown(enum style style, const struct value *value);

/* document_writer.c. JSON adds the sections to `head`, and takes over its reference. CSV has one
 * header line: with several sections, their columns are joined after a column 'table'. */
void document_write(struct buffer *buffer, enum format format, const struct document *document,
                    json_t *head);
void document_finish(struct buffer *buffer, enum format format, struct document *document,
                     json_t *head); /* and frees it */
void section_write_text(struct buffer *buffer, const struct section *section);

#endif
