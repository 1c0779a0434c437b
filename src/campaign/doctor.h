/* Tries every operation in a scratch folder. */
#pragma once

#include "campaign/campaign.h"

enum { MAX_DOCTOR_CHECKS = 8 };

struct doctor_check {
    const char *name;
    enum { CHECK_OK, CHECK_FAILED, CHECK_SKIPPED } state;
    char detail[CAUSE_SIZE];
};

struct doctor_result {
    size_t count;
    struct doctor_check checks[MAX_DOCTOR_CHECKS];
    bool only_creates; /* this user can create a file with a layout, and not set a directory's */
};

/* Takes a campaign after campaign_open, and lists its targets. Whatever goes wrong is a check that
 * failed. */
void doctor_examine(struct doctor_result *out, struct campaign *campaign);
