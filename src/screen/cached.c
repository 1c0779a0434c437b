/* Runs that a cache served. A high speed alone shows nothing below the limits of hardware, so each
 * other sign compares a run with what the same table shows of the storage. */
#include <stdlib.h>

#include "base/units.h"
#include "screen/cells.h"

/* A curve rises or falls if its ends differ by these factors. */
static const double SLOPE = 1.5, STEEP_SLOPE = 2;
/* How many times faster than the best writes honest reads can be. Small writes suffer from locks
 * and seeks, which read-ahead spares reads; and honest reads rarely get slower on more targets. */
static const double READS_PER_WRITE = 20, FALLING_READS_PER_WRITE = 10, READS_PER_SMALL_WRITE = 100;
static const double SMALL_REQUEST = 256 * KIB;
/* How many times faster than the same pattern with more data, if it ends within so many seconds. */
static const double SMALL_PER_LARGE = 3, SECONDS_TO_FILL_CACHE = 10;
/* How many times faster than the rest of its own curve. */
static const double RUN_PER_CURVE = 5;
/* A run that is faster than its repeats by more than this shows nothing of the storage. */
static const double RUN_PER_REPEATS = 2;
/* Once a cache is seen to serve a pattern, these lower factors hold for its other runs. */
static const double DOUBTED_READS_PER_WRITE = 2, DOUBTED_SMALL_PER_LARGE = 1.5;

enum {
    STRATEGIES = 3,
    MAX_SIZES_COMPARED = 64,
    MAX_LAYOUTS_COMPARED = 128,
    FEWEST_RUNS_COMPARED = 3
};

enum sign { NO_SIGN, SIGN_MARK, SIGN_HARDWARE, SIGN_CURVE, SIGN_SIZE, SIGN_WRITES };

static const char *const SIGNS[] = {
    [SIGN_MARK] = "is marked as cached",
    [SIGN_HARDWARE] = "is faster than any target or node can be",
    [SIGN_CURVE] = "is far above the rest of its curve",
    [SIGN_SIZE] = "is of a pattern that is far faster than the same with more data",
    [SIGN_WRITES] = "is of reads that far outrun all writes, and gain nothing from more targets"};

struct cache_search {
    struct screening *s;
    const struct cells *cells;
    uint8_t *signs;       /* of each run */
    uint32_t *next_alike; /* of each pattern: a ring of those that differ only in totaldata */
    /* For each file strategy and count, the best median of writes on that many targets or fewer. */
    double *best_writes[STRATEGIES];
    double (*best_two)[2]; /* for each count, the best medians of all cells */
    size_t counts;
};

static const double *values_of(const struct cache_search *c, size_t pattern)
{
    return measurements_pattern(c->s->runs, pattern)->value;
}

static size_t strategy_of(const double *value)
{
    return is_known(value[FEATURE_FILESTRATEGY]) ? (size_t)value[FEATURE_FILESTRATEGY]
                                                 : STRATEGIES - 1;
}

static bool is_compared(struct cell_range curve)
{
    return curve.end - curve.begin <= MAX_LAYOUTS_COMPARED;
}

/* Runs that lie further apart may differ by an upgrade. An unknown time is near any. */
static bool are_same_day(double a, double b)
{
    return !(fabs(a - b) > 12 * 3600);
}

static bool is_in_doubt(const struct cache_search *c, const struct cell *cell)
{
    size_t doubted = 0;
    size_t step = cell->size / 16 + 1;
    for (size_t i = 0; i < cell->size; i += step)
        doubted += c->signs[cell->runs[i]] ? step : 0;
    return 2 * doubted >= cell->size;
}

static void doubt_above(struct cache_search *c, const struct cell *cell, double limit,
                        enum sign sign)
{
    for (size_t i = 0; i < cell->size && cell->fastest > limit; i++)
        if (c->s->runs->runs[cell->runs[i]].mib_s > limit && !c->signs[cell->runs[i]])
            c->signs[cell->runs[i]] = (uint8_t)sign;
}

