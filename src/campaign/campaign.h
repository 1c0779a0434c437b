/* A campaign: runs of the probe on a live file system, chosen by the planner within a budget. */
#pragma once

#include "advise/job.h"
#include "base/clock.h"
#include "campaign/budget.h"
#include "campaign/campaign_lock.h"
#include "campaign/journal.h"
#include "campaign/planner.h"
#include "campaign/space.h"
#include "fs/quota.h"
#include "site/site.h"

enum { MAX_FAILURES_IN_A_ROW = 6, MAX_COMPARED_LAYOUTS = 8, USUAL_MAX_OBJECTS = 16384 };

/* Whole layouts that are measured beside the plain counts. */
struct compared_layouts {
    size_t count;
    struct compared_layout {
        bool is_current; /* the directory's own; campaign_prepare puts it into `layout` */
        bool is_unasked; /* it is part of the default space, and gets fewer runs */
        struct layout layout;
        char name[LAYOUT_TEXT_SIZE + 8]; /* in the journal; campaign_prepare sets it */
    } list[MAX_COMPARED_LAYOUTS];
};

/* What the user says. Each number is 0 if it was not given. */
struct campaign_request {
    struct site_request site;
    size_t nodes, ppn, targets;
    struct count_list counts;
    uint64_t stripe_size;
    struct compared_layouts layouts;
    const char *space; /* NULL for the default one */
    struct launcher launcher;

    size_t max_runs;
    uint64_t max_bytes;
    double seconds;
    double more;  /* seconds for this start, from which the runs and bytes then count too */
    double pause; /* the first, when the file system is busy; 0 to measure regardless */
    size_t max_objects;
    double min_free; /* bytes; NAN for a twentieth of the file system */

    double tolerance;
    size_t repeats;
    bool is_placed; /* files are created on targets, instead of by the directory's layout */
    bool compares_own_layout; /* if the directory has a progressive one */
    bool is_full, is_check, no_scan, is_dry;
};

struct budget budget_requested(const struct campaign_request *request);

/* What room_update found. */
struct room {
    double read_at;  /* on the steady clock; 0 for never */
    double writable; /* bytes, until only --min-free are left */
    struct quota quota;
    const struct target *fullest; /* of the usable ones; or NULL */
    unsigned warned;              /* a bit for each stop_reason */
};

/* Starts as {0}. The caller calls campaign_free, also after a failure. */
struct campaign {
    /* Set by the caller. */
    struct campaign_request *request;
    uint64_t seed;
    const struct notes *notes;
    const volatile sig_atomic_t *stop;
    /* Called after each trial or experiment is in the journal. */
    scast_status (*after_trial)(const struct campaign *campaign, scast_error *err);

    /* Set by campaign_open and campaign_prepare. */
    struct arena arena;
    struct site site;
    struct filesystem *fs;
    char directory[PATH_MAX];
    struct campaign_lock lock;
    struct launcher *launcher; /* the request's */
    struct component pool;     /* the last component of new files, whose pool is measured */
    struct targets targets;    /* none, if they could not be listed */
    bool can_place;            /* the file system can, and it has not failed to */
    struct platform platform;
    struct resources resources;
    struct budget budget; /* for all starts together */
    double epoch;         /* the steady time at which nothing had been spent */

    struct journal journal;
    struct planner planner;
    struct layout_tally *tallies; /* for each compared layout and pattern */
    size_t *last_trials;          /* for each cell that has run, the index in the journal */
    struct scratch_dir scratch_dir;
    struct room room;
    struct plan_cell *reference; /* is repeated throughout, to show drift; or NULL */
    size_t resumed;              /* trials of earlier starts */
    struct budget scan_left;     /* of what this start may spend on single targets */
    size_t pauses;               /* in a row */
    size_t failures;             /* in a row, since this start */
    enum stop_reason size_limit; /* the last that made runs be left out */
    enum stop_reason stop_reason;
};

/* Finds the directory's site and file system. The campaign's time counts from here. */
scast_status campaign_open(struct campaign *campaign, const char *path, scast_error *err);

/* Finds what a new file gets, the usable targets and the launcher, for campaign_start or
 * collection_start. Except in a dry run, it takes the lock, and creates and removes hidden files.
 */
scast_status campaign_prepare(struct campaign *campaign, scast_error *err);

/* Resumes from the journal at `journal_path`, which may be NULL, and starts the planner. The space
 * may get the stripe size with which the journal began. */
scast_status campaign_start(struct campaign *campaign, struct curve_set *space,
                            const char *journal_path, scast_error *err);

/* It also succeeds if a limit, a signal or failing runs end it: see `stop_reason`. */
scast_status campaign_run(struct campaign *campaign, scast_error *err);

/* After campaign_run: fails if it was interrupted, ended in failures or measured nothing. */
scast_status campaign_outcome(const struct campaign *campaign, scast_error *err);
void campaign_free(struct campaign *campaign);

/* Reads the journal, and counts the time of earlier starts as spent. */
scast_status campaign_open_journal(struct campaign *campaign, const char *path, const char *method,
                                   const struct platform *platform, scast_error *err);

/* Creates the scratch directory that the journal names, or empties it after a kill. */
scast_status campaign_open_scratch_dir(struct campaign *campaign, scast_error *err);

/* Whether there is a `stop_reason`, which it sets, after `tried` of the `available` runs. The first
 * run is expected to take `first_seconds`. */
bool campaign_is_over(struct campaign *campaign, size_t tried, double available,
                      double first_seconds);

/* The seconds that all starts of the campaign have spent. */
static inline double campaign_elapsed(const struct campaign *campaign)
{
    return clock_steady() - campaign->epoch;
}

/* Infinite without a limit on time. */
static inline double campaign_time_left(const struct campaign *campaign)
{
    return campaign->budget.seconds - campaign_elapsed(campaign);
}
