#include "campaign/replay.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/units.h"

/* The recorded runs, in the order of the cells. */
struct deck {
    const struct run **runs;
    size_t *first, *left; /* for each cell */
    struct random random;
};

/* By value too, so that the order of the table's rows changes nothing. */
static int compare_runs(const void *left, const void *right, void *places)
{
    const struct run *a = *(const struct run *const *)left;
    const struct run *b = *(const struct run *const *)right;
    const size_t *place = places;
    if (a->pattern != b->pattern)
        return place[a->pattern] < place[b->pattern] ? -1 : 1;
    int by_layout = striping_compare(&a->striping, &b->striping);
    return by_layout ? by_layout : (a->mib_s > b->mib_s) - (a->mib_s < b->mib_s);
}

/* `space` gets the curves without their results. */
static scast_status prepare(struct deck *deck, struct curve_set *space, struct arena *arena,
                            const struct measurements *recording, const struct curve_set *curves,
                            scast_error *err)
{
    size_t cells = 0;
    for (size_t i = 0; i < curves->count; i++)
        cells += curves->curves[i].length;
    *space = (struct curve_set){curves->platform, ARENA_NEW(arena, struct curve, curves->count),
                                curves->count};
    struct curve_point *points = ARENA_NEW(arena, struct curve_point, cells);
    size_t *places = ARENA_NEW(arena, size_t, recording->patterns.count);
    deck->runs = ARENA_NEW(arena, const struct run *, recording->run_count);
    deck->first = ARENA_NEW(arena, size_t, cells);
    deck->left = ARENA_NEW(arena, size_t, cells);
    if (arena->failed)
        return FAIL_MEMORY(err);
    for (size_t i = 0, cell = 0, start = 0; i < curves->count; i++) {
        const struct curve *curve = &curves->curves[i];
        space->curves[i] = (struct curve){curve->pattern, points + cell, curve->length};
        for (size_t j = 0; j < curve->length; j++, cell++) {
            points[cell].striping = curve->points[j].striping;
            deck->first[cell] = start;
            start += deck->left[cell] = curve->points[j].runs;
        }
    }
    for (size_t i = 0; i < recording->patterns.count; i++)
        places[i] = (size_t)(curves_find(curves->curves, curves->count,
                                         measurements_pattern(recording, i)) -
                             curves->curves);
    for (size_t i = 0; i < recording->run_count; i++)
        deck->runs[i] = &recording->runs[i];
    qsort_r(deck->runs, recording->run_count, sizeof(const struct run *), compare_runs, places);
    return SCAST_OK;
}

static const struct run *draw(struct deck *deck, size_t cell)
{
    const struct run **runs = deck->runs + deck->first[cell];
    size_t at = random_below(&deck->random, deck->left[cell]);
    const struct run *run = runs[at];
    runs[at] = runs[--deck->left[cell]];
    return run;
}

/* A run's size is known beforehand. Its time is not, so one that would overrun is cut off, and
 * lost. */
static scast_status play(struct replay *out, struct planner *planner, struct deck *deck,
                         struct budget budget, scast_error *err)
{
    bool is_timed = planner->space->platform->runtime_only;
    out->stopped_by = "table";
    while ((double)out->count < budget.runs) {
        struct plan_cell *cell;
        double start = clock_steady();
        TRY(planner_next(&cell, planner, err));
        out->longest_choice = larger(out->longest_choice, clock_steady() - start);
        if (!cell)
            return SCAST_OK;
        double bytes = cell->curve->pattern.value[FEATURE_TOTALDATA];
        if (out->bytes + bytes > budget.bytes) {
            out->stopped_by = "bytes";
            planner_close_from(planner, bytes);
            continue;
        }
        size_t number = (size_t)(cell - planner->cells);
        const struct run *run = draw(deck, number);
        double seconds = REPLAYED_LAUNCH_SECONDS + (is_timed ? 1 : bytes / MIB) / run->mib_s;
        if (out->seconds + seconds > budget.seconds) {
            out->stopped_by = "time";
            return SCAST_OK;
        }
        out->runs[out->count++] = run;
        out->seconds += seconds;
        out->bytes += bytes;
        cell->is_closed |= deck->left[number] == 0;
        TRY(planner_record(planner, cell, run->mib_s, err));
    }
    out->stopped_by = "runs";
    return SCAST_OK;
}

scast_status replay_campaign(struct replay *out, struct arena *arena,
                             const struct measurements *recording, const struct curve_set *curves,
                             struct plan_options options, struct budget budget, scast_error *err)
{
    bool needs_sizes =
        isfinite(budget.bytes) || (isfinite(budget.seconds) && !curves->platform->runtime_only);
    for (size_t i = 0; i < curves->count && needs_sizes; i++)
        if (!is_known(curves->curves[i].pattern.value[FEATURE_TOTALDATA]))
            return FAIL(err, SCAST_EINPUT,
                        "without totaldata the time and bytes of a run are not known; give it with "
                        "--set totaldata=SIZE, or use --max-runs alone");
    options.launch_seconds = isfinite(budget.seconds) ? REPLAYED_LAUNCH_SECONDS : HUGE_VAL;
    struct deck deck = {.random = random_stream(options.seed, 1)};
    struct curve_set space;
    *out = (struct replay){ARENA_NEW(arena, const struct run *, recording->run_count)};
    TRY(prepare(&deck, &space, arena, recording, curves, err));
    struct planner planner;
    scast_status status = planner_start(&planner, &space, options, err);
    if (status == SCAST_OK)
        status = play(out, &planner, &deck, budget, err);
    planner_free(&planner);
    return status;
}
