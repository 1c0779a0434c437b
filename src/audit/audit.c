/* A log of several processes is a job, and is summed as the walk meets it. A log of one process may
 * belong with others anywhere in the tree, so only its mark is kept until the walk has ended. */
#include "audit/audit.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "audit/copies.h"
#include "audit/job_reading.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/walk.h"

enum { BATCH_SIZE = 512 };

struct task {
    char path[PATH_MAX];
    bool owns_path; /* this shard reports the file if it is no readable log */
    enum {
        TASK_NO_LOG,
        TASK_BAD_HEADER,
        TASK_WAITS,
        TASK_ELSEWHERE,
        TASK_UNSELECTED,
        TASK_JOB
    } state;
    struct log_mark mark;
    struct log_mark *marks; /* of the job */
    size_t mark_count;
    struct job_result result;
};

struct audit {
    struct audit_totals *totals;
    const struct audit_options *options;
    size_t root_length;
    struct keyset digests; /* of the logs of several processes */
    size_t copies;
    struct arena paths; /* of the waiting marks */
    struct log_mark *waiting;
    size_t waiting_count, waiting_capacity;
    size_t count;
    struct task tasks[BATCH_SIZE];
};

static scast_status read_job(void *context, size_t index, size_t worker, scast_error *err)
{
    (void)worker;
    struct audit *audit = context;
    struct task *task = &audit->tasks[index];
    struct job_logs logs = {task->marks, task->mark_count};
    task->state = !shard_has_job(audit->totals->shard, audit->totals->shard_count, logs)
                      ? TASK_ELSEWHERE
                  : selection_may_have(&audit->options->selection, logs) ? TASK_JOB
                                                                         : TASK_UNSELECTED;
    return task->state == TASK_JOB ? job_result_read(&task->result, logs, audit->options, err)
                                   : SCAST_OK;
}

static scast_status read_file(void *context, size_t index, size_t worker, scast_error *err)
{
    struct task *task = &((struct audit *)context)->tasks[index];
    scast_error why;
    if (!darshan_may_be_at(task->path, NULL)) {
        task->state = TASK_NO_LOG;
    } else if (log_mark_read(&task->mark, task->path, NULL, &why) != SCAST_OK) {
        task->state = TASK_BAD_HEADER;
        task->result.cause = shown(why.text);
    } else if (task->mark.procs == 1) {
        task->state = TASK_WAITS;
    } else {
        task->marks = &task->mark;
        task->mark_count = 1;
        return read_job(context, index, worker, err);
    }
    return SCAST_OK;
}

static scast_status skip(struct audit *audit, const char *path, const char *cause, scast_error *err)
{
    audit->totals->skipped++;
    note(audit->options->notes, NOTE_WARNING, "skipped %s: %s",
         audit->options->hides_names ? "a log" : shown(path).text, cause);
    return totals_name_skipped(audit->totals, path, cause, err);
}

static scast_status keep_waiting(struct audit *audit, struct log_mark mark, scast_error *err)
{
    mark.path = arena_text(&audit->paths, mark.path);
    TRY_MEMORY(mark.path && array_reserve(&audit->waiting, &audit->waiting_capacity,
                                          audit->waiting_count + 1, sizeof mark),
               err);
    audit->waiting[audit->waiting_count++] = mark;
    return SCAST_OK;
}

static scast_status add_job(struct audit *audit, struct task *task, scast_error *err)
{
    struct audit_totals *totals = audit->totals;
    struct application *entry = &task->result.entry;
    struct user_name account;
    TRY_MEMORY(users_account(&account, &totals->users, entry->key.user), err);
    if (*account.text)
        entry->user_name = account;
    if (!selection_has_user(&audit->options->selection, entry->key.user, entry->user_name.text)) {
        totals->unselected += task->mark_count;
        return SCAST_OK;
    }
    size_t seen = audit->digests.count;
    uint32_t number = (uint32_t)seen;
    if (task->marks->procs > 1)
        TRY_MEMORY(keyset_add(&audit->digests, &task->result.digest, &number), err);
    if (number == seen) {
        totals->logs += task->mark_count;
        TRY_MEMORY(tallies_add(&totals->targets, &task->result.sightings), err);
    } else {
        /* A copy still competes as an example, so that it does not matter which was met first. */
        audit->copies++;
        application_clear_sums(entry);
    }
    return totals_add(totals, entry, err);
}

/* One bad log must not cost the whole job, so it is read again without those. */
static scast_status add_rest_of_job(struct audit *audit, struct task *task, scast_error *err)
{
    size_t count = task->mark_count;
    task->mark_count = 0;
    for (size_t i = 0; i < count; i++) {
        scast_error why;
        if (audit_check_log(task->marks[i].path, &why) == SCAST_OK)
            task->marks[task->mark_count++] = task->marks[i];
        else
            TRY(skip(audit, task->marks[i].path, shown(why.text).text, err));
    }
    if (task->mark_count == 0)
        return SCAST_OK;
    TRY(job_result_read(&task->result, (struct job_logs){task->marks, task->mark_count},
                        audit->options, err));
    if (task->result.is_read)
        return add_job(audit, task, err);
    /* This cause may name a log, so it stays out of a result that could be anonymized later. */
    if (!audit->options->hides_names)
        note(audit->options->notes, NOTE_WARNING, "job %lld: %s", (long long)task->marks->job,
             task->result.cause.text);
    for (size_t i = 0; i < task->mark_count; i++)
        TRY(skip(audit, task->marks[i].path, "its job cannot be read as a whole", err));
    return SCAST_OK;
}

