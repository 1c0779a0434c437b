/* Which default a site should set, and how to measure and set it. */
#pragma once

#include "report/study_view.h"

study_describer describe_defaults;
