/* The part of calibrate's result that compares whole layouts with the plain counts. */
#pragma once

#include "campaign/comparison.h"
#include "output/json.h"

/* Each takes the result of comparisons_read. */
json_t *comparisons_json(const struct comparison *comparisons, const struct campaign *campaign);
void write_comparisons(struct buffer *buffer, const struct comparison *comparisons,
                       const struct campaign *campaign);
