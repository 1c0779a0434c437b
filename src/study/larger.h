/* How advice fares on jobs that are larger than any that the model was trained on. */
#pragma once

#include "study/study.h"

/* Fails if the options name a cut that leaves nothing on one side. */
scast_status study_extrapolation(struct study *s, scast_error *err);
