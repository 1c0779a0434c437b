/* The score that a model carries with it. */
#ifndef STUDY_HELD_OUT_H
#define STUDY_HELD_OUT_H

#include "study/experiment.h"

/* Scores a model's algorithm over one shuffle, and writes that into its provenance. */
scast_status held_out_score_model(struct model *model, const struct curve_set *set, size_t folds,
                                  const struct progress *progress, scast_error *err);

#endif
