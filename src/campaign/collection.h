/* Collects traces on a live file system, within a budget, into a folder's two tables. */
#pragma once

#include "campaign/campaign.h"
#include "campaign/experiment_run.h"

/* The caller calls collection_free, also after a failure. */
struct collection {
    /* Set by the caller. The rest starts as 0. */
    struct campaign *campaign; /* all of it but the planner is used */
    const struct experiment_space *space;
    const struct trace *plan; /* experiments to run as they are; or NULL to draw them */
    const char *folder;
    size_t nodes; /* available; 0 if not known */

    struct arena arena;
    char *paths[TRACE_TABLES];
    size_t failures;        /* in a row */
    char cause[CAUSE_SIZE]; /* of the last failure */
    struct experiment_jobs experiment;
};

/* Reads the journal in the folder, and unless `is_dry` brings the tables in step with it. */
scast_status collection_start(struct collection *collection, const struct platform *platform,
                              bool is_dry, double started, scast_error *err);

/* It also succeeds if a limit, a signal or failing runs end it: see the campaign's `stop_reason`.
 */
scast_status collection_run(struct collection *collection, scast_error *err);

/* After collection_run: fails if it was interrupted, ended in failures or measured nothing. */
scast_status collection_outcome(const struct collection *collection, scast_error *err);

/* What the collection would still do, after collection_start. */
scast_status collection_estimate(struct campaign_estimate *out, struct collection *collection,
                                 scast_error *err);

void collection_free(struct collection *collection);
