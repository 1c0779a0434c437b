/* Which pattern to sweep next: the one that brings most doubt nearer to a measurement, for its
 * cost. That favours a pattern in the middle of many unsure ones over one in a far corner. */
#include "base/units.h"
#include "campaign/planner.h"
#include "model/regret.h"

/* Past this many patterns, each choice weighs a new sample. */
enum { MAX_WEIGHED = 512 };

static const double MOOT_BELOW = 0.55; /* of what is near the peak */

struct candidate {
    size_t pattern;
    double distance; /* to the nearest that was visited */
    double stake;    /* the regret that the model expects of its advice */
    double cost;     /* of a sweep, against a whole one of runs that take no time */
    uint32_t moot;   /* a bit for each cell of its sweep, in order, that is not worth a run */
};

static double distance_between(const struct matrix *x, size_t a, size_t b)
{
    double sum = 0;
    for (size_t c = 0; c < x->columns; c++) {
        double gap = (double)(matrix_row(x, a)[c] - matrix_row(x, b)[c]);
        sum += gap * gap;
    }
    return sqrt(sum);
}

/* Whether a pattern with the same file strategy, spatiality and operation was measured. */
static bool has_kin(const struct model *model, const struct pattern *pattern)
{
    static const enum feature KIND[] = {FEATURE_FILESTRATEGY, FEATURE_SPATIALITY,
                                        FEATURE_OPERATION};
    for (size_t i = 0; i < model->evidence.count; i++) {
        size_t same = 0;
        for (size_t k = 0; k < COUNT_OF(KIND); k++) {
            double value = model->evidence.curves[i].pattern.value[KIND[k]];
            same += value == pattern->value[KIND[k]] || !is_known(value);
        }
        if (same == COUNT_OF(KIND))
            return true;
    }
    return false;
}

/* Marks the cells that are predicted far below the peak, and returns the share of the others. The
 * two fastest stay, and so does direct access, which is no point on the curve of the rest. */
static double find_moot_cells(struct candidate *c, const struct planner *p,
                              const struct regret_table *w)
{
    double mib_s[SWEPT_LAYOUTS];
    uint32_t counts[SWEPT_LAYOUTS];
    size_t length = 0;
    double peak = 0;
    double second = 0;
    for (const struct plan_cell *cell = cells_of(p, c->pattern); cell < cells_of(p, c->pattern + 1);
         cell++) {
        if (!cell->is_swept)
            continue;
        counts[length] = cell->striping.count;
        mib_s[length] = regret_table_point(w, cell->striping).mib_s;
        second = larger(second, smaller(peak, mib_s[length]));
        peak = larger(peak, mib_s[length++]);
    }
    double least = smaller(second, MOOT_BELOW * (1 - p->options.tolerance) * peak);
    for (size_t i = 0; i < length; i++)
        c->moot |= (uint32_t)(counts[i] > 0 && mib_s[i] < least) << i;
    return 1 - __builtin_popcount(c->moot) / (double)length;
}

static void skip_moot_cells(const struct planner *p, const struct candidate *c)
{
    size_t i = 0;
    for (struct plan_cell *cell = cells_of(p, c->pattern); cell < cells_of(p, c->pattern + 1);
         cell++)
        if (cell->is_swept)
            cell->is_moot = c->moot >> i++ & 1U;
}

