/* Finding the earlier run that a recurring job goes by, for `run` and `advise`. */
#pragma once

#include "advise/job.h"
#include "monitor/history_match.h"
#include "site/site.h"

#define OPTION_APP(at, help) OPTION("app", "NAME", option_text, at, help)

struct history_request {
    const struct site *site;
    const struct job_description *job; /* its sizes overrule the command's, and those Slurm's */
    const char *application;           /* or NULL for that of the command */
    char *const *command;
    const char *directory; /* or NULL for the working one */
    double seconds;        /* to wait for the service */
};

struct job_history {
    const struct past_job *match;
    const char *directory; /* that the job is likely to write to; or NULL */
};

/* Whether the flags leave the job to its history: they give at most its size. */
bool job_is_undescribed(const struct job_description *job);

/* Whether the site has a collector's folder or a service to ask. */
bool site_may_have_history(const struct site *site);

/* It is the calling user's own. It fails, saying why, if there is no run to go by. */
scast_status load_history(struct job_history *out, struct arena *arena,
                          const struct history_request *request, scast_error *err);
