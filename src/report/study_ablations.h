/* Figures 6 to 13 of Bandet et al., and their tables: what the models lose when patterns or
 * features are withheld. */
#pragma once

#include "report/study_view.h"

study_describer describe_scenarios, describe_features, describe_importance;
study_drawer draw_scenarios, draw_accuracy_by_count, draw_without_features, draw_importance;

/* The titles of two sections that only people see, and that have no key to be found by. */
#define BY_COUNT_TITLE "Accuracy by expected count"
#define WITHOUT_TITLE "Each feature left out"
