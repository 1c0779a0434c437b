/* Teaches a model from finished runs, and scores one on them. model/README.md has the method. */
#pragma once

#include "base/stats.h"
#include "model/model.h"
#include "monitor/production_runs.h"

/* Refuses a model that finished jobs cannot teach, such as a classifier. */
scast_status production_check_model(const struct model *model, scast_error *err);

/* Replaces what finished jobs have taught the model, which is a calibration's or the rule. */
scast_status production_teach(struct model *model, const struct production_runs *runs,
                              scast_error *err);

/* A candidate against the present model. */
struct model_contest {
    size_t runs, applications;
    /* The mean over applications of their mean error, as the logarithm of a factor. */
    double present_error, candidate_error;
    struct estimate lead; /* the first less the second; its interval is NAN for one application */
    /* The bandwidth lost on the candidate's calibration; NAN without one. */
    double present_loss, candidate_loss;
    bool is_better, is_no_worse; /* on the runs beyond noise, and on the calibration */
};

/* Neither model has seen the `recent` runs, and both know bandwidths. */
scast_status production_contest(struct model_contest *out, const struct model *present,
                                const struct model *candidate, const struct production_runs *recent,
                                scast_error *err);
