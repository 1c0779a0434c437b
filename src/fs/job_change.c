#include "fs/job_change.h"

#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "fs/directory.h"
#include "fs/identity.h"
#include "output/json.h"

/* For so long, a change that was cut off may still be on its way. */
static const double OVERDUE_SECONDS = 3600;

static const char *const STATE_NAMES[] = {
    [JOB_CHANGE_BEGUN] = "begun", [JOB_CHANGE_SET] = "set", [JOB_CHANGE_OVERDUE] = "overdue"};

struct state_file job_change_copy(const char *state_folder, const char *directory)
{
    return state_file(state_folder, "job-layout", directory);
}

static enum job_change_state state_of(const json_t *record)
{
    const char *name = json_string_value(json_object_get(record, "state"));
    for (size_t i = JOB_CHANGE_BEGUN; name && i < COUNT_OF(STATE_NAMES); i++)
        if (strcmp(name, STATE_NAMES[i]) == 0)
            return (enum job_change_state)i;
    return JOB_CHANGE_NONE;
}

static scast_status parse(struct job_change *out, const json_t *record, const struct directory *dir,
                          scast_error *err)
{
    const char *type = json_string_value(json_object_get(record, "type"));
    /* A copy of a directory has the record too, but not the change. */
    if (!record_is_of(record, dir->path))
        return SCAST_OK;
    if (!type || !state_of(record) ||
        !saved_change_of_json(&out->saved, json_object_get(record, "change")))
        return FAIL(err, SCAST_EINPUT, "the record of a job's layout in %s is damaged",
                    shown(dir->path).text);
    TRY(directory_check_type(dir, type, err));
    out->saved.hints = (struct hint_files){0};
    out->state = state_of(record);
    out->begun = json_number_value(json_object_get(record, "begun"));
    return SCAST_OK;
}

scast_status job_change_get(struct job_change *out, const struct directory *dir, scast_error *err)
{
    memset(out, 0, sizeof *out);
    TRY(parse(out, dir->job_record, dir, err));
    if (out->state && dir->job_record_author == AUTHOR_STRANGER)
        out->state = JOB_CHANGE_FOREIGN;
    if (out->state)
        return SCAST_OK;
    json_t *copy;
    TRY(state_load(&copy, job_change_copy(dir->state_folder, dir->path).path, err));
    /* A record without a change says that someone has dealt with it. */
    scast_status status = !dir->job_record || state_of(copy) == JOB_CHANGE_OVERDUE
                              ? parse(out, copy, dir, err)
                              : SCAST_OK;
    json_decref(copy);
    return status;
}

scast_status job_change_look(bool *is_new, struct directory *dir, scast_error *err)
{
    json_t *record;
    TRY(holds_get_record(&record, &dir->job_record_author, &dir->holds, err));
    *is_new = record != dir->job_record && !json_equal(record, dir->job_record);
    json_decref(dir->job_record);
    dir->job_record = record;
    return SCAST_OK;
}

static scast_status put_record(struct directory *dir, json_t *record, scast_error *err)
{
    bool is_new;
    if (!dir->holds.is_joined)
        return SCAST_OK;
    scast_status status = holds_put_record(&dir->holds, record, err);
    return status == SCAST_OK ? job_change_look(&is_new, dir, err) : status;
}

scast_status job_change_put(struct directory *dir, const struct job_change *change,
                            scast_error *err)
{
    if (dir->fs.is_dry)
        return SCAST_OK;
    bool is_overdue = change->state == JOB_CHANGE_OVERDUE;
    if (is_overdue && clock_wall() - change->begun > OVERDUE_SECONDS)
        return job_change_drop(dir, err);
    json_t *record = state_record(dir->path, dir->fs.driver->key);
    record = json_with(record, "state", json_string(STATE_NAMES[change->state]));
    record = json_with(record, "begun", json_integer((json_int_t)change->begun));
    record = json_with(record, "change", saved_change_json(&change->saved));
    scast_status status = state_folder_make(dir->state_folder, err);
    if (status == SCAST_OK)
        status = state_save(job_change_copy(dir->state_folder, dir->path).path, record, err);
    if (status == SCAST_OK)
        status = put_record(dir, is_overdue ? NULL : record, err);
    json_decref(record);
    return status;
}

void job_change_drop_copy(const struct directory *dir)
{
    if (!dir->fs.is_dry) /* it need not be there */
        (void)unlink(job_change_copy(dir->state_folder, dir->path).path);
}

scast_status job_change_drop(struct directory *dir, scast_error *err)
{
    job_change_drop_copy(dir);
    return put_record(dir, NULL, err);
}

bool job_change_is_recorded(const char *state_folder, const char *directory)
{
    char folder[PATH_MAX] = "";
    text_append(folder, sizeof folder, "%s/%s", directory, HOLDS_FOLDER);
    return access(directory, F_OK) == 0 &&
           (access(folder, F_OK) == 0 ||
            access(job_change_copy(state_folder, directory).path, F_OK) == 0);
}

bool job_change_stands(const struct job_change *change, const struct directory *dir)
{
    if (change->state == JOB_CHANGE_NONE || change->state == JOB_CHANGE_FOREIGN)
        return false;
    return change->state == JOB_CHANGE_BEGUN || change->saved.is_done
               ? is_as_left(&change->saved, dir)
               : has_striping(&dir->now, &change->saved.wanted, &dir->fs);
}

bool job_change_shows(const struct job_change *change, const struct directory *dir)
{
    return job_change_stands(change, dir) && !is_same_layout(&dir->now, &change->saved.former);
}

struct layout lasting_layout(const struct directory *dir)
{
    struct job_change change;
    return job_change_get(&change, dir, NULL) == SCAST_OK && job_change_shows(&change, dir)
               ? change.saved.former.granted
               : dir->now.granted;
}
