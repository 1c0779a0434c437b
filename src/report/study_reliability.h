/* The tables and charts that say how far a model can be trusted. */
#pragma once

#include "report/study_view.h"

study_describer describe_protocols, describe_noise, describe_learning, describe_coverage;
study_drawer draw_protocols, draw_learning;

const char *trend_sentence(enum learning_trend trend);
