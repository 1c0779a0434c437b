/* The one decision of what a job gets, from the job, a site's policy and a model. Every command,
 * the service and the C API come here, so that they agree. */
#pragma once

#include "model/advice.h"
#include "site/config.h"

/* The model's advice among the counts that both the question and the site allow. It fails if there
 * is none. Advice by rule is never in range. `site` may be NULL. The advice lives in `arena`. */
scast_status decide(struct advice *out, struct arena *arena, const struct question *job,
                    const struct site_section *site, const struct model *model, scast_error *err);

/* The first step of `decide`, which is quick: it refuses a job for which no count is allowed. */
scast_status policy_check_job(const struct question *job, const struct site_section *site,
                              const struct model *model, scast_error *err);

/* Refuses a count that the site does not allow for the pattern's files. */
scast_status policy_check_count(uint32_t count, const struct pattern *pattern,
                                const struct site_section *site, scast_error *err);

/* The fewest targets that keep one file within the site's max_bytes_per_target. It is 1 without
 * that key, and where the pattern has no size. */
uint32_t policy_min_count(const struct pattern *pattern, const struct site_section *site);

/* The layout that gives the job its advice, where the directory has `current`, which may be NULL.
 */
struct layout advised_layout(const struct advice *advice, const struct layout *current);

/* Says that the components before the one with most of the data would set the job's pace; else "".
 */
struct phrase earlier_components_limit(const struct layout *layout, double file_size);

/* Models are measured with plain layouts. Where the earlier components of `current`, which may be
 * NULL, would hold the advised count back, the advice is marked as out of range and loses its gain.
 */
scast_status withhold_gain(struct advice *advice, struct arena *arena, const struct layout *current,
                           double file_size, scast_error *err);

/* For what lies outside the measurements beyond the job's pattern. */
scast_status advice_add_outlier(struct advice *advice, struct arena *arena, const char *feature,
                                struct phrase reason, scast_error *err);
