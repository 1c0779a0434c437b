#include "base/units.h"
#include "campaign/campaign.h"

static const double ASSUMED_LAUNCH_SECONDS = 3;

struct campaign_estimate campaign_estimate(const struct campaign *c)
{
    const struct launcher *launcher = c->launcher;
    const struct journal *journal = &c->journal;
    const struct planner *p = &c->planner;
    struct campaign_estimate out = {.is_from_runs = journal->count > 0};
    double largest = 0;
    for (const struct plan_cell *cell = p->cells; cell < p->cells + p->cell_count; cell++) {
        const struct pattern *pattern = &cell->curve->pattern;
        double runs = cell->is_closed ? 0 : (double)(p->options.repeats - cell->runs);
        double bytes = bytes_of_run(pattern, launcher);
        double passes = bytes / pattern->value[FEATURE_TOTALDATA];
        double mib_s = smaller(larger(cell->striping.count, 1) * ASSUMED_TARGET_MIB_S,
                               pattern->value[FEATURE_NODES] * ASSUMED_NODE_MIB_S);
        double moving = smaller(bytes / MIB / mib_s, passes * launcher->deadline);
        out.most_runs += runs;
        out.most_bytes += runs * bytes;
        out.most_seconds +=
            runs * (passes * (launcher->deadline + launcher->settle) + launcher->patience);
        out.bytes += runs * moving * mib_s * MIB;
        out.seconds += runs * (ASSUMED_LAUNCH_SECONDS + passes * launcher->settle + moving);
        largest = larger(largest, bytes);
    }
    if (out.is_from_runs) {
        out.bytes = out.most_runs * journal->bytes / (double)journal->count;
        out.seconds = out.most_runs * journal->seconds / (double)journal->count;
    }
    struct budget left = {larger(c->options.budget.runs - (double)journal->count, 0),
                          larger(c->options.budget.seconds - journal->seconds, 0),
                          larger(c->options.budget.bytes - journal->bytes, 0)};
    double share = fmin(fmin(1, left.runs / out.most_runs),
                        fmin(left.seconds / out.seconds, left.bytes / out.bytes));
    out.runs = floor(share * out.most_runs + 1e-6);
    out.most_runs = smaller(out.most_runs, left.runs);
    out.most_bytes = smaller(smaller(out.most_bytes, out.most_runs * largest), left.bytes);
    out.most_seconds = smaller(
        smaller(out.most_seconds,
                out.most_runs * (2 * (launcher->deadline + launcher->settle) + launcher->patience)),
        left.seconds);
    out.bytes = smaller(share * out.bytes, out.most_bytes);
    out.seconds = smaller(share * out.seconds, out.most_seconds);
    return out;
}
