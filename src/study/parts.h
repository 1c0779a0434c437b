/* What the parts of a study share. Private to this folder. */
#pragma once

#include "study/study.h"

enum { MAX_VARIANTS = MAX_FEATURES + 1, MAX_RESULTS = (1 + MAX_VARIANTS) * ALGORITHM_COUNT };

/* The cross-validations of the study's first `models` algorithms, on each of `count` variants,
 * in the first `tried` splits. */
struct variant_batch {
    const char *stage;
    const struct splits *splits;
    size_t tried, models, count;
    bool is_compared; /* with the same model on the whole table */
    struct phrase names[MAX_VARIANTS];
    struct training_variant variants[MAX_VARIANTS];
};

/* An empty batch for all of the study's models, on the brief splits. */
struct variant_batch batch_new(const struct study *s, const char *stage);
void batch_add(struct variant_batch *batch, const char *name, struct training_variant variant);

/* A model's result in its first `tried` splits, not yet scored. */
struct study_result result_of_model(const struct cross_validation *e, size_t tried,
                                    const char *group);

/* Scores a result and adds it. Its extra loss is over `reference`, which may be NULL. */
scast_status results_add(struct study_results *results, struct study *s, struct study_result result,
                         const struct choice_table *reference, scast_error *err);
scast_status results_add_batch(struct study_results *results, struct study *s,
                               const struct variant_batch *batch, scast_error *err);

/* Adds the first `models` models as they scored on the whole table, in the first `tried` splits. */
scast_status results_add_base(struct study_results *results, struct study *s, size_t models,
                              size_t tried, const char *group, scast_error *err);

void omit_part(struct study *s, enum study_part part, const char *name, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* Whether the curve model is in the study, where it is always the first. If it is not, records that
 * the part was omitted. */
bool has_curve_model(struct study *s, enum study_part part);
