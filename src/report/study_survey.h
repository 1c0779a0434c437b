/* Figures 2 to 5 of Bandet et al., and their tables: what the runs show without a model. */
#pragma once

#include "report/study_view.h"

study_describer describe_best_counts, describe_correlations, describe_variability, describe_pca;
study_drawer draw_best_counts, draw_correlations, draw_variability, draw_components;
