/* How far the scores can be trusted. docs/study.md explains each of these parts. */
#pragma once

#include "study/study.h"

scast_status study_protocols(struct study *s, scast_error *err);
scast_status study_noise(struct study *s, scast_error *err);
scast_status study_learning(struct study *s, scast_error *err);
scast_status study_coverage(struct study *s, scast_error *err);
