/* A count that is a slip of the finger. That hardly any run has it is not enough, since a sweep may
 * take one pattern further than the others: the run must also belong at a count one key away. */
#include <string.h>

#include "screen/cells.h"

/* Sweeps double the count, or at most treble it, from one step to the next. */
enum { WIDEST_STEP = 3 };
/* A slip is in at most one of so many runs of the count that was meant. */
enum { RUNS_PER_SLIP = 20 };
/* So many others must have a count before a pattern that lacks it stands out. */
enum { FEWEST_PATTERNS = 3 };
/* Tables with more counts, or patterns with more layouts, follow no plan that a slip could break.
 */
enum { MAX_PLANNED = 256 };

/* How far a run may lie beyond the repeats that it belongs to, and beyond all runs of a count. */
static const double AMONG_REPEATS = 1.2, AMONG_ALL = 1.5;

struct count_use {
    uint32_t count;
    size_t runs, patterns;
    uint32_t last_pattern;
    double slowest, fastest;
};

/* The counts of all runs, ascending. */
struct plan {
    struct count_use *uses;
    size_t length;
};

enum slip { NO_SLIP, SLIP_OTHER_DIGIT, SLIP_OTHER_LENGTH_OR_ORDER };

static enum slip slip_between(uint32_t meant, uint32_t typed)
{
    struct phrase longer = phrase_of("%u", meant > typed ? meant : typed);
    struct phrase shorter = phrase_of("%u", meant > typed ? typed : meant);
    const char *a = longer.text;
    const char *b = shorter.text;
    for (; *a && *a == *b; a++)
        b++;
    if (!*a)
        return NO_SLIP;
    if (strcmp(a + 1, b) == 0 || typed == 100 * meant ||
        (*b && a[0] == b[1] && a[1] == b[0] && strcmp(a + 2, b + 2) == 0))
        return SLIP_OTHER_LENGTH_OR_ORDER;
    return *b && strcmp(a + 1, b + 1) == 0 ? SLIP_OTHER_DIGIT : NO_SLIP;
}

/* False if there are too many counts. */
static bool find_plan(struct plan *plan, const struct cells *cells)
{
    for (const struct cell *cell = cells->list; cell < cells->list + cells->count; cell++) {
        struct count_use *use = plan->uses;
        struct count_use *end = plan->uses + plan->length;
        while (use < end && use->count < cell->striping.count)
            use++;
        if (use == end || use->count != cell->striping.count) {
            if (plan->length++ == MAX_PLANNED)
                return false;
            memmove(use + 1, use, (size_t)(end - use) * sizeof *use);
            *use = (struct count_use){.count = cell->striping.count, .slowest = HUGE_VAL};
        }
        use->patterns += use->runs == 0 || use->last_pattern != cell->pattern;
        use->last_pattern = cell->pattern;
        use->runs += cell->size;
        use->slowest = smaller(use->slowest, cell->slowest);
        use->fastest = larger(use->fastest, cell->fastest);
    }
    return true;
}

/* A cell, and the count at which its runs may belong. */
struct suspicion {
    const struct plan *plan;
    const struct cell *cell;
    const struct count_use *typed, *meant;
    struct cell_range pattern;
};

static bool is_rare(const struct count_use *use, const struct count_use *meant)
{
    return use->runs == 1 || use->runs * RUNS_PER_SLIP <= meant->runs;
}

/* How many times the highest of the other counts it is: those of its own pattern, and those that
 * are not rare. */
static double reach_beyond_others(const struct suspicion *x)
{
    uint32_t highest = x->meant->count;
    for (const struct count_use *use = x->plan->uses; use < x->plan->uses + x->plan->length; use++)
        if (use != x->typed && use->count > highest && !is_rare(use, x->meant))
            highest = use->count;
    for (const struct cell *cell = x->pattern.begin; cell < x->pattern.end; cell++)
        if (cell != x->cell && cell->striping.count > highest)
            highest = cell->striping.count;
    return (double)x->typed->count / highest;
}

