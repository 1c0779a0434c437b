/* The score that a model carries with it. */
#pragma once

#include "study/cross_validation.h"

/* Cross-validates the model's algorithm once, and records the scores in the model's provenance. */
scast_status held_out_score_model(struct model *model, const struct curve_set *set, size_t folds,
                                  const struct progress *progress, scast_error *err);
