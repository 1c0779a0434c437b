#include "collector/intake.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "monitor/history.h"

static const double CHECKPOINT_BYTES_A_SECOND = 20e3;
static const double LONGEST_WITHOUT_CHECKPOINT = 600;

bool checkpoint_is_due(const struct checkpoint_pace *pace)
{
    return clock_steady() - pace->last >=
           smaller((double)pace->size / CHECKPOINT_BYTES_A_SECOND, LONGEST_WITHOUT_CHECKPOINT);
}

static void forget_record(struct intake *intake)
{
    track_record_free(intake->record);
    intake->record = NULL;
}

scast_status intake_recover(struct intake *intake, scast_error *err)
{
    if (intake->record)
        return SCAST_OK;
    scast_status status =
        store_track_record(&intake->record, &intake->last, intake->store, intake->notes, err);
    intake->last_saved = (int64_t)store_mark(intake->store, TRACK_RECORD_CHECKPOINT);
    status = database_end(&intake->store->db, status, err);
    if (status != SCAST_OK)
        forget_record(intake);
    return status;
}

void intake_free(struct intake *intake)
{
    forget_record(intake);
    model_free(intake->model);
}

scast_status intake_refresh_model(struct intake *intake, scast_error *err)
{
    const struct site_section *section = &intake->site->section;
    const char *named = site_named_model(intake->site->request);
    const char *path = named ? named : section->model;
    if (!*path)
        return intake->model || !section->target_count
                   ? SCAST_OK
                   : model_by_rule(&intake->model, section->target_count, err);
    struct stat facts = {0};
    (void)stat(path, &facts); /* loading says what is wrong */
    if (file_stamp(&facts) == intake->model_stamp)
        return SCAST_OK;
    intake->model_stamp = file_stamp(&facts);
    struct model *model = NULL;
    scast_status status = model_load(&model, path, err);
    if (status == SCAST_OK && !named)
        status = site_check_model(section, &model->platform, err);
    model_free(status == SCAST_OK ? intake->model : model);
    if (status == SCAST_OK)
        intake->model = model;
    return status;
}

scast_status intake_begin(struct intake *intake, scast_error *err)
{
    TRY(intake_recover(intake, err));
    database_begin(&intake->store->db);
    return SCAST_OK;
}

scast_status intake_end(struct intake *intake, scast_status status, scast_error *err)
{
    status = database_end(&intake->store->db, status, err);
    if (status == SCAST_OK)
        intake->added += intake->uncommitted;
    else if (intake->uncommitted > 0)
        forget_record(intake);
    intake->uncommitted = 0;
    return status;
}

scast_status intake_add(struct intake *intake, struct finished_job *job,
                        const struct job_profile *profile, scast_error *err)
{
    struct store *store = intake->store;
    if (store_knows_job(store, job) || store->db.status != SCAST_OK)
        return SCAST_OK;
    for (struct job_run *r = job->runs; r < job->runs + job->run_count; r++) {
        struct expectation expected;
        TRY(expectation_of(&expected, &r->run, &store->schema, intake->model,
                           &intake->site->section, err));
        r->by_model = expected.by_model;
        r->advised_count = expected.advised_count;
    }
    intake->uncommitted++;
    TRY(track_record_take_job(intake->record, job, err));
    intake->last = store_add_job(store, job);
    /* Before the commit, since a job that is added to a history again changes nothing. */
    return profile ? history_add(site_monitor_state(intake->site), profile,
                                 intake->site->section.path, job, &intake->record->levels, err)
                   : SCAST_OK;
}

scast_status intake_checkpoint(struct intake *intake, scast_error *err)
{
    if (!intake->record || intake->last == intake->last_saved)
        return SCAST_OK;
    unsigned char *bytes;
    size_t size;
    TRY(track_record_pack(&bytes, &size, intake->record, err));
    store_save(intake->store, TRACK_RECORD_CHECKPOINT, (double)intake->last, bytes, size);
    free(bytes);
    TRY(database_end(&intake->store->db, SCAST_OK, err));
    intake->last_saved = intake->last;
    intake->pace = (struct checkpoint_pace){clock_steady(), size};
    return SCAST_OK;
}
