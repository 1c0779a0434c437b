#include "fs/apply.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

/* The tasks of a job array all come at once. */
static const double LOCK_SECONDS = 60;
static const double LOCK_GLANCE = 0.02;

static scast_status wait_a_little(const struct place *place, double end, scast_error *err)
{
    clock_sleep(LOCK_GLANCE);
    return clock_steady() < end ? SCAST_OK
                                : FAIL(err, SCAST_EIO, "another apply or undo is at work on %s",
                                       shown(place->directory).text);
}

scast_status place_open(struct place *out, const char *path, struct fs_choice choice,
                        const char *saved_in, bool is_dry, scast_error *err)
{
    if (!realpath(path, out->directory))
        return FAIL_ERRNO(err, errno, "cannot use %s", shown(path).text);
    for (double end = clock_steady() + LOCK_SECONDS;;) {
        TRY(history_open(&out->history, saved_in, out->directory, !is_dry, err));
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
    TRY(fs_open(&out->fs, out->directory, path, choice, err));
    out->fs.is_dry = is_dry;
    /* A recipe means something only to the driver that wrote it. BeeGFS's versions share theirs. */
    if (recorded.type && strncmp(recorded.type, out->fs.driver->key, strlen("beegfs")) != 0)
        return FAIL(err, SCAST_EINPUT,
                    "the saved layouts of %s were set through %s, not %s; undo them that way first",
                    shown(path).text, shown(recorded.type).text, out->fs.driver->key);
    return fs_read(&out->now, &out->fs, out->directory, true, err);
}

void place_close(struct place *place)
{
    fs_forget(&place->fs);
    history_close(&place->history);
}

/* A site's command need not tell the stripe size. */
static bool is_plain_as(const struct found_layout *found, struct striping striping,
                        const struct filesystem *fs)
{
    bool is_untold = fs->driver == &SITE_DRIVER && !found->striping.stripe_size;
    return !found->is_progressive && found->striping.count == striping.count &&
           (!striping.stripe_size || is_untold ||
            found->striping.stripe_size == striping.stripe_size);
}

scast_status check_replaceable(const struct place *place, bool is_forced, scast_error *err)
{
    const struct found_layout *now = &place->now;
    struct phrase name = shown(place->directory);
    if (place->fs.resource != RESOURCE_TARGETS)
        return FAIL(
            err, SCAST_EINPUT,
            "the site's command counts I/O nodes, which are given to a job and not to a directory");
    if (*now->unsupported && !now->is_inherited)
        return FAIL(err, SCAST_EINPUT,
                    "the layout of %s has '%s', which undo could not bring back, so it stays. "
                    "Apply to a new directory instead",
                    name.text, now->unsupported);
    if (is_forced)
        return SCAST_OK;
    if (strcmp(place->directory, place->fs.root) == 0)
        return FAIL(err, SCAST_EINPUT,
                    "%s is the root of its mount, so its layout is everyone's default; if you mean "
                    "that, use --force",
                    name.text);
    if (now->is_progressive || *now->unsupported)
        return FAIL(err, SCAST_EINPUT,
                    "%s has a progressive or composite layout (%s), which a single count would "
                    "replace for files of every size; if you mean that, use --force",
                    name.text, now->restore_args);
    return SCAST_OK;
}

static scast_status set_and_read(struct found_layout *after, struct place *place,
                                 const struct saved_change *change, scast_error *err)
{
    const struct found_layout *former = &change->former;
    TRY(place->fs.driver->set(&place->fs, place->directory, change->wanted, former, err));
    TRY(fs_read(after, &place->fs, place->directory, true, err));
    /* BeeGFS's recipe says whether data is mirrored, which a count must not change. */
    if (!is_plain_as(after, change->wanted, &place->fs) || strcmp(after->pool, former->pool) != 0 ||
        !strstr(after->restore_args, "type=mirrored") !=
            !strstr(former->restore_args, "type=mirrored"))
        return FAIL(err, SCAST_EIO, "the file system granted %s (%s) instead",
                    found_shown(after).text, after->restore_args);
    return SCAST_OK;
}

/* Returns whether the layout is as it was. */
static bool roll_back(struct place *place, size_t index, scast_error *err)
{
    struct found_layout now;
    const struct found_layout *former = &place->now;
    bool is_back = fs_read(&now, &place->fs, place->directory, true, NULL) == SCAST_OK &&
                   strcmp(now.restore_args, former->restore_args) == 0 &&
                   now.is_inherited == former->is_inherited;
    is_back = is_back || fs_bring_back(&place->fs, place->directory, former, NULL) == SCAST_OK;
    if (is_back) /* should this fail, undo finds nothing to do */
        (void)history_put(&place->history, index, NULL, &place->fs, place->directory, NULL);
    if (err)
        text_append(err->text, sizeof err->text, ". %s",
                    is_back ? "The layout is as it was"
                            : "The former layout is saved; try 'stripecast undo'");
    return is_back;
}

/* The layout stands without them, so a failure is only a warning. */
static bool put_hints(const struct place *place, const struct hint_files *hints,
                      const struct notes *notes)
{
    scast_error why;
    if (place->fs.is_dry || hint_files_put(hints, place->directory, &why) == SCAST_OK)
        return hints->text[SCRIPT_FILE] != NULL;
    note(notes, NOTE_WARNING, "the hints do not match the layout: %s", why.text);
    return false;
}

scast_status apply_layout(struct layout_change *out, struct place *place, struct striping striping,
                          const struct hint_files *hints, bool is_forced, const struct notes *notes,
                          scast_error *err)
{
    struct filesystem *fs = &place->fs;
    struct history *history = &place->history;
    TRY(check_replaceable(place, is_forced, err));
    if (!striping.stripe_size)
        striping.stripe_size = place->now.striping.stripe_size;
    struct saved_change change = {time_shown(clock_wall()), place->now, striping, .hints = *hints};
    size_t index = history_is_of(history, place->directory) ? history_length(history) : 0;
    *out = (struct layout_change){true, place->now, {striping}, .undos_left = index + 1};
    memcpy(out->after.pool, place->now.pool, NAME_SIZE);
    if (fs->is_dry) {
        out->has_hints = put_hints(place, hints, notes);
        return fs->driver->set(fs, place->directory, striping, &place->now, err);
    }

    if (index == 0)
        TRY(history_set_aside(history, err));
    TRY(history_put(history, index, &change, fs, place->directory, err));
    scast_status status = set_and_read(&out->after, place, &change, err);
    if (status != SCAST_OK) {
        out->is_in_doubt = !roll_back(place, index, err);
        return status;
    }
    /* A job script applies the same layout again and again, and one undo should still do. */
    out->is_changed = strcmp(out->after.restore_args, place->now.restore_args) != 0 ||
                      out->after.is_inherited != place->now.is_inherited;
    struct saved_change last;
    if (!out->is_changed && index > 0 && history_get(&last, history, index - 1, NULL) == SCAST_OK &&
        (last.is_done ? strcmp(last.applied, out->after.restore_args) == 0
                      : is_plain_as(&out->after, last.wanted, fs))) {
        change.former = last.former;
        out->undos_left = index--;
    }
    change.is_done = true;
    memcpy(change.applied, out->after.restore_args, RESTORE_ARGS_SIZE);
    status = history_put(history, index, &change, fs, place->directory, err);
    out->is_in_doubt = status != SCAST_OK;
    TRY(status);
    out->has_hints = put_hints(place, hints, notes);
    return SCAST_OK;
}

/* Tries for the lock. The layout is read again only if another command has been at it. */
static scast_status look_again(struct place *place, const char *saved_in, scast_error *err)
{
    json_t *seen = json_incref(place->history.record);
    history_close(&place->history);
    scast_status status = history_open(&place->history, saved_in, place->directory, true, err);
    bool is_same = seen == place->history.record || json_equal(seen, place->history.record);
    json_decref(seen);
    return status != SCAST_OK || is_same
               ? status
               : fs_read(&place->now, &place->fs, place->directory, true, err);
}

scast_status apply_among_siblings(struct layout_change *out, struct place *place,
                                  const char *saved_in, struct striping striping,
                                  const struct hint_files *hints, bool is_forced,
                                  const struct notes *notes, scast_error *err)
{
    place->fs.is_dry = false;
    for (double end = clock_steady() + LOCK_SECONDS;;) {
        size_t length =
            history_is_of(&place->history, place->directory) ? history_length(&place->history) : 0;
        struct saved_change last;
        if (length > 0 && is_plain_as(&place->now, striping, &place->fs) &&
            history_get(&last, &place->history, length - 1, NULL) == SCAST_OK && last.is_done) {
            *out = (struct layout_change){
                false, place->now, place->now,
                hints->text[SCRIPT_FILE] && put_hints(place, hints, notes), length};
            return SCAST_OK;
        }
        if (place->history.is_locked && !place->history.is_busy)
            return apply_layout(out, place, striping, hints, is_forced, notes, err);
        if (place->history.is_busy)
            TRY(wait_a_little(place, end, err));
        TRY(look_again(place, saved_in, err));
    }
}

scast_status undo_layout(struct layout_change *out, struct place *place, bool is_forced,
                         const struct notes *notes, scast_error *err)
{
    struct history *history = &place->history;
    const struct found_layout *now = &place->now;
    struct phrase name = shown(place->directory);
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
    if (!is_forced && !history_is_of(history, place->directory))
        return FAIL(err, SCAST_EINPUT,
                    "%s is not the directory that was changed, but a new one of that name; to give "
                    "it the saved layout all the same, use --force",
                    name.text);

    bool is_back =
        now->is_inherited == change.former.is_inherited &&
        (now->is_inherited || strcmp(now->restore_args, change.former.restore_args) == 0);
    bool is_as_left = change.is_done ? strcmp(now->restore_args, change.applied) == 0
                                     : now->striping.count == change.wanted.count;
    if (!is_back && !is_as_left && !is_forced)
        return FAIL(err, SCAST_EINPUT,
                    "someone has changed %s since the apply of %s: it now has %s (%s). To replace "
                    "that by %s, use --force",
                    name.text, change.time.text, found_shown(now).text, now->restore_args,
                    found_shown(&change.former).text);
    if (!is_back && !is_as_left)
        note(notes, NOTE_WARNING, "someone else's layout is replaced: %s", now->restore_args);
    *out = (struct layout_change){!is_back, *now, change.former, .undos_left = length - 1};
    /* On Lustre, a layout that equals the root's only looks inherited. */
    if (!is_back || change.former.is_inherited)
        TRY(fs_bring_back(&place->fs, place->directory, &change.former, err));
    out->has_hints = put_hints(place, &earlier.hints, notes);
    if (place->fs.is_dry)
        return SCAST_OK;
    TRY(fs_read(&out->after, &place->fs, place->directory, true, err));
    return history_put(history, length - 1, NULL, &place->fs, place->directory, err);
}
