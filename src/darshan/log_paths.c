#include "darshan/log_paths.h"

#include <stdlib.h>
#include <string.h>

#include "base/walk.h"
#include "darshan/darshan.h"

struct log_search {
    struct log_paths *found;
    size_t capacity;
    struct arena *arena;
    const struct notes *notes;
};

static scast_status add_path(struct log_search *search, const char *path, scast_error *err)
{
    struct log_paths *found = search->found;
    const char *copy = arena_text(search->arena, path);
    if (!copy || !array_reserve(&found->list, &search->capacity, found->count + 1, sizeof copy))
        return FAIL_MEMORY(err);
    found->list[found->count++] = copy;
    return SCAST_OK;
}

static scast_status add_if_log(void *context, const char *path, const char *trouble,
                               scast_error *err)
{
    struct log_search *search = context;
    if (trouble && !search->notes)
        return FAIL(err, SCAST_EINPUT, "%s: %s", shown(path).text, trouble);
    if (trouble)
        note(search->notes, NOTE_WARNING, "%s: skipped: %s", shown(path).text, trouble);
    return !trouble && darshan_may_be_at(path, NULL) ? add_path(search, path, err) : SCAST_OK;
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

scast_status log_paths_find(struct log_paths *out, struct arena *arena, char *const *paths,
                            size_t path_count, const struct notes *notes, scast_error *err)
{
    *out = (struct log_paths){0};
    struct log_search search = {.found = out, .arena = arena, .notes = notes};
    scast_status status = SCAST_OK;
    for (size_t i = 0; i < path_count && status == SCAST_OK; i++)
        status = is_folder(paths[i]) ? walk_folder(paths[i], add_if_log, &search, err)
                                     : add_path(&search, paths[i], err);
    if (!out->list)
        return status;
    TRY_MEMORY(arena_own(arena, out->list), err);
    qsort(out->list, out->count, sizeof *out->list, compare_paths);
    size_t kept = 0;
    for (size_t i = 0; i < out->count; i++)
        if (kept == 0 || strcmp(out->list[i], out->list[kept - 1]) != 0)
            out->list[kept++] = out->list[i];
    out->count = kept;
    return status;
}
