/* How the advice fares on jobs that are larger than any that it was trained on. */
#pragma once

#include "report/study_view.h"

study_describer describe_extrapolation;
study_drawer draw_extrapolation;
