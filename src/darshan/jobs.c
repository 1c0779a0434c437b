#include "darshan/jobs.h"

#include <dirent.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/file.h"
#include "darshan/header.h"
#include "darshan/log_paths.h"
#include "darshan/program.h"

enum { JOBS_NAMED = 2 };

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static void take_mark(struct log_mark *out, const struct log_reader *r, const char *path)
{
    const struct darshan_log *log = r->log;
    const char *name = file_base_name(path);
    const char *suffix = strstr(name, ".darshan");
    bool has_fraction = !isnan(log->start_fraction);
    double start = log->start + (has_fraction ? log->start_fraction : 0);
    /* The run time of a log in whole seconds has one added, which would make steps overlap. */
    double seconds = isnan(log->run_seconds) ? 0 : log->run_seconds - !has_fraction;
    *out = (struct log_mark){
        .path = path,
        .keepers = r->options.keepers,
        .user = log->user,
        .job = log->job,
        .start = start,
        .end = start + larger(seconds, 0),
        .command = hash_bytes(log->command, strlen(log->command)),
        .name = hash_bytes(name, suffix ? (size_t)(suffix - name) : strlen(name)),
        .procs = log->procs,
        .is_python = strncmp(program_of(log->command).text, "python", strlen("python")) == 0,
        .is_worker = is_worker_command(log->command),
        /* Only the name that Darshan gave the file has the pid. */
        .has_own_pid = strstr(
            name, phrase_of("_id%lld-%lld_", (long long)log->job, (long long)log->job).text)};
}

scast_status log_mark_read(struct log_mark *out, const char *path,
                           const struct log_keepers *keepers, scast_error *err)
{
    struct log_reader r;
    scast_status status = log_reader_begin(&r, (struct log_options){.keepers = keepers}, err);
    if (status == SCAST_OK)
        status = log_open(&r, path, err);
    if (status == SCAST_OK)
        take_mark(out, &r, path);
    log_reader_end(&r, NULL);
    return status;
}

static bool may_join(const struct log_mark *mark)
{
    return mark->procs == 1 && mark->job > 0;
}

static int by_start(const struct log_mark *a, const struct log_mark *b)
{
    if (a->start != b->start)
        return ORDER(a->start, b->start);
    if (a->has_own_pid != b->has_own_pid)
        return a->has_own_pid ? -1 : 1; /* a parent comes before its forks */
    return a->name != b->name ? ORDER(a->name, b->name) : strcmp(a->path, b->path);
}

static int by_id(const void *left, const void *right)
{
    const struct log_mark *a = left;
    const struct log_mark *b = right;
    if (a->user != b->user)
        return ORDER(a->user, b->user);
    if (may_join(a) != may_join(b))
        return may_join(a) ? -1 : 1;
    return a->job != b->job ? ORDER(a->job, b->job) : by_start(a, b);
}

static int by_job_number(const void *left, const void *right)
{
    const struct log_mark *a = left;
    const struct log_mark *b = right;
    return a->job_number != b->job_number ? ORDER(a->job_number, b->job_number) : by_start(a, b);
}

/* `end` is the latest of the job that `first` began. A pid can come again on another node or in
 * another container, so under it only the forks of that process join, which keep its command. */
static bool belongs_to(const struct log_mark *mark, const struct log_mark *first, double end)
{
    return may_join(first) && may_join(mark) && mark->user == first->user &&
           mark->job == first->job && (mark->start < end || mark->start == first->start) &&
           (!first->has_own_pid || mark->command == first->command) &&
           (!mark->has_own_pid || mark->name == first->name);
}

/* Without a scheduler, a worker that Python spawns has its own pid as its job id. It goes to the
 * Python program of its user that ran when it began, if there is only one. Pids rise, so that
 * program is looked for among the nearest jobs. */
static const struct log_mark *parent_of(const struct log_mark *worker, const struct log_mark *marks,
                                        size_t count)
{
    enum { NEAREST = 4096 };
    size_t at = (size_t)(worker - marks);
    const struct log_mark *parent = NULL;
    for (const struct log_mark *mark = marks + at - size_min(at, NEAREST);
         mark < marks + size_min(at + NEAREST, count); mark++) {
        if (mark->user != worker->user || !mark->has_own_pid || !mark->is_python ||
            mark->is_worker || !may_join(mark) || mark->start > worker->start ||
            mark->end < worker->start)
            continue;
        if (parent && parent->job_number != mark->job_number)
            return NULL;
        parent = mark;
    }
    return parent;
}

