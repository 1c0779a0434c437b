#include "fs/prune.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/random.h"
#include "fs/archive.h"
#include "fs/identity.h"
#include "fs/state.h"

enum { FILES_AT_A_TIME = 32, KEPT_SECONDS = 90 * 24 * 3600 };

static bool is_old(const char *path)
{
    struct stat facts;
    return lstat(path, &facts) == 0 && S_ISREG(facts.st_mode) &&
           clock_wall() - (double)facts.st_mtime > KEPT_SECONDS;
}

/* Not if it only cannot be reached. */
static bool is_missing(const json_t *record, const char *directory)
{
    return access(directory, F_OK) == 0 ? !record_is_of(record, directory) : errno == ENOENT;
}

static void prune_file(const char *folder, const char *path, const json_t *anchor)
{
    const char *name = file_base_name(path);
    json_t *record = NULL;
    if (!is_old(path) || state_load(&record, path, NULL) != SCAST_OK)
        return;
    const char *directory = json_string_value(json_object_get(record, "directory"));
    const json_t *saved = json_object_get(record, "anchor");
    const char *top = json_string_value(json_object_get(saved, "directory"));
    /* Runs are counted only to keep undo from an earlier apply. */
    bool is_idle_count = directory && strncmp(name, "runs-", strlen("runs-")) == 0 &&
                         access(state_file(folder, "layout", directory).path, F_OK) != 0;
    bool is_here = top && json_equal(json_object_get(saved, "directory"),
                                     json_object_get(anchor, "directory"));
    struct state_lock lock = {0};
    bool is_due =
        directory &&
        (is_idle_count || (is_here && record_is_of(saved, top) && is_missing(record, directory)));
    if (json_object_get(record, "targets") ||
        (is_due && state_lock(&lock, folder, directory, NULL) == SCAST_OK && is_old(path) &&
         (is_idle_count || archive_add(folder, directory, record))))
        (void)unlink(path);
    state_unlock(&lock);
    json_decref(record);
}

static int is_prunable(const struct dirent *entry)
{
    static const char *const NAMES[] = {"layout-*.json*", "job-layout-*.json", "runs-*.json",
                                        "targets-*.json"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (fnmatch(NAMES[i], entry->d_name, 0) == 0)
            return true;
    return false;
}

void state_prune(const char *folder, const char *directory)
{
    struct dirent **entries;
    int found = scandir(folder, &entries, is_prunable, NULL);
    if (found < 0)
        return;
    size_t count = (size_t)found;
    size_t first = mix_bits((uint64_t)(clock_wall() * 1e6)) % size_max(count, 1);
    json_t *anchor = anchor_json(directory);
    for (size_t i = 0; i < size_min(count, FILES_AT_A_TIME); i++) {
        char path[PATH_MAX] = "";
        text_append(path, sizeof path, "%s/%s", folder, entries[(first + i) % count]->d_name);
        prune_file(folder, path, anchor);
    }
    json_decref(anchor);
    for (size_t i = 0; i < count; i++)
        free(entries[i]);
    free((void *)entries);
}