static void compare_with_hardware(struct cache_search *c, const struct cell *cell)
{
    bool counts_targets = c->s->runs->platform.resource == RESOURCE_TARGETS;
    doubt_above(c, cell,
                hardware_limit(measurements_pattern(c->s->runs, cell->pattern),
                               counts_targets ? (double)cell->striping.count : NAN),
                SIGN_HARDWARE);
}

/* A curve may collapse beyond some count, but does not leap up faster than the count grows, nor
 * collapse and then climb again, nor start far above all other curves. */
static void compare_with_curve(struct cache_search *c, struct cell_range curve,
                               const struct cell *cell)
{
    const struct cell *first = NULL;
    const struct cell *last = NULL;
    size_t runs = 0;
    double peak = 0;
    double reach = 0; /* from the lower counts, in proportion */
    for (const struct cell *other = curve.begin; other < curve.end; other++) {
        if (other->striping.count == cell->striping.count || !are_same_day(cell->time, other->time))
            continue;
        runs += other->size;
        first = first ? first : other;
        last = other;
        peak = larger(peak, other->median);
        if (other->striping.count < cell->striping.count)
            reach = larger(reach, other->median * cell->striping.count / other->striping.count);
    }
    if (!first || runs < FEWEST_RUNS_COMPARED)
        return;
    double limit = RUN_PER_CURVE * larger(peak, cell->median);
    double second = c->best_two[cell->striping.count][1];
    bool stands_alone = second > 0 && cell->median > RUN_PER_CURVE * second;
    double from_others = larger(RUN_PER_CURVE * peak, 2 * reach);
    if (cell->median > from_others && first->striping.count != last->striping.count &&
        (reach > 0 || stands_alone || last->median > SLOPE * first->median))
        limit = from_others;
    limit = larger(limit, LEAST_CACHED_MIB_S);
    for (const uint32_t *run = cell->runs; run < cell->runs + cell->size && cell->fastest > limit;
         run++)
        if (c->s->runs->runs[*run].mib_s > limit && !c->signs[*run] &&
            are_same_day(cell->time, c->s->records[*run].time))
            c->signs[*run] = SIGN_CURVE;
}

/* What the patterns that differ only in having more data show a layout to give: their fastest run
 * on that many targets or fewer, or its share of one on more. 0 if they show too little. */
static double fastest_with_more_data(const struct cache_search *c, const struct cell *cell)
{
    double size = values_of(c, cell->pattern)[FEATURE_TOTALDATA];
    double fastest = 0;
    size_t runs = 0;
    bool has_count = false;
    uint32_t p = c->next_alike[cell->pattern];
    for (size_t i = 0; i < MAX_SIZES_COMPARED && p != cell->pattern; i++, p = c->next_alike[p]) {
        struct cell_range curve = cells_of(c->cells, p);
        if (!(values_of(c, p)[FEATURE_TOTALDATA] > size) || !is_compared(curve))
            continue;
        for (const struct cell *other = curve.begin; other < curve.end; other++) {
            if (is_in_doubt(c, other) || !are_same_day(cell->time, other->time))
                continue;
            double share = larger(cell->striping.count, 1) / larger(other->striping.count, 1);
            fastest = larger(fastest, smaller(other->fastest, RUN_PER_REPEATS * other->median) *
                                          smaller(share, 1));
            runs += other->size;
            has_count |= other->striping.count == cell->striping.count;
        }
    }
    return has_count && runs >= FEWEST_RUNS_COMPARED ? fastest : 0;
}

static void compare_with_more_data(struct cache_search *c, struct cell_range curve)
{
    double mib = values_of(c, curve.begin->pattern)[FEATURE_TOTALDATA] / MIB;
    double least = larger(LEAST_CACHED_MIB_S, mib / SECONDS_TO_FILL_CACHE);
    bool is_seen = false;
    for (const struct cell *cell = curve.begin; cell < curve.end && !is_seen; cell++) {
        double storage = cell->median > least ? fastest_with_more_data(c, cell) : 0;
        is_seen = storage > 0 && cell->median > SMALL_PER_LARGE * storage;
    }
    for (const struct cell *cell = curve.begin; cell < curve.end && is_seen; cell++) {
        double storage = fastest_with_more_data(c, cell);
        if (storage > 0)
            doubt_above(c, cell, DOUBTED_SMALL_PER_LARGE * storage, SIGN_SIZE);
    }
}

