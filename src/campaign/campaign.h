/* A campaign: runs of the probe on a live file system, chosen by the planner within a budget. */
#pragma once

#include "base/clock.h"
#include "campaign/budget.h"
#include "campaign/journal.h"
#include "campaign/planner.h"

enum { MAX_FAILURES_IN_A_ROW = 6 };

struct campaign;

struct campaign_options {
    struct plan_options plan;
    struct budget budget;
    double min_free;    /* bytes; NAN for a twentieth of the file system */
    bool is_placed;     /* files are created on targets, instead of by the directory's layout */
    bool scans;         /* each target is first timed alone */
    bool has_reference; /* one cell is repeated throughout, to show drift */
    const volatile sig_atomic_t *stop;
    const struct notes *notes;
    /* Called after each trial is in the journal. May be NULL. */
    scast_status (*after_trial)(void *context, const struct campaign *campaign, scast_error *err);
    void *context;
};

/* The caller calls campaign_free, also after a failure. */
struct campaign {
    /* Set by the caller. The rest starts as 0. */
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
    enum stop_reason stop_reason;
};

/* Reads the journal at `journal_path`, which may be NULL. `started` is when this start began to
 * spend time, on the steady clock. */
scast_status campaign_start(struct campaign *campaign, const struct curve_set *space,
                            const char *journal_path, bool is_dry, double started,
                            scast_error *err);

/* It also succeeds if a limit, a signal or failing runs end it: see `stop_reason`. */
scast_status campaign_run(struct campaign *campaign, scast_error *err);

/* After campaign_run: fails if it was interrupted, ended in failures or measured nothing. */
scast_status campaign_outcome(const struct campaign *campaign, scast_error *err);
void campaign_free(struct campaign *campaign);

/* Creates the scratch directory that the journal names, or empties it after a kill. */
scast_status campaign_open_scratch_dir(struct campaign *campaign, scast_error *err);

static inline bool campaign_is_interrupted(const struct campaign *campaign)
{
    return campaign->options.stop && *campaign->options.stop;
}

/* The seconds that all starts of the campaign have spent. */
static inline double campaign_elapsed(const struct campaign *campaign)
{
    return clock_steady() - campaign->epoch;
}

/* The time until the first limit, extrapolated from the runs so far. NAN if there are none. */
double campaign_seconds_left(const struct campaign *campaign);

/* What an estimate assumes until there are runs to go by. */
#define ASSUMED_TARGET_MIB_S 500.0
#define ASSUMED_NODE_MIB_S 2000.0

struct campaign_estimate {
    double runs, bytes, seconds;             /* estimated */
    double max_runs, max_bytes, max_seconds; /* upper bounds */
    bool is_from_runs; /* the time of a run is that of the earlier ones, and not assumed */
};

/* What the campaign would still do, after campaign_start. */
struct campaign_estimate campaign_estimate(const struct campaign *campaign);
