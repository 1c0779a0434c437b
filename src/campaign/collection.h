/* Collects traces on a live file system, within a budget, into a folder's two tables. */
#pragma once

#include "campaign/estimate.h"
#include "campaign/experiment_run.h"

/* Its memory is the campaign's. */
struct collection {
    /* Set by the caller. The rest starts as 0. */
    struct campaign *campaign; /* all of it but the planner is used */
    const struct trace *plan;  /* experiments to run as they are; or NULL to draw them */
    const char *folder;
    const char *space_name; /* a preset or a file; NULL to fit one to the file system */

    struct experiment_space space;
    const char *space_text; /* of a preset, or of a fitted space that is not saved yet; or NULL */
    const char *space_path; /* where the fitted space is saved */
    bool needs_speed;       /* the space still assumes one */
    char *paths[TRACE_TABLES];
    char cause[CAUSE_SIZE]; /* of the last failure */
    struct experiment_jobs experiment;
};

/* Reads the journal in the folder, and except in a dry run brings the tables in step with it. */
scast_status collection_start(struct collection *collection, scast_error *err);

/* It also succeeds if a limit, a signal or failing runs end it: see the campaign's stop_reason. */
scast_status collection_run(struct collection *collection, scast_error *err);

/* After collection_run: fails if it was interrupted, ended in failures or measured nothing. */
scast_status collection_outcome(const struct collection *collection, scast_error *err);

/* What the collection would still do, after collection_start. */
scast_status collection_estimate(struct campaign_estimate *out, struct collection *collection,
                                 scast_error *err);
