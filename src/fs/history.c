#include "fs/history.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

enum { HISTORY_VERSION = 1 };

static json_t *changes_of(const struct history *history)
{
    return json_object_get(history->record, "changes");
}

static scast_status make_folders(const char *folder, scast_error *err)
{
    char path[PATH_MAX] = "";
    for (size_t length = 1; length <= strlen(folder); length++) {
        if (folder[length] != '/' && folder[length] != '\0')
            continue;
        memcpy(path, folder, length);
        if (mkdir(path, 0700) != 0 && access(path, F_OK) != 0)
            return FAIL_ERRNO(err, errno, "cannot create %s to save the layout in",
                              shown(path).text);
    }
    return SCAST_OK;
}

/* As text, since JSON's integers have a sign. */
static struct phrase inode_of(const char *directory)
{
    struct stat facts;
    return phrase_of("%llu", stat(directory, &facts) == 0 ? (unsigned long long)facts.st_ino : 0);
}

static scast_status load(struct history *history, const char *directory, scast_error *err)
{
    if (access(history->path, F_OK) != 0 && errno == ENOENT)
        return SCAST_OK;
    json_error_t why;
    history->record = json_load_file(history->path, 0, &why);
    const json_t *record = history->record;
    if (json_integer_value(json_object_get(record, "version")) > HISTORY_VERSION)
        return FAIL(err, SCAST_EVERSION, "%s is from a newer release", shown(history->path).text);
    const char *recorded = json_string_value(json_object_get(record, "directory"));
    if (!recorded || strcmp(recorded, directory) != 0 || !json_is_array(changes_of(history)))
        return FAIL(err, SCAST_EINPUT, "the saved layouts in %s cannot be read (%s)",
                    shown(history->path).text,
                    record ? "fields are missing" : shown(why.text).text);
    return SCAST_OK;
}