void log_marks_sort(struct log_mark *marks, size_t count)
{
    if (count == 0)
        return;
    qsort(marks, count, sizeof *marks, by_id);
    double end = 0;
    for (size_t i = 0, first = 0; i < count; i++) {
        first = i > 0 && belongs_to(&marks[i], &marks[first], end) ? first : i;
        end = first == i ? marks[i].end : larger(end, marks[i].end);
        marks[i].job_number = (uint32_t)first;
    }
    for (size_t first = 0, size; first < count; first += size) {
        size = first_job(marks + first, count - first).count;
        const struct log_mark *mark = &marks[first];
        const struct log_mark *parent = mark->is_worker && mark->has_own_pid && may_join(mark)
                                            ? parent_of(mark, marks, count)
                                            : NULL;
        for (size_t i = 0; parent && i < size; i++)
            marks[first + i].job_number = parent->job_number;
    }
    qsort(marks, count, sizeof *marks, by_job_number);
}

struct job_logs first_job(const struct log_mark *marks, size_t count)
{
    struct job_logs job = {marks, 1};
    while (job.count < count && marks[job.count].job_number == marks->job_number)
        job.count++;
    return job;
}

scast_status folder_marks(struct job_logs *out, struct arena *arena, const char *folder,
                          scast_error *err)
{
    struct log_paths paths;
    char *top = arena_text(arena, folder);
    TRY_MEMORY(top, err);
    TRY(log_paths_find(&paths, arena, &top, 1, NULL, err));
    if (paths.count == 0)
        return FAIL(err, SCAST_EINPUT, "the folder has no Darshan log");
    struct log_mark *marks = ARENA_NEW(arena, struct log_mark, paths.count);
    TRY_MEMORY(marks, err);
    for (size_t i = 0; i < paths.count; i++)
        TRY(log_name_in_error(log_mark_read(&marks[i], paths.list[i], NULL, err), paths.list[i],
                              err));
    log_marks_sort(marks, paths.count);
    *out = (struct job_logs){marks, paths.count};
    return SCAST_OK;
}

/* With Darshan preloaded in a job script, each mkdir or date before the program leaves a log. */
bool is_one_job_with_brief_steps(struct job_logs all)
{
    const struct log_mark *lasting = NULL;
    for (const struct log_mark *mark = all.marks; mark < all.marks + all.count; mark++) {
        bool is_brief = mark->end - mark->start < 1;
        if (!may_join(mark) || mark->has_own_pid || mark->user != all.marks->user ||
            mark->job != all.marks->job ||
            (!is_brief && lasting && lasting->job_number != mark->job_number))
            return false;
        lasting = is_brief ? lasting : mark;
    }
    return lasting != NULL;
}

scast_status folder_job(struct job_logs *out, struct arena *arena, const char *folder,
                        scast_error *err)
{
    TRY(folder_marks(out, arena, folder, err));
    struct phrase names = {""};
    size_t jobs = 0;
    for (size_t at = 0; at < out->count; at += first_job(out->marks + at, out->count - at).count)
        if (jobs++ < JOBS_NAMED)
            text_list(names.text, sizeof names.text,
                      phrase_of("%lld at %s", (long long)out->marks[at].job,
                                time_shown(out->marks[at].start).text)
                          .text);
    if (jobs > 1 && !is_one_job_with_brief_steps(*out))
        return FAIL(err, SCAST_EINPUT,
                    "it holds %zu jobs or steps (%s%s); name the log or folder of one, or give it "
                    "to audit",
                    jobs, names.text, jobs > JOBS_NAMED ? ", ..." : "");
    return SCAST_OK;
}

bool log_is_of_lone_worker(const struct darshan_log *log)
{
    return log->procs == 1 && log->log_count == 1 &&
           (log->is_forked || is_worker_command(log->command));
}

bool log_is_one_of_several(const struct darshan_log *log, const char *path)
{
    if (log_is_of_lone_worker(log))
        return true;
    if (log->procs > 1 || log->log_count > 1)
        return false;
    const char *name = file_base_name(path);
    struct phrase id = phrase_of("_id%lld-", (long long)log->job);
    const char *id_at = strstr(name, id.text);
    char folder[PATH_MAX] = "";
    text_append(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    DIR *entries = id_at && log->job > 0 ? opendir(folder) : NULL;
    if (!entries)
        return false;
    /* Another log of the same user, program and job, but of another pid. */
    size_t job_length = (size_t)(id_at - name) + strlen(id.text);
    size_t pid_length = strcspn(name + job_length, "_") + 1;
    bool is_found = false;
    /* NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this stream */
    for (const struct dirent *entry; !is_found && (entry = readdir(entries));)
        is_found = strncmp(entry->d_name, name, job_length) == 0 &&
                   strncmp(entry->d_name, name, job_length + pid_length) != 0;
    closedir(entries);
    return is_found;
}
