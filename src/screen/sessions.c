#include "screen/sessions.h"

#include <stdlib.h>

#include "base/stats.h"

/* Even a quiet file system differs by some percent from one day to the next. */
static const double LEAST_SPREAD = 0.04;

enum { HOUR = 3600, DAY = 24 * HOUR };

struct hour {
    struct session span;
    uint32_t number;
};

static int compare_hours(const void *left, const void *right)
{
    const struct hour *a = left;
    const struct hour *b = right;
    return (a->span.first > b->span.first) - (a->span.first < b->span.first);
}

/* Goes by the hours that have runs, which are few, so that the runs need no sorting. */
static scast_status group_hours(struct sessions *out, struct keyset *keys, struct arena *arena,
                                const struct screening *s, scast_error *err)
{
    size_t count = s->runs->run_count;
    out->of_run = ARENA_NEW(arena, uint32_t, count);
    TRY_MEMORY(out->of_run, err);
    for (size_t i = 0; i < count; i++) {
        double hour = floor(s->records[i].time / HOUR);
        out->of_run[i] = NO_SESSION;
        if (is_known(hour) && s->records[i].flaw == NO_FLAW)
            TRY_MEMORY(keyset_add(keys, &hour, &out->of_run[i]), err);
    }
    struct hour *hours = ARENA_NEW(arena, struct hour, keys->count);
    uint32_t *of_hour = ARENA_NEW(arena, uint32_t, keys->count);
    out->list = ARENA_NEW(arena, struct session, keys->count);
    TRY_MEMORY(!arena->failed, err);
    for (uint32_t h = 0; h < keys->count; h++)
        hours[h] = (struct hour){{HUGE_VAL, -HUGE_VAL}, h};
    for (size_t i = 0; i < count; i++)
        if (out->of_run[i] != NO_SESSION) {
            struct session *span = &hours[out->of_run[i]].span;
            span->first = smaller(span->first, s->records[i].time);
            span->last = larger(span->last, s->records[i].time);
        }
    qsort(hours, keys->count, sizeof *hours, compare_hours);
    for (size_t h = 0; h < keys->count; h++) {
        struct session span = hours[h].span;
        if (h == 0 || span.first - out->list[out->count - 1].last > HOUR ||
            span.first - out->list[out->count - 1].first >= DAY)
            out->list[out->count++] = span;
        out->list[out->count - 1].last = span.last;
        of_hour[hours[h].number] = (uint32_t)out->count - 1;
    }
    for (size_t i = 0; i < count; i++)
        if (out->of_run[i] != NO_SESSION)
            out->of_run[i] = of_hour[out->of_run[i]];
    return SCAST_OK;
}

static int compare_batches(const void *left, const void *right)
{
    const struct batch *a = left;
    const struct batch *b = right;
    return (a->session > b->session) - (a->session < b->session);
}

/* `places` has for each session where its latest batch is, plus one. */
static scast_status sum_batches(struct sessions *out, size_t *places, const struct screening *s,
                                const struct cells *cells, scast_error *err)
{
    size_t count = 0;
    size_t capacity = 0;
    for (size_t c = 0; c < cells->count; c++) {
        const struct cell *cell = &cells->list[c];
        TRY_MEMORY(array_reserve(&out->batches, &capacity, count + size_min(cell->size, out->count),
                                 sizeof *out->batches),
                   err);
        for (const uint32_t *run = cell->runs; run < cell->runs + cell->size; run++) {
            uint32_t session = out->of_run[*run];
            if (session == NO_SESSION)
                continue;
            if (places[session] <= out->starts[c]) {
                out->batches[count++] = (struct batch){.session = session};
                places[session] = count;
            }
            double value = log(s->runs->runs[*run].mib_s);
            log_sums_add(&out->batches[places[session] - 1].logs,
                         (struct log_sums){1, value, value * value});
        }
        qsort(out->batches + out->starts[c], count - out->starts[c], sizeof *out->batches,
              compare_batches);
        out->starts[c + 1] = count;
    }
    return SCAST_OK;
}

/* By the middle one of the steps between sessions, which a few lasting changes do not move. Of one
 * or two steps, any may be a change. */
static scast_status find_spread(struct sessions *out, struct arena *arena, size_t cells,
                                scast_error *err)
{
    struct log_sums *steps = ARENA_NEW(arena, struct log_sums, out->count);
    double *sizes = ARENA_NEW(arena, double, out->count);
    TRY_MEMORY(!arena->failed, err);
    for (size_t c = 0; c < cells; c++)
        for (size_t i = out->starts[c] + 1; i < out->starts[c + 1]; i++) {
            const struct batch *batch = &out->batches[i];
            steps[batch->session].count++;
            steps[batch->session].sum += mean_log(batch->logs) - mean_log(batch[-1].logs);
        }
    size_t count = 0;
    for (size_t i = 0; i < out->count; i++)
        if (steps[i].count > 0)
            sizes[count++] = fabs(mean_log(steps[i]));
    sort_doubles(sizes, count);
    /* The median distance between two normal draws is about their standard deviation. */
    out->spread = larger(count > 2 ? sizes[(count - 1) / 2] : 0, LEAST_SPREAD);
    return SCAST_OK;
}

scast_status sessions_find(struct sessions *out, struct arena *arena, const struct screening *s,
                           const struct cells *cells, scast_error *err)
{
    *out = (struct sessions){0};
    struct keyset hours = {.key_size = sizeof(double)};
    scast_status status = group_hours(out, &hours, arena, s, err);
    keyset_free(&hours);
    if (status != SCAST_OK || out->count < 2)
        return status;
    out->starts = ARENA_NEW(arena, size_t, cells->count + 1);
    size_t *places = ARENA_NEW(arena, size_t, out->count);
    TRY_MEMORY(!arena->failed, err);
    status = sum_batches(out, places, s, cells, err);
    if (out->batches)
        TRY_MEMORY(arena_own(arena, out->batches), err);
    return status == SCAST_OK ? find_spread(out, arena, cells->count, err) : status;
}

static struct batch *batch_from(struct batch_range range, size_t session)
{
    while (range.begin < range.end) {
        struct batch *middle = range.begin + (range.end - range.begin) / 2;
        if (middle->session < session)
            range.begin = middle + 1;
        else
            range.end = middle;
    }
    return range.begin;
}

struct batch_range batches_of(const struct sessions *sessions, size_t cell, size_t begin,
                              size_t end)
{
    struct batch_range all = {sessions->batches + sessions->starts[cell],
                              sessions->batches + sessions->starts[cell + 1]};
    return (struct batch_range){batch_from(all, begin), batch_from(all, end)};
}
