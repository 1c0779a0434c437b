#include "fs/apply.h"

#include <string.h>

#include "base/clock.h"
#include "fs/run_count.h"

/* The layout stands without them, so a failure is only a warning. */
static bool put_hints(const struct directory *dir, const struct hint_files *hints,
                      const struct notes *notes)
{
    scast_error why;
    if (dir->fs.is_dry || hint_files_put(hints, dir->path, &why) == SCAST_OK)
        return hints->text[SCRIPT_FILE] != NULL;
    note(notes, NOTE_WARNING, "the hints do not match the layout: %s", why.text);
    return false;
}

static scast_status make_hints(struct hint_files *out, const struct hint_request *request,
                               const struct layout *granted, const struct directory *dir,
                               scast_error *err)
{
    return request ? hint_files_make(out, request, granted, dir->path, err) : SCAST_OK;
}

static void warn_of_jobs(const struct directory *dir, const struct notes *notes)
{
    struct phrase who;
    if (dir->holds.is_open && holds_find_other(&who, &dir->holds, false))
        note(notes, NOTE_WARNING, "%s is in use by %s, whose new files get this layout too",
             shown(dir->path).text, who.text);
}

/* The change is struck from the history, as no undo is due for an apply that failed. */
static void take_back_failure(struct directory *dir, size_t index,
                              const struct saved_change *change, struct job_change *of_job,
                              bool is_cut_off, scast_error *err)
{
    if (!roll_back(dir, &dir->now, err))
        return;
    if (is_cut_off && !of_job->state)
        *of_job = (struct job_change){JOB_CHANGE_OVERDUE, clock_wall(), *change};
    if (of_job->state == JOB_CHANGE_NONE)
        (void)job_change_drop(dir, NULL);
    else if (of_job->state != JOB_CHANGE_FOREIGN && job_change_put(dir, of_job, NULL) != SCAST_OK)
        return;
    /* Should this fail, undo finds nothing to do. */
    (void)history_put(&dir->history, index, NULL, &dir->fs, dir->path, NULL);
}

scast_status apply_layout(struct layout_change *out, struct directory *dir,
                          const struct layout_request *request, const struct hint_request *hints,
                          struct guards *guards, scast_error *err)
{
    struct filesystem *fs = &dir->fs;
    struct layout_history *history = &dir->history;
    struct job_change of_job;
    TRY(job_change_get(&of_job, dir, err));
    sample_if_possible(&dir->now, dir);
    /* A job's layout is no former one: undo brings back what the job would have. */
    bool replaces_job = job_change_stands(&of_job, dir);
    struct saved_change change = {.time = time_shown(clock_wall()),
                                  .former = replaces_job ? of_job.saved.former : dir->now,
                                  .wanted = layout_requested(request, &dir->now)};
    TRY(check_change(dir, &change.wanted, guards, err));
    /* An inherited layout is set all the same, so that it stays if the default changes. */
    bool is_there = is_as_requested(dir, request) && !dir->now.is_inherited;
    size_t index = history_is_of(history, dir->path) ? history_length(history) : 0;
    *out = (struct layout_change){
        .is_changed = !is_there, .before = dir->now, .after = dir->now, .undos_left = index + 1};
    bool is_cut_off = false;
    if (!is_there)
        warn_of_jobs(dir, guards->notes);
    if (fs->is_dry) {
        if (!is_there)
            out->after = (struct found_layout){.layout = change.wanted};
        out->after.granted = layout_foreseen(&change.wanted, &dir->now, fs, dir->path);
        TRY(make_hints(&change.hints, hints, &out->after.granted, dir, err));
        out->has_hints = put_hints(dir, &change.hints, guards->notes);
        return is_there ? SCAST_OK : directory_set(&is_cut_off, dir, &change.wanted, err);
    }

