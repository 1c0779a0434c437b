/* From a job and the directory of its files to what apply and run set there. */
#pragma once

#include "advise/advisors.h"
#include "advise/past_job.h"
#include "fs/apply.h"

/* The caller sets `arena`, `job`, `log`, `guards` and `listing_seconds`, and calls job_plan_free in
 * any case. */
struct job_plan {
    struct arena *arena;
    const struct job_description *job;
    const struct job_profile *log; /* of a job like it; or NULL */
    const struct past_job *past;   /* in place of a log; or NULL */
    struct guards guards;
    double listing_seconds; /* that a tool may take to count the targets */

    /* From job_plan_open. */
    bool is_by_hand;
    struct site site;
    struct directory directory;
    struct layout
        lasting; /* what its files get, apart from a job's layout that will be taken back */

    /* From job_plan_describe or job_plan_decide. */
    struct advisors advisors; /* none, unless a model was asked */
    struct question question; /* of the job's main output, against the count of `lasting` */
    double io_share;          /* of the job's time, if a log shows it; else 0 */
    uint32_t last_count;      /* that the output had in that log; 0 if not known */
    double last_mib_s;        /* that it got there; 0 if not known */

    /* From job_plan_decide or job_plan_accept. */
    struct layout_request layout;
    const struct advice *advice; /* NULL unless the model's curve gave the count */
    struct phrase kept_because;  /* why the present layout is to stay; or "" */
    bool is_kept_for_log;        /* and no model would see that reason in the pattern */
    bool may_fall_short; /* from job_plan_review: the advice's bandwidth is not to be expected */
};

/* Finds the site's section and reads the directory, and refuses one that may not be changed. A site
 * can switch jobs off, and then only a person who is `by_hand` can overrule it. */
scast_status job_plan_open(struct job_plan *plan, const struct site_request *request,
                           const char *path, enum directory_access access, bool by_hand,
                           scast_error *err);
void job_plan_free(struct job_plan *plan);

/* Works out the job's pattern without a model, for the user or the service to decide on. */
scast_status job_plan_describe(struct job_plan *plan, scast_error *err);

/* Works out the same pattern, and asks the site's model or the rule. With a log it follows the
 * verdict that `advise` gives for the job's main output. It may settle on keeping the layout. */
scast_status job_plan_decide(struct job_plan *plan, scast_error *err);

/* Settles on the present layout, whatever the site's policy says of it. */
void job_plan_keep(struct job_plan *plan, struct phrase reason);

/* Takes a count that the user or the service chose, if the site's policy allows it. */
scast_status job_plan_accept(struct job_plan *plan, struct striping striping, scast_error *err);

/* The same for a layout that replaces the present one. It is borrowed. */
scast_status job_plan_accept_whole(struct job_plan *plan, const struct layout *layout,
                                   scast_error *err);

/* Once the count is settled, tells the user where the directory's layout cannot follow it. Unless
 * the count `is_users`, files of unknown size do not narrow a progressive layout. */
void job_plan_review(struct job_plan *plan, bool is_users);

/* Guards against a model that was measured elsewhere than the job's files will lie. */
scast_status job_plan_check_origin(struct job_plan *plan, const struct platform *platform,
                                   scast_error *err);

/* The component of the directory's present layout that would hold most of the job's data. */
const struct component *job_plan_component(const struct job_plan *plan);

struct hint_request job_plan_hints(const struct job_plan *plan);
