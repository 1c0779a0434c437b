/* Patterns and numbers as JSON and CSV, alike in every command. */
#pragma once

#include "data/measurement.h"
#include "data/pattern_json.h"
#include "output/result.h"

/* An object with "count" and "stripe_size". */
json_t *json_striping(struct striping striping);

/* Adds "mib_s", or "runtime_s" with a null "mib_s" where there is no bandwidth. */
json_t *json_with_result(json_t *object, const struct platform *platform, double mib_s);

/* Adds a CSV column for each feature of the pattern that the rows have under the key "pattern". */
void pattern_columns(struct result_writer *writer, const struct schema *schema);

/* What users see of a result: MiB/s, or seconds where there is no bandwidth. */
static inline double result_shown(const struct platform *platform, double mib_s)
{
    return platform->runtime_only ? 1 / mib_s : mib_s;
}

static inline const char *result_unit(const struct platform *platform)
{
    return platform->runtime_only ? "seconds" : "MiB/s";
}

/* "4 targets", "2 targets with 1 MiB stripes", "direct access (0 I/O nodes)". */
struct phrase striping_shown(const struct platform *platform, struct striping striping);