static bool belongs_at_meant(const struct suspicion *x, enum slip slip)
{
    const struct cell *home = NULL; /* the pattern's repeats at the count that was meant */
    size_t others = 0;
    size_t fewest = SIZE_MAX;
    size_t most = 0;
    for (const struct cell *cell = x->pattern.begin; cell < x->pattern.end; cell++) {
        if (cell->striping.count == x->meant->count &&
            cell->striping.stripe_size == x->cell->striping.stripe_size) {
            home = cell;
        } else if (cell != x->cell) {
            others++;
            fewest = size_min(fewest, cell->size);
            most = size_max(most, cell->size);
        }
    }
    double reach = reach_beyond_others(x);
    bool is_far = reach > WIDEST_STEP;
    bool fills_gap =
        others > 0 && fewest == most && (home ? home->size : 0) + x->cell->size == most;
    if (x->cell->median > AMONG_ALL * x->meant->fastest)
        return false; /* only more targets explain that */
    if (x->cell->size > 1)
        return is_far && fills_gap && x->typed->patterns == 1 && others + 2 >= x->plan->length &&
               x->meant->patterns > 1;
    /* Among few runs, many a count has only one, and is a digit away from another. */
    if (!is_rare(x->typed, x->meant) ||
        (slip == SLIP_OTHER_DIGIT && x->meant->runs < RUNS_PER_SLIP / 2))
        return false;
    if (!home)
        return is_far && x->meant->patterns >= FEWEST_PATTERNS;
    bool fits =
        x->cell->median < AMONG_REPEATS * home->fastest &&
        x->cell->median > (is_far ? x->meant->slowest / AMONG_ALL : home->slowest / AMONG_REPEATS);
    bool is_repeated = x->meant->runs > 1 && 4 * x->meant->runs >= 5 * x->meant->patterns;
    if (is_far)
        return fills_gap || home->size + 1 == fewest || (fits && is_repeated);
    /* Kept, a new highest count would be advised to every pattern whose curve still rises. */
    const struct count_use *top = x->plan->uses + x->plan->length - 1;
    if (x->typed == top && top->runs == 1 && !is_rare(top - 1, x->meant) && x->meant != top - 1 &&
        slip == SLIP_OTHER_LENGTH_OR_ORDER && fits && is_repeated)
        return true;
    return fills_gap && fits && others > 1 && (reach > 1 || slip == SLIP_OTHER_LENGTH_OR_ORDER);
}

static void mark_mistyped(struct screening *s, const struct suspicion *x)
{
    for (size_t i = 0; i < x->cell->size; i++)
        s->records[x->cell->runs[i]].flaw = FLAW_MISTYPED;
    if (!*s->causes[FLAW_MISTYPED].text)
        s->causes[FLAW_MISTYPED] =
            phrase_of("a count of %u stands apart from the sweep, and looks mistyped for %u",
                      x->typed->count, x->meant->count);
}

static void judge_cell(struct screening *s, struct suspicion x)
{
    const struct count_use *uses = x.plan->uses;
    for (x.typed = uses; x.typed->count != x.cell->striping.count;)
        x.typed++;
    if (x.typed->count == 0 || s->records[x.cell->runs[0]].is_count_given)
        return;
    for (size_t i = x.plan->length; i-- > 0;) {
        x.meant = &uses[i];
        if (x.meant->count == 0 || !(is_rare(x.typed, x.meant) || x.typed->patterns == 1))
            continue;
        enum slip slip = slip_between(x.meant->count, x.typed->count);
        if (slip != NO_SLIP && belongs_at_meant(&x, slip)) {
            mark_mistyped(s, &x);
            return;
        }
    }
}

scast_status find_mistyped_counts(struct screening *s, const struct cells *cells,
                                  struct arena *arena, scast_error *err)
{
    struct plan plan = {.uses = ARENA_NEW(arena, struct count_use, MAX_PLANNED)};
    TRY_MEMORY(plan.uses, err);
    if (!find_plan(&plan, cells))
        return SCAST_OK;
    for (const struct cell *cell = cells->list; cell < cells->list + cells->count; cell++) {
        struct cell_range pattern = cells_of(cells, cell->pattern);
        if (pattern.end - pattern.begin <= MAX_PLANNED)
            judge_cell(s, (struct suspicion){.plan = &plan, .cell = cell, .pattern = pattern});
    }
    return SCAST_OK;
}
