#include "monitor/production_logs.h"

#include <stdlib.h>
#include <string.h>

#include "advise/targets.h"
#include "base/file.h"
#include "base/walk.h"

/* Traces are read only for the nodes that they show, and a large one could take minutes. */
static const struct log_options LOG_OPTIONS = {.trace_budget = 256 << 10};

/* Only files with a layout teach anything, so it goes by theirs. A mount of "/" is what a log shows
 * where it lacks the real one. */
static scast_status find_mount(const char **out, struct log_gathering *g,
                               const struct job_profile *profile, scast_error *err)
{
    *out = *g->directory ? NULL : "";
    for (const struct file_group *group = profile->groups;
         group < profile->groups + profile->group_count && !g->mixes; group++) {
        const char *mount = group->mount && group->layout.count ? group->mount->path : "";
        if (strlen(mount) <= 1 || (*g->directory && !path_prefix_length(mount, g->directory)))
            continue;
        *out = mount;
        if (!g->mount)
            TRY_MEMORY(g->mount = arena_text(&g->arena, mount), err);
        if (!*g->directory && strcmp(g->mount, mount) != 0)
            return FAIL(err, SCAST_EINPUT,
                        "the logs are of two file systems, %s and %s; choose one with --dir DIR, "
                        "or accept both with --mix",
                        shown(g->mount).text, shown(mount).text);
    }
    *out = *out ? *out : g->directory;
    return SCAST_OK;
}

static scast_status skip(struct log_gathering *g, const char *path, scast_status status,
                         const scast_error *why, scast_error *err)
{
    if (status == SCAST_ENOMEM)
        return FAIL_MEMORY(err);
    g->skipped++;
    note(g->notes, NOTE_WARNING, "skipped %s: %s", shown(path).text, why->text);
    return SCAST_OK;
}

static scast_status take_profile(struct log_gathering *g, struct job_profile *profile,
                                 struct job_logs logs, scast_error *err)
{
    scast_error why;
    struct finished_job job;
    const char *mount;
    scast_status status = profile_load_job(profile, logs, g->hints, LOG_OPTIONS, &why);
    if (status != SCAST_OK)
        return skip(g, logs.marks->path, status, &why, err);
    TRY(find_mount(&mount, g, profile, err));
    status = finished_job_of(&job, &profile->arena, profile, mount, &why);
    if (status != SCAST_OK)
        return skip(g, logs.marks->path, status, &why, err);
    g->logs += logs.count;
    if (job.run_count > 0)
        g->runs->targets_seen =
            (uint32_t)size_max(g->runs->targets_seen, targets_in_log(profile, ""));
    return production_runs_add_job(g->runs, &job, err);
}

static scast_status take_job(struct log_gathering *g, struct job_logs logs, scast_error *err)
{
    struct job_profile profile = {0};
    scast_status status = take_profile(g, &profile, logs, err);
    profile_free(&profile);
    return status;
}

static scast_status take_log(void *context, const char *path, const char *trouble, scast_error *err)
{
    struct log_gathering *g = context;
    struct log_mark mark;
    scast_error why;
    if (trouble)
        return skip(g, path, FAIL(&why, SCAST_EIO, "%s", trouble), &why, err);
    if (!darshan_may_be_at(path, NULL))
        return SCAST_OK;
    scast_status status = log_mark_read(&mark, path, NULL, &why);
    if (status != SCAST_OK)
        return skip(g, path, status, &why, err);
    if (mark.procs > 1)
        return take_job(g, (struct job_logs){&mark, 1}, err);
    mark.path = arena_text(&g->arena, path);
    TRY_MEMORY(mark.path && array_reserve(&g->waiting, &g->waiting_capacity, g->waiting_count + 1,
                                          sizeof mark),
               err);
    g->waiting[g->waiting_count++] = mark;
    return SCAST_OK;
}

scast_status logs_gather(struct log_gathering *g, const char *path, scast_error *err)
{
    return is_folder(path) ? walk_folder(path, take_log, g, err) : take_log(g, path, NULL, err);
}

scast_status logs_gather_finish(struct log_gathering *g, scast_error *err)
{
    if (g->waiting_count > 0)
        log_marks_sort(g->waiting, g->waiting_count);
    for (size_t at = 0; at < g->waiting_count;) {
        struct job_logs job = first_job(g->waiting + at, g->waiting_count - at);
        TRY(take_job(g, job, err));
        at += job.count;
    }
    return SCAST_OK;
}

void log_gathering_free(struct log_gathering *g)
{
    arena_free(&g->arena);
    free(g->waiting);
    g->waiting = NULL;
}
