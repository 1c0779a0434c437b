/* The view of `monitor export`. The caller ends the writer. */
#pragma once

#include "monitor/finished_job.h"
#include "monitor/meter.h"
#include "output/result.h"

void report_export_begin(struct result_writer *writer, struct buffer *buffer, enum format format,
                         const struct schema *schema);

/* A row for each of its runs. */
void report_export_job(struct result_writer *writer, const struct schema *schema,
                       const struct finished_job *job);

/* The same for the bytes that moved in the `seconds` before `end`, which counts since 1970. */
void report_export_load_begin(struct result_writer *writer, struct buffer *buffer,
                              enum format format);
void report_export_bytes(struct result_writer *writer, double end, double seconds,
                         const struct metered_bytes *entry);
