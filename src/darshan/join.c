#include "darshan/join.h"

#include <math.h>
#include <stdlib.h>

#include "darshan/counters.h"
#include "darshan/header.h"

/* A file with less than this share of a process's largest, such as a log file or a module that is
 * imported late, does not keep it at work. */
static const double MIN_SHARE_OF_LARGEST = 1.0 / 16;

struct process {
    const struct log_mark *mark;
    double done; /* when it had moved its data, since 1970 */
    double bytes;
    uint32_t rank;
    uint64_t periods;
};

struct joined_job {
    struct process *processes;
    size_t count;
    uint32_t ranks;
    double start, end;
};

/* Pools keep their idle workers until the job ends, so the end of a process says little. */
static void find_work(struct process *process, const struct darshan_log *log)
{
    double largest = 0;
    double last = 0;
    double seconds = 0;
    for (size_t i = 0; i < 2 * log->usage_count; i++)
        largest = larger(largest, log->usages[i / 2].flows[i % 2]->bytes);
    for (size_t i = 0; i < 2 * log->usage_count; i++) {
        const struct access_stats *flow = log->usages[i / 2].flows[i % 2];
        process->bytes += flow->bytes;
        seconds = larger(seconds, flow->seconds);
        if (flow->bytes >= MIN_SHARE_OF_LARGEST * largest)
            last = larger(last, flow->end);
    }
    /* A start in whole seconds may have been up to one later. */
    double margin = isnan(log->start_fraction) ? 1 : 0;
    process->done =
        last > 0 ? process->mark->start + larger(last, seconds) + margin : process->mark->end;
}

static scast_status survey(struct process *process, scast_error *err)
{
    struct log_reader r;
    scast_status status =
        log_reader_begin(&r, (struct log_options){.keepers = process->mark->keepers}, err);
    if (status == SCAST_OK)
        status = log_open(&r, process->mark->path, err);
    if (status == SCAST_OK)
        status = log_read_levels(&r, err);
    if (status == SCAST_OK)
        find_work(process, r.log);
    log_reader_end(&r, NULL);
    return log_name_in_error(status, process->mark->path, err);
}

static int by_start(const void *left, const void *right)
{
    const struct log_mark *a = ((const struct process *)left)->mark;
    const struct log_mark *b = ((const struct process *)right)->mark;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start) : (a > b) - (a < b);
}

static int by_rank(const void *left, const void *right)
{
    const struct process *a = left;
    const struct process *b = right;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank) : by_start(a, b);
}

static int by_done(const void *left, const void *right)
{
    const struct process *a = *(const struct process *const *)left;
    const struct process *b = *(const struct process *const *)right;
    return a->done != b->done ? (a->done > b->done) - (a->done < b->done) : by_start(a, b);
}

/* The starts of the processes cut the job into at most 64 periods. Two that share none were never
 * at work at once. The processes are in the order of their starts. */
static uint64_t periods_of(const struct joined_job *job, size_t index)
{
    const struct process *process = &job->processes[index];
    double start = process->mark->start;
    size_t last = index;
    for (size_t step = job->count; step > 0; step /= 2)
        while (last + step < job->count &&
               (job->processes[last + step].mark->start < process->done ||
                job->processes[last + step].mark->start == start))
            last += step;
    return UINT64_MAX << (index * 64 / job->count) & UINT64_MAX >> (63 - last * 64 / job->count);
}

/* A new process takes the rank that fell free last, so that workers follow workers. */
static scast_status assign_ranks(struct joined_job *job, struct arena *arena, scast_error *err)
{
    const struct process **finished = ARENA_NEW(arena, const struct process *, job->count);
    uint32_t *free_ranks = ARENA_NEW(arena, uint32_t, job->count);
    TRY_MEMORY(finished && free_ranks, err);
    qsort(job->processes, job->count, sizeof *job->processes, by_start);
    for (size_t i = 0; i < job->count; i++)
        finished[i] = &job->processes[i];
    qsort(finished, job->count, sizeof(const struct process *), by_done);
    size_t free_count = 0;
    size_t next = 0;
    for (struct process *p = job->processes; p < job->processes + job->count; p++) {
        for (;
             finished[next]->done <= p->mark->start && finished[next]->mark->start < p->mark->start;
             next++)
            free_ranks[free_count++] = finished[next]->rank;
        p->rank = free_count > 0 ? free_ranks[--free_count] : job->ranks++;
        p->periods = periods_of(job, (size_t)(p - job->processes));
    }
    qsort(job->processes, job->count, sizeof *job->processes, by_rank);
    return SCAST_OK;
}

