/* Runs from before the file system last changed. */
#include "base/clock.h"
#include "screen/change.h"

/* Each level of the search can double the changes that are found. */
enum { SEARCH_DEPTH = 4 };

struct history {
    struct screening *s;
    const struct cells *cells;
    struct sessions sessions;
    double *gains;      /* room for a number for each session, and one more */
    size_t last_change; /* the first session after it; 0 if none was found */
    double last_level;
};

/* For each split, adds the squares that a level for each side explains in one cell. `gains` holds
 * the steps from one split to the next. */
static void add_gains(double *gains, struct batch_range batches)
{
    struct log_sums all = {0};
    for (const struct batch *batch = batches.begin; batch < batches.end; batch++)
        if (!batch->is_outdated)
            log_sums_add(&all, batch->logs);
    struct log_sums before = {0};
    size_t previous = 0;
    for (const struct batch *batch = batches.begin; batch < batches.end; batch++) {
        if (batch->is_outdated)
            continue;
        if (before.count > 0) {
            double after = all.count - before.count;
            double step = (all.sum - before.sum) / after - mean_log(before);
            double gain = step * step * before.count * after / all.count;
            gains[previous + 1] += gain;
            gains[batch->session + 1] -= gain;
        }
        log_sums_add(&before, batch->logs);
        previous = batch->session;
    }
}

static void shift_batch(struct batch *batch, double shift)
{
    struct log_sums *logs = &batch->logs;
    logs->squares += shift * (2 * logs->sum + shift * logs->count);
    logs->sum += shift * logs->count;
    batch->shift += shift;
    batch->is_shifted = true;
}

/* Of splits that are as good, it takes the one at the longest pause. */
static size_t best_split(struct history *h, struct spans spans)
{
    for (size_t i = spans.begin; i <= spans.end; i++)
        h->gains[i] = 0;
    for (size_t c = 0; c < h->cells->count; c++)
        add_gains(h->gains, batches_of(&h->sessions, c, spans.begin, spans.end));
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
        double shift = change_level_of(change, h->cells, p);
        for (size_t c = h->cells->starts[p]; c < h->cells->starts[p + 1]; c++) {
            struct batch_range old = batches_of(&h->sessions, c, spans.begin, spans.split);
            for (struct batch *batch = old.begin; batch < old.end; batch++)
                if (change->keeps_shapes && change->sides[c][1].count == 0)
                    shift_batch(batch, shift);
                else
                    batch->is_outdated = true;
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
    scast_status status = change_judge(&change, &arena, h->cells, &h->sessions, spans, err);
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

/* Passes what became of the batches on to their runs. Returns the first that was scaled, or NULL.
 */
static const struct run_record *update_runs(const struct history *h)
{
    struct screening *s = h->s;
    const struct run_record *first = NULL;
    for (size_t c = 0; c < h->cells->count; c++) {
        const struct cell *cell = &h->cells->list[c];
        for (const uint32_t *run = cell->runs; run < cell->runs + cell->size; run++) {
            size_t session = h->sessions.of_run[*run];
            if (session >= h->last_change)
                continue;
            const struct batch *batch = batches_of(&h->sessions, c, session, session).begin;
            if (batch->is_outdated) {
                s->records[*run].flaw = FLAW_OUTDATED;
            } else if (batch->is_shifted) {
                s->runs->runs[*run].mib_s *= exp(batch->shift);
                s->runs->rescaled_runs++;
                first = first && first < &s->records[*run] ? first : &s->records[*run];
            }
        }
    }
    return first;
}

static void tell_change(const struct history *h, const struct run_record *first)
{
    struct screening *s = h->s;
    struct phrase when = time_shown(h->sessions.list[h->last_change].first);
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
    TRY(sessions_find(&h.sessions, arena, s, cells, err));
    h.gains = ARENA_NEW(arena, double, h.sessions.count + 1);
    TRY_MEMORY(h.gains, err);
    TRY(settle(&h, 0, h.sessions.count, SEARCH_DEPTH, err));
    if (h.last_change > 0)
        tell_change(&h, update_runs(&h));
    return SCAST_OK;
}
