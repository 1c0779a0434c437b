/* Advice for one pattern or many, written one at a time so that a long list needs little memory. */
#pragma once

#include "advise/advisors.h"
#include "model/advice.h"
#include "report/fields.h"
#include "report/seconds_report.h"

struct advice_report {
    enum format format;
    const struct model *model;
    const struct schema *schema;  /* of the questions */
    unsigned fs_types;            /* to show commands for */
    const char *directory;        /* in those commands */
    const struct layout *current; /* which those commands change; or NULL */
    bool unicode;                 /* the terminal can draw blocks */
    size_t total;                 /* patterns to advise on; the text for a single one is longer */
    size_t line;                  /* of the current pattern in its file; 0 without one */
    bool explains;
    const struct advisor *advisor; /* whose model it is; NULL for a measured one without a site */
    const struct group_advice *group; /* of a log or a history, whose answer it is; or NULL */
    json_t *history;                  /* for the JSON, which takes it over; or NULL */
    struct result_writer writer; /* starts as {0}; a caller that skips the end calls result_free */
};

void advice_report_begin(struct buffer *buffer, struct advice_report *report);
void advice_report_add(struct buffer *buffer, struct advice_report *report,
                       const struct advice *advice);
/* Keeps the place of a row that is no job. */
void advice_report_skip(struct buffer *buffer, struct advice_report *report);
void advice_report_end(struct advice_report *report);

struct timed_io timed_io_of(const struct advice_report *report, const struct advice *advice);

/* That the advice goes by rule, for how many targets, and what a calibration would add. */
struct phrase rule_notice(const struct advisor *advisor);

/* The model as `describe` gives it, or null for the rule or NULL. */
json_t *json_measured_model(const struct model *model);

/* Whether the job has a feature that the measurements do not record. The rule records nothing, so
 * for it these are only the features that it cannot weigh. */
bool feature_is_unrecorded(const struct model *model, const struct advice *advice, size_t feature);
