/* A job and its groups of files, shown alike by inspect, advise and compare. Each `schema` here
 * has every API that a log can show. */
#pragma once

#include "diagnose/findings.h"
#include "report/fields.h"

json_t *json_findings(const struct findings *findings);
json_t *json_job(const struct job_profile *profile);
json_t *json_group(const struct file_group *group, const struct schema *schema);

/* `bulk` is the component whose count and stripe size stand for the whole layout. */
json_t *json_layout(const struct layout *layout, size_t bulk);

/* Adds a group's "findings", and their "finding_codes". Those include the job's "partial", because
 * it puts every group in doubt and a CSV file has no row for the job. */
json_t *json_with_findings(json_t *object, const struct findings *of_group,
                           const struct findings *of_job);

/* Adds the CSV columns for rows that are json_group's values. */
void group_columns(struct result_writer *writer, const struct schema *schema);

void write_job(struct buffer *buffer, const struct job_profile *profile,
               const struct findings *findings);
void write_group(struct buffer *buffer, size_t number, const struct file_group *group,
                 const struct schema *schema);
void write_findings(struct buffer *buffer, size_t indent, const struct findings *findings);

/* "4 stripes of 1 MiB", or "not in the log". */
struct phrase group_layout_shown(const struct file_group *group);