static scast_status judge(struct candidate *c, const struct planner *p, const struct model *model,
                          scast_error *err)
{
    const struct curve *curve = &p->space->curves[c->pattern];
    struct question question = question_for(model);
    question.pattern = curve->pattern;
    question.within = curve;
    struct arena arena = {0};
    struct regret_table w;
    scast_status status =
        regret_table_make(&w, &arena, model, &question, p->options.tolerance, err);
    if (status == SCAST_OK) {
        /* No advice is quite sure, least of all where nothing like the pattern was measured. */

        c->stake = w.regret[regret_table_choose(&w, 0, w.layout_count, MAX_FEATURES, NAN)] +
                   larger(p->options.tolerance, DEFAULT_TOLERANCE) / 2;
        double bytes = model->platform.runtime_only ? MIB : curve->pattern.value[FEATURE_TOTALDATA];
        double passes = curve->pattern.value[FEATURE_OPERATION] == OPERATION_READ ? 2 : 1;
        double seconds =
            bytes / MIB / regret_table_point(&w, w.stripings[w.layout_count / 2]).mib_s;
        if (p->options.deadline > 0)
            seconds = passes * fmin(seconds, p->options.deadline);
        c->cost = is_known(seconds) ? 1 + seconds / p->options.launch_seconds : 1;
        if (has_kin(model, &curve->pattern))
            c->cost *= find_moot_cells(c, p, &w);
    }
    arena_free(&arena);
    return status;
}

static double worth_of(const struct candidate *c, const struct candidate *all, size_t count,
                       const struct planner *p)
{
    double gain = 0;
    for (size_t i = 0; i < count; i++)
        gain +=
            all[i].stake *
            larger(all[i].distance - distance_between(&p->patterns, c->pattern, all[i].pattern), 0);
    return gain / c->cost;
}

/* Advice outside the measured range is flagged, so the range is widened first. Returns the ways in
 * which a pattern would widen it. */
static size_t widening(const struct planner *p, const struct domain *seen, size_t pattern)
{
    return seen ? domain_check(NULL, seen, &p->space->platform->schema,
                               &p->space->curves[pattern].pattern)
                : 0;
}

/* Returns how many it put in `out`: a sample, and the pattern that widens the range most. */
static size_t gather(struct candidate *out, const struct planner *p, const struct domain *seen,
                     uint32_t *order)
{
    struct random random = random_stream(p->options.seed, 1000 + p->results.run_count);
    random_order(&random, order, p->space->count);
    size_t count = 0;
    size_t most = 0;
    for (size_t i = 0; i < p->space->count; i++) {
        if (!sweep_next(p, order[i]))
            continue;
        size_t ways = widening(p, seen, order[i]);
        if (count < MAX_WEIGHED || ways > most)
            out[count < MAX_WEIGHED ? count++ : MAX_WEIGHED - 1] =
                (struct candidate){order[i], sqrt((double)p->patterns.columns), 1, 1};
        most = size_max(most, ways);
    }
    for (size_t i = 0, compared = 0; i < p->space->count && compared < 8 * MAX_WEIGHED; i++) {
        if (!is_visited(p, order[i]))
            continue;
        compared++;
        for (size_t c = 0; c < count; c++)
            out[c].distance =
                smaller(out[c].distance, distance_between(&p->patterns, order[i], out[c].pattern));
    }
    return count;
}

scast_status most_telling_sweep(struct plan_cell **out, const struct planner *p,
                                const struct model *model, struct arena *scratch, scast_error *err)
{
    struct candidate *candidates = ARENA_NEW(scratch, struct candidate, MAX_WEIGHED);
    uint32_t *order = ARENA_NEW(scratch, uint32_t, p->space->count);
    if (scratch->failed)
        return FAIL_MEMORY(err);
    const struct domain *seen = model ? &model->domain : NULL;
    size_t count = gather(candidates, p, seen, order);
    for (size_t i = 0; i < count && model; i++)
        TRY(judge(&candidates[i], p, model, err));
    bool has_wider = false;
    double most_worth = -1;
    const struct candidate *best = NULL;
    for (size_t i = 0; i < count; i++) {
        bool widens = widening(p, seen, candidates[i].pattern) > 0;
        /* The first is the sample's first, so that seeds differ. */
        double worth =
            p->results.run_count > 0 ? worth_of(&candidates[i], candidates, count, p) : 0;
        if (widens > has_wider || (widens == has_wider && worth > most_worth)) {
            best = &candidates[i];
            has_wider = widens;
            most_worth = worth;
        }
    }
    if (best)
        skip_moot_cells(p, best);
    *out = best ? sweep_next(p, best->pattern) : NULL;
    return SCAST_OK;
}
