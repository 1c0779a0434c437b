/* An outlook from the monitor's polls. */
#include <stdlib.h>
#include <string.h>

#include "base/keyset.h"
#include "forecast/outlook.h"
#include "monitor/job_index.h"

/* A job's files move, so its bytes on a target count less with each step. */
static const double WEIGHT_KEPT = 1 - 1.0 / OUTLOOK_AHEAD;

/* Less than this in a step is no data. */
static const float NO_MIB_S = 1e-3F;

/* A source also names targets that hold no files, so the file system's own list comes first. */
bool *targets_in_use(struct arena *arena, const struct load *load)
{
    bool *is_used = ARENA_NEW(arena, bool, load->target_count);
    bool has_list = false;
    bool has_indexes = false;
    for (size_t t = 0; t < load->target_count; t++) {
        has_list |= load->targets[t].is_listed;
        has_indexes |= load->targets[t].index != NO_TARGET;
    }
    for (size_t t = 0; is_used && t < load->target_count; t++) {
        const struct target_load *target = &load->targets[t];
        is_used[t] = target->health < HEALTH_FULL && target->is_listed == has_list &&
                     (target->index != NO_TARGET) == has_indexes;
    }
    return is_used;
}

/* A BeeGFS server has only a name. Its number lies above every index. */
static uint32_t number_of(const struct target_load *target)
{
    return target->index != NO_TARGET
               ? target->index
               : (uint32_t)hash_bytes(target->name, strlen(target->name)) | 1U << 31;
}

struct candidate {
    const char *job;
    int64_t user;
    const struct outlook_series *former; /* or NULL */
    size_t first_entry;                  /* in the load; or NO_ENTRY */
    double mib_s, sum;                   /* now, and over all its past */
};

struct extension {
    struct outlook *out;
    const struct outlook *former;
    const struct load *load;
    struct arena *arena, scratch;
    size_t steps; /* that the poll covers */
    struct job_index jobs;
    size_t *places; /* in the result, of the load's targets; or SIZE_MAX */
    double *rest;   /* MiB/s on each of the result's targets that no job explains */
};

static bool take_targets(struct extension *e)
{
    const struct load *load = e->load;
    struct outlook *out = e->out;
    const bool *is_used = targets_in_use(&e->scratch, load);
    out->targets = ARENA_NEW(e->arena, uint32_t, load->target_count);
    e->places = ARENA_NEW(&e->scratch, size_t, load->target_count);
    e->rest = ARENA_NEW(&e->scratch, double, load->target_count);
    if (!is_used || !out->targets || !e->places || !e->rest)
        return false;
    for (size_t t = 0; t < load->target_count; t++)
        if (is_used[t])
            out->targets[out->target_count++] = number_of(&load->targets[t]);
    outlook_order_targets(out);
    for (size_t t = 0; t < load->target_count; t++) {
        e->places[t] = is_used[t] ? outlook_place(out, number_of(&load->targets[t])) : SIZE_MAX;
        if (!is_used[t])
            continue;
        e->rest[e->places[t]] += both_operations(load->targets[t].mib_s);
        out->target_mib_s = fmax(out->target_mib_s, load->targets[t].peak_mib_s);
    }
    return true;
}

/* Adds the series unless all of its past is idle. `unseen` idle steps begin a new one. */
static struct outlook_series *add_series(struct extension *e, const struct outlook_series *former,
                                         size_t unseen, double mib_s)
{
    size_t kept = size_min(former ? former->length : unseen, OUTLOOK_PAST - e->steps);
    float *past = ARENA_NEW(e->arena, float, kept + e->steps);
    if (!past)
        return NULL;
    if (former)
        memcpy(past, former->past + former->length - kept, kept * sizeof *past);
    bool has_data = false;
    for (size_t k = 0; k < kept + e->steps; k++) {
        past[k] = k < kept ? past[k] : (float)mib_s;
        has_data |= past[k] > NO_MIB_S;
    }
    if (!has_data)
        return NULL;
    struct outlook_series *series = &e->out->series[e->out->series_count++];
    *series = (struct outlook_series){.user = NO_USER, .length = kept + e->steps, .past = past};
    return series;
}

static void add_job(struct extension *e, const struct candidate *c)
{
    struct outlook_series *series = add_series(e, c->former, 0, c->mib_s);
    if (!series)
        return;
    series->job = arena_text(e->arena, c->job);
    series->user = c->user;
    series->weights = ARENA_NEW(e->arena, float, e->out->target_count);
    if (!series->weights)
        return;
    double kept = pow(WEIGHT_KEPT, (double)e->steps);
    for (size_t t = 0; c->former && t < e->former->target_count; t++) {
        double weight = kept * c->former->weights[t];
        size_t place = weight > NO_MIB_S ? outlook_place(e->out, e->former->targets[t]) : SIZE_MAX;
        if (place != SIZE_MAX)
            series->weights[place] = (float)weight;
    }
    for (size_t j = c->first_entry; j != NO_ENTRY; j = e->jobs.next[j]) {
        const struct job_load *entry = &e->load->jobs[j];
        if (entry->target == NO_TARGET || e->places[entry->target] == SIZE_MAX)
            continue;
        series->weights[e->places[entry->target]] += (float)both_operations(entry->mib_s);
        e->rest[e->places[entry->target]] -= both_operations(entry->mib_s);
    }
}

