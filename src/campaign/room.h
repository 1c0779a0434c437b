/* Whether a run fits: into the budget's bytes, the free space, the quotas and the cap on objects.
 */
#pragma once

#include "campaign/campaign.h"

/* What a run takes. */
struct run_size {
    double moved, stored;  /* bytes */
    double files, objects; /* an object is a file's part on one target */
    double on_one_target;  /* bytes, at most */
};

/* Of a pattern with a plain count, or with a whole layout as files get it. */
struct run_size run_size_of(const struct campaign *campaign, const struct pattern *pattern,
                            uint32_t count);
struct run_size run_size_of_layout(const struct campaign *campaign, const struct pattern *pattern,
                                   const struct layout *layout);

/* Fails if --min-free is given, and the file system does not tell its free space. */
scast_status room_check(const struct campaign *campaign, scast_error *err);

/* Call it before each run. It reads the file system's free space each time, and the quotas and the
 * targets' free space every few minutes. */
void room_update(struct campaign *campaign);

/* The limit that the run would pass, or STOP_NONE. */
enum stop_reason room_limit(const struct campaign *campaign, struct run_size run);

/* Whether the run has to be left out. It warns of that once for each limit. */
bool room_refuses(struct campaign *campaign, struct run_size run);

/* The most bytes that a run may put on the target. */
double room_on_target(const struct target *target);
