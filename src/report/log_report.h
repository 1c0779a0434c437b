/* What a Darshan log shows, and the advice and comparisons that are built on it. */
#ifndef REPORT_LOG_REPORT_H
#define REPORT_LOG_REPORT_H

#include "advise/comparison.h"
#include "advise/log_advice.h"
#include "report/fields.h"

/* Wherever there is a `schema`, it has every API of a log. */

/* profile_report.c */
void report_profile(struct page *page, enum format format, const struct job_profile *profile,
                    const struct schema *schema);

/* log_advice_report.c */
void report_log_advice(struct page *page, enum format format, bool explains,
                       const struct job_profile *profile, const struct log_advice *advice,
                       const struct schema *schema);

/* comparison_report.c */
void report_comparison(struct page *page, enum format format, const struct comparison *comparison,
                       const struct schema *schema);

/* log_fields.c has the parts that those share. */
json_t *json_job(const struct job_profile *profile);
json_t *json_group(const struct file_group *group, const struct schema *schema);
json_t *json_file_layout(const struct file_layout *layout, size_t bulk);
json_t *json_findings(const struct findings *findings);

void csv_group_headings(struct page *page, const struct schema *schema);
void csv_group(struct page *page, const struct file_group *group, const struct schema *schema);
void csv_findings(struct page *page, const struct findings *job, const struct findings *group);

void write_job(struct page *page, const struct job_profile *profile,
               const struct findings *findings);
void write_group(struct page *page, size_t number, const struct file_group *group,
                 const struct schema *schema);
void write_findings(struct page *page, size_t indent, const struct findings *findings);

/* "4 stripes of 1 MiB", or "not in the log". */
struct phrase group_layout_shown(const struct file_group *group);

#endif
