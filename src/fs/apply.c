#include "fs/apply.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

/* The tasks of a job array all come at once. */
static const double LOCK_SECONDS = 60;
static const double LOCK_POLL_SECONDS = 0.02;

static scast_status wait_a_little(const struct directory *dir, double end, scast_error *err)
{
    clock_sleep(LOCK_POLL_SECONDS);
    return clock_steady() < end ? SCAST_OK
                                : FAIL(err, SCAST_EIO, "another apply or undo is at work on %s",
                                       shown(dir->path).text);
}

static scast_status find_state_folder(char folder[PATH_MAX], scast_error *err)
{
    const char *places[][2] = {{getenv("STRIPECAST_STATE"), ""},
                               {getenv("XDG_STATE_HOME"), "/stripecast"},
                               {getenv("HOME"), "/.local/state/stripecast"}};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (places[i][0] && *places[i][0]) {
            text_append(folder, PATH_MAX, "%s%s", places[i][0], places[i][1]);
            return SCAST_OK;
        }
    return FAIL(err, SCAST_EINPUT,
                "there is no $HOME to save layouts in; name a folder in $STRIPECAST_STATE");
}

scast_status directory_open(struct directory *out, const char *path, struct fs_choice choice,
                            bool is_dry, scast_error *err)
{
    TRY(find_state_folder(out->state_folder, err));
    if (!realpath(path, out->path))
        return FAIL_ERRNO(err, errno, "cannot use %s", shown(path).text);
    for (double end = clock_steady() + LOCK_SECONDS;;) {
        TRY(history_open(&out->history, out->state_folder, out->path, !is_dry, err));
        if (!out->history.is_busy)
            break;
        history_close(&out->history);
        TRY(wait_a_little(out, end, err));
    }
    struct fs_choice recorded = history_choice(&out->history);
    if (!choice.type && !choice.command) {
        choice.type = recorded.type;
        choice.command = recorded.command;
    }
    TRY(fs_open(&out->fs, out->path, path, choice, err));
    out->fs.is_dry = is_dry;
    /* A recipe means something only to the driver that wrote it. BeeGFS's versions share theirs. */
    const char *family = out->fs.driver->family;
    if (recorded.type && strncmp(recorded.type, family, strlen(family)) != 0)
        return FAIL(err, SCAST_EINPUT,
                    "the saved layouts of %s were set through %s, not %s; undo them that way first",
                    shown(path).text, shown(recorded.type).text, out->fs.driver->key);
    return fs_read(&out->now, &out->fs, out->path, true, err);
}

void directory_close(struct directory *dir)
{
    fs_forget(&dir->fs);
    history_close(&dir->history);
}

/* Returns whether the layout is as it was. */
static bool roll_back(struct directory *dir, size_t index, scast_error *err)
{
    struct found_layout now;
    const struct found_layout *former = &dir->now;
    bool is_back = fs_read(&now, &dir->fs, dir->path, true, NULL) == SCAST_OK &&
                   strcmp(now.recipe, former->recipe) == 0 &&
                   now.is_inherited == former->is_inherited;
    is_back = is_back || fs_restore(&dir->fs, dir->path, former, NULL) == SCAST_OK;
    if (is_back) /* should this fail, undo finds nothing to do */
        (void)history_put(&dir->history, index, NULL, &dir->fs, dir->path, NULL);
    if (err)
        text_append(err->text, sizeof err->text, ". %s",
                    is_back ? "The layout is as it was"
                            : "The former layout is saved; try 'stripecast undo'");
    return is_back;
}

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

scast_status apply_layout(struct layout_change *out, struct directory *dir,
                          const struct layout_request *request, const struct hint_files *hints,
                          struct guards *guards, scast_error *err)
{
    struct filesystem *fs = &dir->fs;
    struct layout_history *history = &dir->history;
    const struct notes *notes = guards->notes;
    /* Again, as another job may have been here since. The user has had the warnings. */
    TRY(check_replaceable(&dir->now, fs, dir->path,
                          &(struct guards){.is_forced = guards->is_forced}, err));
    struct saved_change change = {.time = time_shown(clock_wall()),
                                  .former = dir->now,
                                  .wanted = layout_requested(request, &dir->now),
                                  .hints = *hints};
    if (!fs->driver->has_components && (is_progressive(&change.wanted) ||
                                        change.wanted.components->striping.count == EVERY_TARGET))
        return FAIL(err, SCAST_EINPUT, "%s takes one count, as a number", fs->driver->title);
    size_t index = history_is_of(history, dir->path) ? history_length(history) : 0;
    *out = (struct layout_change){.is_changed = true,
                                  .before = dir->now,
                                  .after = {.layout = change.wanted},
                                  .undos_left = index + 1};
    if (fs->is_dry) {
        out->after.granted = layout_foreseen(&change.wanted, &dir->now, fs, dir->path);
        out->has_hints = put_hints(dir, hints, notes);
        return fs->driver->set(fs, dir->path, &change.wanted, &dir->now.layout, err);
    }

