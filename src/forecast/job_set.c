#include "forecast/job_set.h"

#include <stdlib.h>
#include <string.h>

#include "forecast/contention.h"

const double DECAY_STEPS[DECAYS] = {0.5, 2, 6};
static const double MIN_DURATION = 1e-3;  /* of a step */
static const double MIN_RATE_STEPS = 0.4; /* that requests must cover to give a rate */

/* This many removed jobs keep their names, so that a late event for one of them is no error. */
enum { REMOVED_NAMES_KEPT = 4096 };

struct job_set job_set_new(struct forecast_scale scale, size_t state_size)
{
    return (struct job_set){
        .scale = scale, .state_size = state_size, .step = INT64_MIN, .names.key_size = NAME_SIZE};
}

static void remove_job(struct running_job *job)
{
    free(job->state);
    free(job->pending);
    *job = (struct running_job){.is_removed = true};
}

void job_set_free(struct job_set *job_set)
{
    for (size_t i = 0; i < job_set->live_count; i++)
        remove_job(job_set_at(job_set, i));
    keyset_free(&job_set->names);
    free(job_set->jobs);
    free(job_set->live);
    free(job_set->contention.targets);
    free(job_set->contention.queues);
    const struct habits *habits = job_set->habits;
    *job_set = job_set_new(job_set->scale, job_set->state_size);
    job_set->habits = habits;
}

/* Pads the name with zeros, because keys are compared as bytes. */
static scast_status make_name(char out[NAME_SIZE], const char *text, scast_error *err)
{
    memset(out, 0, NAME_SIZE);
    if (!*text || !text_is_printable(text) || !text_copy(out, NAME_SIZE, text))
        return FAIL(err, SCAST_EINPUT, "a job's name is printable text of 1 to %d bytes",
                    NAME_SIZE - 1);
    return SCAST_OK;
}

/* Inserts a copy of the job. One allocation holds the copy's state and then its targets. */
static scast_status insert_job(struct job_set *job_set, const char *text, struct running_job job,
                               scast_error *err)
{
    char name[NAME_SIZE];
    uint32_t number;
    TRY(make_name(name, text, err));
    if (keyset_find(&job_set->names, name, &number) && !job_set->jobs[number].is_removed)
        return FAIL(err, SCAST_EINPUT, "job '%s' has started already", text);
    if (job_set->live_count == MAX_RUNNING_JOBS)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d jobs at a time",
                    MAX_RUNNING_JOBS);
    float *block = calloc(job_set->state_size + job.io.target_count + 1, sizeof *block);
    if (!block ||
        !array_reserve(&job_set->jobs, &job_set->job_capacity, job_set->names.count + 1,
                       sizeof job) ||
        !array_reserve(&job_set->live, &job_set->live_capacity, job_set->live_count + 1,
                       sizeof number) ||
        !keyset_add(&job_set->names, name, &number)) {
        free(block);
        return FAIL_MEMORY(err);
    }
    if (job.state)
        memcpy(block, job.state, job_set->state_size * sizeof *block);
    if (job.io.target_count > 0)
        job.io.targets = memcpy(block + job_set->state_size, job.io.targets,
                                job.io.target_count * sizeof *job.io.targets);
    job.state = block;
    job_set->jobs[number] = job;
    job_set->live[job_set->live_count++] = number;
    job_set->added++;
    return SCAST_OK;
}

scast_status job_set_add(struct job_set *job_set, const char *name, double start,
                         const struct io_job *io, size_t tag, scast_error *err)
{
    TRY(trace_check_times(start, INFINITY, err));
    struct running_job job = {
        .tag = tag, .slot = job_set->added, .start = start, .end = INFINITY, .io = *io};
    if (!is_known(io->setting[JOB_STRIPE_COUNT]))
        job.io.setting[JOB_STRIPE_COUNT] = fmax(job_set->scale.stripe_count, 1);
    job.footprint = footprint_of(&job.io);
    job.habit = habit_of(job_set->habits, io);
    job.activity = activity_new(job.habit ? &job.habit->prior : NULL);
    return insert_job(job_set, name, job, err);
}

scast_status job_set_copy(struct job_set *to, const struct job_set *from, scast_error *err)
{
    *to = job_set_new(from->scale, from->state_size);
    to->step = from->step;
    to->experts = from->experts;
    for (size_t i = 0; i < from->live_count; i++) {
        struct running_job job = *job_set_at(from, i);
        job.pending = NULL;
        job.pending_count = job.pending_capacity = 0;
        TRY(insert_job(to, job_set_name(from, i), job, err));
    }
    to->added = from->added;
    to->active = from->active;
    return SCAST_OK;
}

