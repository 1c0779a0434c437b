/* The parts of a study, and what they share. Private to this folder. */
#ifndef STUDY_PARTS_H
#define STUDY_PARTS_H

#include "study/study.h"

struct named_variant {
    struct phrase name;
    struct variant variant;
};

/* Each of the first `models` on each variant. */
struct batch {
    const char *stage;
    const struct splits *splits;
    size_t repeats, models, count;
    const struct named_variant *variants;
};

/* study.c */
scast_status results_new(struct results *out, struct study *s, size_t room, scast_error *err);
scast_status results_add(struct results *results, struct result result, scast_error *err);
scast_status results_add_batch(struct results *results, struct study *s, const struct batch *batch,
                               scast_error *err);

/* The models as they did on the whole table, in the first repeats. */
scast_status results_add_base(struct results *results, const struct study *s, size_t models,
                              size_t repeats, const char *group, scast_error *err);

void omit(struct study *s, enum part part, const char *name, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* Whether the model of curves is in the study, and then it is the first. Else notes the omission.
 */
bool has_curve_model(struct study *s, enum part part);

/* scorecard.c */
scast_status study_scorecard(struct study *s, scast_error *err);

/* Tries a rule of the scorecard on other splits. */
scast_status rule_on_splits(struct result *out, struct study *s, const struct result *rule,
                            const struct splits *splits, scast_error *err);

/* scenarios.c */
scast_status study_scenarios(struct study *s, scast_error *err);
scast_status study_protocols(struct study *s, scast_error *err);

/* features.c */
scast_status study_features(struct study *s, scast_error *err);
scast_status study_importance(struct study *s, scast_error *err);

/* noise.c */
scast_status study_noise(struct study *s, scast_error *err);

/* reach.c */
scast_status study_learning(struct study *s, scast_error *err);
scast_status study_extrapolation(struct study *s, scast_error *err);

/* coverage.c */
scast_status study_coverage(struct study *s, scast_error *err);

/* site_defaults.c */
scast_status study_defaults(struct study *s, scast_error *err);

#endif
