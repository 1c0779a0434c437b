/* The choices that a model or a rule made for the tested patterns, and their scores. */
#pragma once

#include "model/advice.h"
#include "study/splits.h"

/* The paper's metrics (section III-A), for advice on patterns whose curves were measured. */
enum metric {
    METRIC_ACCURACY,    /* the count is that of Definition 1 */
    METRIC_VALID,       /* equation 3 holds */
    METRIC_PREDICT_ERR, /* the distance to the count of Definition 1 */
    METRIC_LOW_ERR,     /* the part of that distance due to too few targets */
    METRIC_HIGH_ERR,    /* the part due to too many */
    METRIC_BDW_LOST,    /* against the count of Definition 1, not against the peak */
    METRIC_MEAN_COUNT,
    METRICS
};

#define NO_ESTIMATE ((struct estimate){.mean = NAN, .low = NAN, .high = NAN})

struct metric_values {
    double of[METRICS];
};

/* `chosen` is a point of `curve`. */
struct metric_values score_choice(const struct curve *curve, const struct curve_point *chosen,
                                  double tolerance);

/* Means over the patterns, with confidence intervals. `scratch` has room for `count` numbers. */
void score_summarize(struct estimate out[METRICS], const struct metric_values *values, size_t count,
                     double *scratch);

/* The mean of the largest tenth of the losses, which it sorts. NaN if there are none. */
double worst_tenth_of(double *losses, size_t count);

struct test_choice {
    bool is_made;
    bool was_seen;            /* the pattern was among the training patterns */
    bool is_outside;          /* the advice flagged the pattern as out of range */
    bool is_substituted;      /* the count was not measured, so its bandwidth is interpolated */
    uint32_t points, covered; /* measured medians, and those within their 80% ranges */
    struct curve_point chosen;
    /* A model's prediction at each count, if choices_keep_predictions made room for it. */
    struct advice_point *predicted;
    size_t predicted_count;
};

struct choice_table {
    const struct splits *splits;
    double tolerance;
    size_t repeats, tried;  /* of the splits' repeats and of the splits, the first so many count */
    struct test_choice *of; /* repeats × scored */
    const double *weights;  /* of each curve of the set; NULL if all weigh the same */
};

struct score_summary {
    size_t choices, patterns; /* all else is NaN if there were none */
    struct estimate metrics[METRICS];
    double worst_tenth; /* the mean bandwidth lost in the worst tenth of equal choices */
    double coverage;    /* the share of medians within their 80% ranges; NaN without ranges */
    double seen, outside, substituted; /* shares of the choices */
};

/* Two ways to choose, on the patterns for which both made a choice. */
struct paired_scores {
    double loss, count, other_loss, other_count;
    struct estimate more_loss, more_count; /* the first's, minus the other's */
};

/* Allocates a table in which no choice is made yet. */
scast_status choices_new(struct choice_table *out, struct arena *arena, const struct splits *splits,
                         size_t repeats, double tolerance, scast_error *err);

/* Makes room for the predictions of the first repeats. False if memory ran out. */
bool choices_keep_predictions(struct choice_table *choices, struct arena *arena, size_t repeats);

static inline struct test_choice *choice_at(const struct choice_table *choices, size_t split,
                                            size_t scored)
{
    return &choices->of[split / choices->splits->folds * choices->splits->scored_count + scored];
}

/* The same table, in which at most the first `splits` splits count. */
struct choice_table choices_of_first(struct choice_table choices, size_t splits);

/* The model's advice for `pattern`, among the layouts at which `curve` was measured. */
scast_status choice_of_model(struct test_choice *out, const struct model *model,
                             const struct pattern *pattern, const struct curve *curve,
                             scast_error *err);

/* Scores the count itself, never another in its place. Between two measured counts that are close,
 * its bandwidth is interpolated. Elsewhere the curve says too little, and no choice is made. */
struct test_choice choice_of_striping(const struct curve *curve, struct striping striping);

/* The choice of a progressive layout whose counts are capped at `most`. Its bandwidth is derived
 * from those of its components, and its count is that of the last component that the pattern's
 * files reach. None is made if their size is not known, if they lie mostly on the MDT, or if
 * choice_of_striping makes none for a component that matters to them. */
struct test_choice choice_of_progressive(const struct curve *curve, const struct layout *steps,
                                         uint32_t most);

/* Records one choice in every repeat that tests the pattern, for a rule that needs no training. */
void choices_set(const struct choice_table *choices, size_t scored, struct test_choice choice);

scast_status choices_score(struct score_summary *out, const struct choice_table *choices,
                           scast_error *err);

/* The paired difference of a metric, `a` minus `b`. Both must have the same splits, and the
 * weights are those of `a`. */
scast_status choices_difference(struct estimate *out, const struct choice_table *a,
                                const struct choice_table *b, enum metric metric, scast_error *err);

scast_status choices_compare(struct paired_scores *out, const struct choice_table *a,
                             const struct choice_table *b, scast_error *err);
