#include "fs/directory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

scast_status directory_check_type(const struct directory *dir, const char *type, scast_error *err)
{
    const char *family = dir->fs.driver->family; /* BeeGFS's versions share their recipes */
    if (!type || strncmp(type, family, strlen(family)) == 0)
        return SCAST_OK;
    return FAIL(err, SCAST_EINPUT,
                "the saved layouts of %s were set through %s, not %s; undo them that way first",
                shown(dir->path).text, shown(type).text, dir->fs.driver->key);
}

scast_status directory_open(struct directory *out, const char *path, struct fs_choice choice,
                            scast_error *err)
{
    TRY(state_folder_find(out->state_folder, err));
    if (!realpath(path, out->path))
        return FAIL_ERRNO(err, errno, "cannot use %s", shown(path).text);
    TRY(history_open(&out->history, out->state_folder, out->path, err));
    struct fs_choice recorded = history_choice(&out->history);
    if (!choice.type && !choice.command) {
        choice.type = recorded.type;
        choice.command = recorded.command;
    }
    TRY(fs_open(&out->fs, out->path, path, choice, err));
    out->fs.limits.stop = out->stop;
    if (choice.command) /* the history may be read again */
        TRY_MEMORY(out->fs.command = arena_text(&out->fs.memory, choice.command), err);
    return history_is_of(&out->history, out->path) ? directory_check_type(out, recorded.type, err)
                                                   : SCAST_OK;
}

static scast_status take_locks(bool *is_new, struct directory *dir, scast_error *err)
{
    TRY(state_lock(&dir->state_lock, dir->state_folder, dir->path, err));
    history_close(&dir->history);
    TRY(history_open(&dir->history, dir->state_folder, dir->path, err));
    *is_new = true;
    /* A layout must come back even where no file can be made, as when the quota is used up. */
    if (!dir->holds.is_joined) {
        struct holder self = holder_self(dir->state_folder, 0);
        if (holds_join(&dir->holds, dir->path, &self, NULL) != SCAST_OK)
            holds_watch(&dir->holds, dir->path, &self);
    }
    if (dir->holds.is_joined)
        TRY(holds_lock(&dir->holds, NULL, err));
    return dir->holds.is_open ? job_change_look(is_new, dir, err) : SCAST_OK;
}

scast_status directory_enter(struct directory *dir, enum directory_access access, scast_error *err)
{
    bool is_new;
    dir->access = access;
    dir->fs.is_dry = access == ACCESS_DRY;
    if (access == ACCESS_LOCKED) {
        TRY(take_locks(&is_new, dir, err));
    } else {
        struct holder self = holder_self(dir->state_folder, dir->job);
        if (access == ACCESS_JOB)
            TRY(holds_join(&dir->holds, dir->path, &self, err));
        else
            holds_watch(&dir->holds, dir->path, &self);
        if (dir->holds.is_open)
            TRY(job_change_look(&is_new, dir, err));
    }
    return fs_read(&dir->now, &dir->fs, dir->path, true, err);
}

scast_status directory_lock(struct directory *dir, scast_error *err)
{
    bool is_new;
    TRY(take_locks(&is_new, dir, err));
    return is_new ? fs_read(&dir->now, &dir->fs, dir->path, true, err) : SCAST_OK;
}

void directory_unlock(struct directory *dir)
{
    holds_unlock(&dir->holds);
    state_unlock(&dir->state_lock);
}

void directory_close(struct directory *dir)
{
    holds_leave(&dir->holds);
    state_unlock(&dir->state_lock);
    fs_forget(&dir->fs);
    history_close(&dir->history);
    json_decref(dir->job_record);
    dir->job_record = NULL;
}

scast_status check_change(const struct directory *dir, const struct layout *wanted,
                          const struct guards *guards, scast_error *err)
{
    const struct filesystem *fs = &dir->fs;
    /* Again, as another job may have been here since. The user has had the warnings. */
    TRY(check_replaceable(&dir->now, fs, dir->path,
                          &(struct guards){.is_forced = guards->is_forced}, err));
    if (!fs->driver->has_components &&
        (is_progressive(wanted) || wanted->components->striping.count == EVERY_TARGET))
        return FAIL(err, SCAST_EINPUT, "%s takes one count, as a number", fs->driver->title);
    return SCAST_OK;
}

scast_status directory_set(bool *is_cut_off, struct directory *dir, const struct layout *wanted,
                           scast_error *err)
{
    struct filesystem *fs = &dir->fs;
    double end = clock_steady() + fs->limits.seconds;
    scast_status status = fs->driver->set(fs, dir->path, wanted, &dir->now.layout, err);
    *is_cut_off =
        status != SCAST_OK && (clock_steady() >= end || (fs->limits.stop && *fs->limits.stop));
    return status;
}

void sample_if_possible(struct found_layout *found, struct directory *dir)
{
    if (!dir->fs.is_dry)
        (void)fs_sample(found, &dir->fs, dir->path, NULL);
}

bool is_same_layout(const struct found_layout *a, const struct found_layout *b)
{
    return a->is_inherited == b->is_inherited &&
           (a->is_inherited || strcmp(a->recipe, b->recipe) == 0);
}

bool roll_back(struct directory *dir, const struct found_layout *former, scast_error *err)
{
    struct found_layout now;
    bool is_back =
        fs_read(&now, &dir->fs, dir->path, true, NULL) == SCAST_OK && is_same_layout(&now, former);
    is_back = is_back || fs_restore(&dir->fs, dir->path, former, NULL) == SCAST_OK;
    if (err)
        text_append(err->text, sizeof err->text, ". %s",
                    is_back ? "The layout is as it was"
                            : "The former layout is saved; try 'stripecast undo'");
    return is_back;
}

bool is_as_requested(const struct directory *dir, const struct layout_request *request)
{
    struct layout wanted = layout_requested(request, &dir->now);
    /* A whole layout also resets what it leaves open, and that is not compared. */
    return !*dir->now.unsupported && !(request->whole && dir->fs.driver->has_components) &&
           is_as_wanted(&dir->now, &wanted, &dir->fs);
}

bool is_as_left(const struct saved_change *change, const struct directory *dir)
{
    const struct found_layout *now = &dir->now;
    const struct component *wanted = last_component(&change->wanted);
    /* To take a pool away, a command drops the layout before it sets the next. */
    if (now->is_inherited && (!change->is_done || *wanted->pool))
        return true;
    if (change->is_done)
        return strcmp(now->recipe, change->applied) == 0;
    /* One that was cut off may have set the count and not yet the size. */
    return has_striping(now, &change->wanted, &dir->fs) ||
           (!found_is_progressive(now) &&
            now->layout.components->striping.count == wanted->striping.count);
}
