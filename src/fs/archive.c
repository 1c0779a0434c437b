#include "fs/archive.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fs/history.h"
#include "fs/identity.h"
#include "fs/job_change.h"

/* The archive is split, so that adding to it stays quick. */
enum { ARCHIVE_PARTS = 16, RECORDS_PER_PART = 1000 };

/* The part of the archive that one directory belongs in. Starts as {0}. */
struct archive {
    struct phrase name;
    struct state_file file;
    struct state_lock lock;
    json_t *content;
    json_t *records; /* within that, oldest first; NULL if there are none */
};

static scast_status archive_open(struct archive *out, const char *folder, const char *directory,
                                 bool for_writing, scast_error *err)
{
    out->name = phrase_of("archive-%x.json", (unsigned)(name_hash(directory) % ARCHIVE_PARTS));
    out->file = (struct state_file){""};
    text_append(out->file.path, PATH_MAX, "%s/%s", folder, out->name.text);
    if (for_writing)
        TRY(state_lock(&out->lock, folder, out->name.text, err));
    TRY(state_load(&out->content, out->file.path, err));
    out->records = json_object_get(out->content, "records");
    return SCAST_OK;
}

static void archive_close(struct archive *archive)
{
    state_unlock(&archive->lock);
    json_decref(archive->content);
}

bool archive_add(const char *folder, const char *directory, json_t *record)
{
    struct archive archive = {0};
    bool is_added = archive_open(&archive, folder, directory, true, NULL) == SCAST_OK;
    if (is_added && !archive.content) {
        archive.content = json_pack("{s:i, s:[]}", "version", STATE_VERSION, "records");
        archive.records = json_object_get(archive.content, "records");
    }
    if (is_added && json_array_size(archive.records) >= RECORDS_PER_PART)
        (void)json_array_remove(archive.records, 0);
    is_added = is_added && json_array_append(archive.records, record) == 0 &&
               state_save(archive.file.path, archive.content, NULL) == SCAST_OK;
    archive_close(&archive);
    return is_added;
}

/* The place of the directory's latest record, counted from 1; or 0. */
static size_t archive_find(const struct archive *archive, const char *directory)
{
    size_t place = json_array_size(archive->records);
    for (; place > 0; place--) {
        const json_t *record = json_array_get(archive->records, place - 1);
        const char *recorded = json_string_value(json_object_get(record, "directory"));
        if (recorded && strcmp(recorded, directory) == 0 && record_is_of(record, directory))
            break;
    }
    return place;
}

static scast_status archive_take(struct archive *archive, const char *folder, const char *directory,
                                 scast_error *err)
{
    size_t place = archive_find(archive, directory);
    if (!place)
        return SCAST_OK;
    json_t *record = json_array_get(archive->records, place - 1);
    bool is_history = json_object_get(record, "changes") != NULL;
    struct state_file file =
        is_history ? history_aside(folder, directory) : job_change_copy(folder, directory);
    if (!is_history && access(file.path, F_OK) == 0) /* of a later job */
        return SCAST_OK;
    TRY(state_save(file.path, record, err));
    (void)json_array_remove(archive->records, place - 1);
    return state_save(archive->file.path, archive->content, err);
}

/* An archive that cannot be read must not keep undo from the layouts that are at hand. */
static bool is_archived(const char *folder, const char *directory)
{
    struct archive archive = {0};
    bool is_there = archive_open(&archive, folder, directory, false, NULL) == SCAST_OK &&
                    archive_find(&archive, directory);
    archive_close(&archive);
    return is_there;
}

scast_status archive_restore(const char *path, scast_error *err)
{
    char folder[PATH_MAX];
    char directory[PATH_MAX];
    struct archive archive = {0};
    struct layout_history history = {0};
    struct state_lock lock = {0};
    TRY(state_folder_find(folder, err));
    if (!realpath(path, directory) || !is_archived(folder, directory))
        return SCAST_OK;
    TRY(state_lock(&lock, folder, directory, err));
    scast_status status = history_open(&history, folder, directory, err);
    if (status == SCAST_OK && !history_is_of(&history, directory)) {
        status = archive_open(&archive, folder, directory, true, err);
        if (status == SCAST_OK)
            status = archive_take(&archive, folder, directory, err);
    }
    history_close(&history);
    archive_close(&archive);
    state_unlock(&lock);
    return status;
}
