/* What a job starts with: the line that says what `run` has set, and the variables of its hints. */
#pragma once

#include "cli/supervisor.h"
#include "fs/job_layout.h"
#include "lease/job_lease.h"

/* What has been decided and done for a job so far. Starts as {0}. */
struct job_setup {
    const char *typed_directory;
    bool wants_hints, is_dry_run;

    struct job_plan plan;
    struct job_lease lease;
    struct job_layout layout;
    struct placed_files files;
    char placed[LINE_SIZE]; /* what became of those */
    bool is_misplaced;

    char history[LINE_SIZE]; /* the earlier run that it goes by; or "" */
    struct outcome outcome;  /* which each of the functions fills anew, and returns */
};

/* For a job that holds its directory. It writes the hints, and says only what is known by now. */
struct outcome *describe_hold(struct job_setup *job);

/* For one that leaves the layout as it is, by the plan. */
struct outcome *describe_kept(struct job_setup *job);

/* Also for shadow mode. */
struct outcome *describe_dry_run(struct job_setup *job);
struct outcome *describe_failure(struct job_setup *job, const scast_error *error);
