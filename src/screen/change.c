#include "screen/change.h"

/* As logarithms. A smaller change is within what load does from day to day, and a smaller change
 * of shape within the tolerance of the advice. */
static const double LEAST_CHANGE = 0.22, LEAST_CHANGE_OF_SHAPE = 0.1;
/* The spread of repeats, where the table cannot show it. */
static const double USUAL_SPREAD = 0.15;
/* In standard errors. It is high since the split is the best of many, and noise has long tails. */
static const double SURE = 5, LIKELY = 3;
/* That of three runs on each side. */
static const double LEAST_WEIGHT = 1.5;
/* Load can slow the storage for a session. After so long a pause, that session is all we know. */
static const double LONG_PAUSE = 7 * 86400;

enum { FEWEST_SHARED = 3, FEWEST_DEGREES = 4 };

/* The differences of some shared cells, each weighted by how many runs stand behind it. */
struct differences {
    double cells, weight, sum, squares;
    double scatter, degrees; /* of their repeats */
};

static bool is_shared(const struct log_sums *sides)
{
    return sides[0].count > 0 && sides[1].count > 0;
}

/* `base` is taken off the difference. */
static void add_cell(struct differences *d, const struct log_sums *sides, double base)
{
    if (!is_shared(sides))
        return;
    double weight = sides[0].count * sides[1].count / (sides[0].count + sides[1].count);
    double difference = mean_log(sides[1]) - mean_log(sides[0]) - base;
    d->cells++;
    d->weight += weight;
    d->sum += weight * difference;
    d->squares += weight * difference * difference;
    for (size_t side = 0; side < 2; side++) {
        d->scatter += larger(sides[side].squares - sides[side].sum * mean_log(sides[side]), 0);
        d->degrees += sides[side].count - 1;
    }
}

static double disagreement(const struct differences *d)
{
    return larger(d->squares - d->sum * d->sum / d->weight, 0);
}

static struct differences of_pattern(const struct change *change, const struct cells *cells,
                                     size_t pattern)
{
    struct differences d = {0};
    for (size_t c = cells->starts[pattern]; c < cells->starts[pattern + 1]; c++)
        add_cell(&d, change->sides[c], 0);
    return d;
}

double change_level_of(const struct change *change, const struct cells *cells, size_t pattern)
{
    struct differences d = of_pattern(change, cells, pattern);
    return d.cells > 0 ? d.sum / d.weight : change->level;
}

struct comparison {
    const struct cells *cells;
    const struct sessions *sessions;
    struct spans spans;
    struct differences all;
    struct differences *by_count;
    size_t counts;
    double run_variance;     /* of a repeat's logarithm */
    double session_variance; /* of the difference in level that load alone makes */
};

static void sum_sides(struct change *out, struct comparison *t)
{
    for (size_t c = 0; c < t->cells->count; c++) {
        const struct cell *cell = &t->cells->list[c];
        struct batch_range batches = batches_of(t->sessions, c, t->spans.begin, t->spans.end);
        for (const struct batch *batch = batches.begin; batch < batches.end; batch++)
            if (!batch->is_outdated)
                log_sums_add(&out->sides[c][batch->session >= t->spans.split], batch->logs);
        add_cell(&t->all, out->sides[c], 0);
        add_cell(&t->by_count[cell->striping.count], out->sides[c], 0);
    }
}

/* Without repeats, how far the patterns disagree at each count bounds the noise. */
static double find_run_variance(const struct comparison *t)
{
    if (t->all.degrees >= FEWEST_DEGREES)
        return t->all.scatter / t->all.degrees;
    double squares = 0;
    double degrees = 0;
    for (const struct differences *d = t->by_count; d < t->by_count + t->counts; d++)
        if (d->cells > 1) {
            squares += disagreement(d);
            degrees += d->cells - 1;
        }
    return degrees >= FEWEST_DEGREES ? squares / degrees : USUAL_SPREAD * USUAL_SPREAD;
}

/* From how the sessions of one side differ among themselves, or those of the whole table. */
static double find_session_variance(const struct comparison *t, const struct change *change,
                                    struct log_sums *levels)
{
    for (size_t c = 0; c < t->cells->count; c++) {
        struct batch_range batches = batches_of(t->sessions, c, t->spans.begin, t->spans.end);
        for (const struct batch *batch = batches.begin; batch < batches.end; batch++) {
            if (batch->is_outdated || !is_shared(change->sides[c]))
                continue;
            double usual = mean_log(change->sides[c][batch->session >= t->spans.split]);
            struct log_sums *level = &levels[batch->session - t->spans.begin];
            level->count += batch->logs.count;
            level->sum += batch->logs.sum - batch->logs.count * usual;
        }
    }
    double sessions[2] = {0, 0};
    double squares = 0;
    for (size_t i = t->spans.begin; i < t->spans.end; i++) {
        struct log_sums level = levels[i - t->spans.begin];
        if (level.count > 0) {
            sessions[i >= t->spans.split]++;
            squares += mean_log(level) * mean_log(level);
        }
    }
    double degrees = sessions[0] + sessions[1] - 2;
    return larger(degrees > 0 ? squares / degrees : 0, t->sessions->spread * t->sessions->spread) *
           (1 / sessions[0] + 1 / sessions[1]);
}

