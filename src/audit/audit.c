#include "audit/audit.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "audit/entry.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/walk.h"

enum { BATCH_SIZE = 512 };

/* Larger DXT traces are not read: they add only the nodes, and could take minutes each. */
enum { MAX_TRACE_BYTES = 256 << 10 };

struct log_task {
    char path[PATH_MAX];
    enum { TASK_READ, TASK_SKIPPED, TASK_NO_LOG } result;
    uint64_t identity; /* the same for each copy of a log */
    struct application entry;
    struct phrase cause;
};

struct audit {
    struct audit_totals *totals;
    const struct audit_options *options;
    size_t root_length;
    struct keyset identities;
    size_t copies;
    size_t count;
    struct log_task tasks[BATCH_SIZE];
};

static uint64_t mix_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = mix_bits(hash + (unsigned char)*text);
    return hash;
}

/* With the name, which Darshan makes unique, as the processes of a job without MPI each write a
 * log and those may hold the same. */
static uint64_t identity_of(const char *path, const struct job_profile *profile)
{
    const struct darshan_log *log = profile->log;
    uint64_t hash = mix_text(mix_text(0, file_base_name(path)), log->command);
    return mix_text(hash, phrase_of("%lld %lld %a %a %a", (long long)log->user, (long long)log->job,
                                    log->start, profile->bytes, profile->io_seconds)
                              .text);
}

static scast_status run_task(void *context, size_t index, size_t worker, scast_error *err)
{
    (void)worker;
    struct audit *audit = context;
    struct log_task *task = &audit->tasks[index];
    task->result = TASK_NO_LOG;
    if (!darshan_may_be_at(task->path))
        return SCAST_OK;
    struct job_profile profile;
    struct log_advice advice;
    scast_status status = profile_load(&profile, task->path, &audit->options->hints,
                                       (struct log_options){.trace_budget = MAX_TRACE_BYTES}, err);
    task->result = status == SCAST_OK ? TASK_READ : TASK_SKIPPED;
    if (status == SCAST_OK)
        status = advise_log(&advice, &profile.arena, &profile, audit->options->advisors, true, err);
    else /* Running out of memory skips the log too, because one huge log can cause it. */
        task->cause = shown(err->text);
    if (status == SCAST_OK) {
        task->identity = identity_of(task->path, &profile);
        status = audit_entry_make(&task->entry, task->path, &profile, &advice, err);
    }
    profile_free(&profile);
    return task->result == TASK_SKIPPED ? SCAST_OK : status;
}

static scast_status skip(struct audit *audit, const char *path, const char *cause, scast_error *err)
{
    audit->totals->skipped++;
    note(audit->options->notes, NOTE_WARNING, "skipped %s: %s",
         audit->options->hides_names ? "a log" : shown(path).text, cause);
    return totals_name_skipped(audit->totals, path, cause, err);
}

static scast_status add_unless_copy(struct audit *audit, struct log_task *task, scast_error *err)
{
    size_t seen = audit->identities.count;
    uint32_t number;
    TRY_MEMORY(keyset_add(&audit->identities, &task->identity, &number), err);
    if (number == seen) {
        audit->totals->logs++;
        return totals_add(audit->totals, &task->entry, err);
    }
    if (audit->copies++ == 0 && !audit->options->hides_names)
        note(audit->options->notes, NOTE_NOTICE, "%s is a copy of another log",
             shown(task->path).text);
    return SCAST_OK;
}

static scast_status run_batch(struct audit *audit, scast_error *err)
{
    struct audit_totals *totals = audit->totals;
    scast_status status = parallel_for(audit->count, audit->options->threads, run_task, audit, err);
    for (struct log_task *task = audit->tasks; task < audit->tasks + audit->count; task++) {
        totals->other_files += task->result == TASK_NO_LOG;
        if (status == SCAST_OK && task->result == TASK_READ)
            status = add_unless_copy(audit, task, err);
        else if (status == SCAST_OK && task->result == TASK_SKIPPED)
            status = skip(audit, task->path, task->cause.text, err);
        application_free(&task->entry);
    }
    audit->count = 0;
    if (audit->options->progress)
        audit->options->progress(audit->options->progress_context, totals->logs);
    return status;
}

/* Hashes only the path below the folder that was named, byte by byte, so that every node agrees
 * whatever its mount points and byte order. */
static bool is_in_shard(const struct audit *audit, const char *path)
{
    uint64_t hash = 0;
    for (const char *c = path + audit->root_length; *c; c++)
        hash = *c == '/' ? hash : mix_bits(hash + (unsigned char)*c);
    return hash % audit->totals->shard_count == audit->totals->shard;
}

static scast_status queue_file(void *context, const char *path, const char *problem,
                               scast_error *err)
{
    struct audit *audit = context;
    if (!is_in_shard(audit, path))
        return SCAST_OK;
    struct log_task *task = &audit->tasks[audit->count];
    if (problem || !text_copy(task->path, PATH_MAX, path))
        return skip(audit, path, problem ? problem : "its name is too long", err);
    memset(&task->entry, 0, sizeof task->entry);
    return ++audit->count == BATCH_SIZE ? run_batch(audit, err) : SCAST_OK;
}

static scast_status queue_path(struct audit *audit, const char *path, scast_error *err)
{
    if (access(path, F_OK) != 0)
        return FAIL_ERRNO(err, errno, "%s", shown(path).text);
    bool is_tree = is_folder(path);
    audit->root_length = is_tree ? strlen(path) : (size_t)(file_base_name(path) - path);
    return is_tree ? walk_folder(path, queue_file, audit, err) : queue_file(audit, path, NULL, err);
}

scast_status audit_paths(struct audit_totals *totals, const char *const *paths, size_t path_count,
                         const struct audit_options *options, scast_error *err)
{
    struct audit *audit = calloc(1, sizeof *audit);
    TRY_MEMORY(audit, err);
    audit->totals = totals;
    audit->options = options;
    audit->identities.key_size = sizeof(uint64_t);
    scast_status status = SCAST_OK;
    for (size_t i = 0; i < path_count && status == SCAST_OK; i++)
        status = queue_path(audit, paths[i], err);
    if (status == SCAST_OK)
        status = run_batch(audit, err);
    if (audit->copies > 0)
        note(options->notes, NOTE_WARNING, "%zu log%s left out, as each job counts once",
             audit->copies, audit->copies == 1 ? " is a copy and is" : "s are copies and are");
    keyset_free(&audit->identities);
    free(audit);
    return status;
}
