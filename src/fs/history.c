#include "fs/history.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "fs/identity.h"
#include "fs/saved_layout.h"
#include "output/json.h"

static json_t *changes_of(const struct layout_history *history)
{
    return json_object_get(history->record, "changes");
}

struct state_file history_aside(const char *folder, const char *directory)
{
    struct state_file file = state_file(folder, "layout", directory);
    text_append(file.path, PATH_MAX, ".%s", identity_of(directory).inode);
    return file;
}

scast_status history_open(struct layout_history *out, const char *folder, const char *directory,
                          scast_error *err)
{
    struct state_file file = history_aside(folder, directory);
    if (access(file.path, F_OK) != 0) /* it was not set aside */
        file = state_file(folder, "layout", directory);
    memcpy(out->path, file.path, PATH_MAX);
    TRY(state_load(&out->record, out->path, err));
    const char *recorded = json_string_value(json_object_get(out->record, "directory"));
    if (out->record &&
        (!recorded || strcmp(recorded, directory) != 0 || !json_is_array(changes_of(out))))
        return FAIL(err, SCAST_EINPUT,
                    "the saved layouts in %s cannot be read (fields are missing)",
                    shown(out->path).text);
    TRY_MEMORY(record_infer_birth(out->record, out->path, directory), err);
    return SCAST_OK;
}

static const char *digits_at(const json_t *record, const char *key)
{
    const char *text = json_string_value(json_object_get(record, key));
    return text && !text[strspn(text, "0123456789")] ? text : NULL;
}

scast_status history_set_aside(struct layout_history *history, const char *directory,
                               scast_error *err)
{
    const char *inode = digits_at(history->record, "inode");
    const char *birth = digits_at(history->record, "birth");
    if (!inode)
        return SCAST_OK;
    char aside[PATH_MAX] = "";
    text_append(aside, sizeof aside, "%s.%s", history->path, inode);
    if (birth &&
        strcmp(inode, identity_of(directory).inode) == 0) /* or the new one would find it */
        text_append(aside, sizeof aside, "-%s", birth);
    return rename(history->path, aside) == 0
               ? SCAST_OK
               : FAIL_ERRNO(err, errno, "cannot rename %s", shown(history->path).text);
}

void history_close(struct layout_history *history)
{
    json_decref(history->record);
    *history = (struct layout_history){0};
}

size_t history_length(const struct layout_history *history)
{
    return json_array_size(changes_of(history));
}

bool saved_change_of_json(struct saved_change *out, json_t *json)
{
    memset(out, 0, sizeof *out);
    const char *time = NULL;
    const char *recipe = NULL;
    const char *raw = "";
    const char *applied = NULL;
    int is_inherited = 0;
    int was_progressive = 0;
    struct found_layout *former = &out->former;
    if (json_unpack(json, "{s:s, s:{s:s, s?s, s:b, s:b}, s?s, s?s, s?s}", "time", &time, "former",
                    "recipe", &recipe, "raw", &raw, "inherited", &is_inherited, "progressive",
                    &was_progressive, "applied", &applied, "romio_hints",
                    &out->hints.text[ROMIO_FILE], "hints_script",
                    &out->hints.text[SCRIPT_FILE]) != 0 ||
        !saved_layout_read(&former->layout, json_object_get(json, "former")) ||
        !saved_layout_read(&out->wanted, json_object_get(json, "wanted")) ||
        !text_copy(former->recipe, RECIPE_SIZE, recipe) || !text_is_printable(recipe) ||
        !text_copy(former->raw, RAW_SIZE, raw) ||
        !text_copy(out->applied, RECIPE_SIZE, applied ? applied : ""))
        return false;
    out->time = shown(time);
    if (!saved_layout_read(&former->granted,
                           json_object_get(json_object_get(json, "former"), "granted")))
        former->granted = former->layout;
    former->is_inherited = is_inherited;
    former->has_hidden_components = was_progressive && !is_progressive(&former->layout);
    out->is_done = applied != NULL;
    return true;
}

scast_status history_get(struct saved_change *out, const struct layout_history *history,
                         size_t index, scast_error *err)
{
    return saved_change_of_json(out, json_array_get(changes_of(history), index))
               ? SCAST_OK
               : FAIL(err, SCAST_EINPUT, "change %zu in %s is damaged", index + 1,
                      shown(history->path).text);
}

struct fs_choice history_choice(const struct layout_history *history)
{
    return (struct fs_choice){.type = json_string_value(json_object_get(history->record, "type")),
                              .command =
                                  json_string_value(json_object_get(history->record, "command"))};
}

bool history_is_of(const struct layout_history *history, const char *directory)
{
    return record_is_of(history->record, directory);
}

/* Leaves out a NULL. */
static json_t *with_text(json_t *object, const char *key, const char *text)
{
    return text ? json_with(object, key, json_string(text)) : object;
}

json_t *saved_change_json(const struct saved_change *change)
{
    const struct found_layout *former = &change->former;
    json_t *saved = with_text(saved_layout_json(&former->layout), "recipe", former->recipe);
    saved = with_text(saved, "raw", *former->raw ? former->raw : NULL);
    saved = json_with(saved, "granted", saved_layout_json(&former->granted));
    saved = json_with(saved, "inherited", json_boolean(former->is_inherited));
    saved = json_with(saved, "progressive", json_boolean(found_is_progressive(former)));
    json_t *object =
        json_with(with_text(json_object(), "time", change->time.text), "former", saved);
    object = json_with(object, "wanted", saved_layout_json(&change->wanted));
    object = with_text(object, "applied", change->is_done ? change->applied : NULL);
    object = with_text(object, "romio_hints", change->hints.text[ROMIO_FILE]);
    return with_text(object, "hints_script", change->hints.text[SCRIPT_FILE]);
}

scast_status history_put(struct layout_history *history, size_t index,
                         const struct saved_change *change, const struct filesystem *fs,
                         const char *directory, scast_error *err)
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
        is_whole &= json_array_append_new(changes, saved_change_json(change)) == 0;
    json_t *record = with_text(state_record(directory, fs->driver->key), "command", fs->command);
    record = json_with(record, "changes", changes);
    scast_status status = state_save(history->path, is_whole ? record : NULL, err);
    json_decref(record);
    return status;
}