static bool is_copy(const struct log_mark *mark, const struct log_mark *other)
{
    return mark->name == other->name && mark->start == other->start && mark->end == other->end &&
           mark->command == other->command;
}

static scast_status plan_job(struct joined_job *job, struct arena *arena, struct job_logs logs,
                             scast_error *err)
{
    if (logs.count > MAX_LOG_PROCS)
        return FAIL(err, SCAST_ELIMIT, "the job has more than the limit of %d processes",
                    MAX_LOG_PROCS);
    *job = (struct joined_job){.processes = ARENA_NEW(arena, struct process, logs.count),
                               .start = logs.marks->start,
                               .end = logs.marks->end};
    TRY_MEMORY(job->processes, err);
    for (const struct log_mark *mark = logs.marks; mark < logs.marks + logs.count; mark++) {
        if (mark > logs.marks && is_copy(mark, mark - 1))
            continue;
        job->start = smaller(job->start, mark->start);
        job->end = larger(job->end, mark->end);
        job->processes[job->count].mark = mark;
        TRY(survey(&job->processes[job->count++], err));
    }
    return assign_ranks(job, arena, err);
}

/* The program that moved most data, and not a shell around it. The data of workers counts for the
 * Python program that may have started them. */
static const struct log_mark *main_process(const struct joined_job *job)
{
    const struct process *end = job->processes + job->count;
    double of_workers = 0;
    for (const struct process *p = job->processes; p < end; p++)
        of_workers += p->mark->is_worker ? p->bytes : 0;
    const struct log_mark *main = job->processes->mark;
    double most = -1;
    for (const struct process *p = job->processes; p < end; p++) {
        double bytes = p->bytes + (p->mark->is_python ? of_workers : 0);
        if (!p->mark->is_worker && bytes > most) {
            main = p->mark;
            most = bytes;
        }
    }
    return main;
}

/* Opens one log, and puts the job's processes and times in place of its own. */
static scast_status open_in_job(struct log_reader *r, const struct log_mark *mark,
                                const struct joined_job *job, scast_error *err)
{
    struct darshan_log *log = r->log;
    TRY(log_open(r, mark->path, err));
    if (log->procs > 1)
        return FAIL(err, SCAST_EINPUT, "it has %u processes, and so is a job of its own",
                    log->procs);
    bool has_fraction = !isnan(log->start_fraction);
    r->deaths += isnan(log->run_seconds) ? 1 : 0;
    log->procs = job->ranks;
    log->start = floor(job->start);
    log->start_fraction = has_fraction ? job->start - log->start : NAN;
    log->run_seconds = job->end > job->start || !isnan(log->run_seconds)
                           ? job->end - job->start + !has_fraction
                           : NAN;
    return SCAST_OK;
}

static scast_status read_job(struct log_reader *r, const struct joined_job *job, scast_error *err)
{
    r->is_joined = true;
    for (const struct process *p = job->processes; p < job->processes + job->count; p++) {
        r->rank = p->rank;
        r->periods = p->periods;
        r->time_shift = p->mark->start - job->start;
        TRY(log_name_in_error(open_in_job(r, p->mark, job, err), p->mark->path, err));
        TRY(log_name_in_error(log_read_modules(r, err), p->mark->path, err));
    }
    if (r->deaths > 0)
        log_warn(r->log,
                 phrase_of("%zu of its processes died, and may have run for longer", r->deaths));
    const struct log_mark *main = main_process(job);
    r->log->log_count = job->count;
    return log_name_in_error(open_in_job(r, main, job, err), main->path, err);
}

scast_status darshan_load_job(struct darshan_log **out, struct job_logs logs,
                              struct log_options options, scast_error *err)
{
    options.keepers = logs.marks->keepers;
    if (logs.count == 1)
        return darshan_load(out, logs.marks->path, options, err);
    *out = NULL;
    struct arena arena = {0};
    struct joined_job job;
    struct log_reader r;
    scast_status status = log_reader_begin(&r, options, err);
    if (status == SCAST_OK)
        status = plan_job(&job, &arena, logs, err);
    if (status == SCAST_OK)
        status = read_job(&r, &job, err);
    log_reader_end(&r, status == SCAST_OK ? out : NULL);
    arena_free(&arena);
    return status;
}
