/* What a campaign's repeated reference run shows: a trend is drift, and a dip is background load.
 */
#pragma once

#include "campaign/campaign.h"

struct reference_drift {
    size_t runs;
    double median, lowest; /* MiB/s */
    double spread;         /* of one run about the trend, as a share; NAN from too few */
    double change;         /* of the trend from the first run to the last, as a ratio */
    bool may_drift;        /* the change is beyond the tolerance */
    bool has_drifted;      /* the change is statistically significant too */
    size_t disturbed;      /* runs far below the median */
};

scast_status drift_read(struct reference_drift *out, struct arena *arena,
                        const struct campaign *campaign, scast_error *err);
