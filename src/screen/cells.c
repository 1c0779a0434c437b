#include "screen/cells.h"

#include <stdlib.h>

#include "base/stats.h"

/* The median of so many evenly spaced repeats serves for any number of them. */
enum { MEDIAN_SAMPLE = 63 };

static int compare_cells(const void *left, const void *right)
{
    const struct cell *a = left;
    const struct cell *b = right;
    if (a->pattern != b->pattern)
        return a->pattern < b->pattern ? -1 : 1;
    return striping_compare(&a->striping, &b->striping);
}

/* The numbers of the runs, a pattern at a time. `starts` has a zero for each pattern, and one more.
 */
static void order_by_pattern(uint32_t *order, size_t *starts, const struct measurements *runs)
{
    for (size_t i = 0; i < runs->run_count; i++)
        starts[runs->runs[i].pattern + 1]++;
    for (size_t p = 0; p < runs->patterns.count; p++)
        starts[p + 1] += starts[p];
    for (uint32_t i = 0; i < runs->run_count; i++)
        order[starts[runs->runs[i].pattern]++] = i;
}

/* Taking a pattern at a time keeps its cells in the cache, however the rows are shuffled. */
static scast_status group_runs(struct cells *out, struct keyset *keys, struct arena *arena,
                               struct arena *scratch, const struct measurements *runs,
                               scast_error *err)
{
    enum { FETCHED_AHEAD = 16 };
    uint32_t *order = ARENA_NEW(scratch, uint32_t, runs->run_count + FETCHED_AHEAD);
    uint32_t *cell_of = ARENA_NEW(scratch, uint32_t, runs->run_count);
    uint32_t *numbers = ARENA_NEW(arena, uint32_t, runs->run_count);
    TRY_MEMORY(!arena->failed && !scratch->failed, err);
    order_by_pattern(order, out->starts, runs);
    for (size_t i = 0; i < runs->run_count; i++) {
        const struct run *run = &runs->runs[order[i]];
        __builtin_prefetch(&runs->runs[order[i + FETCHED_AHEAD]]);
        uint64_t key[2] = {(uint64_t)run->pattern << 32 | run->striping.count,
                           run->striping.stripe_size};
        TRY_MEMORY(keyset_add(keys, key, &cell_of[i]), err);
    }
    out->count = keys->count;
    out->list = ARENA_NEW(arena, struct cell, out->count);
    TRY_MEMORY(out->list, err);
    for (size_t i = 0; i < runs->run_count; i++)
        out->list[cell_of[i]].size++;
    for (struct cell *cell = out->list; cell < out->list + out->count; cell++) {
        cell->runs = numbers;
        numbers += cell->size;
        cell->size = 0;
    }
    for (size_t i = 0; i < runs->run_count; i++) {
        struct cell *cell = &out->list[cell_of[i]];
        cell->runs[cell->size++] = order[i];
    }
    for (struct cell *cell = out->list; cell < out->list + out->count; cell++) {
        cell->pattern = runs->runs[*cell->runs].pattern;
        cell->striping = runs->runs[*cell->runs].striping;
    }
    qsort(out->list, out->count, sizeof *out->list, compare_cells);
    return SCAST_OK;
}

scast_status cells_build(struct cells *out, struct arena *arena, const struct screening *s,
                         scast_error *err)
{
    *out = (struct cells){.pattern_count = s->runs->patterns.count};
    out->starts = ARENA_NEW(arena, size_t, out->pattern_count + 1);
    struct keyset keys = {.key_size = 2 * sizeof(uint64_t)};
    struct arena scratch = {0};
    scast_status status = group_runs(out, &keys, arena, &scratch, s->runs, err);
    arena_free(&scratch);
    keyset_free(&keys);
    if (status == SCAST_OK)
        cells_refresh(out, s);
    return status;
}

static void summarize(struct cell *cell, const struct screening *s)
{
    const struct run *runs = s->runs->runs;
    cell->slowest = cell->fastest = runs[cell->runs[0]].mib_s;
    for (size_t i = 1; i < cell->size; i++) {
        cell->slowest = smaller(cell->slowest, runs[cell->runs[i]].mib_s);
        cell->fastest = larger(cell->fastest, runs[cell->runs[i]].mib_s);
    }
    double sample[MEDIAN_SAMPLE];
    size_t count = size_min(cell->size, MEDIAN_SAMPLE);
    for (size_t i = 0; i < count; i++)
        sample[i] = runs[cell->runs[i * cell->size / count]].mib_s;
    sort_doubles(sample, count);
    cell->median = quantile_of_sorted(sample, count, 0.5);
    size_t timed = 0;
    for (size_t i = 0; i < count; i++) {
        sample[timed] = s->records[cell->runs[i * cell->size / count]].time;
        timed += is_known(sample[timed]);
    }
    sort_doubles(sample, timed);
    cell->time = timed > 0 ? sample[timed / 2] : NAN;
}

void cells_refresh(struct cells *cells, const struct screening *s)
{
    size_t kept = 0;
    size_t pattern = 0;
    for (size_t c = 0; c < cells->count; c++) {
        struct cell cell = cells->list[c];
        size_t size = 0;
        for (size_t i = 0; i < cell.size; i++)
            if (s->records[cell.runs[i]].flaw == NO_FLAW)
                cell.runs[size++] = cell.runs[i];
        if (size == 0)
            continue;
        bool is_current = size == cell.size && cell.median > 0;
        cell.size = size;
        if (!is_current)
            summarize(&cell, s);
        while (pattern <= cell.pattern)
            cells->starts[pattern++] = kept;
        cells->list[kept++] = cell;
    }
    while (pattern <= cells->pattern_count)
        cells->starts[pattern++] = kept;
    cells->count = kept;
}

const struct cell *cell_from_count(struct cell_range range, uint32_t count)
{
    while (range.begin < range.end) {
        const struct cell *middle = range.begin + (range.end - range.begin) / 2;
        if (middle->striping.count < count)
            range.begin = middle + 1;
        else
            range.end = middle;
    }
    return range.begin;
}
