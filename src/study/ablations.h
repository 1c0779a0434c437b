/* What the models lose when kinds of patterns or features are withheld from them (Q2 to Q4 of
 * Bandet et al.). */
#pragma once

#include "study/study.h"

scast_status study_scenarios(struct study *s, scast_error *err);
scast_status study_features(struct study *s, scast_error *err);
scast_status study_importance(struct study *s, scast_error *err);
