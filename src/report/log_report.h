/* What a Darshan log shows, and the advice and comparisons that are built on it. */
#ifndef REPORT_LOG_REPORT_H
#define REPORT_LOG_REPORT_H

#include "advise/log_advice.h"
#include "diagnose/comparison.h"
#include "report/fields.h"

/* Wherever there is a `schema`, it has every API of a log. */

/* profile_report.c */
void report_profile(struct buffer *buffer, enum format format, const struct job_profile *profile,
                    const struct schema *schema);

/* log_advice_report.c */
void report_log_advice(struct buffer *buffer, enum format format, bool explains,
                       const struct job_profile *profile, const struct log_advice *advice,
                       const struct schema *schema);

/* comparison_report.c */
void report_comparison(struct buffer *buffer, enum format format,
                       const struct comparison *comparison, const struct schema *schema);

/* log_fields.c has the parts that those share. */
json_t *json_job(const struct job_profile *profile);
json_t *json_group(const struct file_group *group, const struct schema *schema);
json_t *json_layout(const struct layout *layout, size_t bulk);
json_t *json_findings(const struct findings *findings);

void csv_group_headings(struct buffer *buffer, const struct schema *schema);
void csv_group(struct buffer *buffer, const struct file_group *group, const struct schema *schema);
void csv_findings(struct buffer *buffer, const struct findings *job, const struct findings *group);

void write_job(struct buffer *buffer, const struct job_profile *profile,
               const struct findings *findings);
void write_group(struct buffer *buffer, size_t number, const struct file_group *group,
                 const struct schema *schema);
void write_findings(struct buffer *buffer, size_t indent, const struct findings *findings);

/* "4 stripes of 1 MiB", or "not in the log". */
struct phrase group_layout_shown(const struct file_group *group);

#endif
