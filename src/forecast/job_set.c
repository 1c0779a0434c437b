#include "forecast/job_set.h"

#include <stdlib.h>
#include <string.h>

/* So many that have left keep their names, so that a late event of theirs is no error. */
enum { LEAVERS_KEPT = 4096 };

struct name {
    char text[NAME_SIZE];
};

struct job_set job_set_new(struct job_set_scale scale, size_t memory_size)
{
    return (struct job_set){scale, memory_size, INT64_MIN, {.key_size = sizeof(struct name)}};
}

static void leave(struct running_job *running_job)
{
    free(running_job->memory);
    free(running_job->waiting);
    *running_job = (struct running_job){.has_left = true};
}

void job_set_free(struct job_set *job_set)
{
    for (size_t i = 0; i < job_set->staying_count; i++)
        leave(job_set_at(job_set, i));
    keyset_free(&job_set->names);
    free(job_set->jobs);
    free(job_set->staying);
    shares_free(job_set->space);
    *job_set = job_set_new(job_set->scale, job_set->memory_size);
}

static scast_status make_name(struct name *out, const char *text, scast_error *err)
{
    memset(out, 0, sizeof *out);
    if (!*text || !text_is_printable(text) || !text_copy(out->text, NAME_SIZE, text))
        return FAIL(err, SCAST_EINPUT, "a job's name is printable text of 1 to %d bytes",
                    NAME_SIZE - 1);
    return SCAST_OK;
}

/* The member gets its own block, with its memory and then its targets. */
static scast_status admit(struct job_set *job_set, const char *text, struct running_job running_job,
                          scast_error *err)
{
    struct name name;
    uint32_t number;
    TRY(make_name(&name, text, err));
    if (keyset_find(&job_set->names, &name, &number) && !job_set->jobs[number].has_left)
        return FAIL(err, SCAST_EINPUT, "job '%s' has started already", text);
    if (job_set->staying_count == MAX_RUNNING_JOBS)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d jobs at a time",
                    MAX_RUNNING_JOBS);
    float *block = calloc(job_set->memory_size + running_job.io.target_count + 1, sizeof *block);
    if (!block ||
        !array_reserve(&job_set->jobs, &job_set->job_capacity, job_set->names.count + 1,
                       sizeof running_job) ||
        !array_reserve(&job_set->staying, &job_set->staying_capacity, job_set->staying_count + 1,
                       sizeof number) ||
        !keyset_add(&job_set->names, &name, &number)) {
        free(block);
        return FAIL_MEMORY(err);
    }
    if (running_job.memory)
        memcpy(block, running_job.memory, job_set->memory_size * sizeof *block);
    if (running_job.io.target_count > 0)
        running_job.io.targets =
            memcpy(block + job_set->memory_size, running_job.io.targets,
                   running_job.io.target_count * sizeof *running_job.io.targets);
    running_job.memory = block;
    job_set->jobs[number] = running_job;
    job_set->staying[job_set->staying_count++] = number;
    return SCAST_OK;
}

scast_status job_set_join(struct job_set *job_set, const char *name, double start,
                          const struct io_job *job, size_t tag, scast_error *err)
{
    TRY(check_times(start, INFINITY, err));
    TRY(admit(job_set, name,
              (struct running_job){tag, job_set->joined, start, INFINITY, *job, footprint_of(job)},
              err));
    job_set->joined++;
    return SCAST_OK;
}

scast_status job_set_copy(struct job_set *out, const struct job_set *job_set, scast_error *err)
{
    *out = job_set_new(job_set->scale, job_set->memory_size);
    out->step = job_set->step;
    out->joined = job_set->joined;
    for (size_t i = 0; i < job_set->staying_count; i++) {
        struct running_job running_job = *job_set_at(job_set, i);
        running_job.waiting = NULL;
        running_job.waiting_count = running_job.waiting_capacity = 0;
        TRY(admit(out, job_set_name(job_set, i), running_job, err));
    }
    out->present = job_set->present;
    return SCAST_OK;
}

