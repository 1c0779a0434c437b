/* A campaign on a live file system. */
#ifndef CAMPAIGN_CAMPAIGN_H
#define CAMPAIGN_CAMPAIGN_H

#include "campaign/journal.h"
#include "campaign/planner.h"

enum { FAILURES_IN_A_ROW = 6 };

struct campaign;

struct campaign_options {
    struct plan_options plan;
    struct budget budget;
    double least_free; /* bytes; NAN for a twentieth of the file system */
    bool is_placed;    /* files are created on targets, instead of by the directory's layout */
    bool scans, has_reference;
    const volatile sig_atomic_t *stop;
    const struct notes *notes;
    /* Hears of each trial once it is in the journal. May be NULL. */
    scast_status (*after_trial)(void *context, const struct campaign *campaign, scast_error *err);
    void *context;
};

/* The caller sets the first five, and calls campaign_free in any case. */
struct campaign {
    struct filesystem *fs;
    const char *directory;
    const struct launcher *launcher;
    const struct targets *targets; /* none, if they could not be listed */
    struct campaign_options options;

    struct journal journal;
    struct planner planner;
    struct scratch_dir scratch_dir;
    struct plan_cell *reference; /* NULL if no pattern suits */
    size_t resumed;              /* trials of earlier starts */
    double epoch;                /* the steady time at which nothing had been spent */
    /* "runs", "time", "bytes", "free_space", "signal", "failures", or "space" if all was run */
    const char *stopped_by;
};

/* Reads the journal at `journal_path`, which may be NULL. `started` is when this start began to
 * spend time, on the steady clock. */
scast_status campaign_start(struct campaign *campaign, const struct curve_set *space,
                            const char *journal_path, bool is_dry, double started,
                            scast_error *err);

/* Reaching a limit, a signal and failing runs are no failures, but reasons in `stopped_by`. */
scast_status campaign_run(struct campaign *campaign, scast_error *err);
void campaign_free(struct campaign *campaign);

/* What a run writes and reads at most. */
double bytes_of_run(const struct pattern *pattern, const struct launcher *launcher);

/* Until the first limit, as far as the runs so far tell. NAN if they do not. */
double campaign_seconds_left(const struct campaign *campaign);

/* Whether a trial belongs in the table. Many failures in a row say nothing about their layouts, and
 * the last few may yet become that many. */
bool trial_is_tabled(const struct journal *journal, size_t index);

/* outline.c: what a campaign that has started would still do. */
#define ASSUMED_TARGET_MIB_S 500.0
#define ASSUMED_NODE_MIB_S 2000.0

struct campaign_estimate {
    double runs, bytes, seconds; /* estimated */
    double most_runs, most_bytes, most_seconds;
    bool is_from_runs; /* the time of a run is that of the earlier ones, and not assumed */
};

struct campaign_estimate campaign_estimate(const struct campaign *campaign);

/* scan.c: a first pass over single targets. */
struct target_speed {
    const struct target *target;
    double mib_s; /* the best of its runs; 0 if all failed, NAN if it had none */
    size_t runs;
    bool is_slow;
};

struct scan {
    size_t count, scanned;
    struct target_speed *speeds; /* one a target */
    double median;
};

scast_status scan_read(struct scan *out, struct arena *arena, const struct campaign *campaign,
                       scast_error *err);

/* Fills in the next trial of the pass. False once it is over. */
bool scan_next(struct trial *out, const struct scan *scan, const struct campaign *campaign);

/* drift.c: what the reference run shows. */
struct reference_drift {
    size_t runs;
    double median, lowest; /* MiB/s */
    double spread;         /* of one run about the trend, as a share; NAN from too few */
    double change;         /* of the trend from the first run to the last, as a ratio */
    bool may_drift;        /* that is beyond the tolerance */
    bool has_drifted;      /* and beyond the noise too */
    size_t disturbed;      /* runs far below the median */
};

scast_status drift_read(struct reference_drift *out, struct arena *arena,
                        const struct campaign *campaign, scast_error *err);

#endif
