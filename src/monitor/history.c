#include "monitor/history.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/walk.h"
#include "diagnose/findings.h"
#include "monitor/history_json.h"
#include "output/json.h"

enum { NAME_DIGITS = 16 };

struct phrase history_name(const char *application)
{
    return phrase_of("%016llx", (unsigned long long)hash_bytes(application, strlen(application)));
}

static scast_status find_path(char out[PATH_MAX], const char *state, int64_t user, const char *name,
                              scast_error *err)
{
    *out = '\0';
    text_append(out, PATH_MAX, "%s/history/%lld/%s", state, (long long)user, name);
    return strlen(out) + 4 < PATH_MAX
               ? SCAST_OK
               : FAIL(err, SCAST_ELIMIT, "the path of %s is too long", shown(state).text);
}

scast_status history_read(json_t **out, const char *state, int64_t user, const char *name,
                          scast_error *err)
{
    *out = NULL;
    if (strlen(name) != NAME_DIGITS || strspn(name, "0123456789abcdef") != NAME_DIGITS)
        return SCAST_OK;
    char path[PATH_MAX];
    TRY(find_path(path, state, user, name, err));
    struct stat facts;
    if (stat(path, &facts) != 0)
        return errno == ENOENT ? SCAST_OK
                               : FAIL_ERRNO(err, errno, "cannot read %s", shown(path).text);
    if (!S_ISREG(facts.st_mode)) /* a pipe would never end */
        return FAIL(err, SCAST_EINPUT, "%s is no regular file", shown(path).text);
    struct content file;
    scast_status status = file_read(&file, path, MAX_HISTORY_BYTES, NULL, err);
    if (status != SCAST_OK) {
        error_prefix(err, "%s: ", shown(path).text);
        return status;
    }
    *out = json_loadb(file.bytes, file.size, 0, NULL);
    free(file.bytes);
    return *out ? SCAST_OK : FAIL(err, SCAST_EINPUT, "%s is damaged", shown(path).text);
}

static bool comes_before(const struct file_group *a, const struct file_group *b)
{
    return a->is_input != b->is_input ? b->is_input : a->seconds > b->seconds;
}

/* A level is kept for each run of the job, and a run knows its group only by what it got. */
static struct bandwidth_range predict_next(const struct file_group *group,
                                           const struct finished_job *job,
                                           const struct levels *levels)
{
    for (const struct job_run *r = job->runs; r < job->runs + job->run_count; r++) {
        struct finished_run next = r->run;
        next.time += DAY_SECONDS; /* by which the conditions of the hour have passed */
        if (next.pattern.value[FEATURE_OPERATION] == group->pattern.value[FEATURE_OPERATION] &&
            fabs(next.mib_s / group_mib_s(group) - 1) < 1e-6)
            return levels_predict(levels, &next, NAN);
    }
    return (struct bandwidth_range){NAN, NAN, NAN};
}

static scast_status describe(struct past_job *out, struct arena *arena,
                             const struct job_profile *profile, const char *mount,
                             const struct finished_job *job, const struct levels *levels,
                             scast_error *err)
{
    const struct file_group *kept[MAX_PAST_GROUPS + 1];
    size_t count = 0;
    for (const struct file_group *g = profile->groups; g < profile->groups + profile->group_count;
         g++) {
        if (!group_matters(g, profile) || (*mount && !path_prefix_length(mount, g->directory)))
            continue;
        size_t at = count;
        for (; at > 0 && comes_before(g, kept[at - 1]); at--)
            kept[at] = kept[at - 1];
        kept[at] = g;
        count = size_min(count + 1, MAX_PAST_GROUPS);
    }
    struct findings findings = {0};
    findings_of_job(&findings, profile);
    *out = (struct past_job){.application = profile->program,
                             .end = job->end,
                             .nodes = profile->nodes,
                             .procs = profile->log->procs,
                             .is_partial = has_finding(&findings, FINDING_PARTIAL),
                             .runs = 1,
                             .group_count = count,
                             .groups = ARENA_NEW(arena, struct past_group, count)};
    TRY_MEMORY(out->groups, err);
    for (size_t i = 0; i < count; i++)
        out->groups[i] = (struct past_group){.files = *kept[i],
                                             .mib_s = group_mib_s(kept[i]),
                                             .next = predict_next(kept[i], job, levels)};
    return SCAST_OK;
}

