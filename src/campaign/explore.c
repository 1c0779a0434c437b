#include "campaign/explore.h"

#include "base/units.h"
#include "model/regret.h"

/* Past this many patterns, each choice scores a new random sample of them. */
enum { MAX_CANDIDATES = 512 };

/* A share of the lowest bandwidth that is within the tolerance of the peak. */
static const double PRUNE_BELOW = 0.55;

struct sweep_candidate {
    size_t pattern;
    double distance; /* to the nearest pattern that was tried */
    double regret;   /* that the model expects of its advice */
    double cost;     /* of its sweep; 1 for an unpruned sweep whose runs cost only their launch */
    uint32_t pruned; /* a bit for each cell of its sweep, in order, that is not worth a run */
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
static bool has_similar_pattern(const struct model *model, const struct pattern *pattern)
{
    static const enum feature KIND[] = {FEATURE_FILESTRATEGY, FEATURE_SPATIALITY,
                                        FEATURE_OPERATION};
    struct curve_set measured = model_measured_curves(model);
    for (size_t i = 0; i < measured.count; i++) {
        size_t same = 0;
        for (size_t k = 0; k < COUNT_OF(KIND); k++) {
            double value = measured.curves[i].pattern.value[KIND[k]];
            same += value == pattern->value[KIND[k]] || !is_known(value);
        }
        if (same == COUNT_OF(KIND))
            return true;
    }
    return false;
}

/* Marks the cells that are predicted far below the peak, and returns the share of the others. The
 * two fastest stay, and so does direct access, which the other counts say nothing about. */
static double find_pruned_cells(struct sweep_candidate *c, const struct planner *p,
                                const struct regret_table *table)
{
    double mib_s[MAX_SWEEP_CELLS];
    uint32_t counts[MAX_SWEEP_CELLS];
    size_t length = 0;
    double peak = 0;
    double second = 0;
    for (const struct plan_cell *cell = planner_cells(p, c->pattern);
         cell < planner_cells(p, c->pattern + 1); cell++) {
        if (!cell->is_in_sweep)
            continue;
        counts[length] = cell->striping.count;
        mib_s[length] = regret_table_point(table, cell->striping).mib_s;
        second = larger(second, smaller(peak, mib_s[length]));
        peak = larger(peak, mib_s[length++]);
    }
    double least = smaller(second, PRUNE_BELOW * (1 - p->options.tolerance) * peak);
    for (size_t i = 0; i < length; i++)
        c->pruned |= (uint32_t)(counts[i] > 0 && mib_s[i] < least) << i;
    return 1 - __builtin_popcount(c->pruned) / (double)length;
}

/* Prunes the candidate's cells, and returns the first to run. */
static struct plan_cell *start_sweep(const struct planner *p, const struct sweep_candidate *c)
{
    struct plan_cell *cells = planner_cells(p, c->pattern);
    for (size_t i = 0, bit = 0; i < cells->curve->length; i++)
        if (cells[i].is_in_sweep)
            cells[i].is_pruned = c->pruned >> bit++ & 1U;
    return planner_sweep_next(p, c->pattern);
}

static scast_status score_candidate(struct sweep_candidate *c, const struct planner *p,
                                    const struct model *model, scast_error *err)
{
    const struct curve *curve = &p->space->curves[c->pattern];
    struct question question = question_for(model);
    question.pattern = curve->pattern;
    question.within = curve;
    struct arena arena = {0};
    struct regret_table table;
    scast_status status =
        regret_table_make(&table, &arena, model, &question, p->options.tolerance, err);
    if (status == SCAST_OK) {
        /* The constant keeps a pattern worth measuring even where the model is confident. */
        c->regret =
            table.regret[regret_table_choose(&table, 0, table.layout_count, MAX_FEATURES, NAN)] +
            larger(p->options.tolerance, DEFAULT_TOLERANCE) / 2;
        double bytes = model->platform.runtime_only ? MIB : curve->pattern.value[FEATURE_TOTALDATA];
        double passes = curve->pattern.value[FEATURE_OPERATION] == OPERATION_READ ? 2 : 1;
        double seconds =
            bytes / MIB / regret_table_point(&table, table.stripings[table.layout_count / 2]).mib_s;
        if (p->options.deadline > 0)
            seconds = passes * fmin(seconds, p->options.deadline);
        c->cost = is_known(seconds) ? 1 + seconds / p->options.launch_seconds : 1;
        if (has_similar_pattern(model, &curve->pattern))
            c->cost *= find_pruned_cells(c, p, &table);
    }
    arena_free(&arena);
    return status;
}

static double acquisition_score(const struct sweep_candidate *c, const struct sweep_candidate *all,
                                size_t count, const struct planner *p)
{
    double gain = 0;
    for (size_t i = 0; i < count; i++)
        gain +=
            all[i].regret *
            larger(all[i].distance - distance_between(&p->patterns, c->pattern, all[i].pattern), 0);
    return gain / c->cost;
}

/* Advice outside the measured range is flagged, so patterns that widen the range go first. */
static size_t features_out_of_range(const struct planner *p, const struct domain *seen,
                                    size_t pattern)
{
    return seen ? domain_check(NULL, seen, &p->space->platform->schema,
                               &p->space->curves[pattern].pattern)
                : 0;
}

/* Fills `out` with a random sample of the unswept patterns, which includes the one that widens the
 * range most, and returns their number. */
static size_t sample_candidates(struct sweep_candidate *out, const struct planner *p,
                                const struct domain *seen, uint32_t *order)
{
    struct random random = random_stream(p->options.seed, 1000 + p->results.run_count);
    random_order(&random, order, p->space->count);
    size_t count = 0;
    size_t most = 0;
    for (size_t i = 0; i < p->space->count; i++) {
        if (!planner_sweep_next(p, order[i]))
            continue;
        size_t outside = features_out_of_range(p, seen, order[i]);
        if (count < MAX_CANDIDATES || outside > most)
            out[count < MAX_CANDIDATES ? count++ : MAX_CANDIDATES - 1] =
                (struct sweep_candidate){.pattern = order[i],
                                         .distance = sqrt((double)p->patterns.columns),
                                         .regret = 1,
                                         .cost = 1};
        most = size_max(most, outside);
    }
    for (size_t i = 0, compared = 0; i < p->space->count && compared < 8 * MAX_CANDIDATES; i++) {
        if (!planner_has_tried(p, order[i]))
            continue;
        compared++;
        for (size_t c = 0; c < count; c++)
            out[c].distance =
                smaller(out[c].distance, distance_between(&p->patterns, order[i], out[c].pattern));
    }
    return count;
}

scast_status explore_next_sweep(struct plan_cell **out, const struct planner *p,
                                const struct model *model, struct arena *scratch, scast_error *err)
{
    struct sweep_candidate *candidates = ARENA_NEW(scratch, struct sweep_candidate, MAX_CANDIDATES);
    uint32_t *order = ARENA_NEW(scratch, uint32_t, p->space->count);
    TRY_MEMORY(!scratch->failed, err);
    const struct domain *seen = model ? &model->domain : NULL;
    size_t count = sample_candidates(candidates, p, seen, order);
    for (size_t i = 0; i < count && model; i++)
        TRY(score_candidate(&candidates[i], p, model, err));
    bool has_wider = false;
    double best_score = -1;
    const struct sweep_candidate *best = NULL;
    for (size_t i = 0; i < count; i++) {
        bool widens = features_out_of_range(p, seen, candidates[i].pattern) > 0;
        /* Before any run all score alike and the sample's first wins, so that seeds differ. */
        double score =
            p->results.run_count > 0 ? acquisition_score(&candidates[i], candidates, count, p) : 0;
        if (widens > has_wider || (widens == has_wider && score > best_score)) {
            best = &candidates[i];
            has_wider = widens;
            best_score = score;
        }
    }
    *out = best ? start_sweep(p, best) : NULL;
    return SCAST_OK;
}
