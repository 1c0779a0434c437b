/* A layout that lasts while jobs hold its directory. The first job sets it, later ones find it, and
 * the last takes it back. After a kill, whoever comes next does. */
#pragma once

#include "fs/apply.h"

/* Starts as {0}. */
struct job_layout {
    bool is_changed;        /* this job set it */
    bool is_checked;        /* else the directory's `now` is only what was asked for */
    bool is_in_doubt;       /* after a failure: the layout may be the new one */
    bool is_refused;        /* after a failure: it was the file system that would not take it */
    struct phrase kept_for; /* the job whose other layout stays; or "" */
    struct layout wanted;
    struct job_change change; /* if it `is_changed` */
};

/* Holds a directory that was opened with ACCESS_JOB, and gives it the requested layout unless
 * another job holds it. A `request` of NULL is for the layout that the directory has without any
 * job's. It makes no call of a tool that the job need not wait for. */
scast_status job_layout_take(struct job_layout *out, struct directory *directory,
                             const struct layout_request *request, const struct guards *guards,
                             scast_error *err);

/* Sees what new files get. If that is not the layout that this job set, the former one comes back.
 * The job may start meanwhile, which `*has_started` then says. */
scast_status job_layout_check(struct job_layout *layout, struct directory *directory,
                              const volatile sig_atomic_t *has_started, scast_error *err);

/* Makes the layout outlast the job, as if `apply` had set it. */
scast_status job_layout_keep(struct directory *directory, const struct layout_request *request,
                             const struct hint_request *hints, struct guards *guards,
                             scast_error *err);

/* Ends this process's hold, and unless another job holds the directory, takes back what a job has
 * set there. `out` says what it did. */
scast_status job_layout_release(struct layout_change *out, struct directory *directory,
                                bool is_forced, scast_error *err);

/* Before an apply, which would else keep the stripe size, components or list of a killed job. If it
 * fails, the apply replaces that layout as it does a running job's. */
void job_layout_clear_leftover(struct directory *directory);