static bool is_alike(const struct past_job *a, const struct past_job *b)
{
    return a->procs == b->procs && !islessgreater(a->nodes, b->nodes) &&
           strcmp(a->groups->files.directory, b->groups->files.directory) == 0;
}

/* Puts the job in its place among the others, of which it replaces the one that is like it. Where
 * there is no room, it is the oldest of a size that is there twice which goes, so that many runs of
 * one size, each in a new directory, do not push out the other sizes. False if nothing changes. */
static bool insert(struct past_job jobs[MAX_PAST_JOBS + 1], size_t *count, struct past_job job)
{
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        if (!is_alike(&jobs[i], &job))
            jobs[kept++] = jobs[i];
        else if (jobs[i].end >= job.end)
            return false;
        else
            job.runs += jobs[i].runs;
    }
    size_t at = kept++;
    for (; at > 0 && jobs[at - 1].end < job.end; at--)
        jobs[at] = jobs[at - 1];
    jobs[at] = job;
    size_t dropped = kept - 1;
    for (size_t i = 1; i < kept; i++)
        for (size_t newer = 0; newer < i; newer++)
            dropped = jobs[newer].procs == jobs[i].procs ? i : dropped;
    if (kept > MAX_PAST_JOBS)
        memmove(jobs + dropped, jobs + dropped + 1, (--kept - dropped) * sizeof *jobs);
    *count = kept;
    return true;
}

static scast_status save(const char *state, int64_t user, const struct past_job *jobs, size_t count,
                         scast_error *err)
{
    char path[PATH_MAX];
    TRY(find_path(path, state, user, history_name(jobs->application.text).text, err));
    for (char *slash = path + strlen(state); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(path, 0700) != 0 && errno != EEXIST)
            return FAIL_ERRNO(err, errno, "cannot make %s", shown(path).text);
        *slash = '/';
    }
    json_t *file = history_json(jobs, count);
    char *text = file ? json_dumps(file, JSON_COMPACT) : NULL;
    json_decref(file);
    scast_status status = text ? file_replace(path, text, strlen(text), err) : FAIL_MEMORY(err);
    free(text);
    return status;
}

static scast_status add(struct arena *arena, const char *state, int64_t user,
                        const struct past_job *job, scast_error *err)
{
    json_t *file;
    struct past_job *known = NULL;
    size_t count = 0;
    scast_status status =
        history_read(&file, state, user, history_name(job->application.text).text, err);
    if (file)
        status = history_parse(&known, &count, arena, file, err);
    json_decref(file);
    if (status == SCAST_ENOMEM)
        return status;
    struct past_job jobs[MAX_PAST_JOBS + 1];
    count = status == SCAST_OK ? count : 0;
    for (size_t i = 0; i < count; i++)
        jobs[i] = known[i];
    return insert(jobs, &count, *job) ? save(state, user, jobs, count, err) : SCAST_OK;
}

scast_status history_add(const char *state, const struct job_profile *profile, const char *mount,
                         const struct finished_job *job, const struct levels *levels,
                         scast_error *err)
{
    struct arena arena = {0};
    struct past_job past;
    scast_status status = describe(&past, &arena, profile, mount, job, levels, err);
    if (status == SCAST_OK && past.group_count > 0 && job->user != NO_USER && is_known(past.end))
        status = add(&arena, state, job->user, &past, err);
    arena_free(&arena);
    return status;
}

static scast_status remove_if_old(void *before, const char *path, const char *trouble,
                                  scast_error *err)
{
    struct stat facts;
    if (!trouble && stat(path, &facts) == 0 && (double)facts.st_mtime < *(double *)before &&
        unlink(path) != 0)
        return FAIL_ERRNO(err, errno, "cannot remove %s", shown(path).text);
    return SCAST_OK;
}

scast_status history_prune(const char *state, double before, scast_error *err)
{
    char folder[PATH_MAX] = "";
    text_append(folder, sizeof folder, "%s/history", state);
    return is_folder(folder) ? walk_folder(folder, remove_if_old, &before, err) : SCAST_OK;
}
