/* What a curve model expects of one whole pattern, at any layout, and what each choice risks. */
#pragma once

#include "model/extrapolation.h"

struct curve_prediction {
    const struct model *model;
    const struct curve *measured; /* the curve of this pattern, or of one all but equal; or NULL */
    /* The nearest measured curve, if it is reliable enough to override the fit, and by how much it
     * does: 1 for the same pattern, and nothing from halfway to the next. */
    const struct curve *anchors;
    double pull;
    double at_knot[MAX_KNOTS];    /* the learners', for the nearest pattern within the range */
    double weight[MAX_SCENARIOS]; /* of each scenario; they add up to 1 */
    double widening;              /* of the range, against that of a usual pattern */
    uint32_t fallback_count;
    double fallback_margin;      /* 0 where the job's own runs or the backbone decide */
    struct extrapolation onward; /* from there to the job */
    struct production_effect of_jobs;
};

/* The prediction at one layout. */
struct point_prediction {
    struct striping striping;
    double mib_s;
    double margin;                /* of the range, as a logarithm */
    double own_margin;            /* the part of it that the scenarios leave out */
    struct stencil error;         /* a scenario's error here, from those at the knots */
    double drift[BACKBONE_DRAWS]; /* and from the backbone's draw for it */
};

/* `targets` is the file system's number of them, or 0. */
void predict_curve(struct curve_prediction *out, const struct model *model,
                   const struct pattern *pattern, uint32_t targets);

void prediction_at(struct point_prediction *out, const struct curve_prediction *prediction,
                   struct striping striping);

/* Fills `errors` with the logarithm of real over predicted bandwidth in each scenario. */
void scenario_errors(double *errors, const struct point_prediction *point,
                     const struct curve_model *model);

/* Scores layouts, given in ascending order, against Definition 1 in every scenario.
 *
 * `regret` gets the mean of the bandwidth lost, plus the tolerance for each doubling of the count
 * past what was needed; no layout before the best of the predicted curve gets less than that one.
 * `chance` gets the share in which the layout is near the peak. `work` has room for count ×
 * scenarios values. */
void prediction_regrets(double *regret, double *chance, const struct point_prediction *points,
                        size_t count, const struct curve_prediction *prediction, double tolerance,
                        double *work);
