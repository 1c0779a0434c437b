/* Charts of bandwidth against count, as measured and as predicted. */
#pragma once

#include "report/study_view.h"

study_drawer draw_measured_curves, draw_unseen_curves, draw_normalized_curves, draw_predictions;
