/* The choices that a model or a rule made for the tested patterns, and their scores. */
#ifndef STUDY_ATTEMPTS_H
#define STUDY_ATTEMPTS_H

#include "model/advice.h"
#include "study/score.h"
#include "study/splits.h"

struct attempt {
    bool is_made;
    bool was_seen;            /* in training */
    bool is_outside;          /* of what the model was trained on, and flagged so */
    bool is_substituted;      /* the count was not measured, so the nearest stands in */
    uint32_t points, covered; /* measured medians, and those within their 80% ranges */
    struct curve_point chosen;
};

struct attempts {
    const struct splits *splits;
    double tolerance;
    size_t repeats;     /* the first so many of the splits' */
    struct attempt *of; /* repeats × scored */
};

struct scores {
    size_t attempts; /* all else is NaN if there were none */
    struct estimate metrics[METRICS];
    double worst_tenth; /* the mean bandwidth lost in it */
    double coverage;    /* NaN without ranges */
    double seen, outside, substituted;
};

/* With no attempt made yet. False if memory ran out. */
bool attempts_new(struct attempts *out, struct arena *arena, const struct splits *splits,
                  size_t repeats, double tolerance);

static inline struct attempt *attempt_at(const struct attempts *attempts, size_t split,
                                         size_t scored)
{
    return &attempts->of[split / attempts->splits->folds * attempts->splits->scored_count + scored];
}

static inline size_t splits_tried(const struct attempts *attempts)
{
    return attempts->repeats * attempts->splits->folds;
}

/* The same attempts, but only those of the first repeats. */
static inline struct attempts first_repeats(struct attempts attempts, size_t repeats)
{
    attempts.repeats = size_min(attempts.repeats, repeats);
    return attempts;
}

/* The model's advice for `pattern`, among the layouts at which `curve` was measured. */
scast_status advise_within(struct advice *out, struct arena *arena, const struct model *model,
                           const struct pattern *pattern, const struct curve *curve,
                           scast_error *err);

scast_status attempt_of_model(struct attempt *out, const struct model *model,
                              const struct pattern *pattern, const struct curve *curve,
                              scast_error *err);

struct attempt attempt_of_layout(const struct curve *curve, struct striping striping);

/* Of a progressive layout, with its counts capped at `most`. The bandwidth is worked out from those
 * of its components, and the count is the last that the pattern's files reach. */
struct attempt attempt_of_steps(const struct curve *curve, const struct layout *steps,
                                uint32_t most);

/* A choice that needs no training is the same wherever its pattern is tested. */
void attempts_set(const struct attempts *attempts, size_t scored, struct attempt attempt);

scast_status attempts_score(struct scores *out, const struct attempts *attempts, scast_error *err);

/* The mean of a metric in `a` less that in `b`, pattern by pattern. Both have the same splits. */
scast_status attempts_difference(struct estimate *out, const struct attempts *a,
                                 const struct attempts *b, enum metric metric, scast_error *err);

#endif
