/* Pages that are one file and load nothing. All text passes through html_text. */
#ifndef OUTPUT_HTML_H
#define OUTPUT_HTML_H

#include "output/document.h"

void html_text(struct buffer *buffer, const char *text);

/* `tag` is our own, and may have attributes after its name. */
void html_element(struct buffer *buffer, const char *tag, const char *format, ...)
    PRINTF_LIKE(3, 4);

void html_begin(struct buffer *buffer, const char *title, const char *subtitle);
void html_end(struct buffer *buffer, const char *footer);

/* A section's first remark as a headline, and then the others. */
void html_verdict(struct buffer *buffer, const struct section *section);

struct tile {
    struct phrase figure, label;
};

void html_tiles(struct buffer *buffer, const struct tile *tiles, size_t count);

/* A section in two halves, so that charts can go between: its title and first remarks, then its
 * table and the others. A folded table opens on a click. Both accept NULL. */
void html_section_head(struct buffer *buffer, const char *tag, const struct section *section);
void html_section_body(struct buffer *buffer, const struct section *section, bool folded);

/* Around charts, which then flow into as many columns as fit. */
void html_charts_begin(struct buffer *buffer);
void html_charts_end(struct buffer *buffer);

#endif
