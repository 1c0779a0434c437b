#include "fs/job_layout.h"

#include <string.h>

#include "base/clock.h"

static const double POLL_SECONDS = 0.01;
static const double WAIT_SECONDS = 60;
static const double IMPATIENT_SECONDS = 5;

/* What a job knows of the directory's layout without another call of a tool. */
static void assume_layout(struct directory *dir, const struct layout *layout)
{
    dir->now = (struct found_layout){.layout = *layout, .granted = *layout};
}

static scast_status read_again(struct directory *dir, scast_error *err)
{
    return fs_read(&dir->now, &dir->fs, dir->path, true, err);
}

/* With the lock, and the layout just read. Someone else's change stays. */
static scast_status take_back(struct directory *dir, struct job_change *change, scast_error *err)
{
    const struct found_layout *former = &change->saved.former;
    bool is_back = is_same_layout(&dir->now, former);
    if (is_back && change->state != JOB_CHANGE_SET) {
        change->state = JOB_CHANGE_OVERDUE;
        return job_change_put(dir, change, err);
    }
    if (!is_back && job_change_stands(change, dir)) {
        scast_status status = fs_restore(&dir->fs, dir->path, former, err);
        /* Those who wait must read the layout again. But another user's record stays theirs, as
         * they may be the only one who can set a layout here. */
        if (status != SCAST_OK && dir->job_record_author == AUTHOR_SELF)
            (void)job_change_put(dir, change, NULL);
        else if (status != SCAST_OK)
            error_prefix(err,
                         "the layout of another user's job stays until their next run or undo: ");
        TRY(status);
        dir->now = *former;
    }
    return job_change_drop(dir, err);
}

/* With the lock. Returns `status`. */
static scast_status give_up(struct job_layout *out, struct directory *dir, bool is_cut_off,
                            scast_status status, scast_error *err)
{
    out->is_changed = false;
    out->is_in_doubt = is_cut_off || !roll_back(dir, &out->change.saved.former, err);
    if (!out->is_in_doubt) /* should this fail, the next job finds nothing to do */
        (void)job_change_drop(dir, NULL);
    return status;
}

/* With the lock, and no other job in the way. */
static scast_status set_layout(struct job_layout *out, struct directory *dir,
                               const struct layout_request *request, const struct guards *guards,
                               scast_error *err)
{
    struct job_change *change = &out->change;
    if (job_change_shows(change, dir)) {
        TRY(take_back(dir, change, err));
        TRY(read_again(dir, err)); /* an inherited layout may have changed since */
    }
    if (!request)
        return SCAST_OK;
    out->wanted = layout_requested(request, &dir->now);
    if (is_as_wanted(&dir->now, &out->wanted, &dir->fs))
        return SCAST_OK;
    TRY(check_change(dir, &out->wanted, guards, err));
    *change = (struct job_change){
        .state = JOB_CHANGE_BEGUN,
        .begun = clock_wall(),
        .saved = {.time = time_shown(clock_wall()), .former = dir->now, .wanted = out->wanted}};
    scast_status status = job_change_put(dir, change, err);
    if (status != SCAST_OK) {
        job_change_drop_copy(dir);
        return status;
    }
    bool is_cut_off;
    status = directory_set(&is_cut_off, dir, &out->wanted, err);
    out->is_refused = status != SCAST_OK && !is_cut_off;
    change->state = JOB_CHANGE_SET;
    if (status == SCAST_OK)
        status = job_change_put(dir, change, err);
    if (status != SCAST_OK)
        return give_up(out, dir, is_cut_off, status, err);
    out->is_changed = true;
    assume_layout(dir, &out->wanted);
    return SCAST_OK;
}

/* Brings `dir->now` up to date with what others did since it was read. `*is_assumed` stays set
 * while it rests on their word alone. */
static scast_status catch_up(bool *is_new, bool *is_assumed, struct job_change *change,
                             struct directory *dir, scast_error *err)
{
    TRY(job_change_look(is_new, dir, err));
    TRY(job_change_get(change, dir, err));
    if (!*is_new)
        return SCAST_OK;
    *is_assumed = change->state == JOB_CHANGE_SET;
    if (!*is_assumed)
        return read_again(dir, err);
    assume_layout(dir, &change->saved.wanted);
    return SCAST_OK;
}

