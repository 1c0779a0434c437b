/* Whether the model is worth having, in plain words, and the scores behind that. */
#ifndef REPORT_STUDY_SCORECARD_H
#define REPORT_STUDY_SCORECARD_H

#include "report/study_view.h"

study_describer describe_verdict, describe_scorecard;
study_drawer draw_scorecard;

#endif
