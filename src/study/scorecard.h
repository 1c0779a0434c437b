/* The models beside what needs no model: fixed counts, published rules and default layouts. */
#pragma once

#include "study/study.h"

scast_status study_scorecard(struct study *s, scast_error *err);

/* Adds the rules, and last the oracle, scored on the splits of the first result. A rule is scored
 * on the patterns that were measured at its count, and is left out if there are none. */
scast_status results_add_rules(struct study_results *results, struct study *s, scast_error *err);

/* Compares each rule among the results with `own`, and picks those that it has to beat. */
scast_status rivals_find(struct rivals *out, struct study_results *results,
                         const struct choice_table *own, scast_error *err);
