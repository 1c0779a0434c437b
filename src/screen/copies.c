/* Runs that were given more than once. Two true repeats may print the same figure, so one equal
 * result proves nothing: it takes the same moment, or more equal results than chance explains. */
#include <string.h>

#include "screen/cells.h"

/* Below this chance of happening by itself, something is taken for a copy. */
static const double NO_ACCIDENT = 1e-4;
/* A coarse timer makes results equal more often than their digits suggest. */
static const double LEAST_CHANCE = 0.02;
/* How far repeats are taken to scatter, as a share of their speed. */
static const double LEAST_SCATTER = 0.01, MOST_SCATTER = 0.3;

enum { FEWEST_EQUAL = 3 };

/* A tie is a run that nothing tells from an earlier one, its original. */
struct ties {
    uint32_t *original; /* of each run; itself if it is no tie */
    float *chance;      /* of each original: that a true repeat prints an equal result */
    size_t count;
    size_t unequal_repeats;
};

struct first_seen {
    uint64_t key;
    uint32_t run_plus_one;
};

static uint32_t first_with(struct first_seen *slots, size_t mask, uint64_t key, uint32_t run)
{
    size_t at = key & mask;
    while (slots[at].run_plus_one && slots[at].key != key)
        at = (at + 1) & mask;
    if (!slots[at].run_plus_one)
        slots[at] = (struct first_seen){key, run + 1};
    return slots[at].run_plus_one - 1;
}

static size_t slots_for(size_t keys)
{
    size_t slots = 4;
    while (slots < keys + keys / 2)
        slots *= 2;
    return slots;
}

/* Spreadsheets save times without their seconds. */
static double minute_of(const struct run_record *record)
{
    return floor(record->time / 60);
}

static bool are_told_apart(const struct run_record *a, const struct run_record *b)
{
    return islessgreater(minute_of(a), minute_of(b)) ||
           (a->label && b->label && a->label != b->label);
}

static void find_ties_in(struct ties *ties, const struct cell *cell, const struct screening *s,
                         struct first_seen *slots)
{
    size_t mask = slots_for(cell->size) - 1;
    struct first_seen *by_stamp = slots + mask + 1;
    memset(slots, 0, 2 * (mask + 1) * sizeof *slots);
    size_t different = 0;
    for (size_t i = 0; i < cell->size; i++) {
        uint32_t run = cell->runs[i];
        const struct run_record *record = &s->records[run];
        uint64_t key = hash_bytes(&s->runs->runs[run].mib_s, sizeof(double));
        uint32_t first = first_with(slots, mask, key, run);
        different += first == run;
        if (first != run && are_told_apart(record, &s->records[first])) {
            double stamp[2] = {minute_of(record), record->label};
            first = first_with(by_stamp, mask, key ^ hash_bytes(stamp, sizeof stamp), run);
        }
        ties->original[run] = first;
        ties->count += first != run;
        ties->unequal_repeats += first == run && i > 0;
    }
    double scatter = (cell->fastest - cell->slowest) / cell->median;
    scatter = smaller(larger(scatter, LEAST_SCATTER), MOST_SCATTER);
    for (size_t i = 0; i < cell->size; i++) {
        uint32_t first = ties->original[cell->runs[i]];
        if (first == cell->runs[i] || ties->chance[first] > 0)
            continue;
        double step = pow(10, 1 - s->records[first].digits);
        ties->chance[first] =
            (float)smaller(larger((double)different * step / scatter, LEAST_CHANCE), 1);
    }
}

static scast_status find_ties(struct ties *out, const struct screening *s,
                              const struct cells *cells, struct arena *arena, scast_error *err)
{
    size_t largest = 0;
    for (size_t c = 0; c < cells->count; c++)
        largest = size_max(largest, cells->list[c].size);
    *out = (struct ties){.original = ARENA_NEW(arena, uint32_t, s->runs->run_count),
                         .chance = ARENA_NEW(arena, float, s->runs->run_count)};
    struct first_seen *slots = ARENA_NEW(arena, struct first_seen, 2 * slots_for(largest));
    TRY_MEMORY(!arena->failed, err);
    for (uint32_t i = 0; i < s->runs->run_count; i++)
        out->original[i] = i; /* a copy that its reader marked is in no cell */
    for (size_t c = 0; c < cells->count; c++)
        find_ties_in(out, &cells->list[c], s, slots);
    return SCAST_OK;
}

void screening_mark_copy(struct screening *s, struct run_record *record, const char *file,
                         size_t line)
{
    if (s->kept & 1U << FLAW_COPY)
        return;
    if (!*s->causes[FLAW_COPY].text)
        s->causes[FLAW_COPY] =
            phrase_of("given twice (the first copy is from %.160s, line %zu)", file, line);
    record->flaw = FLAW_COPY;
}

static void mark_copies(struct screening *s, const struct ties *ties, size_t begin, size_t end)
{
    const struct run_record *original = &s->records[ties->original[begin]];
    for (size_t i = begin; i < end; i++)
        screening_mark_copy(s, &s->records[i], s->parts[original->part], original->line);
}

static bool have_same_stamp(const struct run_record *a, const struct run_record *b)
{
    return a->time == b->time && a->label == b->label;
}

