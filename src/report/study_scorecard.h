/* What a site must decide: whether the model is worth having, and which default to set. */
#pragma once

#include "report/study_view.h"

study_describer describe_verdict, describe_scorecard, describe_defaults;
study_drawer draw_scorecard;
