/* A job's decision from the service, with the site's model to fall back on. */
#pragma once

#include "advise/job_plan.h"
#include "lease/client.h"

/* The caller sets `io_share`, `is_placed` and `seconds`. */
struct job_lease {
    double io_share; /* as the user gave it; or 0 */
    bool is_placed;  /* the service is to name targets */
    double seconds;  /* to wait for the service */

    struct service_address service;
    struct grant grant; /* its `lease` is 0 if there is none; it may be set after a failure too */
    bool has_failed;    /* the service gave no answer, so the model decided alone */
    scast_error failure;
};

struct service_address service_of_site(const struct site *site);

/* Settles the count of a plan that is open. */
scast_status job_lease_decide(struct job_lease *lease, struct job_plan *plan, scast_error *err);

/* Refuses to place a file of that name, if it exists or the file system cannot choose targets. */
scast_status check_placeable(const struct directory *directory, const char *name, scast_error *err);

/* Creates an empty file on the leased targets, which `*targets` then lists, such as "3,1". */
scast_status job_lease_place_file(const char **targets, const struct job_lease *lease,
                                  struct job_plan *plan, const char *name, scast_error *err);
