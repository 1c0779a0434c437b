#include "campaign/estimate.h"

#include "base/units.h"
#include "campaign/comparison.h"
#include "campaign/revisit.h"
#include "campaign/room.h"

static const double ASSUMED_LAUNCH_SECONDS = 3;

/* The runs of compared layouts are counted with their pattern's largest count. */
static double runs_left(const struct campaign *c, const struct plan_cell *cell)
{
    const struct planner *p = &c->planner;
    size_t pattern = (size_t)(cell->curve - p->space->curves);
    size_t runs = cell->is_closed ? revisit_is_possible(c, cell) : p->options.repeats - cell->runs;
    bool is_last = cell + 1 == planner_cells(p, pattern + 1);
    return (double)(runs + (is_last ? comparison_runs_left(c, pattern) : 0));
}

double campaign_seconds_left(const struct campaign *c)
{
    const struct journal *journal = &c->journal;
    const struct budget *budget = &c->budget;
    double runs = 0;
    for (size_t i = 0; i < c->planner.cell_count; i++)
        runs += runs_left(c, &c->planner.cells[i]);
    runs = smaller(runs, budget->runs - (double)journal->count);
    double left = fmin(runs / (double)journal->count, budget->bytes / journal->bytes - 1);
    return fmax(
        fmin(left * (journal->seconds - journal->paused), budget->seconds - journal->seconds), 0);
}

struct campaign_estimate campaign_estimate(const struct campaign *c)
{
    const struct launcher *launcher = c->launcher;
    const struct journal *journal = &c->journal;
    const struct planner *p = &c->planner;
    struct campaign_estimate out = {.is_from_runs = journal->count > 0};
    double largest = 0;
    for (const struct plan_cell *cell = p->cells; cell < p->cells + p->cell_count; cell++) {
        const struct pattern *pattern = &cell->curve->pattern;
        double runs = runs_left(c, cell);
        double bytes = launcher_bytes(launcher, pattern);
        double passes = launcher_passes(launcher, pattern);
        double mib_s = smaller(larger(cell->striping.count, 1) * ASSUMED_TARGET_MIB_S,
                               pattern->value[FEATURE_NODES] * ASSUMED_NODE_MIB_S);
        double moving = smaller(bytes / MIB / mib_s, passes * launcher->deadline);
        out.max_runs += runs;
        out.max_bytes += runs * bytes;
        out.max_seconds +=
            runs * (passes * (launcher->deadline + launcher->settle) + launcher->patience);
        out.bytes += runs * moving * mib_s * MIB;
        out.seconds += runs * (ASSUMED_LAUNCH_SECONDS + passes * launcher->settle + moving);
        largest = larger(largest, bytes);
        if (!cell->is_closed || revisit_is_possible(c, cell))
            out.max_objects =
                larger(out.max_objects, run_size_of(c, pattern, cell->striping.count).objects);
    }
    for (size_t i = 0; i < p->space->count; i++)
        out.max_objects = larger(out.max_objects, comparison_most_objects(c, i));
    if (out.is_from_runs) {
        out.bytes = out.max_runs * journal->bytes / (double)journal->count;
        out.seconds = out.max_runs * (journal->seconds - journal->paused) / (double)journal->count;
    }
    struct budget left = {.runs = larger(c->budget.runs - (double)journal->count, 0),
                          .seconds = larger(c->budget.seconds - journal->seconds, 0),
                          .bytes = larger(c->budget.bytes - journal->bytes, 0)};
    double share = fmin(fmin(1, left.runs / out.max_runs),
                        fmin(left.seconds / out.seconds, left.bytes / out.bytes));
    out.runs = floor(share * out.max_runs + 1e-6);
    out.max_runs = smaller(out.max_runs, left.runs);
    out.max_bytes = smaller(smaller(out.max_bytes, out.max_runs * largest), left.bytes);
    out.max_seconds = smaller(
        smaller(out.max_seconds,
                out.max_runs * (2 * (launcher->deadline + launcher->settle) + launcher->patience)),
        left.seconds);
    out.bytes = smaller(share * out.bytes, out.max_bytes);
    out.seconds = smaller(share * out.seconds, out.max_seconds);
    return out;
}