static void compare_with_writes(struct cache_search *c, struct cell_range curve)
{
    struct pattern written = *measurements_pattern(c->s->runs, curve.begin->pattern);
    written.value[FEATURE_OPERATION] = OPERATION_WRITE;
    uint32_t number;
    if (!keyset_find(&c->s->runs->patterns, &written, &number))
        return;
    struct cell_range twin = cells_of(c->cells, number);
    size_t twin_runs = 0;
    for (const struct cell *cell = twin.begin; cell < twin.end; cell++)
        twin_runs += cell->size;
    if (twin_runs < FEWEST_RUNS_COMPARED)
        return;
    const double *writes = c->best_writes[strategy_of(written.value)];
    const struct cell *last = curve.end - 1;
    bool is_seen = false;
    for (const struct cell *cell = curve.begin; cell < curve.end && !is_seen; cell++) {
        double factor = written.value[FEATURE_REQSIZE] < SMALL_REQUEST ? READS_PER_SMALL_WRITE
                        : cell->median > STEEP_SLOPE * last->median    ? FALLING_READS_PER_WRITE
                                                                       : READS_PER_WRITE;
        double storage = writes[cell->striping.count];
        const struct cell *beside = cell_from_count(twin, cell->striping.count);
        is_seen = beside < twin.end && are_same_day(cell->time, beside->time) && storage > 0 &&
                  cell->median > larger(factor * storage, LEAST_CACHED_MIB_S) &&
                  cell->median * SLOPE > last->median;
    }
    for (const struct cell *cell = curve.begin; cell < curve.end && is_seen; cell++)
        if (writes[cell->striping.count] > 0)
            doubt_above(c, cell, DOUBTED_READS_PER_WRITE * writes[cell->striping.count],
                        SIGN_WRITES);
}

/* What is left of a curve that was mostly cached is the runs that the cache served only in part,
 * unless every layout has one, as when each first read was cold. */
static void doubt_remainder(struct cache_search *c, struct cell_range curve)
{
    size_t runs = 0;
    size_t cached = 0;
    bool has_gap = false;
    enum sign sign = NO_SIGN;
    for (const struct cell *cell = curve.begin; cell < curve.end; cell++) {
        size_t before = cached;
        for (size_t i = 0; i < cell->size; i++) {
            cached += c->signs[cell->runs[i]] != NO_SIGN;
            sign = c->signs[cell->runs[i]] > sign ? c->signs[cell->runs[i]] : sign;
        }
        runs += cell->size;
        has_gap |= cached - before == cell->size;
    }
    for (const struct cell *cell = curve.begin; cell < curve.end; cell++)
        if (has_gap && 2 * cached > runs)
            doubt_above(c, cell, 0, sign);
}

static scast_status link_sizes(struct cache_search *c, struct keyset *families, uint32_t *firsts,
                               scast_error *err)
{
    for (uint32_t p = 0; p < c->cells->pattern_count; p++) {
        struct pattern family = *measurements_pattern(c->s->runs, p);
        c->next_alike[p] = p;
        if (!is_known(family.value[FEATURE_TOTALDATA]))
            continue;
        family.value[FEATURE_TOTALDATA] = NAN;
        size_t before = families->count;
        uint32_t number;
        TRY_MEMORY(keyset_add(families, &family, &number), err);
        if (families->count > before)
            firsts[number] = p;
        c->next_alike[p] = c->next_alike[firsts[number]];
        c->next_alike[firsts[number]] = p;
    }
    return SCAST_OK;
}

static void find_best_writes(struct cache_search *c)
{
    for (const struct cell *cell = c->cells->list; cell < c->cells->list + c->cells->count;
         cell++) {
        const double *value = values_of(c, cell->pattern);
        /* Files of their own spread over the targets at any count. */
        size_t count = strategy_of(value) == FILE_PER_PROCESS ? 0 : cell->striping.count;
        double *best = &c->best_writes[strategy_of(value)][count];
        if (value[FEATURE_OPERATION] == OPERATION_WRITE && !is_in_doubt(c, cell))
            *best = larger(*best, cell->median);
    }
    for (size_t strategy = 0; strategy < STRATEGIES; strategy++)
        for (double *best = c->best_writes[strategy] + 1;
             best < c->best_writes[strategy] + c->counts; best++)
            *best = larger(*best, best[-1]);
}

