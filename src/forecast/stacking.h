/* Fits the default model's simple experts, and its combination by stacking. */
#pragma once

#include "forecast/training.h"

/* The model has its networks, of which number i was not trained on part i of the jobs. */
scast_status stacking_fit(struct forecast_fit *fit, scast_error *err);