static scast_status find(struct running_job **out, const struct job_set *job_set, const char *text,
                         scast_error *err)
{
    char name[NAME_SIZE];
    uint32_t number;
    TRY(make_name(name, text, err));
    if (!keyset_find(&job_set->names, name, &number))
        return FAIL(err, SCAST_EINPUT, "job '%s' has not started", text);
    *out = &job_set->jobs[number];
    return SCAST_OK;
}

scast_status job_set_end(struct job_set *job_set, const char *name, double end, scast_error *err)
{
    struct running_job *job;
    TRY(find(&job, job_set, name, err));
    if (job->is_removed)
        return SCAST_OK;
    TRY(trace_check_times(job->start, isfinite(end) ? end : NAN, err));
    job->end = end;
    return SCAST_OK;
}

scast_status job_set_request(struct job_set *job_set, const char *name, double bytes, double start,
                             double end, scast_error *err)
{
    struct running_job *job;
    TRY(find(&job, job_set, name, err));
    TRY(trace_check_request(start, end, bytes, err));
    if (job->is_removed)
        return SCAST_OK;
    if (job->pending_count == MAX_TRACE_REQUESTS)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d requests between two forecasts",
                    MAX_TRACE_REQUESTS);
    if (!array_reserve(&job->pending, &job->pending_capacity, job->pending_count + 1,
                       sizeof *job->pending))
        return FAIL_MEMORY(err);
    job->pending[job->pending_count++] =
        (struct request){.start = start, .end = end, .bytes = (float)bytes};
    return SCAST_OK;
}

