/* A pattern as JSON, alike in every command and file. */
#pragma once

#include "data/pattern.h"
#include "output/json.h"

json_t *json_feature(const struct schema *schema, size_t feature, double value);

/* Every feature, with null for an unknown one. */
json_t *json_pattern(const struct schema *schema, const struct pattern *pattern);