static bool suits(struct job_layout *out, struct directory *dir,
                  const struct layout_request *request)
{
    bool is_of_job = job_change_shows(&out->change, dir);
    if (!request)
        return !is_of_job;
    out->wanted = layout_requested(request, &dir->now);
    if (!is_as_wanted(&dir->now, &out->wanted, &dir->fs))
        return false;
    if (!is_of_job)
        return true;
    /* The other job may have cut a list of targets short. */
    struct layout alone = layout_requested(request, &out->change.saved.former);
    if (bulk_count(&alone, request->file_size) == bulk_count(&out->wanted, request->file_size))
        return true;
    out->wanted = alone;
    return false;
}

static scast_status take_locked(struct job_layout *out, struct directory *dir, bool is_assumed,
                                const struct layout_request *request, const struct guards *guards,
                                scast_error *err)
{
    bool is_new;
    TRY(catch_up(&is_new, &is_assumed, &out->change, dir, err));
    if (suits(out, dir, request))
        return SCAST_OK;
    if (holds_find_other(&out->kept_for, &dir->holds, false))
        return SCAST_OK;
    if (out->change.state == JOB_CHANGE_FOREIGN)
        return FAIL(err, SCAST_EINPUT,
                    "another user's job has left its layout, which their next run or undo takes "
                    "back");
    if (is_assumed)
        TRY(read_again(dir, err));
    return set_layout(out, dir, request, guards, err);
}

scast_status job_layout_take(struct job_layout *out, struct directory *dir,
                             const struct layout_request *request, const struct guards *guards,
                             scast_error *err)
{
    struct holds *holds = &dir->holds;
    const volatile sig_atomic_t *stop = dir->fs.limits.stop;
    bool is_assumed = false;
    TRY(job_change_get(&out->change, dir, err));
    for (double start = clock_steady(); clock_steady() < start + WAIT_SECONDS;) {
        bool is_new = false;
        if (holds_is_busy(holds) || !suits(out, dir, request)) {
            /* While the lock is taken there is no hurry for it, as its holder may be setting the
             * very layout that this job wants. */
            if (clock_steady() > start + IMPATIENT_SECONDS || (stop && *stop))
                TRY(holds_lock(holds, stop, err));
            else if (!holds_try_lock(holds))
                clock_sleep(POLL_SECONDS);
        } else {
            /* The tasks of an array need not queue for the lock. Whoever takes it after this look
             * sees the hold, and whoever had it before has renewed the record. */
            TRY(holds_set_holding(holds, true, err));
            if (!holds_is_busy(holds)) {
                TRY(catch_up(&is_new, &is_assumed, &out->change, dir, err));
                if (!is_new)
                    return SCAST_OK;
            }
            TRY(holds_set_holding(holds, false, err));
        }
        if (holds->is_locked) {
            scast_status status = take_locked(out, dir, is_assumed, request, guards, err);
            if (status == SCAST_OK)
                status = holds_set_holding(holds, true, err);
            holds_unlock(holds);
            return status;
        }
        if (!holds_is_busy(holds))
            TRY(catch_up(&is_new, &is_assumed, &out->change, dir, err));
    }
    return FAIL(err, SCAST_EIO, "other jobs keep changing the layout");
}

/* With the lock. `after` has no components if it could not be read. */
static scast_status settle_check(struct job_layout *layout, struct directory *dir,
                                 const struct found_layout *after, scast_status status,
                                 bool has_started, scast_error *err)
{
    bool is_new;
    struct job_change *change = &layout->change;
    /* An apply has taken the change over, or the job has removed the folder. */
    if (job_change_look(&is_new, dir, NULL) != SCAST_OK || is_new)
        return has_started ? SCAST_OK : status;
    /* A job that runs may have set a count of its own, and must not lose it now. */
    bool is_ours = after->layout.count && has_striping(after, &layout->wanted, &dir->fs);
    if (status != SCAST_OK && (is_ours || !has_started)) {
        change->state = JOB_CHANGE_BEGUN;
        (void)job_change_put(dir, change, NULL);
        return give_up(layout, dir, false, status, err);
    }
    if (after->layout.count) {
        change->saved.is_done = true;
        memcpy(change->saved.applied, after->recipe, RECIPE_SIZE);
        (void)job_change_put(dir, change, NULL); /* the counts alone also tell the layout */
    }
    return status;
}

