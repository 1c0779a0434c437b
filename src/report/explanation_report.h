/* What --explain adds: what moved an answer, and what would alter it. */
#pragma once

#include "model/advice.h"
#include "report/fields.h"

/* Writes nothing for advice without an explanation. */
void write_explanation(struct buffer *buffer, size_t indent, const struct platform *platform,
                       const struct schema *schema, const struct advice *advice);

/* The advice must have an explanation. */
json_t *json_explanation(const struct schema *schema, const struct advice *advice);

/* Adds the CSV columns for rows that have that value under the key "explanation". */
void explanation_columns(struct result_writer *writer);
