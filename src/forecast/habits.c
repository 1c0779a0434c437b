#include "forecast/habits.h"

#include <stdlib.h>
#include <string.h>

/* How many runs the overall share of moving steps is worth against those that reached a step. The
 * first holds unless another forecasts the runs better from each other. */
static const double SHARE_WEIGHTS[] = {1, 0.1, 4, 16, 1e6};

/* Neighbours in the sorted jobs. */
struct habit_runs {
    size_t first, count;
};

struct habit_learner {
    const struct samples *samples;
    struct arena *arena;
    uint32_t *jobs; /* those with samples */
    bool *has_end;  /* for each point: a request ended in it */
    struct activity_tally tally;
    double runs[MAX_HABIT_STEPS], moving[MAX_HABIT_STEPS];
};

/* The number of the job's whole steps that may be learned from, up to the first that is withheld.
 */
static size_t steps_of(const struct samples *samples, size_t job, size_t *first)
{
    const struct job_span *span = &samples->timeline.spans[job];
    *first = span->first_point + (size_t)(span->first_whole - span->first);
    size_t end = *first;
    bool has_sample = false;
    for (; end < span->end_point &&
           (samples->use[end] == POINT_SAMPLE || samples->use[end] == POINT_COARSE);
         end++)
        has_sample |= samples->use[end] == POINT_SAMPLE;
    return has_sample ? end - *first : 0;
}

/* The Brier score of forecasting each run from the others. */
static double error_of(const struct habit_learner *l, size_t steps, double share, double weight)
{
    double error = 0;
    for (size_t k = 0; k < steps; k++) {
        double others = l->runs[k] - 1 + weight;
        double moving = l->moving[k];
        if (l->runs[k] > 1)
            error += moving * pow(1 - (moving - 1 + weight * share) / others, 2) +
                     (l->runs[k] - moving) * pow((moving + weight * share) / others, 2);
    }
    return error;
}

static void learn_habit(struct habit *out, struct habit_learner *l, struct habit_runs runs,
                        const struct activity_prior *wider)
{
    l->tally = (struct activity_tally){0};
    memset(l->runs, 0, sizeof l->runs);
    memset(l->moving, 0, sizeof l->moving);
    for (size_t i = runs.first; i < runs.first + runs.count; i++) {
        size_t first;
        size_t steps = steps_of(l->samples, l->jobs[i], &first);
        activity_tally_add(&l->tally, l->samples->mib_s + first, l->has_end + first, steps);
        steps = size_min(steps, MAX_HABIT_STEPS);
        out->steps = size_max(out->steps, steps);
        for (size_t k = 0; k < steps; k++) {
            l->runs[k]++;
            l->moving[k] += l->samples->mib_s[first + k] > 0;
        }
    }
    activity_prior_of(&out->prior, &l->tally, wider);
    double share = out->prior.moving_share;
    double weight = SHARE_WEIGHTS[0];
    for (size_t i = 1; i < COUNT_OF(SHARE_WEIGHTS); i++)
        if (error_of(l, out->steps, share, SHARE_WEIGHTS[i]) <
            error_of(l, out->steps, share, weight))
            weight = SHARE_WEIGHTS[i];
    out->chances = ARENA_NEW(l->arena, float, out->steps);
    for (size_t k = 0; k < out->steps && out->chances; k++)
        out->chances[k] = (float)((l->moving[k] + weight * share) / (l->runs[k] + weight));
}

static int compare_kinds(const struct io_job *a, const struct io_job *b)
{
    int order = strcmp(a->application, b->application);
    double more = a->setting[JOB_OPERATION] - b->setting[JOB_OPERATION];
    return order ? order : (more > 0) - (more < 0);
}

static int by_application(const void *left, const void *right, void *jobs)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    const struct traced_job *list = jobs;
    int order = compare_kinds(&list[a].io, &list[b].io);
    return order ? order : (a > b) - (a < b);
}

static int most_runs_first(const void *left, const void *right)
{
    const struct habit_runs *a = left;
    const struct habit_runs *b = right;
    return a->count != b->count ? (a->count < b->count ? 1 : -1)
                                : (a->first > b->first) - (a->first < b->first);
}