static scast_status find(struct running_job **out, const struct job_set *job_set, const char *text,
                         scast_error *err)
{
    struct name name;
    uint32_t number;
    TRY(make_name(&name, text, err));
    if (!keyset_find(&job_set->names, &name, &number))
        return FAIL(err, SCAST_EINPUT, "job '%s' has not started", text);
    *out = &job_set->jobs[number];
    return SCAST_OK;
}

scast_status job_set_end(struct job_set *job_set, const char *name, double end, scast_error *err)
{
    struct running_job *running_job;
    TRY(find(&running_job, job_set, name, err));
    if (running_job->has_left)
        return SCAST_OK;
    TRY(check_times(running_job->start, isfinite(end) ? end : NAN, err));
    running_job->end = end;
    return SCAST_OK;
}

scast_status job_set_request(struct job_set *job_set, const char *name, double bytes, double start,
                             double end, scast_error *err)
{
    struct running_job *m;
    TRY(find(&m, job_set, name, err));
    TRY(check_request(start, end, bytes, err));
    if (m->has_left)
        return SCAST_OK;
    if (m->waiting_count == MAX_TRACE_REQUESTS)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d requests between two forecasts",
                    MAX_TRACE_REQUESTS);
    if (!array_reserve(&m->waiting, &m->waiting_capacity, m->waiting_count + 1, sizeof *m->waiting))
        return FAIL_MEMORY(err);
    m->waiting[m->waiting_count++] = (struct request){start, end, (float)bytes};
    return SCAST_OK;
}

/* Keeps a stream that never ends within bounds. If memory is short, that can wait. */
static void forget_leavers(struct job_set *job_set)
{
    struct keyset names = {.key_size = sizeof(struct name)};
    size_t capacity = job_set->staying_count + 1;
    struct running_job *jobs = calloc(capacity, sizeof *jobs);
    bool has_room = jobs != NULL;
    for (size_t i = 0; i < job_set->staying_count && has_room; i++) {
        uint32_t number;
        jobs[i] = *job_set_at(job_set, i);
        has_room = keyset_add(&names, job_set_name(job_set, i), &number);
    }
    keyset_free(has_room ? &job_set->names : &names);
    free(has_room ? job_set->jobs : jobs);
    if (!has_room)
        return;
    job_set->names = names;
    job_set->jobs = jobs;
    job_set->job_capacity = capacity;
    for (uint32_t i = 0; i < job_set->staying_count; i++)
        job_set->staying[i] = i;
}

static bool has_ended_by(const struct running_job *running_job, const struct job_set *job_set,
                         int64_t step)
{
    return in_steps(running_job->end, job_set->scale.step) <= (double)step;
}

scast_status job_set_advance(struct job_set *job_set, int64_t step, scast_error *err)
{
    if (job_set->names.count > 2 * job_set->staying_count + LEAVERS_KEPT)
        forget_leavers(job_set);
    double elapsed = job_set->step == INT64_MIN ? 1 : (double)(step - job_set->step);
    size_t kept = 0;
    job_set->step = step;
    job_set->present = 0;
    for (size_t i = 0; i < job_set->staying_count; i++) {
        uint32_t number = job_set->staying[i];
        struct running_job *running_job = &job_set->jobs[number];
        if (has_ended_by(running_job, job_set, step)) {
            leave(running_job);
            continue;
        }
        running_job->age = (double)step - in_steps(running_job->start, job_set->scale.step);
        job_set->staying[kept++] = number;
        if (running_job->age <= -1)
            continue;
        job_set->staying[kept - 1] = job_set->staying[job_set->present];
        job_set->staying[job_set->present++] = number;
        job_observe(running_job, job_set, elapsed);
    }
    job_set->staying_count = kept;
    return shares_expect(job_set, err);
}

int64_t job_set_next_step(const struct job_set *job_set)
{
    int64_t next = INT64_MAX;
    for (size_t i = 0; i < job_set->staying_count; i++) {
        const struct running_job *running_job = job_set_at(job_set, i);
        int64_t first = step_holding(running_job->start, job_set->scale.step);
        first = first > job_set->step ? first : job_set->step + 1;
        if (first < next && !has_ended_by(running_job, job_set, first))
            next = first;
    }
    return next;
}
