/* Charts of bandwidth against count, as measured and as predicted. */
#ifndef REPORT_STUDY_CURVES_H
#define REPORT_STUDY_CURVES_H

#include "report/study_view.h"

study_drawer draw_measured_curves, draw_unseen_curves, draw_normalized_curves, draw_predictions;

#endif
