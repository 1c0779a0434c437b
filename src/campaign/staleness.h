/* Whether a model still fits its file system: a few of its own measurements are made again. */
#pragma once

#include "campaign/campaign.h"

/* Some quick patterns of the model's that can be run here, at their fewest, middle and most
 * targets. The points keep the measured medians. */
scast_status staleness_space(struct curve_set *out, struct arena *arena, const struct model *model,
                             const struct resources *resources, scast_error *err);

/* A pattern's smallest, middle and largest count are judged apart. */
enum { BAND_FEWEST, BAND_MIDDLE, BAND_MOST, TARGET_BANDS };

/* A model is fresh if the 95% interval of every ratio lies within this factor of 1. */
#define FRESH_WITHIN 1.3

struct staleness {
    enum { MODEL_FRESH, MODEL_STALE, MODEL_UNDECIDED } verdict;
    size_t runs;
    struct staleness_band {
        size_t cells;
        struct estimate ratio; /* of today's bandwidth to the model's */
    } bands[TARGET_BANDS];
};

void staleness_judge(struct staleness *out, const struct planner *planner);
