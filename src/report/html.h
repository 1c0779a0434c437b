/* Pages that are one file and load nothing. All text passes through html_text. */
#ifndef REPORT_HTML_H
#define REPORT_HTML_H

#include "report/document.h"

void html_text(struct page *page, const char *text);

/* `tag` is our own, and may have attributes after its name. */
void html_element(struct page *page, const char *tag, const char *format, ...) PRINTF_LIKE(3, 4);

void html_begin(struct page *page, const char *title, const char *subtitle);
void html_end(struct page *page, const char *footer);

/* A section's first remark as a headline, and then the others. */
void html_verdict(struct page *page, const struct section *section);

struct tile {
    struct phrase figure, label;
};

void html_tiles(struct page *page, const struct tile *tiles, size_t count);

/* A section in two halves, so that charts can go between: its title and first remarks, then its
 * table and the others. A folded table opens on a click. Both accept NULL. */
void html_section_head(struct page *page, const char *tag, const struct section *section);
void html_section_body(struct page *page, const struct section *section, bool folded);

/* Around charts, which then flow into as many columns as fit. */
void html_charts_begin(struct page *page);
void html_charts_end(struct page *page);

#endif
