/* All that `evaluate` and `report` find out about a table. docs/study.md explains each part. */
#pragma once

#include "model/defaults.h"
#include "model/rules.h"
#include "study/cross_validation.h"
#include "study/survey.h"

/* The scorecard is always made. These are the other parts; the paper's come first. */
enum study_part {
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

/* The sweeps that a verdict needs, and that a firm verdict needs. */
enum { MIN_JUDGED_SWEEPS = 8, MIN_FIRM_SWEEPS = 30 };

enum { MAX_STUDY_SPLITS = 100, MAX_OMISSIONS = 64, PAPER_REPEATS = 10 };

const char *part_name(enum study_part part);

struct study_options {
    struct train_options training; /* its algorithm is not used */
    bool wanted[ALGORITHM_COUNT];  /* the verdict is about the first wanted algorithm */
    enum protocol protocol;
    size_t folds, repeats;      /* 0 repeats for the protocol's usual number */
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
    RESULT_SINGLE, /* the three kinds of default that the study designs */
    RESULT_PROGRESSIVE,
    RESULT_GUIDE,
    RESULT_RESAMPLED, /* the two estimates of the noise floor */
    RESULT_SPLIT_HALF,
};

/* The scores of one way to choose a count: a model, a rule of thumb or a default. */
struct study_result {
    struct phrase name; /* "curve", "fixed-8", "archer2" */
    enum result_kind kind;
    enum algorithm algorithm;               /* of RESULT_MODEL */
    const struct published_rule *published; /* of RESULT_RULE */
    struct phrase group; /* the scenario, the feature that was left out, or the like */
    struct training_variant variant;
    uint32_t count;             /* of RESULT_FIXED */
    const struct layout *steps; /* of a progressive layout, whose bandwidths are derived */
    double trained_patterns;    /* of a point of the learning curve */
    struct choice_table choices;
    struct score_summary scores;
    struct estimate extra_loss; /* over the part's reference, if it has one */
};

struct study_results {
    size_t count;
    struct study_result *of;
};

/* The paired differences of the first model's figures, minus a rule's. */
struct rule_comparison {
    const struct study_result *rule; /* NULL if there is none */
    struct estimate loss, count;
};

struct count_accuracy {
    const struct study_result *of; /* a model in a scenario */
    uint32_t count;                /* only patterns with this best count are included */
    size_t choices;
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

/* The curve that was predicted for a pattern by a model that was trained without it. */
struct unseen_curve {
    const struct curve *measured;
    const struct test_choice *choice;
};

struct omission {
    enum study_part part;
    struct phrase name, reason;
};

/* The caller sets `set`, `runs` and `options`, and calls study_free even after a failure. `runs`
 * may be NULL if no part is asked for. */
struct study {
    const struct curve_set *set;
    const struct measurements *runs;
    struct study_options options;

    struct arena arena;
    struct domain domain;
    struct splits splits;
    size_t model_count;
    struct cross_validation base[ALGORITHM_COUNT]; /* on the whole table */
    size_t brief_repeats; /* the repeats used by the parts that train many models */

    struct study_results scorecard; /* the models, the rules of thumb, and last the oracle */
    const struct study_result *fastest_fixed; /* the fixed count that loses least */
    struct rule_comparison with_best_rule, with_site;
    struct survey *survey;
    struct study_results scenarios, features, protocols, noise, learning, extrapolation,
        default_scores;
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

/* Runs only what `parts`, which may include the scorecard, need: the survey trains no model. */
scast_status study_run_parts(struct study *study, unsigned parts, scast_error *err);

/* All parts, or for a table that is too small to judge a model, the two that still mean something.
 */
unsigned study_possible_parts(const struct curve_set *set);

void study_free(struct study *study);

static inline bool study_has(const struct study *study, enum study_part part)
{
    return study->options.parts >> part & 1U;
}

static inline double mean_loss(const struct study_result *result)
{
    return result->scores.metrics[METRIC_BDW_LOST].mean;
}

static inline double mean_count(const struct study_result *result)
{
    return result->scores.metrics[METRIC_MEAN_COUNT].mean;
}