/* Bounds the memory of an endless stream. If an allocation fails, the next step tries again. */
static void drop_removed_names(struct job_set *job_set)
{
    struct keyset names = {.key_size = NAME_SIZE};
    size_t capacity = job_set->live_count + 1;
    struct running_job *jobs = calloc(capacity, sizeof *jobs);
    bool has_room = jobs != NULL;
    for (size_t i = 0; i < job_set->live_count && has_room; i++) {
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
    for (uint32_t i = 0; i < job_set->live_count; i++)
        job_set->live[i] = i;
}

/* The mean weight, after decay, of what was spread evenly over the last `steps` steps. */
static double mean_decay(double steps, double span)
{
    return steps > 1e-9 ? -expm1(-steps / span) * span / steps : 1;
}

static void add_expected(struct running_job *job, const struct job_set *job_set, double elapsed)
{
    double steps = job->presence > 0 ? job->presence + elapsed - 1 : 0;
    double per_step = job_set_target_mib_s(job_set) * job_set->scale.step;
    for (size_t s = 0; s < DECAYS; s++) {
        double kept = exp(-elapsed / DECAY_STEPS[s]);
        double added = mean_decay(steps, DECAY_STEPS[s]);
        for (struct expectation *e = job->expected; e < job->expected + PLACEMENT_MODELS; e++) {
            double mib = e->rates[0] * per_step * steps;
            e->recent[s] = e->recent[s] * kept + mib * added;
            e->work += s == 0 ? mib : 0;
            e->former_rate = e->rates[0];
        }
        job->observed.recent[s] *= kept;
        job->observed.weights[s] *= kept;
        job->observed.log_durations[s] *= kept;
    }
}

/* `ago` and `duration` are in steps. Returns the MiB that the request moved in the last step. */
static double add_finished(struct observation *observed, double mib, double ago, double duration)
{
    double log_duration = log(duration + MIN_DURATION);
    observed->mib += mib;
    for (size_t s = 0; s < DECAYS; s++) {
        double weight = exp(-smaller(ago / DECAY_STEPS[s], 200));
        observed->recent[s] += mib * weight * mean_decay(duration, DECAY_STEPS[s]);
        observed->weights[s] += weight;
        observed->log_durations[s] += weight * log_duration;
    }
    return ago >= 1 ? 0 : ago + duration > 1 ? mib * (1 - ago) / duration : mib;
}

/* Adds requests that began at `start` or later and had all ended by `end`, both in steps. A pause
 * of a step or more says nothing about the job's speed, and is left out. A shorter one lowers the
 * bandwidth of a step, and counts. */
static void add_to_rate(struct rate *rate, double mib, double start, double end, double step)
{
    if (start - rate->to >= 1) {
        rate->next_mib = 0;
        rate->next_from = smaller(start, end - 1);
    }
    rate->next_mib += mib;
    rate->to = end;
    if (end - rate->next_from >= MIN_RATE_STEPS && rate->next_mib > 0)
        *rate = (struct rate){.mib_s = rate->next_mib / ((end - rate->next_from) * step),
                              .from = rate->next_from,
                              .to = end,
                              .is_new = true,
                              .next_from = end};
}

/* Lets the sums of a job decay by `elapsed` steps, and adds the requests that have finished. */
static void job_observe(struct running_job *job, const struct job_set *job_set, double elapsed)
{
    add_expected(job, job_set, elapsed);
    job->presence = smaller(1 + job->age, 1);
    struct observation *observed = &job->observed;
    double step = job_set->scale.step;
    double last_mib = 0;
    size_t kept = 0;
    double mib_before = observed->mib;
    observed->rate.is_new = false;
    if (!observed->has_any)
        observed->rate.to = observed->rate.next_from = in_steps(job->start, step);
    double first_start = INFINITY;
    int64_t origin = step_from(job->start, step);
    for (size_t i = 0; i < job->pending_count; i++) {
        struct request r = job->pending[i];
        double ago = (double)job_set->step - in_steps(r.end, step);
        if (ago < 0) {
            job->pending[kept++] = r;
            continue;
        }
        last_mib += add_finished(observed, (double)r.bytes / MIB, ago, (r.end - r.start) / step);
        observed->last_end = observed->has_any ? larger(observed->last_end, r.end) : r.end;
        observed->has_any = true;
        first_start = smaller(first_start, r.start);
        if (job->habit) {
            int64_t end = step_from(r.end, step) - origin;
            int64_t first = step_holding(r.start, step) - origin;
            activity_add(&job->activity, first < end ? first : end - 1, end,
                         (double)r.bytes / MIB / step);
        }
    }
    if (job->habit)
        activity_advance(&job->activity, job_set->step - origin);
    if (kept < job->pending_count)
        add_to_rate(&observed->rate, observed->mib - mib_before, in_steps(first_start, step),
                    in_steps(observed->last_end, step), step);
    for (size_t s = 0; s < DECAYS && kept < job->pending_count; s++)
        observed->durations[s] = exp(observed->log_durations[s] / observed->weights[s]);
    job->pending_count = kept;
    observed->last_mib_s = last_mib > 0 ? last_mib / step : observed->last_mib_s;
}

/* Silence means something only if the job's requests would be reported. */
void job_activity(double *chance, double *share, const struct job_set *job_set,
                  const struct running_job *job)
{
    if (!job->habit) {
        *chance = *share = 1;
    } else if (job_set->has_all_requests || job->observed.has_any) {
        *chance = activity_chance(&job->activity);
        *share = activity_share(&job->activity);
    } else {
        *chance = habit_chance(job->habit, (int64_t)floor(job->age));
        *share = job->habit->prior.moving_share;
    }
}

static double rivalry_of(const struct running_job *job, const struct job_set *job_set)
{
    if (!job->habit || job->habit->prior.moving_share >= BUSY_SHARE)
        return job->presence;
    double chance, share;
    job_activity(&chance, &share, job_set, job);
    return job->presence * chance;
}

static bool has_ended_by(const struct running_job *job, const struct job_set *job_set, int64_t step)
{
    return in_steps(job->end, job_set->scale.step) <= (double)step;
}

scast_status job_set_advance(struct job_set *job_set, int64_t step, scast_error *err)
{
    if (job_set->names.count > 2 * job_set->live_count + REMOVED_NAMES_KEPT)
        drop_removed_names(job_set);
    double elapsed = job_set->step == INT64_MIN ? 1 : (double)(step - job_set->step);
    size_t kept = 0;
    job_set->step = step;
    job_set->active = 0;
    struct covariation missed = {0};
    for (size_t i = 0; i < job_set->live_count; i++) {
        uint32_t number = job_set->live[i];
        struct running_job *job = &job_set->jobs[number];
        if (has_ended_by(job, job_set, step)) {
            covariation_add(&missed, smaller((double)step - job->end / job_set->scale.step, 1), 0);
            remove_job(job);
            continue;
        }
        job->age = (double)step - in_steps(job->start, job_set->scale.step);
        job_set->live[kept++] = number;
        if (job->age <= -1)
            continue;
        job_set->live[kept - 1] = job_set->live[job_set->active];
        job_set->live[job_set->active++] = number;
        job_observe(job, job_set, elapsed);
        job->rivalry = rivalry_of(job, job_set);
    }
    job_set->live_count = kept;
    job_set->since_ends = missed.mean_x;
    return contention_expect(job_set, err);
}

void job_set_rescale(struct job_set *job_set, double factor)
{
    for (size_t i = 0; i < job_set->active; i++) {
        struct expectation *expected = job_set_at(job_set, i)->expected;
        for (struct expectation *e = expected; e < expected + PLACEMENT_MODELS; e++) {
            e->work += e->recent[DECAYS - 1] * (factor - 1);
            for (size_t s = 0; s < DECAYS; s++)
                e->recent[s] *= factor;
        }
    }
}

int64_t job_set_next_step(const struct job_set *job_set)
{
    int64_t next = INT64_MAX;
    for (size_t i = 0; i < job_set->live_count; i++) {
        const struct running_job *job = job_set_at(job_set, i);
        int64_t first = step_holding(job->start, job_set->scale.step);
        first = first > job_set->step ? first : job_set->step + 1;
        if (first < next && !has_ended_by(job, job_set, first))
            next = first;
    }
    return next;
}
