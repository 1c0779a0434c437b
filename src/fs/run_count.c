#include "fs/run_count.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fs/history.h"
#include "output/json.h"

static const char KIND[] = "runs";

/* As realpath, but the end of the path may be missing. */
static scast_status resolve(char out[PATH_MAX], const char *path, scast_error *err)
{
    char start[PATH_MAX] = "";
    if (!*path || !text_copy(start, sizeof start, path))
        return FAIL_ERRNO(err, *path ? ENAMETOOLONG : ENOENT, "cannot use %s", shown(path).text);
    size_t length = strlen(start);
    while (!realpath(length ? start : ".", out)) {
        if (errno != ENOENT || length == 0)
            return FAIL_ERRNO(err, errno, "cannot use %s", shown(path).text);
        for (length--; length > 0 && start[length - 1] != '/';)
            length--;
        start[length] = '\0';
    }
    for (const char *rest = path + length; *(rest += strspn(rest, "/"));) {
        int size = (int)strcspn(rest, "/");
        text_append(out, PATH_MAX, "%s%.*s", out[1] ? "/" : "", size, rest);
        rest += size;
    }
    return SCAST_OK;
}

scast_status run_count_open(struct run_count *out, const char *path, bool for_writing,
                            scast_error *err)
{
    struct layout_history history = {0};
    TRY(state_folder_find(out->state_folder, err));
    if (!*out->directory)
        TRY(resolve(out->directory, path, err));
    if (for_writing)
        TRY(state_lock(&out->lock, out->state_folder, out->directory, err));
    scast_status status = history_open(&history, out->state_folder, out->directory, err);
    out->changes = history_length(&history);
    history_close(&history);
    TRY(status);
    return state_load(&out->record, state_file(out->state_folder, KIND, out->directory).path, err);
}

void run_count_close(struct run_count *count)
{
    state_unlock(&count->lock);
    json_decref(count->record);
    count->record = NULL;
}

static size_t runs_after(const struct run_count *count, size_t changes)
{
    json_int_t runs =
        json_integer_value(json_array_get(json_object_get(count->record, "runs"), changes));
    return runs > 0 ? (size_t)runs : 0;
}

/* Those after a change that is no longer saved count as later than all that are. */
size_t run_count_latest(const struct run_count *count)
{
    size_t runs = 0;
    for (size_t i = count->changes; i < json_array_size(json_object_get(count->record, "runs"));
         i++)
        runs += runs_after(count, i);
    return runs;
}

struct fs_choice run_count_choice(const struct run_count *count)
{
    return (struct fs_choice){.type = json_string_value(json_object_get(count->record, "type")),
                              .command =
                                  json_string_value(json_object_get(count->record, "command"))};
}

/* Saves the counts, with `latest` after the last change and `extra` added to that at `place`. */
static scast_status save(struct run_count *count, size_t latest, size_t place, json_int_t extra,
                         struct fs_choice choice, scast_error *err)
{
    struct state_file file = state_file(count->state_folder, KIND, count->directory);
    json_t *runs = json_array();
    bool has_runs = latest > 0;
    for (size_t i = 0; i < count->changes; i++) {
        json_int_t earlier = (json_int_t)runs_after(count, i) + (i == place ? extra : 0);
        has_runs |= earlier > 0;
        runs = json_then(runs, json_integer(earlier));
    }
    json_t *record =
        json_pack("{s:i, s:s, s:s*, s:s*, s:o}", "version", STATE_VERSION, "directory",
                  shown(count->directory).text, "type", choice.type, "command", choice.command,
                  "runs", json_then(runs, json_integer((json_int_t)latest)));
    scast_status status = SCAST_OK;
    if (has_runs)
        status = state_save(file.path, record, err);
    else if (unlink(file.path) != 0)
        status = FAIL_ERRNO(err, errno, "cannot remove %s", shown(file.path).text);
    json_decref(record);
    return status;
}

scast_status run_count_add(struct run_count *count, struct fs_choice choice, scast_error *err)
{
    return save(count, run_count_latest(count) + 1, 0, 0, choice, err);
}

scast_status run_count_take(struct run_count *count, scast_error *err)
{
    size_t latest = run_count_latest(count);
    return latest ? save(count, latest - 1, 0, 0, run_count_choice(count), err) : SCAST_OK;
}

scast_status run_count_move_up(struct run_count *count, size_t changes, scast_error *err)
{
    return changes < count->changes && runs_after(count, changes) > 0
               ? save(count, run_count_latest(count) + 1, changes, -1, run_count_choice(count), err)
               : SCAST_OK;
}

scast_status run_count_note_apply(const char *directory, scast_error *err)
{
    struct run_count count = {0};
    scast_status status = run_count_open(&count, directory, false, err);
    json_int_t latest = (json_int_t)run_count_latest(&count);
    if (status == SCAST_OK && latest > 0 && count.changes > 0)
        status = save(&count, 0, count.changes - 1, latest, run_count_choice(&count), err);
    run_count_close(&count);
    return status;
}