    if (index == 0)
        TRY(history_set_aside(history, err));
    TRY(history_put(history, index, &change, fs, dir->path, err));
    scast_status status = fs->driver->set(fs, dir->path, &change.wanted, &dir->now.layout, err);
    if (status == SCAST_OK)
        status = layout_check(&out->after, fs, dir->path, &change.wanted, &dir->now, err);
    if (status != SCAST_OK) {
        out->is_in_doubt = !roll_back(dir, index, err);
        return status;
    }
    /* A job script applies the same layout again and again, and one undo should still do. */
    out->is_changed = strcmp(out->after.recipe, dir->now.recipe) != 0 ||
                      out->after.is_inherited != dir->now.is_inherited;
    struct saved_change last;
    if (!out->is_changed && index > 0 && history_get(&last, history, index - 1, NULL) == SCAST_OK &&
        (last.is_done ? strcmp(last.applied, out->after.recipe) == 0
                      : has_striping(&out->after, &last.wanted, fs))) {
        change.former = last.former;
        out->undos_left = index--;
    }
    change.is_done = true;
    memcpy(change.applied, out->after.recipe, RECIPE_SIZE);
    status = history_put(history, index, &change, fs, dir->path, err);
    out->is_in_doubt = status != SCAST_OK;
    TRY(status);
    out->has_hints = put_hints(dir, hints, notes);
    return SCAST_OK;
}

/* Tries for the lock. The layout is read again only if another command has been at it. */
static scast_status look_again(struct directory *dir, scast_error *err)
{
    json_t *seen = json_incref(dir->history.record);
    history_close(&dir->history);
    scast_status status = history_open(&dir->history, dir->state_folder, dir->path, true, err);
    bool is_same = seen == dir->history.record || json_equal(seen, dir->history.record);
    json_decref(seen);
    return status != SCAST_OK || is_same ? status
                                         : fs_read(&dir->now, &dir->fs, dir->path, true, err);
}

scast_status apply_among_siblings(struct layout_change *out, struct directory *dir,
                                  const struct layout_request *request,
                                  const struct hint_files *hints, struct guards *guards,
                                  scast_error *err)
{
    dir->fs.is_dry = false;
    for (double end = clock_steady() + LOCK_SECONDS;;) {
        size_t length = history_is_of(&dir->history, dir->path) ? history_length(&dir->history) : 0;
        struct saved_change last;
        struct layout wanted = layout_requested(request, &dir->now);
        if (length > 0 && is_as_wanted(&dir->now, &wanted, &dir->fs) &&
            history_get(&last, &dir->history, length - 1, NULL) == SCAST_OK && last.is_done) {
            *out = (struct layout_change){.before = dir->now,
                                          .after = dir->now,
                                          .has_hints = hints->text[SCRIPT_FILE] &&
                                                       put_hints(dir, hints, guards->notes),
                                          .undos_left = length};
            return SCAST_OK;
        }
        if (dir->history.is_locked && !dir->history.is_busy)
            return apply_layout(out, dir, request, hints, guards, err);
        if (dir->history.is_busy)
            TRY(wait_a_little(dir, end, err));
        TRY(look_again(dir, err));
    }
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
    TRY(history_get(&change, history, length - 1, err));
    if (length > 1)
        TRY(history_get(&earlier, history, length - 2, err));
    if (!history_is_of(history, dir->path))
        TRY(guard_refuse(guards, GUARD_OTHER_DIRECTORY, err,
                         "%s is not the directory that was changed, but a new one of that name",
                         name.text));

    bool is_back = now->is_inherited == change.former.is_inherited &&
                   (now->is_inherited || strcmp(now->recipe, change.former.recipe) == 0);
    bool is_as_left = change.is_done ? strcmp(now->recipe, change.applied) == 0
                                     : has_striping(now, &change.wanted, &dir->fs);
    /* A command that was cut off may have set the count and not yet the size. */
    is_as_left |=
        !change.is_done && !found_is_progressive(now) &&
        now->layout.components->striping.count == last_component(&change.wanted)->striping.count;
    /* Or, to take a pool away, it had dropped the layout and not yet set the next. */
    is_as_left |= now->is_inherited && (!change.is_done || *last_component(&change.wanted)->pool);
    if (!is_back && !is_as_left)
        TRY(guard_refuse(guards, GUARD_OTHERS_CHANGE, err,
                         "someone has changed %s since the apply of %s: it now has %s (%s), and "
                         "undo would replace that by %s",
                         name.text, change.time.text, found_shown(now).text, now->recipe,
                         found_shown(&change.former).text));
    *out = (struct layout_change){
        .is_changed = !is_back, .before = *now, .after = change.former, .undos_left = length - 1};
    /* On Lustre, a layout that equals the root's only looks inherited. */
    if (!is_back || change.former.is_inherited)
        TRY(fs_restore(&dir->fs, dir->path, &change.former, err));
    out->has_hints = put_hints(dir, &earlier.hints, guards->notes);
    if (dir->fs.is_dry)
        return SCAST_OK;
    TRY(fs_read(&out->after, &dir->fs, dir->path, true, err));
    return history_put(history, length - 1, NULL, &dir->fs, dir->path, err);
}