/* The variance of a repeat in a group of cells: the highest that the table suggests. */
static double variance_in(const struct comparison *t, const struct differences *d)
{
    return larger(t->run_variance, d->degrees > 0 ? d->scatter / d->degrees : 0);
}

static bool has_moved(const struct comparison *t, const struct differences *d)
{
    if (d->weight < LEAST_WEIGHT)
        return false;
    double variance = larger(variance_in(t, d) / d->weight, t->session_variance);
    /* One stalled run must not carry the others with it. */
    double among_cells = d->cells > 1 ? disagreement(d) / (d->cells - 1) / d->weight : 0;
    return fabs(d->sum / d->weight) >
           larger(LEAST_CHANGE, larger(SURE * sqrt(variance), 2 * sqrt(among_cells)));
}

/* All cells have moved together, or those of some counts, or those of many patterns. */
static bool is_real(const struct comparison *t, const struct change *change)
{
    double at_counts = 0;
    for (const struct differences *d = t->by_count; d < t->by_count + t->counts; d++)
        at_counts += has_moved(t, d) ? d->cells : 0;
    double in_patterns = 0;
    for (size_t p = 0; p < t->cells->pattern_count; p++) {
        struct differences d = of_pattern(change, t->cells, p);
        in_patterns += has_moved(t, &d) ? d.cells : 0;
    }
    return has_moved(t, &t->all) || 10 * at_counts >= t->all.cells ||
           3 * in_patterns >= t->all.cells;
}

static bool may_be_load(const struct comparison *t, const struct change *change)
{
    const struct session *after = &t->sessions->list[t->spans.split];
    return change->level < 0 && t->spans.end - t->spans.split == 1 &&
           t->spans.split - t->spans.begin > 2 && after->first - after[-1].last < LONG_PAUSE;
}

/* Whether the curves that were measured again, from near their lowest count to near their highest,
 * moved as wholes. */
static bool keeps_shapes(const struct comparison *t, const struct change *change,
                         struct differences *by_count)
{
    struct differences all = {0};
    double degrees = 0;
    double lowest[2] = {HUGE_VAL, HUGE_VAL}; /* of the old counts, and of those compared */
    double highest[2] = {0, 0};
    for (size_t p = 0; p < t->cells->pattern_count; p++) {
        struct differences own = of_pattern(change, t->cells, p);
        degrees += larger(own.cells - 1, 0);
        for (size_t c = t->cells->starts[p]; c < t->cells->starts[p + 1]; c++) {
            uint32_t count = t->cells->list[c].striping.count;
            bool is_compared = own.cells > 1 && is_shared(change->sides[c]);
            for (size_t i = 0; i <= is_compared && change->sides[c][0].count > 0; i++) {
                lowest[i] = smaller(lowest[i], count);
                highest[i] = larger(highest[i], count);
            }
            if (is_compared) {
                add_cell(&all, change->sides[c], own.sum / own.weight);
                add_cell(&by_count[count], change->sides[c], own.sum / own.weight);
            }
        }
    }
    if (lowest[1] >= highest[1] || lowest[1] > 2 * larger(lowest[0], 1) ||
        2 * highest[1] < highest[0])
        return false;
    for (const struct differences *d = by_count; d < by_count + t->counts; d++)
        if (d->cells > 0 &&
            fabs(d->sum / d->weight) >
                larger(LEAST_CHANGE_OF_SHAPE, LIKELY * sqrt(variance_in(t, d) / d->weight)))
            return false;
    double noise = variance_in(t, &all) * (degrees + LIKELY * sqrt(2 * degrees));
    return all.squares - noise < LEAST_CHANGE_OF_SHAPE * LEAST_CHANGE_OF_SHAPE * all.weight;
}

scast_status change_judge(struct change *out, struct arena *arena, const struct cells *cells,
                          const struct sessions *sessions, struct spans spans, scast_error *err)
{
    struct comparison t = {.cells = cells, .sessions = sessions, .spans = spans};
    for (size_t c = 0; c < cells->count; c++)
        t.counts = size_max(t.counts, cells->list[c].striping.count + 1);
    *out = (struct change){.sides = arena_array(arena, cells->count, sizeof *out->sides)};
    t.by_count = ARENA_NEW(arena, struct differences, 2 * t.counts);
    struct log_sums *levels = ARENA_NEW(arena, struct log_sums, spans.end - spans.begin);
    TRY_MEMORY(!arena->failed, err);
    sum_sides(out, &t);
    if (t.all.cells < FEWEST_SHARED)
        return SCAST_OK;
    out->level = t.all.sum / t.all.weight;
    t.run_variance = find_run_variance(&t);
    t.session_variance = find_session_variance(&t, out, levels);
    out->is_real = is_real(&t, out) && !may_be_load(&t, out);
    out->keeps_shapes = out->is_real && keeps_shapes(&t, out, t.by_count + t.counts);
    return SCAST_OK;
}