/* Where each run has a time of its own, a tie at the same second is the same run. */
static void mark_same_moments(struct screening *s, const struct ties *ties)
{
    const struct run_record *records = s->records;
    size_t timed = 0;
    size_t shared = 0;
    for (size_t i = 1; i < s->runs->run_count; i++)
        if (ties->original[i] == i && is_known(records[i].time)) {
            timed++;
            shared +=
                have_same_stamp(&records[i], &records[i - 1]) &&
                (!records[i].label || s->runs->runs[i].pattern == s->runs->runs[i - 1].pattern);
        }
    for (size_t i = 0; i < s->runs->run_count && 4 * shared <= timed; i++)
        if (ties->original[i] != i && have_same_stamp(&records[i], &records[ties->original[i]]) &&
            fmod(records[i].time, 86400) != 0)
            mark_copies(s, ties, i, i + 1);
}

static size_t end_of_part(const struct screening *s, size_t begin)
{
    size_t end = begin;
    while (end < s->runs->run_count && s->records[end].part == s->records[begin].part)
        end++;
    return end;
}

/* A table that begins with the whole of an earlier one, or is its beginning, row for row. */
static scast_status mark_repeated_parts(struct screening *s, const struct ties *ties,
                                        struct arena *arena, scast_error *err)
{
    const uint32_t *original = ties->original;
    size_t mask = slots_for(s->part_count) - 1;
    struct first_seen *slots = ARENA_NEW(arena, struct first_seen, mask + 1);
    struct longest_part {
        size_t begin, length;
    } *longest = ARENA_NEW(arena, struct longest_part, s->part_count);
    TRY_MEMORY(!arena->failed, err);
    for (size_t begin = 0, end; begin < s->runs->run_count; begin = end) {
        end = end_of_part(s, begin);
        if (end - begin < FEWEST_EQUAL)
            continue;
        uint64_t key = hash_bytes(original + begin, FEWEST_EQUAL * sizeof *original);
        struct longest_part *alike = &longest[first_with(slots, mask, key, s->records[begin].part)];
        size_t common = size_min(alike->length, end - begin);
        if (common > 0 &&
            memcmp(original + begin, original + alike->begin, common * sizeof *original) == 0)
            mark_copies(s, ties, begin, begin + common);
        if (end - begin > alike->length)
            *alike = (struct longest_part){begin, end - begin};
    }
    return SCAST_OK;
}

static bool continues_stretch(const struct screening *s, const struct ties *ties, size_t run)
{
    return run > 0 && run < s->runs->run_count && ties->original[run] != run &&
           ties->original[run - 1] != run - 1 && s->records[run].part == s->records[run - 1].part;
}

/* So many ties in a row that they are no accident, in whatever order. */
static scast_status mark_stretches(struct screening *s, const struct ties *ties,
                                   struct arena *arena, scast_error *err)
{
    size_t count = s->runs->run_count;
    uint32_t *last_stretch = ARENA_NEW(arena, uint32_t, count); /* that tied with each original */
    TRY_MEMORY(last_stretch, err);
    double stretches = 0;
    for (size_t i = 0; i < count; i++)
        stretches += ties->original[i] != i && !continues_stretch(s, ties, i);
    double usual_chance = (stretches - 1) / (stretches + (double)ties->unequal_repeats + 1);
    for (size_t begin = 0, end; begin < count; begin = end) {
        end = begin + 1;
        if (ties->original[begin] == begin)
            continue;
        while (continues_stretch(s, ties, end))
            end++;
        double chance = stretches;
        for (size_t i = begin; i < end && chance >= NO_ACCIDENT; i++) {
            uint32_t original = ties->original[i];
            if (last_stretch[original] != begin)
                chance *= larger(ties->chance[original], usual_chance);
            last_stretch[original] = (uint32_t)begin;
        }
        if (chance < NO_ACCIDENT)
            mark_copies(s, ties, begin, end);
    }
    return SCAST_OK;
}

static uint32_t common_divisor(uint32_t a, uint32_t b)
{
    while (b > 0) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Every run is there the same number of times, as when copies were joined and sorted. */
static scast_status mark_multiples(struct screening *s, const struct ties *ties,
                                   struct arena *arena, scast_error *err)
{
    size_t count = s->runs->run_count;
    uint32_t *times = ARENA_NEW(arena, uint32_t, count);
    TRY_MEMORY(times, err);
    for (size_t i = 0; i < count; i++)
        times[ties->original[i]] += s->records[i].flaw == NO_FLAW;
    uint32_t copies = 0;
    double chance = 1;
    for (size_t i = 0; i < count && copies != 1; i++)
        if (times[i] > 0) {
            copies = common_divisor(times[i], copies);
            chance *= ties->chance[i];
        }
    if (copies < 2 || chance >= NO_ACCIDENT)
        return SCAST_OK;
    for (size_t i = 0; i < count; i++) {
        uint32_t *left = &times[ties->original[i]];
        if (s->records[i].flaw == NO_FLAW && *left > 0)
            *left -= copies;
        else if (s->records[i].flaw == NO_FLAW)
            mark_copies(s, ties, i, i + 1);
    }
    return SCAST_OK;
}

scast_status find_copies(struct screening *s, const struct cells *cells, struct arena *arena,
                         scast_error *err)
{
    struct ties ties;
    TRY(find_ties(&ties, s, cells, arena, err));
    if (ties.count == 0)
        return SCAST_OK;
    TRY(mark_repeated_parts(s, &ties, arena, err));
    mark_same_moments(s, &ties);
    /* Before the stretches, which would take some of the copies and hide that all have one. */
    TRY(mark_multiples(s, &ties, arena, err));
    return mark_stretches(s, &ties, arena, err);
}
