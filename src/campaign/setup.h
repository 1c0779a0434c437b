/* Gets ready to run the probe on a live file system, with defaults for what the user left open. */
#pragma once

#include "advise/job.h"
#include "campaign/campaign.h"
#include "campaign/space.h"
#include "site/site.h"

/* What the user says. Each number is 0 if it was not given. */
struct campaign_request {
    size_t nodes, ppn, targets;
    struct count_list counts;
    uint64_t stripe_size;
    const char *space;            /* NULL for the default one */
    const char *launcher, *probe; /* as launcher_find takes them */
    struct launcher timing;       /* all but the command and the probe */

    size_t max_runs;
    uint64_t max_bytes;
    double seconds;
    double min_free; /* NAN if not given */

    double tolerance;
    size_t repeats;
    bool is_full, is_check, is_placed, no_scan, is_dry;
};

/* All that a campaign borrows. Starts as {0}, and campaign_setup_free frees it in any case. */
struct campaign_setup {
    double started; /* on the steady clock */
    struct site site;
    struct filesystem fs;
    char directory[PATH_MAX];
    struct targets targets;
    struct platform platform;
    struct resources resources;
    struct launcher launcher;
};

/* Finds the directory's site and file system. */
scast_status campaign_setup_open(struct campaign_setup *setup, const struct site_request *site,
                                 const char *path, scast_error *err);

/* Lists the targets, finds the launcher, and fills in the campaign for campaign_start, but for the
 * options `stop`, `after_trial` and `context`. */
scast_status campaign_prepare(struct campaign *out, struct campaign_setup *setup,
                              struct arena *arena, const struct campaign_request *request,
                              uint64_t seed, const struct notes *notes, scast_error *err);
void campaign_setup_free(struct campaign_setup *setup);

struct budget budget_requested(const struct campaign_request *request);

/* As given, else those of the Slurm job, else 0. */
size_t nodes_at_hand(size_t given);
