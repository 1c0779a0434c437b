/* Runs from before the file system last changed. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/stats.h"
#include "screen/change.h"

/* Even a quiet file system differs by some percent from one day to the next. */
static const double LEAST_SPREAD = 0.04;

enum { HOUR = 3600, DAY = 24 * HOUR };

/* Each level of the search can double the changes that are found. */
enum { SEARCH_DEPTH = 4 };

struct history {
    struct screening *s;
    const struct cells *cells;
    struct sessions sessions;
    double *gains;      /* room for a number for each session, and one more */
    bool *is_rescaled;  /* of each run */
    size_t last_change; /* the first session after it; 0 if none was found */
    double last_level;
};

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
static scast_status find_sessions(struct sessions *out, struct keyset *keys, struct arena *arena,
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

/* By the middle one of the steps between sessions, which a few lasting changes do not move. A
 * single step may be the change itself. */
static scast_status find_spread(struct history *h, struct arena *arena, scast_error *err)
{
    struct log_sums *steps = ARENA_NEW(arena, struct log_sums, h->sessions.count);
    TRY_MEMORY(steps, err);
    const uint32_t *of_run = h->sessions.of_run;
    const struct run *runs = h->s->runs->runs;
    for (const struct cell *cell = h->cells->list; cell < h->cells->list + h->cells->count; cell++)
        for (const uint32_t *run = cell->runs + 1; run < cell->runs + cell->size; run++)
            if (of_run[*run] != of_run[run[-1]] && of_run[*run] != NO_SESSION) {
                steps[of_run[*run]].count++;
                steps[of_run[*run]].sum += log(runs[*run].mib_s / runs[run[-1]].mib_s);
            }
    size_t count = 0;
    for (size_t i = 0; i < h->sessions.count; i++)
        if (steps[i].count > 0)
            h->gains[count++] = fabs(steps[i].sum / steps[i].count);
    sort_doubles(h->gains, count);
    /* The median distance between two normal draws is about their standard deviation. */
    h->sessions.spread = larger(count > 2 ? h->gains[(count - 1) / 2] : 0, LEAST_SPREAD);
    return SCAST_OK;
}

static int compare_sessions(const void *left, const void *right, void *of_run)
{
    uint32_t a = ((const uint32_t *)of_run)[*(const uint32_t *)left];
    uint32_t b = ((const uint32_t *)of_run)[*(const uint32_t *)right];
    return (a > b) - (a < b);
}

/* For each split, adds the squares that a level for each side explains in one cell. `gains` holds
 * the steps from one split to the next. */
static void add_gains(struct history *h, const struct cell *cell, struct spans spans)
{
    const struct run *runs = h->s->runs->runs;
    struct log_sums all = {0};
    for (size_t i = 0; i < cell->size; i++)
        if (side_of(h->s, &h->sessions, spans, cell->runs[i]) >= 0) {
            all.count++;
            all.sum += log(runs[cell->runs[i]].mib_s);
        }
    struct log_sums before = {0};
    size_t previous = 0;
    for (size_t i = 0; i < cell->size; i++) {
        if (side_of(h->s, &h->sessions, spans, cell->runs[i]) < 0)
            continue;
        size_t session = h->sessions.of_run[cell->runs[i]];
        if (before.count > 0 && session > previous) {
            double after = all.count - before.count;
            double step = (all.sum - before.sum) / after - before.sum / before.count;
            double gain = step * step * before.count * after / all.count;
            h->gains[previous + 1] += gain;
            h->gains[session + 1] -= gain;
        }
        before.count++;
        before.sum += log(runs[cell->runs[i]].mib_s);
        previous = session;
    }
}

/* Of splits that are as good, it takes the one at the longest pause. */
static size_t best_split(struct history *h, struct spans spans)
{
    for (size_t i = spans.begin; i <= spans.end; i++)
        h->gains[i] = 0;
    for (size_t c = 0; c < h->cells->count; c++)
        add_gains(h, &h->cells->list[c], spans);
    const struct session *list = h->sessions.list;
    size_t best = spans.begin + 1;
    for (size_t i = best + 1; i < spans.end; i++) {
        h->gains[i] += h->gains[i - 1];
        double more = h->gains[i] - h->gains[best];
        bool is_longer = list[i].first - list[i - 1].last > list[best].first - list[best - 1].last;
        if (fabs(more) > 1e-9 * h->gains[best] ? more > 0 : is_longer)
            best = i;
    }
    return best;
}

/* An old run stays only where nothing newer replaces it, and only if the change left the shapes of
 * curves alone. It is then brought to the new level. */
static void replace_old_runs(struct history *h, const struct change *change, struct spans spans)
{
    for (size_t p = 0; p < h->cells->pattern_count; p++) {
        double ratio = exp(change_level_of(change, h->cells, p));
        for (size_t c = h->cells->starts[p]; c < h->cells->starts[p + 1]; c++) {
            const struct cell *cell = &h->cells->list[c];
            for (const uint32_t *run = cell->runs; run < cell->runs + cell->size; run++) {
                if (side_of(h->s, &h->sessions, spans, *run) != 0)
                    continue;
                h->is_rescaled[*run] = change->keeps_shapes && change->sides[c][1].count == 0;
                if (h->is_rescaled[*run])
                    h->s->runs->runs[*run].mib_s *= ratio;
                else
                    h->s->records[*run].flaw = FLAW_OUTDATED;
            }
        }
    }
    if (spans.split > h->last_change) {
        h->last_change = spans.split;
        h->last_level = change->level;
    }
}

static scast_status judge_split(struct history *h, struct spans spans, scast_error *err)
{
    struct arena arena = {0};
    struct change change;
    scast_status status = change_judge(&change, &arena, h->s, h->cells, &h->sessions, spans, err);
    if (status == SCAST_OK && change.is_real)
        replace_old_runs(h, &change, spans);
    arena_free(&arena);
    return status;
}

/* Brings the sessions from `begin` up to `end` to the state of the last. Each side is settled
 * before the two are compared, so that runs from before a passing trouble are kept. */
/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it. */
static scast_status settle(struct history *h, size_t begin, size_t end, size_t depth,
                           scast_error *err)
{
    if (end - begin < 2 || depth == 0)
        return SCAST_OK;
    struct spans spans = {begin, begin, end};
    spans.split = best_split(h, spans);
    TRY(settle(h, begin, spans.split, depth - 1, err));
    TRY(settle(h, spans.split, end, depth - 1, err));
    return judge_split(h, spans, err);
}

static void tell_change(const struct history *h)
{
    struct screening *s = h->s;
    struct phrase when = time_shown(h->sessions.list[h->last_change].first);
    const struct run_record *first = NULL;
    for (size_t i = 0; i < s->runs->run_count; i++)
        if (h->is_rescaled[i] && s->records[i].flaw == NO_FLAW && s->runs->rescaled_runs++ == 0)
            first = &s->records[i];
    s->causes[FLAW_OUTDATED] =
        phrase_of("measured before the file system changed. Since %.10s the same patterns and "
                  "layouts run at %.2f times the speed on average, and %s",
                  when.text, exp(h->last_level),
                  first ? "newer runs replace these" : "only the present state counts");
    if (first)
        note(s->notes, NOTE_WARNING,
             "%zu runs from before %.10s were not measured again (first in %s, line %u). The "
             "change left the shapes of curves alone, so they count, scaled to the present speed",
             s->runs->rescaled_runs, when.text, s->parts[first->part], first->line);
}

scast_status find_outdated_runs(struct screening *s, const struct cells *cells, struct arena *arena,
                                scast_error *err)
{
    struct history h = {.s = s, .cells = cells};
    struct keyset hours = {.key_size = sizeof(double)};
    scast_status status = find_sessions(&h.sessions, &hours, arena, s, err);
    keyset_free(&hours);
    if (status != SCAST_OK || h.sessions.count < 2)
        return status;
    h.gains = ARENA_NEW(arena, double, h.sessions.count + 1);
    h.is_rescaled = ARENA_NEW(arena, bool, s->runs->run_count);
    TRY_MEMORY(!arena->failed, err);
    for (const struct cell *cell = cells->list; cell < cells->list + cells->count; cell++)
        qsort_r(cell->runs, cell->size, sizeof *cell->runs, compare_sessions, h.sessions.of_run);
    TRY(find_spread(&h, arena, err));
    TRY(settle(&h, 0, h.sessions.count, SEARCH_DEPTH, err));
    if (h.last_change > 0)
        tell_change(&h);
    return SCAST_OK;
}