scast_status history_open(struct history *out, const char *folder, const char *directory,
                          bool for_writing, scast_error *err)
{
    if (strlen(folder) + 64 > PATH_MAX)
        return FAIL(err, SCAST_ELIMIT, "the name of the folder for saved layouts is too long");
    /* FNV-1a, which unlike our other hashes must never change. */
    uint64_t hash = 0xCBF29CE484222325U;
    for (const char *c = directory; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 0x100000001B3U;
    text_append(out->path, PATH_MAX, "%s/layout-%016llx.json", folder, (unsigned long long)hash);
    if (for_writing) {
        char lock[PATH_MAX] = "";
        text_append(lock, sizeof lock, "%s/lock", folder);
        TRY(make_folders(folder, err));
        out->lock = open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        out->is_locked = out->lock >= 0;
        if (!out->is_locked)
            return FAIL_ERRNO(err, errno, "cannot write %s", shown(lock).text);
        out->is_busy = !file_claim(out->lock, hash >> 33);
    }
    char aside[PATH_MAX] = "";
    text_append(aside, sizeof aside, "%s.%s", out->path, inode_of(directory).text);
    if (access(aside, F_OK) == 0)
        memcpy(out->path, aside, sizeof aside);
    return load(out, directory, err);
}

scast_status history_set_aside(struct history *history, scast_error *err)
{
    const char *inode = json_string_value(json_object_get(history->record, "inode"));
    if (!inode || inode[strspn(inode, "0123456789")])
        return SCAST_OK;
    char aside[PATH_MAX] = "";
    text_append(aside, sizeof aside, "%s.%s", history->path, inode);
    return rename(history->path, aside) == 0
               ? SCAST_OK
               : FAIL_ERRNO(err, errno, "cannot rename %s", shown(history->path).text);
}

void history_close(struct history *history)
{
    json_decref(history->record);
    if (history->is_locked)
        close(history->lock);
    *history = (struct history){0};
}

size_t history_length(const struct history *history)
{
    return json_array_size(changes_of(history));
}

scast_status history_get(struct saved_change *out, const struct history *history, size_t index,
                         scast_error *err)
{
    memset(out, 0, sizeof *out);
    const char *time = NULL;
    const char *restore_args = NULL;
    const char *pool = NULL;
    const char *applied = NULL;
    json_int_t numbers[4] = {0};
    int flags[3] = {0};
    struct found_layout *former = &out->former;
    if (json_unpack(json_array_get(changes_of(history), index),
                    "{s:s, s:{s:s, s:I, s:I, s:s, s:b, s:b, s:b}, s:{s:I, s:I}, s?s, s?s, s?s}",
                    "time", &time, "former", "recipe", &restore_args, "count", &numbers[0],
                    "stripe_size", &numbers[1], "pool", &pool, "inherited", &flags[0],
                    "progressive", &flags[1], "all_targets", &flags[2], "wanted", "count",
                    &numbers[2], "stripe_size", &numbers[3], "applied", &applied, "romio_hints",
                    &out->hints.text[ROMIO_FILE], "hints_script",
                    &out->hints.text[SCRIPT_FILE]) != 0 ||
        !text_copy(former->restore_args, RESTORE_ARGS_SIZE, restore_args) ||
        !text_is_printable(restore_args) || !text_copy(former->pool, NAME_SIZE, shown(pool).text) ||
        !text_copy(out->applied, RESTORE_ARGS_SIZE, applied ? applied : ""))
        return FAIL(err, SCAST_EINPUT, "change %zu in %s is damaged", index + 1,
                    shown(history->path).text);
    out->time = shown(time);
    former->striping = (struct striping){(uint32_t)numbers[0], (uint64_t)numbers[1]};
    former->is_inherited = flags[0];
    former->is_progressive = flags[1];
    former->uses_all = flags[2];
    out->wanted = (struct striping){(uint32_t)numbers[2], (uint64_t)numbers[3]};
    out->is_done = applied != NULL;
    return SCAST_OK;
}

struct fs_choice history_choice(const struct history *history)
{
    return (struct fs_choice){json_string_value(json_object_get(history->record, "type")),
                              json_string_value(json_object_get(history->record, "command"))};
}

bool history_is_of(const struct history *history, const char *directory)
{
    const char *inode = json_string_value(json_object_get(history->record, "inode"));
    return inode && strcmp(inode, inode_of(directory).text) == 0;
}

/* Leaves out a NULL. Returns the object, or NULL on a failure. */
static json_t *with_text(json_t *object, const char *key, const char *text)
{
    if (text && json_object_set_new(object, key, json_string(text)) != 0) {
        json_decref(object);
        return NULL;
    }
    return object;
}

static json_t *change_as_json(const struct saved_change *change)
{
    const struct found_layout *former = &change->former;
    json_t *object = json_pack(
        "{s:s, s:{s:s, s:I, s:I, s:s, s:b, s:b, s:b}, s:{s:I, s:I}}", "time", change->time.text,
        "former", "recipe", former->restore_args, "count", (json_int_t)former->striping.count,
        "stripe_size", (json_int_t)former->striping.stripe_size, "pool", former->pool, "inherited",
        former->is_inherited, "progressive", former->is_progressive, "all_targets",
        former->uses_all, "wanted", "count", (json_int_t)change->wanted.count, "stripe_size",
        (json_int_t)change->wanted.stripe_size);
    object = with_text(object, "applied", change->is_done ? change->applied : NULL);
    object = with_text(object, "romio_hints", change->hints.text[ROMIO_FILE]);
    return with_text(object, "hints_script", change->hints.text[SCRIPT_FILE]);
}

scast_status history_put(struct history *history, size_t index, const struct saved_change *change,
                         const struct filesystem *fs, const char *directory, scast_error *err)
{
    if (index == 0 && !change)
        return unlink(history->path) == 0
                   ? SCAST_OK
                   : FAIL_ERRNO(err, errno, "cannot remove %s", shown(history->path).text);
    json_t *changes = json_array();
    bool is_whole = changes != NULL;
    /* The oldest is the one that matters most, so past the limit the second goes. */
    for (size_t i = 0; i < index; i++)
        if (i != 1 || index < MAX_CHANGES || !change || !change->is_done)
            is_whole &= json_array_append(changes, json_array_get(changes_of(history), i)) == 0;
    if (change)
        is_whole &= json_array_append_new(changes, change_as_json(change)) == 0;
    json_t *record = with_text(json_pack("{s:i, s:s, s:s, s:s, s:o}", "version", HISTORY_VERSION,
                                         "directory", directory, "inode", inode_of(directory).text,
                                         "type", fs->driver->key, "changes", changes),
                               "command", fs->command);
    char *text =
        record && is_whole ? json_dumps(record, JSON_INDENT(1) | JSON_PRESERVE_ORDER) : NULL;
    json_decref(record);
    scast_status status =
        text ? file_replace(history->path, text, strlen(text), err)
             : FAIL(err, SCAST_ENOMEM, "out of memory, or the site's hints are not UTF-8");
    free(text);
    return status;
}