static void find_best_two(struct cache_search *c)
{
    for (size_t i = 0; i < c->cells->count; i++) {
        const struct cell *cell = &c->cells->list[i];
        double *best = c->best_two[cell->striping.count];
        best[1] = larger(best[1], smaller(best[0], cell->median));
        best[0] = larger(best[0], cell->median);
    }
}

static int compare_sizes_descending(const void *left, const void *right, void *search)
{
    double a = values_of(search, *(const uint32_t *)left)[FEATURE_TOTALDATA];
    double b = values_of(search, *(const uint32_t *)right)[FEATURE_TOTALDATA];
    return is_known(a) != is_known(b) ? is_known(b) - is_known(a) : (a < b) - (a > b);
}

/* `order` has room for a number for each pattern. */
static void find_signs(struct cache_search *c, uint32_t *order)
{
    size_t count = 0;
    for (uint32_t p = 0; p < c->cells->pattern_count; p++) {
        struct cell_range curve = cells_of(c->cells, p);
        double fastest = 0;
        for (const struct cell *cell = curve.begin; cell < curve.end; cell++)
            fastest = larger(fastest, cell->fastest);
        if (fastest > LEAST_CACHED_MIB_S)
            order[count++] = p;
    }
    find_best_two(c);
    qsort_r(order, count, sizeof *order, compare_sizes_descending, c);
    for (size_t i = 0; i < count; i++) {
        struct cell_range curve = cells_of(c->cells, order[i]);
        /* Direct access may be any number of times faster than I/O nodes. */
        bool has_shape = c->s->runs->platform.resource == RESOURCE_TARGETS && is_compared(curve);
        for (const struct cell *cell = curve.begin; cell < curve.end; cell++) {
            compare_with_hardware(c, cell);
            if (has_shape)
                compare_with_curve(c, curve, cell);
        }
        if (is_compared(curve))
            compare_with_more_data(c, curve);
    }
    find_best_writes(c);
    for (size_t i = 0; i < count; i++) {
        if (values_of(c, order[i])[FEATURE_OPERATION] == OPERATION_READ)
            compare_with_writes(c, cells_of(c->cells, order[i]));
        doubt_remainder(c, cells_of(c->cells, order[i]));
    }
}

scast_status find_cached_runs(struct screening *s, const struct cells *cells, struct arena *arena,
                              scast_error *err)
{
    struct cache_search c = {.s = s,
                             .cells = cells,
                             .signs = ARENA_NEW(arena, uint8_t, s->runs->run_count),
                             .next_alike = ARENA_NEW(arena, uint32_t, cells->pattern_count)};
    for (size_t i = 0; i < cells->count; i++)
        c.counts = size_max(c.counts, cells->list[i].striping.count + 1);
    for (size_t strategy = 0; strategy < STRATEGIES; strategy++)
        c.best_writes[strategy] = ARENA_NEW(arena, double, c.counts);
    c.best_two = arena_array(arena, c.counts, sizeof *c.best_two);
    uint32_t *numbers = ARENA_NEW(arena, uint32_t, cells->pattern_count);
    TRY_MEMORY(!arena->failed, err);
    struct keyset families = {.key_size = sizeof(struct pattern)};
    scast_status status = link_sizes(&c, &families, numbers, err);
    keyset_free(&families);
    TRY(status);
    if (!s->runs->platform.runtime_only)
        find_signs(&c, numbers);
    for (size_t i = 0; i < s->runs->run_count; i++) {
        struct run_record *record = &s->records[i];
        enum sign sign = record->is_marked_cached ? SIGN_MARK : c.signs[i];
        if (sign == NO_SIGN || record->flaw != NO_FLAW)
            continue;
        record->flaw = FLAW_CACHED;
        if (!*s->causes[FLAW_CACHED].text)
            s->causes[FLAW_CACHED] =
                phrase_of("served by a cache, not the storage (the first %s)", SIGNS[sign]);
    }
    return SCAST_OK;
}
