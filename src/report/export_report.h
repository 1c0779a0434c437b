/* The view of `monitor export`. The caller ends the writer. */
#pragma once

#include "monitor/finished_job.h"
#include "output/result.h"

void report_export_begin(struct result_writer *writer, struct buffer *buffer, enum format format,
                         const struct schema *schema);

/* A row for each of its runs. */
void report_export_job(struct result_writer *writer, const struct schema *schema,
                       const struct finished_job *job);