scast_status job_layout_check(struct job_layout *layout, struct directory *dir,
                              const volatile sig_atomic_t *has_started, scast_error *err)
{
    struct found_layout after = dir->now;
    scast_status status = SCAST_OK;
    if (layout->is_changed) {
        status = layout_check(&after, &dir->fs, dir->path, &layout->wanted,
                              &layout->change.saved.former, err);
        if (holds_lock(&dir->holds, NULL, NULL) == SCAST_OK)
            status = settle_check(layout, dir, &after, status, *has_started, err);
        holds_unlock(&dir->holds);
    } else {
        if (!*after.recipe)
            status = fs_read(&after, &dir->fs, dir->path, true, err);
        if (status == SCAST_OK)
            status = fs_sample(&after, &dir->fs, dir->path, err);
    }
    layout->is_checked = status == SCAST_OK;
    if (layout->is_checked)
        dir->now = after;
    return status;
}

scast_status job_layout_keep(struct directory *dir, const struct layout_request *request,
                             const struct hint_request *hints, struct guards *guards,
                             scast_error *err)
{
    struct layout_change change;
    scast_status status = directory_lock(dir, err);
    if (status == SCAST_OK && !is_as_requested(dir, request))
        status = FAIL(err, SCAST_EINPUT, "it has been changed since");
    if (status == SCAST_OK)
        status = apply_layout(&change, dir, request, hints, guards, err);
    directory_unlock(dir);
    return status;
}

static scast_status release_locked(struct layout_change *out, struct directory *dir, bool is_forced,
                                   bool is_read, scast_error *err)
{
    bool is_new = false;
    struct job_change change;
    if (dir->holds.is_open) {
        TRY(job_change_look(&is_new, dir, err));
        if (holds_find_other(&out->held_by, &dir->holds, is_forced))
            return SCAST_OK;
    }
    TRY(job_change_get(&change, dir, err));
    if (change.state == JOB_CHANGE_NONE)
        job_change_drop_copy(dir);
    if (change.state == JOB_CHANGE_NONE || change.state == JOB_CHANGE_FOREIGN)
        return SCAST_OK;
    if (is_new || !is_read)
        TRY(read_again(dir, err));
    out->before = dir->now;
    TRY(take_back(dir, &change, err));
    out->after = dir->now;
    out->is_changed = !is_same_layout(&out->before, &out->after);
    return SCAST_OK;
}

/* Others may have come since the job removed the folder, and they are in a new one. */
static void join_again(struct directory *dir)
{
    struct holder self = dir->holds.self;
    self.field[HOLDER_LOCK_SCOPE] = 0;
    holds_leave(&dir->holds);
    json_decref(dir->job_record);
    dir->job_record = NULL;
    if (holds_join(&dir->holds, dir->path, &self, NULL) != SCAST_OK)
        holds_watch(&dir->holds, dir->path, &self);
}

static scast_status release_hold(struct layout_change *out, struct directory *dir, scast_error *err)
{
    struct holds *holds = &dir->holds;
    if (!holds_is_intact(holds))
        join_again(dir);
    if (holds->is_joined) {
        /* Of two that end at once, at least one finds the other's hold gone. */
        TRY(holds_set_holding(holds, false, err));
        if (holds_find_other(&out->held_by, holds, false))
            return SCAST_OK;
        TRY(holds_lock(holds, NULL, err));
    }
    return release_locked(out, dir, false, false, err);
}

scast_status job_layout_release(struct layout_change *out, struct directory *dir, bool is_forced,
                                scast_error *err)
{
    struct holds *holds = &dir->holds;
    *out = (struct layout_change){.before = dir->now, .after = dir->now};
    if (dir->access != ACCESS_JOB)
        return release_locked(out, dir, is_forced, true, err);
    if (!holds->is_joined)
        return SCAST_OK;
    char path[PATH_MAX];
    bool is_there = holds_find_directory(holds, path);
    if (!is_there || strcmp(path, dir->path) != 0)
        job_change_drop_copy(dir);
    if (is_there)
        memcpy(dir->path, path, PATH_MAX);
    scast_status status = is_there ? release_hold(out, dir, err) : SCAST_OK;
    /* A job with another state folder will take the layout back, and cannot remove our copy. */
    if (*out->held_by.text && json_object_get(dir->job_record, "change") &&
        !holds_share_state(holds))
        job_change_drop_copy(dir);
    holds_leave(holds);
    return status;
}

void job_layout_clear_leftover(struct directory *dir)
{
    struct job_change change;
    struct layout_change taken_back;
    struct found_layout now;
    if (job_change_get(&change, dir, NULL) == SCAST_OK && job_change_shows(&change, dir) &&
        job_layout_release(&taken_back, dir, false, NULL) == SCAST_OK && taken_back.is_changed &&
        !dir->fs.is_dry && fs_read(&now, &dir->fs, dir->path, true, NULL) == SCAST_OK)
        dir->now = now;
}
