/* From an id that Lustre made by the site's jobid_name to the batch job and its user. */
#pragma once

#include "data/finished_run.h"

enum { JOB_ID_SIZE = 256 };

struct job_name {
    char job[JOB_ID_SIZE]; /* the same on all of the job's nodes */
    /* Or NO_USER. Any user can set an id that names another, so this may label a load, but must
     * never grant or deny anything beyond the sight of that entry. */
    int64_t user;
};

/* `jobid_name` is a template such as "%j:%u:%H". With NULL or "", that one and Lustre's default
 * "%e.%u" are tried. An id that does not fit, or has no job in it, is kept whole. */
struct job_name job_name_of(const char *id, const char *jobid_name);

scast_status jobid_name_check(const char *jobid_name, scast_error *err);
