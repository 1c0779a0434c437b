/* A campaign against recorded runs. The planner sees only the results of runs that it drew. */
#pragma once

#include "campaign/budget.h"
#include "campaign/planner.h"

/* A table does not say what launching a run took. */
#define REPLAYED_LAUNCH_SECONDS 5.0

/* `runs` are in the order drawn, and point into the recording. */
struct replay {
    const struct run **runs;
    size_t count, patterns;
    double seconds, bytes; /* spent; NAN if the recording has no totaldata */
    double longest_choice; /* seconds, measured */
    enum stop_reason stop_reason;
};

/* Each recorded run is drawn once at most. `curves` are those of the recording. It fails if the
 * budget allows no run. */
scast_status replay_campaign(struct replay *out, struct arena *arena,
                             const struct measurements *recording, const struct curve_set *curves,
                             struct plan_options options, struct budget budget, scast_error *err);