    TRY(make_hints(&change.hints, hints, &change.wanted, dir, err)); /* to fail before a change */
    if (is_there)
        TRY(fs_sample(&out->after, fs, dir->path, err));
    if (index == 0)
        TRY(history_set_aside(history, dir->path, err));
    if (!is_there) {
        TRY(history_put(history, index, &change, fs, dir->path, err));
        scast_status status = directory_set(&is_cut_off, dir, &change.wanted, err);
        if (status == SCAST_OK)
            status = layout_check(&out->after, fs, dir->path, &change.wanted, &dir->now, err);
        if (status != SCAST_OK) {
            take_back_failure(dir, index, &change, &of_job, is_cut_off, err);
            return status;
        }
    }
    /* A job script applies the same layout again and again, and one undo should still do. */
    out->is_changed = strcmp(out->after.recipe, dir->now.recipe) != 0 ||
                      out->after.is_inherited != dir->now.is_inherited;
    struct saved_change last;
    if (!out->is_changed && !replaces_job && index > 0 &&
        history_get(&last, history, index - 1, NULL) == SCAST_OK &&
        (last.is_done ? strcmp(last.applied, out->after.recipe) == 0
                      : has_striping(&out->after, &last.wanted, fs))) {
        change.former = last.former;
        out->undos_left = index--;
    }
    change.is_done = true;
    memcpy(change.applied, out->after.recipe, RECIPE_SIZE);
    TRY(make_hints(&change.hints, hints, &out->after.granted, dir, err));
    TRY(history_put(history, index, &change, fs, dir->path, err));
    TRY(job_change_drop(dir, err));
    TRY(run_count_note_apply(dir->path, err));
    out->has_hints = put_hints(dir, &change.hints, guards->notes);
    return SCAST_OK;
}

scast_status undo_layout(struct layout_change *out, struct directory *dir, struct guards *guards,
                         scast_error *err)
{
    struct layout_history *history = &dir->history;
    const struct found_layout *now = &dir->now;
    struct phrase name = shown(dir->path);
    size_t length = history_length(history);
    if (length == 0)
        return FAIL(err, SCAST_EINPUT,
                    "there is nothing to undo: no layout of %s is saved in %s. Each user undoes "
                    "their own changes",
                    name.text, shown(history->path).text);
    struct saved_change change;
    struct saved_change earlier = {0};
    struct job_change of_job;
    TRY(history_get(&change, history, length - 1, err));
    if (length > 1)
        TRY(history_get(&earlier, history, length - 2, err));
    TRY(job_change_get(&of_job, dir, err));
    TRY(directory_check_type(dir, history_choice(history).type, err));
    if (!history_is_of(history, dir->path))
        TRY(guard_refuse(guards, GUARD_OTHER_DIRECTORY, err,
                         "%s is not the directory that was changed, but a new one of that name",
                         name.text));

    bool is_back = is_same_layout(now, &change.former);
    struct phrase who;
    if (job_change_stands(&of_job, dir) && dir->holds.is_open &&
        holds_find_other(&who, &dir->holds, false))
        TRY(guard_refuse(guards, GUARD_OTHERS_CHANGE, err,
                         "%s has the layout of %s, which would lose it", name.text, who.text));
    else if (!is_back && !is_as_left(&change, dir))
        TRY(guard_refuse(guards, GUARD_OTHERS_CHANGE, err,
                         "someone has changed %s since the apply of %s: it now has %s (%s), and "
                         "undo would replace that by %s",
                         name.text, change.time.text, found_shown(now).text, now->recipe,
                         found_shown(&change.former).text));
    else if (!is_back)
        warn_of_jobs(dir, guards->notes);
    *out = (struct layout_change){
        .is_changed = !is_back, .before = *now, .after = change.former, .undos_left = length - 1};
    /* On Lustre, a layout that equals the root's only looks inherited. */
    if (!is_back || change.former.is_inherited)
        TRY(fs_restore(&dir->fs, dir->path, &change.former, err));
    out->has_hints = put_hints(dir, &earlier.hints, guards->notes);
    if (dir->fs.is_dry)
        return SCAST_OK;
    TRY(fs_read(&out->after, &dir->fs, dir->path, true, err));
    sample_if_possible(&out->after, dir);
    if (is_back && !change.is_done) {
        of_job = (struct job_change){JOB_CHANGE_OVERDUE, clock_wall(), change};
        TRY(job_change_put(dir, &of_job, err));
    } else if (of_job.state != JOB_CHANGE_OVERDUE) {
        TRY(job_change_drop(dir, err));
    }
    return history_put(history, length - 1, NULL, &dir->fs, dir->path, err);
}
