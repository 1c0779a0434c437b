/* One slow target holds back every file that touches it, so a campaign first times each alone. */
#pragma once

#include "campaign/campaign.h"

struct target_speed {
    const struct target *target;
    double mib_s; /* the best of its runs; 0 if all failed, NAN if it had none */
    size_t runs;
    bool is_slow;
};

struct scan {
    size_t count;
    size_t scanned;              /* targets with a successful run */
    struct target_speed *speeds; /* one for each target */
    double median;
};

/* Sums up the scan's trials in the journal. */
scast_status scan_read(struct scan *out, struct arena *arena, const struct campaign *campaign,
                       scast_error *err);

/* Fills in the next trial of the scan. False once the scan is over. */
bool scan_next(struct trial *out, const struct scan *scan, const struct campaign *campaign);
