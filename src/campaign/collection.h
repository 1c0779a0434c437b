/* Collects traces on a live file system, within a budget, into a folder's two tables. */
#ifndef CAMPAIGN_COLLECTION_H
#define CAMPAIGN_COLLECTION_H

#include "campaign/campaign.h"
#include "campaign/mix_run.h"

/* The caller sets the first five, and calls collection_free in any case. */
struct collection {
    /* For its file system, launcher, targets and terms, and for its journal and workshop. */
    struct campaign *campaign;
    const struct mix_space *space;
    const struct trace *plan; /* experiments to run as they are; or NULL to draw them */
    const char *folder;
    size_t nodes; /* at hand; 0 if not known */

    struct arena arena;
    char *paths[TRACE_TABLES];
    size_t failures;        /* in a row */
    char cause[CAUSE_SIZE]; /* of the last */
    struct mix mix;
};

/* Reads the journal in the folder, and unless `is_dry` brings the tables in step with it. */
scast_status collection_start(struct collection *collection, const struct platform *platform,
                              bool is_dry, double started, scast_error *err);

/* As campaign_run. */
scast_status collection_run(struct collection *collection, scast_error *err);

/* What it would still do. */
scast_status collection_outline(struct campaign_estimate *out, struct collection *collection,
                                scast_error *err);

void collection_free(struct collection *collection);

#endif
