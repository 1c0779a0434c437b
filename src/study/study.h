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

enum { MAX_STUDY_SPLITS = 100, MAX_OMISSIONS = 128, PAPER_REPEATS = 10 };

const char *part_name(enum study_part part);

/* Which jobs are trained on, and which are asked about, to test advice for larger ones. */
struct size_cut {
    bool has_feature; /* else it is the nodes, or the processes where those do not vary */
    enum feature feature;
    double up_to; /* 0 to let the study choose */
    double from;  /* 0 for all that are larger */
};

struct study_options {
    struct train_options training; /* its algorithm is not used */
    bool wanted[ALGORITHM_COUNT];  /* the verdict is about the first wanted algorithm */
    enum protocol protocol;
    size_t folds, repeats;      /* 0 repeats for the protocol's usual number */
    unsigned parts;             /* a bit for each */
    struct layout site_default; /* empty if it is not known */
    uint32_t all_targets;       /* 0 for the largest count that was measured */
    uint32_t max_count;         /* of a default; 0 for no cap */
    struct size_cut cut;
    const struct job_mix *jobs; /* the site's, which the defaults are to serve; or NULL */
    struct progress progress;
};

enum result_kind {
    RESULT_MODEL,
    RESULT_FIXED,
    RESULT_RULE,
    RESULT_NO_MODEL, /* the advice that needs no measurement */
    RESULT_SCALED,   /* the best count of a smaller job, times the ratio of their sizes */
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
    struct estimate extra_loss;  /* over the part's reference, if it has one */
    struct paired_scores versus; /* of a rule: what it is compared with, and then itself */
};

struct study_results {
    size_t count;
    struct study_result *of;
};

/* The rules that a model or a default has to beat. Each is NULL if there is none. */
struct rivals {
    const struct study_result *best, *fastest_fixed, *site;
    const struct study_result *unbeaten; /* one that it does not clearly beat */
    size_t untested;                     /* rules that were scored on too few patterns to count */
};

/* Models of the smaller jobs, asked about the larger ones. */
struct larger_jobs {
    struct size_cut cut; /* with the values that were measured */
    double largest;
    size_t trained_patterns;
    struct study_results results; /* the models, the rules, and last the oracle */
    struct rivals rivals;
};

/* The defaults that the study proposes, and how they compare. */
struct proposed_defaults {
    struct defaults defaults;
    struct study_results scores; /* the single default first, and the model last */
    struct study_results rules;  /* each compared with the single default */
    struct rivals rivals;
    struct paired_scores with_site; /* of the layout to set, if the site's has been scored */
    double outside;                 /* the share of the site's jobs that is outside the range */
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
    size_t brief_repeats, brief_splits; /* those that the parts use which train many models */

    struct study_results scorecard; /* the models, the rules of thumb, and last the oracle */
    struct rivals rivals;           /* of the first model */
    struct survey *survey;
    struct study_results scenarios, features, protocols, noise, learning;
    struct larger_jobs by_size, by_data; /* without results if the table has no such cut */
    size_t accuracy_count, importance_count, coverage_count, unseen_count;
    struct count_accuracy *accuracies;
    struct importance *importances;
    struct count_coverage *coverages;
    struct unseen_curve *unseen;
    struct proposed_defaults *proposal;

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

/* Whether the result was scored on every pattern that was tested, so that its mean compares with
 * any other's. */
static inline bool is_complete(const struct study_result *result, const struct study_result *model)
{
    return result->scores.patterns == model->scores.patterns;
}

static inline double mean_loss(const struct study_result *result)
{
    return result->scores.metrics[METRIC_BDW_LOST].mean;
}

static inline double mean_count(const struct study_result *result)
{
    return result->scores.metrics[METRIC_MEAN_COUNT].mean;
}
