/* What a campaign shows of the file system's health: slow targets, drift and background load. */
#pragma once

#include "campaign/campaign.h"

/* One slow target holds back every file that touches it, so a campaign first times each alone. */
struct target_speed {
    const struct target *target;
    double mib_s; /* the better of its last two runs; 0 if both failed, NAN if it had none */
    double last_mib_s;
    size_t runs, last_trial;
    bool is_slow;
};

struct scan {
    size_t count;
    size_t usable, untimed;      /* targets; and those of them without a run */
    size_t scanned;              /* targets with a successful run */
    struct target_speed *speeds; /* one for each target */
    double median;
};

/* Sums up the scan's trials in the journal. */
scast_status scan_read(struct scan *out, struct arena *arena, const struct campaign *campaign,
                       scast_error *err);

/* Gives the scan its share of what this start may spend. */
scast_status scan_start(struct campaign *campaign, scast_error *err);
void scan_charge(struct campaign *campaign, double seconds, double bytes);

/* Fills in the next trial of the scan, unless that is over for this start. */
scast_status scan_next(struct trial *out, bool *has_one, struct campaign *campaign,
                       scast_error *err);

/* What the repeated reference run shows: a trend is drift, and a dip is background load. */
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
