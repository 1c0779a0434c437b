/* The models beside what needs no model: fixed counts, published rules and default layouts. */
#pragma once

#include "study/study.h"

scast_status study_scorecard(struct study *s, scast_error *err);

/* Designs defaults for the site, and finds what they lose. Each split designs its own, so that none
 * is scored on the patterns that it was made for. */
scast_status study_defaults(struct study *s, scast_error *err);

/* Makes a rule's choices. Their table has no repeats if a pattern lacks a feature that it needs. */
scast_status rule_on_splits(struct study_result *rule, struct study *s, const struct splits *splits,
                            scast_error *err);
