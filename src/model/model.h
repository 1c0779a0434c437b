/* A trained model of one file system. Once made, it is only read, so threads can share it. */
#pragma once

#include "base/stats.h"
#include "model/backbone.h"
#include "model/classifier.h"
#include "model/curve_model.h"
#include "model/evidence.h"
#include "model/production.h"
#include "store/container.h"

/* Where a model came from. It has no date or path, so the same input gives the same bytes. */
struct provenance {
    char release[NAME_SIZE];
    struct phrase sources;
    size_t runs, failed_runs, cached_runs, patterns;
    size_t left_out[FLAW_KINDS], rescaled_runs; /* as in struct measurements */
    /* The score on patterns held out from training; none if `scored_patterns` is 0. */
    size_t scored_patterns;
    double accuracy, valid, mean_count, oracle_mean_count;
    struct estimate bdw_lost;
    /* The one count that did best against the model, on those of them that were measured at it. */
    uint32_t best_fixed_count;
    size_t best_fixed_patterns;
    double best_fixed_bdw_lost, bdw_lost_beside_fixed;
    bool fixed_is_faster; /* by more than chance */
};

/* Other folders reach `grid` and `evidence` only through the functions below. */
struct model {
    struct arena arena;
    struct train_options options;
    struct provenance provenance; /* the caller's to fill in */
    struct platform platform;
    struct domain domain;
    struct encoder encoder;
    struct grid grid;
    struct evidence evidence;
    struct backbone backbone; /* of a model of curves */
    struct production production;
    union {
        struct curve_model curve;
        struct classifier classifier;
    };
};

extern const struct container_kind MODEL_KIND;

/* Refuses measurements that nothing can be learned from. */
scast_status model_check_input(const struct curve_set *set, scast_error *err);

scast_status model_fit(struct model **out, const struct curve_set *set,
                       const struct train_options *options, scast_error *err);

/* What there is before any measurement: the backbone's priors, for that many targets. Until
 * finished jobs have taught it, its advice has no bandwidths, and it cannot be saved. */
scast_status model_by_rule(struct model **out, uint32_t targets, scast_error *err);

/* The same with all that finished jobs taught another rule, which may be NULL. */
scast_status model_by_rule_like(struct model **out, const struct model *rule, uint32_t targets,
                                scast_error *err);

scast_status model_save(struct model *model, const char *path, scast_error *err);
scast_status model_load(struct model **out, const char *path, scast_error *err);

/* Accepts NULL. */
void model_free(struct model *model);

static inline bool model_has_curves(const struct model *model)
{
    return model->options.algorithm == ALGORITHM_CURVE;
}

static inline bool model_is_rule(const struct model *model)
{
    return model->evidence.count == 0;
}

static inline bool model_is_taught(const struct model *model)
{
    return model->production.levels.count > 0;
}

/* Whether anything in it comes from a file system. */
static inline bool model_has_runs(const struct model *model)
{
    return !model_is_rule(model) || model_is_taught(model);
}

/* The measured counts, ascending. The first is 0 if direct access was measured. */
const struct axis *model_counts(const struct model *model);

/* The measured stripe sizes, ascending; the single value 0 if the runs did not record one. */
const struct axis *model_stripe_sizes(const struct model *model);
bool model_has_stripe_size(const struct model *model);

/* Whether several stripe sizes were measured, so that the model advises one. */
bool model_varies_stripe_size(const struct model *model);

/* The measured curves that the model keeps: all of them, or a sample if there were very many. */
struct curve_set model_measured_curves(const struct model *model);

/* The usual standard deviation of log bandwidth over repeated runs; 0 if there were no repeats. */
double model_repeat_spread(const struct model *model);