static scast_status collect(struct audit *audit, struct task *task, scast_error *err)
{
    switch (task->state) {
    case TASK_NO_LOG:
        audit->totals->other_files += task->owns_path;
        break;
    case TASK_BAD_HEADER:
        return task->owns_path ? skip(audit, task->path, task->result.cause.text, err) : SCAST_OK;
    case TASK_WAITS:
        return keep_waiting(audit, task->mark, err);
    case TASK_ELSEWHERE:
        break;
    case TASK_UNSELECTED:
        audit->totals->unselected += task->mark_count;
        break;
    case TASK_JOB:
        if (task->result.is_read)
            return add_job(audit, task, err);
        return task->mark_count > 1 ? add_rest_of_job(audit, task, err)
                                    : skip(audit, task->marks->path, task->result.cause.text, err);
    }
    return SCAST_OK;
}

static scast_status run_batch(struct audit *audit, parallel_step *step, scast_error *err)
{
    const struct audit_options *options = audit->options;
    scast_status status = parallel_for(audit->count, options->threads, step, audit, err);
    for (struct task *task = audit->tasks; task < audit->tasks + audit->count; task++) {
        if (status == SCAST_OK)
            status = collect(audit, task, err);
        job_result_free(&task->result);
    }
    audit->count = 0;
    if (options->progress)
        options->progress(options->progress_context, audit->totals->logs);
    return status;
}

static scast_status queue_file(void *context, const char *path, const char *problem,
                               scast_error *err)
{
    struct audit *audit = context;
    struct task *task = &audit->tasks[audit->count];
    task->owns_path =
        shard_has_path(audit->totals->shard, audit->totals->shard_count, path + audit->root_length);
    if (problem || !text_copy(task->path, PATH_MAX, path))
        return task->owns_path ? skip(audit, path, problem ? problem : "its name is too long", err)
                               : SCAST_OK;
    return ++audit->count == BATCH_SIZE ? run_batch(audit, read_file, err) : SCAST_OK;
}

static scast_status queue_path(struct audit *audit, const char *path, scast_error *err)
{
    if (access(path, F_OK) != 0)
        return FAIL_ERRNO(err, errno, "%s", shown(path).text);
    bool is_tree = is_folder(path);
    audit->root_length = is_tree ? strlen(path) : (size_t)(file_base_name(path) - path);
    return is_tree ? walk_folder(path, queue_file, audit, err) : queue_file(audit, path, NULL, err);
}

/* Every shard puts all of these together before it takes its own, and so they agree on the jobs. */
static scast_status run_waiting_jobs(struct audit *audit, scast_error *err)
{
    size_t count = audit->waiting_count;
    TRY(drop_copies(audit->waiting, &count, audit->options->threads, err));
    audit->copies += audit->waiting_count - count;
    log_marks_sort(audit->waiting, count);
    for (size_t at = 0; at < count;) {
        struct task *task = &audit->tasks[audit->count++];
        task->marks = &audit->waiting[at];
        task->mark_count = first_job(task->marks, count - at).count;
        at += task->mark_count;
        if (audit->count == BATCH_SIZE || at == count)
            TRY(run_batch(audit, read_job, err));
    }
    return SCAST_OK;
}

static scast_status run_audit(struct audit *audit, const char *const *paths, size_t path_count,
                              scast_error *err)
{
    for (size_t i = 0; i < path_count; i++)
        TRY(queue_path(audit, paths[i], err));
    TRY(run_batch(audit, read_file, err));
    TRY(run_waiting_jobs(audit, err));
    if (audit->copies > 0)
        note(audit->options->notes, NOTE_WARNING, "%zu log%s left out, as each job counts once",
             audit->copies, audit->copies == 1 ? " is a copy and is" : "s are copies and are");
    return describe_examples(audit->totals, audit->options, err);
}

scast_status audit_paths(struct audit_totals *totals, const char *const *paths, size_t path_count,
                         const struct audit_options *options, scast_error *err)
{
    struct audit *audit = calloc(1, sizeof *audit);
    TRY_MEMORY(audit, err);
    audit->totals = totals;
    audit->options = options;
    audit->digests.key_size = sizeof(uint64_t);
    totals->since = options->selection.since;
    totals->until = options->selection.until;
    scast_status status = run_audit(audit, paths, path_count, err);
    keyset_free(&audit->digests);
    arena_free(&audit->paths);
    free(audit->waiting);
    free(audit);
    return status;
}