/* Returns the number of applications. */
static size_t group_runs(struct habit_runs *out, struct habit_learner *l, size_t jobs)
{
    struct traced_job *list = l->samples->timeline.trace->jobs;
    qsort_r(l->jobs, jobs, sizeof *l->jobs, by_application, list);
    size_t count = 0;
    for (size_t i = 0; i < jobs; i++) {
        const struct io_job *io = &list[l->jobs[i]].io;
        if (!*io->application)
            continue;
        if (i == 0 || compare_kinds(io, &list[l->jobs[i - 1]].io) != 0)
            out[count++].first = i;
        out[count - 1].count++;
    }
    qsort(out, count, sizeof *out, most_runs_first);
    return count;
}

static bool learn_all(struct habits *out, struct habit_learner *l, struct arena *scratch)
{
    const struct timeline *t = &l->samples->timeline;
    const struct trace *trace = t->trace;
    struct habit_runs *groups = ARENA_NEW(scratch, struct habit_runs, trace->job_count);
    l->jobs = ARENA_NEW(scratch, uint32_t, trace->job_count);
    l->has_end = ARENA_NEW(scratch, bool, t->point_count + 1);
    if (scratch->failed)
        return false;
    for (size_t i = 0; i < trace->request_count; i++) {
        const struct request *r = &trace->requests[i];
        size_t point = timeline_point(t, r->job, step_from(r->end, t->step) - 1);
        l->has_end[size_min(point, t->point_count)] |= r->bytes > 0;
    }
    size_t jobs = 0;
    for (size_t job = 0; job < trace->job_count; job++)
        if (steps_of(l->samples, job, &(size_t){0}) > 0)
            l->jobs[jobs++] = (uint32_t)job;
    if (jobs == 0)
        return true;
    size_t count = size_min(1 + group_runs(groups, l, jobs), MAX_HABITS);
    struct habit *list = ARENA_NEW(l->arena, struct habit, count);
    if (!list)
        return false;
    learn_habit(list, l, (struct habit_runs){0, jobs}, NULL);
    for (size_t i = 1; i < count; i++) {
        const struct io_job *io = &trace->jobs[l->jobs[groups[i - 1].first]].io;
        text_copy(list[i].application, NAME_SIZE, io->application);
        list[i].operation = io->setting[JOB_OPERATION];
        learn_habit(&list[i], l, groups[i - 1], &list->prior);
    }
    *out = (struct habits){count, list};
    return !l->arena->failed;
}

scast_status habits_learn(struct habits *out, struct arena *arena, const struct samples *samples,
                          scast_error *err)
{
    *out = (struct habits){0};
    if (samples->sampling == SAMPLING_PAPER) /* its samples are moments, with gaps between them */
        return SCAST_OK;
    struct arena scratch = {0};
    struct habit_learner *learner = ARENA_NEW(&scratch, struct habit_learner, 1);
    if (learner) {
        learner->samples = samples;
        learner->arena = arena;
    }
    bool has_memory = learner && learn_all(out, learner, &scratch);
    arena_free(&scratch);
    return has_memory ? SCAST_OK : FAIL_MEMORY(err);
}

const struct habit *habit_of(const struct habits *habits, const struct io_job *job)
{
    if (!habits || habits->count == 0)
        return NULL;
    const struct habit *found = habits->list;
    for (const struct habit *h = found + 1; *job->application && h < habits->list + habits->count;
         h++)
        if (strcmp(h->application, job->application) == 0 &&
            (found == habits->list || h->operation == job->setting[JOB_OPERATION]))
            found = h;
    return found;
}

double habit_chance(const struct habit *habit, int64_t step)
{
    return step >= 0 && (size_t)step < habit->steps ? (double)habit->chances[step]
                                                    : habit->prior.moving_share;
}

void habits_codec(struct codec *codec, struct habits *habits)
{
    codec_size(codec, &habits->count, MAX_HABITS);
    codec_items(codec, &habits->list, habits->count, sizeof *habits->list);
    for (size_t i = 0; i < habits->count && codec_ok(codec); i++) {
        struct habit *habit = &habits->list[i];
        codec_text(codec, habit->application, sizeof habit->application);
        codec_double(codec, &habit->operation);
        activity_prior_codec(codec, &habit->prior);
        codec_size(codec, &habit->steps, MAX_HABIT_STEPS);
        codec_floats(codec, &habit->chances, habit->steps);
        for (size_t k = 0; k < habit->steps && codec_ok(codec); k++)
            codec_require(codec, habit->chances[k] >= 0 && habit->chances[k] <= 1);
    }
}
