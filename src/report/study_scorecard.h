/* Whether the model is worth having. */
#pragma once

#include "report/study_view.h"

study_describer describe_verdict, describe_scorecard;
study_drawer draw_scorecard;
