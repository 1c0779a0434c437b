/* Advice for one pattern or many, written one at a time so that a long list needs little memory. */
#ifndef REPORT_ADVICE_REPORT_H
#define REPORT_ADVICE_REPORT_H

#include "model/advice.h"
#include "report/fields.h"

struct advice_report {
    enum format format;
    const struct model *model;
    const struct schema *schema; /* of the questions */
    unsigned fs_types;           /* to show commands for */
    const char *directory;       /* in those commands */
    bool unicode;                /* the terminal can draw blocks */
    size_t total, written;
    size_t line; /* of the current pattern in its file; 0 without one */
    bool explains;
};

void advice_report_begin(struct buffer *buffer, const struct advice_report *report);
void advice_report_add(struct buffer *buffer, struct advice_report *report,
                       const struct advice *advice);
void advice_report_end(struct buffer *buffer, const struct advice_report *report);

json_t *json_advice(const struct advice_report *report, const struct advice *advice);

/* advice_text.c: in full for a single pattern, and in a few lines for one of many. */
void write_advice(struct buffer *buffer, const struct advice_report *report,
                  const struct advice *advice);
void write_brief_advice(struct buffer *buffer, const struct advice_report *report,
                        const struct advice *advice);

/* explanation_report.c. All but the JSON accept advice without an explanation. */
#define EXPLANATION_HEADINGS "usual_count,moved_by,smallest_change,count_after_change"
void write_explanation(struct buffer *buffer, size_t indent, const struct advice_report *report,
                       const struct advice *advice);
json_t *json_explanation(const struct schema *schema, const struct advice *advice);
void csv_explanation(struct buffer *buffer, const struct schema *schema,
                     const struct explanation *explanation);

/* Where a model came from, and its score. */
void write_trust(struct buffer *buffer, const struct model *model);

#endif
