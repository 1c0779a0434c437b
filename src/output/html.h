/* Pages that are one file and load nothing. All text passes through html_text. */
#pragma once

#include "output/document.h"

void html_text(struct buffer *buffer, const char *text);

/* Writes an element with escaped text. `tag` is not escaped, and may include attributes. */
void html_element(struct buffer *buffer, const char *tag, const char *format, ...)
    PRINTF_LIKE(3, 4);

void html_begin(struct buffer *buffer, const char *title, const char *subtitle);
void html_end(struct buffer *buffer, const char *footer);

/* What every page starts with. By it a later release knows a page that it may replace. */
extern const char HTML_OPENING[];

/* A section's first remark as a headline, and then the others. */
void html_verdict(struct buffer *buffer, const struct doc_section *section);

struct tile {
    struct phrase figure, label;
};

void html_tiles(struct buffer *buffer, const struct tile *tiles, size_t count);

/* A section is written in two calls, so that charts can go between them. The head is its title and
 * the remarks before its table, and the body is the rest. A folded table opens on a click. A NULL
 * section writes nothing. */
void html_section_head(struct buffer *buffer, const char *tag, const struct doc_section *section);
void html_section_body(struct buffer *buffer, const struct doc_section *section, bool folded);

/* Charts written between these calls flow into as many columns as fit. */
void html_charts_begin(struct buffer *buffer);
void html_charts_end(struct buffer *buffer);
