/* All that `evaluate` and `report` find out about a table. docs/study.md explains each part. */
#ifndef STUDY_STUDY_H
#define STUDY_STUDY_H

#include "model/defaults.h"
#include "study/experiment.h"
#include "study/survey.h"

/* The scorecard is always made. These are the other parts; the paper's come first. */
enum part {
    PART_BEST_COUNTS,
    PART_CORRELATIONS,
    PART_VARIABILITY,
    PART_PCA,
    PART_SCENARIOS,
    PART_FEATURES,
    PART_IMPORTANCE,
    PART_PROTOCOLS,
    PART_NOISE,
    PART_LEARNING,
    PART_EXTRAPOLATION,
    PART_COVERAGE,
    PART_DEFAULTS,
    PART_COUNT,
    PART_SCORECARD = PART_COUNT
};

enum { PAPER_PARTS = (1 << PART_PROTOCOLS) - 1, ALL_PARTS = (1 << PART_COUNT) - 1 };

/* With fewer sweeps than the first, no verdict is given; below the second it is a weak one. */
enum { LEAST_SWEEPS_JUDGED = 8, FEW_SWEEPS = 30 };

enum { MAX_STUDY_SPLITS = 100, MAX_OMISSIONS = 64, PAPER_REPEATS = 10 };

const char *part_name(enum part part);

struct study_options {
    struct train_options training; /* its algorithm is not used */
    bool wanted[ALGORITHM_COUNT];  /* the first is the one that the verdict is about */
    enum protocol protocol;
    size_t folds, repeats;
    unsigned parts;             /* a bit for each */
    struct layout site_default; /* empty if it is not known */
    uint32_t all_targets;       /* 0 for the largest count that was measured */
    uint32_t max_count;         /* of a default; 0 for no cap */
    struct progress progress;
};

enum result_kind {
    RESULT_MODEL,
    RESULT_FIXED,
    RESULT_RULE,
    RESULT_SITE,
    RESULT_ORACLE,
    RESULT_DEFAULT,
    RESULT_REPEAT,
};

struct result {
    struct phrase name; /* "curve", "fixed-8", "archer2" */
    enum result_kind kind;
    const char *summary; /* of a rule */
    struct phrase group; /* the scenario, the feature that was left out, or the like */
    struct variant variant;
    uint32_t count;             /* of a fixed count */
    const struct layout *steps; /* of a progressive one, whose bandwidths are worked out */
    struct attempts attempts;
    struct scores scores;
    struct estimate extra_loss; /* against what its part compares it with, if anything */
};

struct results {
    size_t count;
    struct result *of;
};

/* The first model beside a rule: its figures less the rule's, pattern by pattern. */
struct contest {
    const struct result *rule; /* NULL if there is none */
    struct estimate loss, count;
};

struct count_accuracy {
    const struct result *of; /* a model in a scenario */
    uint32_t count;          /* the best one */
    size_t attempts;
    double accuracy, training_share;
    struct quartiles by_split;
};

struct importance {
    enum algorithm algorithm;
    size_t feature;
    double mdi;                                /* NaN unless the model is a forest */
    struct estimate accuracy_drop, extra_loss; /* when its values are shuffled */
};

struct count_coverage {
    uint32_t count;
    size_t points, below, above;
    double width; /* the geometric mean of a range's top over its bottom */
};

/* A pattern as the model of curves predicted it, without having seen it. */
struct unseen_curve {
    const struct curve *measured;
    size_t point_count;
    struct advice_point *points;
    const struct attempt *attempt;
};

struct omission {
    enum part part;
    struct phrase name, reason;
};

/* The caller sets the first three, and frees it even on failure. Only the parts need `runs`. */
struct study {
    const struct curve_set *set;
    const struct measurements *runs;
    struct study_options options;

    struct arena arena;
    struct domain domain;
    struct splits splits;
    size_t model_count;
    struct experiment base[ALGORITHM_COUNT]; /* on the whole table */
    size_t brief_repeats;                    /* of the parts that train many models */

    struct results scorecard; /* the models, the rules of thumb, and last the oracle */
    struct contest with_best_rule, with_site;
    struct survey *survey;
    struct results scenarios, features, protocols, noise, learning, extrapolation, default_scores;
    size_t accuracy_count, importance_count, coverage_count, unseen_count;
    struct count_accuracy *accuracies;
    struct importance *importances;
    struct count_coverage *coverages;
    struct unseen_curve *unseen;
    struct defaults *defaults;

    size_t omission_count; /* what this table cannot support */
    struct omission omissions[MAX_OMISSIONS];
};

scast_status study_run(struct study *study, scast_error *err);

/* Only the survey, for a table that is too small for more. */
scast_status study_survey(struct study *study, scast_error *err);

void study_free(struct study *study);

static inline bool study_has(const struct study *study, enum part part)
{
    return study->options.parts >> part & 1U;
}

static inline double lost_by(const struct result *result)
{
    return result->scores.metrics[METRIC_BDW_LOST].mean;
}

static inline double count_of(const struct result *result)
{
    return result->scores.metrics[METRIC_MEAN_COUNT].mean;
}

#endif