static int most_data_first(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    return a->sum != b->sum ? (a->sum < b->sum) - (a->sum > b->sum) : strcmp(a->job, b->job);
}

static bool take_jobs(struct extension *e)
{
    const struct load *load = e->load;
    struct candidate *all =
        ARENA_NEW(&e->scratch, struct candidate, e->former->series_count + load->job_count);
    bool *is_taken = ARENA_NEW(&e->scratch, bool, load->job_count);
    if (!all || !is_taken || !job_index_build(&e->jobs, &e->scratch, load))
        return false;
    size_t count = 0;
    for (size_t i = 0; i < e->former->series_count; i++) {
        const struct outlook_series *s = &e->former->series[i];
        if (!s->job)
            continue;
        struct candidate *c = &all[count++];
        *c = (struct candidate){s->job, s->user, s, job_index_first(&e->jobs, s->job), 0, 0};
        for (size_t k = 0; k < s->length; k++)
            c->sum += s->past[k];
        if (c->first_entry != NO_ENTRY)
            is_taken[c->first_entry] = true;
    }
    for (size_t j = 0; j < load->job_count; j++)
        if (!is_taken[j] && job_index_first(&e->jobs, load->jobs[j].job_id) == j)
            all[count++] =
                (struct candidate){load->jobs[j].job_id, load->jobs[j].user, NULL, j, 0, 0};
    for (struct candidate *c = all; c < all + count; c++) {
        for (size_t j = c->first_entry; j != NO_ENTRY; j = e->jobs.next[j]) {
            uint32_t target = load->jobs[j].target;
            /* An id that several users share is nobody's to single out. */
            c->user = load->jobs[j].user == c->user ? c->user : NO_USER;
            if (target == NO_TARGET || e->places[target] != SIZE_MAX)
                c->mib_s += both_operations(load->jobs[j].mib_s);
        }
        c->sum += c->mib_s * (double)e->steps;
    }
    qsort(all, count, sizeof *all, most_data_first);
    for (size_t i = 0; i < size_min(count, MAX_OUTLOOK_JOBS); i++)
        add_job(e, &all[i]);
    return true;
}

static bool take_rests(struct extension *e)
{
    size_t *formers = ARENA_NEW(&e->scratch, size_t, e->out->target_count); /* each plus one */
    if (!formers)
        return false;
    for (size_t i = 0; i < e->former->series_count; i++) {
        const struct outlook_series *s = &e->former->series[i];
        size_t place = s->job ? SIZE_MAX : outlook_place(e->out, e->former->targets[s->place]);
        if (place != SIZE_MAX)
            formers[place] = i + 1;
    }
    for (uint32_t t = 0; t < e->out->target_count; t++) {
        struct outlook_series *series =
            add_series(e, formers[t] ? &e->former->series[formers[t] - 1] : NULL, e->former->length,
                       larger(e->rest[t], 0));
        if (series)
            series->place = t;
    }
    return true;
}

scast_status outlook_extend(struct outlook *out, struct arena *arena, const struct outlook *former,
                            const struct load *load, double interval, scast_error *err)
{
    static const struct outlook NONE = {0};
    double gap = load->time - former->time;
    if (former->step < interval / 2 || former->step > 2 * interval || gap < 0 ||
        gap > former->step * OUTLOOK_PAST)
        former = &NONE;
    /* Polls drift, so the step follows their real pace. One that comes early adds no step. */
    double steps = former->length ? round(gap / former->step) : 1;
    double length = smaller((double)former->length + steps, OUTLOOK_PAST);
    *out = (struct outlook){
        .time = steps > 0 ? load->time : former->time,
        .step = !former->length ? interval
                : steps > 0     ? former->step + (gap - steps * former->step) / length
                                : former->step,
        .stale_after = load->stale_after,
        .length = (size_t)length,
        .series = ARENA_NEW(arena, struct outlook_series, MAX_OUTLOOK_JOBS + load->target_count)};
    struct extension e = {
        .out = out, .former = former, .load = load, .arena = arena, .steps = (size_t)steps};
    bool has_memory = out->series && take_targets(&e) && take_jobs(&e) && take_rests(&e);
    arena_free(&e.scratch);
    return has_memory && !arena->failed ? SCAST_OK : FAIL_MEMORY(err);
}
