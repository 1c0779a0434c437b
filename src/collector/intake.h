/* Takes finished jobs into the store and into the track record, so that the two always agree. */
#pragma once

#include "collector/store_writing.h"
#include "site/site.h"

/* A large checkpoint is written less often than a small one. Starts as {0}. */
struct checkpoint_pace {
    double last; /* by clock_steady */
    size_t size;
};

bool checkpoint_is_due(const struct checkpoint_pace *pace);

/* The caller sets the first three. */
struct intake {
    struct store *store;
    const struct site *site;
    const struct notes *notes;

    struct track_record *record; /* NULL after a failure, until intake_recover */
    int64_t last, last_saved;    /* the numbers of its last job, and of its checkpoint's */
    size_t added;                /* jobs, since the start */
    size_t uncommitted;          /* jobs that the record has, and the store may yet lose */
    struct checkpoint_pace pace;
    struct model *model; /* the site's or the rule; or NULL */
    uint64_t model_stamp;
};

scast_status intake_recover(struct intake *intake, scast_error *err);
void intake_free(struct intake *intake);

/* Loads the site's model if its file has changed. After a failure the former one stays. */
scast_status intake_refresh_model(struct intake *intake, scast_error *err);

/* Jobs are added between these two, which take the place of database_begin and database_end. */
scast_status intake_begin(struct intake *intake, scast_error *err);
scast_status intake_end(struct intake *intake, scast_status status, scast_error *err);

/* Predicts its runs, learns from them and stores it, unless the store knows it. `profile` is for
 * the application's history, and may be NULL. */
scast_status intake_add(struct intake *intake, struct finished_job *job,
                        const struct job_profile *profile, scast_error *err);

scast_status intake_checkpoint(struct intake *intake, scast_error *err);
