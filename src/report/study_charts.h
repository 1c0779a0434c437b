/* The charts of a study. Each function draws one or several, or none if the study lacks the data.
 */
#ifndef REPORT_STUDY_CHARTS_H
#define REPORT_STUDY_CHARTS_H

#include "output/chart.h"
#include "report/study_tables.h"

typedef void study_drawer(struct buffer *buffer, const struct study *s);

/* curve_charts.c */
study_drawer draw_measured_curves, draw_unseen_curves, draw_normalized_curves, draw_predictions;

/* score_charts.c */
study_drawer draw_scorecard, draw_learning, draw_protocols, draw_extrapolation;

/* survey_charts.c: Figures 2 to 5 of Bandet et al. */
study_drawer draw_best_counts, draw_correlations, draw_variability, draw_components;

/* paper_charts.c: Figures 6 to 13. */
study_drawer draw_scenarios, draw_accuracy_by_count, draw_without_features, draw_importance;

static inline struct chart_axis count_axis(const struct study *s, const char *prefix)
{
    return (struct chart_axis){phrase_of("%s%s", prefix, resources(s)), SCALE_COUNTS};
}

static inline struct chart_axis share_axis(const char *title)
{
    return (struct chart_axis){phrase_of("%s", title), SCALE_PERCENT, 0, 1};
}

static inline struct chart_axis loss_axis(void)
{
    return (struct chart_axis){phrase_of("bandwidth lost"), SCALE_PERCENT};
}

/* The same in every chart. */
static inline enum colour model_colour(const struct result *result)
{
    enum algorithm algorithm;
    return algorithm_parse(&algorithm, result->name.text) ? (enum colour)algorithm : GREY;
}

static inline struct datum bar_of(const char *label, struct estimate estimate)
{
    return (struct datum){0, estimate.mean, estimate.low, estimate.high, .label = label};
}

#endif
