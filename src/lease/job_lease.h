/* A job's decision from the service, with the site's model to fall back on. */
#pragma once

#include "advise/job_plan.h"
#include "lease/placed_files.h"
#include "lease/renewal.h"

/* The caller sets `io_share`, `placed` and `seconds`. */
struct job_lease {
    double io_share;                   /* as the user gave it; or 0 */
    const struct placed_names *placed; /* the files that will be created for the job */
    double seconds;                    /* to wait for the service */

    struct service_address service;
    struct grant grant; /* its `lease` is 0 if there is none; it may be set after a failure too */
    bool has_failed;    /* the service gave no lease, so the model decided alone */
    bool follows_siblings; /* instead of the model, the user's other jobs in the directory did */
    scast_error failure;
};

struct service_address service_of_site(const struct site *site);

/* Settles the count of a plan that is open. */
scast_status job_lease_decide(struct job_lease *lease, struct job_plan *plan, scast_error *err);

/* Adds a request with which lease_hold books what the job really has: the layout of its placed
 * `files`, or else of its directory. With NULL it books the grant, as in shadow mode. */
void job_lease_book(struct held_lease *held, const struct job_lease *lease,
                    const struct job_plan *plan, const struct placed_files *files);
