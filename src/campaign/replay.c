#include "campaign/replay.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/units.h"

/* The recorded runs, in the order of the cells. */
struct run_pool {
    const struct run **runs;
    size_t *first, *left; /* for each cell: where its runs start, and how many are not yet drawn */
    struct random random;
};

/* Sorts by cell and then by bandwidth, so that the order of the table's rows changes nothing. */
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
static scast_status prepare(struct run_pool *pool, struct curve_set *space, struct arena *arena,
                            const struct measurements *recording, const struct curve_set *curves,
                            scast_error *err)
{
    size_t cells = 0;
    for (size_t i = 0; i < curves->count; i++)
        cells += curves->curves[i].length;
    *space = (struct curve_set){.platform = curves->platform,
                                .curves = ARENA_NEW(arena, struct curve, curves->count),
                                .count = curves->count};
    struct curve_point *points = ARENA_NEW(arena, struct curve_point, cells);
    size_t *places = ARENA_NEW(arena, size_t, recording->patterns.count);
    pool->runs = ARENA_NEW(arena, const struct run *, recording->run_count);
    pool->first = ARENA_NEW(arena, size_t, cells);
    pool->left = ARENA_NEW(arena, size_t, cells);
    TRY_MEMORY(!arena->failed, err);
    for (size_t i = 0, cell = 0, start = 0; i < curves->count; i++) {
        const struct curve *curve = &curves->curves[i];
        space->curves[i] = (struct curve){
            .pattern = curve->pattern, .points = points + cell, .length = curve->length};
        for (size_t j = 0; j < curve->length; j++, cell++) {
            points[cell].striping = curve->points[j].striping;
            pool->first[cell] = start;
            start += pool->left[cell] = curve->points[j].runs;
        }
    }
    for (size_t i = 0; i < recording->patterns.count; i++)
        places[i] = (size_t)(curves_find(curves->curves, curves->count,
                                         measurements_pattern(recording, i)) -
                             curves->curves);
    for (size_t i = 0; i < recording->run_count; i++)
        pool->runs[i] = &recording->runs[i];
    qsort_r(pool->runs, recording->run_count, sizeof(const struct run *), compare_runs, places);
    return SCAST_OK;
}

static const struct run *draw(struct run_pool *pool, size_t cell)
{
    const struct run **runs = pool->runs + pool->first[cell];
    size_t at = random_below(&pool->random, pool->left[cell]);
    const struct run *run = runs[at];
    runs[at] = runs[--pool->left[cell]];
    return run;
}

/* A run's size is known beforehand. Its time is not, so one that would overrun is cut off, and
 * lost. */
static scast_status draw_within_budget(struct replay *out, struct planner *planner,
                                       struct run_pool *pool, struct budget budget,
                                       scast_error *err)
{
    bool is_timed = planner->space->platform->runtime_only;
    out->stop_reason = STOP_ALL_DRAWN;
    while ((double)out->count < budget.runs) {
        struct plan_cell *cell;
        double start = clock_steady();
        TRY(planner_next(&cell, planner, err));
        out->longest_choice = larger(out->longest_choice, clock_steady() - start);
        if (!cell)
            return SCAST_OK;
        double bytes = cell->curve->pattern.value[FEATURE_TOTALDATA];
        if (out->bytes + bytes > budget.bytes) {
            out->stop_reason = STOP_BYTES;
            planner_close_from(planner, bytes);
            continue;
        }
        size_t number = (size_t)(cell - planner->cells);
        const struct run *run = draw(pool, number);
        double seconds = REPLAYED_LAUNCH_SECONDS + (is_timed ? 1 : bytes / MIB) / run->mib_s;
        if (out->seconds + seconds > budget.seconds) {
            out->stop_reason = STOP_TIME;
            return SCAST_OK;
        }
        out->runs[out->count++] = run;
        out->seconds += seconds;
        out->bytes += bytes;
        cell->is_closed |= pool->left[number] == 0;
        TRY(planner_record(planner, cell, run->mib_s, err));
    }
    out->stop_reason = STOP_RUNS;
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
    struct run_pool pool = {.random = random_stream(options.seed, 1)};
    struct curve_set space;
    *out = (struct replay){.runs = ARENA_NEW(arena, const struct run *, recording->run_count)};
    TRY(prepare(&pool, &space, arena, recording, curves, err));
    struct planner planner;
    scast_status status = planner_start(&planner, &space, options, err);
    if (status == SCAST_OK)
        status = draw_within_budget(out, &planner, &pool, budget, err);
    out->patterns = planner.results.patterns.count;
    planner_free(&planner);
    if (status == SCAST_OK && out->count == 0)
        return FAIL(err, SCAST_EINPUT, "%s is too low for a single run",
                    stop_reason_shown(out->stop_reason));
    return status;
}
