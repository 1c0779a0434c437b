#include "study/site_logs.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/keyset.h"
#include "base/parallel.h"
#include "darshan/log_paths.h"
#include "diagnose/profile.h"

enum { BATCH_SIZE = 64 };

struct log_task {
    const char *path;
    bool is_read;
    struct phrase cause; /* if it is not */
    size_t count;
    struct job_kind kinds[MAX_GROUPS]; /* whose shares are still seconds, over all processes */
};

struct mix_reader {
    const struct log_source *source;
    const struct schema *schema;
    struct job_mix mix;
    size_t capacity;
    struct keyset keys; /* of the kinds */
    struct log_task tasks[BATCH_SIZE];
};

/* The site's path may lie below the mount point, and every path lies below the root's. */
static bool is_on(const struct mount *mount, const char *path)
{
    return !*path || !mount || path_prefix_length(path, mount->path) > 0 ||
           path_prefix_length(mount->path, path) > 1;
}

static scast_status read_log(void *context, size_t index, size_t worker, scast_error *err)
{
    (void)worker;
    struct mix_reader *r = context;
    struct log_task *task = &r->tasks[index];
    struct job_profile profile;
    task->count = 0;
    task->is_read = profile_load(&profile, task->path, &(struct node_hints){0},
                                 (struct log_options){0}, err) == SCAST_OK;
    if (!task->is_read)
        task->cause = shown(err->text);
    for (size_t i = 0; task->is_read && i < profile.group_count; i++) {
        const struct file_group *group = &profile.groups[i];
        double seconds = group->seconds * profile.log->procs;
        if (isfinite(seconds) && seconds > 0 && is_on(group->mount, r->source->mount))
            task->kinds[task->count++] =
                (struct job_kind){group_pattern(group, r->schema), seconds};
    }
    profile_free(&profile);
    return SCAST_OK;
}

/* Jobs within a doubling of each other are one kind, so that many logs make a short list. The one
 * that outweighs those before it stands for them. */
static scast_status add_kind(struct mix_reader *r, const struct job_kind *kind, scast_error *err)
{
    int32_t key[STANDARD_FEATURES];
    for (size_t f = 0; f < STANDARD_FEATURES; f++) {
        double value = kind->pattern.value[f];
        if (r->schema->features[f].kind != KIND_CATEGORY)
            value = round(log2(value));
        key[f] = isfinite(value) ? (int32_t)value : INT32_MIN;
    }
    uint32_t number;
    TRY_MEMORY(keyset_add(&r->keys, key, &number), err);
    TRY_MEMORY(array_reserve(&r->mix.kinds, &r->capacity, r->keys.count, sizeof *kind), err);
    struct job_kind *sum = &r->mix.kinds[number];
    if (number == r->mix.count)
        r->mix.kinds[r->mix.count++].share = 0;
    if (kind->share > sum->share)
        sum->pattern = kind->pattern;
    sum->share += kind->share;
    return SCAST_OK;
}

static scast_status read_batch(struct mix_reader *r, const char *const *paths, size_t count,
                               scast_error *err)
{
    const struct log_source *source = r->source;
    for (size_t i = 0; i < count; i++)
        r->tasks[i].path = paths[i];
    TRY(parallel_for(count, source->threads, read_log, r, err));
    for (const struct log_task *task = r->tasks; task < r->tasks + count; task++) {
        r->mix.logs += task->count > 0;
        if (!task->is_read)
            note(source->notes, NOTE_WARNING, "skipped %s: %s", shown(task->path).text,
                 task->cause.text);
        for (size_t i = 0; i < task->count; i++)
            TRY(add_kind(r, &task->kinds[i], err));
    }
    if (source->progress)
        source->progress(source->progress_context, r->mix.logs);
    return SCAST_OK;
}

static scast_status read_all(struct job_mix *out, struct arena *arena, struct mix_reader *r,
                             scast_error *err)
{
    const struct log_source *source = r->source;
    char *top = arena_text(arena, source->path);
    TRY_MEMORY(top, err);
    struct log_paths paths;
    TRY(log_paths_find(&paths, arena, &top, 1, source->notes, err));
    for (size_t done = 0; done < paths.count; done += BATCH_SIZE)
        TRY(read_batch(r, paths.list + done, size_min(paths.count - done, BATCH_SIZE), err));
    if (r->mix.count == 0)
        return FAIL(err, SCAST_EINPUT, "%s has no Darshan log that shows time in I/O%s%s",
                    shown(source->path).text, *source->mount ? " on " : "",
                    shown(source->mount).text);
    double seconds = 0;
    for (size_t i = 0; i < r->mix.count; i++)
        seconds += r->mix.kinds[i].share;
    for (size_t i = 0; i < r->mix.count; i++)
        r->mix.kinds[i].share /= seconds;
    *out = r->mix;
    out->kinds = arena_copy(arena, r->mix.kinds, r->mix.count, sizeof *out->kinds);
    return out->kinds ? SCAST_OK : FAIL_MEMORY(err);
}

scast_status job_mix_load(struct job_mix *out, struct arena *arena, const struct log_source *source,
                          const struct schema *schema, scast_error *err)
{
    if (access(source->path, F_OK) != 0)
        return FAIL_ERRNO(err, errno, "%s", shown(source->path).text);
    struct mix_reader *r = calloc(1, sizeof *r);
    TRY_MEMORY(r, err);
    r->source = source;
    r->schema = schema;
    r->keys.key_size = STANDARD_FEATURES * sizeof(int32_t);
    scast_status status = read_all(out, arena, r, err);
    keyset_free(&r->keys);
    free(r->mix.kinds);
    free(r);
    return status;
}
